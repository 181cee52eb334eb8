"""Stage 4: repeat the trial in fresh sandboxes, and list the tests on which all the pairs agree."""

import math
from dataclasses import replace

from swestream_tui.domain.outcome import Trial, derive, flips
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Validation
from swestream_tui.domain.text import count
from swestream_tui.domain.verdict import Advance, Reject, Verdict
from swestream_tui.experiments.trials import SuiteRunner
from swestream_tui.stages.step import Step
from swestream_tui.store import results


async def run(step: Step) -> Verdict:
    dossier, bench, settings = step.dossier, step.bench, step.settings.validation
    assert dossier.change and dossier.environment and dossier.suite and dossier.trial
    runner = SuiteRunner(bench, dossier.change, dossier.environment, dossier.suite)
    trial = await results.load(step.db, dossier.trial)
    pairs, wanted = [trial.pair], settings.pairs
    lists = in_trial = runner.lists(trial)
    while len(pairs) <= wanted and lists.f2p and lists.p2p:
        pairs.append(await runner.pair(len(pairs), f"pair {len(pairs)} of {wanted}"))
        lists = derive(dossier.suite.plan, pairs, trial.base)
        if any(flips(test, pairs) for test in lists.dropped):  # Where one test is flaky, others may agree by luck.
            wanted = settings.pairs + settings.extra_pairs
    if any(pair.before.timed_out or pair.after.timed_out for pair in pairs):
        return Reject(dossier, Reason.TIMED_OUT, "a run that ended in the trial did not end in a fresh pair")
    if not (lists.f2p and lists.p2p):
        kind, lost = ("P2P", in_trial.p2p) if lists.f2p else ("F2P", in_trial.f2p)
        message = f"every {kind} test is flaky: {lost[0]}, or a case beside it, varies by run"
        return Reject(dossier, Reason.FLAKY, message)
    longest = max(pair.after.seconds for pair in pairs)
    validation = Validation(
        lists,
        pairs=len(pairs),
        last=await results.save(step.db, step.candidate.id, Trial(pairs[-1])),
        limits=bench.limits,
        time_limit=max(bench.time_limit, 3 * math.ceil(longest)),
        seconds=longest,
        image_id=await bench.runtime.images.id_of(dossier.environment.image) or "",
    )
    summary = f"{len(lists.f2p):,} F2P and {len(lists.p2p):,} P2P agree in {count(len(pairs), 'pair')}"
    return Advance(replace(dossier, validation=validation), summary)
