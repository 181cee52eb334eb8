"""Reading an assertion of any test framework as a claim, such as "`total([])` should be `0`".

An assertion is a verb and its operands. The operands stand in its outermost brackets, and the verb is the rest:
`expect(a).not.toEqual(b)`, `assertNotEquals(b, a)` and `EXPECT_NE(a, b)` all come out the same.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from swestream_tui.analysis.examples.source import Mark, TestFile

Code = Sequence[Node]
"""Neighbouring nodes. It is one node, except in a macro whose arguments the grammar leaves as tokens."""

THROW, WARN, EQUAL = "throw", "warn with", "equal"
_FILLER = re.compile(
    r"self|assert\w*|expect|require|check|should|(s\d?)?t|pytest|doctest|catch|boost|to|be|is|that|have|has|does|an?|of"
    r"|than|with|deep|strict(ly)?|array|iterable|list|dict|tuple|multi|line|exactly|as|await|debug"
)
_OF_TWO = {
    "|same": "be",
    "equals?|eql?|streq|equal values": EQUAL,
    "ne|strne": f"not {EQUAL}",
    "contains?|includes?": "contain",
    "match(es)?|regex": "match",
    "match object": "include",
    "instance|instanceof": "be an instance of",
    "length|len|size": "have length",
    "starts": "start with",
    "ends": "end with",
    "greater|gt|above": "be greater than",
    "less|lt|below": "be less than",
}
_OF_ONE = {
    "false|falsy": "be false",
    "null|nil|undefined|defined|empty|none": "be {}",
    "na n": "be NaN",
    "no error": "be nil",
}
_OPERATORS = {
    "==": EQUAL,
    "===": "be",
    "is": "be",
    "!=": f"not {EQUAL}",
    "!==": "not be",
    "is not": "not be",
    ">": "be greater than",
    "<": "be less than",
    ">=": "be at least",
    "<=": "be at most",
    "instanceof": "be an instance of",
    "in": "contain",
    "not in": "not contain",
}
_EQUALITY = re.compile(r"(?:reflect\.DeepEqual|(?:bytes|cmp|slices|maps)\.Equal)(?=\()")
_THUNK = re.compile(r"(?:async ?)?(?:\(\) *[=-]>|function ?\w*\(\)|lambda:|func\(\))")
_WANTED = re.compile(r"(?i)^(?:[\w.]*\.)?(?:want|exp(?:ect|$))\w*$")


@dataclass(frozen=True)
class Claim:
    subject: Code
    verb: str
    """What the subject should do, such as "not contain"."""
    objects: tuple[Code, ...] = ()
    side: int = 0
    """0 if the subject is the assertion's first operand, and 1 if it is the second."""
    is_awaited: bool = False

    @property
    def negated(self) -> "Claim":
        if opposite := {"be true": "be false", "be false": "be true"}.get(self.verb):
            return replace(self, verb=opposite)
        return replace(self, verb=self.verb.removeprefix("not ") if self.verb[:4] == "not " else f"not {self.verb}")


def claim_of(file: TestFile, statement: Node) -> Claim | None:
    """None if the statement is no assertion, or one that plain words would not tell exactly."""
    words, operands = _split(file, statement)
    if not operands or any(node.has_error for operand in operands for node in operand):
        return None
    is_awaited = not {"rejects", "resolves"}.isdisjoint(words)
    kept = [word for word in words if not _FILLER.fullmatch(word) and word not in ("not", "resolves")]
    verb, is_fluent = " ".join(kept), "that" in words or "to" in words or "should" in words
    if len(operands) > 1 and file.raw(operands[0][0]) == "t":  # The test's own object, which Go's libraries take.
        del operands[0]
    if re.fullmatch(r"rejects|(rejects |no ?|any )?(throws?|raises|panics)( error| regex)?", verb):
        claim = _of_throwing(file, statement, operands)
        claim = claim.negated if claim and verb.startswith("no") else claim
    elif verb == "warns":
        claim = _of_throwing(file, statement, operands)
        claim = claim and replace(claim, verb=WARN)
    elif wish := _lookup(_OF_ONE, verb):
        claim = Claim(_without_remark(file, operands), wish)
    elif verb in ("true", "truthy", "ok") or (not verb and {"be", "is"}.isdisjoint(words)):
        claim = truth_of(file, _without_remark(file, operands))
    elif verb == "error":
        claim = Claim(operands[0], "not be nil") if file.syntax.unused_is_error else None
    elif wish := _lookup(_OF_TWO, verb):
        claim = _of_two(file, wish, operands, file.syntax.expected_first and not is_fluent)
    else:
        return None
    return claim and replace(claim.negated if "not" in words else claim, is_awaited=is_awaited)


def truth_of(file: TestFile, code: Code) -> Claim:
    """The claim that a condition holds."""
    parts = list(code[0].children if len(code) == 1 and code[0] not in file[Mark.STRING] else code)
    texts = [" ".join(file.raw(part).split()) for part in parts]
    if len(code) == 1 and texts[:1] == ["("] and len(parts) == 3 and texts[2] == ")":
        return truth_of(file, parts[1:2])
    if len(parts) == 2 and texts[0] in ("!", "not"):
        return truth_of(file, parts[1:]).negated
    places = [place for place, part in enumerate(parts) if not part.is_named and texts[place] in _OPERATORS]
    if len(places) == 1 and 0 < places[0] < len(parts) - 1 and {"&&", "||"}.isdisjoint(texts):
        left, right, verb = parts[: places[0]], parts[places[0] + 1 :], _OPERATORS[texts[places[0]]]
        return Claim(right, verb, (left,), 1) if verb.endswith("contain") else _facing(file, verb, left, right)
    if len(parts) == 2 and len(pair := operands_of(parts[1])) == 2:
        if _EQUALITY.match(file.raw(code[0])):
            return _facing(file, EQUAL, pair[0], pair[1])
        if texts[0] == "isinstance":
            return Claim(pair[0], _OPERATORS["instanceof"], (pair[1],))
    return Claim(code, "be true")


def operands_of(brackets: Node) -> list[Code]:
    """The code between the commas."""
    operands: list[list[Node]] = [[]]
    for child in brackets.children[1:-1]:
        if child.type == ",":
            operands.append([])
        else:
            operands[-1].append(child)
    return [operand for operand in operands if operand]


def _split(file: TestFile, statement: Node) -> tuple[list[str], list[Code]]:
    """The words of the verb, and the operands."""
    if statement.children and statement.children[0].type == "assert":
        return [], [statement.named_children[:1]]
    words: list[str] = []
    operands: list[Code] = []
    pending, body = [statement], statement.child_by_field_name("body")
    while pending:
        node = pending.pop()
        if node.child_count and node.children[0].type == "(":
            operands += operands_of(node)
        elif node.child_count > 1 and file.raw(node.children[-1]) == "should":
            words, operands = [*words, "should"], [*operands, node.children[:1]]
        elif node.child_count and node != body:
            pending += reversed(node.children)
        elif node != body:
            words += map(str.lower, re.findall(r"s\d?t$|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", file.raw(node)))
    return words, operands if words and (body is None or "raises" in words or "warns" in words) else []


def _lookup(verbs: dict[str, str], verb: str) -> str:
    wish = next((wish for pattern, wish in verbs.items() if re.fullmatch(pattern, verb)), "")
    return wish.format(verb.replace("none", "None"))


def _without_remark(file: TestFile, operands: list[Code]) -> Code:
    """The one operand that is checked. The assertion's own message may stand before it or after it."""
    return operands[-1] if len(operands) == 2 and operands[0][0] in file[Mark.STRING] else operands[0]


def _of_two(file: TestFile, verb: str, operands: list[Code], expected_first: bool) -> Claim | None:
    if len(operands) == 3:
        # JUnit 4 takes a message first, and most others last. Any other third operand is a tolerance.
        is_text = [file.raw(operand[0])[:1] in "\"'`" for operand in operands]
        if is_text[0] == is_text[2] or (is_text[0] and not expected_first):
            return None
        operands = operands[1:] if is_text[0] else operands[:2]
    if len(operands) != 2:
        return None
    if expected_first and verb == _OPERATORS["instanceof"]:
        return Claim(operands[1], verb, (operands[0],), 1)
    return _facing(file, verb, operands[0], operands[1], expected_first)


def _facing(file: TestFile, verb: str, first: Code, second: Code, expected_first: bool = False) -> Claim:
    """Where the order does not matter, the subject is the side that looks less like an expected value."""

    def activity(code: Code) -> int:
        names = [name for node in code for name in file.inside(node, Mark.NAME)]
        return bool(names) and not _WANTED.match(file.raw(code[0]))

    is_symmetric = verb.removeprefix("not ") in (EQUAL, "be")
    if is_symmetric and (activity(second), expected_first) > (activity(first), False):
        return Claim(second, verb, (first,), 1)
    return Claim(first, verb, (second,))


def _of_throwing(file: TestFile, statement: Node, operands: list[Code]) -> Claim | None:
    """The subject is the code that should throw, and the objects are the error and its message."""
    thunks = [operand for operand in operands if _THUNK.match(file.raw(operand[0]))]
    if body := (thunks[0][0] if thunks else statement).child_by_field_name("body"):
        is_block = not thunks or (file.raw(body).startswith("{") and body.type != "object")
        subject: Code = file.children(body) if is_block else [body]
        return Claim(subject, THROW, tuple(each for each in operands if each not in thunks)) if subject else None
    # A macro, or a check on a promise, takes the code itself. Any other check takes a function, and calls it.
    takes_code = re.match(r"[A-Z_]+\(|.*\brejects\b", file.raw(statement), re.DOTALL)
    return Claim(operands[0], THROW, tuple(operands[1:])) if takes_code else None
