class Box
  def open(n)
    shut(n)
  end
  def shut(n)
    n
  end
end
def helper(n)
  n
end
