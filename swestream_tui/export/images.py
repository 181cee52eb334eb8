"""The images that an export names: pushed to a registry, saved in an archive, or left on this machine."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from swestream_tui.activity import Activity
from swestream_tui.bundle import images as bundled
from swestream_tui.bundle.layout import SavedImages
from swestream_tui.catalogue.images import ready_task
from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.errors import Fatal, InputError, Trouble
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.domain.text import count
from swestream_tui.export.files import staged
from swestream_tui.sandbox.root import run_program
from swestream_tui.sandbox.service import podman_command
from swestream_tui.services import Services, open_services

Say = Callable[[str], None]


@dataclass(frozen=True)
class ImageNames:
    """The name under which an export's readers find each task's image."""

    shipped: dict[tuple[str, str], str] | None = None
    """By a task's id and image digest. It is None if the images stay on this machine under their own names."""
    unproved: set[str] = field(default_factory=set)
    """The ids of the tasks whose local image is a new build that could not be proved."""
    gone: list[str] = field(default_factory=list)
    """The ids of the tasks whose local image has been removed."""

    def of(self, task: TaskSpec) -> str | None:
        """The name, or None if the task has no image that is fit to export."""
        if self.shipped is not None:
            return self.shipped.get((task.id, task.image_id))
        return None if task.id in self.unproved else task.image


async def push(catalogue: Catalogue, repository: str, say: Say) -> ImageNames:
    """Pushes with Podman's own command, so that the user's logins and registry settings apply."""
    repository = repository.strip().rstrip("/")
    if not bundled.REPOSITORY.fullmatch(repository) or repository.startswith("-"):
        raise InputError(
            f"--push takes a registry and a lower-case name with no tag, as in HOST/team/tasks, not {repository!r}."
        )
    command = [*podman_command(), "push", "--quiet", *bundled.tls_options(repository)]
    names = {}
    async for task in _ready(catalogue, say):
        # With the digest of the content in the tag, a later export never changes what an earlier one's rows mean.
        names[task.id, task.image_id] = pushed = f"{repository}:{task.id[:100]}-{task.image_id.partition(':')[2][:12]}"
        say(f"pushing {pushed}")
        await run_program([*command, task.image_id, f"docker://{pushed}"], Activity())
    return ImageNames(names)


async def save(catalogue: Catalogue, archive: Path, say: Say) -> ImageNames:
    with staged(archive) as draft:
        names = {(task.id, task.image_id): task.image async for task in _ready(catalogue, say)}
        if not (images := sorted(set(names.values()))):
            raise InputError("No task is chosen, so there is no image to save.")
        say(f"saving {count(len(images), 'image')} in {archive}")
        command = [*podman_command(), "save", "--quiet", "--multi-image-archive", "--output", str(draft), *images]
        await run_program(command, Activity())
    return ImageNames(names)


async def save_in_bundle(catalogue: Catalogue, folder: Path, say: Say) -> ImageNames:
    """In a bundle, an image is named by the digest of its manifest."""
    names, saved = {}, dict[str, str]()
    async for task in _ready(catalogue, say):
        if task.image_id not in saved:
            say(f"saving the image of {task.id}")
            saved[task.image_id] = await bundled.save(folder, task.image_id)
        names[task.id, task.image_id] = saved[task.image_id]
    return ImageNames(names)


async def link_in_bundle(catalogue: Catalogue, saved: SavedImages, folder: Path, say: Say) -> ImageNames:
    """An image that was saved earlier need not be on this machine."""
    names = {}
    async for task in _ready(catalogue, say, saved.has):
        if not saved.has(task.image_id):
            say(f"saving the image of {task.id}")
            await saved.add(task.image_id)
        names[task.id, task.image_id] = saved.link(task.image_id, folder)
    bundled.write_index(folder, names.values())
    return ImageNames(names)


async def keep_local(catalogue: Catalogue, say: Say) -> ImageNames:
    """Proves any image that has been built again since its task was. Such an export works without Podman too."""
    names = ImageNames()
    async with AsyncExitStack() as stack:
        try:
            services = await stack.enter_async_context(
                open_services(catalogue.workspace, catalogue.settings, catalogue.db)
            )
        except (Fatal, Trouble):
            return names
        async for task in catalogue.tasks():
            found = await services.runtime.images.id_of(task.spec.image)
            if found is None:
                names.gone.append(task.id)
            elif task.spec.image_id not in ("", found) and not await _prove(services, task.id, say):
                names.unproved.add(task.id)
    return names


async def _ready(
    catalogue: Catalogue, say: Say, is_saved: Callable[[str], bool] = lambda image_id: False
) -> AsyncIterator[TaskSpec]:
    """The chosen tasks whose image is the one that was proved, or could be built and proved again."""
    async with open_services(catalogue.workspace, catalogue.settings, catalogue.db) as services:
        async for task in catalogue.tasks():
            image_id = task.spec.image_id
            if is_saved(image_id) or await services.runtime.images.id_of(task.spec.image) == image_id:
                yield task.spec
            elif proved := await _prove(services, task.id, say):
                yield proved


async def _prove(services: Services, candidate_id: str, say: Say) -> TaskSpec | None:
    say(f"building and checking the image of {candidate_id} again")
    try:
        return await ready_task(services, candidate_id, Activity())
    except Trouble as error:
        say(f"{candidate_id}: {error}")
        return None
