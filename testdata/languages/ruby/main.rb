require_relative "util"
def run(n)
  box = Box.new
  box.open(helper(n))
end
