package main

import (
	"path/filepath"
	"regexp"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

// inOrder requires a text to hold the parts one after another.
func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	pattern := "(?s)"
	for _, part := range parts {
		pattern += regexp.QuoteMeta(part) + ".*"
	}
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("want %q in this order in:\n%s", parts, text)
	}
}

func TestHeapdumpGivesTheClassicReport(t *testing.T) {
	tool := New(t)
	Output(t, filepath.Join(Root(), "examples", "go"), "go", "run", "-buildvcs=false", "./heapdump",
		tool.Dir)
	inOrder(t, tool.OK("before.prof", "after.prof"), "REGRESSED", "Top improvements",
		"main.warmCache", "New since before", "main.leaky")
	Contains(t, tool.OK("before.prof", "after.prof", "--compute", "delta", "--format", "json"),
		`"by": "leaf"`)
	Contains(t, tool.OK("before.prof", "after.prof", "--ignore", "warm|cold", "--noise=off"),
		" --ignore 'warm|cold' --noise off")
}

func TestSyntheticPairFillsEverySection(t *testing.T) {
	tool := New(t)
	report := Output(t, "", filepath.Join(Root(), "examples", "synthetic.sh"), tool.Dir)
	inOrder(t, report, "Top regressions", "main.leaky", "Top improvements", "json.Unmarshal",
		"Disappeared since before", "main.warmCache", "New since before", "bufio.NewReaderSize")
	for _, name := range []string{"diff.json", "diff.html", "diff.md", "diff.csv", "flamegraph.svg"} {
		Contains(t, tool.ReadFile(name), "main.leaky")
	}
}
