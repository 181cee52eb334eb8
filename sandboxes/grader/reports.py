"""Turning what a plan's reader yields into one result for each test."""

import importlib
import re
from pathlib import Path

WORST_LAST = ("passed", "skipped", "failed")
LONGEST_MESSAGE = 2000
Result = tuple[str, str, str, float]
"""A test's id, outcome, message and seconds."""


class Report:
    """It is no dataclass, because importing that module takes a fifth of the grader's time."""

    def __init__(self, tampered: str = "") -> None:
        self.results: dict[str, Result] = {}
        self.unloaded: dict[str, str] = {}
        """Why each id prefix did not load."""
        self.tampered = tampered
        """The sign that the code under test interfered with the tests, if there was one."""


def read(folder: Path) -> Report:
    """Reads the runner's reports. Of two results for one id, the worse counts."""
    report = Report()
    try:
        for fields in importlib.import_module("reader").read(folder):
            name, outcome, message, _ = result = result_of(*fields)
            if outcome == "tampered":
                return Report(tampered=name)
            if outcome == "unloaded":
                report.unloaded[name] = report.unloaded.get(name) or message
            elif name:
                both = (report.results.get(name, result), result)
                report.results[name] = max(both, key=lambda each: WORST_LAST.index(each[1]))
    except Exception as error:
        print(f"The report cannot be read, so no test passed: {printable(repr(error))}")
        return Report()
    return report


def result_of(name: str, outcome: str, message: str = "", seconds: float = 0) -> Result:
    """What a reader yielded, which may leave out the message and the seconds."""
    message = "" if outcome == "passed" else str(message).strip()[:LONGEST_MESSAGE].encode(errors="replace").decode()
    return printable(name, whole=outcome != "unloaded"), outcome, message, float(seconds)


def printable(name: str, whole: bool = True) -> str:
    """An id that survives being a line of a log."""

    def escaped(text: str) -> str:
        return "".join(f"\\u{{{ord(char):x}}}" for char in text)

    name = "".join(char if char.isprintable() else escaped(char) for char in name)
    return re.sub(r"^ |>(?=>>>>)" + ("| $" if whole else ""), lambda found: escaped(found[0]), name)


def unprintable(name: str) -> str:
    """The id as the runner knows it: the reverse of `printable`."""
    return re.sub(r"\\u\{([0-9a-f]{1,5}|10[0-9a-f]{4})\}", lambda found: chr(int(found[1], 16)), name)
