"""Reads the report of swestream_pytest.py."""

import json


def read(report):
    for file in report.glob("pytest.json"):
        for session in json.loads(file.read_text() or "[]"):
            yield from map(tuple, session["results"])
            yield from ((prefix, "unloaded", message) for prefix, message in session["unloaded"])
