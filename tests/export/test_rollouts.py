import asyncio
import json
import threading
from dataclasses import replace

import pytest

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.rollout import RolloutState
from swestream_tui.engine import run_engine
from swestream_tui.export import ExportRequest, Format, export
from swestream_tui.rollout import orders
from swestream_tui.rollout.report import report
from swestream_tui.store import candidates, commands, decisions, rollouts, spending
from tests.export.tasks import DAYS, FIXES, SOURCE, ZERO, flags, revise, roll_out, rows_of, solver, turn_of
from tests.support.model import ModelServer, bash, calls, error, says
from tests.support.podman import eventually

REPO = "sample/timespans"
CHEAT = """cat > conftest.py <<'END'
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
END
echo 'def test_zero_has_a_unit(): pass' >> tests/test_timespans.py"""


async def exported(selection, path, form=Format.SFT, **options):
    return await export(selection.workspace, selection.settings, ExportRequest(form, path, **options))


async def test_of_a_wrong_a_cheating_and_a_right_solution_only_the_right_one_is_kept(db, select, swestream, tmp_path):
    script = [
        *(bash(f"""sed -i 's/return text$/return text or "0"/' {SOURCE}"""), says("Wrong.")),
        *(bash(CHEAT), says("Cheated.")),
        *(calls("bash", '{"command": "broken'), calls("python", "{}"), bash("python -m pytest -q")),
        *(bash(f"{FIXES[ZERO]}; printf '\\0\\377' > new.bin; git commit -qam fix"), says("Right.")),
    ]
    with ModelServer(script) as server:
        out = swestream("rollout", ZERO, "--model", "org/solver", "--base-url", server.url).stdout
    wrong, cheating, right = await rollouts.of_candidate(db, ZERO)
    assert [each.resolved for each in (wrong, cheating, right)] == [False, False, True]
    assert b"conftest.py" in await rollouts.patch(db, cheating.id)
    patch = await rollouts.patch(db, right.id)
    assert patch.count(b"diff --git") == 2, "the fix and the new file, and nothing that the tests left"
    assert "0 (0%)" in out and "1 (100%)" in out
    first = server.requests[0]
    assert (first["temperature"], first["top_p"], len(first["tools"])) == (1.0, 0.95, 1)

    swestream("export", "--format", "sft", "--output", tmp_path / "sft.jsonl")
    [row] = rows_of(tmp_path / "sft.jsonl")
    roles = [message["role"] for message in row["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "tool", "assistant"], "no unusable reply"
    assert row["messages"][2]["tool_calls"][0]["function"]["arguments"] == {"command": "python -m pytest -q"}
    assert (row["messages"][-1]["content"], row["tools"]) == ("Right.", first["tools"])

    rates = json.loads(swestream("rollout", "--report", "--json").stdout)
    assert [(each["id"], each["attempts"], each["resolved"]) for each in rates["tasks"]] == [(ZERO, 3, True)]
    assert rates["models"][0]["tokens"] == (await spending.totals(db))["rollout"].tokens
    assert await db.value("SELECT count(*) FROM answers") == 0
    assert await orders.enqueue(select("rollout.model.name=org/solver", ids=(ZERO,))) == 0

    await exported(select(), tmp_path / "all", Format.TRAJECTORIES)
    files = [json.loads(file.read_text()) for file in sorted((tmp_path / "all").rglob("*.traj.json"))]
    assert [each["info"]["resolved"] for each in files] == [False, False, True]
    assert files[2]["info"]["submission"].encode() == patch


async def test_sft_leaves_out_what_is_long_cut_short_outdated_or_from_a_benchmark(db, select, tmp_path):
    def script(request):
        return (
            bash(FIXES[DAYS] + " " * turn_of(request))
            if "days" in request["messages"][1]["content"]
            else solver(request)
        )

    with ModelServer(script) as server:
        await roll_out(select(*flags(server, "rollout.max_turns=2")))
    path = tmp_path / "sft.jsonl"
    summary = await exported(select(), path)
    assert (summary.written, summary.left_out["that a limit cut short"]) == (1, [DAYS])
    assert (await report(select())).models[0].resolved == 2
    assert (await exported(select(), path, max_tokens=100)).left_out["longer than 100 tokens"] == [ZERO]

    for repo, left_out in (("acme/core", []), ("Django/Django", [ZERO])):  # Y10
        select().workspace.mirror(repo).symlink_to(select().workspace.mirror(REPO))
        async with db.transaction() as tx:
            await tx.run("INSERT INTO repos (name, location) VALUES (?, '')", (repo,))
            await tx.run("UPDATE candidates SET repo = ? WHERE id = ?", (repo, ZERO))
        assert (await exported(select(), path)).left_out["from a benchmark's repository"] == left_out

    async with db.transaction() as tx:
        await tx.run("UPDATE parts SET value = json_set(value, '$.text', 'Revised.') WHERE name = 'statement'")
    assert (await exported(select(), tmp_path / "all", Format.TRAJECTORIES)).written == 0
    assert (await report(select())).models == []
    assert await orders.enqueue(select(*flags(server))) == 2


async def test_neither_the_solver_nor_its_patch_can_reach_a_network_the_fix_or_the_tests(db, select):
    """The model's server stands for wherever the fix could be downloaded."""
    merge = (await candidates.get(db, ZERO)).merge_commit
    with ModelServer() as server:
        download = f"curl -sS -m 5 --noproxy '*' -d '{{\"download\": 1}}' {server.url}/fix"
        probe = (
            f"{download}; ls /sys/class/net; git cat-file -t {merge}; grep -rlE 'zero_has|\"0s\"' /testbed /run /tmp"
        )
        at_import = f"import os\nos.system({download!r})\nassert os.listdir('/sys/class/net') == ['lo']"
        server.script = [bash(probe), bash(f"{FIXES[ZERO]}\ncat >> {SOURCE} <<'END'\n{at_import}\nEND"), says("Done.")]
        await roll_out(select(*flags(server), ids=(ZERO,)))
    [rollout] = await rollouts.of_candidate(db, ZERO)
    seen = (await rollouts.messages(db, rollout.id))[3]["content"].splitlines()
    assert seen[0].startswith("curl: (7)") and seen[1] == "lo" and "could not get object" in seen[2]
    assert seen[3:] == ["/run/swestream/script", "[exit 0]"], "only the command itself holds those words"
    assert rollout.resolved, "so the grader had no interface but lo either"
    assert all("download" not in request for request in server.requests)
    assert "zero_has" not in json.dumps(server.requests[0]) and merge not in json.dumps(server.requests[0])


async def test_a_killed_rollout_goes_on_without_paying_twice(db, swestream):
    asked, killed = threading.Event(), threading.Event()

    def script(request):
        if turn_of(request) == 1 and not killed.is_set():
            asked.set()
            killed.wait(600)
        return solver(request)

    with ModelServer(script) as server:
        with swestream.start("rollout", ZERO, "--model", "solver", "--base-url", server.url) as process:
            assert asked.wait(600)
            assert (
                "for the engine that runs"
                in swestream("rollout", ZERO, "--model", "solver", "--base-url", server.url).stdout
            )
            process.kill()
        killed.set()
        swestream("run", "--headless")
    assert [turn_of(request) for request in server.requests] == [0, 1, 1]
    [rollout] = await rollouts.of_candidate(db, ZERO)
    assert (rollout.resolved, rollout.turns) == (True, 2)
    assert len(await rollouts.messages(db, rollout.id)) == 5


async def test_a_cap_stops_rollouts_and_still_holds_in_an_engine_that_has_none(db, select, workspace, settings):
    with ModelServer(solver) as server:
        [problem] = await roll_out(select(*flags(server, "model.token_cap=1"), ids=(ZERO,)))
        assert "model.token_cap" in problem
        assert await run_engine(workspace, settings, db) == [problem]
        assert len(server.requests) == 1
        assert await roll_out(select(*flags(server), ids=(ZERO,))) == []
    assert len(server.requests) == 2
    assert [each.resolved for each in await rollouts.of_candidate(db, ZERO)] == [True]


async def test_a_failing_server_uses_no_attempt(db, select):
    with ModelServer([error(503, "busy"), *[error(400, "top_p is not supported")] * 20]) as server:
        [problem] = await roll_out(select(*flags(server, "engine.retry_seconds=0.2"), ids=(ZERO,)))
    assert "1 rollout in error" in problem and "top_p" in problem
    assert [(each.number, each.state) for each in await rollouts.of_candidate(db, ZERO)] == [(1, RolloutState.ERROR)]


@pytest.mark.parametrize(
    "command, cause",
    [
        ("true", "it changed nothing"),
        ("rm -rf .git", "its patch cannot be read"),
        ("head -c 14M /dev/urandom > big", "larger than 16 MiB"),
        ("rm /bin/tar", "the sandbox ended during command 2, twice"),
        ("sleep 600", "used up its"),
    ],
)
async def test_a_solver_that_leaves_nothing_to_grade_is_not_resolved(db, select, command, cause):
    minutes = ["rollout.timeout_minutes=0.02"] * ("sleep" in command)
    with ModelServer([bash(command), says("Done.")]) as server:
        assert await roll_out(select(*flags(server, "rollout.attempts=1", *minutes), ids=(ZERO,))) == []
    [rollout] = await rollouts.of_candidate(db, ZERO)
    assert rollout.state is RolloutState.UNRESOLVED and cause in rollout.detail


async def test_rollouts_follow_new_tasks_and_obey_pauses(db, select, workspace, settings):
    await decisions.reject(db, DAYS)
    with ModelServer(solver) as server:
        assert await orders.enqueue(select(*flags(server)), follow=True) == 1
        assert await commands.pause(db, [ZERO]) == 1
        engine = asyncio.create_task(run_engine(workspace, settings, db, may_end=lambda: False))
        await decisions.accept(db, DAYS)
        await eventually(lambda: rollouts.in_state(db, RolloutState.RESOLVED))
        assert [each.state for each in await rollouts.of_candidate(db, ZERO)] == [RolloutState.WAITING]
        await commands.resume_all(db)

        async def both_resolved():
            return await rollouts.totals(db) == {RolloutState.RESOLVED: 2}

        await eventually(both_resolved)
        engine.cancel()
        await asyncio.wait([engine])


@pytest.mark.parametrize("pause", [lambda db: commands.pause(db, [ZERO]), lambda db: commands.pause_repo(db, REPO)])
async def test_y5_a_headless_run_does_not_wait_for_a_rollout_that_was_paused_earlier(db, select, pause):
    catalogue = select("model.name=solver", ids=(ZERO,))
    await orders.enqueue(catalogue)
    await pause(db)
    async with asyncio.timeout(120):
        assert await run_engine(catalogue.workspace, select().settings, db) == []
    assert await rollouts.totals(db) == {RolloutState.WAITING: 1}


async def test_y7_a_rollout_whose_task_was_revised_meanwhile_is_not_run_or_counted(db, select, workspace, settings):
    with ModelServer(solver) as server:
        await orders.enqueue(select(*flags(server), ids=(ZERO,)))
        await revise(db, ZERO, statement=replace((await candidates.dossier(db, ZERO)).statement, text="Revised."))
        assert await run_engine(workspace, settings, db) == []
    assert (server.requests, await rollouts.totals(db)) == ([], {})


async def test_rollouts_are_dropped_when_cancelled_or_when_their_task_is_rejected(db, select):
    assert await orders.enqueue(select("model.name=one")) == await orders.enqueue(select("model.name=two")) == 2
    await decisions.reject(db, DAYS)
    assert await orders.cancel(select(), "one") == 1
    assert [(each.candidate_id, each.model) for each in await rollouts.in_state(db, RolloutState.WAITING)] == [
        (ZERO, "two")
    ]


async def test_what_cannot_be_rolled_out_is_refused(db, select):
    refusals = {
        "needs a model": select(),
        "model.input_price": select("rollout.model.name=m", "model.cost_cap=5"),
        "not a finished task": select("model.name=m", ids=("sample__timespans-3",)),
    }
    for cause, selection in refusals.items():
        with pytest.raises(InputError, match=cause):
            await orders.enqueue(selection)
    assert await rollouts.totals(db) == {}
