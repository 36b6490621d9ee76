class Lid:
    def shut(self):
        return 1


class Box(Lid):
    def open(self):
        return self.shut()


def helper(n):
    return n
