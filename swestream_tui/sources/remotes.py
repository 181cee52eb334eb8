"""Fetching from a git URL into a mirror."""

import asyncio
import contextlib
import os
import re
import shutil
import signal
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from swestream_tui.domain.errors import InputError, Trouble
from swestream_tui.sources.clones import Clone, create
from swestream_tui.sources.git import Git, failure, user_environment
from swestream_tui.sources.mirror import Mirror

_HEAD = "refs/remote/HEAD"
_SILENT_SECONDS = 600
_OUTAGE = re.compile(
    r"could not resolve|failed to connect|couldn't connect|timed out|connection (re|closed)|unreachable"
    r"|early EOF|RPC failed|empty reply|returned error: (429|5)",
    re.IGNORECASE,
)
_DISK_FULL = re.compile(r"no space left|quota exceeded|out of diskspace", re.IGNORECASE)


class Unreachable(Trouble):
    """The network or the server is down, or a clone is not where it was."""


@dataclass(frozen=True)
class Remote:
    url: str
    progress: Callable[[str], None]
    env: Mapping[str, str] = field(default_factory=user_environment, repr=False)

    async def copy_to(self, mirror: Mirror) -> str:
        """Brings the default branch and the tags. Returns the branch's tip."""
        target = await asyncio.to_thread(Git(Path("/"), self.env).text, "ls-remote", "--get-url", "--", self.url)
        if target.startswith("/") and Path(target).is_dir():  # An `insteadOf` rule points at a clone.
            clone = await asyncio.to_thread(Clone.at, Path(target))
            await asyncio.to_thread(clone.copy_to, mirror)
            return clone.head
        await asyncio.to_thread(create, mirror)
        refspecs = f"+HEAD:{_HEAD}", "+refs/tags/*:refs/tags/*"
        try:
            await self._fetch(mirror, *refspecs)
        except InputError as error:
            refs = await asyncio.to_thread(mirror.git.text, "for-each-ref")
            if refs or "server sha256" not in str(error):
                raise
            await asyncio.to_thread(shutil.rmtree, mirror.path)
            await asyncio.to_thread(create, mirror, "sha256")
            await self._fetch(mirror, *refspecs)
        return await asyncio.to_thread(mirror.git.text, "rev-parse", _HEAD)

    async def require(self, mirror: Mirror, commit: str) -> str:
        """Brings a commit that the default branch may not reach. Returns its whole name."""
        ask = ("rev-parse", "--verify", "-q", f"{commit}^{{commit}}")
        if whole := await asyncio.to_thread(mirror.git.maybe, *ask):
            return whole
        await self._fetch(mirror, f"+{commit}:refs/tips/{commit}")
        return commit

    async def _fetch(self, mirror: Mirror, *refspecs: str) -> None:
        options = ("--progress", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head", "--update-shallow")
        process = await asyncio.create_subprocess_exec(
            *("git", f"--git-dir={mirror.path}", "fetch", *options, "--", self.url, *refspecs),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.PIPE,
            env=self.env,
            start_new_session=True,  # With no terminal, ssh cannot draw a prompt over the screen.
        )
        assert process.stderr
        said = b""
        try:
            while chunk := await asyncio.wait_for(process.stderr.read(4096), _SILENT_SECONDS):
                said = (said + chunk)[-4096:]
                if shares := re.findall(rb"([A-Z][a-z ]+): +(\d+%)", chunk):
                    self.progress(b" ".join(shares[-1]).decode().lower())
            await process.wait()
        except TimeoutError:
            raise Unreachable(f"Cannot fetch {self.url}: no answer for {_SILENT_SECONDS // 60} minutes.") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)
                await process.wait()
        if process.returncode:
            cause = str(failure(said))
            if _DISK_FULL.search(cause):
                raise Trouble(f"the disk is full: {cause}")
            raise (Unreachable if _OUTAGE.search(cause) else InputError)(_explain(self.url, cause))


def _explain(url: str, cause: str) -> str:
    if "couldn't find remote ref HEAD" in cause:
        return f"{url} is an empty repository: its default branch has no commits."
    if "could not read Username" in cause:
        return f"Cannot fetch {url}: it does not exist, or it is private and git has no credentials for it."
    return f"Cannot fetch {url}: {cause}"
