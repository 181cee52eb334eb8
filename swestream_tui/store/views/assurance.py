"""How many of the accepted tasks have each assurance."""

from collections import Counter

from swestream_tui.domain.assurance import Assurance
from swestream_tui.domain.recipe import PERSON, RULES
from swestream_tui.store.database import Reader
from swestream_tui.store.views.cases import case

_ACCEPTED = """
SELECT id, json_type(statement.value, '$.behaviours') = 'array', json_extract(statement.value, '$.author'),
       (SELECT json_extract(value, '$.author') FROM parts WHERE candidate_id = id AND name = 'review'),
       id IN (SELECT candidate_id FROM decisions UNION SELECT candidate_id FROM rollouts WHERE state = 'resolved')
FROM candidates JOIN parts AS statement ON candidate_id = id AND name = 'statement' WHERE state = 'accepted'
"""


async def totals(db: Reader) -> dict[Assurance, int]:
    """Only a task with a decision or a resolved rollout is read whole."""
    found = Counter[Assurance | None]()
    for name, has_behaviours, author, reviewer, has_more in await db.rows(_ACCEPTED):
        by_rule = Assurance.of(bool(has_behaviours), PERSON if author == PERSON else reviewer or RULES, solved=False)
        found[(await case(db, name)).assurance if has_more else by_rule] += 1
    return {assurance: found[assurance] for assurance in Assurance}
