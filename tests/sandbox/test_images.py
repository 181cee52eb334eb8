"""Building, sharing and removing images."""

import asyncio
import secrets
from dataclasses import replace

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import OutOfMemory, Trouble
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.engine import disk
from swestream_tui.sandbox.images import BuildFailed, Images
from swestream_tui.sandbox.outages import failing_index, faltering_host
from swestream_tui.sources.mirror import Mirror
from tests.support.podman import podman

pytestmark = pytest.mark.sandbox


def recipe_of(script, install="true", **layer):
    """Its layer is in no other test's image."""
    shared = Layer("dependencies", f"# {secrets.token_hex()}\n{script}", **layer)
    return Recipe("test", (), (shared,), Layer("project", install))


@pytest.fixture
async def build(services, history, limits):
    first = history.commit("Start", {"file.txt": "first\n"})

    async def build(recipe, commit=first, activity=None, images=services.runtime.images, **changed):
        mirror, given = Mirror(history.path / ".git"), replace(limits, **changed)
        return await images.build(recipe, commit, lambda: mirror.testbed(commit), given, activity or Activity())

    yield build
    await services.runtime.sandbox.settle()
    await disk.evict(services)


async def test_many_waiters_share_one_build_of_a_layer(build, history, run):
    recipe, activities = recipe_of("cat /proc/sys/kernel/random/uuid >/made"), [Activity() for _ in range(3)]
    commits = [history.commit("Change", {"file.txt": f"{number}\n"}) for number in range(3)]
    images = await asyncio.gather(*map(build, [recipe] * 3, commits, activities))
    seen = [(await run("cat file.txt /made", image=image)).output.split() for image in images]
    assert [text for text, _ in seen] == ["0", "1", "2"]
    assert len({made for _, made in seen}) == 1
    assert sum("building the dependencies layer" in activity.drain() for activity in activities) == 1


async def test_a_failed_layer_names_its_error_and_is_not_built_again_at_once(build):
    recipe, second = recipe_of("echo noise; echo 'error: no such package left-pad'; false"), Activity()
    for activity in (Activity(), second):
        with pytest.raises(BuildFailed, match="dependencies step failed: error: no such package left-pad"):
            await build(recipe, activity=activity)
    assert "building" not in second.drain()


async def test_a_build_has_limits_too(build):
    with pytest.raises(OutOfMemory):
        await build(recipe_of("python3 -c 'kept = b\"x\" * 2**28'"), memory=2**26)


async def test_the_hosts_proxy_reaches_a_build_but_not_its_image_or_log(build, base, run, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://someone:hush@127.0.0.1:9")
    text, activity = "$(id) `id` \"'{{ x }}", Activity()
    image = await build(recipe_of('echo "via $https_proxy"', env={"KEPT": text}), activity=activity)
    assert "via http://***@127.0.0.1:9" in activity.drain()
    inside = (await run('printf "%s\\n" "$KEPT"; env; cat /etc/profile.d/*; ls -R /run', image=image)).output
    assert inside.startswith(text + "\n")
    assert not any(trace in inside + podman("inspect", image) for trace in ("hush", "ca.pem"))


async def test_eviction_spares_what_another_workspace_built_or_builds_on(build, services, base, history, limits):
    recipe, theirs = recipe_of("true"), Images(services.runtime.sandbox, "bootstrap")
    ours = await build(recipe)
    foreign = await build(recipe, history.commit("Change", {"file.txt": "second\n"}), images=theirs)
    layer = await theirs.shared(recipe, limits, Activity())
    await services.runtime.sandbox.settle()
    assert (await disk.evict(services)).images == 1
    assert [await theirs.exists(image) for image in (ours, foreign, layer, base)] == [False, True, True, True]
    podman("rmi", foreign)
    assert (await disk.evict(services)).images == 1
    assert not await theirs.exists(layer)


@pytest.mark.parametrize("status", [401, pytest.param(403, marks=pytest.mark.optional)])
async def test_u3_an_index_that_refuses_access_is_our_trouble(build, base, monkeypatch, status):
    async def refuse(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.0 %d No\r\n\r\n" % status)
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1") as server:
        index = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"):
            monkeypatch.setenv(name, f"http://{index}/simple")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with pytest.raises(Trouble, match=f"the package index {index} refuses access"):
            await build(recipe_of("echo six | uv pip compile --no-cache -"))


@pytest.mark.parametrize(
    ("log", "problem"),
    [
        ("npm error 403 403 Forbidden - GET https://mirror.example/left-pad", "refuses access"),
        ("npm error request to https://mirror.example/a failed, reason: connect ECONNREFUSED", "cannot be reached"),
        ("go: a.example/b: reading https://mirror.example/b/@v/list: 401 Unauthorized", "refuses access"),
        ("Downloading https://mirror.example/a\nGET https://private.example/a: 401 Unauthorized", None),
        ("Could not resolve dependencies: a:b:jar:1 was not found in https://mirror.example/maven", None),
    ],
)
def test_u3_only_a_shared_index_is_blamed(monkeypatch, log, problem):
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", "https://me:hush@mirror.example/")
    assert failing_index(log) == (problem and f"the package index mirror.example {problem}")


def test_a_time_out_of_a_host_that_the_build_has_reached_is_our_trouble():
    log = "error sending request for url (https://files.example/a.whl)\n  cause: operation timed out"
    assert faltering_host(log, ["files.example"]) == "files.example answers only some of the time"
    assert faltering_host(log, ["index.example"]) is None
    assert faltering_host("GET https://files.example/a.whl: 404 Not Found", ["files.example"]) is None
