"""How near the forecast would have come, by replaying a workspace's finished candidates.

    python benchmarks/forecast.py WORKSPACE

The forecast is made from the attempts and images that there were when a share of those candidates had their verdict. It
is compared with what the rest then took. Time during which no step ran is not counted.
"""

import asyncio
import sys
from collections import Counter, defaultdict
from pathlib import Path

from corpus import print_table

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.forecast import Backlog, forecast
from swestream_tui.settings import load_settings
from swestream_tui.store.database import open_database
from swestream_tui.store.views.forecast import Step, rates_of, shares_of_the_clock, typical_rates
from swestream_tui.workspace import Workspace

_STEPS = """SELECT candidate_id, repo, attempts.stage, started_at, ended_at, result, 0, 0
FROM attempts JOIN candidates ON candidates.id = candidate_id
WHERE state IN ('accepted', 'held', 'rejected') AND result != 'interrupted' ORDER BY started_at"""


def compared(steps, images, moment, typical):
    begun = [each if each.end <= moment else each._replace(end=moment, result=None) for each in steps]
    begun = [each for each in begun if each.start < moment]
    later = [each._replace(start=max(each.start, moment)) for each in steps if each.end > moment]
    waiting, built = defaultdict(Counter), {each.repo for each in begun if each.stage == StageName.ENVIRONMENT}
    for step in {each.candidate: each for each in reversed(later)}.values():
        waiting[step.repo][StageName(step.stage)] += 1
    rates = rates_of(begun, [image for image in images if image[0] <= moment], typical)
    cost = forecast(rates, [Backlog(stages, built=repo in built) for repo, stages in waiting.items()], True).cost
    seconds, disk = sum(shares_of_the_clock(later)), sum(image[1] for image in images if image[0] > moment)
    return [f"{expected / actual - 1:+.0%}" for expected, actual in ((cost.seconds, seconds), (cost.disk, disk or 1))]


async def main(workspace):
    async with open_database(workspace.database) as db:
        steps = [Step(*row) for row in await db.rows(_STEPS)]
        images = await db.rows("SELECT used_at, size, kind = 'task' FROM images WHERE kind != 'base'")
    images = [image for image in images if any(step.start <= image[0] <= step.end for step in steps)]
    ends = sorted({step.candidate: step.end for step in steps}.values())
    typical = typical_rates(load_settings(workspace.settings_file))
    rows = [
        (f"{(done := len(ends) // part) + 1} of {len(ends)}", *compared(steps, images, ends[done], typical))
        for part in (10, 4, 2)
    ]
    print_table(("Candidates done", "Error in time", "Error in disk"), rows)


if __name__ == "__main__":
    asyncio.run(main(Workspace.at(Path(sys.argv[1]))))
