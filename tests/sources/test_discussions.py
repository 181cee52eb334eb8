"""What GitHub adds to a change."""

from dataclasses import replace

import pytest

from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.task import Dossier, Statement
from swestream_tui.sources.github.links import links_in
from swestream_tui.store import candidates
from tests.sources.rig import fix
from tests.support.history import History


async def texts(rig, title, kind="issue"):
    """The original passages of that kind, and those that are only context."""
    passages = await rig.discussion((await rig.read("acme/calc"))[title])
    chosen = [each for each in passages if each.kind == kind]
    return tuple([each.text for each in chosen if each.original is original] for original in (True, False))


@pytest.mark.parametrize("style", ["merge", "squash", "rebase"])
async def test_merge_squash_and_rebase_give_the_same_change(hosted, project, rig, style):
    hosted.land("Add a", fix("a", 1), fix("a", 2), style=style, meanwhile=fix("other"))
    project.commit("Add b", fix("b"))

    found = await rig.read("acme/calc")

    assert await rig.kept() == ["Add b", "Add a", "Move on"]
    assert (found["Add a"].id, found["Add a"].base_commit) == ("acme__calc-1", found["Move on"].merge_commit)
    change = rig.change(found["Add a"])
    assert {file.path for file in change.files} == fix("a").keys()
    assert "+a = 2\n" in change.fix and "a = 1" not in change.fix


async def test_a_rebased_series_stays_whole_across_batches_and_when_read_again_without_github(
    hosted, project, rig, monkeypatch
):
    monkeypatch.setattr("swestream_tui.intake.reader._BATCH", 2)
    hosted.land("Add a", *(fix("a", value) for value in range(5)), style="rebase")
    hosted.land("Add b", fix("b"), style="rebase")
    first = await rig.read("acme/calc")
    monkeypatch.delenv("GITHUB_TOKEN")

    assert list(first) == ["Add b", "Add a", "Start"]
    assert first["Add a"].base_commit == first["Start"].merge_commit
    assert await rig.read("acme/calc") == first


async def test_each_link_is_resolved_in_its_own_repository(github, hosted, rig, tmp_path):
    other = github.host("else/where", History(tmp_path / "other"))
    first, second = hosted.issue("One", "our first"), hosted.issue("Two", "our second")
    other.issue("Theirs", "their first")
    hosted.land("Add a", fix("a"), body="Fixes #1 and #2. See else/where#1, gone/away#3, #99.", closes=[first, second])

    assert await texts(rig, "Add a") == (["our first", "our second"], ["their first"])


async def test_an_issue_counts_as_it_stood_before_the_first_fix_commit(hosted, rig):
    issue = hosted.issue("It is broken", "as posted")
    issue.edit("with an example")
    issue.comment("me too")
    issue.comment("This issue is stale.", author="Bot")
    hosted.land("Add a", fix("a"), closes=[issue])
    issue.edit("solved by a = 1")
    issue.rename("Set a to 1")
    issue.comment("thanks for a = 1")

    passages = await rig.discussion((await rig.read("acme/calc"))["Add a"])

    assert [(each.title, each.text, each.original) for each in passages if each.kind == "issue"] == [
        ("It is broken", "with an example", True),
        ("Set a to 1", "solved by a = 1", False),
    ]
    assert await texts(rig, "Add a", "comment") == (["me too"], ["thanks for a = 1"])


async def test_text_that_cannot_be_shown_to_be_older_than_the_fix_is_only_context(hosted, project, rig):
    erased = hosted.issue("Erased", "as posted")
    pull = hosted.pull("Add a", "Fixes #3", closes=[erased])
    late = hosted.issue("Late", "written with the fix in hand")
    hosted.mark_merged(pull, project.commit("Add a (#2)", fix("a")))
    late.close()
    erased.edit("rewritten", erase_history=True)

    assert await texts(rig, "Add a") == ([], ["rewritten", "written with the fix in hand"])


async def test_a_commit_message_closes_only_an_issue_that_was_open_and_is_now_closed(hosted, project, rig):
    earlier, _, right = (hosted.issue("Issue", text) for text in ("closed long ago", "still open", "the right one"))
    earlier.close()
    project.commit("Add a\n\nFixes #1, #2 and #3", fix("a"))
    right.close()

    assert await texts(rig, "Add a") == (["the right one"], ["closed long ago", "still open"])


async def test_no_comment_of_a_long_thread_is_cut(hosted, rig):
    issue = hosted.issue("Popular")
    for number in range(205):
        issue.comment(str(number))
    hosted.land("Add a", fix("a"), closes=[issue])

    assert await texts(rig, "Add a", "comment") == ([str(number) for number in range(205)], [])


async def test_a_diff_of_over_300_files_comes_whole_from_git(hosted, rig):
    hosted.land("Add a", fix("a") | {f"tests/data/{number}.txt": "case\n" for number in range(310)})

    assert len(rig.change((await rig.read("acme/calc"))["Add a"]).files) == 312


async def test_a_clone_is_enriched_on_request_and_a_held_statement_is_made_again(github, hosted, project, rig, db):
    hosted.land("Add a", fix("a"), closes=[hosted.issue("No a", "the issue")])
    project.git("remote", "add", "origin", f"{github.url}/acme/calc.git")
    plain = (await rig.read(project.path))["Add a"]
    assert not github.queries
    async with db.transaction() as tx:
        await candidates.save(tx, [replace(plain, stage=StageName.REVIEW, state=State.HELD, validated=True)])
        await candidates.save_dossier(
            tx, plain.id, Dossier(change=rig.change(plain), statement=Statement("Add a", "commit", ""))
        )

    enriched = (await rig.read(project.path, github=True))["Add a"]

    dossier = await candidates.dossier(db, plain.id)
    assert (enriched.stage, enriched.state, enriched.validated) == (StageName.DESCRIBE, State.WAITING, True)
    assert (dossier.change.passages[0].text, dossier.statement) == ("the issue", None)
    assert not github.fetches


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("Fixes #1, #2 and acme/lib#3; see #4", {("a/b", 1): 1, ("a/b", 2): 1, ("acme/lib", 3): 1, ("a/b", 4): 0}),
        ("closes: https://github.com/Acme/Lib/issues/7", {("acme/lib", 7): 1}),
        ("Resolves GH-8", {("a/b", 8): 1}),
        ("This does not fix #1, and partially fixes #2", {("a/b", 1): 0, ("a/b", 2): 0}),
        ("<!-- Write: fixes #123 -->\n```\nfixes #5\n```\n`#6` &#39; page#7", {}),
        ("Fixes https://tracker.example/a/b/issues/7", {}),
    ],
)
def test_links_in_a_text(text, links):
    assert links_in(text, "a/b", "github.com") == links
