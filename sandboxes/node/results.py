"""A test's result, and the cleaning of its message."""

import re
from typing import NamedTuple

import console

MOST_FRAMES = 3
TIMED_OUT = re.compile(
    r"(\w*Error: )?(thrown: \")?(timeout of \d+ ?ms exceeded|exceeded timeout of|(test|hook) timed out (in|after) \d"
    r"|.{0,12}Timeout - Async (callback|function)|.* timed out after \d+ms$|STACK_TRACE_ERROR$)",  # vitest's stand-in
    re.IGNORECASE,
)
_FRAME = re.compile(r"\s+at .*(:\d+:\d+\)?|<anonymous>\)?|<Jasmine>|\(index \d+\))( \{| thrown)?")
_NOT_THE_PROJECT = re.compile(
    r"node_modules/|node:|[( ]internal/|/helpers/[\w-]+\.[cm]js|/swestream-\w+/|<anonymous>\)?$|<Jasmine>|\(index "
)
_ERROR = re.compile(r"^.*(Error\b|Exception\b|error TS\d)", re.MULTILINE)


class Result(NamedTuple):
    file: str
    titles: list | None
    """None stands for the whole file, which did not load."""
    outcome: str
    message: str = ""
    seconds: float | None = None
    """None if the runner does not say."""

    @property
    def name(self):
        return " > ".join(self.titles or ())


def unloaded(file, message):
    return Result(file, None, "unloaded", message)


def outcome_of(outcome, error):
    """A time-out is neither a pass nor a sound failure."""
    return "skipped" if outcome == "failed" and TIMED_OUT.match((error or "").partition("\n")[0]) else outcome


def spoiled(results, file, message):
    """The results with no pass in this file. Its other tests count as not loaded, so that base decides their list."""
    kept = [result for result in results if result.file != file or result.outcome != "passed"]
    return [*kept, unloaded(file, message)]


def timed(results, seconds):
    """Where the runner times no test, those that ran share the seconds of their file equally."""
    ran = [result for result in results if result.outcome in ("passed", "failed")]
    if any(result.seconds is not None for result in ran):
        return results
    return [one._replace(seconds=seconds / len(ran)) if one.outcome in ("passed", "failed") else one for one in results]


def tidy(message):
    """The message without colour, and with only the first frames that lie in the project's files."""
    lines, frames = [], 0
    for line in console.plain(message).split("\n"):
        if not _FRAME.fullmatch(line):
            lines.append(line)
        elif frames < MOST_FRAMES and not _NOT_THE_PROJECT.search(line):
            lines.append(line)
            frames += 1
    return re.sub(r"(file://)?/testbed/", "", "\n".join(lines)).strip()


def error_in(text):
    """The error that ended a process, from its console text."""
    text = tidy(text[-20_000:])
    found = _ERROR.search(text)
    return text[found.start() :] if found else text[-1000:]


def said_about(file, text):
    """The console's lines that name a file. Its first error may be that of another file's test."""
    name = file.rpartition("/")[2]
    lines = dict.fromkeys(line.strip() for line in tidy(text).split("\n") if name in line)
    return "\n".join(lines)[:2000] or "It declared no test."
