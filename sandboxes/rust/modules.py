"""Readies the modules of hidden tests for a run. All lines keep their numbers."""

import re

import canary
import regions


def without_other_tests(text, wanted):
    """Blanks the tests that the solution adds or the change removes. They may not compile beside the hidden ones."""
    for name, item in regions.test_items(regions.parse(text)).items():
        if name not in wanted and (item.holds_tests or (item.kind == "mod" and "test" in item.name)):
            text = text[: item.start] + re.sub(r"[^\n]", " ", text[item.start : item.end]) + text[item.end :]
    return text


def with_additions(text, home, edition):
    """Adds canaries to a module of tests, and the imports that it inherits from the fix."""
    code = canary.code(edition)
    if home["imports"]:  # Through a glob, they give way to whatever the module declares or imports by name.
        code += f" #[cfg(test)] mod {canary.NAME} {{ {' '.join(home['imports'])} }}"
        code += f" #[cfg(test)] use self::{canary.NAME}::*;"
    if not home["inline"]:
        return f"{text}\n{code}\n"
    for item, around in reversed(list(_modules(regions.parse(text), ()))):
        if item.body and [*around, item.name] == home["inline"]:
            text = text[: item.body[1]] + code + text[item.body[1] :]
    return text


def _modules(owner, around):
    for item in owner.children:
        if item.kind == "mod":
            yield item, around
        yield from _modules(item, (*around, item.name) if item.kind == "mod" else around)
