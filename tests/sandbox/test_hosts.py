"""Hosts unlike this one, as far as stand-in programs can play them, and the report that `doctor` writes."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Fatal
from swestream_tui.engine.bug_report import bug_report
from swestream_tui.engine.doctor import Diagnosis, Health
from swestream_tui.sandbox import root, service
from swestream_tui.sandbox.images import Images
from swestream_tui.sandbox.podman import connect
from swestream_tui.sandbox.protocol import Command
from swestream_tui.settings import load_settings
from swestream_tui.store import runs


def program(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return folder / name


@pytest.mark.parametrize(("version", "wanted"), [("5.4.2", True), ("4.3.1", False)])
def test_p10_set_up_asks_for_what_podman_5_only_recommends(tmp_path, version, wanted):
    for name in ("bash", "dirname", "uname", "env", "git"):
        (tmp_path / name).symlink_to(shutil.which(name))
    (tmp_path / "python3").symlink_to(sys.executable)
    program(tmp_path, "podman", f"echo podman version {version}")
    program(tmp_path, "apt-get", "exit 1")
    program(tmp_path, "sudo", "exit 1")
    setup = shutil.copy(Path(__file__).parents[2] / "scripts/setup", tmp_path)  # It stops at the first that fails.
    done = subprocess.run([setup], env={"PATH": str(tmp_path)}, stdin=subprocess.DEVNULL, capture_output=True)
    assert (b" passt" in done.stderr, b" crun" in done.stderr) == (wanted, wanted)


@pytest.mark.parametrize(("user", "runtime"), [(0, ["--runtime", "runc"]), (1000, [])])
def test_p11_root_under_apparmor_4_uses_runc(tmp_path, monkeypatch, user, runtime):
    monkeypatch.setattr(service, "CRUN_PROFILE", program(tmp_path, "crun", ""))
    monkeypatch.setattr(service, "HYBRID_CGROUPS", tmp_path / "absent")
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.delenv("CONTAINER_HOST", raising=False)
    assert service.podman_command()[1:] == runtime


async def test_p12_a_failed_pull_is_named_where_there_is_no_mmdebstrap(services, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        image = f"127.0.0.1:{closed.getsockname()[1]}/debian:12"
        monkeypatch.setattr(root, "can_bootstrap", lambda: False)
        monkeypatch.setattr(root, "BOOTSTRAPPED", "localhost/swestream/root:absent")
        monkeypatch.setattr("swestream_tui.sandbox.layers.ROOT", image)
        with pytest.raises(Fatal, match=r"Cannot pull 127.*connection refused.*or install mmdebstrap"):
            await Images(services.runtime.sandbox, "auto").base(None, Activity())


REFUSING_RUNTIME = """
for word; do
    if [ "$last" = --bundle ] && grep -q '"quota"' "$word/config.json"; then
        echo 'the requested cgroup controller `cpu` is not available' >&2; exit 1
    fi
    last=$word
done
exec {runtime} "$@"
"""


async def test_p13_a_limit_that_the_runtime_refuses_is_left_out(services, base, limits, tmp_path, monkeypatch):
    real = (await services.runtime.sandbox.info())["host"]["ociRuntime"]
    refusing = program(tmp_path, real["name"], REFUSING_RUNTIME.format(runtime=real["path"]))
    (tmp_path / "containers.conf").write_text(f'[engine.runtimes]\n{real["name"]} = ["{refusing}"]\n')
    monkeypatch.setenv("CONTAINERS_CONF", str(tmp_path / "containers.conf"))
    show = Command("cd /sys/fs/cgroup; cat cpu.max cpu/cpu.cfs_quota_us pids.max pids/pids.max 2>/dev/null", 120)
    async with connect(services.settings.sandbox, services.workspace.key) as podman:
        quota, *_, processes = (await podman.run(base, show, limits, Activity())).output.split()
    assert quota in ("-1", "max")
    assert processes == str(limits.processes) or os.geteuid()


async def test_a_bug_report_holds_no_secret(workspace, db, monkeypatch):
    monkeypatch.setenv("ODD_NAME", "hush-key")
    monkeypatch.setenv("GITHUB_TOKEN", "hush-token")
    monkeypatch.setenv("https_proxy", "me:hush-proxy@proxy.test:3128")
    flags = ["model.api_key_env=ODD_NAME", 'model.extra_body={"user": "hush-body"}', "engine.slots=3"]
    settings = load_settings(workspace.settings_file, [*flags, "sandbox.build_network=open"])
    quoted = "hush-key hush-token hush-proxy hush-body https://me:hush@index.test/t/hush/x?sig=hush"
    async with db.transaction() as tx:
        await runs.record(tx, "error", f"it broke: {quoted} Authorization: Bearer hush and xy_hushA1b2c3d4e5f6g7h8i9")
    page = await bug_report(workspace, settings, [Diagnosis(Health.BROKEN, "model", quoted)])
    assert "hush" not in page
    for fact in ("it broke", "https://index.test", "slots = 3", "build_network = open", "GITHUB_TOKEN", "FAIL"):
        assert fact in page
