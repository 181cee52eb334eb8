"""Repositories, and the pull requests behind the commits of a history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from swestream_tui.domain.errors import InputError
from swestream_tui.sources import messages
from swestream_tui.sources.github.client import Client, Json, in_repository, nodes, seconds
from swestream_tui.sources.history import Landing

_PULLS = """fragment Pulls on Commit {
  associatedPullRequests(first: 5) {
    nodes {
      number title body createdAt mergedAt
      mergeCommit { oid }
      baseRepository { nameWithOwner }
      commits(first: 1) { totalCount nodes { commit { authoredDate } } }
      closingIssuesReferences(first: 50) { nodes { number repository { nameWithOwner } } }
    }
  }
}"""
Link = tuple[str, int]
"""An issue or pull request: its repository in lower case, and its number."""


@dataclass(frozen=True)
class Pull:
    link: Link
    title: str
    body: str
    merge_commit: str
    commits: int
    begun_at: int
    """When it was opened or its first commit was written, whichever came first."""
    merged_at: int
    closes: tuple[Link, ...]


async def find_repository(client: Client, name: str) -> str | None:
    """The repository's present name. None if its organisation shuts the token out, as an IP allow list does."""
    found = (await client.query(f"query {{ {in_repository(name, 'nameWithOwner')} }}")).get("repository")
    if not found and client.forbidden:
        return None
    if not found:
        raise InputError(f"GitHub has no repository {name}, or it is private and the token may not read it.")
    return str(found["nameWithOwner"])


async def find_merge_commit(client: Client, name: str, number: int) -> str:
    data = await client.query(
        f"query {{ {in_repository(name, f'pullRequest(number: {number}) {{ mergeCommit {{ oid }} }}')} }}"
    )
    if not (pull := (data.get("repository") or {}).get("pullRequest")):
        raise InputError(f"{name} has no pull request #{number}.")
    if not pull["mergeCommit"]:
        raise InputError(f"{name}#{number} has not been merged.")
    return str(pull["mergeCommit"]["oid"])


async def pulls_behind(client: Client, name: str, commits: Sequence[str]) -> dict[str, list[Pull]]:
    """The merged pull requests that brought each commit."""
    fields = [in_repository(name, f'object(oid: "{commit}") {{ ...Pulls }}') for commit in commits]
    answers = await client.lookup(fields, _PULLS, most=150)
    found = (nodes(((answer or {}).get("object") or {}).get("associatedPullRequests")) for answer in answers)
    return {
        commit: [_pull(name, pull) for pull in pulls if pull["mergeCommit"] and pull["mergedAt"]]
        for commit, pulls in zip(commits, found, strict=True)
    }


def join(landings: Sequence[Landing], behind: dict[str, list[Pull]]) -> list[tuple[Landing, Pull | None]]:
    """Names each change after its pull request, and makes one change of the commits that a rebase landed."""
    joined: list[tuple[Landing, Pull | None]] = []
    for landing in landings:
        pulls = [pull for pull in behind.get(landing.head.sha, ()) if not messages.names_sync(pull.title)]
        series, open_pull = joined[-1] if joined else (landing, None)
        if open_pull in pulls and _continues(series, landing, open_pull):
            joined[-1] = replace(series, commits=series.commits + landing.commits, base=landing.base), open_pull
        elif own := next((pull for pull in pulls if pull.merge_commit == landing.head.sha), None):
            joined.append((replace(landing, title=own.title, number=own.link[1]), own))
        else:
            joined.append((landing, None))
    return joined


def _continues(series: Landing, older: Landing, pull: Pull | None) -> bool:
    linear = len(series.head.parents) == len(older.head.parents) == 1 and series.base == older.head.sha
    return linear and pull is not None and len(series.commits) < pull.commits


def _pull(name: str, pull: Json) -> Pull:
    """In a fork, a commit's pull request may be one of the parent repository."""
    times = [pull["createdAt"], *(node["commit"]["authoredDate"] for node in nodes(pull["commits"]))]
    closing = nodes(pull["closingIssuesReferences"])
    return Pull(
        link=((pull["baseRepository"] or {}).get("nameWithOwner", name).lower(), pull["number"]),
        title=pull["title"],
        body=pull["body"],
        merge_commit=pull["mergeCommit"]["oid"],
        commits=pull["commits"]["totalCount"],
        begun_at=min(map(seconds, times)),
        merged_at=seconds(pull["mergedAt"]),
        closes=tuple((issue["repository"]["nameWithOwner"].lower(), issue["number"]) for issue in closing),
    )
