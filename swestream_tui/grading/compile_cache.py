"""What a candidate's test runs have compiled, so that its later runs need not compile the same code again.

It holds the fixed code. So it lives only in the engine's memory, and reaches no image, no solver and no grade.
"""

from collections.abc import Hashable
from dataclasses import dataclass

MOST_BYTES = 32 * 2**20


@dataclass
class CompileCache:
    parts: tuple[bytes, ...] = ()
    """What each run added, as sandboxes/grader/compiled.py packed it. Only that script unpacks them."""

    def add(self, *parts: bytes) -> None:
        """Keeps them if there is room."""
        if sum(map(len, self.parts + parts)) <= MOST_BYTES:
            self.parts += tuple(filter(None, parts))


class CompileCaches:
    """The caches that were used most lately."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._caches: dict[Hashable, CompileCache] = {}

    def of(self, key: Hashable, start: tuple[bytes, ...] = ()) -> CompileCache:
        """A cache that is new begins with the parts of `start`."""
        cache = self._caches[key] = self._caches.pop(key, CompileCache(start))
        if len(self._caches) > self._most:
            del self._caches[next(iter(self._caches))]
        return cache
