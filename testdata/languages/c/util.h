int *helper(int n) { return 0; }
