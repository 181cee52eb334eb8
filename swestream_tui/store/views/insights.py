"""What a run has yielded, and where it lost candidates."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from swestream_tui.domain.candidate import State
from swestream_tui.store import candidates, spending
from swestream_tui.store.database import Reader
from swestream_tui.store.spending import Spending
from swestream_tui.store.views import advice, audits, overview, reviews
from swestream_tui.store.views.advice import Advice
from swestream_tui.store.views.audits import Audit
from swestream_tui.store.views.overview import StageCounts
from swestream_tui.store.views.reviews import Agreement

MEASURES = {
    "fix_files": "files in the fix",
    "fix_lines": "lines in the fix",
    "test_lines": "lines of tests",
    "f2p": "F2P tests",
    "p2p": "P2P tests",
}


@dataclass(frozen=True)
class Loss:
    code: str
    total: int
    example: str


@dataclass(frozen=True)
class Yield:
    name: str
    seen: int
    selected: int
    """Passed selection."""
    judged: int
    """Of those, the ones that are accepted, held or rejected."""
    validated: int
    held: int
    accepted: int

    @property
    def share(self) -> float | None:
        return self.accepted / self.judged if self.judged else None


@dataclass(frozen=True)
class Spread:
    mean: float
    median: float
    p95: float

    @classmethod
    def of(cls, values: Sequence[int]) -> "Spread":
        """P95 is by nearest rank, so it is a value that occurs."""
        return cls(fmean(values), median(values), sorted(values)[math.ceil(0.95 * len(values)) - 1])


@dataclass(frozen=True)
class Provenance:
    original: int
    augmented: int
    written_statement: int
    written_tests: int


@dataclass(frozen=True)
class Insights:
    """`provenance` and `sizes` describe the accepted tasks."""

    states: dict[State, int]
    stages: list[StageCounts]
    tasks_per_hour: float
    reasons: list[Loss]
    advice: list[Advice]
    repositories: list[Yield]
    languages: list[Yield]
    provenance: Provenance
    sizes: dict[str, Spread]
    agreement: Agreement
    audit: Audit
    spending: dict[str, Spending]


async def insights(db: Reader) -> Insights:
    measured = await db.rows(
        "SELECT measures.* FROM candidates INDEXED BY accepted_at JOIN measures ON candidate_id = id"
        " WHERE state = 'accepted'"
    )
    written = [(bool(row["written_statement"]), bool(row["written_tests"])) for row in measured]
    augmented = sum(map(any, written))
    repositories, languages = await _yields(db)
    return Insights(
        states=await candidates.totals(db),
        stages=overview.funnel(await candidates.tallies(db)),
        tasks_per_hour=(await overview.pace(db)).per_hour,
        reasons=await _losses(db),
        advice=await advice.ranked(db),
        repositories=repositories,
        languages=languages,
        provenance=Provenance(len(written) - augmented, augmented, *(sum(each[n] for each in written) for n in (0, 1))),
        sizes={name: Spread.of([row[name] or 0 for row in measured]) for name in MEASURES if measured},
        agreement=await reviews.agreement(db),
        audit=await audits.shown(db),
        spending=await spending.totals(db),
    )


async def _losses(db: Reader) -> list[Loss]:
    sql = (
        "SELECT code, count(*), reason, max(seq) FROM candidates WHERE state = 'rejected' GROUP BY 1 ORDER BY 2 DESC, 1"
    )
    return [Loss(*row[:3]) for row in await db.rows(sql)]


async def _yields(db: Reader) -> tuple[list[Yield], list[Yield]]:
    rows = await db.rows(
        """SELECT repo, language, count(*) AS seen, sum(stage != 'select') AS selected,
                  sum(stage != 'select' AND state IN ('accepted', 'held', 'rejected')) AS judged,
                  sum(validated) AS validated, sum(state = 'held') AS held, sum(state = 'accepted') AS accepted
           FROM candidates NOT INDEXED GROUP BY 1, 2"""
    )

    def by(column: str) -> list[Yield]:
        sums: dict[str, Counter[str]] = defaultdict(Counter)
        for row in rows:
            sums[row[column]].update({name: row[name] for name in row.keys()[2:]})
        yields = [Yield(name, **counts) for name, counts in sums.items() if name]
        return sorted(yields, key=lambda each: (-each.accepted, -each.seen, each.name))

    return by("repo"), by("language")
