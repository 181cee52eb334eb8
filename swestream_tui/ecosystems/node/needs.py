"""Manifests that hold only what decides an install."""

import posixpath
import re
from collections.abc import Collection, Iterable

from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.node import layout, packages, syntax
from swestream_tui.ecosystems.node.imports import package_of
from swestream_tui.ecosystems.node.packages import Json, Package

_KEPT = ("name", "peerDependencies", "peerDependenciesMeta", "dependenciesMeta", "overrides", "resolutions", "pnpm")
_TOOLS = re.compile(
    r".*(eslint|tslint|oxlint|stylelint|prettier|commitlint|markdownlint|semantic-release|karma|size-limit|typedoc"
    r"|conventional-changelog|coveralls|codecov|docusaurus|vitepress|vuepress|storybook|changesets|biomejs|cspell"
    r"|arethetypeswrong|sauce|browserstack|commitizen).*|@vitest/(coverage-.*|ui)"
    r"|xo|standard|semistandard|neostandard|jshint|jscs|husky|lint-staged|pre-commit|pretty-quick|simple-git-hooks"
    r"|lefthook|nyc|c8|istanbul|tsd|dtslint|flow-bin|np|release-it|standard-version|auto-changelog|bumpp|publint"
    r"|knip|jsdoc|documentation|gh-pages|cypress|(import|gzip)-size(-cli)?|bundlesize|zuul|airtap|testling|nodemon"
    r"|[\w-]*lint|evalmd|[\w-]*publish[\w-]*|npmignore"
)
"""They lint, publish, measure or drive browsers, and are most of a typical install."""
_BUILT_IN = {
    "assert",
    "buffer",
    "events",
    "path",
    "process",
    "punycode",
    "querystring",
    "string_decoder",
    "url",
    "util",
}
"""Modules of Node.js whose names are also those of common packages."""
_ADDRESS = re.compile(r"(git[\w+]*|bitbucket|gist|https?):|\w[\w.-]*/[\w.-]+(#|$)")
"""Such a package may have moved or gone since."""
_OTHER_BROWSERS = re.compile(r"(?<!chrome)-launcher$")
_BUILD_TOOLS = re.compile(
    r"(rollup|rolldown|webpack|gulp|grunt|tsup|tsdown|microbundle|unbuild|browserify|uglify|terser)(-.*)?|@rollup/.*"
    r"|(del|cpy)-cli|cpx2?|lerna|turbo|nx|npm-run-all2?|@babel/cli|@browserify/.*|[\w-]+ify|bundle-[\w-]+"
)


def manifests(root: Package, base: Package, unused: set[str], idle: Collection[Package] = ()) -> dict[str, Json]:
    """By folder. They ask for what either side of the change does, since the tests run on both.

    The packages in `idle` ask only for what their settings import, which a runner reads if they are its projects.
    """
    found = {}
    for member in root.members:
        earlier, own = Package(base.snapshot, member.folder), member.strings(*packages.GROUPS)
        manifest = {key: member.manifest[key] for key in _KEPT if key in member.manifest}
        spared = own.keys() - _imported_by_settings(member) if member in idle else set()
        if member in idle:
            manifest = {key: value for key, value in manifest.items() if key == "name"}
        for group in packages.GROUPS:
            dropped = {name: at for name, at in earlier.strings(group).items() if name not in own}
            wanted = member.strings(group) | (dropped if group != "devDependencies" else {})
            spare = spared | (unused if group == "devDependencies" else set())
            if kept := {name: wanted[name] for name in sorted(wanted) if name not in spare and name != member.name}:
                manifest[group] = kept
        if len(root.members) > 1:
            manifest |= {key: member.manifest[key] for key in ("version", "workspaces") if key in member.manifest}
            manifest |= {"private": True} if member is root else {}
        found[posixpath.relpath(member.folder, root.folder) if member is not root else ""] = manifest
    return found


def _imported_by_settings(package: Package) -> set[str]:
    texts = (
        package.text(f"{name}.config{suffix}") for name in ("vitest", "vite", "jest") for suffix in layout.LANGUAGES
    )
    return {package_of(name) for text in texts if text for name in syntax.imports(text)}


def undeclared(root: Package, imported: Iterable[str], locked: dict[str, str]) -> dict[str, str]:
    """The imported packages that only came with some other package, which may be a tool that is left out."""
    declared = {name for member in root.members for name in (member.name, *member.strings(*packages.GROUPS))}
    return {name: locked[name] for name in sorted(set(imported) - declared - _BUILT_IN) if name in locked}


def for_karma(root: Package, settings: str) -> set[str]:
    """Karma with its plug-ins, the bundlers that those drive, and any package that its settings name."""
    declared = {name for member in root.members for name in member.strings("devDependencies")}
    plugins = {name for name in declared if "karma" in name and not _OTHER_BROWSERS.search(name)}
    words = {package_of(name) for name in re.findall(r"""["'`]([@\w./-]+)["'`]""", settings)}
    bundlers = {word for name in plugins for word in name.split("-")} | {name for name in declared if name in words}
    return plugins | (declared & bundlers)


def unused(root: Package, built: bool) -> set[str]:
    """The development tools, and the packages from outside the registry, that neither the source nor tests import."""
    declared = {name: at for member in root.members for name, at in member.strings("devDependencies").items()}
    tools = {name for name in declared if _TOOLS.fullmatch(name) or (not built and _BUILD_TOOLS.fullmatch(name))}
    tools |= {name for name, at in declared.items() if _ADDRESS.match(at)}
    for member in root.members:
        tools -= {member.name, *member.strings("peerDependencies")}
    pattern = "|".join(re.sub(r"[^\w@/-]", ".", name) for name in sorted(tools))
    for path in root.snapshot.search(f"(from|require|import)[ (]*[\"']({pattern})[\"'/]") if tools else ():
        if _runs_in_tests(path, built):
            tools -= set(map(package_of, syntax.imports(root.snapshot.read(path))))
    return tools


def _runs_in_tests(path: str, built: bool) -> bool:
    if not layout.is_code(path) or re.search(r"(^|/)(\.|docs?/|website/|examples?/|(eslint|karma)\.)|test-d\b", path):
        return False
    return built or not (layout.role(path) is Role.OTHER or path.startswith("build"))
