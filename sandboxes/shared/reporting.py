"""Writes a run's report where the code under test cannot get at it."""

import ctypes
import json
import os
import shutil
from pathlib import Path

_PR_SET_DUMPABLE = 4


class Tampered(Exception):
    """The code under test interfered with the tests. The message says how that showed."""


def write(name, run_tests):
    """Writes the results that `run_tests()` returns to a file in $REPORT, once the tests have ended."""
    folder = Path(os.environ.pop("REPORT"))
    # The tests run as the same user. This keeps them from reading this process's variables and memory.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    try:
        results = run_tests()
    except Tampered as sign:
        results = [(str(sign), "tampered")]
    finally:
        _empty(folder)
    (folder / name).write_text(json.dumps(results))


def _empty(folder):
    """Whatever lies there before the report is written was planted."""
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
