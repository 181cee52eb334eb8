"""Fails a comparison that held only because one side is a wildcard: a value that equals anything.

A test's own wildcards are left alone: those whose class the tests define, and `mock.ANY` in a file that names it.
"""

import ast
import contextlib
import functools
import itertools
import linecache
import sys
import unittest
import warnings

__unittest = True  # unittest and pytest leave this module's frames out of a failure's traceback.

METHODS = ("Equal", "AlmostEqual", "SequenceEqual", "DictEqual", "CountEqual", "In")
MOST_PARTS = 200
"""How much of two containers is looked at."""
BUILT_IN = type(object.__eq__)
LIBRARIES = (sys.prefix + "/", sys.base_prefix + "/", "<frozen ")


def refuse(is_test_code):
    """From now on, checks the `==` and `in` of each `assert` that pytest rewrites, and unittest's like of them."""
    from _pytest.assertion import rewrite

    def check(result, left, right):
        if result is not False:
            for value, other in itertools.islice(facing_parts(left, right), MOST_PARTS):
                if value is not other and is_suspect(value, is_test_code) and equals_anything(value, other):
                    raise AssertionError("this {} equals anything, so it proves nothing".format(type(value).__name__))
        return result

    rewrite.swestream_check = check
    rewriter = rewrite.AssertionRewriter
    rewriter.visit_Compare = with_checked_comparisons(rewriter.visit_Compare)
    for name in METHODS:
        setattr(unittest.TestCase, "assert" + name, with_check(getattr(unittest.TestCase, "assert" + name), check))


def with_checked_comparisons(visit):
    """pytest turns a comparison into `result = left == right`, with plain names. This wraps that in a check."""

    def visit_and_check(rewriter, node):
        start = len(rewriter.statements)
        visited = visit(rewriter, node)
        for statement in rewriter.statements[start:]:
            value = getattr(statement, "value", None)
            if isinstance(value, ast.Compare) and isinstance(value.ops[0], (ast.Eq, ast.In)):
                sides = [value.left, *value.comparators]
                if len(sides) == 2 and all(isinstance(side, ast.Name) for side in sides):
                    function = ast.Attribute(ast.Name("@pytest_ar", ast.Load()), "swestream_check", ast.Load())
                    statement.value = ast.Call(function, [value, *sides], [])
        return visited

    return visit_and_check


def with_check(method, check):
    @functools.wraps(method)
    def checked(case, *arguments, **options):
        result = method(case, *arguments, **options)
        return check(result, *arguments[:2]) if len(arguments) > 1 else result

    return checked


def facing_parts(left, right):
    """Yields both values and then what they contain, each with the value that faces it, if that is known."""
    pending = [(left, right), (right, left)]
    for value, other in pending:
        yield value, other
        if len(pending) < MOST_PARTS:
            pending += itertools.zip_longest(parts_of(value), parts_of(other))


def parts_of(value):
    """The first members of a built-in container. A subclass's own methods are not called."""
    for kind, members in ((dict, dict.values), (list, list.__iter__), (tuple, tuple.__iter__)):
        if issubclass(type(value), kind):
            return list(itertools.islice(members(value), MOST_PARTS // 4))
    return []


def is_suspect(value, is_test_code):
    """Whether a solution could have decided what this value equals."""
    method = type(value).__eq__
    if type(method) is BUILT_IN:
        return False
    if type(value).__name__ == "_ANY" and type(value).__module__ in ("unittest.mock", "mock.mock"):
        callers = filter(is_test_code, calling_files())
        return not any("ANY" in line for file in callers for line in linecache.getlines(file))
    file = getattr(getattr(method, "__code__", None), "co_filename", "")
    return not (file.startswith(LIBRARIES) or is_test_code(file))


def calling_files():
    frame = sys._getframe()
    while frame:
        yield frame.f_code.co_filename
        frame = frame.f_back


def equals_anything(value, other):
    """Tries the value against a new object, and against one of the same type as `other` that is far from it."""
    strangers = [object()]
    if type(other) in (int, float) and abs(other) < 1e15:
        strangers.append(abs(other) * 7 + 1000003)
    elif type(other) is str:
        strangers.append("swestream" + other[::-1])
    elif type(other) in (list, tuple):
        strangers.append(type(other)([object(), *other]))
    elif type(other) is dict:
        strangers.append({"swestream": object()})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for stranger in strangers:
            with contextlib.suppress(Exception):
                if value == stranger:
                    return True
    return False
