#include "util.h"
struct box { int n; };
static int *run(int n) {
  return helper(n);
}
