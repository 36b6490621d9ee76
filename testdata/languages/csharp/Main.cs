class Main {
  int Run() {
    var box = new Box();
    return box.Open() + Box.Helper();
  }
}
