"""Statements, what people wrote about a change, and other plain texts."""

import re
from collections.abc import Iterator, Sequence

from swestream_tui.domain.change import Passage
from swestream_tui.domain.recipe import Environment, TestPlan
from swestream_tui.domain.task import Statement
from swestream_tui.ui.documents import syntax
from swestream_tui.ui.documents.base import Document, DocumentLine, Listed
from swestream_tui.ui.documents.log import log_line
from swestream_tui.ui.lines import Line, line

_CODE = re.compile(r"(`[^`]+`)")
_INSTRUCTION = re.compile(r"(FROM|RUN|COPY|ENV|ARG|WORKDIR|LABEL|CMD|USER|SHELL|STOPSIGNAL|ENTRYPOINT) ")


def statement(written: Statement | None, language: str) -> Document:
    empty = "It is empty. In review, e writes one." if written else "There is no statement yet."
    return Listed(numbered(written.text if written else ""), lambda item: statement_line(item, language), empty)


def numbered(text: str) -> list[tuple[int, tuple[str, str]]]:
    return list(enumerate(_blocks(text), 1)) if text else []


def statement_line(item: tuple[int, tuple[str, str]], language: str, fill: str = "") -> DocumentLine:
    """`item` is one of those that `numbered` gives."""
    number, (text, kind) = item
    return DocumentLine(_marked_up(text, kind, language), line((f"{number:>4} ", "dim")), fill)


def passages(written: Sequence[Passage], language: str) -> Document:
    items: list[tuple[str, str]] = []
    for passage in written:
        heading = passage.kind.replace("_", " ") + ("" if passage.original else " (context only)")
        items += [(heading, "band"), *_blocks(f"{passage.title}\n\n{passage.text}".strip()), ("", "")]

    def entry(item: tuple[str, str]) -> DocumentLine:
        return (
            DocumentLine(line((item[0], "bold")), fill="band")
            if item[1] == "band"
            else DocumentLine(_marked_up(*item, language))
        )

    return Listed(items, entry, "Nothing that people wrote about this change has been read yet.")


def recipe(environment: Environment | None, plan: TestPlan | None) -> Document:
    def entry(text: str) -> DocumentLine:
        if text.startswith("── "):
            return DocumentLine(line((text[3:], "bold")), fill="band")
        if found := _INSTRUCTION.match(text):
            return DocumentLine(line((found[0], "bold rest"), syntax.highlighted(text[found.end() :], "")))
        return DocumentLine(syntax.highlighted(text, "bash"))

    sections = {
        "Containerfile": environment.containerfile if environment else "",
        "Test command": plan.command if plan else "",
        "Installed versions": "\n".join(environment.versions) if environment else "",
    }
    text = "\n\n".join(f"── {title}\n{body.rstrip()}" for title, body in sections.items() if body)
    return Listed(text.split("\n") if text else [], entry, "There is no image yet.")


def console(text: str) -> Document:
    return Listed(
        text.split("\n") if text else [], lambda each: DocumentLine(log_line(each)), "The tests have not run yet."
    )


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each line, with what it is in Markdown."""
    fenced = False
    for number, each in enumerate(text.split("\n")):
        if each.lstrip().startswith("```"):
            fenced = not fenced
            yield each, "fence"
        else:
            yield each, "code" if fenced else "heading" if not number or re.match(r"#+ ", each) else ""


def _marked_up(text: str, kind: str, language: str) -> Line:
    if kind == "code":
        return syntax.highlighted(text, syntax.language_named(language))
    text = syntax.highlighted(text, "").text
    style = {"heading": "bold", "fence": "dim"}.get(kind, "")
    return line(*((piece, f"{style} teal" if at % 2 else style) for at, piece in enumerate(_CODE.split(text))))
