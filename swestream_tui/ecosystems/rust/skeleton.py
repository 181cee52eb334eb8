"""A workspace without its code: all that Cargo needs to download and compile the dependencies."""

import json

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.rust.cargo import DEPENDENCY_TABLES, Manifest, Table, read_toml

_KEPT = (*DEPENDENCY_TABLES, "target", "features", "workspace", "patch", "replace", "profile")
_KEPT_OF_PACKAGE = ("name", "version", "edition", "resolver", "workspace", "rust-version")
_KEPT_OF_CONFIG = ("build", "target", "env", "profile")


def described(workspace: Manifest, locked_by: Snapshot | None) -> str:
    """The files as JSON, for `sandboxes/rust/skeleton.py`. The lock file is that of `locked_by`, if it has one."""
    files: dict[str, Table | str] = {}
    for manifest in workspace.reach:
        files[manifest.path] = _bare(manifest)
        if manifest.name:
            files[manifest.file("src/lib.rs")] = ""
            files[manifest.file("build.rs")] = "fn main() {}"
    for path in map(workspace.file, (".cargo/config", ".cargo/config.toml")):
        if config := _only(read_toml(workspace.snapshot, path), _KEPT_OF_CONFIG):
            files[path] = config
    if lock := locked_by and locked_by.read(workspace.file("Cargo.lock")):
        files[workspace.file("Cargo.lock")] = lock
    return json.dumps({"workspace": workspace.folder, "files": files}, sort_keys=True, default=str)


def _bare(manifest: Manifest) -> Table:
    """Without what has no bearing on the dependencies, so that more commits share a layer."""
    table = _only(manifest.table, _KEPT)
    if "workspace" in table:
        table["workspace"] = {
            key: value for key, value in table["workspace"].items() if key not in ("lints", "metadata")
        }
    if manifest.name:
        table["package"] = _only(manifest.table["package"], _KEPT_OF_PACKAGE)
        table["lib"] = _only(manifest.table.get("lib", {}), ("proc-macro", "proc_macro"))
    return table


def _only(table: Table, keys: tuple[str, ...]) -> Table:
    return {key: table[key] for key in keys if key in table}
