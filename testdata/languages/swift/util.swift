class Box {
    func open() -> Int { return 1 }
}
func helper(_ n: Int) -> Int { return n }
