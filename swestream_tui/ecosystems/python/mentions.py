"""Whether some code names a package, which it does by the name under which the package is imported."""

import re
from collections.abc import Iterable

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.roles import role_of

_IMPORT = r"(?m)^ *(?:import|from) \w+"
_MODULES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "biopython": "bio",
    "msgpack-python": "msgpack",
    "opencv-python-headless": "cv2",
    "pillow": "pil",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
    "scitools-iris": "iris",
}


def is_named(package: str, code: str) -> bool:
    """Names such as `requires_dask` count too."""
    return bool(re.search(f"(?<![a-z0-9])({'|'.join(_modules(package))})(?![a-z0-9])", code, re.IGNORECASE))


def is_imported(package: str, code: str) -> bool:
    return bool(re.search(rf"""(?im)(^\s*(import|from) |importorskip\(["'])({"|".join(_modules(package))})\b""", code))


def imports(snapshot: Snapshot) -> str:
    """The import statements of all of a repository's Python code."""
    return _found(_IMPORT, snapshot, snapshot.paths)


def optional_imports(snapshot: Snapshot) -> str:
    """The import statements, and the calls of `importorskip`, of the test files that can do without some package."""
    found = snapshot.search("importorskip|except .*(Import|ModuleNotFound)Error")
    tests = (path for path in found if role_of(path) is Role.TEST)
    return _found(rf"""{_IMPORT}|importorskip\(["']\w+""", snapshot, tests)


def _found(pattern: str, snapshot: Snapshot, paths: Iterable[str]) -> str:
    texts = (snapshot.read(path) for path in paths if path.endswith(".py"))
    return "\n".join({line for text in texts for line in re.findall(pattern, text)})


def _modules(package: str) -> set[str]:
    short = re.sub(r"^python-|^py(?=\w{4})|-python$", "", package)
    return {name.replace("-", "_") for name in (package, short, _MODULES.get(package, package))}
