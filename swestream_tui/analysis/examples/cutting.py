"""The examples that can be cut from each F2P test."""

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
from swestream_tui.analysis.examples.probes import Probe, code_of, probe_of
from swestream_tui.analysis.examples.sites import Site, TestFiles
from swestream_tui.analysis.examples.source import STRING_BREAK, Mark, TestFile, lines_of, unquoted
from swestream_tui.analysis.examples.stopwatch import TIMED, is_timed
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
    """The path and the new lines of each data file that it reads."""
    is_old: bool = False
    """Whether the change leaves the test's own code as it was."""
    probe: Probe | None = None
    """None if it is the whole of a test that validation has run."""
    parameters: int = 0
    """How many of its first statements set the test's parameters."""
    case_file: str = ""
    """If its body is not code but cases that the change adds to a data file, the path of that file."""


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
    sessions = {test: session for test in f2p if (session := files.session(test))}
    for test in (each for each in f2p if each not in sessions):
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
    found += [_doctest(files, test, session) for test, session in sessions.items()]
    obstacle = UNSEEN_DATA if files.data else ""
    for family, tests in unfound.items():
        found.append(CutTest(tuple(tests), re.split(r"::|#| > ", family)[-1], obstacle=obstacle))
    return _with_data_cases(files, found)


def _with_data_cases(files: TestFiles, tests: list[CutTest]) -> list[CutTest]:
    """Where a change only adds cases to data files, those lines are the example of the tests that read them.

    A solver has the code that reads the files. Lines that replace others would mean nothing without their neighbours.
    """
    readers = [test for test in tests if test.obstacle == UNSEEN_DATA]
    file = next(filter(None, (test.file or files.open(test.tests[0].partition("::")[0]) for test in readers)), None)
    if not (file and files.data and files.only_adds_data):
        return tests
    ids = tuple(name for test in readers for name in test.tests)
    (path, text), *others = files.data.items()
    body = text.strip("\n")
    cut = Cut(ids[0], (), body, kind=0, form=body, values=(), calls=(), data=tuple(others), case_file=path)
    return [*(test for test in tests if test not in readers), CutTest(ids, readers[0].title, file, cuts=(cut,))]


def _doctest(files: TestFiles, test: str, session: str) -> CutTest:
    """A doctest is shown whole, as validation ran it, since each of its examples may lean on those before."""
    path, _, name = test.partition("::")
    cut = Cut(test, (), session, kind=0, form=session, values=(), calls=tuple(re.findall(r"(\w+)\(", session)))
    return CutTest((test,), name, files.open(path), cuts=(cut,))


def lines_named(message: str, path: str) -> list[int]:
    """The lines of a file that a failure's message points at."""
    return [int(line) for line in re.findall(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}[:(](\d+)", message)]


class _Cutter:
    def __init__(self, files: TestFiles, site: Site, tests: list[str], before: TestRun, numbers: Iterator[int]) -> None:
        self._files, self._site, self._file, self._tests, self._numbers = files, site, site.file, tests, numbers
        ran = (test for test in tests if test in before.outcomes)
        self._wanted_lines = {line for test in ran for line in lines_named(before.message(test), site.file.path)}
        if (title := site.part("name")) and site.file.is_changed(title):
            # A diff may take lines of a new test for those of an old one that it resembles.
            self._wanted_lines.update(lines_of(site.whole))
        self._has_changed_context = False

    def cut(self) -> CutTest:
        site, file, body = self._site, self._file, self._site.part("body")
        uncut = CutTest(tuple(self._tests), site.title, file)
        assert body
        if file.inside(site.whole, Mark.SNAPSHOT):
            return replace(uncut, obstacle=SNAPSHOT)
        if is_timed(site):
            return replace(uncut, obstacle=TIMED)
        is_parametrised = bool(file.inside(site.whole, Mark.EACH) or file.inside(site.whole, Mark.EACH_MARKER))
        has_unseen_inputs = not is_parametrised and any(self._case_of(test)[:1] == "[" for test in self._tests)
        if has_unseen_inputs or (body.has_error and file.raw(body).count("{") != file.raw(body).count("}")):
            return uncut
        heirs = sorted({self._stem(test): test for test in reversed(self._tests)}.values())[:MOST_HEIRS]
        surroundings = {test: Surroundings(self._files, site, test) for test in heirs}
        cuts = [
            cut for variant in islice(self._variants(body), MOST_CUTS) for cut in self._cuts(*variant, surroundings)
        ]
        if site.generator or not all(map(self._runs_it, heirs)):
            whole = []
        elif is_parametrised:
            whole = [self._with_header(test, around) for test, around in surroundings.items()]
        else:
            same = {(cut.context, cut.body): cut for cut in cuts}
            everything = self._cuts(Case(tuple(file.children(body)), 0), (), surroundings)
            whole = [same.get((cut.context, cut.body), cut) for cut in everything]
        is_old = not (self._has_changed_context or file.is_changed(site.whole))
        if is_parametrised and is_old and not (cuts or self._files.data):
            return replace(uncut, obstacle=UNSEEN_DATA)  # What is new must be in rows that it does not show.
        if self._files.data:  # What is wanted may then be in the data, unless the new code itself says it.
            says_it = (file.is_changed(site.whole) and any(cut.values for cut in cuts)) or self._has_changed_context
            cuts, whole = ([cut for cut in each if cut.data or says_it] for each in (cuts, whole))
        return replace(uncut, cuts=tuple(cuts), whole=tuple(whole), obstacle="" if cuts or whole else self._obstacle)

    @property
    def _obstacle(self) -> str:
        return UNSEEN_DATA if self._files.data else ""

    def _variants(self, body: Node) -> Iterator[tuple[Case, tuple[Argument, ...]]]:
        """Each case with each set of arguments. Code that the grammar misreads is not cut."""
        cases = _interleaved(Splitter(self._file, self._wanted_lines).cases(body))
        cases = [replace(case, statements=(*self._of_the_row(), *case.statements)) for case in cases]
        if not any(statement.has_error for case in cases for statement in case.statements):
            yield from ((case, each) for each in arguments_of(self._site, self._tests) for case in cases)

    def _of_the_row(self) -> list[Node]:
        """What a loop that declares the test defines for it from each row."""
        file, loop = self._file, self._site.generator
        statements = file.children(file.parts(loop, Mark.GENERATOR, "generator.body")[0]) if loop else []
        return [each for each in statements if file.bound(each) and each.end_byte <= self._site.test.start_byte]

    def _with_header(self, test: str, around: Surroundings) -> Cut:
        """A parametrised test as it stands but for its name, since only its header says what it is run with."""
        site, file, title = self._site, self._file, self._site.part("name")
        assert title
        cut = self._cut(test, around, Case((site.whole,), 0, tuple(file.inside(site.whole, Mark.DOCSTRING)[:1])), ())
        name = '"example"' if title in file[Mark.STRING] else "test_example"
        return replace(cut, body=re.sub(rf"(?<![\w.]){re.escape(file.raw(title))}(?=[(,])", name, cut.body, count=1))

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
        is_verbatim = is_whole and (self._site.test.has_error or not file.is_respelt(self._site.test))
        probe = probe_of(self._site, case, arguments, next(self._numbers))
        cuts: dict[tuple[str, ...], Cut] = {}
        for test, around in surroundings.items():
            cut = self._cut(test, around, case, arguments)
            if not (is_verbatim and self._runs_it(test)):
                cut = replace(cut, probe=replace(probe, id=self._stem(test) + probe.id))
            cuts.setdefault(cut.context, cut)
        return list(cuts.values())

    def _cut(self, test: str, around: Surroundings, case: Case, arguments: Sequence[Argument]) -> Cut:
        file, without = self._file, case.without
        nodes = [*(each.value for each in arguments if isinstance(each.value, Node)), *case.statements]
        defined = {name for node in nodes for name in file.bound_inside(node)}
        defined |= {name for each in arguments for name in re.findall(r"[\w$]+", each.name)}
        members = {name for node in nodes for name in file.members(node)}
        used = {name for node in nodes for name in file.used(node, without)}
        if self._site.whole in nodes:  # Its header may name the source of its arguments in a string.
            body = self._site.part("body")
            used |= {unquoted(file.raw(each)) for each in file.literals(self._site.whole, [body] if body else ())}
        context = around.context(used - defined | members, "\n".join(map(file.raw, nodes)), bool(members & defined))
        self._has_changed_context |= context.is_changed
        text = code_of(file, case, arguments, for_reader=not context.keeps_receiver).replace(STRING_BREAK, "\n")
        for error in file.inside(self._site.whole, Mark.THROWS):
            text += f"\n{file.syntax.comment} should throw {file.raw(error).removesuffix('.class')}"
        values = [unquoted(each.value) for each in arguments if isinstance(each.value, str)]
        values += [unquoted(file.raw(each)) for node in nodes for each in file.literals(node, without)]
        code = [each.replace(STRING_BREAK, "\n") for each in context.code]
        return Cut(
            test,
            tuple(code),
            text,
            case.kind,
            form=squeezed("".join(file.code(node, [*without, *file.literals(node)]) for node in case.statements)),
            values=tuple(values),
            calls=tuple(file.raw(call) for node in case.statements for call in file.inside(node, Mark.CALL, without)),
            borrowed=context.borrowed,
            is_old=not file.is_changed(self._site.whole),
            data=tuple(self._data("\n".join([*code, text]))),
            parameters=len(arguments),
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


def _interleaved(cases: list[Case]) -> list[Case]:
    """The first case of each kind, then the second of each, and so on. A limit then leaves out no kind."""
    seen = defaultdict[int, Iterator[int]](count)
    return sorted(cases, key=lambda case: next(seen[case.kind]))
