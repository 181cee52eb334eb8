"""Reading a user's file as records: the rows of a table, or JSON values."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, tee
from pathlib import Path

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import size

Record = tuple[str, object]
"""Its place in the file, such as `line 3`, and its value or an `InputError`."""

LONGEST_LINE = 256 * 2**20
"""In characters. JSON that has to be read whole may be no longer either."""
_OTHER_FORMATS = {
    b"PAR1": "a Parquet file. Save it as JSON Lines",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"PK\x03\x04": "a workbook or a zip archive. Save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "a workbook. Save it as CSV",
}


def read_records(path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[Record]:
    """A table's row is a dict if a header came before it, and a list of cells otherwise."""
    first = next((line.strip() for _, line in _lines(path) if not _is_skipped(line)), "")
    if first.startswith("[") or first == "{":
        yield from _json_document(path)
    elif first.startswith("{"):
        yield from _json_lines(path)
    else:
        yield from _table(path, is_header)


def column_key(name: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line with its number. Line endings are kept, because a quoted cell may hold a patch."""
    try:
        with path.open("rb") as raw:
            start = raw.read(4)
        for signature, advice in _OTHER_FORMATS.items():
            if start.startswith(signature):
                raise InputError(f"{path} is {advice}.")
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                if "\0" in line:
                    raise InputError(f"{path} is not UTF-8 text. Save it as a UTF-8 text, CSV or JSONL file.")
                if len(line) == LONGEST_LINE:
                    raise InputError(f"{path}, line {number}: it is longer than {size(LONGEST_LINE)}.")
                yield number, line
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _is_skipped(line: str) -> bool:
    """Whether it is blank, a comment, a Markdown fence or Excel's note of the delimiter."""
    return bool(re.match(r"\s*(?:$|#|//|```|sep=.\s*$)", line, re.IGNORECASE))


def _table(path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[Record]:
    csv.field_size_limit(LONGEST_LINE)
    header: list[str] = []
    delimiter = ""
    lines = _lines(path)
    while numbered := next(lines, None):
        number, line = numbered
        if _is_skipped(line):
            continue
        if not header:
            delimiter = _delimiter(line)
        lines, ahead = tee(lines)
        try:
            texts = chain([line], (text for _, text in ahead))
            cells = next(csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True))
            lines = ahead
        except csv.Error:  # A quote that is never closed would swallow the lines after it, so this one stands alone.
            cells = next(csv.reader([line], delimiter=delimiter, quoting=csv.QUOTE_NONE))
            cells = [cell.strip('" ') for cell in cells]
        names = [cell.strip() for cell in cells]
        if names == header or (not header and is_header(names)):
            header = names
        elif any(names):
            yield f"line {number}", dict(zip(header, cells, strict=False)) if header else names


def _delimiter(line: str) -> str:
    """A tab wins, because free text may hold commas, as in the output of `gh repo list`."""
    unquoted = re.sub(r'"[^"]*"', "", line)
    return "\t" if "\t" in unquoted.strip() else max(",;|", key=unquoted.count)


def _json_document(path: Path) -> Iterator[Record]:
    if path.stat().st_size > LONGEST_LINE:
        raise InputError(f"{path} is one JSON value of over {size(LONGEST_LINE)}. Save it as JSON Lines.")
    # No line of JSON looks like a comment or a fence. An empty one takes its place, so that errors name the right line.
    text = "".join("\n" if _is_skipped(line) else line for _, line in _lines(path))
    whole = _decoded(text, with_position=True)
    if isinstance(whole, InputError):
        raise InputError(f"{path}: {whole}")
    for number, value in enumerate(_items(whole), 1):
        yield f"item {number}", value


def _json_lines(path: Path) -> Iterator[Record]:
    for number, line in _lines(path):
        if not _is_skipped(line):
            yield from ((f"line {number}", value) for value in _items(_decoded(line)))


def _items(value: object) -> list[object]:
    """The records in a JSON value. An object with no text of its own holds them by id, by column or in an array."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or any(isinstance(inner, str) for inner in value.values()):
        return [value]
    held = {name: inner for name, inner in value.items() if isinstance(inner, list | dict)}
    if held.keys() & {"instance_id", "repo"}:
        rows: dict[object, dict[str, object]] = {}
        for name, column in held.items():
            for index, cell in column.items() if isinstance(column, dict) else enumerate(column):
                rows.setdefault(index, {})[name] = cell
        return list(rows.values())
    return [item for inner in held.values() for item in (inner if isinstance(inner, list) else [inner])] or [value]


def _decoded(text: str, with_position: bool = False) -> object:
    try:
        return json.loads(text.encode())
    except UnicodeEncodeError:
        return InputError("it is not UTF-8 text. Save the file as UTF-8.")
    except json.JSONDecodeError as error:
        return InputError(f"it is not JSON ({error if with_position else error.msg}).")
    except (RecursionError, ValueError):
        return InputError("its JSON is nested too deeply, or holds too long a number.")
