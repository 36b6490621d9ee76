import org.junit.jupiter.api.*;

class MoneyTest {
    @Test void adds() { Assertions.assertEquals(3, money.Money.add(1, 2)); }
}
