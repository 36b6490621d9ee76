"""Runs the units with unittest, and reports on them."""

import importlib
import importlib.util
import os
import sys
import traceback
import unittest

from orangu_report import UNITS, declaration, emit

# For each test's ID: the test, and the units that hold it. A class that one unit imports from another is in both.
_planned = {}


def _dotted(path, root):
    return os.path.splitext(os.path.relpath(path, root))[0].replace(os.sep, ".")


def _import(unit):
    """Imports a file by its name from the working folder if it can, and otherwise from above its packages."""
    root = os.path.dirname(unit)
    while os.path.exists(os.path.join(root, "__init__.py")):
        root = os.path.dirname(root)
    if root in sys.path and root != os.path.dirname(unit):
        return importlib.import_module(_dotted(unit, root))
    if root not in sys.path:
        sys.path.insert(1, root)  # as "unittest discover" does, so that tests find the helpers beside them
    name = _dotted(unit, os.getcwd())
    top = name.partition(".")[0]
    # A folder with no __init__.py loses to any package of its name, such as the standard library's "test".
    found = importlib.util.find_spec(top) if top else None
    if not found or os.path.abspath(top) not in (found.submodule_search_locations or []):
        name = _dotted(unit, root)
    module = importlib.import_module(name)
    if not os.path.samefile(module.__file__, unit):
        raise ImportError("{} is hidden by {}, which has the same name".format(unit, module.__file__))
    return module


def _flatten(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from _flatten(test)
        else:
            yield test


def load():
    """Gives the names of the modules that load, with a suite of their tests."""
    names, suite = [], unittest.TestSuite()
    for unit in filter(os.path.exists, UNITS):
        emit("begin", unit=unit)
        try:
            module, loader = _import(unit), unittest.TestLoader()
            tests = list(_flatten(loader.loadTestsFromModule(module)))
            if loader.errors:
                raise ImportError("\n".join(loader.errors))
        except unittest.SkipTest:
            pass
        except (Exception, SystemExit):
            emit("broken", unit=unit, output=traceback.format_exc())
        else:
            names.append(module.__name__)
            suite.addTests([test for test in tests if test.id() not in _planned])
            for test in tests:
                _planned.setdefault(test.id(), (test, set()))[1].add(unit)
        emit("end", unit=unit)
    return names, suite


def _emit_for(test, kind, **fields):
    name, module = test.id(), type(test).__module__
    if kind == "begin":
        method = getattr(test, "_testMethodName", "")
        fields = declaration(getattr(type(test), method, None), method, type(test).__name__)
    for unit in _planned.get(name, (test, ()))[1]:
        # A class from another module keeps that module's name, since the unit may have one of the same name.
        is_own = getattr(sys.modules.get(module), "__file__", None) == unit and name.startswith(module + ".")
        emit(kind, unit=unit, name=name[len(module) + 1 :] if is_own else name, **fields)


class Result(unittest.TextTestResult):
    """Reports each test as it ends. A test fails if any of its subtests does."""

    _current = None

    def startTest(self, test):
        super().startTest(test)
        self._current, self._state, self._failures = test, "skipped", []
        _emit_for(test, "begin")

    def stopTest(self, test):
        super().stopTest(test)
        # Python 3.12.1 ends a skipped test that it has never started.
        if self._current is not None:
            _emit_for(test, "end", state="failed" if self._failures else self._state, output="\n".join(self._failures))
        self._current = None

    def addSuccess(self, test):
        self._state = "passed"

    def addError(self, test, err):
        self._fail(test, self._exc_info_to_string(err, test))

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err:
            self._fail(test, "{}\n{}".format(subtest, self._exc_info_to_string(err, test)))
        else:
            self._state = "passed"  # addSuccess is not called if another subtest is skipped

    def addUnexpectedSuccess(self, test):
        self._fail(test, "It is marked as an expected failure, and has passed.")

    def _fail(self, test, output):
        if self._current is not None:
            self._failures.append(output)
            return
        # What fails between tests has an ID such as "setUpClass (module.Class)". It fails the tests that it serves.
        owner = test.id().partition("(")[2].rstrip(")")
        for served, _ in _planned.values():
            if served is test or served.id().startswith(owner + "."):
                _emit_for(served, "begin")
                _emit_for(served, "end", state="failed", output=output)

    def stopTestRun(self):
        super().stopTestRun()
        if not self.shouldStop and sys.exc_info()[0] is None:
            emit("done")


if __name__ == "__main__":
    unittest.TextTestRunner(resultclass=Result).run(load()[1])
