"""What people wrote about a change, and which of it stood there before the fix was begun."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from swestream_tui.domain.change import Passage, PassageKind
from swestream_tui.sources.github.client import Client, Json, in_repository, nodes, seconds
from swestream_tui.sources.github.links import links_in
from swestream_tui.sources.github.pulls import Link, Pull
from swestream_tui.sources.history import Landing

_MOST_CITED = 5
_MOST_CLOSED = 50
_TITLE = """title timelineItems(first: 100, itemTypes: [RENAMED_TITLE_EVENT]) {
    nodes { ... on RenamedTitleEvent { createdAt previousTitle } } }"""
_COMMENTS = """comments(first: 100, after: %s) {
    pageInfo { hasNextPage endCursor } nodes { body createdAt lastEditedAt isMinimized author { __typename } } }"""
_THREAD = f"""fragment Thread on IssueOrPullRequest {{
  __typename
  ... on Comment {{ body createdAt lastEditedAt userContentEdits(first: 25) {{ nodes {{ editedAt deletedAt diff }} }} }}
  ... on Issue {{ closedAt {_TITLE} {_COMMENTS % "null"} }}
  ... on PullRequest {{ {_TITLE} {_COMMENTS % "null"} }}
}}"""


@dataclass(frozen=True)
class _Topic:
    pull: Pull | None
    closed: list[Link]
    cited: list[Link]
    begun_at: int


async def discussions(
    client: Client, repo: str, changes: Sequence[tuple[Landing, Pull | None]]
) -> list[tuple[Passage, ...]]:
    topics = [_topic(landing, pull, repo, client.settings.host) for landing, pull in changes]
    whole = {link for topic in topics for link in (*topic.closed, *([topic.pull.link] if topic.pull else ()))}
    wanted = sorted(whole.union(*(topic.cited for topic in topics)))
    answers = await client.lookup([_field(link, "...Thread") for link in wanted], _THREAD, most=100)
    threads = {link: thread for link, answer in zip(wanted, answers, strict=True) if (thread := _inner(answer))}
    for link in whole & threads.keys():
        await _finish_comments(client, link, threads[link]["comments"])
    return [tuple(_passages(topic, threads)) for topic in topics]


def _topic(landing: Landing, pull: Pull | None, repo: str, host: str) -> _Topic:
    texts = [*((pull.title, pull.body) if pull else ()), *(commit.message for commit in landing.commits)]
    found = [pair for text in texts for pair in links_in(text, pull.link[0] if pull else repo, host).items()]
    closed = list(dict.fromkeys([*(pull.closes if pull else ()), *(link for link, closes in found if closes)]))
    cited = list(dict.fromkeys(link for link, _ in found if link not in closed and not (pull and link == pull.link)))
    times = [*(commit.authored_at for commit in landing.commits), *([pull.begun_at] if pull else ())]
    return _Topic(pull, closed[:_MOST_CLOSED], cited[:_MOST_CITED], min(times))


def _passages(topic: _Topic, threads: dict[Link, Json]) -> Iterator[Passage]:
    issues = {link: thread for link, thread in threads.items() if thread["__typename"] == "Issue"}
    solved = [link for link in topic.closed if link in issues and _is_solved(topic, link, issues[link]["closedAt"])]
    for issue in map(issues.__getitem__, solved):
        yield from _versions(PassageKind.ISSUE, issue, topic.begun_at)
        yield from _comments(issue, topic.begun_at)
    if topic.pull and (thread := threads.get(topic.pull.link)):
        yield from _versions(PassageKind.PULL_REQUEST, thread, topic.pull.merged_at)
        yield from _comments(thread, topic.begun_at)
    for issue in (issues[link] for link in (*topic.closed, *topic.cited) if link in issues and link not in solved):
        yield Passage(PassageKind.ISSUE, issue["body"], issue["title"], original=False)


def _is_solved(topic: _Topic, link: Link, closed_at: str | None) -> bool:
    """An issue that was closed earlier is another fix's. A bare claim on an open one may mean another tracker."""
    return seconds(closed_at) >= topic.begun_at if closed_at else bool(topic.pull and link in topic.pull.closes)


def _versions(kind: PassageKind, thread: Json, moment: int) -> Iterator[Passage]:
    """The text as it stood at that moment, if that can be known; then today's text, if it differs."""
    today = thread["body"], thread["title"]
    body = _body_at(thread, moment)
    renames = (event for event in nodes(thread["timelineItems"]) if seconds(event["createdAt"]) > moment)
    title = next((event["previousTitle"] for event in renames), thread["title"])
    if body is not None:
        yield Passage(kind, body, title)
    if (body, title) != today:
        yield Passage(kind, *today, original=False)


def _body_at(thread: Json, moment: int) -> str | None:
    if _is_settled(thread, moment):
        return str(thread["body"])
    # Despite its name, an edit's `diff` is the whole text after that edit. The first one is the text as it was posted.
    earlier = [edit for edit in nodes(thread["userContentEdits"]) if seconds(edit["editedAt"]) <= moment]
    edit = max(earlier, key=lambda edit: seconds(edit["editedAt"]), default=None)
    return edit["diff"] if edit and not edit["deletedAt"] else None


def _comments(thread: Json, moment: int) -> Iterator[Passage]:
    for comment in nodes(thread["comments"]):
        if not comment["isMinimized"] and (comment["author"] or {}).get("__typename") != "Bot":
            yield Passage(
                PassageKind.COMMENT, comment["body"], comment["createdAt"], original=_is_settled(comment, moment)
            )


def _is_settled(text: Json, moment: int) -> bool:
    return seconds(text["lastEditedAt"] or text["createdAt"]) <= moment


async def _finish_comments(client: Client, link: Link, comments: Json) -> None:
    while comments["pageInfo"]["hasNextPage"]:
        page = _COMMENTS % json.dumps(comments["pageInfo"]["endCursor"])
        data = await client.query(
            f"query {{ {_field(link, f'... on Issue {{ {page} }} ... on PullRequest {{ {page} }}')} }}"
        )
        if not (thread := _inner(data.get("repository"))):
            return
        comments.update(nodes=nodes(comments) + nodes(thread["comments"]), pageInfo=thread["comments"]["pageInfo"])


def _field(link: Link, selection: str) -> str:
    return in_repository(link[0], f"issueOrPullRequest(number: {link[1]}) {{ {selection} }}")


def _inner(repository: Json | None) -> Json | None:
    return (repository or {}).get("issueOrPullRequest")
