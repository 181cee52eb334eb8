"""The examples that can be cut from each F2P test, and the tests by which they are run."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

from tree_sitter import Node

from swestream_tui.analysis.examples.cases import Case, Splitter
from swestream_tui.analysis.examples.context import Surroundings
from swestream_tui.analysis.examples.parameters import Argument, arguments_of
from swestream_tui.analysis.examples.sites import Site, TestFiles
from swestream_tui.analysis.examples.source import STRING_BREAK, Mark, TestFile, unquoted
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.text import squeezed

MOST_TESTS = 40
MOST_CUTS = 40
"""Of one test."""
MOST_HEIRS = 8
"""How many of the classes that inherit one test are looked at."""
SNAPSHOT = "it compares with a snapshot or a digest"
UNSEEN_DATA = "it reads data that comes with the hidden tests"


@dataclass(frozen=True)
class Probe:
    """An example as a test of its own, to be put in front of the test that it was cut from."""

    id: str
    line: int
    """It goes before this line of the file, counted from 1."""
    code: str


@dataclass(frozen=True)
class Cut:
    """An example that has yet to be run."""

    test: str
    """The id of a test that it was cut from."""
    context: tuple[str, ...]
    body: str
    kind: int
    """Equal for the cuts of one test that differ only in their values."""
    form: str
    """Its body without its values."""
    values: tuple[str, ...]
    calls: tuple[str, ...]
    borrowed: tuple[str, ...] = ()
    data: tuple[tuple[str, str], ...] = ()
    """The path and text of each file that it reads, and that comes with the hidden tests."""
    is_old: bool = False
    """Whether the change leaves the test's own code as it was."""
    probe: Probe | None = None
    """None if it is the whole of a test that validation has run."""


@dataclass(frozen=True)
class CutTest:
    """One test's code, with the F2P ids that run it."""

    tests: tuple[str, ...]
    title: str
    file: TestFile | None = None
    cuts: tuple[Cut, ...] = ()
    whole: tuple[Cut, ...] = ()
    """The test as it stands, for each class that runs it, in case its cuts do not hold."""
    obstacle: str = ""
    """Why neither an example nor words could tell what it demands."""


def cut_tests(files: TestFiles, f2p: Sequence[str], before: TestRun) -> list[CutTest]:
    """Every F2P id is in exactly one of the results. `before` is a run before the fix. This blocks."""
    by_site, unfound = defaultdict[Site, list[str]](list), defaultdict[str, list[str]](list)
    sites: dict[str, Site | None] = {}
    for test in f2p:
        family = test.partition("[")[0] if test.endswith("]") and " > " not in test else test
        if family not in sites:
            sites[family] = files.locate(test)
        site = sites[family]
        (by_site[site] if site else unfound[family]).append(test)
    numbers = count(1)
    ordered = sorted(
        by_site, key=lambda site: (not site.file.is_changed(site.whole), site.file.path, site.test.start_byte)
    )
    found = [_Cutter(files, site, by_site[site], before, numbers).cut() for site in ordered[:MOST_TESTS]]
    found += [CutTest(tuple(by_site[site]), site.title) for site in ordered[MOST_TESTS:]]
    obstacle = UNSEEN_DATA if files.data else ""
    for family, tests in unfound.items():
        found.append(CutTest(tuple(tests), re.split(r"::|#| > ", family)[-1], obstacle=obstacle))
    return found


def lines_named(message: str, path: str) -> list[int]:
    """The lines of a file that a failure's message points at."""
    return [int(line) for line in re.findall(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}[:(](\d+)", message)]


class _Cutter:
    def __init__(self, files: TestFiles, site: Site, tests: list[str], before: TestRun, numbers: Iterator[int]) -> None:
        self._files, self._site, self._file, self._tests, self._numbers = files, site, site.file, tests, numbers
        ran = (test for test in tests if test in before.outcomes)
        self._failing = {line for test in ran for line in lines_named(before.message(test), site.file.path)}
        self._has_changed_context = False

    def cut(self) -> CutTest:
        site, file, body = self._site, self._file, self._site.part("body")
        uncut = CutTest(tuple(self._tests), site.title, file)
        assert body
        if file.inside(site.whole, Mark.SNAPSHOT):
            return replace(uncut, obstacle=SNAPSHOT)
        is_parametrised = bool(file.inside(site.whole, Mark.EACH))
        if site.whole.has_error or (
            not is_parametrised and any(self._case_of(test)[:1] == "[" for test in self._tests)
        ):
            return uncut  # Its inputs come from somewhere that an example would not show.
        heirs = sorted({self._stem(test): test for test in reversed(self._tests)}.values())[:MOST_HEIRS]
        surroundings = {test: Surroundings(self._files, site, test) for test in heirs}
        cases = _interleaved(Splitter(file, self._failing).cases(body))
        variants = ((case, each) for each in arguments_of(site, self._tests) for case in cases)
        cuts = [cut for variant in islice(variants, MOST_CUTS) for cut in self._cuts(*variant, surroundings)]
        whole: list[Cut] = []
        if not is_parametrised and all(map(self._runs_it, heirs)):
            same = {(cut.context, cut.body): cut for cut in cuts}
            everything = self._cuts(Case(tuple(file.children(body)), 0), (), surroundings)
            whole = [same.get((cut.context, cut.body), cut) for cut in everything]
        reads_data = any(cut.data for cut in cuts)
        if self._files.data and not (reads_data or file.is_changed(site.whole) or self._has_changed_context):
            return replace(uncut, obstacle=UNSEEN_DATA)
        return replace(uncut, cuts=tuple(cuts), whole=tuple(whole))

    def _stem(self, test: str) -> str:
        """An id up to the test's title."""
        return test[: (self._site.span_in(test) or (0, 0))[0]]

    def _case_of(self, test: str) -> str:
        return test[(self._site.span_in(test) or (0, len(test)))[1] :]

    def _runs_it(self, test: str) -> bool:
        """Whether an id surely runs this code: it names the place, or its own file mentions the class."""
        home, suites = self._files.open(test.partition("::")[0]), self._site.suites
        return self._site.is_home_of(test) or bool(home and suites and suites[0] in home.text)

    def _cuts(self, case: Case, arguments: Sequence[Argument], surroundings: dict[str, Surroundings]) -> list[Cut]:
        """One for each class that gives the case another context. Each has a probe, unless validation has run it."""
        file, body = self._file, self._site.part("body")
        is_whole = body and list(case.statements) == file.children(body) and not (case.without or arguments)
        is_verbatim = is_whole and not file.is_respelt(self._site.test)
        name, probe = self._probe(case, arguments)
        cuts: dict[tuple[str, ...], Cut] = {}
        for test, around in surroundings.items():
            cut = self._cut(test, around, case, arguments)
            if not (is_verbatim and self._runs_it(test)):
                cut = replace(cut, probe=replace(probe, id=self._stem(test) + name))
            cuts.setdefault(cut.context, cut)
        return list(cuts.values())

    def _lines(self, case: Case, arguments: Sequence[Argument], for_reader: bool) -> list[str]:
        file, lines = self._file, []
        for each in arguments:
            value = each.value if isinstance(each.value, str) else file.code(each.value, (), for_reader)
            lines.append(file.syntax.binding.format(name=each.name, value=value))
        previous: Node | None = None
        for statement in case.statements:
            gap = previous and file.source[previous.end_byte : statement.start_byte]
            if (gap and re.search(rb"\n\s*\n\s*\Z", gap)) or (arguments and not previous):
                lines.append("")
            lines.append(
                re.sub(
                    r"\n{3,}|(?<=[{\[]\n)\n+|\n+(?=\n[\]}])",
                    _fewer_breaks,
                    file.code(statement, case.without, for_reader),
                )
            )
            previous = statement
        return lines

    def _cut(self, test: str, around: Surroundings, case: Case, arguments: Sequence[Argument]) -> Cut:
        file, without = self._file, case.without
        nodes = [*(each.value for each in arguments if isinstance(each.value, Node)), *case.statements]
        defined = {name for node in nodes for name in file.bound_inside(node)} | {each.name for each in arguments}
        members = {name for node in nodes for name in file.members(node)}
        used = {name for node in nodes for name in file.used(node, without)}
        context = around.context(
            used - defined | members, "\n".join(map(file.raw, nodes)), keeps_receiver=bool(members & defined)
        )
        self._has_changed_context |= context.is_changed
        lines = self._lines(case, arguments, for_reader=not context.keeps_receiver)
        for error in file.inside(self._site.whole, Mark.THROWS):
            lines.append(f"{file.syntax.comment} should throw {file.raw(error).removesuffix('.class')}")
        values = [unquoted(each.value) for each in arguments if isinstance(each.value, str)]
        values += [unquoted(file.raw(each)) for node in nodes for each in file.literals(node, without)]
        body, code = (
            "\n".join(lines).replace(STRING_BREAK, "\n"),
            [each.replace(STRING_BREAK, "\n") for each in context.code],
        )
        return Cut(
            test,
            tuple(code),
            body,
            case.kind,
            form=squeezed("".join(file.code(node, [*without, *file.literals(node)]) for node in case.statements)),
            values=tuple(values),
            calls=tuple(file.raw(call) for node in case.statements for call in file.inside(node, Mark.CALL, without)),
            borrowed=context.borrowed,
            is_old=not file.is_changed(self._site.whole),
            data=tuple(self._data("\n".join([*code, body]))),
        )

    def _data(self, code: str) -> Iterator[tuple[str, str]]:
        """The changed data files that the code's strings name. A folder counts if they name no file of that type."""
        strings = re.findall(r"""["'`]([^"'`\n]+)["'`]""", code)
        named = {part for string in strings for part in string.split("/") if part}
        types = {posixpath.splitext(each)[1] for each in named if "*" not in each} - {""}
        for path, text in self._files.data.items():
            folder, name = posixpath.split(path)
            by_folder = posixpath.basename(folder) in named and posixpath.splitext(name)[1] not in types
            if by_folder or name in named or name.partition(".")[0] in named:
                yield path, text

    def _probe(self, case: Case, arguments: Sequence[Argument]) -> tuple[str, Probe]:
        """A copy of the test under a new name, with this case as its body. Returns the name too."""
        site, file = self._site, self._file
        whole, title, body = site.whole, site.part("name"), site.part("body")
        assert title and body
        is_string = title in file[Mark.STRING]
        name = f"example {next(self._numbers)}" if is_string else f"{site.title}_example{next(self._numbers)}"
        edits = {title: f'"{name}"' if is_string else name}
        for each in file.inside(whole, Mark.EACH):
            edits[each] = "".join(map(file.raw, file.parts(each, Mark.EACH, "each.instead")[:1]))
        edits |= dict.fromkeys(file.inside(whole, Mark.EACH_MARKER), file.syntax.plain_test)
        if arguments and (parameters := site.part("parameters")):
            bound = {each.name for each in arguments}
            texts = map(file.raw, file.children(parameters))
            left = [text for text in texts if text not in bound and re.split(r"\W", text)[0] not in bound]
            edits[parameters] = f"({', '.join(left)})"
        head, done = b"", whole.start_byte
        for node in sorted(edits, key=lambda node: node.start_byte):
            head, done = head + file.source[done : node.start_byte] + edits[node].encode(), node.end_byte
        margin = file.margin(whole)
        inner = margin + ("\t" if "\t" in margin else "    ")
        lines = "\n".join(self._lines(case, arguments, for_reader=False)).split("\n")
        code = "".join(f"\n{inner}{line}" for line in lines).replace(STRING_BREAK, "\n")
        start = (head + file.source[done : body.start_byte]).decode(errors="replace").rstrip()
        end = file.source[body.end_byte : whole.end_byte].decode(errors="replace")
        block = f" {{{code}\n{margin}}}" if file.raw(body).startswith("{") else code
        return name, Probe("", whole.start_point[0] + 1, f"{margin}{start}{block}{end}\n\n")


def _fewer_breaks(gap: re.Match[str]) -> str:
    return "\n\n" if len(gap[0]) > 2 and gap.string[gap.start() - 1] != "\n" else ""


def _interleaved(cases: list[Case]) -> list[Case]:
    """The first case of each kind, then the second of each, and so on. A limit then leaves out no kind."""
    seen = defaultdict[int, Iterator[int]](count)
    return sorted(cases, key=lambda case: next(seen[case.kind]))
