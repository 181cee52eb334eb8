"""What a repository's own contents say about its files, where a path alone does not decide."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from swestream_tui import ecosystems
from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.expectations import expectations
from swestream_tui.ecosystems.protocol import Ecosystem
from swestream_tui.ecosystems.regions import RegionFinder
from swestream_tui.ecosystems.roles import ecosystem_of, is_claimed_by_others, is_test_file, language_of, role_of


class SourceTree:
    """A repository at one commit. It reads the snapshot only for a path that is in doubt, and its methods block."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._product: dict[Ecosystem, frozenset[str]] = {}
        self._tested: dict[Ecosystem, Callable[[str], bool]] = {}

    @cached_property
    def language(self) -> str:
        """The language with the most source files, among those that have a manifest at the top if any does."""
        files = [path for path in self._snapshot.paths if language_of(path)]
        built = self._with_manifest(depth=0)
        has_c = any(language_of(path) == "c" for path in files)
        if has_c and self._only_extends(built):
            files = [path for path in files if language_of(path) != "c"] or files
        elif has_c and "Makefile" in self._snapshot.paths:
            built.add(ecosystems.for_language("c"))
        files = [path for path in files if ecosystems.for_language(self.language_of(path) or "") in built] or files
        sources = [path for path in files if role_of(path) is Role.SOURCE] or files
        counts = Counter(self.language_of(path) or "" for path in sources)
        return max(counts, key=counts.__getitem__, default="")

    def language_of(self, path: str) -> str | None:
        """A `.h` file is C where most of the files that are compiled are."""
        return "c" if path.endswith(".h") and self._is_mostly_c else language_of(path)

    @cached_property
    def in_use(self) -> frozenset[Ecosystem]:
        """The ecosystem of its language, and any other that has a manifest near the top."""
        own = {ecosystems.for_language(self.language)} if self.language else set()
        return frozenset(own | self._with_manifest(depth=2))

    def role(self, path: str) -> Role:
        """A file's role, by the rules of this repository's own languages and its test runner's settings."""
        role = role_of(path, self.in_use) if is_claimed_by_others(path) else role_of(path)
        if role is Role.TEST and self._is_product(path):
            return Role.SOURCE
        if role is Role.SOURCE and is_test_file(self._snapshot, path):
            return Role.TEST
        if role is Role.SOURCE and language_of(path) == "c" and self.language not in ("c", "cpp", "python"):
            return Role.OTHER  # Only those languages' plans build C files.
        if role is Role.SOURCE and path.endswith((".c", ".h")) and path[:-2] in self._grammars:
            return Role.GENERATED
        return role

    def expectations(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths that lie outside the tests' folders, and that tests read and product code does not."""
        return expectations(self._snapshot, self.role, paths)

    def region_finder(self, path: str) -> RegionFinder | None:
        """The finder of the tests inside a source file, if the project runs them."""
        ecosystem = ecosystem_of(path)
        if not (ecosystem and ecosystem.regions):
            return None
        if ecosystem not in self._tested:
            self._tested[ecosystem] = ecosystem.regions.tested_files(self._snapshot)
        return ecosystem.regions if self._tested[ecosystem](path) else None

    @cached_property
    def _is_mostly_c(self) -> bool:
        units = [path for path in self._snapshot.paths if path.endswith((".c", ".cc", ".cpp", ".cxx"))]
        units = [path for path in units if role_of(path) in (Role.SOURCE, Role.TEST)]
        return 2 * sum(path.endswith(".c") for path in units) > len(units)

    @cached_property
    def _grammars(self) -> set[str]:
        """The Yacc and Lex files, without their suffixes."""
        return {path[:-2] for path in self._snapshot.paths if path.endswith((".y", ".l"))}

    def _only_extends(self, built: set[Ecosystem]) -> bool:
        """Whether the C code is an extension of a project that is built, and mostly tested, in another language."""
        tests = Counter(ecosystem_of(path) for path in self._snapshot.paths if language_of(path) and _is_test(path))
        c, cpp = map(ecosystems.for_language, ("c", "cpp"))
        return any(tests[each] >= tests[c] for each in built - {c, cpp} if tests[each] or not tests[c])

    def _is_product(self, path: str) -> bool:
        ecosystem = ecosystem_of(path)
        if not (ecosystem and ecosystem.product_files) or path.startswith(("test/", "tests/")):
            return False
        if ecosystem not in self._product:
            self._product[ecosystem] = ecosystem.product_files(self._snapshot)
        return path in self._product[ecosystem]

    def _with_manifest(self, depth: int) -> set[Ecosystem]:
        manifests = [path for path in self._snapshot.paths if path.count("/") <= depth]
        manifests = [path for path in manifests if role_of(path) is Role.MANIFEST]
        return {each for each in ecosystems.every() if any(each.role(path) is Role.MANIFEST for path in manifests)}


def _is_test(path: str) -> bool:
    return role_of(path) is Role.TEST
