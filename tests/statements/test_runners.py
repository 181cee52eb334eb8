"""Each language's runner finds a probe under the id that was foretold for it. test_run.py covers Python."""

from dataclasses import replace
from importlib import import_module

import pytest

from swestream_tui.analysis.examples.cases import Case
from swestream_tui.analysis.examples.cutting import Cut, CutTest
from swestream_tui.analysis.examples.probes import probe_of
from swestream_tui.analysis.examples.sites import TestFiles
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.domain.outcome import Outcome
from swestream_tui.experiments.examples import patch_between, probed_files
from tests.ecosystems.rig import Change, open_rig
from tests.support.history import History

pytestmark = [pytest.mark.sandbox, pytest.mark.optional]


@pytest.mark.parametrize("language", ["go", "javascript", "typescript", "java", "c", "cpp"])
def test_a_probe_fails_before_the_fix_and_passes_after_it(language, tmp_path):
    case = import_module(f"tests.ecosystems.test_{language}_conformance").CASE
    history = History(tmp_path / "project", case.date)
    history.commit("Start", case.base)
    change = Change(history, case.tests | case.fix, case.language)
    parsed = ParsedChange(change.mirror, change.base, history.git("rev-parse", "HEAD"), change.subject.change)
    site = TestFiles(parsed, change.subject.merged, change.ecosystem).locate(case.behaviour)
    probe = probe_of(site, Case(tuple(site.file.children(site.part("body"))), 0), (), 1)
    probe = replace(probe, id=case.behaviour[: site.span_in(case.behaviour)[0]] + probe.id)
    test = CutTest((), "", site.file, (Cut("", (), "", 0, "", (), (), probe=probe),))
    [(path, text)] = probed_files([test]).items()
    with open_rig(tmp_path / "workspace") as rig:
        image = rig.build(change)
        more = [patch_between(path, site.file.text, text)]
        runs = [rig.run(image, change, fix, only=[probe.id], more=more) for fix in ("", change.fix)]
    assert [run.outcome(probe.id) for run in runs] == [Outcome.FAILED, Outcome.PASSED]
