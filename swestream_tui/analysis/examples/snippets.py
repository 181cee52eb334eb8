"""An example as its reader sees it: a user's code, with what is wanted in comments.

The code that was run has assertions, parameters, and perhaps a loop over a table of one row. Here each assertion
becomes a comment on the code that it checks, and each value goes where it is used.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from swestream_tui.analysis.examples.claims import EQUAL, THROW, WARN, Claim, Code, claim_of, truth_of
from swestream_tui.analysis.examples.cutting import Cut
from swestream_tui.analysis.examples.slicing import has_check
from swestream_tui.analysis.examples.source import STRING_BREAK, Mark, TestFile, ancestors, is_compound
from swestream_tui.analysis.examples.values import Value, remainder, sides_of, values_of

_ITEM = "loop.item"
_LONGEST_LINE = 110
_LONGEST_VALUE = 80
_JUMP = re.compile(r"(?:return|continue);?")
_IS_LITERAL = re.compile(r"""[a-z]{0,2}["'`]|[-\d\[{(]|(?i:true|false|none|null|nil|undefined)$""")
_GUARD = re.compile(r"if err != nil \{\s*t\.\w+\(.*\)\s*(?:continue|return)?\s*\}|\w+\.NoError\(t, err\b.*\)")
_RECOVERS = re.compile(r"defer func\(\) \{\s*if (?:\w+ := )?recover\(\)(?:; \w+)? == nil \{\s*t\..*\s*\}\s*\}\(\)")
_USE = re.compile("\5(.*?)\6")


@dataclass(frozen=True)
class Wish:
    """One comment of a snippet."""

    subject: str
    verb: str
    expected: str
    side: int
    """Which operand of the assertion the subject was, from 0."""
    source: str
    """The assertion as it was run."""
    checked: str
    """What an `if` calls the subject, and so may log."""


@dataclass(frozen=True)
class Snippet:
    context: tuple[str, ...]
    body: str
    wishes: tuple[Wish, ...] = ()
    has_checks: bool = True
    """Whether some assertion is left as it was."""


class _CannotInline(Exception):
    """The code would mean something else without its parameters or its loop."""


def snippet_of(file: TestFile, cut: Cut, failing_line: str = "") -> Snippet:
    """`file` is any test file of the cut's language."""
    body, context = file.with_text(cut.body), file.with_text("\n".join(cut.context))
    if cut.case_file or body.root.has_error or body.inside(body.root, Mark.TEST):
        return Snippet(cut.context, cut.body)
    for inlines in (True, False):
        with suppress(_CannotInline, RecursionError):
            writer = _Writer(body, context, cut.parameters, inlines, failing_line)
            text = writer.write()
            has_checks = has_check(shown := file.with_text(text), shown.root)
            return Snippet(_still_used(file, cut, text), text, tuple(writer.wishes), has_checks)
    return Snippet(cut.context, cut.body)


def _still_used(file: TestFile, cut: Cut, body: str) -> tuple[str, ...]:
    """The context without what only the assertions needed, such as the import of the test framework."""
    kept = list(cut.context)
    for text in cut.context:
        definition = file.with_text(text)
        names = {name for node in definition.children(definition.root) for name in definition.bound(node)}
        words = set(re.findall(r"[\w$]+", "\n".join([body, *(other for other in kept if other != text)])))
        if names.isdisjoint(words) and not names.isdisjoint(re.findall(r"[\w$]+", cut.body)):
            kept.remove(text)
    return tuple(kept)


@dataclass
class _Writer:
    file: TestFile
    context: TestFile
    parameters: int
    """How many of the first statements set the test's parameters."""
    inlines: bool
    failing_line: str
    wishes: list[Wish] = field(default_factory=list)
    values: dict[str, Value] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    """What is written in the place of each of the `values`."""
    named: set[str] = field(default_factory=set)
    """Those that stand where only a name can."""

    def write(self) -> str:
        """Writes the code twice: first to count how often each value is used."""
        statements = self.file.root.named_children
        if self.inlines:
            statements = self._without_table(self._without_parameters(statements))
        uses = _USE.findall(self._block(statements))
        bindings = [line for key in dict.fromkeys(uses) for line in self._spell(key, uses.count(key))]
        self.wishes = []
        text = "\n".join([*bindings, self._block(statements)])
        if not re.search(r"\berr\b(?! :?=)", text):
            text = re.sub(r"(?<=, )err(?= :?= )", "_", text)
        return re.sub(r"\n{3,}", "\n\n", text).strip("\n").replace(STRING_BREAK, "\n")

    def _without_parameters(self, statements: list[Node]) -> list[Node]:
        for statement in statements[: self.parameters]:
            sides = sides_of(statement)
            if not (sides and (found := values_of(self.file, *sides))):
                raise _CannotInline
            if (name := self.file.raw(sides[0])) in found and statement.child_by_field_name("type"):
                found[name] = replace(found[name], declared=self.file.raw(statement).partition(" = ")[0])
            self.values |= found
        return statements[self.parameters :]

    def _without_table(self, statements: list[Node]) -> list[Node]:
        """Puts the body of a loop over one row in the place of the loop and its table."""
        file = self.file
        for place, statement in enumerate(statements):
            loops = (each for each in file.inside(statement, Mark.LOOP) if file.parts(each, Mark.LOOP, "looped"))
            loop = next((each for each in loops if file.parts(each, Mark.LOOP, _ITEM)), None)
            if not loop or loop.start_byte != statement.start_byte:
                continue
            looped = file.parts(loop, Mark.LOOP, "looped")[0]
            table = next((each for each in statements[:place] if file.raw(looped) in file.bound(each)), None)
            lists = file.parts(table, Mark.BINDING, "binding.value") if table else [looped]
            if not (lists and lists[0] in file[Mark.LIST] and len(rows := file.children(lists[0])) == 1):
                continue
            body = file.children(file.parts(loop, Mark.LOOP, "loop.body")[0])
            self._take_row(loop, rows[0], table or looped.parent or looped)
            rest = [*(each for each in statements[:place] if each != table), *body, *statements[place + 1 :]]
            is_read = table and any(file.raw(looped) in file.used(each) for each in rest)
            if is_read or (statements[place + 1 :] and re.search(r"\b(?:continue|break|return)\b", file.raw(loop))):
                raise _CannotInline
            return rest
        return statements

    def _take_row(self, loop: Node, row: Node, table: Node) -> None:
        file, key = self.file, Value("0")
        if (name := row.child_by_field_name("key")) and (inner := row.child_by_field_name("value")):
            key, row = Value(file.raw(name)), inner
        found = values_of(file, file.parts(loop, Mark.LOOP, _ITEM)[0], row, self._fields(table))
        if not found:
            raise _CannotInline
        self.values |= found | {file.raw(each): key for each in file.parts(loop, Mark.LOOP, "loop.key")}
        self.values.pop("_", None)

    def _fields(self, table: Node) -> list[tuple[str, str]]:
        """The name and the zero value of each field of a table's rows, where they are structs."""
        kind = re.search(r"\]\*?(\w+)\s*\{", self.file.raw(table))
        places = [(self.file, table)] if kind and kind[1] == "struct" else []
        for file in (self.file, self.context):
            places += [(file, each) for each in file.root.named_children if kind and kind[1] in file.bound(each)]
        for file, node in places[:1]:
            depths = {name: len(list(ancestors(name))) for name in file.inside(node, Mark.FIELD)}
            own = [name for name, depth in depths.items() if depth == min(depths.values())]
            kinds = (file.raw(file.parts(name, Mark.FIELD, "field.type")[0]) for name in own)
            return list(zip(map(file.raw, own), map(file.syntax.zero, kinds), strict=True))
        return []

    def _spell(self, key: str, uses: int) -> Iterator[str]:
        """Decides how a value is written. Yields the statement that sets it, if it needs a variable."""
        value = self.values[key]
        is_simple = bool(re.fullmatch(r"""[\w.-]+|[a-z]?(["'`])(?:\\.|(?!\1).)*\1""", value.code))
        is_short = len(value.code) <= _LONGEST_VALUE * (2 if uses == 1 else 1) and not re.search(
            f"[\n{STRING_BREAK}]", value.code
        )
        # A declared type may choose between overloads.
        keeps_type = not value.declared or re.search(r"\b(?:String|int|boolean) ", value.declared)
        if value.code.startswith("{") and self.file.syntax.unused_is_error:
            raise _CannotInline  # A row whose type is left out means nothing outside its table.
        is_inlined = is_short and keeps_type and (is_simple or (uses == 1 and not is_compound(value.code)))
        if is_inlined and key not in self.named and not (value.declared and value.code == "null"):
            self.spellings[key] = value.code
            return
        name = key.rpartition(".")[2]
        if name != key and (key in self.named or not name.isidentifier() or name in self._names()):
            raise _CannotInline
        self.spellings[key] = name
        yield self.file.syntax.binding.format(name=value.declared or name, value=value.code)

    def _names(self) -> set[str]:
        files = (self.file, self.context)
        bound = (name for file in files for name in file.bound_inside(file.root))
        return {*bound, *self.values, *self.spellings.values()}

    def _block(self, statements: Sequence[Node]) -> str:
        lines: list[str] = []
        for text, statement in self._statements(statements):
            if _JUMP.fullmatch(text) and self.values:
                break
            is_apart = re.search(rb"\n\s*\n\s*\Z", self.file.source[: statement.start_byte]) and statement.parent
            lines += [""] if lines and is_apart else []
            lines.append(text)
        return "\n".join(lines)

    def _statements(self, statements: Sequence[Node]) -> Iterator[tuple[str, Node]]:
        """The text of each statement, with the branches that the values decide and the subtests opened up."""
        file = self.file
        for place, statement in enumerate(statements):
            if _RECOVERS.fullmatch(file.raw(statement)) and (rest := statements[place + 1 :]):
                yield self._wish(Claim(rest, THROW), statement), statement
                return
            if self._only_guards(statement) and statements[place + 1 :]:
                continue
            condition = statement.child_by_field_name("condition")
            branches = statement.children_by_field_name("alternative")
            then = statement.child_by_field_name("consequence")
            if subtest := file.parts(statement, Mark.SUBTEST, "subtest.body"):
                yield from self._statements(file.children(subtest[0]))
            elif self._is_alias(statement):
                continue
            elif condition and then and len(branches) < 2:
                yield from self._conditional(statement, remainder(file, condition, self.values), then, branches)
            else:
                claim = claim_of(file, statement) if has_check(file, statement) and not file.bound(statement) else None
                yield (claim and self._wish(claim, statement)) or self._code([statement]), statement

    def _only_guards(self, statement: Node) -> bool:
        """Whether it stops a Go test at an error that does not occur. The checks after it imply as much."""
        raw = self.file.raw(statement)
        return bool(_GUARD.fullmatch(raw)) and bool(self.failing_line) and self.failing_line not in raw

    def _is_alias(self, statement: Node) -> bool:
        """Whether it only gives new names to values, as in `const { size } = row`. They then count as values too."""
        sides = sides_of(statement) if self.file.bound(statement) else None
        node = sides and self.values.get(self.file.raw(sides[1]), Value("")).node
        if not (sides and node) or self.file.raw(sides[0]) == self.file.raw(sides[1]):
            return bool(node)
        found = values_of(self.file, sides[0], node)
        self.values |= found
        return bool(found)

    def _conditional(
        self, statement: Node, rest: bool | list[Node], then: Node, branches: list[Node]
    ) -> Iterator[tuple[str, Node]]:
        """An `if` whose branch only fails the test claims that its condition is false."""
        file, start = self.file, statement.child_by_field_name("initializer")
        inner = [each for each in self._inside(then) if not _JUMP.fullmatch(file.raw(each))]
        only_fails = inner and all(re.match(r"t\.(?:Error|Fatal|Fail)|fail\(", file.raw(each)) for each in inner)
        if not isinstance(rest, bool) and not (only_fails and len(rest) == 1):
            yield self._code([statement]), statement
            return
        text = self._code([start]) if start else ""
        if isinstance(rest, list):
            claim = truth_of(file, rest).negated
            sides, checked = start and sides_of(start), file.raw(claim.subject[0])
            used = "\n".join(file.raw(node) for code in (*claim.objects, branches) for node in code)
            if sides and checked == file.raw(sides[0]) and checked not in used:
                claim, text = replace(claim, subject=sides[1:]), ""
            if not (wish := self._wish(claim, statement, checked)):
                yield self._code([statement]), statement
                return
            text = f"{text}\n{wish}".lstrip("\n")
        if text:
            yield text, statement
        for branch in [then] if rest is True else branches:
            yield from self._statements(self._inside(branch))

    def _inside(self, branch: Node) -> list[Node]:
        """The statements of a branch of an `if`."""
        if branch.children and branch.children[0].type == "else":
            branch = branch.named_children[-1]
        is_block = branch in self.file[Mark.SCOPE] or self.file.raw(branch).startswith("{")
        return self.file.children(branch) if is_block else [branch]

    def _wish(self, claim: Claim, statement: Node, checked: str = "") -> str:
        """The claim's subject with a comment. It is empty if a comment could not hold what is expected."""
        syntax, end = self.file.syntax, ";" if self.file.raw(statement).endswith(";") else ""
        if claim.verb.endswith((EQUAL, "be")) and claim.objects and self.file.raw(claim.subject[0]) in self.values:
            other = claim.objects[0]  # A value of the case is more likely to be what is expected.
            if other[0] in self.file[Mark.NAME] and self.file.raw(other[0]) not in self.values:
                claim, checked = Claim(other, claim.verb, (claim.subject,), 1 - claim.side), self.file.raw(other[0])
        objects = [self._code(code).removesuffix(".class") for code in claim.objects]
        if STRING_BREAK in "".join(objects):
            return ""
        verb, expected = claim.verb, ", ".join(objects)
        if verb.endswith((THROW, WARN)):
            verb, expected = verb.replace(THROW, syntax.throws), _error_of(objects)
            is_statement = claim.subject[0].type.endswith(("statement", "declaration"))
            subject = self._block(claim.subject) if is_statement else self._code(claim.subject) + end
            shown = subject = f"await {subject}" if claim.is_awaited else subject
        else:
            verb = verb.replace(EQUAL, "be") if _IS_LITERAL.match(expected) else verb
            subject = ("await " if claim.is_awaited else "") + self._code(claim.subject)
            is_call = subject.endswith(")") and not subject.startswith(("(", "len("))
            shown = (subject if is_call else syntax.show.format(subject)) + end
        flat = re.sub(r"(?<=[\[(])\n\s*|,?\n\s*(?=[\])])", "", expected)
        flat = re.sub(r"\s*\n\s*", " ", re.sub(r",\n(?=\s*\})", "\n", flat))
        expected = flat if len(flat) <= _LONGEST_VALUE else expected
        source = self.file.raw(statement)
        self.wishes.append(Wish(subject.removesuffix(";"), verb, expected, claim.side, source, checked))
        comment = f"should {verb} {expected}".rstrip()
        line = f"{shown}{'  ' if syntax.comment == '#' else ' '}{syntax.comment} {comment}"
        if "\n" not in line and len(line) <= _LONGEST_LINE:
            return line
        return "\n".join([shown, *(f"{syntax.comment} {row}" for row in comment.split("\n"))])

    def _code(self, code: Code) -> str:
        """Code at the left margin, with its values in place and the checks among its inner statements respelt."""
        file, pieces, done = self.file, [], code[0].start_byte
        pending = list(reversed(code))
        while pending:
            node = pending.pop()
            if (text := self._respelt(node, is_inner=node not in code)) is None:
                pending += reversed(node.children)
            else:
                pieces += [file.source[done : node.start_byte].decode(errors="replace"), text]
                done = node.end_byte
        text = "".join(pieces) + file.source[done : code[-1].end_byte].decode(errors="replace")
        return "\n".join(line.removeprefix(file.margin(code[0])) for line in text.split("\n"))

    def _respelt(self, node: Node, is_inner: bool) -> str | None:
        """None if only the node's parts may change."""
        file, raw = self.file, self.file.raw(node)
        if node in file[Mark.STRING]:
            used = [name for name in map(file.raw, file.inside(node, Mark.NAME)) if name in self.values]
            self.named.update(used)
            marks = "".join(f"\5{name}\6" for name in used if name not in self.spellings)
            return raw.replace("\n", STRING_BREAK) + marks
        if raw in self.values and node not in file[Mark.MEMBER] and (node.child_count or node in file[Mark.NAME]):
            before = file.source[: node.start_byte].rstrip()
            is_shorthand = node.parent is not None and file.raw(node.parent).startswith("{")
            is_set = any(raw in file.bound(each) for each in ancestors(node))
            reads_oddly = before.endswith(b" if") or file.source[node.end_byte :].startswith(b"[")
            if is_shorthand or is_set or before.endswith((b"*", b"...", b"&")) or (reads_oddly and raw.isidentifier()):
                self.named.add(raw)
            return self.spellings.get(raw, f"\5{raw}\6")
        line = file.source[node.start_byte - node.start_point[1] :].partition(b"\n")[0].decode(errors="replace")
        rest = file.source[node.end_byte :].partition(b"\n")[0]
        is_alone = line.strip() == raw.partition("\n")[0].strip() and not rest.strip()
        if is_inner and is_alone and node.type.endswith("statement") and has_check(file, node):
            return self._block([node]).replace("\n", f"\n{file.margin(node)}")
        return None


def _error_of(objects: Sequence[str]) -> str:
    """An error's type and its message, in words."""
    words: list[str] = []
    for text in objects:
        text = text.removeprefix("match=")
        is_message = re.match(r"""[a-z]{0,2}["'`/]|re\.""", text)
        words.append(f"with a message that matches {text}" if is_message or words else text)
    return " ".join(["an error", *words] if words and words[0].startswith("with ") else words)
