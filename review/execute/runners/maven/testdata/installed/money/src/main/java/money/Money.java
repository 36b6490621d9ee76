package money;

public class Money {
    public static int add(int a, int b) { return a + b; }
}
