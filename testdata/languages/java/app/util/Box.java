package app.util;
public class Box { public int open() { return 1; } }
