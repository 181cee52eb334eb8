"""The conformance suite, with what every Node runner must also get right."""

import json
import re

from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.conformance import *  # noqa: F403
from tests.ecosystems.node_case import EXIT_IN_TEST, MENDED


def test_a_test_that_ends_the_process_fails(case, task):
    [source] = [path for path in case.fix if "sums" in path]
    run = task.solve(case.fix | {source: case.fix[source].replace(MENDED, EXIT_IN_TEST)})
    # These do not say which test was running.
    silent = re.search(r"&& (node|ava)\b", case.base["package.json"])
    assert (run.outcome(case.behaviour) is Outcome.FAILED) or silent, run.output
    assert run.outcome(case.behaviour) is not Outcome.PASSED


def test_an_error_while_loading_is_no_test(case, task):
    [source] = [path for path in case.fix if "sums" in path]
    run = task.solve(case.fix | {source: case.fix[source] + "throw new SyntaxError('no such export');\n"})
    assert (list(run.outcomes), run.outcome(case.behaviour)) == ([case.distant], Outcome.UNLOADED), run.output


def test_the_reader_counts_as_the_runner_does(case, task, rig):
    """The grader shows too little of several processes' output, so the runner is started by itself."""
    command = json.loads(case.base["package.json"])["scripts"]["test"].removeprefix("xo && ").replace("--coverage", "")
    build = "tsc; " if "tsconfig.json" in case.base else ""
    printed = rig.shell(task.image, f"PATH=$PWD/node_modules/.bin:$PATH; {build}{command} test/names.test.js")
    own = [outcome for test, outcome in task.base.outcomes.items() if test.startswith("test/names.test.js")]
    assert own.count(Outcome.PASSED) == case.passes_printed(printed) == 10
