class Box { public int Open() { return Helper(); } public static int Helper() { return 1; } }
