"""Finds the messages of tests in the console text of a Go test binary."""

import re
import textwrap

MOST_FRAMES = 3
_HEADER = re.compile(r"(.*?)--- FAIL: (\S+) \([\d.]+s\)")
_VERBOSE = re.compile(r"=== (?:RUN|CONT|NAME) +(\S+)$")
_CRASH = re.compile(r"^(panic: |fatal error: )", re.MULTILINE)


def failures(text):
    """What each failed test logged, by name. A test that logged nothing gets what was printed just before it."""
    logged, printed, stray, open_tests = {}, {}, [], []
    for line in text.split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        if header := "--- FAIL: " in line and _HEADER.fullmatch(line):
            name, depth = header[2], 0 if header[1].strip() else indent
            open_tests = [*(test for test in open_tests if test[0] < depth), (depth, name)]
            printed[name] = printed[open_tests[0][1]] if len(open_tests) > 1 else [*stray[-10:], header[1]]
            logged[name], stray = [], []
        elif owners := [name for depth, name in open_tests if depth < indent or name.startswith("Example")]:
            if line != "FAIL":
                logged[owners[-1]].append(line)
        elif line:
            open_tests = []
            stray.append(line[-300:])
    messages = {name: _joined(lines) for name, lines in logged.items()}
    # A test that fails only through its subtests gets the message of the first one.
    for name in filter(messages.get, logged):
        parent = name
        while (parent := parent.rpartition("/")[0]) in messages:
            messages[parent] = messages[parent] or f"{name}: {messages[name]}"
    return {name: message or _joined(printed[name]) for name, message in messages.items()}


def skips(text):
    """The last thing that each test logged, by name, in the text of a verbose run."""
    logged, name = {}, None
    for line in text.split("\n"):
        if found := _VERBOSE.search(line):
            name = found[1]
        elif name and (entry := re.match(r" {4}\S+\.go:\d+: ?(.*)", line)):
            logged[name] = entry[1]
        elif name in logged and line.startswith(" " * 8) and "--- " not in line:
            logged[name] += f"\n{line.strip()}"
    return logged


def crash(text, status):
    """What was logged before the process died, why it died, and the first frames in the project's files."""
    if not (found := _CRASH.search(text)):
        return f"{text[-1000:].strip()}\nThe test process ended with status {status}."
    logged = next(iter(failures(text[: found.start()]).values()), "")
    cause, _, trace = text[found.start() :].partition("\ngoroutine ")
    frames = re.findall(r"(?m)^(\S.*)\(.*\)\n\t/testbed/(\S+)", trace)[:MOST_FRAMES]
    lines = [logged[:1000], cause[:700].strip(), *(f"    at {function} ({place})" for function, place in frames)]
    return "\n".join(filter(None, lines))


def _joined(lines):
    return textwrap.dedent("\n".join(lines)).strip()
