"""The project's package manager, and the files that it needs besides the manifests."""

import re
from dataclasses import dataclass

from swestream_tui.ecosystems.node import locks, packages
from swestream_tui.ecosystems.node.packages import Json, Package

_PNPM_BY_LOCK = {"5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8", "9.0": "10"}
_NODE_FOR_PNPM = {6: 12, 7: 14, 8: 16, 9: 18, 10: 18}
_LAYOUT_SETTING = re.compile(r"(?m)^\s*[\w\[\]-]*(hoist|peer|linker|workspace|resolution-mode)[\w\[\]-]*\s*=.*\n?")
"""The rest of an .npmrc names registries and tokens."""


@dataclass(frozen=True)
class Manager:
    name: str
    """npm, yarn, berry (Yarn 2 and later) or pnpm."""
    package: str = ""
    """What to install it from, unless it comes with Node.js."""
    least_node: int = 0
    options: str = ""
    no_scripts: str = "--ignore-scripts"


def manager(root: Package) -> Manager:
    name, _, version = str(root.manifest.get("packageManager", "")).partition("+")[0].partition("@")
    version = version if re.fullmatch(r"\d+\.[\w.-]+", version) else ""
    if (lock := root.text("pnpm-lock.yaml")) or name == "pnpm" or root.text("pnpm-workspace.yaml"):
        form = re.search(r"lockfileVersion: ['\"]?([\d.]+)", lock)
        version = (name == "pnpm" and version) or _PNPM_BY_LOCK.get(form[1] if form else "9.0", "6")
        return Manager("pnpm", f"pnpm@{version}", _NODE_FOR_PNPM.get(max(6, int(version.partition(".")[0])), 22))
    if form := re.search(r"__metadata:\s+version: (\d+)", root.text("yarn.lock")):
        major, node = (4, 18) if int(form[1]) > 6 else (3, 14)
        return Manager("berry", f"@yarnpkg/cli-dist@{major}", node, no_scripts="--mode=skip-build")
    lock = _npm_lock(root)
    if root.text("yarn.lock") and (name == "yarn" or not lock):
        return Manager("yarn", "yarn@1")
    if lock and "packages" not in packages.load(lock):
        # Such a lock file was made by an npm that installed no peers.
        return Manager("npm", options="--legacy-peer-deps")
    return Manager("npm", least_node=16 if lock or len(root.members) > 1 else 0, options="--force")


def files(found: Manager, root: Package, base: Package, manifests: dict[str, Json]) -> tuple[dict[str, str], bool]:
    """The lock file and settings to install with, and whether they settle every version."""
    texts, complete = {}, True
    if found.name == "npm":
        lock = locks.npm(text, manifests) if (text := _npm_lock(root)) else locks.Lock("", False)
        texts["package-lock.json"], complete = lock.text, lock.complete
    elif found.name == "yarn":
        texts["yarn.lock"] = locks.yarn([root.text("yarn.lock"), base.text("yarn.lock")], manifests)
    else:
        start = packages.join(root.folder, "_")[:-1]
        names = (path.removeprefix(start) for path in root.snapshot.paths if root.holds(path))
        patches = [name for name in names if re.fullmatch(r"(\.yarn/)?patches/[^/]+\.(patch|diff)", name)]
        own = ["yarn.lock"] if found.name == "berry" else ["pnpm-lock.yaml", "pnpm-workspace.yaml"]
        texts = {name: root.text(name) for name in own + patches}
    texts[".npmrc"] = "".join(setting[0] for setting in _LAYOUT_SETTING.finditer(root.text(".npmrc")))
    return {name: text for name, text in texts.items() if text}, complete


def hoisted(found: Manager, root: Package) -> dict[str, str]:
    """The locked version of each package that any file can import, whether or not a manifest asks for it."""
    return locks.npm_versions(_npm_lock(root)) if found.name == "npm" else {}


def _npm_lock(root: Package) -> str:
    return root.text("npm-shrinkwrap.json") or root.text("package-lock.json")
