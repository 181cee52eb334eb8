"""Telling early that a repository is in a language that no ecosystem handles."""

import posixpath
from collections import Counter
from collections.abc import Sequence

from swestream_tui import ecosystems
from swestream_tui.domain.change import Role
from swestream_tui.domain.errors import InputError
from swestream_tui.ecosystems.roles import language_of, role_of

_OTHERS = {
    **{".rb": "Ruby", ".php": "PHP", ".cs": "C#", ".kt": "Kotlin", ".swift": "Swift"},
    **{".scala": "Scala", ".hs": "Haskell", ".ex": "Elixir", ".erl": "Erlang", ".dart": "Dart", ".lua": "Lua"},
    **{".pm": "Perl", ".r": "R", ".jl": "Julia", ".zig": "Zig", ".ml": "OCaml", ".clj": "Clojure", ".sh": "shell"},
}


def require_supported(name: str, paths: Sequence[str]) -> None:
    """A helper script does not make a Ruby project a Python one, but bindings with their own tests do."""
    roles = Counter(role_of(path) for path in paths if language_of(path))
    others = Counter(_OTHERS.get(posixpath.splitext(path)[1].lower()) for path in paths if not language_of(path))
    del others[None]
    other, files = next(iter(others.most_common(1)), ("", 0))
    if roles[Role.SOURCE] and (roles[Role.TEST] or roles[Role.SOURCE] >= files):
        return
    supported = ", ".join(sorted(set(ecosystems.languages().values())))
    problem = f"is written in {other}, which is not supported yet" if other else "has no source in a supported language"
    raise InputError(f"{name} {problem}. The supported languages are {supported}.")
