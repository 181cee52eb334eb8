"""Telling the sentences that recount a repair from those that describe a problem.

Whoever wrote a commit message or a changelog entry knew the fix. So each sentence of theirs is suspect, and one that
shows any sign of the diagnosis, the edit or the work around it is left out. The examples carry the task.
"""

import posixpath
import re
from dataclasses import dataclass

from swestream_tui.analysis.outline import Use
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.domain.evidence import Need

_EDITS = r"""
    us(e|es|ed|ing) | replac\w+ | switch\w* | collect\w* | compar(e|es|ed|ing) | anchor\w* | mov(e|es|ed|ing)
  | call(s|ed)? | check(s|ed)? | wrap\w* | pass(es|ed)? | guard\w* | track\w* | cach(e|es|ed) | rewr[io]t\w+
  | extract\w* | introduc\w+ | chang(e|es|ed) | refactor\w* | simplif\w+ | renam\w+ | revert\w* | reorder\w*
  | mirror\w* | initiali[sz]\w+ | stor(e|es|ed) | sets? | reset\w* | cop(y|ies|ied) | convert\w* | cast\w*
  | comput\w+ | clos(e|es|ed) | open(s|ed)? | inlin\w+ | reus\w+ | overrid\w+ | catch\w* | delegat\w+ | defer\w*
  | iterat\w+ | key | skip\w* | split\w* | mark\w* | swap\w* | rework\w* | clean\w* | tighten\w* | relax\w* | bump\w*
  | optimi[sz]\w+ | normali[sz]\w+ | escap\w+ | match | drop\w* | remov\w+ | delet\w+ | updat\w+
  | descend\w* | recurs(e|es|ed) | walk\w* | scan\w* | pair | merg(e|es|ed) | loop | propagat\w+ | forward\w* | flush\w*
  | restrict\w* | implement\w* | allocat\w+ | clamp\w* | coerc\w+ | hoist\w* | plumb\w* | bail\w*
  | look\sup | fall\sback | short.circuit\w*
"""
_AN_EDIT = rf"""
    ^\W* ((also|instead|now|so|just|simply|always|only|we|i|this(\s\w+)?|and|then|don't|do\snot),?\s)* ({_EDITS})\s
  | ([;,:]|\sand|\sso)\s ((we|just|now)\s)? (use|replace|switch|call|check|wrap|guard|track|move|store|compute)\s
  | ^\W* (?!call|pars|runn|pass|read|writ|load|creat|giv|sett|add|dur|\w*thing) \w+ing\s (the|an?|it|this)\s
  | \bby\s ((\w+ly|not|also|first)\s)? \w+ing\b
  | \b(the|this|my|our|a\ssimple|one)\s (fix|patch|change|solution|approach)\b
  | \b(now|instead)\s (\w+ly\s)? (uses?|calls?|checks?|stores?|tracks?|delegates?|relies|computes?|compares?)\b
  | \b(is|are|be)\s ((now|\w+ly)\s)* (stored|computed|implemented|cached|tracked|wrapped|replaced|moved|checked)\b
"""
_A_CAUSE = r"""
    \b(because | caus(e|es|ed|ing) | due\sto | culprit | the\s(problem|bug|issue|reason)\s(is|was))\b
  | \b((was|were|is|are)\s(missing|never|only\s\w+ed) | forg[eo]t\w* | assum\w+ | off.by.one | typo | bypass\w*
      | accidentally | integer\soverflow | mitigat\w+ | since | recurses | so\s(it|they|we)\s(was|were))\b
  | \b\w+ed\b[^.]{0,200},\swhich\s | ,\sso\s(?!existing|that|you|users)
  | \bwithout\s (first\s)? (check|clos|call|reset|copy|updat|escap)ing\b
"""
_OF_CODE = r"""
    \b(guards? | helpers? | refactor\w* | regexp?s? | regular\sexpressions? | early.returns? | internal(ly|s)?
      | branch(es|ing)? | (local|instance|member|loop)\svariables? | (for|while|the|inner|outer)\sloop | code\s?paths?
      | call\ssites? | look(ahead|behind) | (null|nil|none|type|bounds?|length|the|an?(\s\w+)?)\schecks?
      | delegat\w+ | conditionals? | implementation | overloads? | try/\w+ | logic
      | this\s(function|method|line|code|call) | short.circuit\w* | fast.paths? | recursion\spath
      | (after|before|inside)\sthe\s`x`)(?!\w)
  | (?<![\w-])_[a-z]\w+(?<!__)\b | === | !== | && | \|\|
"""
_OF_THE_WORK = r"""
    \b(ci | merg(e|ed|ing)\s(commit|pull|branch|request|remote|conflicts?|main|master|stable|from) | rebas\w+
      | cherry.pick\w* | review\w* | feedback | pull\srequest | pr | commits? | tests? | testcases? | coverage
      | lint\w* | sonar\w* | workflows? | github\sactions | changelog | readme | docs? | document(ation|ed) | javadoc
      | release[sd]? | regression | follow.?up | backport\w* | thanks | reported\sby | contribut\w+ | advisory
      | cve-\d+ | ghsa-\w+ | copilot | claude)\b
  | ^\d+-\w | ^\w+(-\w+){2,}\s | (?<![\w&`])\#\d+ | https?:// | (?<!\S)@[-\w]+$
"""
_SIGNS = re.compile("|".join([_AN_EDIT, _A_CAUSE, _OF_CODE, _OF_THE_WORK]), re.IGNORECASE | re.VERBOSE)
_A_FEATURE = r"adds? | added | support\w* | allow\w* | accept\w* | deprecat\w+ | introduce | expose | new | option"
_A_SYMPTOM = r"""
    fix(es|ed)? | should | must | expected | fail\w* | crash\w* | panic\w* | hangs? | wrong\w* | incorrect\w* | invalid
  | gives? | reject\w* | refus\w+ | preserv\w+ | returns | returned | raises | raised | throws | threw
  | could\snot | cannot | can't | no\slonger
"""
_LONGEST_SENTENCE = 30
_OF_USE = re.compile(rf"\b({_A_FEATURE} | {_A_SYMPTOM})\b", re.IGNORECASE | re.VERBOSE)
_FOLLOWS_ON = re.compile(
    r"(?i)\W*(?:this|that|these|those|it|its|they|their|both|so|thus|hence|therefore|otherwise|instead|but|however|also"
    r"|and|then|now|such|the (?:same|former|latter|new|old|other)|as a result|for example|e\.g|in (?:that|this) case)\b"
)
_CODE_LIKE = re.compile(r"`[^`]+`|\w+(?:\.\w+)+|\w+\(|\b\w*(?:[a-z][A-Z]|\w_\w)\w*")


@dataclass(frozen=True)
class Repair:
    """The names by which a sentence gives a fix away."""

    names: frozenset[str] = frozenset()
    """Those in the source files that the fix changes, which the changed tests do not use."""
    new_calls: frozenset[str] = frozenset()
    """Those that it newly calls, and the new lines of the tests do not. They count even as plain words."""

    @classmethod
    def of(cls, change: ParsedChange, needs: tuple[Need, ...]) -> "Repair":
        names: set[str] = set()
        new_calls: set[str] = set()
        for file in change.sources:
            names |= {posixpath.basename(file.path), *file.old_names, *(name.text for name in file.names)}
            called = (name for name in file.names if name.use is Use.MEMBER or name.arguments)
            new_calls |= {name.text for name in called if name.text not in file.old_names}
        texts = [name.text for file in change.tests for name in file.names]
        texts += [literal.text for file in change.tests for literal in file.literals]
        known = set(re.findall(r"\w+", " ".join([*texts, *(need.line for need in needs if need.public)])))
        in_old_tests = {name for file in change.tests for name in file.old_names}
        return cls(frozenset(names - known - in_old_tests), frozenset(new_calls - known))

    def is_named_in(self, text: str, is_code: bool = False) -> bool:
        spans = [text] if is_code else _CODE_LIKE.findall(text)
        written_as_code = {word for span in spans for word in (span.strip("`"), *re.findall(r"\w+", span))}
        plain_words = {word for word in re.findall(r"\w+", text) if len(word) > 3}
        return not (self.names.isdisjoint(written_as_code) and self.new_calls.isdisjoint(plain_words))

    def is_told_by(self, sentence: str) -> bool:
        outside_code = re.sub(r"`[^`]*`", lambda span: span[0] if span[0].startswith("`_") else "`x`", sentence)
        return self.is_named_in(sentence) or bool(_SIGNS.search(" ".join(outside_code.split())))


def tells_of_use(sentence: str) -> bool:
    """Whether a sentence names a symptom or a feature, and is too short to explain the repair as well."""
    return bool(_OF_USE.search(sentence)) and len(sentence.split()) <= _LONGEST_SENTENCE


def asks_for_a_feature(title: str) -> bool:
    return bool(re.match(rf"(?ix) (\S+:\s)? ({_A_FEATURE})\b", title))


def follows_on(sentence: str) -> bool:
    """Whether a sentence leans on the one before it, and so must go if that one does."""
    return bool(_FOLLOWS_ON.match(sentence) or re.match(r"[a-z]+ ", sentence))
