"""A pytest plugin that keeps a run to the units, and reports on it.

The units are not named on the command line, where they would override testpaths, collect_ignore and the like.
pytest must leave out whatever the project's own run would.
"""

import os

import pytest
from orangu_report import UNITS, declaration, emit

_units = set(UNITS)
_folders = set()
for _unit in UNITS:
    while os.path.dirname(_unit) not in _folders:
        _unit = os.path.dirname(_unit)
        _folders.add(_unit)

# The reports on each test that is running in this process, by its ID. Under xdist, each worker reports for itself.
_running = {}


def _path_of(node):
    return str(getattr(node, "path", None) or node.fspath)


def _ignore(path):
    is_wanted = path in _units or path in _folders or os.path.basename(path) == "__init__.py"
    return None if is_wanted else True  # None leaves it to the project's settings


if hasattr(pytest, "version_tuple"):  # since pytest 7

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(collection_path):
        return _ignore(str(collection_path))

else:

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(path):
        return _ignore(str(path))


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config, args):
    # Coverage takes time, and its threshold means nothing for a part of the tests.
    if hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    # Every run goes on past failures and has the same order. A benchmark's code runs once, and is not timed.
    options = {"stepwise": False, "randomly_seed": 1, "random_order_seed": "1", "benchmark_disable": True}
    for option, value in options.items():
        if hasattr(config.option, option):
            setattr(config.option, option, value)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    path, is_file = _path_of(collector), isinstance(collector, pytest.File)
    if is_file:
        emit("begin", unit=path)
    outcome = yield
    if outcome.excinfo:
        return
    if is_file:
        emit("end", unit=path)
    report = outcome.get_result()
    if report.failed:
        emit("broken", unit=path, output=report.longreprtext)


def pytest_collection_modifyitems(items):
    # A file that the settings name outright is collected whatever pytest_ignore_collect says.
    items[:] = [item for item in items if _path_of(item) in _units]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    test = {"unit": _path_of(item), "name": item.nodeid.partition("::")[2] or item.name}
    own_name = item.name.partition("[")[0]
    fallback = getattr(getattr(item, "cls", None), "__name__", own_name)
    emit("begin", **test, **declaration(getattr(item, "function", None), own_name, fallback))
    key = item.nodeid
    reports = _running[key] = []
    outcome = yield
    del _running[key]
    if outcome.excinfo:
        return
    failures = [report for report in reports if report.failed]
    if failures:
        parts = [report.longreprtext for report in failures] + [failures[-1].capstdout, failures[-1].capstderr]
        emit("end", state="failed", output="\n".join(part for part in parts if part), **test)
    elif any(report.when == "call" and report.passed for report in reports):
        emit("end", state="passed", **test)
    else:
        emit("end", state="skipped", **test)


def pytest_runtest_logreport(report):
    _running.get(report.nodeid, []).append(report)


def pytest_sessionfinish(session, exitstatus):
    passed, failed, none_collected = 0, 1, 5
    if exitstatus in (passed, failed, none_collected) and not hasattr(session.config, "workerinput"):
        emit("done")
