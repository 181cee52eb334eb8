"""A quick guess at whether the rules that parse whole files would drop a change. It never drops one itself."""

import re
from collections.abc import Iterable, Sequence

from swestream_tui.domain.change import FileStatus, Role
from swestream_tui.sources.diffs import ChangedLines
from swestream_tui.sources.git import Git
from swestream_tui.sources.rules import is_marked_generated

_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*|^\s*\*).*")
_STATEMENT = re.compile(r"\s*(?:[\w.\[\]]+(?:\(|\s*[-+*/|:]?=)|(?:return|raise|import|def|if|for|while) )|.*[;{]\s*$")


class Prefilter:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._marked: dict[str, bool] = {}

    def may_be_dropped(self, commit: str, edits: Sequence[ChangedLines]) -> bool:
        """Whether every source file is generated, or seems to change only in layout and comments."""
        sources = (edit for edit in edits if edit.role is Role.SOURCE)
        return all(_looks_cosmetic(edit) or self._is_marked(commit, edit.path) for edit in sources)

    def _is_marked(self, commit: str, path: str) -> bool:
        """Whether the file says that it is generated. Only its newest version is read."""
        if path not in self._marked:
            self._marked[path] = is_marked_generated(self._git.maybe("cat-file", "blob", f"{commit}:{path}"))
        return self._marked[path]


def _looks_cosmetic(edit: ChangedLines) -> bool:
    """Whether it keeps the same words, or changes them only in lines that read as prose."""
    old, new = ([_COMMENT.sub("", line[:500]) for line in side] for side in (edit.removed, edit.added))
    statements = [_words(filter(_STATEMENT.match, side)) for side in (old, new)]
    return edit.status is FileStatus.MODIFIED and (statements[0] == statements[1] or _words(old) == _words(new))


def _words(lines: Iterable[str]) -> list[str]:
    return re.findall(r"\w+", "\n".join(lines))
