// Package harness lets a test use pprof-diff as a user does: as a program, beside real services.
//
//	tool := harness.New(t)
//	shop := harness.StartShop(t, "release-1.4")
//	tool.OK("collect", "--once", "shop="+shop.URL)
//	var top struct{ Total float64 }
//	tool.JSON(&top, "top", "latest")
//
// Everything fails the test instead of returning an error, and is cleaned up when the test ends.
package harness

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"pprof-diff/examples/pprofwrite"
)

// Profiles with known contents: Heap(InUse("main.main;cache.Put:40", 8, 1024)).
type (
	Profile = pprofwrite.Profile
	Sample  = pprofwrite.Sample
)

var (
	Heap  = pprofwrite.Heap
	InUse = pprofwrite.InUse
)

// A Tool runs pprof-diff in a scratch directory, which is also its home, with a store of its own.
type Tool struct {
	Program string
	Dir     string
	DB      string    // $PPROF_DIFF_DB
	Env     []string  // the whole environment; a later entry overrides an earlier one
	Stdin   io.Reader // or nil
	t       testing.TB
}

// A Result is what a finished run left behind.
type Result struct {
	Stdout, Stderr string
	Status         int // -1 if a signal ended it
}

// Root returns the top of the source tree.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..", "..")
}

// Program returns the pprof-diff under test: $PPROF_DIFF, else the one in build/.
func Program() string {
	if path := os.Getenv("PPROF_DIFF"); path != "" {
		return path
	}
	return filepath.Join(Root(), "build", "pprof-diff")
}

// New returns a Tool whose store does not exist yet.
func New(t testing.TB) *Tool {
	dir := t.TempDir()
	tool := &Tool{Program: Program(), Dir: dir, DB: filepath.Join(dir, "history.db"), t: t}
	tool.Env = []string{"HOME=" + dir, "PPROF_DIFF_DB=" + tool.DB, "LC_ALL=C.UTF-8"}
	for _, name := range []string{"PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"} {
		if value, isSet := os.LookupEnv(name); isSet {
			tool.Env = append(tool.Env, name+"="+value)
		}
	}
	return tool
}

// Start runs pprof-diff in the background.
func (tool *Tool) Start(arguments ...string) *Process {
	tool.t.Helper()
	command := exec.Command(tool.Program, arguments...)
	command.Dir, command.Env, command.Stdin = tool.Dir, tool.Env, tool.Stdin
	return Start(tool.t, command)
}

// Run runs pprof-diff to its end, whatever its exit status.
func (tool *Tool) Run(arguments ...string) Result {
	tool.t.Helper()
	return tool.Start(arguments...).Wait()
}

// Expect runs pprof-diff and requires an exit status.
func (tool *Tool) Expect(status int, arguments ...string) Result {
	tool.t.Helper()
	result := tool.Run(arguments...)
	if result.Status != status {
		tool.t.Fatalf("pprof-diff %q: exit status %d, want %d\n%s%s", arguments, result.Status,
			status, result.Stdout, result.Stderr)
	}
	return result
}

// OK requires success and returns the standard output.
func (tool *Tool) OK(arguments ...string) string {
	tool.t.Helper()
	return tool.Expect(0, arguments...).Stdout
}

// JSON adds --format json, requires success and decodes the report.
func (tool *Tool) JSON(into any, arguments ...string) {
	tool.t.Helper()
	Decode(tool.t, tool.OK(append(arguments[:len(arguments):len(arguments)], "--format=json")...), into)
}

// Path returns the full path of a name in the scratch directory.
func (tool *Tool) Path(name string) string {
	return filepath.Join(tool.Dir, name)
}

// WriteFile puts a file in the scratch directory and returns its path.
func (tool *Tool) WriteFile(name, content string) string {
	tool.t.Helper()
	path := tool.Path(name)
	Must(tool.t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(tool.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// WriteProfile is WriteFile for a profile.
func (tool *Tool) WriteProfile(name string, profile Profile) string {
	tool.t.Helper()
	return tool.WriteFile(name, string(profile.Gzipped()))
}

// ReadFile returns a file of the scratch directory.
func (tool *Tool) ReadFile(name string) string {
	tool.t.Helper()
	content, err := os.ReadFile(tool.Path(name))
	Must(tool.t, err)
	return string(content)
}

// Decode parses a JSON document.
func Decode(t testing.TB, document string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(document), into); err != nil {
		t.Fatalf("%v in:\n%s", err, document)
	}
}

// In returns the same Tool, with the same store, for a subtest.
func (tool Tool) In(t testing.TB) *Tool {
	tool.t = t
	return &tool
}
