class Box {
    fun open(): Int = 1
}
fun helper(): Int = 2
