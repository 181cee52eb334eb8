"""Taking out of people's text what a solver has no use for, or must not see."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from swestream_tui.domain.text import plain
from swestream_tui.statements.repair import Repair, follows_on, tells_of_use

LONGEST = 65_536
"""Of one passage. GitHub allows no more."""
_REFERENCE = r"(?:(?:\b[-\w.]{1,40}/[-\w.]{1,100})?#\d+|\bgh-\d+|https?://\S{1,200}/(?:issues|pull|commit|discussions|compare)/[^\s)\]]+)"
_REFERENCES = rf"{_REFERENCE}(?:(?:,| and|, and| &)? {_REFERENCE}){{0,20}}"
_VERB = (
    r"(?:clos(?:e[sd]?|ing)|fix(?:e[sd])?|resolve[sd]?|refs?|references?|see(?: also)?|related(?: to)?|address(?:es)?)"
)
_NOISE = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^[ \t]*(?:[a-z]+(?:-[a-z]+)*-(?:by|id|to|with|on)|cc):.*$|^\(cherry picked from .*$", ""),
        (r"^[ \t]*\[[^\]\n]{1,80}\]: +<?https?://.*$|^\.\. _[^:\n]{1,80}: +https?://.*$|^#+ Interface[ \t]*$", ""),
        (r"^.{0,4}Generated (?:with|by) \[.*$|^[ \t]*[-*] \[[ x]\] .*$|^[ \t]*-{5,}[ \t]*$", ""),
        (r"\[((?:\w+ )?#\d+|@[-\w]+|[0-9a-f]{7,40})\]\([^)\n]*\)", r"\1"),
        (r"\[(`[^`\n]+`)\]\[[-\w. ]*\]", r"\1"),
        (r"[:{](?:pr|issue|gh\w*|pull)[:}]`#?(\d+)[^`\n]*`|`#(\d+) <[^>\n]*>`_+", r"#\1\2"),
        (r"[:{]user[:}]`([-\w]+)[^`\n]*`", r"@\1"),
        (r"(?::\w+)?:\w+:`[~!.]*([^`<\n]+?)(?: <[^>\n]*>)?`|\{\w+\}`[~!.]*([^`\n]+)`", r"`\1\2`"),
        (r" ?\((?:(?:issue|pr|bug) ?\d+(?:, )?)+(?:by [^)\n]{1,40})?\)", ""),
        (r"(?<!`)``([^`\n]+)``(?!`)", r"`\1`"),
        (r"!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|<img [^>\n]{0,700}>", "(image)"),
        (rf" ?[(\[](?:{_VERB}:? )?(?:issues? ?|pr ?|bug ?)?{_REFERENCES}(?:,? by [^)\n]{{1,40}})?[)\]]", ""),
        (
            rf"(?:^[-* \t]*|(?<=[.!,;]) )(?:this )?{_VERB}:? (?:issues? ?|bug ?)?{_REFERENCES}[.:,]?(?=[ \t]*$| [A-Z])",
            "",
        ),
        (rf"(?:^|(?<=[.!)`])) ?{_REFERENCES}[.:]?(?=[ \t]*$)|^{_REFERENCE}:? (?:- )?", ""),
        (r" ?\(?\bthanks?(?: you)?(?: to|,)? @[^.)]{0,200}[.)]*| by @[-\w]+\.?$", ""),
        (rf" ?\b(?:issues? ?|pr ?|pull request |bug ?)?(?<![\w&/`'\"]){_REFERENCES}[ \t]*$", ""),
        (r" \(\)[ \t]*$", ""),
    )
]
_ABOUT_THE_WORK = re.compile(
    r"(?i)^\W*(?:\w+(?:\([^)]*\))?: )?(?:also,? |i |i've |we |this (?:pr |commit |change )?)?(?:also )?"
    r"(?:add|updat|writ|wrote|includ|extend|adjust|fix|remov|improv|mov|clean)\w* (?:[\w'/-]+,? ){0,3}"
    r"(?:(?:unit |regression )?tests?|test ?cases?|specs?|changelog|changes(?:\.\w+)?|change log|authors|readme|docs?"
    r"|documentation|coverage|ruff|flake8|mypy|eslint|checkstyle|javadoc|lint\w*|typos?)\b"
    r"(?! (?:runner|client|collection|function|item|report))"
    r"|^\W*(?:tests?|docs?|ci|style)(?:\([^)]*\))?: |^\W*(?:address|apply|respond)\w* (?:\w+ ){0,2}"
    r"(?:review|feedback|suggestion|comment)|^\W*\[pre-commit|^\W*for more information, see https://pre-commit"
    r"|^\W*(?:wip|lint|fixup!.*|update \S+\.\w+|merge (?:remote-tracking )?branch .*)\W*$"
    r"|^(?:\S+ ){0,6}(?:(?:the|new|unit|more|some) tests?|(?:review|pr) comments|readme(?:\.md)?)\W*$"
    r"|^\W*(?:fix|apply|update)\w* (?:code )?(?:formatting|comments?|style|whitespace)\W*$"
    r"|^\W*(?:ai|an? llm) (?:helped|assisted|was used)\b|^\W*potential fix for (?:pull request|code scanning)"
    r"|^\W*(?:all )?(?:\w+ ){0,2}tests (?:still )?(?:pass|cover)|^\W*(?:verified|tested) (?:against|by|with|on|locally)"
)
_FENCE = re.compile(r"(?ms)^[ \t]*(`{3,}|~{3,})[^\n`]*\n.*?(?:^[ \t]*\1[ \t]*$|\Z)")
_DIFF = re.compile(r"(?m)\A\s*[`~]+ ?(?:diff|patch)\b|^\s*diff --git |^\s*@@ -\d+.* @@")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+(?=[A-Z`])")
_HEADING = re.compile(r"#+ .*")
_BULLET = re.compile(r"(?m)^(?=[ \t]*(?:[-*+•]|\d+\.) )")


def cleaned(text: str, leaks: Callable[[str], bool], by_author: bool) -> str:
    """A code block that leaks goes whole, and prose sentence by sentence.

    What the change's author wrote also loses its remarks on tests, documentation and review.
    """
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", plain(text[:LONGEST]))
    kept: list[str] = []
    for block, is_code in _blocks(text):
        if not is_code and (prose := _prose(block, leaks, by_author)):
            kept.append(prose)
        elif is_code and not leaks(block) and not (by_author and _DIFF.search(block)):
            kept.append(block)
        elif is_code or _BULLET.match(block):
            kept = _without_lead_in(kept)
    return _joined(kept)


def without_repair(text: str, repair: Repair) -> str:
    """Text that was written after the fix, without each sentence or code block that may tell of the repair.

    Where most sentences do, the others are likely to be about it too, and only the first may stay.
    """
    prose = (item for block, is_code in _blocks(text) if not is_code for item in _BULLET.split(block) if item.strip())
    every = [sentence for item in prose for sentence in _SENTENCE_END.split(item.rstrip())]
    if len(every) > 2 and 2 * sum(map(repair.is_told_by, every)) > len(every):
        return "" if repair.is_told_by(every[0]) else " ".join(every[0].split())
    kept: list[str] = []
    lost = False
    for block, is_code in _blocks(text):
        if is_code and (lost or repair.is_named_in(block, is_code=True)):
            kept, lost = _without_lead_in(kept), True
        elif is_code or _HEADING.fullmatch(block):
            kept.append(block)
        else:
            prose_kept, lost = _harmless(block, repair, lost)
            kept = [*kept, prose_kept] if prose_kept else _without_lead_in(kept)
    return _joined(kept)


def only_of_use(paragraph: str) -> str:
    """Of each item, the sentences that name a symptom or a feature, up to the first that does not.

    A paragraph with a block of code stays or goes whole.
    """
    if "```" in paragraph or "\n\n" in paragraph:
        return paragraph if any(map(tells_of_use, paragraph.split("\n"))) else ""
    items = (takewhile(tells_of_use, _SENTENCE_END.split(item.rstrip())) for item in _BULLET.split(paragraph))
    return "\n".join(filter(None, map(" ".join, items)))


def _harmless(paragraph: str, repair: Repair, lost: bool) -> tuple[str, bool]:
    """The sentences that may stay, and whether the last one went. `lost` says so of the one before the paragraph."""
    items = []
    for item in filter(str.strip, _BULLET.split(paragraph)):
        whole, sentences = _SENTENCE_END.split(item.rstrip()), []
        for sentence in whole:
            lost = repair.is_told_by(sentence) or (lost and follows_on(sentence))
            if not lost:
                sentences.append(sentence)
        items.append(item.rstrip() if sentences == whole else " ".join(" ".join(sentences).split()))
    return "\n".join(filter(None, items)), lost


def _without_lead_in(blocks: list[str]) -> list[str]:
    """Without a last sentence that ends in a colon, since what it led up to is gone."""
    return [
        *blocks[:-1],
        *(re.sub(r"(?:^|(?<=[.!?]\s))(?:(?![.!?]\s)[^\0]){0,500}:$", "", last).rstrip() for last in blocks[-1:]),
    ]


def _joined(kept: list[str]) -> str:
    blocks = [block for block in kept if re.search(r"\w", block)]
    following = [*blocks[1:], "#"]
    return "\n\n".join(b for b, after in zip(blocks, following, strict=False) if not _is_bare_heading(b, after))


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    position = 0
    for fence in (*_FENCE.finditer(text), None):
        for paragraph in re.split(r"\n[ \t]*\n", text[position : fence.start() if fence else None]):
            if paragraph.strip():
                is_code = all(re.match(r" {4}(?![-*] )|\t", line) for line in paragraph.strip("\n").split("\n"))
                yield paragraph.strip("\n").rstrip(), is_code or bool(_DIFF.search(paragraph))
        if fence:
            yield fence[0], True
            position = fence.end()


def _prose(paragraph: str, leaks: Callable[[str], bool], by_author: bool) -> str:
    for pattern, replacement in _NOISE:
        paragraph = pattern.sub(partial(_outside_code, replacement), paragraph)

    def unwanted(sentence: str) -> bool:
        return leaks(sentence) or (by_author and bool(_ABOUT_THE_WORK.search(" ".join(sentence.split()))))

    items = []
    for item in _BULLET.split(paragraph):
        sentences = _SENTENCE_END.split(item)
        if any(map(unwanted, sentences)):
            item = " ".join(sentence for sentence in sentences if not unwanted(sentence))
        items += [line.rstrip() for line in item.split("\n") if line.strip(" \t-*.")]
    return "\n".join(items)


def _outside_code(replacement: str, found: re.Match[str]) -> str:
    """In backticks, what looks like an image or a reference is an example, and must stay as it is."""
    start = found.start()
    before = found.string[max(start - 500, 0) : start].rpartition("\n")[2]
    after = found.string[start : start + 500].partition("\n")[0]
    return found[0] if before.count("`") % 2 and "`" in after else found.expand(replacement)


def _is_bare_heading(block: str, following: str) -> bool:
    heading = re.fullmatch(r"(#+) .*", block)
    return bool(heading and re.match(rf"#{{1,{len(heading[1])}}}(?: |$)", following))
