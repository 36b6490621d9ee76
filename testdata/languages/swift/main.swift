func run(box: Box) -> Int {
    let opened = box.open()
    return helper(opened)
}
