"""Tells orangu how the tests go, in lines of JSON. events.go reads them.

Each line is written at once, so a run that crashes still shows where it was. It must work on Python 3.6.
"""

import inspect
import os

# These are bound now, since a test may replace them in their modules.
from json import dumps, load
from os import write

_MAX_OUTPUT = 16000

with open(os.environ["ORANGU_JOB"], encoding="utf-8") as _file:
    _job = load(_file)

# The absolute paths of the files whose tests are to run. Some may not exist on this side of the change.
UNITS = _job["units"]

_report = os.open(_job["report"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)


def emit(kind, **fields):
    output = fields.get("output", "")
    if len(output) > _MAX_OUTPUT:
        fields["output"] = output[: _MAX_OUTPUT // 2] + "\n...\n" + output[-_MAX_OUTPUT // 2 :]
    write(_report, (dumps(dict(fields, kind=kind)) + "\n").encode("ascii"))


def declaration(function, name, fallback):
    """Gives the fields that say where a test stands in the source.

    A test that is made while the program runs has no function of its name. It counts as a part of the fallback.
    """
    try:
        code = inspect.unwrap(function).__code__
    except (AttributeError, ValueError):
        return {"declared": fallback}
    if not name.startswith(code.co_name):
        return {"declared": fallback}
    return {"declared": code.co_name, "file": code.co_filename, "line": code.co_firstlineno}
