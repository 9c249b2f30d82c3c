package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

const benchmarkFile = `package cache

import "testing"

var sink []byte

//go:noinline
func allocate(count, size int) {
	for i := 0; i < count; i++ {
		sink = make([]byte, size)
	}
}

func inGoroutine(size int) {
	done := make(chan bool)
	go func() { allocate(1, size); done <- true }()
	<-done
}
`

// The recipe of docs/comparing.md, as written there.
func TestTheRecipeForBenchmarks(t *testing.T) {
	_, section, _ := strings.Cut(readFile(t, "docs/comparing.md"), "### Benchmarks in CI")
	steps := strings.Split(strings.Split(section, "```")[1], "\n")[1:]
	tool := harness.New(t)
	tool.WriteFile("go.mod", "module example.com/cache\n\ngo 1.18\n")
	run := func(step string) harness.Result {
		shell := exec.Command("sh", "-c", step)
		shell.Dir = tool.Dir
		shell.Env = append(os.Environ(), "PATH="+filepath.Dir(tool.Program)+":"+os.Getenv("PATH"))
		return harness.Start(t, shell).Wait()
	}
	profile := func(changes map[string]string, benchtime string) {
		bodies := map[string]string{"Large": "allocate(1, 16384)", "Small": "allocate(1, 64)",
			"Free": "allocate(0, 64)", "Worker": "inGoroutine(512)"}
		for name, body := range changes {
			bodies[name] = body
		}
		text := benchmarkFile
		for _, name := range []string{"Large", "Small", "Free", "Worker", "Added"} {
			if bodies[name] != "" {
				text += fmt.Sprintf("\nfunc Benchmark%s(b *testing.B) {\n\tfor i := 0; i < b.N; i++ {\n\t\t%s\n\t}\n}\n", name, bodies[name])
			}
		}
		tool.WriteFile("cache_test.go", text)
		if result := run(strings.Replace(steps[0], "1000x", benchtime, 1)); result.Status != 0 {
			t.Fatalf("could not profile the benchmarks: %+v", result)
		}
	}
	profile(nil, "1000x")
	run(steps[1])
	expect := func(moreFlags string, status int, part string) {
		t.Helper()
		result := run(steps[2] + moreFlags)
		head, _, _ := strings.Cut(result.Stdout, "Before:")
		if result.Status != status || !strings.Contains(head+result.Stderr, part) {
			t.Errorf("want exit status %d and %q, got %+v", status, part, result)
		}
	}

	profile(map[string]string{"Added": "allocate(1, 32768)"}, "1000x")
	expect("", 0, "BenchmarkAdded is not judged")
	profile(map[string]string{"Small": "allocate(1, 256)"}, "1000x")
	expect("", 1, "BenchmarkSmall: +300%")
	expect(" --normalize", 2, "would always pass")
	profile(map[string]string{"Small": "allocate(3, 64)", "Large": "allocate(1, 8192)"}, "1000x")
	expect("", 1, "BenchmarkSmall: +200%")
	profile(map[string]string{"Free": "allocate(1, 64)"}, "1000x")
	expect(" --new-benchmarks", 1, "BenchmarkFree")
	profile(map[string]string{"Worker": "inGoroutine(1024)"}, "1000x")
	expect("", 1, "goroutines that benchmarks started")
	profile(map[string]string{"Small": "allocate(1, 128)"}, "400x")
	expect("", 3, "benchstat")
}

// Go's profiles hide the runtime's frames, so what a collection allocates counts as its caller's.
func TestStrayObjectsOfTheRuntimeAreNoIterations(t *testing.T) {
	tool := harness.New(t)
	write := func(name string, iterations, size, strays int64) string {
		const below = ";testing.(*B).runN;example.com/codec.BenchmarkEncode;example.com/codec.encode"
		return tool.WriteProfile(name, harness.Heap(
			harness.InUse("testing.(*B).run1.func1"+below, 1, size),
			harness.InUse("testing.(*B).launch"+below, iterations, size),
			harness.InUse("testing.(*B).launch"+below, strays, 96)))
	}
	check := []string{"check", "--metric=alloc_space", "--noise=off", write("base.pb.gz", 200, 256<<10, 1)}
	tool.Expect(1, append(check, write("larger.pb.gz", 200, 320<<10, 6))...)
	tool.Expect(3, append(check, write("longer.pb.gz", 256, 256<<10, 6))...)
}
