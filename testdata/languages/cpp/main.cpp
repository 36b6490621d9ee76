#include "util.hpp"
int run(Box &box) {
  return box.open() + helper(1);
}
int Box::open() { return shut(); }
