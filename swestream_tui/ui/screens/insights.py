"""What the run has yielded, and where it lost candidates."""

import time
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from textual.binding import BindingType
from textual.containers import Container, Horizontal
from textual.widget import Widget

from swestream_tui.domain.text import count
from swestream_tui.store import commands
from swestream_tui.store.views import advice, insights
from swestream_tui.store.views.advice import Advice
from swestream_tui.store.views.insights import MEASURES, Insights, Loss, Yield
from swestream_tui.store.views.listing import Query, View
from swestream_tui.ui import remedies
from swestream_tui.ui.figures import Column, Table, bar, number, percent, short
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import BLANK, Line, Part, line
from swestream_tui.ui.panels.decisions import agreement
from swestream_tui.ui.screens.base import BACK, RUN_KEYS, MainScreen
from swestream_tui.ui.screens.forms import Form, Pick
from swestream_tui.ui.session import Session
from swestream_tui.ui.widgets.canvas import Pane
from swestream_tui.ui.widgets.picker import Picker

REST = 40
"""The next reading waits this many times as long as the last took."""
_LOSSES = (
    Column("reason", 15),
    Column("count", 7, right=True),
    Column("share", 5, right=True),
    Column("bar", 5, grow=2, label=""),
    Column("such as", 15, grow=5, needs=70),
)
_ADVICE = (
    Column("lost", 6, right=True),
    Column("repository", 12, grow=1),
    Column("cause", 20, grow=3),
    Column("what to change", 20, grow=3),
)
ONE, ALL = "the newest", "all"
_SIZES = (
    Column("", 16, grow=1),
    Column("mean", 6, right=True),
    Column("median", 6, right=True),
    Column("P95", 5, right=True),
)


def _yields(name: str) -> tuple[Column, ...]:
    return (
        Column("name", 12, grow=3, label=name),
        Column("seen", 7, right=True, needs=50),
        Column("selected", 8, right=True, needs=42),
        Column("valid", 6, right=True, needs=70),
        Column("held", 5, right=True, needs=58),
        Column("tasks", 6, right=True),
        Column("bar", 6, grow=1, label="", needs=60),
        Column("yield", 5, right=True),
    )


class AdviceList(Picker[Advice]):
    """The chosen advice is given in full below the list."""

    DETAIL_ROWS = 3

    def __init__(self) -> None:
        super().__init__("To win more tasks", _ADVICE, _advice, _identity, "advice", "No advice.", True)

    def extent(self) -> tuple[int, int, int]:
        return 0, 0, 0

    def body(self, width: int, height: int) -> Sequence[Line]:
        if (chosen := self.current) is None or height < self.DETAIL_ROWS + 3:
            return super().body(width, height)
        self.footnote = line((f"{self.index + 1} of {len(self.items)}", "dim"))
        listed = super().body(width, height - self.DETAIL_ROWS - 1)
        mend = line((" e ", "chosen", "screen.mend"), " ") if chosen.setting else BLANK
        such_as = line(("Such as: ", "dim"), chosen.example).wrap(width)
        such_as = [such_as[0], line(*such_as[1:]).clip(width)]
        return [*listed, line(("─" * width, "faint")), *such_as, line(mend, (chosen.action, "teal"))]


def _identity(each: Advice) -> object:
    return each.repo, each.cause, each.action


class InsightsScreen(MainScreen):
    AUTO_FOCUS = "#reasons"
    HELP = """e opens the recipe or setting that the chosen advice is about. Saving tries it on one candidate, and \
if that works, retries the rest. Enter lists the candidates behind a row. `swestream stats` prints the same figures.

Yield is the share of accepted tasks among the candidates that passed selection and have a verdict. A task is \
original when its statement and all its tests come from the history."""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("e", "mend", "mend it", "open the recipe or setting for this advice, try it on one, then retry the rest"),
        key("enter", "open", "list these", "list the candidates behind this row"),
        key("t", "retry", "retry", "retry the candidates behind this advice, once you have followed it"),
        key("tab", "app.focus_next", "next pane", "the next pane"),
        BACK,
        *RUN_KEYS,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        nothing = "No candidate yet."
        self.reasons = Picker[Loss](
            "Why candidates were rejected", _LOSSES, self._loss, lambda each: each.code, "reasons", "None was.", True
        )
        self.advice = AdviceList()
        self.repositories, self.languages = (
            Picker[Yield](f"Yield by {name}", _yields(name), _yield, lambda each: each.name, pane, nothing, True)
            for name, pane in (("repository", "repositories"), ("language", "languages"))
        )
        self._sizes, self._origins = Pane("Size of accepted tasks", "sizes"), Pane("Provenance and review", "origins")
        self._revision: object = None
        self._rest_until = 0.0

    def panes(self) -> Iterable[Widget]:
        yield self.advice
        yield Container(self.reasons, Container(self.repositories, self.languages, id="yields"), id="board")
        yield Horizontal(self._sizes, self._origins, id="measures")

    async def load(self, eager: bool) -> None:
        revision = self.session.pulse.revision
        if revision != self._revision and time.monotonic() > self._rest_until:
            self._revision, self._rest_until = revision, float("inf")
            self.run_worker(self._read(), exclusive=True)

    def on_resize(self) -> None:
        """In a short terminal, the advice and the languages have their full room only while in focus."""
        detailed, rows = self.tall or self.focused is self.advice, min(len(self.advice.items), 6 if self.tall else 3)
        self.advice.styles.height = rows + AdviceList.DETAIL_ROWS + 4 if detailed else min(rows, 2) + 3
        self.set_class(self.focused is self.advice, "-advised")
        self.set_class(self.focused is self.languages, "-languages")

    def on_descendant_focus(self) -> None:
        self.on_resize()

    async def action_open(self) -> None:
        focused: Any = self.focused
        if item := focused and focused.current:
            if isinstance(item, Advice):
                query = Query(View.REJECTED, search=f"repo:{item.repo} reason:{item.code}")
            elif isinstance(item, Loss):
                query = Query(View.REJECTED, search=f"reason:{item.code}")
            else:
                query = Query(search=f"{'repo' if focused is self.repositories else 'lang'}:{item.name}")
            await self.app.run_action(("app", "list", (query,)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("retry", "mend") or self.advice.current is not None

    async def action_mend(self) -> None:
        assert self.advice.current
        await self.app.push_screen(await remedies.editor_for(self.session, self.advice.current))

    async def action_retry(self) -> None:
        chosen = self.advice.current
        assert chosen

        async def submit(values: dict[str, str]) -> None:
            ids = await advice.candidates_of(self.session.slow, chosen)
            queued = await commands.retry(self.session.db, ids[:1] if values["try"] == ONE else ids, chosen.stage)
            await self.done(self.session.queued(queued))

        about = (
            f"{count(chosen.total, 'candidate')} of {chosen.repo}: {chosen.cause}.\n\n"
            f"First {chosen.action}. Settings and recipes go in {self.session.workspace.settings_file}."
            " A running engine takes up a recipe at once, and a setting after a restart."
        )
        await self.app.push_screen(Form("Retry", about, [Pick("try", [ONE, ALL])], "retry", submit))

    async def _read(self) -> None:
        """In a worker, since it scans every candidate."""
        began = time.monotonic()
        found = await insights.insights(self.session.slow)
        self._rest_until = time.monotonic() + REST * (time.monotonic() - began)
        self.reasons.fill(found.reasons)
        is_first = found.advice and not self.advice.items
        self.advice.fill(found.advice)
        self.advice.display = bool(found.advice)
        if is_first and self.focused is self.reasons and not self.reasons.index:
            self.set_focus(self.advice)
        self.on_resize()
        self.repositories.fill(found.repositories)
        self.languages.fill(found.languages)
        self._sizes.show(lambda width, _: _sizes(found, width))
        self._origins.show(lambda width, _: _origins(found, width))

    def _loss(self, loss: Loss, table: Table) -> dict[str, Part]:
        losses = self.reasons.items
        return {
            "reason": loss.code,
            "count": number(loss.total),
            "bar": bar([(loss.total / losses[0].total, "bad")], table.widths["bar"], " "),
            "share": (percent(loss.total / sum(each.total for each in losses)), "dim"),
            "such as": (loss.example, "dim"),
        }


def _advice(each: Advice, table: Table) -> dict[str, Part]:
    return {
        "lost": number(each.total, "warn"),
        "repository": each.repo if len(each.repo) <= table.widths["repository"] else each.repo.rpartition("/")[2],
        "cause": each.cause,
        "what to change": (each.action, "teal"),
    }


def _yield(each: Yield, table: Table) -> dict[str, Part]:
    width = table.widths["name"]
    return {
        "name": each.name if len(each.name) <= width else each.name.rpartition("/")[2],
        "seen": number(each.seen, "dim"),
        "selected": number(each.selected),
        "valid": number(each.validated),
        "held": number(each.held, "warn"),
        "tasks": number(each.accepted, "ok"),
        "bar": bar([(each.share or 0, "ok")], table.widths.get("bar", 0)),
        "yield": percent(each.share),
    }


def _sizes(found: Insights, width: int) -> list[Line]:
    table = Table(_SIZES, min(width, 56))
    rows = [
        table.row(
            {
                "": MEASURES[name],
                "mean": f"{each.mean:,.{1 if each.mean < 1000 else 0}f}",
                "median": f"{each.median:,g}",
                "P95": f"{each.p95}",
            }
        )
        for name, each in found.sizes.items()
    ]
    return [table.heading, *rows] if rows else [line(("No task has been accepted yet.", "dim"))]


def _origins(found: Insights, width: int) -> list[Line]:
    made = found.provenance
    total = made.original + made.augmented or 1
    written = f"written: {made.written_statement:,} statements, {made.written_tests:,} test files"
    spent = ", ".join(f"{stage} {short(each.tokens)}" for stage, each in found.spending.items())
    return [
        line((f"{made.original:,} original", "teal"), "   ", (f"{made.augmented:,} augmented", "rest")),
        bar([(made.original / total, "teal"), (made.augmented / total, "rest")], width),
        line((written, "dim")) if made.augmented else BLANK,
        *line(("you     ", "dim"), agreement(found.agreement) or ("no decision yet", "dim")).wrap(width),
        *(line(("audit   ", "dim"), found.audit.summary).wrap(width) if found.audit.read else ()),
        *line(("tokens  ", "dim"), spent or ("none", "dim")).wrap(width),
    ]
