"""What a repository's CI files say about its environment, in any language. It is evidence: only a run proves it."""

import re
from functools import cached_property

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.ci import formats
from swestream_tui.ecosystems.ci.documents import Table, leaves, load
from swestream_tui.ecosystems.ci.job import Job
from swestream_tui.ecosystems.roles import role_of

_FORMATS = {
    r"\.github/workflows/[^/]+\.ya?ml": formats.github,
    r"\.gitlab-ci\.yml": formats.gitlab,
    r"\.circleci/config\.yml": formats.circleci,
    r"\.travis\.yml": formats.travis,
}
_COMPOSE = re.compile(r"((tests?|\.?ci|docker|dev|\.devcontainer)/([^/]+/)?)?(docker-)?compose([.-][\w.-]+)?\.ya?ml")
_REFERENCE = re.compile(r"\$\{\{\s*(?:matrix|env|inputs)\.([\w-]+)\s*\}\}")
_MOST_FILES = 40
_RESERVED = re.compile(
    r"(?i)\w*PATH|HOME|USER|LANG|LC_\w+|TZ|LD_\w+|BASH\w*|ENV|IFS|CI|CPUS|INPUT|OUTPUT|REPORT|HELPERS"
)
"""They belong to the sandbox, or describe CI's own machine."""


class Workflows:
    """The CI files of one commit. Reading them blocks."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def versions(self, keys: str) -> list[str]:
        """The values under the keys that match a regular expression, such as `python(-version)?`, as written."""
        found = []
        for document in self._documents.values():
            scalars = list(leaves(document))
            named = [value for key, value in scalars if re.fullmatch(keys, key, re.IGNORECASE)]
            referred = {key for value in named for key in _REFERENCE.findall(value)}
            found += named + [value for key, value in scalars if key in referred]
        return [value for value in dict.fromkeys(found) if "${{" not in value]

    @cached_property
    def test_jobs(self) -> list[Job]:
        """CI's test jobs, and tox's default environment."""
        return self.hosted_jobs + [job for job in formats.tox(self.snapshot.read("tox.ini")) if job.test_commands()]

    @cached_property
    def hosted_jobs(self) -> list[Job]:
        """The jobs in which a CI service runs tests on Linux."""
        jobs = [
            job
            for path, document in self._documents.items()
            for pattern, read in _FORMATS.items()
            if document and re.fullmatch(pattern, path)
            for job in read(document, self.snapshot)
        ]
        return [job for job in jobs if job.test_commands()]

    @cached_property
    def compose_files(self) -> list[Job]:
        """Those that are meant for tests come first."""
        paths = sorted(
            filter(_COMPOSE.fullmatch, self.snapshot.paths), key=lambda path: ("test" not in path, len(path))
        )
        return [formats.compose(load(self.snapshot.read(path))) for path in paths[:_MOST_FILES]]

    @cached_property
    def test_commands(self) -> list[str]:
        return list(dict.fromkeys(command for job in self.test_jobs for command in job.test_commands()))

    @cached_property
    def variables(self) -> dict[str, str]:
        """The first value that the test jobs give each variable. Secrets are not among them."""
        found: dict[str, str] = {}
        for job in self.test_jobs:
            found = {name: values[0] for name, values in job.variables().items() if values} | found
        return {name: value for name, value in found.items() if may_be_set(name)}

    def tests_with(self, pattern: str) -> list[str]:
        """The test files with a line that matches a POSIX regular expression."""
        return [path for path in self.snapshot.search(pattern) if role_of(path) is Role.TEST]

    def installed_by(self, installers: str) -> list[str]:
        """The plain arguments of `install` in the test jobs, for the programs that match a regular expression."""
        found = []
        for job in self.test_jobs:
            for words in job.commands():
                at = words.index("install") if "install" in words else 0
                if any(re.fullmatch(installers, word) for word in words[:at]):
                    found += [each for word in words[at + 1 :] for each in job.expand(word) if each[:1].isalnum()]
        return list(dict.fromkeys(found))

    @cached_property
    def system_packages(self) -> list[str]:
        names = (name for word in self.installed_by("apt|apt-get") for name in word.split())
        return [name for name in names if re.fullmatch(r"[a-z0-9][a-z0-9+.-]+", name)]

    @cached_property
    def _documents(self) -> dict[str, Table]:
        paths = [path for path in self.snapshot.paths if path.endswith("ml") and re.fullmatch("|".join(_FORMATS), path)]
        paths.sort(key=lambda path: not re.search(r"(?i)test|\bci\b|main|build", path))
        return {path: load(self.snapshot.read(path)) for path in paths[:_MOST_FILES]}


def may_be_set(variable: str) -> bool:
    """Whether a variable of CI may go into an image."""
    return not _RESERVED.fullmatch(variable)
