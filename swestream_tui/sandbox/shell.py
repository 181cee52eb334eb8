"""A shell in a task's image, for a person at the terminal."""

import os
import secrets
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from swestream_tui import shipped
from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.text import tail
from swestream_tui.sandbox.service import podman_command, ulimits
from swestream_tui.settings.machine import SandboxSettings
from swestream_tui.workspace import Workspace


def open_shell(settings: SandboxSettings, workspace: Workspace, image: str, patches: Sequence[str]) -> int:
    """Blocks until the shell ends. The container is offline and is thrown away."""
    with _container(settings, workspace, image) as name:
        for patch in filter(None, patches):
            _podman("exec", "--interactive", name, "git", "apply", "--whitespace=nowarn", stdin=patch.encode())
        return _shell(name)


def write_patch(settings: SandboxSettings, workspace: Workspace, image: str, earlier: bytes) -> bytes:
    """Like `open_shell`, but returns what was changed in the repository, as a solver's patch is taken.

    The shell starts from the `earlier` patch, if that still applies.
    """

    def tree(**variables: str) -> bytes:
        variables |= {"INPUT": "/dev/shm", "OUTPUT": "/dev/shm/output", "MOST_BYTES": "64M"}
        options = [f"--env={key}={value}" for key, value in variables.items()]
        _podman("exec", *options, name, "bash", "-c", shipped.read("sandboxes/rollout/tree.sh"))
        return _podman("exec", name, "cat", variables["OUTPUT"])

    with _container(settings, workspace, image) as name:
        start = tree(FROM="HEAD", WITH_NEW="").decode().strip()
        with suppress(Trouble):
            _podman("exec", "--interactive", name, "git", "apply", "--whitespace=nowarn", stdin=earlier)
        _shell(name)
        return tree(FROM=start, WITH_NEW="yes")


@contextmanager
def _container(settings: SandboxSettings, workspace: Workspace, image: str) -> Iterator[str]:
    name = f"swestream-{workspace.key}-{os.getpid()}-{secrets.token_hex(4)}"
    options = ["--network=none", "--pull=never", "--http-proxy=false", f"--memory={int(settings.memory)}"]
    options += [f"--ulimit={kind}={value}:{value}" for kind, value in ulimits().items()]
    try:
        _podman("run", "--detach", f"--name={name}", *options, image, "sleep", "infinity")
        yield name
    finally:
        _podman("rm", "--force", "--ignore", "--time=0", name)


def _shell(name: str) -> int:
    return subprocess.run([*podman_command(), "exec", "--interactive", "--tty", name, "bash", "-l"]).returncode


def _podman(*arguments: str, stdin: bytes = b"") -> bytes:
    done = subprocess.run([*podman_command(), *arguments], input=stdin, capture_output=True)
    if done.returncode:
        raise Trouble(f"Podman: {tail(done.stderr.decode(errors='replace'), 3)}")
    return done.stdout
