"""A submodule's files come into a task's image only from a place that the user has chosen."""

import io
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from swestream_tui.sources import submodules
from swestream_tui.sources.clones import Clone
from swestream_tui.sources.mirror import Mirror
from tests.support.history import History


@pytest.fixture
def library(tmp_path):
    """Its later commit must not reach an image."""
    made = History(tmp_path / "served/library")
    made.pinned = made.commit("Start", {"a.h": "old", "t/b.h": "", ".gitattributes": "t export-ignore"})
    made.commit("Go on", {"a.h": "new"})
    made.git("update-server-info")
    return made


@pytest.fixture
def server(tmp_path):
    """The address of a git host on loopback, and the paths that it was asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


async def brought(history, library, url, source=None):
    """Why submodules are absent, and the files beside `.git`."""
    history.commit("Start", {".gitmodules": f'[submodule "kit"]\npath = deps/kit\nurl = {url}\n'})
    history.git("update-index", "--add", "--cacheinfo", f"160000,{library.pinned},deps/kit")
    history.git("commit", "-qm", "Add it")
    mirror, clone = Mirror(history.path.parent / "mirror"), Clone.at(history.path)
    clone.copy_to(mirror)
    submodules.note_source(mirror, source or str(history.path))
    absent = await submodules.bring(mirror, clone.head)
    with tarfile.open(fileobj=io.BytesIO(mirror.testbed(clone.head))) as archive:
        inside = [info for info in archive if info.isfile() and info.name.endswith(".h")]
        return absent, {info.name: archive.extractfile(info).read() for info in inside}


WHOLE = {}, {"deps/kit/a.h": b"old", "deps/kit/t/b.h": b""}


async def test_c5_a_clone_gives_the_submodule_that_it_has_checked_out(history, library, server):
    history.git("clone", "-q", "--bare", str(library.path), ".git/modules/kit")
    assert await brought(history, library, f"{server[0]}/library/.git") == WHOLE
    assert not server[1]


@pytest.mark.parametrize("url", ["{server}/library/.git", "{path}", "file://{path}", "../served/library"])
async def test_c5_a_clone_without_it_leads_nowhere_else(history, library, server, url):
    absent, files = await brought(history, library, url.format(server=server[0], path=library.path))
    assert absent == {"deps/kit": f"run `git submodule update --init --recursive` in {history.path}, then retry"}
    assert not files and not server[1]


@pytest.mark.parametrize("url", ["{server}/library/.git", "../library/.git"])
async def test_a_url_leads_to_its_own_host(history, library, server, url):
    assert await brought(history, library, url.format(server=server[0]), f"{server[0]}/project") == WHOLE


async def test_a_url_leads_to_no_other_host(history, library, server):
    source = server[0].replace("127.0.0.1", "localhost") + "/project"
    absent, files = await brought(history, library, f"{server[0]}/library/.git", source)
    assert "not on the repository's own host" in absent["deps/kit"]
    assert not files and not server[1]


async def test_the_users_own_rule_may_name_a_clone_of_it(history, library, server, monkeypatch):
    url = f"{server[0]}/elsewhere"
    for name, value in {"COUNT": "1", "KEY_0": f"url.{library.path}.insteadOf", "VALUE_0": url}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    assert await brought(history, library, url) == WHOLE
    assert not server[1]
