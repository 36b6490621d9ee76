object Main {
  def run(box: Box): Int = box.open() + twice(1)
  def twice(n: Int): Int = n * 2
}
