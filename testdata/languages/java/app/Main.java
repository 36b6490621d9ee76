package app;
import app.util.Box;
class Main {
  private Box box;
  int run(Object any) {
    any.open();
    return box.open() + twice();
  }
  int twice() { return 2; }
}
