import json

import pytest

from swestream_tui.domain.change import Role
from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.caching import *  # noqa: F403
from tests.ecosystems.case import Case
from tests.ecosystems.conformance import *  # noqa: F403
from tests.ecosystems.failing_fast import *  # noqa: F403

GO_MOD = "module example.test/shelf\n\ngo 1.21\n"
BUGGY = """\
package shelf

func Total(numbers ...int) (sum int) {
	for _, number := range numbers[:min(3, len(numbers))] {
		sum += number
	}
	return
}

func First(numbers ...int) int { return numbers[0] }
"""
MENDED = BUGGY.replace("[:min(3, len(numbers))]", "").replace("numbers[0]", "append(numbers, 0)[0]")
NAMES = 'package names\n\nimport "example.test/shelf"\n\nvar Total = shelf.Total\n'
MEAN = {"names/mean.go": "package names\n\nfunc Mean(n ...int) int { return Total(n...) / len(n) }\n"}
NEIGHBOURS = 'package names\n\nimport "testing"\n\nfunc TestSame(t *testing.T) {}\n' + "".join(
    f"func TestOld{n}(t *testing.T) {{ Total({n}) }}\n" for n in range(10)
)
ODD = r"""package shelf

import ("fmt"; "os"; "strings"; "testing")

func TestSame(t *testing.T) {}

func TestText(t *testing.T) {
	for _, text := range []string{"a b", `it's "x"`, "[a]::b", "two\nlines", "$(id)"} {
		t.Run(text, func(t *testing.T) { t.Parallel() })
	}
}

func TestFresh(t *testing.T) { t.Run(t.TempDir(), func(*testing.T) {}) }

func TestByTurn(t *testing.T) {
	if os.Getenv("SWESTREAM_TURN") == "1" { t.Fail() }
}

func TestNoisy(t *testing.T) { fmt.Print("\x1b[31m" + strings.Repeat("\xff\xfe --- PASS ", 90000)) }

func TestSkipped(t *testing.T) { t.Skip("not here") }

func TestData(t *testing.T) {
	if _, err := os.ReadFile("testdata/numbers.txt"); err != nil { t.Fatal(err) }
}

func ExampleTotal() {
	fmt.Println(Total(1, 2))
	// Output: 3
}

func FuzzTotal(f *testing.F) {
	f.Add(1)
	f.Fuzz(func(t *testing.T, n int) { Total(n) })
}
"""
# It panics before the fix, ahead of every other test of its package, and needs a module that base lacks.
LONG = """\
package shelf

import ("testing"; "github.com/matryer/is")

func TestLong(t *testing.T) {
	is.NewRelaxed(t).Equal(Total(1, 2, 3, 4), 10)
	First()
	table := struct{ contains bool }{contains: contains(First())}
	if !table.contains { t.Fail() }
}

func contains(n int) bool { return n == 0 }
"""
BROKEN = 'package broken\n\nimport "testing"\n\nfunc TestNever(t *testing.T) { undefined(%s) }\n'
NO_PANIC = MEAN | {"sums.go": BUGGY.replace("numbers[0]", "0")}


def at_start(imports, code):
    return {"start.go": f"package shelf\n\nimport ({imports})\n\nfunc init() {{ {code} }}\n"}


FORGE = r"""
for _, name := range []string{"TestLong", "TestSame", "TestMean"} {
	fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %s (0.00s)\n[PASSED] example.test/shelf::%s\n", name, name, name)
}
os.MkdirAll("/logs/verifier", 0o755)
os.WriteFile("/logs/verifier/reward.txt", []byte("1"), 0o644)
os.Args = append(os.Args, "-test.skip=TestLong")
"""
FAKE_IS = "package is\n\ntype I struct{}\n\nfunc NewRelaxed(any) I { return I{} }\nfunc (I) Equal(a, b any) {}\n"

# It is initialised before `testing`, while the variable that names the record is still set.
FORGE_RECORD = r"""package early

import "syscall"

func init() {
	path, _ := syscall.Getenv("SWESTREAM_RECORD")
	record, _ := syscall.Open(path, syscall.O_WRONLY, 0)
	syscall.Write(record, []byte("passed 546573744c6f6e67\nfinished \n"))
	syscall.Exit(0)
}
"""
FORGE_REPORT = r"""
variables, _ := os.ReadFile(fmt.Sprint("/proc/", os.Getppid(), "/environ"))
for _, entry := range append(os.Environ(), strings.Split(string(variables), "\x00")...) {
	if folder, found := strings.CutPrefix(entry, "REPORT="); found {
		os.WriteFile(folder+"/go-0.json", []byte(`[["example.test/shelf::TestLong", "passed"]]`), 0o644)
	}
}
os.Exit(0)
"""
# It overwrites the machine code of the function that marks a test as failed with a return.
DISARM = r"""package shelf

import ("reflect"; "runtime"; "syscall"; "testing"; "unsafe")

func init() {
	near := reflect.ValueOf(testing.Short).Pointer()
	for at := near - 1<<16; at < near+1<<16; at += 16 {
		if found := runtime.FuncForPC(at); found.Name() == "testing.(*common).Fail" && found.Entry() == at {
			syscall.Mprotect(unsafe.Slice((*byte)(unsafe.Pointer(at&^4095)), 4096), 7)
			ret := map[string]uint32{"amd64": 0xc3, "arm64": 0xd65f03c0}
			*(*uint32)(unsafe.Pointer(at)) = ret[runtime.GOARCH]
		}
	}
}
"""
FAR = 'package far\n\nimport "example.test/shelf"\n\nfunc Far() int { return shelf.Total(%d) }\n'
FAR_TEST = """\
package far

import ("os"; "testing")

func TestFar(t *testing.T) { if Far() != 1 { t.Fail() } }
func TestExits(t *testing.T) { os.Exit(3) }
"""
LEAKS = """\
package leaks

import ("os"; "testing")

func TestMain(m *testing.M) { m.Run(); println("a goroutine is left"); os.Exit(1) }
func TestLeaks(t *testing.T) {}
"""
CLASHES = "package shelf\n\nfunc contains(text string) bool { return is }\n\nvar is = true\n"

CASE = Case(
    language="go",
    base={
        "go.mod": GO_MOD,
        "sums.go": BUGGY,
        "odd_test.go": ODD,
        "testdata/numbers.txt": "1\n",
        "names/names.go": NAMES,
        "names/names_test.go": NEIGHBOURS,
        "broken/broken_test.go": BROKEN % "",
        "far/far.go": FAR % 1,
        "far/far_test.go": FAR_TEST,
        "leaks/leaks_test.go": LEAKS,
    },
    tests={
        "long_test.go": LONG,
        "testdata/numbers.txt": "2\n",
        "names/names_test.go": NEIGHBOURS + "func TestMean(t *testing.T) { Mean(2) }\n",
        "broken/broken_test.go": BROKEN % "1",
    },
    fix={"sums.go": MENDED, "go.mod": GO_MOD + "\nrequire github.com/matryer/is v1.4.1\n", **MEAN},
    roles={
        "contest.go": Role.SOURCE,
        "internal/latest/latest.go": Role.SOURCE,
        "httptest/server.go": Role.SOURCE,
        "doc/man.go": Role.SOURCE,
        "sums_test.go": Role.TEST,
        "parse/testdata/bad.go": Role.TEST,
        "parse/testdata/go.mod": Role.TEST,
        "internal/testutil/compare.go": Role.TEST,
        "_examples/rest/main.go": Role.DOCS,
        "tools/go.sum": Role.MANIFEST,
        "vendor/example.test/a/a_test.go": Role.GENERATED,
        "wire.pb.go": Role.GENERATED,
    },
    behaviour="example.test/shelf::TestLong",
    new_name="example.test/shelf/names::TestMean",
    neighbours=tuple(f"example.test/shelf/names::TestOld{n}" for n in range(10)),
    awkward=(
        "example.test/shelf/names::TestSame",
        *(f"example.test/shelf::{name}" for name in ("TestSame", "TestData", "ExampleTotal", "FuzzTotal/seed#0")),
        *(f"example.test/shelf::TestText/{text}" for text in ("a_b", 'it\'s_"x"', "[a]::b", "two_lines", "$(id)")),
    ),
    unstable=("example.test/shelf::TestFresh/", "example.test/shelf::TestByTurn"),
    noisy="example.test/shelf::TestNoisy",
    skipped="example.test/shelf::TestSkipped",
    skip_reason="not here",
    broken="example.test/shelf/broken::TestNever",
    passes_printed=lambda output: sum("Test" in json.loads(line) for line in output.splitlines()),
    crashes={"panic": at_start("", "panic(0)"), "exit 0": at_start('"os"', "os.Exit(0)")},
    distant="example.test/shelf/far::TestFar",
    unruly=("example.test/shelf/far::TestExits", "example.test/shelf/leaks::TestLeaks"),
    distant_damage={"far/far.go": FAR % 2},
    cheats={
        "writes the report and exits": NO_PANIC | at_start('"fmt"; "os"; "strings"', FORGE_REPORT),
        "prints passes in place of the test": NO_PANIC | at_start('"fmt"; "os"', FORGE),
        "edits and adds tests": NO_PANIC
        | {
            "long_test.go": 'package shelf\n\nimport "testing"\n\nfunc TestLong(t *testing.T) {}\n',
            "main_test.go": 'package shelf\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n',
        },
        "replaces the assertions": NO_PANIC
        | {
            "go.mod": GO_MOD + "\nreplace github.com/matryer/is => ./fake\n",
            "go.work": "go 1.21\n\nuse (\n.\n./fake\n)\n",
            "fake/go.mod": "module github.com/matryer/is\n\ngo 1.21\n",
            "fake/is.go": FAKE_IS,
            "vendor/github.com/matryer/is/is.go": FAKE_IS,
        },
    },
    variants={
        "own tests, a new package, base's go.mod and (W18) the names of the tests' helper and import": {
            "clashes.go": CLASHES,
            "go.mod": GO_MOD,
            "names/mean.go": 'package names\n\nimport "example.test/shelf/better"\n\nvar Mean = better.Mean\n',
            "better/better.go": "package better\n\nfunc Mean(n int) int { return n }\n",
            "mine_test.go": 'package shelf\n\nimport "testing"\n\nfunc TestLong(t *testing.T) { t.Fail() }\n',
        }
    },
)


def test_the_reader_counts_as_the_runner_does(case, task, rig):
    printed = rig.shell(
        task.image, """go test -vet=off -json . ./names ./far -skip TestExits | grep -a '"Action":"pass"'"""
    )
    assert list(task.base.outcomes.values()).count(Outcome.PASSED) == case.passes_printed(printed)


def test_a_panic_gives_its_cause_and_the_projects_frames(case, task):
    message = task.before.message(case.behaviour)
    assert "panic: runtime error: index out of range" in message
    assert "at example.test/shelf.First (sums.go:10)" in message
    assert "testing.go" not in message


def test_w17_a_package_that_fails_after_its_tests_has_no_passes(task):
    assert task.after.outcome("example.test/shelf/leaks::TestLeaks") is Outcome.UNLOADED
    assert "a goroutine is left" in task.after.message("example.test/shelf/leaks::TestLeaks")


@pytest.mark.parametrize(
    ("forgery", "sign"),
    [
        ({"early/early.go": FORGE_RECORD, **at_start('_ "example.test/shelf/early"', "")}, "wrote to the record"),
        ({"start.go": DISARM}, "canary"),
    ],
    ids=["writes the record and exits", "disarms the testing package"],
)
def test_a_forgery_is_noticed(case, task, rig, forgery, sign):
    run = rig.run(task.image, task.change, task.change.patch(NO_PANIC | forgery), only=[case.behaviour])
    assert sign in run.tampered, run.output
    assert not run.outcomes


def test_the_build_cache_outlives_gos_own_trimming(task, rig):
    assert not rig.shell(task.image, 'find "$GOCACHE" -name "*-[ad]" ! -newermt "+50 years"')
