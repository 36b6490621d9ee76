class Box { def open(): Int = 1 }
