"""Moving images between Podman and a bundle. Podman's own command does it, so the user's registry logins apply."""

import asyncio
import json
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from swestream_tui.activity import Activity
from swestream_tui.bundle.format import IMAGES, BundledTask, blob_file, task_file
from swestream_tui.bundle.reader import DIGEST, Bundle
from swestream_tui.domain.errors import Fatal, Trouble
from swestream_tui.sandbox.images import Images
from swestream_tui.sandbox.root import run_program
from swestream_tui.sandbox.service import podman_command

REPOSITORY = re.compile(r"(localhost|[-\w]+(\.[-\w]+)+|[-\w.]+:\d+)(/[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*)+", re.ASCII)
"""A registry and a name in it."""
_REFERENCE = re.compile(rf"{REPOSITORY.pattern}:\w[-\w.]*", re.ASCII)
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1)[:/]")
_MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json"


def tls_options(repository: str) -> list[str]:
    """A registry on this machine needs no TLS."""
    return ["--tls-verify=false"] if _LOOPBACK.match(repository) else []


async def save(folder: Path, image_id: str) -> str:
    """Adds an image to the bundle in a folder, and returns its manifest's digest.

    The layers are not compressed. Podman then knows those that are there already, and writes each only once.
    """
    options = ["--quiet", "--format=oci-dir", "--uncompressed", f"--output={IMAGES}"]
    await run_program([*podman_command(), "save", *options, image_id], Activity(), cwd=folder)
    for entry in reversed(json.loads((folder / IMAGES / "index.json").read_bytes())["manifests"]):
        if json.loads((folder / blob_file(entry["digest"])).read_bytes())["config"]["digest"] == image_id:
            return str(entry["digest"])
    raise Fatal(f"Podman changed the image {image_id} while saving it.")


def write_index(folder: Path, manifests: Iterable[str]) -> None:
    """Makes an OCI layout of the blobs in a bundle's folder, if it has any."""
    if entries := [
        {"mediaType": _MANIFEST_TYPE, "digest": digest, "size": (folder / blob_file(digest)).stat().st_size}
        for digest in dict.fromkeys(manifests)
    ]:
        _write_layout(folder / IMAGES, entries)


def _write_layout(layout: Path, entries: Iterable[object]) -> None:
    (layout / "oci-layout").write_text(json.dumps({"imageLayoutVersion": "1.0.0"}))
    (layout / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": list(entries)}))


async def load(images: Images, bundle: Bundle, task: BundledTask) -> str:
    """Brings the image in which a task was proved into Podman. Returns the name that this gave it, if it was not there.

    The name is never the task's own, because the bundle must not decide what a name means on this machine.
    """
    digest = task.spec.image_id
    if digest and await images.exists(digest):
        return ""
    if task.image_manifest:
        return await _unpack(bundle, task)
    if not task.image_reference:
        raise Fatal(
            f"the bundle {bundle.path} has no image for it, and Podman lacks the one in which it was proved."
            " Import the bundle into a workspace, which builds the image and proves the task again."
        )
    if not _REFERENCE.fullmatch(reference := task.image_reference):
        raise bundle.damaged(task_file(task.spec.id), "does not name its image properly")
    await run_program(
        [*podman_command(), "pull", "--quiet", *tls_options(reference), f"docker://{reference}"], Activity()
    )
    if await images.id_of(reference) != digest:
        raise Fatal(f"{reference} is not the image in which {task.spec.id} was proved.")
    return reference


async def _unpack(bundle: Bundle, task: BundledTask) -> str:
    """Podman is shown a layout that holds this one image, so it reads nothing in the bundle that was not checked."""
    files = await asyncio.to_thread(_checked_manifest, bundle, task)
    # Some releases of Podman name an image after the folder that it came from, and others as the index says.
    folder = f"swestream/bundled/{task.spec.image_id.removeprefix('sha256:')[:20]}"
    name = f"localhost/{folder}:latest"
    entry = {
        "mediaType": _MANIFEST_TYPE,
        "digest": task.image_manifest,
        "size": bundle.files[blob_file(task.image_manifest)].size,
        "annotations": {"org.opencontainers.image.ref.name": name},
    }
    with tempfile.TemporaryDirectory(prefix="swestream-") as scratch:
        (layout := Path(scratch, folder)).mkdir(parents=True)
        (layout / "blobs").symlink_to((bundle.path / IMAGES / "blobs").resolve())
        _write_layout(layout, [entry])
        try:
            await run_program([*podman_command(), "pull", "--quiet", f"oci:{folder}:{name}"], Activity(), Path(scratch))
        except Trouble:
            await asyncio.to_thread(bundle.check, files)  # Podman checks each layer that it reads.
            raise
    return name


def _checked_manifest(bundle: Bundle, task: BundledTask) -> list[str]:
    """Returns the files of the image's configuration and layers."""
    with bundle.reading(name := blob_file(task.image_manifest)):
        manifest = bundle.json(name)
        parts = [manifest["config"], *manifest["layers"]]
        files = [blob_file(part["digest"]) for part in parts]
        if manifest["config"]["digest"] != task.spec.image_id:
            raise bundle.damaged(name, f"is not the image in which {task.spec.id} was proved")
        outside = any("urls" in part or not DIGEST.fullmatch(part["digest"]) for part in parts)
        if outside or "manifests" in manifest or not all(file in bundle.files for file in files):
            raise bundle.damaged(name, "refers to a layer that is not in the bundle")
    return files
