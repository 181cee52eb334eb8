"""Feeds damaged input to the parsers that we wrote. Exits 1 on a traceback, or on an input that takes too long.

    python benchmarks/fuzz.py [--seed 1] [--rounds 500] [PARSER...]

Each input is one of the samples in fuzz_targets.py, with seeded damage: cut, spliced, repeated or nested text, and
values of the wrong type. An error that the product shows as a message is a pass. Memory is capped at 4 GiB.
"""

import argparse
import io
import json
import random
import re
import resource
import signal
import sys
import tempfile
import traceback
from contextlib import redirect_stdout
from pathlib import Path

from fuzz_targets import TARGETS

from swestream_tui.domain.errors import SwestreamError

MOST_SECONDS = 3
"""Of CPU time, for one input of at most some hundred kilobytes."""
ODD_TEXTS = (
    *("", " ", "\n", "\r", "\t", "\0", "\\", '"', "'", "\ufeff", "\ufffd", "é", "²", "٣", "-1", "1e999", "9" * 5000),
    *("[", "{", "(", "<a>", "${", "*", "**/", "../", "/", "#", "=", ":", ",", "%", "@", ".", "- ", "&a ", "\\x"),
)
ODD_VALUES = (None, True, -1, 10**30, 1e400, "", "\ud800", "\0", "../x", [], [None], [[]], {}, {"": None}, {"a": {}})
_TOKEN = re.compile(r"\w+|\W")
_VALUE = re.compile(r'"[^"\n]*"|\[[^][\n]*\]|(?<=>)[^<>\n]+(?=<)|(?<=[=:] )[^\n]+')


class TooSlow(BaseException):
    """No `except Exception` in a parser may swallow it."""


def damaged(text, rng):
    if text.startswith(("{", "[{")) and rng.random() < 0.6:
        try:
            return json.dumps(_with_odd_value(json.loads(text), rng))
        except ValueError:
            pass
    for _ in range(rng.randint(1, 3)):
        text = _damage(text, rng)[:400_000]
    return text


def _damage(text, rng):
    if rng.random() < 0.3 and (values := list(_VALUE.finditer(text[:20_000]))):
        value = rng.choice(values)
        return text[: value.start()] + json.dumps(rng.choice(ODD_VALUES)) + text[value.end() :]
    tokens = _TOKEN.findall(text) or [""]
    start = rng.randrange(len(tokens))
    end = start + rng.choice((1, 1, 2, 4, 12))
    head, part, rest = ("".join(each) for each in (tokens[:start], tokens[start:end], tokens[end:]))
    odd, many = rng.choice(ODD_TEXTS), rng.choice((2, 40, 3000, 50_000))
    opening, closing = rng.choice(("[]", "()", "{}", ("<a>", "</a>"), ('{"a":', "}")))
    return rng.choice(
        (
            lambda: head,
            lambda: head + rest,
            lambda: head + odd + rest,
            lambda: head + odd + part + rest,
            lambda: head + rng.choice(tokens) + rest,
            lambda: head + part[:200] * many + rest,
            lambda: head + odd[:5] * many + part + rest,
            lambda: head + opening * many + part + closing * many + rest,
        )
    )()


def _with_odd_value(value, rng):
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return _damage(value, rng) if isinstance(value, str) and rng.random() < 0.6 else rng.choice(ODD_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = _with_odd_value(value[key], rng)
    return value


def faults(name, seed, rounds, folder):
    """Each place at which the parser broke or stuck, with the first input that led there."""

    def stop(*_):
        raise TooSlow(f"over {MOST_SECONDS} s")

    samples, parse = TARGETS[name]
    found, earlier = {}, signal.signal(signal.SIGVTALRM, stop)
    for number in range(rounds):
        rng = random.Random(f"{seed} {name} {number}")
        file = rng.choice(sorted(samples))
        text = damaged(samples[file], rng)
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
            with redirect_stdout(io.StringIO()):
                parse(file, text, folder)
        except SwestreamError:
            pass
        except (Exception, TooSlow) as error:
            frames = [each for each in traceback.extract_tb(error.__traceback__) if _is_ours(each.filename)]
            place = f"{'/'.join(Path(frames[-1].filename).parts[-2:])}:{frames[-1].lineno}" if frames else "elsewhere"
            found.setdefault(f"{place} {type(error).__name__}", (f"round {number}, {file}: {error!r:.100}", text))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, earlier)
    return found


def _is_ours(file):
    return bool({"swestream_tui", "sandboxes"} & set(Path(file).parts))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=f"any of: {', '.join(TARGETS)}")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=500, help="inputs for each parser")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the inputs that show a fault here")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
    total = 0
    for name in options.parsers or TARGETS:
        with tempfile.TemporaryDirectory() as folder:
            found = faults(name, options.seed, options.rounds, Path(folder))
        print(f"{name}: {options.rounds} inputs, {len(found)} faults", flush=True)
        for place, (about, text) in found.items():
            total += 1
            print(f"  {total}. {place}: {about}")
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                (options.keep / str(total)).write_text(text, errors="replace", newline="")
    sys.exit(bool(total))


if __name__ == "__main__":
    main()
