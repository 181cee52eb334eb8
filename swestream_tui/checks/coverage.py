"""Whether a statement shows or states each behaviour that the listed F2P tests demand."""

from collections.abc import Iterator
from dataclasses import replace

from swestream_tui.analysis.parsed_change import holds
from swestream_tui.checks.sufficiency import INTERFACE, words_of
from swestream_tui.domain.behaviour import Behaviour
from swestream_tui.domain.excerpts import last_name_of
from swestream_tui.domain.task import Task


def shows(text: str, behaviour: Behaviour) -> bool:
    """Whether the text holds the example, or its call and every one of its values."""
    account = text.partition(INTERFACE)[0]
    in_words = bool(behaviour.values) and all(value.strip() and holds(account, value) for value in behaviour.values)
    return in_words or behaviour.has_example_in(text)


def states(text: str, behaviour: Behaviour) -> bool:
    """Whether the text holds at least half of the words of the test's name."""
    said = words_of(text).intersection(behaviour.words)
    return not behaviour.obstacle and 2 * len(said) >= len(behaviour.words)


def untold(task: Task) -> Iterator[tuple[str, str]]:
    """Each listed F2P test that the statement does not tell of, with the obstacle if there is one.

    A statement that was made before behaviours were checked is not asked.
    """
    statement = task.statement
    if statement.behaviours is None:
        return
    # A person may well find words for what the rules could not show.
    behaviours = [replace(each, obstacle="") if statement.by_person else each for each in statement.behaviours]
    missed = [each for each in behaviours if not (shows(statement.text, each) or states(statement.text, each))]
    known = {test for each in statement.behaviours for test in each.tests}
    obstacles = {test: each.obstacle for each in missed for test in each.tests}
    for test in task.validation.lists.f2p:
        if (test in obstacles or test not in known) and not (statement.by_person and _names(statement.text, test)):
            yield test, obstacles.get(test, "")


def _names(text: str, test: str) -> bool:
    """Whether the text holds at least half of the words of one case's own title, which may spell the case out."""
    words = tuple(words_of(f"{last_name_of(test)} {test.partition('[')[2]}"))
    return bool(words) and states(text, Behaviour((test,), words=words))
