"""The manual covers every command, flag, setting and reason code, and its links lead somewhere."""

import importlib
import pkgutil
import re
from pathlib import Path

import pytest
import typer

from swestream_tui.cli import app, commands
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.reason import Reason
from swestream_tui.settings import known_keys
from swestream_tui.settings.model import AgentRole

ROOT = Path(__file__).parent.parent
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md", *MANUAL]
SHARED_FLAGS = {"--workspace", "-w", "--set", "--help", "-h"}
"""These are explained once, in the section on `swestream` itself."""


def spellings(option):
    return [*option.opts, *option.secondary_opts]


def prose(page):
    """A page without its blocks of code."""
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def real_flags():
    """The flags that each command shows in its help."""
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    group = typer.main.get_command(app)
    return {
        name: {flag for each in command.params if not each.hidden for flag in spellings(each) if flag.startswith("-")}
        for name, command in {"swestream": group, **group.commands}.items()
    }


def documented_flags():
    """The flags in the first column of each section's table in the command reference."""
    sections = re.findall(r"(?ms)^## `([\w-]+)`$(.*?)(?=^## |\Z)", prose(ROOT / "docs/commands.md"))
    return {
        name: {flag for cell in re.findall(r"(?m)^\|([^|]*)", text) for flag in re.findall(r"`(-[\w-]+)", cell)}
        for name, text in sections
    }


def as_documented(key):
    """Keys that repeat for each model or stage are explained once."""
    key = re.sub(rf"^(rollout\.model|model\.({'|'.join(AgentRole)}))\.", "model.", key)
    return re.sub(rf"^({'|'.join(StageName)})\.timeout_minutes$", "STAGE.timeout_minutes", key)


def test_the_reference_has_exactly_the_commands_and_flags_that_exist():
    real, documented = real_flags(), documented_flags()
    assert documented["swestream"] >= SHARED_FLAGS
    assert {name: flags - SHARED_FLAGS for name, flags in documented.items()} == {
        name: flags - SHARED_FLAGS for name, flags in real.items()
    }


def names_setting(text, key):
    """A page may give a key whole, or give its last part and name its `[section]`."""
    section, _, last = key.rpartition(".")
    return bool(re.search(rf"[`\[]{re.escape(key)}[`. ]", text)) or (f"`[{section}]`" in text and f"`{last}`" in text)


def test_every_setting_is_in_the_manual():
    texts = [page.read_text(encoding="utf-8") for page in MANUAL]
    keys = {as_documented(key) for key in known_keys()}
    assert sorted(key for key in keys if not any(names_setting(text, key) for text in texts)) == []


def test_every_reason_code_is_explained():
    page = prose(ROOT / "docs/pipeline.md")
    assert [code for code in Reason if code and f"`{code}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_and_anchors_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_files_that_the_developers_guide_names_exist():
    paths = re.findall(r"`([a-z_]+/[a-z_/.]*)`", prose(ROOT / "docs/development.md"))
    assert paths
    assert [path for path in paths if not ((ROOT / path).exists() or (ROOT / "swestream_tui" / path).exists())] == []
