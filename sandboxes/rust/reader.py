"""Reads the reports of run.py."""

import json


def read(report):
    for file in sorted(report.glob("rust-*.json")):
        yield from map(tuple, json.loads(file.read_text()))
