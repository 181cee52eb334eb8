"""A project's test programs, and the functions in them that are cases."""

import re
from functools import cached_property

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.c import layout, syntax
from swestream_tui.ecosystems.roles import role_of

_NO_TEST = re.compile(r"(?i)bench|fuzz|(^|/)(cmake|data|fixtures|examples?|inputs)/")


class Programs:
    """The test sources at one commit."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._functions: dict[str, dict[str, list[str]]] = {}

    @cached_property
    def mains(self) -> list[str]:
        return [path for path in self._units if syntax.MAIN.search(self._snapshot.read(path))]

    @cached_property
    def files(self) -> list[str]:
        """Those that hold a `main`, or that define or run cases."""
        homes = (home for cases in self.cases.values() for home in cases.values())
        return sorted({*self.mains, *self.cases, *homes})

    @cached_property
    def cases(self) -> dict[str, dict[str, str]]:
        """For each file that runs cases, the file that defines each. A function that runs cases is none itself."""
        parts = [path for path in self._units if path not in self.mains and re.search(layout.TEST_FOLDER, path)]
        shared = {name: path for path in parts for name in self.functions(path)}
        found = {}
        for path in sorted({*self.mains, *parts}):
            homes = shared | dict.fromkeys(self.functions(path), path)
            names = [name for body in self.functions(path).values() for name in syntax.registered(body, homes)]
            once = (name for name in names if names.count(name) == 1)
            found[path] = {name: homes[name] for name in once if not self._runs_cases(homes[name], name, homes)}
        return {path: cases for path, cases in found.items() if cases}

    def functions(self, path: str) -> dict[str, list[str]]:
        if path not in self._functions:
            self._functions[path] = syntax.functions(self._snapshot.read(path))
        return self._functions[path]

    def _runs_cases(self, home: str, name: str, known: dict[str, str]) -> bool:
        return bool(syntax.registered(self.functions(home)[name], known.keys() | self.functions(home)))

    @cached_property
    def _units(self) -> list[str]:
        paths = (path for path in self._snapshot.paths if path.endswith(layout.UNITS) and role_of(path) is Role.TEST)
        return [path for path in paths if not (layout.is_foreign(path) or _NO_TEST.search(path))]
