"""The ladder of recipes. Dependencies are installed in /opt/project, from manifests alone, and linked to /testbed."""

import json
import shlex
from collections.abc import Iterator
from datetime import date, timedelta

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.domain.service import BROWSER, Service
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.node import karma, managers, needs, packages, plan, suite, version, workspaces
from swestream_tui.ecosystems.node.imports import Imports
from swestream_tui.ecosystems.node.invocation import Invocation
from swestream_tui.ecosystems.node.packages import Json, Package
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
            work, built, reports = plan.RunSteps({}, [], []), True, False  # An agent may yet find or write tests.
        # The suite needs Karma too, whichever runner the change's own tests have.
        karmas = [job for job in (*work.invocations, *suite.karmas(self._root)) if job.runner == "karma"]
        services = (BROWSER,) if karmas or any(job.in_browser for job in work.jobs) else ()
        # Before Node.js 20, node:test takes no reporter.
        best, second = version.majors(self._root, self._day, max(self._manager.least_node, 20 if reports else 0))
        quarter = date(self._day.year, self._day.month - (self._day.month - 1) % 3, 1)
        tomorrow = self._day + timedelta(days=1)
        link = Layer("link", _EXCLUDE + _CACHES + "bash /opt/project/link.sh")
        lean = self._shared(self._lean(work, karmas, built), quarter, scripts=False)
        full = self._shared(needs.manifests(self._root, self._base, set()), tomorrow, scripts=True)
        link, in_place = (_with_playwright(layer, work) for layer in (link, self._in_place(tomorrow)))
        yield self._recipe("node-lean", best, [lean], link, services)
        yield self._recipe("node-full", best, [full], link, services)
        yield self._recipe("node-in-place", second, [], in_place, services)

    def _recipe(
        self, name: str, major: int, layers: list[Layer], install: Layer, services: tuple[Service, ...]
    ) -> Recipe:
        if package := self._manager.package:
            layers.insert(0, Layer(self._manager.name, f"npm install --global --cache /tmp/npm {package}"))
        return Recipe(name, (f"nodejs={major}",), tuple(layers), install, _VERSIONS, services=services)

    def _lean(self, work: plan.RunSteps, karmas: list[Invocation], built: bool) -> dict[str, Json]:
        root, unused = self._root, needs.unused(self._root, built)
        if karmas:
            unused -= needs.for_karma(
                root, "\n".join(text for job in karmas for text in karma.texts(root, job).values())
            )
        manifests = needs.manifests(root, self._base, unused, workspaces.idle(self._subject, root))
        first = [path for job in karmas for path in karma.loaded_first(root, job)]
        imported = Imports(root).reach([*first, *work.files]).packages
        if more := needs.undeclared(root, imported, managers.hoisted(self._manager, root)):
            manifests[""]["devDependencies"] = manifests[""].get("devDependencies", {}) | more
        return manifests

    def _shared(self, manifests: dict[str, Json], day: date, scripts: bool) -> Layer:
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
        """Install scripts often download from hosts that are gone, and tests seldom need what they fetch.

        An old esbuild has no program at all until its script has run.
        """
        command = f"with_{self._manager.name} {self._manager.options}".strip()
        without = f"{command} {self._manager.no_scripts}"
        return (
            f"{command} || {{ {without}; run_scripts '(@[^/]+/)?[^/]+'; }}"
            if scripts
            else f"{without}\nrun_scripts esbuild"
        )


def _with_playwright(install: Layer, work: plan.RunSteps) -> Layer:
    """Lets vitest's browser mode find Chromium."""
    folders = sorted({job.folder for job in work.jobs if job.in_browser and job.runner == "vitest"})
    if not folders:
        return install
    steps = (
        f'cd {shlex.quote(packages.join("/testbed", folder))} && node "$INPUT/playwright.cjs"' for folder in folders
    )
    files = install.files | {"playwright.cjs": shipped.read("sandboxes/node/playwright.cjs")}
    return Layer(
        install.name, "\n".join([install.script, *steps]), files, {"PLAYWRIGHT_BROWSERS_PATH": "/opt/playwright"}
    )


def _script(values: dict[str, object], *steps: str) -> str:
    head = "".join(f"{key}={shlex.quote(str(value))}\n" for key, value in values.items())
    return head + shipped.read("sandboxes/node/install.sh") + "\n" + "\n".join(steps)
