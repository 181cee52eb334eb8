"""The ladder of recipes. Dependencies are installed in /opt/project, from manifests alone, and linked to /testbed."""

import json
import shlex
from collections.abc import Iterator
from datetime import date, timedelta

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.node import managers, needs, packages, plan, version
from swestream_tui.ecosystems.node.packages import Package
from swestream_tui.ecosystems.protocol import Unsupported

_FORTNIGHTS = 7
_EXCLUDE = "mkdir -p /testbed/.git/info\necho node_modules >>/testbed/.git/info/exclude\n"
_CACHES = """find /opt/project -name node_modules -prune | while read -r folder; do
    for cache in "$folder"/{.cache,.tmp,.vite,.vite-temp,.vitest}; do
        mkdir -p "$cache" && chmod -R a+rwX "$cache"
    done
done
"""
"""Runners keep caches among the installed packages, which the tests' user cannot otherwise write to."""
_SECOND_LINKS = """cd /testbed
mkdir /opt/installed
find . -name node_modules -prune -type d -print | while read -r folder; do
    [[ $(git ls-files -- "$folder") ]] || cp -al --parents "$folder" /opt/installed
done"""
"""With these, run.py undoes what a patch does to packages that are installed in /testbed."""
_VERSIONS = r"""echo "node $(node --version)"
find /opt/project /testbed -regextype egrep -regex '.*/node_modules/(@[^/]+/)?[^/]+/package.json' 2>/dev/null |
    node -e 'for (const file of require("fs").readFileSync(0, "utf8").split("\n")) try {
        const { name, version } = require(file);
        if (name) console.log(name + "@" + version);
    } catch (_) {}' | sort -u"""


class Ladder:
    def __init__(self, subject: ChangeInRepo) -> None:
        self._subject, self._day = subject, subject.date.date()
        self._root = packages.project(subject)
        self._base = Package(subject.base, self._root.folder)
        self._manager = managers.manager(self._root)

    def __iter__(self) -> Iterator[Recipe]:
        try:
            work = plan.work(self._subject, self._root)
            built, reports = bool(work.build), any(job.runner == "node:test" for job in work.jobs)
        except Unsupported:
            built, reports = True, False  # An agent may yet find or write tests.
        # Before Node.js 20, node:test takes no reporter.
        best, second = version.majors(self._root, self._day, max(self._manager.least_node, 20 if reports else 0))
        quarter = date(self._day.year, self._day.month - (self._day.month - 1) % 3, 1)
        tomorrow = self._day + timedelta(days=1)
        link = Layer("link", _EXCLUDE + _CACHES + "bash /opt/project/link.sh")
        lean = self._shared(needs.unused(self._root, built), quarter, scripts=False)
        yield self._recipe("node-lean", best, [lean], link)
        yield self._recipe("node-full", best, [self._shared(set(), tomorrow, scripts=True)], link)
        yield self._recipe("node-in-place", second, [], self._in_place(tomorrow))

    def _recipe(self, name: str, major: int, layers: list[Layer], install: Layer) -> Recipe:
        if package := self._manager.package:
            layers.insert(0, Layer(self._manager.name, f"npm install --global --cache /tmp/npm {package}"))
        return Recipe(name, (f"nodejs={major}",), tuple(layers), install, _VERSIONS)

    def _shared(self, unused: set[str], day: date, scripts: bool) -> Layer:
        manifests = needs.manifests(self._root, self._base, unused)
        files, settled = managers.files(self._manager, self._root, self._base, manifests)
        files |= {packages.join(folder, "package.json"): json.dumps(one, indent=2) for folder, one in manifests.items()}
        values: dict[str, object] = {
            "day": "" if settled else day,
            "later": 0 if scripts else _FORTNIGHTS,
            "root": packages.join("/testbed", self._root.folder),
            "name": self._root.name,
        }
        script = _script(values, "lay_out", self._install(scripts), "link_up")
        return Layer("dependencies", script, {f"project/{name}": text for name, text in files.items()})

    def _in_place(self, day: date) -> Layer:
        """The project's own install, with its scripts, for one that needs its source to install."""
        enter = f"cd {shlex.quote('./' + self._root.folder)}"
        steps = [enter, self._install(scripts=True), "git checkout -q -- /testbed", _SECOND_LINKS]
        new = self._root.strings(*packages.GROUPS).items() - self._base.strings(*packages.GROUPS).items()
        if new:
            manifest = self._base.manifest | {
                group: self._base.strings(group) | self._root.strings(group) for group in packages.GROUPS
            }
            steps.insert(1, 'cp "$INPUT/package.json" .')
        files = {"package.json": json.dumps(manifest)} if new else {}
        return Layer("install", _EXCLUDE + _script({"day": day}, *steps), files)

    def _install(self, scripts: bool) -> str:
        """Install scripts often download from hosts that are gone, and tests seldom need what they fetch."""
        command = f"with_{self._manager.name} {self._manager.options}".strip()
        without = f"{command} {self._manager.no_scripts}"
        return f"{command} || {without}" if scripts else without


def _script(values: dict[str, object], *steps: str) -> str:
    head = "".join(f"{key}={shlex.quote(str(value))}\n" for key, value in values.items())
    return head + shipped.read("sandboxes/node/install.sh") + "\n" + "\n".join(steps)
