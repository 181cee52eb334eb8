"""Choosing the features that a package's tests are built with, beyond its default ones.

`--all-features` would often not compile, since features may exclude each other or need a nightly compiler.
"""

import re
from collections.abc import Iterable, Iterator

from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.rust import items
from swestream_tui.ecosystems.rust.cargo import Manifest
from swestream_tui.ecosystems.rust.doctests import Doctest
from swestream_tui.ecosystems.rust.selection import Selection

_NEGATION = re.compile(r"\bnot\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_FEATURE = re.compile(r'\bfeature="([^"]+)"')
_UMBRELLA = "full"
"""By custom, the feature that turns on all the stable ones."""


def chosen(selection: Selection, package: Manifest, doctests: Iterable[Doctest]) -> list[str]:
    """Those that the changed tests and the changed code are conditional on."""
    texts = [text for each in doctests if each.is_touched for text in (*each.attributes, "".join(each.text.split()))]
    wanted = {_UMBRELLA}
    if package in selection.changed_packages:
        texts += _of_changed_code(selection, package)
        for crate in selection.crates(package):
            texts += [text for each in crate.touched.values() for text in each]
            wanted.update(crate.target.features if crate.touched else ())
    wanted.update(name for text in texts if "cfg" in text for name in _conditions(text))
    return sorted((wanted & package.features) - _nightly(package))


def _conditions(text: str) -> list[str]:
    return [] if text.startswith("cfg_attr(") else _FEATURE.findall(_NEGATION.sub("", text))


def _of_changed_code(selection: Selection, package: Manifest) -> Iterator[str]:
    """The attributes that govern each item of the package that the change adds or alters."""
    subject = selection.subject
    changed = {*subject.change.paths(Role.SOURCE), *subject.change.paths(Role.TEST)}
    for module in (each for crate in selection.crates(package) for each in crate.modules if each.file in changed):
        old = {tuple(chain[-1].code) for chain in items.descendants(items.parse(subject.base.read(module.file)))}
        for chain in module.members():
            if not chain[-1].children and tuple(chain[-1].code) not in old:
                yield from (*module.attributes, *(each for link in chain for each in link.attributes))


def _nightly(package: Manifest) -> set[str]:
    """The features under which the library turns on unstable parts of the language."""
    attributes = items.parse(package.snapshot.read(package.library)).attributes
    conditions = (each.partition(",feature(")[0] for each in attributes if ",feature(" in each)
    return {name for each in conditions if "doc" not in each for name in _FEATURE.findall(each)}
