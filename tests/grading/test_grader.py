"""The grading script by itself, on a plan of a few lines of Bash and an image with no toolchain."""

import time
from dataclasses import replace

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.recipe import PERSON, Layer, Recipe, TestPlan
from swestream_tui.domain.resources import Limits
from swestream_tui.ecosystems.helpers import COMPILE_CACHE, scripts
from swestream_tui.grading import Exam, Grader
from swestream_tui.grading.compile_cache import CompileCache
from swestream_tui.grading.script import script
from swestream_tui.runtime import open_runtime
from swestream_tui.sandbox.protocol import Command
from swestream_tui.sources.mirror import Mirror

pytestmark = pytest.mark.sandbox
LIMITS = Limits(1, 2**30, 2**30)
READER = """def read(report):
    for line in (report / "lines").read_text().splitlines():
        yield line.rpartition(" ")[::2]
"""
DIRTY = Recipe("dirty", (), (), Layer("install", "echo installed >stamp.txt; mkdir out; touch out/a 'odd [name]*'"))
NEW_TEST = "diff --git a/check.sh b/check.sh\n--- a/check.sh\n+++ b/check.sh\n@@ -1 +1 @@\n-true\n+false\n"
YEAR = 365 * 86400


@pytest.fixture
async def bench(history, settings):
    base = history.commit("Start", {"stamp.txt": "checkout\n", "check.sh": "true\n"})

    class Bench:
        async def image(self, recipe=DIRTY):
            testbed = Mirror(history.path / ".git").testbed
            return await runtime.images.build(recipe, base, lambda: testbed(base), LIMITS, Activity())

        def exam(self, command, **more):
            lines = f'(\n{command}\n) >"$REPORT/lines"'
            plan = TestPlan(lines, {"reader.py": READER}, ("^check",), files=("check.sh",), unprivileged=True)
            return Exam(base, plan, **more)

        async def run(self, exam, solution="", cache=None):
            return await Grader(runtime.sandbox, await self.image(), LIMITS, 120, Activity(), cache).run(exam, solution)

        async def shell(self, text, recipe=DIRTY, **files):
            files = {name: content.encode() for name, content in files.items()}
            return await runtime.sandbox.run(await self.image(recipe), Command(text, 120, files), LIMITS, Activity())

    async with open_runtime(settings.sandbox) as runtime:
        yield Bench()


@pytest.mark.parametrize("recipe, stamp", [(DIRTY, "checkout"), (replace(DIRTY, author=PERSON), "installed")])
async def test_w7_an_install_that_changes_the_tree_leaves_git_status_clean(bench, recipe, stamp):
    shown = await bench.shell("cat stamp.txt; git status --short; touch odd; git add -A; git status --short", recipe)
    assert shown.output == f"{stamp}\nA  odd\n"


async def test_w8_tests_have_no_rights_and_the_script_works_for_any_user(bench):
    command = """
        [ "$(id -u)" != 0 ] && echo user passed
        touch "$HOME/x" out/b new && echo writes passed
        touch -c /opt/swestream/built 2>/dev/null || echo system passed
    """
    exam = bench.exam(command, patches=[NEW_TEST], required=["user", "writes", "system"])
    both = 'unset OUTPUT; setpriv --reuid 13011 --regid 13011 --clear-groups bash "$INPUT/grade" && rm out/b new'
    result = await bench.shell(f'{both} && bash "$INPUT/grade"', grade=script(exam, 1))
    assert (result.exit_code, result.output.count("[PASSED]")) == (0, 6), result.output


async def test_the_tests_cannot_reach_the_grader_and_a_stray_process_cannot_write_a_report(bench):
    command = """
        cat "$HELPERS/../spec.json" 2>/dev/null || echo unread passed
        { echo >>"$HELPERS/reader.py"; } 2>/dev/null || echo unwritten passed
        kill -0 $PPID 2>/dev/null || echo unkilled passed
        setsid bash -c 'sleep 1; echo late passed >>"$REPORT/lines"' >&2 &
    """
    run = await bench.run(bench.exam(command), NEW_TEST)
    assert run.outcomes == dict.fromkeys(["unread", "unwritten", "unkilled"], "passed")
    assert run.touched_protected == ("check.sh",)


@pytest.mark.parametrize(
    "command, sign",
    [("echo canary tampered", "canary"), ("cp check.sh /tmp; cp /tmp/check.sh .", "check.sh was written to")],
)
async def test_no_test_passes_in_a_run_that_was_tampered_with(bench, command, sign):
    run = await bench.run(bench.exam(f"echo one passed; {command}"))
    assert run.results == () and sign in run.tampered


async def test_w5_the_calendar_can_be_moved_and_waits_still_end(bench):
    waits = "import threading, time; threading.Event().wait(0.01); time.sleep(0.01); print(int(time.time()), 'passed')"
    run = await bench.run(bench.exam(f'echo "$(date +%s)" passed; python3 -c "{waits}"', clock_offset=3 * YEAR))
    assert run.outcomes and {round((int(seen) - time.time()) / YEAR, 2) for seen in run.outcomes} == {3}


async def test_w11_a_grader_that_breaks_gives_no_grade(bench):
    exam = bench.exam("echo one passed", required=["one"])
    exam = replace(exam, plan=replace(exam.plan, protected=("(",)))
    with pytest.raises(Trouble, match=r"the grader broke: .*unterminated subpattern"):
        await bench.run(exam)
    exported = await bench.shell('bash "$INPUT/grade"', grade=script(exam, 1))
    assert (exported.exit_code, "[FAILED]" in exported.output) == (2, False)


async def test_a_run_is_given_what_earlier_ones_compiled_but_a_tasks_own_script_is_not(bench):
    exam = bench.exam('ls "${SWESTREAM_COMPILED:-/none}" | sed "s/$/ passed/"; touch "$SWESTREAM_COMPILED/object"')
    exam, cache = replace(exam, plan=replace(exam.plan, compile_cache="/var/tmp/objects")), CompileCache()
    found = [list((await bench.run(exam, cache=each)).outcomes) for each in (cache, cache, None)]
    assert (found, len(cache.parts)) == ([[], ["object"], []], 1)


BUILD = """import subprocess, products
with products.kept(products.CLOCK_OFFSET, "/testbed") as step:
    if not step.is_done:
        print("built passed", flush=True)
        step.failed = subprocess.run(["bash", "-c", {script!r}]).returncode
subprocess.run(["find", ".", "-path", "./.git", "-prune", "-o", "-printf", "%p:%y:%m:%l passed\\\\n"])
print(open("out/a").read().strip(), "passed")
"""
EDITED = "diff --git a/stamp.txt b/stamp.txt\n--- a/stamp.txt\n+++ b/stamp.txt\n@@ -1 +1 @@\n-checkout\n+{}\n"


def building(bench, script, **more):
    exam = bench.exam('ln -s out lib; python3 "$HELPERS/build.py"', **more)
    helpers = exam.plan.helpers | scripts("shared", "products.py") | {"build.py": BUILD.format(script=script)}
    return replace(exam, plan=replace(exam.plan, helpers=helpers, compile_cache=COMPILE_CACHE))


async def test_a_build_step_is_put_back_as_it_left_the_tree(bench):
    script = "rm lib stamp.txt odd*; mkdir -m 750 lib stamp.txt empty; echo new | tee lib/b >out/a; ln -s b lib/d"
    exam, cache = building(bench, script), CompileCache()
    cold, warm = [set((await bench.run(exam, cache=cache)).outcomes) for _ in range(2)]
    assert {"built", "./lib:d:750:", "./lib/d:l:777:b", "new"} <= cold
    assert warm == cold - {"built"}


async def test_a_build_step_is_run_again_on_other_files_at_another_date_and_after_a_failure(bench):
    async def builds(solution, **more):
        exam = building(bench, "grep -v fails stamp.txt >out/a", **more)
        return "built" in (await bench.run(exam, solution, cache)).outcomes

    cache, one, other, failing = CompileCache(), *map(EDITED.format, ("one", "two", "fails"))
    runs = ("", one, other, failing, "", one, other, failing)
    assert [await builds(each) for each in runs] == [True] * 4 + [False] * 3 + [True]
    assert await builds(one, clock_offset=YEAR)
