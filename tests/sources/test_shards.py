import json
from pathlib import Path

import pytest

from swestream_tui.domain.errors import InputError
from swestream_tui.sources import rows, spec
from swestream_tui.sources.shards import Shard, specs_in

SHARDS = [Shard(number, 3) for number in (1, 2, 3)]


def test_each_repository_is_in_one_shard_with_its_forks_and_pull_requests(settings, tmp_path):
    def shard_of(*specs):
        [[number]] = {
            tuple(s.number for s in SHARDS if specs_in(s, [each], settings.github, tmp_path)) for each in specs
        }
        return number

    forms = ("https://github.com/a/p{}", "https://github.com/Fork/P{}#7", "git@example.invalid:team/p{}.git")
    numbers = [shard_of(*(form.format(index) for form in forms)) for index in range(300)]
    assert all(70 < numbers.count(shard.number) < 130 for shard in SHARDS)
    assert numbers[:8] == [2, 2, 3, 2, 2, 2, 1, 2], "machines on different releases must agree"


def test_a_file_of_rows_is_divided_by_repository(settings, tmp_path):
    given = {"base_commit": "a" * 40, "patch": "diff", "FAIL_TO_PASS": '["t"]', "created_at": "2024-01-01T00:00:00Z"}
    lines = [json.dumps({"instance_id": f"a__p-{index}", "repo": f"a/p{index % 8}", **given}) for index in range(16)]
    (file := tmp_path / "rows.jsonl").write_text("\n".join(lines))
    for shard in SHARDS:
        [own] = specs_in(shard, [f"{spec.ROWS}{file}"], settings.github, tmp_path / "shards")
        wanted = [row for row in rows.read_rows(file) if shard.has(row.repo)]
        assert list(rows.read_rows(Path(own.removeprefix(spec.ROWS)))) == wanted != []


@pytest.mark.parametrize("text", ["0/3", "4/3", "1", "1/0", "a/b", ""])
def test_a_shard_that_does_not_exist_is_refused(text):
    with pytest.raises(InputError, match="--shard takes I/N"):
        Shard.parse(text)
