"""The Debian image that everything is built on: pulled, or made here where no registry answers."""

import asyncio
import shutil
import tempfile
from pathlib import Path

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Fatal, Trouble
from swestream_tui.domain.text import tail
from swestream_tui.sandbox.api import Api
from swestream_tui.sandbox.service import podman_command

BOOTSTRAPPED = "localhost/swestream/root:bookworm"


async def pull(api: Api, image: str, activity: Activity) -> None:
    activity.say(f"pulling {image}")
    report = await api.call("post", "/images/pull", seconds=1800, reference=image, quiet=True)
    if report.get("error"):
        raise Trouble(f"Cannot pull {image}: {report['error']}")


def can_bootstrap() -> bool:
    return shutil.which("mmdebstrap") is not None


async def bootstrap(activity: Activity) -> None:
    if not can_bootstrap():
        raise Fatal(
            "There is no base image, and making one needs mmdebstrap. Install it, or name a Debian image that"
            " Podman can pull in sandbox.base_image."
        )
    with tempfile.TemporaryDirectory(prefix="swestream-") as folder:
        tar = str(Path(folder) / "root.tar")
        activity.say("making a Debian base image with mmdebstrap; this happens once")
        unwanted = [f"--dpkgopt=path-exclude=/usr/share/{name}/*" for name in ("doc", "man", "info", "locale")]
        await run_program(
            ["mmdebstrap", "--variant=apt", "--include=ca-certificates", *unwanted, "bookworm", tar], activity
        )
        activity.say("importing the base image")
        await run_program([*podman_command(), "import", "--quiet", tar, BOOTSTRAPPED], activity)


async def run_program(command: list[str], activity: Activity, cwd: Path | None = None) -> None:
    pipes = asyncio.subprocess
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipes.DEVNULL, stdout=pipes.PIPE, stderr=pipes.STDOUT, cwd=cwd
    )
    assert process.stdout
    text = ""
    try:
        while chunk := (await process.stdout.read(65536)).decode(errors="replace"):
            activity.log(chunk)
            text += chunk
        if await process.wait():
            raise Trouble(f"{Path(command[0]).name} failed: {tail(text, 4)}")
    finally:
        if process.returncode is None:
            process.terminate()
            await process.wait()
