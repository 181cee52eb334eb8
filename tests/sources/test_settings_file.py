"""swestream.toml, as people save and type it."""

import pytest

from swestream_tui.domain.errors import InputError
from swestream_tui.settings import load_settings

CLEAN = '[sandbox]\nmemory = "4GiB"\n\n[select]\nmax_per_repo = 1500\n\n[github]\nurl = "https://git.corp.example"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "swestream.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "swestream.toml")

    return load


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[sandbox]", "\ufeff# Mine\n[sandbox]"),
        ("\n", "  \r\n"),
        ("1500", '"1500"'),
        ("1500", "1_500  # plenty"),
        ('"4GiB"', "'4 gib'"),
        ("example", "example/"),
    ],
)
def test_ordinary_variations_give_the_same_settings(load, old, new):
    assert load(CLEAN.replace(old, new)) == load(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"4GiB"', "4GiB", "line 2.*'memory = 4GiB'.*straight quotes"),
        ("memory ", "memory\xa0", r"line 2.*memory\\xa0"),
        ("max_per_repo", "Max-Per-Repo", "Did you mean select.max_per_repo"),
        ("1500", '"1,500"', "select.max_per_repo.*integer"),
        ("https://", "", "github.url.*start with https://"),
    ],
)
def test_a_mistake_is_named(load, old, new, cause):
    with pytest.raises(InputError, match=cause):
        load(CLEAN.replace(old, new))


def test_another_encoding_is_named(load):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        load(CLEAN, "utf-16")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("[model.extra_body" + ".a" * 2000 + "]", "nested too deeply"),
        ("[model.name" + ".a" * 2000 + "]", "model.name.*valid string"),
        ("a = " + "9" * 5000, "too long a number"),
        ("#" * 2**23, "larger than 4 MiB"),
    ],
    ids=range(5),
)
def test_u10_a_monstrous_file_is_one_message(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_p1_sampling_can_be_unset(load):
    rollout = load('[rollout]\ntop_p = "none"\n').rollout
    assert (rollout.temperature, rollout.top_p) == (1.0, None)


def test_a_script_that_was_copied_from_a_web_page_is_refused(load):
    with pytest.raises(InputError, match=r"install\.script .* no no-break space"):
        load('[recipes."a/b".install]\nscript = "pip\u00a0install ."\n')
