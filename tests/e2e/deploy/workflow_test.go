package deploy

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "pprof-diff/tests/e2e/harness"
)

const benchmarkWorkflow, deployWorkflow = "github/memory-gate.yml", "github/deploy-gate.yml"

func TestWorkflowsAreValid(t *testing.T) {
	Output(t, "", filepath.Join(Conda(t, "actionlint"), "actionlint"),
		shippedPath(benchmarkWorkflow), shippedPath(deployWorkflow))
}

// stepOf returns the script of a workflow's step.
func stepOf(t *testing.T, workflow, name string) string {
	return find(t, shipped(t, workflow), `- name: `+name+`\n(?: {8}.*\n)*? {8}run: \|\n((?: {10}.*\n)+)`)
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
	m := newMachine(t)
	m.Env = append(m.Env, "GITHUB_WORKSPACE="+m.Dir, "PACKAGE=.", "GOFLAGS=-buildvcs=false",
		"GOCACHE="+strings.TrimSpace(Output(t, "", "go", "env", "GOCACHE")))

	m.writeProject("base", 256<<10)
	for _, change := range []struct{ bufferBytes, status int }{{256 << 10, 0}, {320 << 10, 1}} {
		m.writeProject("new", change.bufferBytes)
		m.shellOK(stepOf(t, benchmarkWorkflow, "Profile both sides"))
		if result := m.shell(stepOf(t, benchmarkWorkflow, "Compare")).Wait(); result.Status != change.status {
			t.Fatalf("%+v: %+v\n%s", change, result, m.ReadFile("report.md"))
		}
	}
	marker, report, _ := strings.Cut(m.ReadFile("report.md"), "\n")
	Contains(t, marker, "<!--", "-->")
	Contains(t, report, "codec.encode")
}

func TestWorkflowGatesADeployThroughAServer(t *testing.T) {
	runner, host := newMachine(t), New(t)
	host.WriteFile("token", "s3cret\n")
	url := host.Start("serve", "--listen=127.0.0.1:0", "--token-file=token").WaitForOutput(`url=(http\S+)\s`)[1]
	gate := func(service, release, wait string) *Process {
		runner.Env = append(runner.Env, "PPROF_DIFF_SERVER="+url, "TOKEN=s3cret", "SERVICE="+service, "RELEASE="+release)
		return runner.shell(strings.Replace(stepOf(t, deployWorkflow, "Gate"), "--wait 30m", "--wait "+wait, 1))
	}
	expect := func(step *Process, status int, parts ...string) {
		t.Helper()
		if result := step.Wait(); result.Status != status {
			t.Fatalf("%+v", result)
		}
		Contains(t, runner.ReadFile("report.md"), parts...)
	}
	for _, service := range []string{"good", "bad"} {
		host.Import(Deploy{Service: service, Release: "v1", Began: 50 * time.Minute, Minutes: 25})
	}
	host.Import(Deploy{Service: "good", Release: "v2", Began: 25 * time.Minute, Minutes: 25})
	expect(gate("good", "v2", "1m"), 0, "PASSED", "| Signal", "heap", "alloc")
	expect(gate("good", "v3", "1s"), 3, "UNDECIDED", "v3")

	waiting := gate("bad", "v2", "1m")
	waiting.WaitForOutput("waiting for v2")
	host.Import(Deploy{Service: "bad", Release: "v2", Began: 25 * time.Minute, Minutes: 25, Extra: "pages.prerender", ExtraMiB: 60})
	expect(waiting, 1, "FAILED", "| Signal", "pages.prerender")
}
