"""A change in a real repository, read as the checks read it, with no sandbox."""

from dataclasses import replace

from swestream_tui.analysis.needs import find_needs
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.checks import statement_findings
from swestream_tui.checks.leaks import find_secrets
from swestream_tui.checks.sufficiency import find_subjects
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.outcome import RunIds, TestLists, TestRun
from swestream_tui.domain.recipe import Environment, Layer, Recipe, TestPlan
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.task import Statement, Suite, Task, Validation
from swestream_tui.sources.mirror import Mirror
from swestream_tui.statements import compose
from swestream_tui.statements.history import from_history
from swestream_tui.statements.repair import Repair

LIMITS = Limits(1, 2**30, 2**31)
BARE = Recipe("bare", (), (), Layer("install", ":"))


class Studied:
    def __init__(self, history, base, files, message="Change", f2p=("new",), loads=True, output="", dependencies=()):
        before = history.commit("Start", base)
        merge = history.commit(message, files)
        self.mirror = Mirror(history.path / ".git")
        self.candidate = Candidate("id", "local/project", merge, before, "", int(history.now.timestamp()), 42)
        self.change = self.mirror.change(self.candidate)
        self.study = ParsedChange(self.mirror, before, merge, self.change)
        run = TestRun(unloaded=() if loads else ("",), output=output)
        self.validation = Validation(TestLists(f2p, ("old",), {}), 1, RunIds(0, 0), LIMITS, 600)
        self.needs = tuple(find_needs(self.study, self.validation.lists, run, dependencies))
        lists = self.validation.lists
        secrets = find_secrets(self.study, lists, self.needs)
        self.evidence = Evidence(self.needs, secrets, find_subjects(self.study, lists))

    def task(self, text="", image=""):
        environment, suite = Environment(BARE, image, ""), Suite(TestPlan("", {}))
        parts = (self.change, environment, suite, self.validation, Statement(text, "written", ""))
        return Task(self.candidate, *parts, self.evidence)

    def failed(self, text):
        return {finding.check: finding for finding in statement_findings(self.task(text)) if not finding.passed}

    def composed(self, *passages):
        change = replace(self.change, passages=(*passages, *self.change.passages))
        account = from_history(self.candidate, change, self.evidence, Repair.of(self.study, self.needs))
        return compose.with_interface(account.text, self.needs), ", ".join(account.kinds)
