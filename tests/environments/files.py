"""A repository that is only some texts."""

import re
from datetime import UTC, datetime

from swestream_tui.domain.change import Change, ChangedFile, FileStatus, Role
from swestream_tui.domain.snapshot import ChangeInRepo

WORKFLOW = ".github/workflows/test.yml"


class Files:
    def __init__(self, files):
        self.files, self.paths = files, sorted(files)

    def read(self, path):
        return self.files.get(path, "")

    def search(self, pattern):
        return [path for path in self.paths if re.search(pattern, self.files[path], re.MULTILINE)]


def subject_of(files, changed="shop.py"):
    change = Change((ChangedFile(changed, Role.SOURCE, FileStatus.MODIFIED, 1, 1),), "", "", (), "MIT")
    snapshot = Files({changed: "", **files})
    return ChangeInRepo(snapshot, snapshot, change, datetime(2024, 4, 10, tzinfo=UTC), "python")
