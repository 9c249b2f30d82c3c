package deploy

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

const workflow = "github/memory-gate.yml"

func TestWorkflowIsValid(t *testing.T) {
	Output(t, "", filepath.Join(Conda(t, "actionlint"), "actionlint"), shippedPath(workflow))
}

func (m machine) writeProject(dir string, bufferBytes int) {
	m.WriteFile(dir+"/go.mod", "module example.com/codec\n\ngo 1.18\n")
	m.WriteFile(dir+"/codec_test.go", fmt.Sprintf(`package codec

import "testing"

var encoded []byte

//go:noinline
func encode() { encoded = make([]byte, %d) }

func BenchmarkEncode(b *testing.B) {
	for i := 0; i < b.N; i++ {
		encode()
	}
}
`, bufferBytes))
}

func TestWorkflowGatesOnBenchmarks(t *testing.T) {
	m, text := newMachine(t), shipped(t, workflow)
	m.Env = append(m.Env, "GITHUB_WORKSPACE="+m.Dir, "PACKAGE=.", "GOFLAGS=-buildvcs=false",
		"GOCACHE="+strings.TrimSpace(Output(t, "", "go", "env", "GOCACHE")))
	step := func(name string) string {
		return find(t, text, `- name: `+name+`\n +run: \|\n((?: {10}.*\n)+)`)
	}

	m.writeProject("base", 256<<10)
	for _, change := range []struct{ bufferBytes, status int }{{256 << 10, 0}, {320 << 10, 1}} {
		m.writeProject("new", change.bufferBytes)
		m.shellOK(step("Profile both sides"))
		if result := m.shell(step("Compare")).Wait(); result.Status != change.status {
			t.Fatalf("%+v: %+v\n%s", change, result, m.ReadFile("report.md"))
		}
	}
	marker, report, _ := strings.Cut(m.ReadFile("report.md"), "\n")
	Contains(t, marker, "<!--", "-->")
	Contains(t, report, "codec.encode")
}
