"""What commit messages say about how a change landed."""

import re

_PULL_MERGE = re.compile(r"Merge pull request #(\d{1,9})\b(?: from [^/\s]+/(\S+))?")
_NUMBERED = re.compile(r"\s*\(#(\d{1,9})\)\s*$")
_STOCK = re.compile(
    r"Merge (pull request #|(remote[- ]tracking |remote )?branch(es)? |tag |commit '|\w{7,64} into \w{7,64}$)"
)
_TRUNK = r"main|master|trunk|dev|devel|develop|development|next|upstream"
_RELEASE = (
    r"stable|maint|maintenance|lts|releases?|(?:(?:release|rel|stable|maint\w*|support|branch)[-/_]?)?"
    r"v?\d+(?:\.[\dx]+)+(?:[-_](?:line|maint\w*|stable|branch|release|dev|fixes))?|(?:v|release[-/_]|stable[-/_])\d+"
)
_LINE = rf"(?:(?:origin|upstream)/)?(?:{_TRUNK}|{_RELEASE})"
_SYNC = re.compile(
    r"(?:\w+(?:\(\w+\))?: )?(?:(?:forward|back)[- ]?)?(?:merge|sync)[- ](?:back )?(?:in |from |with )?(?:the )?"
    rf"(?:tag '|(?:remote[- ]tracking |remote )?branch '(?:[^/']+/)?(?:{_TRUNK})'|(?:remote[- ]tracking )?(?:branch )?"
    rf"[`'\"]?{_LINE}[`'\"]?(?: branch)?(?:$|\.(?:\s|$)|[- ](?:back )?(?:into|in|to|of|with|->)[- ]))",
    re.IGNORECASE,
)
_ABOUT_BRANCH = re.compile(r"^$|\d\.[\dx]|\b(?:release|merg|sync|version|maint|stable|branch)", re.IGNORECASE)
_RELANDED = re.compile(r'^(?:Revert "Revert|Reapply) "(.*?)"+$')
_REVERT = re.compile(r"revert\b(?! (?:back )?to\b)", re.IGNORECASE)
_BACKPORT = re.compile(r"\bback-?port|\bcherry[- ]pick", re.IGNORECASE)
_REVERTED = re.compile(r"^(?:This reverts commit ([0-9a-f]{7,64})|Reverts [-\w./]*(#\d+))", re.MULTILINE)


def subject_of(message: str) -> str:
    return message.strip().partition("\n")[0].strip()


def number_of(message: str) -> int | None:
    found = _PULL_MERGE.match(message) or _NUMBERED.search(subject_of(message))
    return int(found[1]) if found else None


def authored(message: str) -> str:
    """The message without the lines that git or GitHub wrote for a merge."""
    if _STOCK.match(subject_of(message)):
        message = re.split(r"^(?:# )?Conflicts:", message.strip().partition("\n")[2], flags=re.MULTILINE)[0]
    return message.strip()


def title_of(message: str) -> str:
    return _NUMBERED.sub("", subject_of(authored(message)))


def names_sync(message: str) -> bool:
    """Whether it says that one long-lived branch was merged into another."""
    title = _RELANDED.sub(r"\1", title_of(message))
    # People also send an ordinary fix from their fork's copy of a release branch. Its title tells them apart.
    if (pull := _PULL_MERGE.match(message)) and re.fullmatch(_RELEASE, pull[2] or "") and _ABOUT_BRANCH.search(title):
        return True
    return bool(_SYNC.match(_NUMBERED.sub("", subject_of(message))) or _SYNC.match(title))


def is_revert(message: str) -> bool:
    """Whether it reverts a change. Undoing a revert does not count, since that lands the change again."""
    title = title_of(message)
    return bool(_REVERT.match(title)) and not title.startswith('Revert "Revert')


def is_backport(message: str) -> bool:
    return bool(_BACKPORT.search(subject_of(message))) or "(cherry picked from commit " in message


def reverted(message: str) -> set[str]:
    """The commits, cut to seven digits or more, and the `#N` pull requests that the message says it undoes."""
    return {commit[:12] or number for commit, number in _REVERTED.findall(message)}
