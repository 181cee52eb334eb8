"""The images that an export names: pushed to a registry, saved in an archive, or only looked for."""

import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from pathlib import Path

from swestream_tui.activity import Activity
from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.errors import Fatal, InputError, Trouble
from swestream_tui.domain.text import count
from swestream_tui.export.files import staged
from swestream_tui.sandbox.root import run_program
from swestream_tui.sandbox.service import podman_command
from swestream_tui.stages import tasks
from swestream_tui.stages.services import open_services

_REPOSITORY = re.compile(r"(localhost|[-\w]+(\.[-\w]+)+|[-\w.]+:\d+)(/[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*)+", re.ASCII)
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1)[:/]")
Names = dict[tuple[str, str], str]
"""From a task's id and local image to the name that its row gives."""


async def push(selection: Catalogue, repository: str, say: Callable[[str], None]) -> Names:
    """Podman's own command does it, so the user's logins and registry settings apply."""
    repository = repository.strip().rstrip("/")
    if not _REPOSITORY.fullmatch(repository) or repository.startswith("-"):
        raise InputError(
            f"--push takes a registry and a lower-case name with no tag, as in HOST/team/tasks, not {repository!r}."
        )
    plain_http = ["--tls-verify=false"] if _LOOPBACK.match(repository) else []
    names: Names = {}
    async for name, image in _ready(selection, say):
        # With the image's own hash in the tag, a later export never changes what an earlier one's rows mean.
        names[name, image] = pushed = f"{repository}:{name[:100]}-{image.rpartition(':')[2][:12]}"
        say(f"pushing {pushed}")
        await run_program([*podman_command(), "push", "--quiet", *plain_http, image, f"docker://{pushed}"], Activity())
    return names


async def save(selection: Catalogue, archive: Path, say: Callable[[str], None]) -> Names:
    with staged(archive) as draft:
        names = {(name, image): image async for name, image in _ready(selection, say)}
        if not (images := sorted(set(names.values()))):
            raise InputError("No task is chosen, so there is no image to save.")
        say(f"saving {count(len(images), 'image')} in {archive}")
        command = [*podman_command(), "save", "--quiet", "--multi-image-archive", "--output", str(draft), *images]
        await run_program(command, Activity())
    return names


async def missing(selection: Catalogue, images: Mapping[str, str]) -> list[str]:
    """The ids whose image is not on this machine. An export needs no Podman, so without one there are none."""
    with suppress(Fatal, Trouble):
        async with open_services(selection.workspace, selection.settings, selection.db) as services:
            return [name for name, image in images.items() if not await services.images.exists(image)]
    return []


async def _ready(selection: Catalogue, say: Callable[[str], None]) -> AsyncIterator[tuple[str, str]]:
    """Each task's id and image. One that is gone is built and validated again."""
    async with open_services(selection.workspace, selection.settings, selection.db) as services:
        async for entry in selection.entries():
            try:
                if not await services.images.exists(entry.image):
                    say(f"building the image of {entry.id} again")
                    await tasks.ensure_image((await tasks.load(services, entry.id, Activity()))[0])
            except Trouble as error:
                say(f"{entry.id}: {error}")
            else:
                yield entry.id, entry.image
