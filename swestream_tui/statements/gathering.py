"""Gathering what a statement is made from: by reading the change, and by running its examples."""

import asyncio
import re
from bisect import bisect_right
from collections.abc import Collection, Mapping
from typing import NamedTuple

from swestream_tui import ecosystems
from swestream_tui.analysis.examples.cutting import CutTest, cut_tests
from swestream_tui.analysis.examples.sites import TestFiles
from swestream_tui.analysis.examples.stopwatch import TIMED, timed_tests
from swestream_tui.analysis.outline import outline_of
from swestream_tui.analysis.parsed_change import ParsedChange, ParsedFile
from swestream_tui.analysis.references import References
from swestream_tui.checks.fairness import gives
from swestream_tui.checks.leaks import find_leaks
from swestream_tui.checks.reading import parse_change, read_evidence
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.task import ValidatedChange
from swestream_tui.ecosystems.protocol import Ecosystem
from swestream_tui.experiments.examples import TriedTest, try_examples
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.sources.mirror import Mirror
from swestream_tui.statements.accidents import BY_ACCIDENT, passing_by_accident
from swestream_tui.statements.behaviours import find_behaviours
from swestream_tui.statements.compose import Material
from swestream_tui.statements.history import Account, from_history
from swestream_tui.statements.repair import Repair
from swestream_tui.workers import compute

_MOST_FILES = 12


class Reading(NamedTuple):
    """The parts of a `Material` that need the change parsed. They hold no syntax tree, so a worker can make them."""

    account: Account
    words: set[str]
    """Those in the strings that the fix adds."""
    changed_names: set[str]
    project_names: set[str]
    unfair_p2p: Mapping[str, Collection[str]]


async def gather(bench: Workbench, validated: ValidatedChange, before: TestRun) -> Material:
    """`before` is validation's last run before the fix."""
    parsed = await asyncio.to_thread(parse_change, bench.mirror, validated)
    tests = await asyncio.to_thread(cut, bench.mirror, bench.ecosystem, parsed, validated, before)
    tried = await try_examples(bench, validated, tests, before)
    evidence = await compute(read_evidence, parsed, validated, before)
    reading = await compute(read_change, parsed, validated, evidence, calls_in(tried))
    return await asyncio.to_thread(material_of, validated, evidence, reading, tried)


def cut(
    mirror: Mirror, ecosystem: Ecosystem, parsed: ParsedChange, validated: ValidatedChange, before: TestRun
) -> list[CutTest]:
    files = TestFiles(parsed, mirror.snapshot(validated.candidate.merge_commit), ecosystem)
    return cut_tests(files, validated.validation.lists.f2p, before)


def calls_in(tried: list[TriedTest]) -> set[str]:
    return {call for test in tried for example in test.examples for call in example.cut.calls}


def read_change(parsed: ParsedChange, validated: ValidatedChange, evidence: Evidence, calls: set[str]) -> Reading:
    """`calls` are the names that the examples call."""
    candidate, p2p = validated.candidate, validated.validation.lists.p2p
    strings = " ".join(literal.text for file in parsed.sources for literal in file.literals)
    files = TestFiles(parsed, parsed.merged, ecosystems.for_language(candidate.language))
    return Reading(
        from_history(candidate, validated.change, evidence, Repair.of(parsed, evidence.needs)),
        set(re.findall(r"\w+", strings)),
        {name for file in parsed.sources for name in _changed_functions(file)},
        _declared_by_the_project(parsed, calls),
        {
            BY_ACCIDENT: passing_by_accident(files, validated.suite.plan, p2p, evidence.needs),
            TIMED: timed_tests(files, p2p),
        },
    )


def material_of(validated: ValidatedChange, evidence: Evidence, reading: Reading, tried: list[TriedTest]) -> Material:
    candidate, change = validated.candidate, validated.change
    private = [need for need in evidence.needs if not need.public]

    def leaks(text: str) -> bool:
        return any(gives(text, need) for need in private) or bool(find_leaks(text, evidence.secrets, candidate, change))

    behaviours = find_behaviours(tried, reading.words, leaks)
    names = reading.changed_names, reading.project_names
    return Material(validated, evidence, reading.account, behaviours, *names, reading.unfair_p2p)


def _declared_by_the_project(parsed: ParsedChange, calls: set[str]) -> set[str]:
    references, names = References(parsed, ()), set(filter(str.isidentifier, calls))
    grammars = {grammar for file in parsed.sources if (grammar := ecosystems.grammar_of(file.path))}
    paths = list(filter(references.is_product, references.declaring(names, grammars)))[:_MOST_FILES]
    outlines = (outline_of(path, parsed.merged.read(path)) for path in paths)
    return names & {each.called for outline in outlines for each in outline.declarations if each.public}


def _changed_functions(file: ParsedFile) -> set[str]:
    """The names by which a user calls the public functions that the fix adds lines to, and their classes."""
    functions = [each for each in file.new.declarations if each.parameters is not None]
    functions.sort(key=lambda each: each.lines.start)
    places = {bisect_right(functions, line, key=lambda each: each.lines.start) - 1 for line in file.added}
    changed = [functions[place] for place in places if place >= 0]
    return {each.called for each in changed if each.public} | {name for each in changed for name in each.owners[-1:]}
