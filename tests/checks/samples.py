"""One small module in each language, before and after a fix, with a helper that its tests assert through."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    """In `code`, `OLD<<a>>` stands only before the fix and `NEW<<a>>` only after it."""

    path: str
    code: str
    helper_path: str
    helper: str
    test_path: str
    test: str
    f2p: str

    def side(self, text, kept):
        return re.sub(r"(?s)(OLD|NEW)<<(.*?)>>", lambda found: found[2] if found[1] == kept else "", text)

    @property
    def base(self):
        return self.files("OLD") | {self.helper_path: self.helper}

    def files(self, kept="NEW"):
        return {self.path: self.side(self.code, kept), self.test_path: self.side(self.test, kept)}


PYTHON = Sample(
    "shelf/stock.py",
    """\
def half(count):
    return count // 2


def take(count, wanted):
    '''Takes some.'''
NEW<<    if wanted > count:
        wanted = count + 0
>>    return count - wantedNEW<< * 1>>
""",
    "shelf/kit.py",
    """\
def assert_same(got, want):
    if got != want:
        raise AssertionError(got)


def is_same(got, want): return got == want


def left(result):
    assert result >= 0
    return result
""",
    "tests/test_stock.py",
    """\
from shelf.kit import assert_same, is_same, left
from shelf.stock import take


def test_some():
    assert_same(take(3, 1), 2)
NEW<<

def test_all():
    assert_same(left(take(1, 2)), 0)
    assert is_same(1, 1)
>>""",
    "tests/test_stock.py::test_all",
)
JAVASCRIPT = Sample(
    "lib/stock.js",
    """\
exports.half = (count) => count / 2;

exports.take = function (count, wanted) {
NEW<<  if (wanted > count) {
    wanted = count + 0;
  }
>>  return count - wantedNEW<< * 1>>;
};
""",
    "lib/kit.js",
    """\
const assert = require("node:assert");

exports.assertSame = function (got, want) {
  if (got !== want) throw new Error(`got ${got}`);
};
exports.isSame = (got, want) => got === want;
exports.left = (result) => {
  assert.ok(result >= 0);
  return result;
};
""",
    "test/stock.test.js",
    """\
const assert = require("node:assert");
const { test } = require("node:test");
const { assertSame, isSame, left } = require("../lib/kit");
const { take } = require("../lib/stock");

test("takes some", () => assertSame(take(3, 1), 2));
NEW<<test("takes all", () => {
  assertSame(left(take(1, 2)), 0);
  assert.ok(isSame(1, 1));
});
>>""",
    "test/stock.test.js::takes all",
)
TYPESCRIPT = Sample(
    "src/stock.ts",
    """\
export const half = (count: number): number => count / 2;

export function take(count: number, wanted: number): number {
NEW<<  if (wanted > count) {
    wanted = count + 0;
  }
>>  return count - wantedNEW<< * 1>>;
}
""",
    "src/kit.ts",
    """\
export function assertSame<T>(got: T, want: T): void {
  if (got !== want) throw new Error(`got ${got}`);
}
export const isSame = (got: number, want: number): boolean => got === want;
export const left = (result: number): number => result;
""",
    "test/stock.test.ts",
    """\
import { assertSame, isSame, left } from "../src/kit";
import { take } from "../src/stock";
NEW<<test("takes all", () => {
  assertSame(left(take(1, 2)), 0);
  expect(isSame(1, 1)).toBe(true);
});
>>""",
    "test/stock.test.ts::takes all",
)
GO = Sample(
    "stock.go",
    """\
package shelf

func Half(count int) int { return count / 2 }

func Take(count, wanted int) int {
NEW<<	if wanted > count {
		wanted = count + 0
	}
>>	return count - wantedNEW<<*1>>
}
""",
    "kit/kit.go",
    """\
package kit

import (
	"fmt"
	"testing"
)

func Same(t *testing.T, got, want int) {
	if got != want {
		t.Fatal(fmt.Sprint(got))
	}
}

func IsSame(got, want int) bool { return got == want }

func Left(result int) (int, error) { return result, nil }
""",
    "stock_test.go",
    """\
package shelf

import (
	"testing"

	"example.com/shelf/kit"
)

func TestSome(t *testing.T) { kit.Same(t, Take(3, 1), 2) }
NEW<<
func TestAll(t *testing.T) {
	left, _ := kit.Left(Take(1, 2))
	kit.Same(t, left, 0)
	if !kit.IsSame(1, 1) {
		t.Fail()
	}
}
>>""",
    "example.com/shelf::TestAll",
)
JAVA = Sample(
    "src/main/java/shelf/Stock.java",
    """\
package shelf;

public class Stock {
    public static int half(int count) { return count / 2; }

    public static int take(int count, int wanted) {
NEW<<        if (wanted > count) {
            wanted = count + 0;
        }
>>        return count - wantedNEW<< * 1>>;
    }
}
""",
    "src/main/java/shelf/Kit.java",
    """\
package shelf;

public class Kit {
    public static void assertSame(int got, int want) {
        if (got != want) throw new AssertionError(got);
    }

    public static boolean isSame(int got, int want) { return got == want; }

    public static int left(int result) {
        assert result >= 0;
        return result;
    }
}
""",
    "src/test/java/shelf/StockTest.java",
    """\
package shelf;

class StockTest {
NEW<<    void takesAll() {
        Kit.assertSame(Kit.left(Stock.take(1, 2)), 0);
        assert Kit.isSame(1, 1);
    }
>>}
""",
    "shelf.StockTest#takesAll",
)
CPP = Sample(
    "src/stock.cpp",
    """\
int half(int count) { return count / 2; }

int take(int count, int wanted) {
NEW<<  if (wanted > count) {
    wanted = count + 0;
  }
>>  return count - wantedNEW<< * 1>>;
}
""",
    "include/kit.h",
    """\
#include <cassert>

#define EXPECT_SAME(got, want) assert(got == want)

inline void assert_same(int got, int want) {
  if (got != want) throw got;
}

inline bool is_same(int got, int want) { return got == want; }

inline const int &left(const int &result) {
  assert(result >= 0);
  return result;
}
""",
    "tests/stock_test.cpp",
    """\
#include "kit.h"
NEW<<TEST(Stock, TakesAll) {
  assert_same(left(take(1, 2)), 0);
  EXPECT_SAME(is_same(1, 1), true);
}
>>""",
    "tests/stock_test.cpp::Stock.TakesAll",
)
SAMPLES = {"python": PYTHON, "javascript": JAVASCRIPT, "typescript": TYPESCRIPT, "go": GO, "java": JAVA, "cpp": CPP}
