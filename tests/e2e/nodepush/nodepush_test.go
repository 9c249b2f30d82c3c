// Package nodepush pushes to `serve` with Pyroscope's own Node.js client.
package nodepush

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

func TestHeapProfilesShowUpInTop(t *testing.T) {
	harness.NeedProgram(t, "npm")
	if exec.Command("node", "-e", "process.exit(+(parseInt(process.versions.node) < 20))").Run() != nil {
		harness.SkipWithout(t, "Node.js 20 or later, for Pyroscope's client")
	}
	dir := filepath.Join(harness.Root(), "tests", "push")
	if _, err := os.Stat(filepath.Join(dir, "node_modules", ".package-lock.json")); err != nil {
		harness.Output(t, dir, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	}
	// 0.4 sends a form, and 0.6 the bare profile.
	for _, library := range []string{"pyroscope-0.4", "pyroscope-0.6"} {
		t.Run(library, func(t *testing.T) { pushWith(t, dir, library) })
	}
}

func pushWith(t *testing.T, dir, library string) {
	tool := harness.New(t)
	server := tool.Start("serve", "--listen", "127.0.0.1:0", "--push-token-file", tool.WriteFile("token", "secret"))
	url := server.WaitForOutput(`url=(\S+)/\n`)[1]

	command := exec.Command("node", "allocate.js", library, url, "secret")
	command.Dir = dir
	command.Env = []string{"DEBUG=pyroscope*"} // and no variable that would send the profiles elsewhere
	client := harness.Start(t, command)
	var list struct {
		Snapshots []struct {
			Service, Release, Kind string
			Process                int
		}
	}
	harness.Eventually(t, "three pushes", func() bool {
		if !client.Running() || strings.Contains(client.Stderr(), "rejected") {
			t.Fatal(client.Stderr())
		}
		tool.JSON(&list, "list", "snapshots")
		return len(list.Snapshots) >= 3
	})
	client.Kill()
	for _, s := range list.Snapshots {
		if s != list.Snapshots[0] || s.Service+" "+s.Release+" "+s.Kind != "demo 1.4 heap" {
			t.Fatalf("not the heaps of one process of demo 1.4: %+v", list.Snapshots)
		}
	}

	var top struct {
		Metric string
		Rows   []struct {
			Name string
			Cum  float64
		}
	}
	tool.JSON(&top, "top", "latest", "--top", "0")
	for _, row := range top.Rows {
		if top.Metric == "inuse_space" && row.Name == "./allocate.js:hoardOrders" && row.Cum > 0 {
			return
		}
	}
	t.Fatalf("hoardOrders is missing from %+v", top)
}
