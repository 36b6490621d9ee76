import pkg.util
from pkg.util import Box


def run(n):
    def inner():
        return pkg.util.helper(n)

    box = Box()
    return box.open() + inner()
