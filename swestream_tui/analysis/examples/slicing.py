"""Keeping the statements of a test that some of its checks need."""

from collections.abc import Collection, Sequence

from tree_sitter import Node

from swestream_tui.analysis.examples.source import Mark, TestFile


def has_check(file: TestFile, statement: Node) -> bool:
    return bool(file.inside(statement, Mark.CHECK))


def sliced(file: TestFile, statements: Sequence[Node], wanted: Collection[Node]) -> list[Node]:
    """The wanted statements, and the earlier ones that define or act on what they use.

    This goes by names alone, so it may cut too much. The result is run before it is believed.
    """
    local = {name for statement in statements for name in _defined(file, statement)}
    kept: list[Node] = []
    needed: set[str] = set()
    for statement in reversed(statements):
        if statement in wanted or (kept and _is_needed(file, statement, needed, local)):
            kept.insert(0, statement)
            if statement not in file[Mark.EFFECT]:
                needed -= file.bound(statement)
            else:
                needed |= file.bound(statement)
            needed |= file.used(statement) - _own(file, statement)
    if file.syntax.unused_is_error and (readers := _missing_readers(file, statements, kept)):
        return sliced(file, statements, {*kept, *readers})
    return kept


def _defined(file: TestFile, statement: Node) -> set[str]:
    return file.bound(statement) or file.bound_inside(statement)


def _own(file: TestFile, statement: Node) -> set[str]:
    """The names that a statement defines for its own use, where blocks have their own variables."""
    if not file.syntax.unused_is_error:
        return set()
    bindings = (each for each in file.inside(statement, Mark.BINDING) if each not in file[Mark.EFFECT])
    return {name for each in bindings if each != statement for name in file.bound(each)}


def _is_needed(file: TestFile, statement: Node, needed: set[str], local: set[str]) -> bool:
    if (_defined(file, statement) - _own(file, statement)) & needed:
        return True
    if _only_checks(file, statement) or (file.bound(statement) and statement not in file[Mark.EFFECT]):
        return False
    touched = (file.used(statement) | file.bound(statement)) & local
    return bool(touched & needed) or not touched


def _only_checks(file: TestFile, statement: Node) -> bool:
    """Whether it is a check, or a block that holds nothing else. A loop with a check in it tries cases of its own."""
    inner = (each for block in file.inside(statement, Mark.SCOPE) for each in file.children(block))
    does_work = any(file.inside(each, Mark.CALL) and not has_check(file, each) for each in inner)
    return has_check(file, statement) and (bool(file.inside(statement, Mark.LOOP)) or not does_work)


def _missing_readers(file: TestFile, statements: Sequence[Node], kept: list[Node]) -> set[Node]:
    """For each variable that the kept statements define and never read, the next statement that does."""
    readers: set[Node] = set()
    for place, statement in enumerate(kept):
        for name in file.bound(statement) - {"_"}:
            if not any(name in file.used(later) for later in kept[place + 1 :]):
                following = statements[statements.index(statement) + 1 :]
                readers.update([each for each in following if name in file.used(each)][:1])
    return readers
