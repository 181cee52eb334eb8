"""Building images. Each is named by what goes into it, so it is built once, however many wait for it."""

import asyncio
import fcntl
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import IO, Any

import platformdirs

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Fatal, OutOfStorage, SwestreamError, Trouble
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.text import digest, one_line, size, tail
from swestream_tui.sandbox import layers, outages, root
from swestream_tui.sandbox.api import Refused
from swestream_tui.sandbox.fence.process import REFUSAL
from swestream_tui.sandbox.podman import Podman
from swestream_tui.sandbox.protocol import Command

FAILURE_SECONDS = 300
"""For this long a shared layer that failed is not tried again."""
NO_DEADLINE = 10**7
"""A build is bounded by its stage's time-out."""
CANARY = Command("echo pip | uv pip compile --quiet --no-cache -", 60)

OnBuilt = Callable[[str, str, str, int], Awaitable[None]]
"""Takes the image's name, its parent's, its kind and the bytes that it adds."""


class BuildFailed(SwestreamError):
    def __init__(self, layer: str, log: str) -> None:
        lines = [line for line in tail(log, 40).split("\n") if line.strip()]
        refusals = [one_line(line, 200) for line in lines if line.startswith(REFUSAL)]
        lines = [line for line in lines if not line.startswith(REFUSAL)]
        marked = [number for number, line in enumerate(lines) if re.search(r"(?i)\berror\b|\bERR!|×|^E: ", line)]
        gist = lines[marked[0] : marked[0] + 5] if marked else lines[-3:]
        cause = one_line(" ".join(gist), 400) or "it printed nothing"
        super().__init__("; ".join([f"the {layer} step failed: {cause}", *refusals[:1]]))
        self.layer, self.log = layer, log


async def _unrecorded(name: str, parent: str, kind: str, size: int) -> None:
    """The `OnBuilt` of a caller that has no store."""


class Images:
    """Builds, finds and removes images: a base, a recipe's shared layers on that, and a task's layer on top."""

    def __init__(self, podman: Podman, base_image: str, on_built: OnBuilt | None = None) -> None:
        self._podman, self._on_built = podman, on_built or _unrecorded
        choices = {"auto": [layers.ROOT, root.BOOTSTRAPPED], "bootstrap": [root.BOOTSTRAPPED]}
        self._roots = choices.get(base_image, [base_image])
        self._failures: dict[str, tuple[float, BuildFailed]] = {}

    async def exists(self, name: str) -> bool:
        return await self._ask(name, "exists") is not None

    async def id_of(self, name: str) -> str | None:
        """The digest of the image's content, which changes if it is built again. None if there is no such image."""
        return f"sha256:{about['Id']}" if (about := await self._ask(name, "json")) else None

    async def size_of(self, name: str) -> int:
        """Its bytes, with those of the images that it is built on. Zero if it is gone."""
        return int(about["Size"]) if (about := await self._ask(name, "json")) else 0

    async def added_by(self, name: str) -> int | None:
        """The bytes of the image's top layer. None if there is no such image."""
        return int(steps[0]["Size"]) if (steps := await self._ask(name, "history")) else None

    async def remove(self, name: str) -> bool:
        """Removes an image. Returns False if a container or another image still uses it."""
        filters = f'{{"reference": ["{name}"], "containers": ["false"]}}'
        if not await self._podman.api.call("get", "/images/json", filters=filters):
            return not await self.exists(name)
        # Podman would take only the name off a layer that another workspace has built on, and free nothing.
        if (await self._podman.api.call("get", f"/images/{name}/tree", whatrequires=True))["Tree"].count(
            "Top Layer"
        ) > 1:
            return False
        try:
            await self._podman.api.call("delete", f"/images/{name}")
        except Refused as refusal:
            return refusal.status == 404
        return True

    async def tag(self, image: str, name: str) -> None:
        repo, _, tag = name.rpartition(":")
        await self._podman.api.call("post", f"/images/{image}/tag", repo=repo, tag=tag)

    async def untag(self, name: str) -> None:
        repo, _, tag = name.rpartition(":")
        await self._podman.api.call("post", f"/images/{name}/untag", repo=repo, tag=tag)

    async def ready_base(self) -> str | None:
        """The base image's name, if it has been built."""
        for image in self._roots:
            if await self.exists(name := _name("base", image, layers.base_layer())):
                return name
        return None

    async def lineage(self, name: str) -> list[tuple[str, int]]:
        """The id and creation time of each image that this one is built on, from the lowest, ending with itself."""
        steps = await self._podman.api.call("get", f"/images/{name}/history")
        return list({step["Id"]: step["Created"] for step in reversed(steps) if "missing" not in step["Id"]}.items())

    async def base(self, limits: Limits, activity: Activity) -> str:
        """Debian with git, build tools, Python and uv."""
        if name := await self.ready_base():
            return name
        async with only_builder("root", "the base image", activity):
            with activity.shared():
                image = await self._root(self._roots, activity)
        roomy = replace(limits, memory=max(limits.memory, 2**31), storage=max(limits.storage, 2**32))
        try:
            return await self._shared("base", image, layers.base_layer(), roomy, activity)
        except BuildFailed as failure:
            raise Fatal(f"The base image cannot be built on {image}: {failure}") from failure

    async def shared(self, recipe: Recipe, limits: Limits, activity: Activity) -> str:
        """The recipe's image without the repository."""
        image = await self.base(limits, activity)
        for layer in layers.shared_layers(recipe):
            image = await self._shared("layer", image, layer, limits, activity)
        return image

    def shared_names(self, recipe: Recipe, base: str) -> dict[str, str]:
        """The images that `shared` would make on `base`, each with the name of its layer."""
        names, image = {}, base
        for layer in layers.shared_layers(recipe):
            image = _name("layer", image, layer)
            names[image] = layer.name
        return names

    async def build(
        self, recipe: Recipe, commit: str, testbed: Callable[[], bytes], limits: Limits, activity: Activity
    ) -> str:
        """`testbed` gives the tar of the `.git` folder at `commit`. It is called in a thread, if it is needed."""
        parent, layer = await self.shared(recipe, limits, activity), layers.task_layer(recipe)
        name = _name("task", parent, layer, commit)
        if not await self.exists(name):
            beside = {layers.TESTBED: await asyncio.to_thread(testbed)}
            await self._build(name, "task", parent, layer, limits, activity, beside)
        return name

    async def _ask(self, name: str, what: str) -> Any:
        """Podman's reply about an image. None if there is no such image."""
        try:
            return await self._podman.api.call("get", f"/images/{name}/{what}")
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return None

    async def _root(self, images: list[str], activity: Activity) -> str:
        for image in images:
            if await self.exists(image):
                return image
        if images[0] != root.BOOTSTRAPPED:
            try:
                await root.pull(self._podman.api, images[0], activity)
                return images[0]
            except Trouble as error:
                if root.BOOTSTRAPPED not in images:
                    raise Fatal(f"{error}. Check sandbox.base_image.") from error
                if not root.can_bootstrap():
                    raise Fatal(f"{error}. Mend that, or install mmdebstrap to make the image here.") from error
                activity.log(f"{error}\n")
        await root.bootstrap(activity)
        return root.BOOTSTRAPPED

    async def _shared(self, kind: str, parent: str, layer: Layer, limits: Limits, activity: Activity) -> str:
        name = _name(kind, parent, layer)
        if await self.exists(name):
            return name
        async with only_builder(name, f"the shared {layer.name} layer", activity):
            self._failures = {key: old for key, old in self._failures.items() if old[0] > time.monotonic()}
            if name in self._failures:
                raise self._failures[name][1]
            try:
                if not await self.exists(name):
                    with activity.shared():
                        await self._build(name, kind, parent, layer, limits, activity, {})
            except BuildFailed as failure:
                self._failures[name] = (time.monotonic() + FAILURE_SECONDS, failure)
                raise
        return name

    async def _build(
        self,
        name: str,
        kind: str,
        parent: str,
        layer: Layer,
        limits: Limits,
        activity: Activity,
        beside: dict[str, bytes],
    ) -> None:
        activity.say(f"building the {layer.name} layer")
        files = {path: text.encode() for path, text in layer.files.items()}
        for last_try in (False, True):
            async with self._podman.open(parent, limits, activity, network=True, env=layer.env) as container:
                result = await container.run(Command(layers.script_of(layer), NO_DEADLINE, files), beside)
                if result.exit_code == 0:
                    await container.check_storage()
                    await self._commit(container.name, name, kind, parent, layer.squash)
                    return
            end = tail(result.output, 30)
            if "No space left on device" in end:
                raise Trouble("the disk is full")
            if "File size limit exceeded" in end:
                raise OutOfStorage(f"the {layer.name} step wrote a file past its {size(limits.storage)} of storage")
            if problem := outages.failing_index(end) or outages.faltering_host(end, container.reached):
                if last_try:
                    raise Trouble(f"{problem}: {BuildFailed(layer.name, end)}")
                continue
            if not re.search(f"{outages.BUSY}|{outages.OFFLINE}|{outages.DENIED}", end):
                break
            if last_try and (kind == "base" or re.search(outages.BUSY, end) or not await self._online(parent, limits)):
                raise Trouble(f"a package registry cannot be reached: {BuildFailed(layer.name, end)}")
        raise BuildFailed(layer.name, result.output)

    async def _online(self, image: str, limits: Limits) -> bool:
        """Whether a build can reach the package index. If it can, the recipe asked for a host that is gone."""
        async with self._podman.open(image, limits, Activity(), network=True) as container:
            return (await container.run(CANARY)).exit_code == 0

    async def _commit(self, container: str, name: str, kind: str, parent: str, squash: bool) -> None:
        if await self.exists(name):  # Another change with the same base was quicker.
            return
        call, (repo, _, tag) = self._podman.api.call, name.rpartition(":")
        changes = ["ENTRYPOINT []", 'CMD ["/bin/bash"]', "STOPSIGNAL SIGKILL"]
        if kind == "task":
            changes.append("WORKDIR /testbed")
        await self._on_built(name, parent, kind, 0)  # First, so that a kill cannot leave an image unrecorded.
        options = {"repo": repo, "tag": tag, "changes": changes, "pause": False, "squash": squash}
        await call("post", "/commit", seconds=3600, container=container, **options)
        await self._on_built(name, parent, kind, await self.added_by(name) or 0)


def _name(kind: str, parent: str, layer: Layer, commit: str = "") -> str:
    return f"localhost/swestream/{kind}:{digest(parent, layers.script_of(layer), layer.files, layer.env, commit)}"


@asynccontextmanager
async def only_builder(name: str, what: str, activity: Activity) -> AsyncIterator[None]:
    """Lets one builder at a time make an image. It is a file lock, since workspaces share the images."""
    folder = platformdirs.user_cache_path("swestream") / "builds"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / digest(name)).open("a") as file:
        while not _lock(file):
            async with activity.waiting(what):
                while not _lock(file):  # noqa: ASYNC110 - flock has no asynchronous form
                    await asyncio.sleep(0.1)
                fcntl.flock(file, fcntl.LOCK_UN)  # It may not be held while this step waits for a slot, or is paused.
        yield


def _lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
