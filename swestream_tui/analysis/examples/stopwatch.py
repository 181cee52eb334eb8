"""Finding the tests that time code. A right solution fails them on a busy machine, so no reward may rest on them."""

import re
from collections.abc import Sequence

from swestream_tui.analysis.examples.sites import Site, TestFiles
from swestream_tui.analysis.examples.source import Mark, ancestors

TIMED = "it measures how long code takes, which depends on the machine"
_CLOCK = r"([Tt]ime|[Cc]lock|[Nn]ow|monotonic|perf_counter)[A-Za-z_]*\(\)"
"""A call of the language's clock or of a helper around it, as git and Python both read the pattern."""
_STARTED = re.compile(rf"(?m)\b(?P<name>\w+) :?= [\w.:]*?{_CLOCK};?\r?$")
_LOOP_HEAD = re.compile(r"(?m)^\s*(?:for|while)\b.*")


def is_timed(site: Site) -> bool:
    """Whether the test, or a function of its file that it calls, reads a stopwatch. One may still bound a loop."""
    file = site.file
    if not _STARTED.search(file.text):
        return False
    used = file.used(site.whole) | file.members(site.whole)
    named = (node for node in file[Mark.BINDING] if not used.isdisjoint(file.bound(node)))
    helpers = (node for node in named if not any(around in file[Mark.TEST] for around in ancestors(node)))
    return any(_reads_a_stopwatch(file.raw(node)) for node in (site.whole, *helpers))


def timed_tests(files: TestFiles, tests: Sequence[str]) -> list[str]:
    """Those of the ids whose code is timed. This blocks."""
    sites = [
        Site(file, node)
        for file in files.matching(f"= [A-Za-z_.:]*{_CLOCK}")
        for node in file.inside(file.root, Mark.TEST)
    ]
    timed = list(filter(is_timed, sites))
    return [test for test in tests if any(site.is_home_of(test) and site.span_in(test) for site in timed)]


def _reads_a_stopwatch(code: str) -> bool:
    names = "|".join(found["name"] for found in _STARTED.finditer(code))
    reading = rf"(?:- ?|(?:Since|Sub|between|hrtime)\()(?:{names})\b|\b(?:{names})\.elapsed\("
    return bool(names and re.search(reading, _LOOP_HEAD.sub("", code)))
