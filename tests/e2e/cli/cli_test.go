// Package cli_test checks the command line itself: help, mistakes, and where output goes.
package cli_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

func withPair(t *testing.T) *harness.Tool {
	tool := harness.New(t)
	tool.WriteProfile("before.pb.gz", harness.Heap(harness.InUse("main.main;main.cache", 10, 1<<20)))
	tool.WriteProfile("after.pb.gz", harness.Heap(harness.InUse("main.main;main.cache", 90, 1<<20)))
	return tool
}

func TestMistakesGetASuggestion(t *testing.T) {
	tool := withPair(t)
	for line, wanted := range map[string]string{
		"histroy":                        "did you mean 'history'?",
		"dif before.pb.gz after.pb.gz":   "did you mean 'diff'?",
		"before.pb.gz":                   "pprof-diff top before.pb.gz",
		"before.pb.gz missing.pb.gz":     "missing.pb.gz: no such file",
		"top before.pb.gz --metrc x":     "did you mean --metric?",
		"top before.pb.gz --met x":       "did you mean --metric?",
		"top before.pb.gz --show_from=x": "did you mean --show-from?",
		"top before.pb.gz -focus x":      "two dashes",
		"top before.pb.gz --top":         "--top needs a value",
		"top before.pb.gz --top -1":      "--top: '-1' is not a whole number",
		"top before.pb.gz --by function": "not one of owner, leaf",
		"top before.pb.gz after.pb.gz":   "unexpected operand 'after.pb.gz'",
		"list release":                   "did you mean 'releases'?",
		"export":                         "usage: pprof-diff export SIDE",
		"history":                        "pprof-diff collect",
		"diff - -":                       "standard input",
	} {
		result := tool.Expect(2, strings.Fields(line)...)
		harness.Contains(t, result.Stderr, wanted)
		if result.Stdout != "" {
			t.Errorf("%s wrote to standard output: %s", line, result.Stdout)
		}
	}
	if _, err := os.Stat(tool.DB); err == nil {
		t.Error("asking made a store")
	}
}

func TestFlagsStandAnywhere(t *testing.T) {
	tool := withPair(t)
	wanted := tool.OK("diff", "before.pb.gz", "after.pb.gz", "--by", "leaf", "--all")
	for _, line := range []string{
		"--by leaf diff --all before.pb.gz after.pb.gz",
		"diff before.pb.gz --by=leaf --all -- after.pb.gz",
		"diff after.pb.gz --compare before.pb.gz --all --by leaf",
		"--by leaf before.pb.gz after.pb.gz",
	} {
		if got := tool.OK(strings.Fields(line)...); got != wanted {
			t.Errorf("%s gave\n%s\nwant\n%s", line, got, wanted)
		}
	}
}

func TestHelpAndVersion(t *testing.T) {
	tool := harness.New(t)
	harness.Contains(t, tool.OK("--version"), "pprof-diff 0.")
	harness.Contains(t, tool.OK("--help"), "collect", "history", "Get started")
	harness.Contains(t, tool.OK("help", "check"), "Examples:", "--max-growth")
	harness.Contains(t, tool.OK("collect", "-h"), "Examples:", "--interval")
	harness.Contains(t, tool.Expect(2).Stdout, "Commands:")
}

func TestASideFromStandardInput(t *testing.T) {
	tool := withPair(t)
	tool.OK("top", "before.pb.gz", "--json", "saved.json")
	for _, name := range []string{"before.pb.gz", "saved.json"} {
		tool.Stdin = strings.NewReader(tool.ReadFile(name))
		harness.Contains(t, tool.OK("-", "after.pb.gz"), "+80.0 MiB")
	}
}

func TestReportsGoToFilesBesideStandardOutput(t *testing.T) {
	tool := withPair(t)
	text := tool.OK("before.pb.gz", "after.pb.gz", "--json", "r.json", "--html", "r.html", "--save-profile", "kept.pb.gz")
	harness.Contains(t, text, "REGRESSED")
	harness.Contains(t, tool.ReadFile("r.json"), `"verdict": "REGRESSED"`)
	harness.Contains(t, tool.ReadFile("r.html"), "main.cache")
	harness.Contains(t, tool.OK("top", "kept.pb.gz"), "90.0 MiB")
	if output := tool.OK("before.pb.gz", "after.pb.gz", "-o", "r.md"); output != "" {
		t.Errorf("-o also wrote %q", output)
	}
	harness.Contains(t, tool.ReadFile("r.md"), "<!-- pprof-diff")
	tool.Expect(2, "before.pb.gz", "missing.pb.gz", "--json", "r.json")
	harness.Contains(t, tool.ReadFile("r.json"), `"verdict": "REGRESSED"`)
	harness.Contains(t, tool.Expect(2, "top", "after.pb.gz", "-o", "/dev/full").Stderr, "/dev/full", "No space")
}

func TestAClosedPipeIsQuiet(t *testing.T) {
	tool := withPair(t)
	reader, writer, err := os.Pipe()
	harness.Must(t, err)
	harness.Must(t, reader.Close())
	defer writer.Close()
	var complaints bytes.Buffer
	command := exec.Command(tool.Program, "top", "after.pb.gz")
	command.Dir, command.Env, command.Stdout, command.Stderr = tool.Dir, tool.Env, writer, &complaints
	if err := command.Run(); err == nil || complaints.Len() > 0 {
		t.Errorf("ended with %v and %q", err, complaints.String())
	}
}

func TestImportStoresTheGoodFilesAndNamesTheBad(t *testing.T) {
	tool := harness.New(t)
	tool.WriteProfile("heaps/pod-1/1.pb.gz", harness.Heap(harness.InUse("main.a", 1, 64)))
	tool.WriteProfile("heaps/pod-2/1.pb.gz", harness.Heap(harness.InUse("main.a", 2, 64)))
	tool.WriteFile("heaps/README.md", "# Taken during the outage\n")
	tool.WriteFile("heaps/pod-2/2.pb.gz", "<html>Sign in</html>")
	result := tool.Expect(2, "import", "heaps", "--service", "api", "--release", "v1", "--label", "zone=eu")
	harness.Contains(t, result.Stdout, "Stored 2 snapshots of 2 processes in api@v1")
	harness.Contains(t, result.Stderr, "pod-2/2.pb.gz", "HTML", "no profile: heaps/README.md", "1 file could not")
	harness.Contains(t, tool.OK("import", "heaps/pod-1/1.pb.gz", "--label=service=api", "--release=v1", "--label=zone=eu"), "1 was there already")
	harness.Contains(t, tool.OK("top", `v1{zone="eu",instance="pod-2"}`), "128 B")
	harness.Contains(t, tool.Expect(2, "top", "heaps").Stderr, "pod-2/2.pb.gz")
	tool.OK("import", "heaps/pod-1", "--service", "mail", "--time", "2026-03-01T12:00")
	harness.Contains(t, tool.OK("list", "snapshots", "--service", "mail", "--format", "json"), "2026-03-01T12:00:00Z")
}

func TestAnUpgradeOfTheStoreIsAnnouncedOnce(t *testing.T) {
	tool := harness.New(t)
	old, err := os.ReadFile(filepath.Join(harness.Root(), "tests/fixtures/format-1.db"))
	if err != nil {
		t.Fatal(err)
	}
	db := tool.WriteFile("old.db", string(old))
	harness.Contains(t, tool.Expect(0, "list", "releases", "--db", db).Stderr, "to format 2")
	if said := tool.Expect(0, "list", "releases", "--db", db).Stderr; said != "" {
		t.Errorf("the second command said %q", said)
	}
}
