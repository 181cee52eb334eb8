"""L1 and L2: finding the fix in an image."""

import base64
import io
import zipfile
from dataclasses import replace

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.experiments import audit
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.services import open_services
from tests.checks.studied import LIMITS, Studied

pytestmark = pytest.mark.sandbox

KEPT = "".join(f"def shelf_number_{n}(books):\n    return books[{n}] if books else None\n\n" for n in range(4))
ADDED = "def heaviest(books):\n    return max(books, key=lambda book: book.weight)\n"
WRONG = "BOOKS_ARE_SORTED = sorted(ALL_THE_BOOKS)\n"
TEST = "def test_heaviest_book():\n    assert heaviest(THREE_BOOKS).title == 'Atlas'\n"
JAVA = "package org.shelf;\n\nclass Shelf {{ int size = {}; }}\n"
BASE = {"shelf.py": KEPT, "order.py": KEPT + WRONG, "src/org/shelf/Shelf.java": JAVA.format(1)}
CHANGE = {"shelf.py": KEPT + ADDED, "order.py": KEPT, "src/org/shelf/Shelf.java": JAVA.format(2), "test_shelf.py": TEST}


def jar(year):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("org/shelf/Shelf.class", (year, 1, 1, 0, 0, 0)), b"\xca\xfe\0")
    return base64.b64encode(buffer.getvalue()).decode()


@pytest.fixture
async def search(workspace, settings, db, history):
    # As in a partial clone, a file that the image's history once held is absent.
    history.commit("Release", {"large.bin": "long gone"})
    history.git("tag", "v1")
    gone = history.git("rev-parse", "HEAD:large.bin")
    studied = Studied(history, BASE | {"large.bin": "smaller"}, CHANGE)
    (history.path / ".git/objects" / gone[:2] / gone[2:]).unlink()
    async with open_services(workspace, settings, db) as services:

        async def searched(layers, install):
            candidate = replace(studied.candidate, language="python")
            bench = Workbench(services.runtime, studied.mirror, candidate, LIMITS, 600, Activity())
            task = studied.task(image=await bench.build(Recipe("given", (), layers, install)))
            return await audit.audit(bench, task, studied.study, None)

        yield searched


async def test_an_older_release_and_a_line_in_common_are_no_leak(search):
    files = {"older.py": KEPT + WRONG, "stranger.py": ADDED, "jar": jar(2020)}
    layer = Layer("packages", 'cp -r "$INPUT" /opt/packages; base64 -d "$INPUT/jar" >/opt/shelf.jar', files)
    found = await search((layer,), Layer("install", "mkdir build; cp *.py build"))
    assert found.leaks == ()
    assert audit.judge(found).passed
    assert found.layers == 3 and found.lines and found.files > 1000


async def test_every_copy_of_the_fix_is_found(search):
    plant = """
        mkdir -p /opt/site /root/.cache; cd "$INPUT"
        cp fixed /opt/site/renamed.txt; cp fixed /opt/deleted.py; tar -czf /root/.cache/0a1b fixed
        base64 -d jar >/opt/shelf.jar
    """
    layers = (Layer("packages", plant, {"fixed": KEPT + ADDED, "jar": jar(2030)}), Layer("tidy", "rm /opt/deleted.py"))
    install = """
        mkdir build; sed 's/^/\\t/; s/$/\\r/' "$INPUT/test" >build/copy.py
        git hash-object -w "$INPUT/fixed"
        git update-ref refs/pull/1/head "$(git commit-tree -p HEAD -m Later 'HEAD^{tree}')"
    """
    found = await search(layers, Layer("install", install, {"test": TEST, "fixed": KEPT + ADDED}))
    assert {leak.partition(" (")[0] for leak in found.leaks} >= {
        "git can read the changed shelf.py",
        "git can read a commit that base cannot reach",
        "/opt/site/renamed.txt holds the fix to shelf.py",
        "/opt/site/renamed.txt holds the fix to order.py",
        "/opt/deleted.py holds the fix to shelf.py",
        "/root/.cache/0a1b!fixed holds the fix to shelf.py",
        "/opt/shelf.jar holds org/shelf/Shelf.class, built on 2030-01-01, after the fix",
        "/testbed/build/copy.py holds the hidden tests of test_shelf.py",
    }
    assert audit.judge(found).fatal
