"""Stage 4: repeat the trial in fresh sandboxes, once some years ahead, and list the tests on which all pairs agree."""

import math
from dataclasses import replace

from swestream_tui.domain.listing import derive, flaky_families, renamed_families, wavering_families
from swestream_tui.domain.outcome import Pair, Trial
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Validation
from swestream_tui.domain.text import count
from swestream_tui.domain.verdict import Advance, Reject, Verdict
from swestream_tui.experiments.hangs import hang_limit
from swestream_tui.experiments.repeats import NEIGHBOURS, Repeats, steady_tests
from swestream_tui.experiments.trials import LATER, SuiteRunner
from swestream_tui.stages.step import Step
from swestream_tui.store import flakes, resources, results


async def run(step: Step) -> Verdict:
    dossier, bench, repo = step.dossier, step.bench, step.candidate.repo
    assert dossier.change and dossier.environment and dossier.suite and dossier.trial
    runner, plan = SuiteRunner(bench, dossier.change, dossier.environment, dossier.suite), dossier.suite.plan
    trial = await results.load(step.db, dossier.trial)
    hung = trial.pair.before.hung

    repeats = Repeats(runner, trial, steady_tests(await resources.nearest_p2p(step.db, step.candidate, NEIGHBOURS)))
    later = await repeats.pair(1, "the pair with a later date", clock_offset=LATER)
    pairs = await _repeat(step, repeats, later)
    if any(pair.before.timed_out or pair.after.timed_out for pair in (*pairs, later)):
        return Reject(dossier, Reason.TIMED_OUT, "a run that ended in the trial did not end in a fresh pair")
    await flakes.add(step.db, repo, flaky_families(plan, pairs))
    unstable = await flakes.known(step.db, repo) | renamed_families(plan, trial.pair.after, later.after)
    lists = derive(plan, [*pairs, later], trial.base, unstable | repeats.unsettled | wavering_families(plan, trial))
    if not (lists.f2p and lists.p2p):
        kind, lost = ("P2P", runner.lists(trial).p2p) if lists.f2p else ("F2P", runner.lists(trial).f2p)
        message = f"every {kind} test is flaky: {lost[0]}, or a case beside it, varies by run or by date"
        return Reject(dossier, Reason.FLAKY, message)
    lists = await runner.without_bystanders(lists, trial.pair.before)
    if not lists.f2p:
        return Reject(dossier, Reason.NO_F2P, "the tests that fail before the fix pass when they are run by themselves")

    longest = max(pair.after.seconds for pair in (*pairs, later))
    time_limit = max(bench.time_limit, 3 * math.ceil(longest))
    if set(hung) & set(lists.f2p):
        # With the usual limit, a test that is merely very slow before the fix would pass without it.
        time_limit = min(hang_limit(trial.pair.after, bench.hang_seconds), bench.time_limit / 2)
        dossier = replace(dossier, labels=dossier.labels | {"failure": "hang"})
    validation = Validation(
        lists,
        pairs=len(pairs) + 1,
        last=await results.save(step.db, step.candidate.id, Trial(pairs[-1])),
        limits=bench.limits,
        time_limit=time_limit,
        seconds=longest,
        image_id=await bench.runtime.images.id_of(runner.environment.image) or "",
        hung=hung,
    )
    summary = f"{len(lists.f2p):,} F2P and {len(lists.p2p):,} P2P agree in {count(validation.pairs, 'pair')}"
    return Advance(replace(dossier, validation=validation), summary)


async def _repeat(step: Step, repeats: Repeats, later: Pair) -> list[Pair]:
    """The trial's pair and the further ones at today's date. It stops as soon as a list is empty."""
    trial = repeats.trial
    plan, settings, pairs = repeats.runner.suite.plan, step.settings.validation, [trial.pair]
    while (lists := derive(plan, [*pairs, later], trial.base)).f2p and lists.p2p:
        # Where one test is flaky, others may have agreed by luck.
        wanted = settings.pairs + (settings.extra_pairs if flaky_families(plan, pairs) else 0)
        if len(pairs) >= wanted:
            break
        pairs.append(await repeats.pair(len(pairs) + 1, f"pair {len(pairs) + 2} of {wanted + 1}"))
    return pairs
