package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

var (
	shownCommand = regexp.MustCompile("(?m)(?:^(?:\\$ )?|`)(pprof-diff [^`\n]+)")
	link         = regexp.MustCompile(`\]\(([^)#:]+)(?:#[^)]*)?\)`)
	// These run until they are stopped, so only their flags are checked.
	endless = regexp.MustCompile(`^pprof-diff (collect|serve|view)\b`)
)

func readPage(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join(harness.Root(), name))
	harness.Must(t, err)
	return string(content)
}

// manualWorld has the releases, labels and files that the manual's commands speak of.
func manualWorld(t *testing.T) *harness.Tool {
	tool := harness.New(t)
	start := time.Now().Add(-3 * time.Hour)
	heap := func(pages int64, minute int) harness.Profile {
		return harness.Heap(harness.InUse("main.main;main.prerenderPages:30", pages, 1<<20),
			harness.InUse("main.main;main.serve:9", int64(100+minute), 64)).At(start.Add(time.Duration(minute) * time.Minute))
	}
	for i, release := range [][2]string{{"release-1.3", "old"}, {"release-1.4", "stable"}, {"release-1.5", "canary"}} {
		for minute := 0; minute < 30; minute++ {
			tool.WriteProfile(fmt.Sprintf("%s.d/%d.pb.gz", release[0], minute), heap(int64(10+30*(i/2)), 30*i+minute))
		}
		tool.OK("import", release[0]+".d", "--service", "api", "--release", release[0], "--label", "track="+release[1])
	}
	for _, name := range []string{"before.pb.gz", "heap.pb.gz", "heaps/1.pb.gz", "mem.prof"} {
		tool.WriteProfile(name, heap(10, 0))
	}
	tool.WriteProfile("after.pb.gz", heap(40, 0))
	return tool
}

func TestTheManualsCommandsRun(t *testing.T) {
	tool := manualWorld(t)
	count := 0
	for _, page := range []string{"README.md", "docs/comparing.md", "docs/migrating.md"} {
		for _, match := range shownCommand.FindAllStringSubmatch(readPage(t, page), -1) {
			line, _, _ := strings.Cut(match[1], " # ")
			if strings.HasPrefix(line, "pprof-diff keeps") {
				continue
			}
			if endless.MatchString(line) {
				line += " --help"
			}
			shell := exec.Command("sh", "-c", `"$0"`+strings.TrimPrefix(line, "pprof-diff"), tool.Program)
			shell.Dir, shell.Env = tool.Dir, tool.Env
			result := harness.Start(t, shell).Wait()
			if result.Status != 0 && (result.Status != 1 || !strings.HasPrefix(line, "pprof-diff check")) {
				t.Errorf("%s: %s: exit status %d\n%s", page, line, result.Status, result.Stderr)
			}
			count++
		}
	}
	if count < 25 {
		t.Errorf("found only %d commands", count)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(harness.Root(), "docs", "*.md"))
	harness.Must(t, err)
	readme := readPage(t, "README.md")
	for _, page := range append(pages, filepath.Join(harness.Root(), "README.md")) {
		name, err := filepath.Rel(harness.Root(), page)
		harness.Must(t, err)
		if name != "README.md" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not link to %s", name)
		}
		for _, match := range link.FindAllStringSubmatch(readPage(t, name), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s links to %s: %v", name, match[1], err)
			}
		}
	}
}

const benchmark = `package cache

import "testing"

var sink []byte

func BenchmarkFill(b *testing.B) {
	for i := 0; i < b.N; i++ {
		sink = make([]byte, %d)
	}
}
`

// The recipe of docs/comparing.md, as written there, on a benchmark that comes to allocate 12% more.
func TestTheRecipeForBenchmarks(t *testing.T) {
	_, section, _ := strings.Cut(readPage(t, "docs/comparing.md"), "### Benchmarks in CI")
	steps := strings.Split(strings.Split(section, "```")[1], "\n")[1:]
	tool := harness.New(t)
	tool.WriteFile("go.mod", "module cache\n\ngo 1.18\n")
	run := func(step string) int {
		shell := exec.Command("sh", "-c", step)
		shell.Dir = tool.Dir
		shell.Env = append(os.Environ(), "PATH="+filepath.Dir(tool.Program)+":"+os.Getenv("PATH"))
		return harness.Start(t, shell).Wait().Status
	}
	for i, change := range []struct{ bytes, status int }{{16384, 0}, {16384, 0}, {18432, 1}} {
		tool.WriteFile("cache_test.go", fmt.Sprintf(benchmark, change.bytes))
		if run(steps[0]) != 0 || (i == 0 && run(steps[1]) != 0) {
			t.Fatal("could not profile or save the benchmark")
		}
		if status := run(steps[2]); status != change.status {
			t.Errorf("with %d bytes: exit status %d, want %d", change.bytes, status, change.status)
		}
	}
}
