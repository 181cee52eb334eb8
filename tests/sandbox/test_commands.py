"""Commands in real containers: what they see, and what stops them."""

import asyncio

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import InputError, OutOfMemory, OutOfStorage
from swestream_tui.sandbox import wire
from swestream_tui.sandbox.protocol import Command
from tests.support.podman import eventually

MIB = 2**20
GREEDY = "python3 -c 'kept = b\"x\" * 2**28'"


async def test_a_failure_is_a_result_with_both_streams_and_the_output_file(run):
    blob = bytes(range(256)) * 4096
    script = 'echo out; echo err >&2; printf "\\xff end"; cp "$INPUT/a b/-c" "$OUTPUT"; exit 3'
    result = await run(Command(script, 120, {"a b/-c": blob}))
    assert (result.exit_code, result.output, result.collected) == (3, "out\nerr\n\ufffd end", blob)


async def test_a_variable_stays_text(run):
    text = "$(touch /x) `id` '\"\n{{ y }} \\"
    assert (await run(Command('printf %s "$TITLE"', 120, env={"TITLE": text}))).output == text
    with pytest.raises(InputError, match="environment variable"):
        await run(Command("true", 120, env={"A; id": ""}))


async def test_a_sandbox_has_no_network_and_none_of_the_hosts_variables(run, monkeypatch):
    for name in ("OPENAI_API_KEY", "GITHUB_TOKEN", "https_proxy"):
        monkeypatch.setenv(name, "kept-on-the-host")
    output = (await run("env; ls /run/swestream; echo routes $(tail -n +2 /proc/net/route | wc -l)")).output
    assert "kept-on-the-host" not in output
    assert "ca.pem" not in output
    assert "routes 0" in output


async def test_a_command_that_reads_stdin_gets_its_end(run):
    assert (await run("cat; read line; echo $?")).output == "1\n"


async def test_an_endless_loop_is_stopped_with_its_children_and_keeps_its_output(services, base, limits):
    async with services.runtime.sandbox.open(base, limits, Activity()) as container:
        await container.run(Command("echo kept >/file", 120))
        stopped = await container.run(Command("echo begun; setsid sleep 999 & while :; do sleep 1; done", 3))
        after = await container.run(Command("cat /file; pgrep -c sleep", 120))
    assert (stopped.exit_code, stopped.output) == (None, "begun\n")
    assert after.output == "kept\n0\n"


async def test_u1_a_starved_command_gets_its_share_of_cpu_time_and_no_more(run):
    spin = "python3 -c 'import time\nwhile time.process_time() < {}: pass'; echo done"
    assert (await run(spin.format(1), seconds=6, cpus=0.15)).output == "done\n"
    assert (await run(spin.format(999), seconds=2)).exit_code is None


async def test_u12_a_build_is_told_to_send_no_telemetry(services, base, limits):
    async with services.runtime.sandbox.open(base, limits, Activity(), network=True) as container:
        assert (await container.run(Command("echo $DO_NOT_TRACK $SCARF_ANALYTICS", 120))).output == "1 false\n"


async def test_endless_forking_stops_at_the_process_limit_and_spares_a_neighbour(run):
    spawn = "import os, time\nfor n in range(999):\n print(n, flush=True)\n os.fork() or time.sleep(999)"
    greedy, neighbour = await asyncio.gather(run(f"python3 -c '{spawn}'", processes=32), run("echo fine"))
    assert "Resource temporarily unavailable" in greedy.output
    assert max(int(line) for line in greedy.output.split("\n") if line.isdigit()) < 32
    assert neighbour.output == "fine\n"


async def test_endless_output_is_stopped_and_its_ends_are_kept(run):
    activity = Activity()
    result = await run("echo first; yes $(seq 200)", 600, activity)
    assert result.exit_code is None
    assert result.output.startswith("first\n1 2 3")
    assert "bytes cut]" in result.output
    assert len(result.output) < wire.HEAD + wire.TAIL + 100
    assert len(activity.drain()) < 2 * wire.LOGGED


async def test_files_that_fill_the_disk_stop_at_the_storage_limit(run):
    with pytest.raises(OutOfStorage, match="16 MiB"):
        await run("for n in 1 2 3; do head -c 8M /dev/zero >/file$n; done; sleep 999", 600, storage=16 * MIB)
    one_file = await run("head -c 1G /dev/zero >/file; stat -c 'size %s' /file; rm /file", storage=16 * MIB)
    assert f"size {16 * MIB}" in one_file.output


async def test_a_childs_oom_kill_is_seen_through_its_parents_exit_status(run):
    with pytest.raises(OutOfMemory, match="64 MiB"):
        await run(f"{GREEDY} || exit 1", memory=64 * MIB)


async def test_a_process_that_kills_itself_is_no_oom(run):
    assert (await run("sh -c 'kill -9 $$'; exit $?", memory=64 * MIB)).exit_code == 137


async def test_a_pause_freezes_the_command_and_its_deadline(run):
    activity, lines = Activity(), []

    def heard():
        lines.extend(activity.drain().split())
        return len(lines)

    running = asyncio.create_task(run("for n in $(seq 20); do echo $n; sleep 0.1; done", 8, activity))
    await eventually(heard)
    await activity.hold()
    await asyncio.sleep(1)
    frozen_at = heard()
    await asyncio.sleep(8)
    assert activity.parked
    assert heard() == frozen_at
    await activity.release()
    assert (await running).exit_code == 0
