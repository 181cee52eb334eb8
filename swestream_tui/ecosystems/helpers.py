"""The scripts that a test plan takes into the sandbox."""

from swestream_tui import shipped

COMPILE_CACHE = "/var/tmp/swestream-compiled"
"""A plan's `compile_cache`, where the language's own tools have no place for one."""


def scripts(folder: str, *names: str) -> dict[str, str]:
    """These scripts of one folder of `sandboxes/` by name, with the shared modules that they import."""
    shared = {name: shipped.read(f"sandboxes/shared/{name}") for name in ("console.py", "subset.py")}
    return shared | {name: shipped.read(f"sandboxes/{folder}/{name}") for name in names}
