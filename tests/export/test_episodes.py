"""The trainer's interface, on the sample's workspace."""

import asyncio
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from swestream_tui import InputError, NotGraded, open_tasks
from swestream_tui.domain.errors import Trouble
from swestream_tui.runtime import Runtime
from swestream_tui.runtime.slots import Slots
from swestream_tui.store import candidates, decisions
from tests.export.tasks import DAYS, FIXES, SOURCE, ZERO, revise
from tests.support.podman import podman

F2P = "tests/test_timespans.py::test_zero_has_a_unit"


def sandboxes():
    return podman("ps", "--all", "--format={{.Names}}", f"--filter=name=^swestream-episodes-{os.getpid()}-").split()


@pytest.fixture
async def tasks(workspace):
    async with open_tasks(workspace.path) as opened:
        yield opened


def test_the_package_loads_nothing_until_it_is_asked_and_then_no_app_or_model_client():
    script = """import sys, swestream_tui
print(sorted(name for name in sys.modules if name.startswith("swestream_tui.")))
from swestream_tui import NotGraded, open_tasks
print(sorted({"textual", "openai"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n[]\n"


@pytest.mark.sandbox
async def test_an_episode_keeps_its_shell_and_scores_0_before_the_fix_and_1_after_it(tasks):
    async with tasks.start(ZERO) as episode:
        assert "render(0)" in episode.statement
        before = await episode.grade()
        assert (before.reward, before.patch, before.tests[F2P]) == (0.0, "", "failed")

        await episode.run(f"{FIXES[ZERO]}; touch conftest.py; printf 'caf\\351\\n' > latin.txt")
        set_up = "cd tests; export A=$'1\\n2' GIT_DIR=/none; b='x y'; f() { echo f; }; unset TZ; set -eu; exit 3"
        assert (await episode.run(set_up)).exit_code == 3
        slow = await episode.run("echo partial; cd /; sleep 600", timeout=2)
        assert (slow.timed_out, slow.exit_code) == (True, 124)
        seen = await episode.run('pwd; printenv A; echo "$b" "${TZ-none}" "${INPUT-none}"; f; cd -')
        assert (seen.output, seen.exit_code) == ("/testbed/tests\n1\n2\nx y none none\nf\n/testbed\n", 0)
        assert [(await episode.run(bad)).exit_code for bad in ("echo 'open", "a\0b")] == [2, 2]

        after = await episode.grade()
        assert (after.reward, set(after.tests.values())) == (1.0, {"passed"})
        assert (after.touched_protected, after.tampered) == (("conftest.py",), False)
        assert b"+caf\xe9\n" in after.patch.encode(errors="surrogateescape")
    assert sandboxes() == []
    with pytest.raises(InputError, match="has ended"):
        await episode.run("true")


@pytest.mark.sandbox
def test_the_blocking_form_grades_and_removes_an_episode_that_was_left_open(workspace):
    with open_tasks(str(workspace.path)) as tasks:
        forgotten = tasks.start(DAYS)
        assert forgotten.__enter__().run("pwd").output == "/testbed\n"
        assert tasks.grade(DAYS, tasks.spec(DAYS).fix.removesuffix("\n")).reward == 1.0
        refused = tasks.grade(DAYS, "I have fixed it.")
        assert refused.reward == 0.0 and "not resolved" in refused.summary
    assert sandboxes() == []
    with pytest.raises(InputError, match="closed"):
        tasks.grade(DAYS, "")


@pytest.mark.sandbox
async def test_a_killed_sandbox_is_not_graded_but_one_that_the_policy_broke_scores_0(tasks):
    async with tasks.start(ZERO) as episode:
        podman("kill", *sandboxes())
        for call in (lambda: episode.run("true"), episode.grade):
            with pytest.raises(NotGraded, match="the sandbox ended"):
                await call()
    async with tasks.start(ZERO) as episode:
        await episode.run("rm /bin/tar")
        assert (await episode.run("true")).exit_code == 137
        assert (await episode.grade()).reward == 0.0


@pytest.mark.sandbox
async def test_cancelling_leaves_no_sandbox(tasks):
    running = asyncio.Event()

    async def attempt():
        async with tasks.start(ZERO) as episode:
            running.set()
            await episode.run("sleep 600")

    work = [asyncio.create_task(attempt())]
    await running.wait()
    work += [asyncio.create_task(attempt()), asyncio.create_task(tasks.grade(ZERO, ""))]
    await asyncio.sleep(0.2)
    for each in work:
        each.cancel()
    await asyncio.wait(work)
    await tasks.aclose()
    assert sandboxes() == []


@pytest.mark.sandbox
async def test_our_trouble_is_tried_once_more_and_is_then_not_graded(tasks, monkeypatch):
    grade, failures = Runtime.grade, [Trouble("Podman went away")] * 3

    async def unsteady(*arguments):
        if failures:
            raise failures.pop()
        return await grade(*arguments)

    monkeypatch.setattr(Runtime, "grade", unsteady)
    with pytest.raises(NotGraded, match="went away"):
        await tasks.grade(ZERO, "")
    assert (await tasks.grade(ZERO, tasks.spec(ZERO).fix)).reward == 1.0


@pytest.mark.sandbox
async def test_a_time_out_that_the_true_fix_suffers_too_is_not_graded(db, workspace):
    await revise(db, ZERO, validation=replace((await candidates.dossier(db, ZERO)).validation, time_limit=0.001))
    async with open_tasks(workspace.path) as tasks:
        with pytest.raises(NotGraded, match="even the task's own fix"):
            await tasks.grade(ZERO, "")


@pytest.mark.optional
@pytest.mark.sandbox
async def test_an_endless_loop_scores_0(db, workspace):
    await revise(db, ZERO, validation=replace((await candidates.dossier(db, ZERO)).validation, time_limit=10))
    async with open_tasks(workspace.path) as tasks, tasks.start(ZERO) as episode:
        await episode.run(f"echo 'import time; time.sleep(600)' >> {SOURCE}")
        assert (await episode.grade()).reward == 0.0


@pytest.mark.optional
@pytest.mark.sandbox
async def test_a_task_of_the_first_release_is_proved_in_its_image_before_it_is_graded(db, workspace):
    await revise(db, ZERO, validation=replace((await candidates.dossier(db, ZERO)).validation, image_id=""))
    async with open_tasks(workspace.path) as tasks:
        assert (await tasks.grade(ZERO, tasks.spec(ZERO).fix)).reward == 1.0
        assert tasks.spec(ZERO).image_id == (await candidates.dossier(db, ZERO)).validation.image_id != ""


async def test_a_workspace_gives_its_accepted_tasks_as_they_were_when_it_was_opened(db, workspace, tasks):
    await decisions.reject(db, DAYS)
    assert tasks.ids == [ZERO, DAYS] and tasks.about(DAYS)["state"] == "accepted"
    async with open_tasks(workspace.path, include_held=True) as later:
        assert [later.about(name)["state"] for name in later.ids] == ["accepted", "held"]


async def test_an_unknown_id_a_huge_patch_and_a_missing_podman_each_raise_one_clear_error(tasks, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=f"no task with the id 'sample__timespans-22'. Did you mean {ZERO}"):
        await tasks.start("sample__timespans-22").__aenter__()
    with pytest.raises(InputError, match=r"has 1\.0 GiB, and may have at most 64 MiB"):
        await tasks.grade(ZERO, bytes(2**30))
    with pytest.raises(InputError, match="neither a workspace nor a bundle"):
        await open_tasks(tmp_path / "nothing").__aenter__()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CONTAINER_HOST", raising=False)
    with pytest.raises(NotGraded, match="Podman is not installed"):
        await tasks.grade(ZERO, "")


async def test_trainers_share_the_hosts_slots_and_a_cancelled_waiter_keeps_none(tmp_path):
    trainers, busy, most = [Slots(2, tmp_path), Slots(2, tmp_path)], set(), 0

    async def work(number):
        nonlocal most
        async with trainers[number % 2].hold():
            busy.add(number)
            most = max(most, len(busy))
            await asyncio.sleep(0.01)
            busy.remove(number)

    first, second, waiter, *rest = (asyncio.create_task(work(number)) for number in range(8))
    await asyncio.sleep(0)
    waiter.cancel()
    await asyncio.gather(first, second, *rest)
    assert most == 2
    async with asyncio.timeout(60), trainers[0].hold(), trainers[1].hold():
        pass


async def test_a_warm_sandbox_is_used_once_and_one_that_died_or_is_left_over_does_no_harm(workspace):
    async def name_of(episode):
        return (await episode.run("test ! -e mark && touch mark && cat /etc/hostname")).output.strip()

    def running():
        return podman("ps", "--quiet", f"--filter=name=^swestream-episodes-{os.getpid()}-").split()

    async with open_tasks(workspace.path) as tasks:
        await tasks.warm([ZERO, ZERO, DAYS])
        await asyncio.gather(*(spare.starting for spare in tasks._warm._spares))
        warm = running()
        async with tasks.start(ZERO) as episode:
            assert await name_of(episode) in warm and len(warm) == 3
        podman("kill", *running())
        async with tasks.start(ZERO) as episode:
            assert await name_of(episode) not in ("", *warm)
        tasks._warm.size = 1
        await tasks.warm([ZERO, DAYS])
        assert [spare.task_id for spare in tasks._warm._spares] == [ZERO]
    assert sandboxes() == []
