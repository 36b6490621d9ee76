fun run(box: Box): Int {
    return box.open() + helper()
}
