"""A pager with a tab for each part of a candidate."""

from collections.abc import Callable, Collection, Mapping

from textual.binding import BindingType

from swestream_tui.domain.change import Role
from swestream_tui.domain.task import Dossier
from swestream_tui.store.views.cases import Case
from swestream_tui.ui.documents import prose
from swestream_tui.ui.documents.base import Document
from swestream_tui.ui.documents.diff import Diff
from swestream_tui.ui.documents.evidence import evidence
from swestream_tui.ui.documents.results import results
from swestream_tui.ui.figures import choices
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import Line
from swestream_tui.ui.widgets.pager import Pager

Tabs = Mapping[str, Callable[[], Document]]
TAB_KEYS: list[BindingType] = [
    key("right_square_bracket,right", "turn(1)", "tab", "the next tab", shown="←/→"),
    key("left_square_bracket,left", "turn(-1)", "", "the tab before"),
]


def parts_of(case: Case) -> Tabs:
    dossier, language = case.dossier, case.candidate.language
    change, pair = dossier.change, case.runs and case.runs.pair
    unread = "The change is read when it passes selection."
    return {
        "statement": lambda: prose.statement(dossier.statement, language),
        "fix": lambda: Diff(change.fix if change else "", unread, change.paths(Role.SOURCE) if change else ()),
        "tests": lambda: Diff(test_patch(dossier), "The change has no tests." if change else unread),
        "results": lambda: results(dossier, case.runs),
        "before": lambda: prose.console(pair.before.output if pair else ""),
        "after": lambda: prose.console(pair.after.output if pair else ""),
        "evidence": lambda: evidence(case),
        "origin": lambda: prose.passages(change.passages if change else dossier.discussion, language),
        "image": lambda: prose.recipe(dossier.environment, dossier.suite.plan if dossier.suite else None),
    }


def test_patch(dossier: Dossier) -> str:
    return (dossier.change.test_patch if dossier.change else "") + (
        dossier.suite.generated_patch if dossier.suite else ""
    )


class Reader(Pager):
    def __init__(self, tab: str, id: str) -> None:
        super().__init__(id=id)
        self.tab = tab
        self._tabs: Tabs = {}
        self._made: dict[str, Document] = {}

    async def stock(self, tabs: Tabs) -> None:
        self._tabs, self._made = tabs, {}
        await self.action_tab(self.tab if self.tab in tabs else next(iter(tabs)))

    async def action_tab(self, tab: str, lines: Collection[int] = ()) -> None:
        if tab in self._tabs:
            self.tab = tab
            if tab not in self._made:
                self._made[tab] = self._tabs[tab]()
            await self.cite(self._made[tab], lines)

    def has(self, tab: str) -> bool:
        return tab in self._tabs

    async def turn(self, by: int) -> None:
        if names := list(self._tabs):
            await self.action_tab(names[(names.index(self.tab) + by) % len(names)])

    def caption(self, width: int) -> Line:
        return choices({name: name.title() for name in self._tabs}, self.tab, "tab", width)
