"""The keys that work now, starting with those of the pane in focus."""

from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen, Screen

from swestream_tui.ui.documents.base import DocumentLine, Page
from swestream_tui.ui.keys import commands, key
from swestream_tui.ui.lines import BLANK, Line, line
from swestream_tui.ui.widgets.pager import Pager


class Sheet(ModalScreen[None]):
    """Some text over the screen."""

    BINDINGS: ClassVar[list[BindingType]] = [key("escape,question_mark,q,enter", "dismiss", "")]

    def __init__(self, title: str, page: Page) -> None:
        super().__init__()
        self._pager, self._page = Pager(f"{title} · esc closes", id="sheet"), page

    def compose(self) -> ComposeResult:
        yield self._pager

    async def on_mount(self) -> None:
        self._pager.styles.height = self._page.length + 12
        self.set_focus(self._pager)
        await self._pager.open(self._page)


def help_for(screen: Screen[Any]) -> Sheet:
    available, entries = commands(screen), list[DocumentLine | Line]()
    sections = {
        "Keys": [command for command in available if not command.moves],
        "Moving": [command for command in available if command.moves],
    }
    about = (screen.focused and screen.focused.HELP) or screen.HELP or ""
    summary, _, details = about.partition("\n\n")
    entries += [line(summary), BLANK]
    for title, listed in sections.items():
        entries.append(line((title, "bold accent")))
        for command in listed:
            keys = line(("  " + " ".join(command.keys), "bold teal")).fit(14)
            entries.append(DocumentLine(line(command.binding.tooltip), keys))
        entries.append(BLANK)
    return Sheet("Help", Page(entries + [line((text, "dim")) for text in details.split("\n")]))
