"""Lets a unittest test pass when it skips some of its own subtests and the others pass.

pytest would call the whole test skipped, and before version 9 would not even run the later subtests. A skip that comes
out of the project's code is not excused, since a solution could otherwise skip just the cases that it gets wrong.
"""

import contextlib
import traceback
import unittest


class Subtests:
    """Replaces `TestCase.subTest`, and keeps count for the test that is running."""

    def __init__(self, pytest, is_test_code):
        self.is_test_code = is_test_code
        self.passed, self.excused, self.unexcused = 0, [], []
        usual = unittest.TestCase.subTest

        @contextlib.contextmanager
        def sub_test(case, *arguments, **parameters):
            with usual(case, *arguments, **parameters):
                try:
                    yield
                    self.passed += 1
                except (unittest.SkipTest, pytest.skip.Exception) as skip:
                    if not self.excuse(case, skip, pytest):
                        raise

        unittest.TestCase.subTest = sub_test

    def excuse(self, case, skip, pytest):
        if not isinstance(getattr(case._outcome, "result", None), pytest.Item):
            return False  # A test runs this case by itself, to look at the result.
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(skip.__traceback__)]
        excused = all(self.is_test_code(file) or is_library(file) for file in files)
        (self.excused if excused else self.unexcused).append(str(skip))
        return excused

    def end_test(self):
        """The reason why the test counts as skipped, as a list of one or none."""
        reasons = self.unexcused or ([] if self.passed else self.excused)
        self.passed, self.excused, self.unexcused = 0, [], []
        return reasons[:1]


def is_library(file):
    return file.startswith("/") and not file.startswith("/testbed/")
