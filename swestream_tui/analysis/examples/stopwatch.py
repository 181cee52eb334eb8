"""Finding the tests that time code. A right solution fails them on a busy machine, so no reward may rest on them."""

import re
from collections.abc import Sequence

from swestream_tui.analysis.examples.sites import Site, TestFiles
from swestream_tui.analysis.examples.source import Mark, TestFile, ancestors

TIMED = "it measures how long code takes, which depends on the machine"
_CLOCK = r"([Tt]ime|[Cc]lock|[Nn]ow|monotonic|perf_counter)[A-Za-z_]*\(\)"
"""A call of the language's clock or of a helper around it, as git and Python both read the pattern."""
_CLOCK_CALL = re.compile(_CLOCK)
_STARTED = re.compile(rf"(?m)\b(?P<name>\w+) :?= [\w.:]*?{_CLOCK};?\r?$")
_LOOP_HEAD = re.compile(r"(?m)^\s*(?:for|while)\b.*")


def is_timed(site: Site) -> bool:
    """Whether the test, or a function of its file that it calls, reads a stopwatch. One may still bound a loop."""
    return bool(_STARTED.search(site.file.text)) and _is_timed(site, _timing_helpers(site.file))


def timed_tests(files: TestFiles, tests: Sequence[str]) -> list[str]:
    """Those of the ids whose code is timed. This blocks."""
    timed: list[Site] = []
    for file in files.matching(f"= [A-Za-z_.:]*{_CLOCK}", _reads_a_stopwatch):
        sites, helpers = (Site(file, node) for node in file.inside(file.root, Mark.TEST)), _timing_helpers(file)
        timed += (site for site in sites if _is_timed(site, helpers))
    return [test for test in tests if any(site.is_home_of(test) and site.span_in(test) for site in timed)]


def _is_timed(site: Site, helpers: set[str]) -> bool:
    file, test = site.file, site.whole
    return _reads_a_stopwatch(file.raw(test)) or bool(helpers and helpers & (file.used(test) | file.members(test)))


def _timing_helpers(file: TestFile) -> set[str]:
    """The names that a file gives, outside its tests, to code that reads a stopwatch."""
    timing = (node for node in file[Mark.BINDING] if _reads_a_stopwatch(file.raw(node)))
    outside = (node for node in timing if file[Mark.TEST].isdisjoint(ancestors(node)))
    return {name for node in outside for name in file.bound(node)}


def _reads_a_stopwatch(code: str) -> bool:
    if not _CLOCK_CALL.search(code):  # This is far quicker to look for.
        return False
    names = "|".join(found["name"] for found in _STARTED.finditer(code))
    reading = rf"(?:- ?|(?:Since|Sub|between|hrtime)\()(?:{names})\b|\b(?:{names})\.elapsed\("
    return bool(names and re.search(reading, _LOOP_HEAD.sub("", code)))
