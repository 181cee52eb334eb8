"""Sources and lists of them, as people write them."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain.errors import InputError
from swestream_tui.settings.sources import GitHubSettings
from swestream_tui.sources.arguments import specs_of
from swestream_tui.sources.spec import parse

GITHUB = GitHubSettings()
BOTH = ["https://github.com/acme/calc", "https://github.com/acme/lib.js"]
LISTS = {
    "text": "acme/calc\nacme/lib.js",
    "comments": "# mine\n\n  acme/calc  # the first\n\t\n// off/now\nacme/lib.js\n\n",
    "bom and crlf": "\ufeffacme/calc\r\nacme/lib.js\r\n",
    "duplicates": "acme/calc\nACME/Calc/\nhttps://www.github.com/acme/calc.git\nacme/lib.js\ngit@github.com:acme/calc",
    "urls": "github.com/acme/calc/tree/main/src\n<http://github.com/acme/lib.js.git/?tab=readme>",
    "bullets": "- acme/calc\n* `acme/lib.js`\n",
    "one line": "acme/calc, acme/lib.js",
    "csv": 'stars,Full Name,about\n1,acme/calc,"adds,\nand/or ""subtracts"""\n2,acme/lib.js,\n,,\n',
    "u8 a quote inside a cell": 'repo,about\nacme/calc,for 5" disks\nacme/lib.js,for 3" disks\n',
    "u8 a quote never closed": 'about,repo\n"adds,acme/calc\n"joins, too",acme/lib.js\n',
    "u8 a quoted heading": 'repo,about\nacme/calc,"Adds.\n\n# Usage"\nacme/lib.js,joins\n',
    "u9 cells like hosts": "12:30,acme/calc,a.py:7\nhttps://lib.example/docs,acme/lib.js\n",
    "u9 columns": json.dumps({"repo": ["acme/calc", "acme/lib.js"], "at": ["2024-05-01T10:00", "noon"]}),
    "fenced json": '// mine\n```json\n[\n"acme/calc",\n"acme/lib.js"]\n```\n',
    "semicolons": "sep=;\nREPO;Stars\nacme/calc;1,5\nacme/lib.js;2\n",
    "owner and name": "Owner,Name\nacme,calc\nacme,lib.js\n",
    "no header": "acme/calc,12,N/A\nacme/lib.js,N/A\n",
    "gh repo list": "acme/calc\tAdds, takes, divides, and more\tpublic\nacme/lib.js\t\tpublic\n",
    "jsonl": '{"name": "calc", "full_name": "acme/calc"}\n\n{"url": "https://github.com/acme/lib.js"}\n',
    "json": json.dumps([{"nameWithOwner": "acme/calc"}, "acme/lib.js"], indent=2),
    "json object": json.dumps({"total_count": 2, "items": [{"full_name": "acme/calc"}, {"repo": "acme/lib.js"}]}),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "list").write_bytes(content.encode() if isinstance(content, str) else content)
        warnings = []
        return specs_of([str(tmp_path / "list")], GITHUB, warnings.append), warnings

    return read


@pytest.mark.parametrize("form", LISTS)
def test_every_form_of_a_list_gives_the_same_sources(read, form):
    assert read(LISTS[form]) == (BOTH, [])


def test_a_bad_line_is_named_by_its_number_and_the_rest_go_on(read):
    specs, warnings = read("acme/calc\n\nnot a repository\n./nowhere\nhttps://me:hunter2@github.com/a/b\nacme/lib.js\n")

    assert specs == BOTH
    assert [warning.split(", ")[1].split(":")[0] for warning in warnings] == ["line 3", "line 4", "line 5"]
    assert "hunter2" not in "".join(warnings)


def test_a_relative_path_starts_from_the_lists_folder(read, project):
    assert read("project\n") == ([str(project.path)], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds neither a list"),
        ("Dear diary\n" * 1000, "holds neither a list"),
        ("acme/calc\n".encode("utf-16"), "not UTF-8 text"),
        ('[\n"acme/calc",\n]', "not JSON .*line"),
        ("[" * 100_000, "nested too deeply"),
        (b"PAR1\x15\x04\0", "Parquet"),
        (gzip.compress(b"acme/calc\n"), "gzip"),
        (b"PK\x03\x04\x14\0", "workbook"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_list_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_u10_an_endless_line_is_refused_before_it_is_read_whole(read, monkeypatch):
    monkeypatch.setattr("swestream_tui.sources.records.LONGEST_LINE", 2**20)
    with pytest.raises(InputError, match="line 2: it is longer than 1 MiB"):
        read("acme/calc\n" + "x" * 2**21)


@pytest.mark.parametrize(
    ("text", "spec"),
    [
        ("acme/calc#12", "https://github.com/acme/calc#12"),
        ("https://github.com/acme/calc/pull/12/files#diff-1", "https://github.com/acme/calc#12"),
        ("git@github.com:acme/calc.git", "git@github.com:acme/calc.git"),
        ("ssh://git@github.com/acme/calc/", "ssh://git@github.com/acme/calc"),
        ("https://git.example/group/sub/calc.git/", "https://git.example/group/sub/calc.git"),
    ],
)
def test_a_source_is_stored_in_a_form_that_reads_the_same_again(text, spec):
    assert parse(text, GITHUB).spec == spec
    assert parse(spec, GITHUB) == parse(text, GITHUB)


@pytest.mark.parametrize(
    "text",
    [
        *("--upload-pack=x", "-oProxyCommand@host:a/b", "ext::sh", "acme/..", "https://github.com/acme", "http://["),
        "https://github.com/acme/calc/issues/12",
    ],
)
def test_what_is_no_source_is_refused(text):
    with pytest.raises(InputError):
        parse(text, GITHUB)


_PIECES = ["https://", "git@", "github.com", "acme", "/", ":", "#", "12", ".git", "-", "[", "~", " ", "\0", "?", "é"]


@given(st.lists(st.sampled_from(_PIECES), max_size=8).map("".join))
def test_any_text_is_a_source_or_a_clear_error(text):
    try:
        source = parse(text, GITHUB)
    except InputError:
        return
    assert not source.spec.startswith("-")
    assert parse(source.spec, GITHUB).key == source.key
