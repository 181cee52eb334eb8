"""Reads which tests a run was asked for. Everywhere, None stands for all of them."""

import json
import os
from pathlib import Path

LONGEST_FILTER = 50_000
"""Linux limits one argument to 128 kB. A runner is given no filter that is longer than this many bytes."""


def requested():
    """The ids in $ONLY_TESTS. The variable is removed, so that the tests do not inherit it."""
    file = os.environ.pop("ONLY_TESTS", None)
    return set(json.loads(Path(file).read_text())) if file else None


def under(ids, prefix):
    """The rest of each id that starts with the prefix."""
    return None if ids is None else {test.removeprefix(prefix) for test in ids if test.startswith(prefix)}


def fits(names):
    """Whether the names fit into one argument, even if every character has to be escaped."""
    return len("|".join(names).encode(errors="replace")) <= LONGEST_FILTER
