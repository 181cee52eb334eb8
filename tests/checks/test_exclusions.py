"""Decontamination and licence filters."""

import pytest

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.errors import InputError
from swestream_tui.settings import load_settings
from swestream_tui.sources.mirror import Mirror


def cause(tmp_path, flag, repo="acme/shelf", licence="MIT", tree=None):
    settings = load_settings(tmp_path / "none.toml", [f"exclude.{flag}"], {})
    return settings.exclude.cause(Candidate("acme__shelf-7", repo, "", "", "", 0), licence, tree)


@pytest.mark.parametrize(
    ("flag", "repo", "licence", "said"),
    [
        ("benchmarks=SWE-bench", "django/django", "MIT", "django/django is in swe-bench"),
        ("benchmarks=all", "local/Gson", "MIT", "google/gson is in swe-bench-multilingual"),
        ("benchmarks=swe-bench", "acme/my-django", "MIT", ""),
        ("repos=other/one, https://github.com/Acme/Shelf.git/", "acme/shelf", "MIT", "exclude.repos"),
        ("repos=acme/*", "acme/shelf", "MIT", "exclude.repos"),
        ("repos=shelf", "acme/shelf", "MIT", "exclude.repos"),
        ("repos=acme/she", "acme/shelf", "MIT", ""),
        ("instances=acme__shelf-7", "acme/shelf", "MIT", "exclude.instances"),
        ("instances=acme__shelf-70", "acme/shelf", "MIT", ""),
        ("licences=*GPL*,unknown", "acme/shelf", "AGPL-3.0", "its licence is AGPL-3.0"),
        ("licences_other_than=permissive", "acme/shelf", "Apache-2.0 AND MIT", ""),
        ("licences_other_than=permissive", "acme/shelf", "GPL-2.0 AND MIT", "its licence is GPL-2.0"),
        ("licences_other_than=mit", "acme/shelf", "unknown", "its licence is unknown"),
    ],
)
def test_what_is_left_out(tmp_path, flag, repo, licence, said):
    found = cause(tmp_path, flag, repo, licence)
    assert found.startswith(said) and bool(found) == bool(said)


def test_a_misspelt_benchmark_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"exclude\.benchmarks.*swebench is none of all, swe-bench"):
        cause(tmp_path, "benchmarks=swebench")


@pytest.mark.parametrize(
    ("repo", "readme", "is_left_out"),
    [
        ("acme/core", "The core of github.com/acme/core, built with vuejs/core-js.", False),
        ("acme/cli", "Unlike oclif-cli/cli, it is small.", False),
        ("local/json", "JSON for shelves.", False),
        ("vuejs/core", "", True),
        ("someone/core", "Report bugs at github.com/vuejs/core/issues.", True),
        ("local/json", "A copy of NLohmann/JSON.", True),
    ],
)
def test_y10_a_common_name_alone_makes_no_fork_of_a_benchmark(tmp_path, history, repo, readme, is_left_out):
    tree = Mirror(history.path / ".git").snapshot(history.commit("Start", {"README.md": readme}))
    assert bool(cause(tmp_path, "benchmarks=all", repo, tree=tree)) == is_left_out
