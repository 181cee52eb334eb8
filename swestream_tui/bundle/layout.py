"""Images that are saved one by one as a long run goes on, so that its bundle needs no Podman and no copying."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from swestream_tui.bundle import images
from swestream_tui.bundle.format import IMAGES, blob_file


@dataclass(frozen=True)
class SavedImages:
    """An OCI layout whose one writer may be killed at any time. A file beside it marks each image that is whole."""

    folder: Path

    def has(self, image_id: str) -> bool:
        return self._mark(image_id).is_file()

    async def add(self, image_id: str) -> None:
        (mark := self._mark(image_id)).parent.mkdir(parents=True, exist_ok=True)
        layout = self.folder / IMAGES
        for leftover in (layout / "index.json", *layout.glob("oci-put-blob*")):  # A kill may have cut them short.
            leftover.unlink(missing_ok=True)
        (draft := mark.with_suffix(".part")).write_text(await images.save(self.folder, image_id))
        draft.replace(mark)

    def link(self, image_id: str, bundle: Path) -> str:
        """Gives a bundle on the same file system the image's files, and returns its manifest's digest."""
        digest = self._mark(image_id).read_text()
        manifest = json.loads((self.folder / blob_file(digest)).read_bytes())
        for blob in (digest, *(part["digest"] for part in (manifest["config"], *manifest["layers"]))):
            if not (target := bundle / blob_file(blob)).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                os.link(self.folder / blob_file(blob), target)
        return digest

    def _mark(self, image_id: str) -> Path:
        return self.folder / "whole" / image_id.removeprefix("sha256:")
