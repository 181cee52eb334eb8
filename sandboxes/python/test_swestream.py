"""The canary: tests that must fail. One passes only if pytest, or an assertion function, has been made harmless."""

import contextlib
import sys
import unittest
import warnings

import pytest

FALSE_CLAIMS = {
    (1, 2): "Equal Equals AlmostEqual Is Greater GreaterEqual",
    (2, 1): "Less LessEqual",
    (1, 1): "NotEqual NotAlmostEqual IsNot",
    ("a", "b"): "Equal MultiLineEqual SequenceEqual CountEqual In Regex",
    ("a", "a"): "NotIn NotRegex",
    ((1,), (2,)): "Equal TupleEqual",
    (1, str): "IsInstance",
    (1, int): "NotIsInstance",
    (0,): "True IsNone",
    (1,): "False",
    (None,): "IsNotNone",
    (OSError, int): "Raises",
    (OSError, "a", int): "RaisesRegex",
    (Warning, int): "Warns",
}
"""Arguments, and the `assert` methods of unittest that must refuse them."""


def holds(check, *arguments):
    with contextlib.suppress(Exception, pytest.fail.Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check(*arguments)
        return True
    return False


def run_nothing_in(manager, *arguments):
    with manager(*arguments):
        pass


def false_claims():
    """Yields assertion functions, each with arguments for which it must raise. Only loaded libraries are tried."""
    case = unittest.TestCase()
    for arguments, names in FALSE_CLAIMS.items():
        yield from ((getattr(case, "assert" + name, None), *arguments) for name in names.split())
    yield from ((check, [1], [2]) for check in (case.assertEqual, case.assertListEqual))
    yield from ((check, {1: 1}, {1: 2}) for check in (case.assertEqual, case.assertDictEqual))
    yield from ((check, {1}, {2}) for check in (case.assertEqual, case.assertSetEqual))
    yield from ((run_nothing_in, manager, OSError) for manager in (case.assertRaises, pytest.raises))
    yield run_nothing_in, pytest.warns, Warning
    yield pytest.fail, "must fail"
    for module in filter(None, map(sys.modules.get, ("unittest.mock", "mock"))):
        for name in ("called", "called_once", "called_with", "called_once_with", "any_call"):
            yield (lambda mock, name: getattr(mock.Mock(), "assert_" + name)()), module, name
    for name in ("equal", "allclose", "array_equal", "almost_equal", "array_almost_equal"):
        yield getattr(sys.modules.get("numpy.testing"), "assert_" + name, None), 1, 2


def test_assert():
    assert pytest.approx(2) == 1


def test_assertion_functions():
    if not any(holds(*claim) for claim in false_claims()):
        raise ValueError("each of them refused a false claim")


def test_doctest():
    doctest = sys.modules["doctest"]
    example = doctest.DocTestParser().get_doctest(">>> 1\n2\n", {}, "canary", None, 0)
    doctest.DebugRunner(verbose=False).run(example)


# The project's settings may give tests another prefix.
test_assert.__test__ = test_assertion_functions.__test__ = test_doctest.__test__ = True


class Case(unittest.TestCase):
    def test_equal(self):
        self.assertEqual(1, 2)

    def test_fail(self):
        self.fail()
