"""GitHub's limits, refusals and absences."""

import base64
import socket
import time

import pytest

from swestream_tui.domain.errors import Fatal
from swestream_tui.settings.sources import GitHubSettings
from tests.sources.rig import START, fix, until
from tests.support.bulk import land_many
from tests.support.github import TOKEN, refusal, secondary_limit
from tests.support.history import History
from tests.support.model import Raw


def host_another(github, tmp_path):
    """A second repository with a change of the same title, and no commit in common."""
    other = History(tmp_path / "other", start="2023-01-01")
    other.commit("Start", START)
    github.host("acme/twin", other).land("Add a", fix("a"))


def at_query(github, number, reply):
    github.intercept = lambda query: reply if len(github.queries) == number else None


async def test_100_pull_requests_take_at_most_5_requests(github, hosted, rig):
    land_many(hosted.history, 100, hosted)

    found = await rig.read("acme/calc")

    assert len(await rig.kept()) == 100
    assert all([(await rig.discussion(each))[0].kind == "issue" for each in found.values() if each.number])
    assert len(github.queries) <= 5


@pytest.mark.parametrize(
    "limit",
    [
        secondary_limit(),
        Raw(200, {"errors": [{"type": "RATE_LIMITED"}]}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}),
        Raw(200, {"errors": [{"message": "You have exceeded a secondary rate limit."}]}, {"Retry-After": 1}),
    ],
)
async def test_a_rate_limit_is_waited_out(github, hosted, rig, limit):
    hosted.land("Add a", fix("a"), closes=[hosted.issue("No a")])
    at_query(github, 3, limit)

    found = await rig.read("acme/calc")

    assert (await rig.discussion(found["Add a"]))[0].title == "No a"
    assert github.queries[2] == github.queries[3]
    assert await rig.said("rate limit is reached; waiting until")


async def test_a_limit_in_mid_listing_shows_holds_up_no_clone_and_a_restart_resumes(
    github, hosted, rig, monkeypatch, tmp_path
):
    monkeypatch.setattr("swestream_tui.intake.reader._BATCH", 5)
    land_many(hosted.history, 12, hosted)
    hosted.history.git("clone", "-q", ".", str(tmp_path / "clone"))
    at_query(github, 4, secondary_limit(3600))
    await rig.add("acme/calc")

    async with rig.reading() as intake:
        await until(lambda: rig.said("rate limit"))
        early = await rig.all()
        await rig.add(tmp_path / "clone")
        await until(lambda: rig.said("local/clone: looked at"))
        assert "rate limit is reached; waiting until" in intake.doing
    github.queries.clear()
    github.intercept = lambda query: None
    await rig.read()

    assert 0 < len(early) < 12
    assert not [each for each in early if each.merge_commit in "".join(github.queries)]
    assert len([each for each in await rig.all() if each.repo == "acme/calc" and each.number]) == 12


@pytest.mark.parametrize(
    "failure",
    [
        Raw(502, b"<html>"),
        Raw(200, {"errors": [{"message": "Timeout on validation of query", "extensions": {"code": "timeout"}}]}),
        Raw(200, {"data": None, "errors": [{"message": "We could not respond to your request in time."}]}),
    ],
    ids=["502", "p8 validation", "p8 untyped"],
)
async def test_a_query_that_times_out_is_asked_in_smaller_parts(github, hosted, rig, failure):
    land_many(hosted.history, 6, hosted)
    github.intercept = lambda query: failure if query.count("repository(") > 4 else None

    found = await rig.read("acme/calc")

    assert all([await rig.discussion(each) for each in found.values() if each.number])
    assert not await rig.said("git alone")


async def test_a_renamed_repository_is_one_under_both_names(github, hosted, rig):
    hosted.land("Add a", fix("a"), body="Fixes #1", closes=[hosted.issue("No a")])
    github.rename(hosted, "newco/abacus")

    found = await rig.read("acme/calc", "NewCo/Abacus")

    assert len(await rig.all()) == 2
    assert found["Add a"].id == "newco__abacus-2"
    assert [each.kind for each in await rig.discussion(found["Add a"])] == ["issue", "pull_request"]


async def test_a_private_repository_is_read_and_the_token_is_stored_nowhere(hosted, rig, workspace):
    hosted.private = True
    hosted.land("Add a", fix("a"))

    await rig.read("acme/calc")

    assert await rig.kept() == ["Add a"]
    stored = b"".join(file.read_bytes() for file in workspace.path.rglob("*") if file.is_file())
    assert TOKEN.encode() not in stored
    assert base64.b64encode(f"x-access-token:{TOKEN}".encode()) not in stored


@pytest.mark.parametrize("token", [TOKEN, ""])
async def test_a_missing_repository_is_named_and_the_rest_go_on(hosted, rig, monkeypatch, workspace, token):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    hosted.land("Add a", fix("a"))

    await rig.read("acme/typo", "acme/calc")

    [failure] = rig.failures
    assert "acme/typo" in failure and "or it is private" in failure
    assert await rig.kept() == ["Add a"]
    assert not workspace.mirror("acme/typo").exists()


async def test_a_clone_that_github_does_not_know_is_read_from_git_alone(github, project, rig):
    project.commit("Add a", fix("a"))
    project.git("remote", "add", "origin", f"{github.url}/acme/deleted")

    await rig.read(project.path, github=True)

    assert (await rig.kept(), rig.failures) == (["Add a"], [])
    assert await rig.said("GitHub has no repository acme/deleted")


async def test_a_bad_token_stops_the_run_and_loses_nothing(hosted, rig, monkeypatch):
    hosted.land("Add a", fix("a"))
    monkeypatch.setenv("GITHUB_TOKEN", "expired")
    with pytest.raises(Fatal, match="GitHub refuses the token"):
        await rig.read("acme/calc")
    monkeypatch.setenv("GITHUB_TOKEN", f"{TOKEN}\n")

    assert "Add a" in await rig.read()


async def test_the_token_may_come_from_gh(github, hosted, rig, monkeypatch, tmp_path):
    (tmp_path / "gh").write_text(f'#!/bin/sh\n[ "$*" = "auth token --hostname 127.0.0.1" ] && echo {TOKEN}\n')
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.delenv("GITHUB_TOKEN")
    hosted.private = True

    assert "Start" in await rig.read("acme/calc")


@pytest.mark.parametrize("lack", ["token", "api"])
async def test_with_no_token_or_no_api_it_says_so_once_and_goes_on(github, hosted, tmp_path, rig, monkeypatch, lack):
    hosted.land("Add a", fix("a"))
    host_another(github, tmp_path)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        if lack == "token":
            monkeypatch.delenv("GITHUB_TOKEN")
        else:
            rig.flags = [f"github.api_url=http://127.0.0.1:{deaf.getsockname()[1]}", "github.patience_minutes=0"]
        await rig.read("acme/calc", "acme/twin")

    assert await rig.kept() == ["Add a", "Add a"]
    assert len(await rig.said("from git alone")) == 1


async def test_text_that_the_token_may_not_read_is_reported(hosted, rig):
    def forbid(info):
        raise refusal("FORBIDDEN", "Resource not accessible by personal access token")

    issue = hosted.issue("Secret")
    issue.node["body"] = forbid
    hosted.land("Add a", fix("a"), closes=[issue])

    found = await rig.read("acme/calc")

    assert [each.kind for each in await rig.discussion(found["Add a"])] == ["pull_request"]
    assert len(await rig.said("withholds some text from this token: Resource not accessible")) == 1


async def test_an_outage_of_the_api_or_of_git_is_waited_out(github, hosted, tmp_path, rig):
    hosted.land("Add a", fix("a"))
    host_another(github, tmp_path)

    def break_down(query):
        if '"twin"' in query and "nameWithOwner }" in query and github.fetches == ["acme/calc"]:
            github.git_failures = 1
        return Raw(503, b"") if len(github.queries) == 2 else None

    github.intercept = break_down
    await rig.read("acme/calc", "acme/twin")

    assert (await rig.kept(), rig.failures) == (["Add a", "Add a"], [])
    assert await rig.said("answers 503") and await rig.said("Trying again in 1 s")


async def test_a_pull_requests_url_gives_that_change_alone(github, hosted, rig):
    hosted.land("Add a", fix("a", 1), fix("a", 2), style="rebase")
    hosted.land("Add b", fix("b"))
    hosted.pull("Still open")

    found = await rig.read(f"{github.url}/acme/calc/pull/1/files", "acme/calc#3", "acme/calc#99")

    assert list(found) == ["Add a"]
    assert "+a = 2" in rig.change(found["Add a"]).fix and "new file" in rig.change(found["Add a"]).fix
    assert rig.failures == ["acme/calc#3 has not been merged.", "acme/calc has no pull request #99."]


async def test_a_pull_request_into_another_branch_is_fetched(hosted, project, rig):
    project.git("switch", "-qc", "1.x")
    hosted.mark_merged(hosted.pull("Backport a"), project.commit("Backport a (#1)", fix("a")))
    project.git("switch", "-q", "main")

    assert "+a = 1" in rig.change((await rig.read("acme/calc#1"))["Backport a"]).fix


async def test_without_the_api_a_pull_request_is_found_by_its_number_in_the_history(hosted, rig, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    hosted.land("Add a", fix("a"), style="merge")
    hosted.land("Add b", fix("b"))

    assert list(await rig.read("acme/calc#1", "acme/calc#9")) == ["Add a"]
    assert "names pull request #9" in rig.failures[0]


async def test_repositories_are_fetched_and_listed_only_as_their_work_is_needed(
    github, hosted, project, rig, db, monkeypatch
):
    monkeypatch.setattr("swestream_tui.intake.reader._BATCH", 5)
    land_many(project, 12, hosted)
    github.host("acme/twin", project)
    rig.flags = ["source.open_repos=1", "source.backlog=4"]
    await rig.add("acme/calc", "acme/twin")

    async with rig.reading() as intake:

        async def resting():
            return await rig.kept() and not intake.doing

        await until(resting)
        assert (github.fetches, len(await rig.kept())) == (["acme/calc"], 4)

        async def worked_off():
            async with db.transaction() as tx:
                await tx.run("UPDATE candidates SET state = 'held' WHERE state = 'waiting'")
            return intake.idle

        await until(worked_off)

    assert len(await rig.all()) == 26


async def test_watching_takes_up_new_merges(github, hosted, rig):
    hosted.land("Add a", fix("a"))
    rig.flags = ["source.watch_minutes=0.001"]
    await rig.add("acme/calc", watch=True, since=0, until=int(time.time()))

    async with rig.reading() as intake:
        await until(lambda: rig.said("looked at 2 new changes"))
        hosted.mark_merged(hosted.pull("Add b"), commit := hosted.history.commit("Add b", fix("b")))
        await until(lambda: rig.said("looked at 1 new change"))
        assert not intake.idle

    assert [each.merge_commit for each in await rig.all()][2:] == [commit]
    await rig.read("acme/calc")
    assert await rig.kept() == ["Add a", "Add b"]


@pytest.mark.parametrize(
    ("given", "endpoint"),
    [
        ({}, "https://api.github.com/graphql"),
        ({"url": "https://git.corp.example/"}, "https://git.corp.example/api/graphql"),
        ({"api_url": "https://git.corp.example/api/v3"}, "https://git.corp.example/api/graphql"),
        ({"api_url": "https://git.corp.example/api/graphql/"}, "https://git.corp.example/api/graphql"),
    ],
)
def test_the_apis_address(given, endpoint):
    assert GitHubSettings(**given).endpoint == endpoint


async def test_p9_a_repository_behind_an_ip_allow_list_is_read_from_git(github, hosted, rig):
    hosted.land("Add a", fix("a"))
    refused = {"type": "FORBIDDEN", "message": "the `acme` organization has an IP allow list enabled"}
    github.intercept = lambda query: Raw(200, {"data": {"repository": None}, "errors": [refused]})

    await rig.read("acme/calc")

    assert (await rig.kept(), rig.failures, len(github.queries)) == (["Add a"], [], 1)
    assert await rig.said("IP allow list")
