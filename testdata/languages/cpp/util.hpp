class Box { int open(); int shut() { return 1; } };
int helper(int n) { return n; }
