"""Reads the Test Anything Protocol, as ava and node-tap write it."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

from results import Result

_POINT = re.compile(r"(not )?ok \d+(?: -)? ?(.*?)(?: # (?:time=(\S+)|((?i:skip|todo))\b(.*)))?")
_INDENT = 4


@dataclass
class _Test:
    titles: list
    outcome: str = ""
    has_skip: bool = False
    lines: list = field(default_factory=list)
    """The reason for its skip, or its failed asserts with their diagnostics."""
    seconds: float | None = None


def parse(file, text):
    """Each test's result. Within a subtest, only further subtests count: the rest are asserts."""
    tests, open_tests, block, explained = [], {}, None, []
    for line in text.split("\n"):
        body = line.lstrip(" ")
        indent = len(line) - len(body)
        depth = indent // _INDENT
        if block is not None:
            block = None if (indent, body) == (block, "...") else block
            if block is not None and not re.search(r"node_modules/|\(node:|^node:", body):
                for test in explained:
                    test.lines.append(line[block:])
        elif body == "---":
            block = indent
        elif body.startswith("# Subtest: "):
            open_tests[depth] = _Test([_unescape(body.removeprefix("# Subtest: "))])
        elif point := _POINT.fullmatch(body):
            failed, title, time, skip, reason = point.groups()
            own = open_tests.pop(depth, None)
            parents = [open_tests[level] for level in range(depth) if level in open_tests]
            explained = list(parents) if failed else []
            for parent in explained:
                parent.lines.append(f"not ok: {_unescape(title)}")
            if own or not depth:
                test = own or _Test([_unescape(title)])
                test.titles = [parent.titles[0] for parent in parents] + test.titles
                test.outcome = "skipped" if skip or (test.has_skip and not failed) else "failed" if failed else "passed"
                test.seconds = _seconds(time)
                if skip:
                    test.lines.append(reason.strip())
                elif failed:
                    explained.append(test)
                tests.append(test)
            elif skip and parents:
                parents[-1].has_skip = True
                parents[-1].lines.append(reason.strip() or _unescape(title))
    return [Result(file, test.titles, test.outcome, dedent("\n".join(test.lines)), test.seconds) for test in tests]


def _seconds(time):
    found = re.fullmatch(r"(\d+(?:\.\d+)?)(m?)s", time or "")
    return float(found[1]) / (1000 if found[2] else 1) if found else None


def _unescape(title):
    return re.sub(r"\\([#\\])", r"\1", title)
