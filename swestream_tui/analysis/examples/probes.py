"""A case as code: for a reader, and as a test of its own that runs it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tree_sitter import Node

from swestream_tui.analysis.examples.cases import Case
from swestream_tui.analysis.examples.parameters import Argument
from swestream_tui.analysis.examples.sites import Site
from swestream_tui.analysis.examples.source import STRING_BREAK, Mark, TestFile


@dataclass(frozen=True)
class Probe:
    """An example as a test of its own, to be put in front of the test that it was cut from."""

    id: str
    line: int
    """It goes before this line of the file, counted from 1."""
    code: str


def code_of(file: TestFile, case: Case, arguments: Sequence[Argument], for_reader: bool) -> str:
    """The statements that set the arguments, and then those of the case. Strings hold `STRING_BREAK`."""
    lines = []
    for each in arguments:
        value = each.value if isinstance(each.value, str) else file.code(each.value, (), for_reader)
        lines.append(file.syntax.binding.format(name=each.name, value=value))
    previous: Node | None = None
    for statement in case.statements:
        gap = file.source[previous.end_byte : statement.start_byte] if previous else b""
        if re.search(rb"\n\s*\n\s*\Z", gap) or (arguments and not previous):
            lines.append("")
        lines.append(file.code(statement, case.without, for_reader))
        previous = statement
    return "\n".join(lines)


def probe_of(site: Site, case: Case, arguments: Sequence[Argument], number: int) -> Probe:
    """A copy of the test under a new name, with this case as its body. Its `id` is only that name."""
    file, whole, title, body = site.file, site.whole, site.part("name"), site.part("body")
    assert title and body
    is_string = title in file[Mark.STRING] or site.generator is not None
    name = f"example {number}" if is_string else f"{site.title}_example{number}"
    edits = {title: f'"{name}"' if is_string else name, **_without_parameters(site, arguments)}
    head, done = b"", whole.start_byte
    for node in sorted(edits, key=lambda node: node.start_byte):
        head, done = head + file.source[done : node.start_byte] + edits[node].encode(), node.end_byte
    start = (head + file.source[done : body.start_byte]).decode(errors="replace").rstrip()
    end = file.source[body.end_byte : whole.end_byte].decode(errors="replace")
    margin = file.margin(whole)
    inner = margin + ("\t" if "\t" in margin else "    ")
    lines = code_of(file, case, arguments, for_reader=False).split("\n")
    lines += [file.raw(each) for each in body.named_children if each in file[Mark.ENDING]]
    code = "".join(f"\n{inner}{line}" for line in lines).replace(STRING_BREAK, "\n")
    block = f" {{{code}\n{margin}}}" if file.raw(body).startswith("{") else code
    return Probe(name, (site.generator or whole).start_point[0] + 1, f"{margin}{start}{block}{end}\n\n")


def _without_parameters(site: Site, arguments: Sequence[Argument]) -> dict[Node, str]:
    """The edits to a test's header that make it a test of one case."""
    file, edits = site.file, {}
    for each in file.inside(site.whole, Mark.EACH):
        edits[each] = "".join(map(file.raw, file.parts(each, Mark.EACH, "each.instead")[:1]))
    edits |= dict.fromkeys(file.inside(site.whole, Mark.EACH_MARKER), file.syntax.plain_test)
    if arguments and (parameters := site.part("parameters")):
        bound = {each.name for each in arguments}
        texts = map(file.raw, file.children(parameters))
        left = [text for text in texts if text not in bound and re.split(r"\W", text)[0] not in bound]
        edits[parameters] = f"({', '.join(left)})"
    return edits
