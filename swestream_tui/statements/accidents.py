"""Finding the new tests that pass before the fix only because what they try does not exist yet.

"A timestamp of 0 is refused" holds while every timestamp is refused. Such a test is P2P, and so gets no example, but
it demands something of the new feature that nobody could guess.
"""

from collections.abc import Sequence

from swestream_tui.analysis.examples.sites import TestFiles
from swestream_tui.checks.fairness import gives
from swestream_tui.domain.evidence import Need
from swestream_tui.domain.listing import family_of, is_own
from swestream_tui.domain.recipe import TestPlan

BY_ACCIDENT = "it tries what the fix introduces, and passes before the fix by accident"


def passing_by_accident(files: TestFiles, plan: TestPlan, p2p: Sequence[str], needs: Sequence[Need]) -> list[str]:
    """The P2P tests that the change adds and whose code uses one of the `needs`. This blocks."""

    def tries_a_need(test: str) -> bool:
        site = files.locate(test)
        if not (site and (title := site.part("name")) and site.file.is_changed(title)):
            return False
        code = site.file.code(site.whole).replace(site.file.raw(title), "", 1)
        return any(gives(code, need) for need in needs)

    own = [test for test in p2p if needs and is_own(plan, test)]
    one_case = {family_of(plan, test): test for test in own}
    families = {family for family, test in one_case.items() if tries_a_need(test)}
    return [test for test in own if family_of(plan, test) in families]
