// Package memory fails each of the program's own allocations in turn. The store's fault test does
// the same to SQLite's.
package memory

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

const totalBytes = 3 << 20

// heap gives profiles that differ in their times and values, but not in their total.
func heap(turn int) harness.Profile {
	return harness.Heap(
		harness.InUse("main.main;cache.Put:40", 1024+int64(turn), 1024),
		harness.InUse("main.main;main.serve:7", 2048-int64(turn), 1024),
	).At(time.Now().Add(time.Duration(turn)*time.Second - time.Hour))
}

// An attempt runs the starved program, and says how many snapshots that acknowledged.
type attempt func(starved *harness.Tool) (result harness.Result, acknowledged int)

// starve tries until the program ends before the failing allocation, each time on a copy of a store
// that holds one snapshot.
func starve(t *testing.T, tool *harness.Tool, try attempt) {
	tool.OK("import", tool.WriteProfile("first.pb.gz", heap(0)), "--service", "shop")
	store, err := os.ReadFile(tool.DB)
	harness.Must(t, err)
	starved := *tool
	starved.Program += "-starved"
	for n := 1; ; n++ {
		os.Remove(tool.DB + "-wal")
		os.Remove(tool.DB + "-shm")
		harness.Must(t, os.WriteFile(tool.DB, store, 0o600))
		starved.Env = append([]string{fmt.Sprint("FAILING_ALLOCATION=", n)}, tool.Env...)
		result, acknowledged := try(&starved)
		needWhole(t, tool, n, 1+acknowledged)
		if result.Status == 0 && n > 1 {
			t.Logf("%d allocations failed in turn", n-1)
			return
		}
		if result.Status != 2 {
			t.Fatalf("allocation %d: exit status %d\n%s", n, result.Status, result.Stderr)
		}
		harness.Contains(t, result.Stderr, "pprof-diff: out of memory")
	}
}

func needWhole(t *testing.T, tool *harness.Tool, n, leastCount int) {
	var list struct{ Snapshots []struct{ Total int64 } }
	tool.JSON(&list, "list", "snapshots")
	if len(list.Snapshots) < leastCount {
		t.Fatalf("allocation %d: %d of %d snapshots are left", n, len(list.Snapshots), leastCount)
	}
	for _, snapshot := range list.Snapshots {
		if snapshot.Total != totalBytes {
			t.Fatalf("allocation %d: a snapshot holds %d bytes", n, snapshot.Total)
		}
	}
	tool.OK("db", "check")
}

// command acknowledges its snapshots by its exit status.
func command(snapshots int, arguments ...string) attempt {
	return func(starved *harness.Tool) (harness.Result, int) {
		result := starved.Run(arguments...)
		if result.Status != 0 {
			return result, 0
		}
		return result, snapshots
	}
}

func TestImport(t *testing.T) {
	tool := harness.New(t)
	tool.WriteProfile("more/1.pb.gz", heap(1))
	tool.WriteProfile("more/2.pb.gz", heap(2))
	starve(t, tool, command(2, "import", "more", "--service", "shop"))
}

func TestPruning(t *testing.T) {
	tool := harness.New(t)
	tool.OK("import", tool.WriteProfile("old.pb.gz", heap(1)), "--time", "3h", "--service", "shop")
	starve(t, tool, command(0, "db", "prune", "--keep", "2h"))
}

func TestCollection(t *testing.T) {
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/metrics" {
			fmt.Fprintln(w, "go_goroutines 7")
		} else {
			w.Write(heap(1).Gzipped())
		}
	}))
	defer target.Close()
	starve(t, harness.New(t), command(1, "collect", "--once", "shop="+target.URL))
}

func TestPushes(t *testing.T) {
	listening := regexp.MustCompile(`url=(\S+)\n`)
	starve(t, harness.New(t), func(starved *harness.Tool) (harness.Result, int) {
		server, acknowledged := starved.Start("serve", "--listen", "127.0.0.1:0"), 0
		server.WaitForOutput(`url=\S+\n|out of memory`)
		match := listening.FindStringSubmatch(server.Stderr())
		for turn := 1; match != nil && turn <= 2; turn++ {
			reply, err := http.Post(match[1]+"ingest?name=shop", "", bytes.NewReader(heap(turn).Gzipped()))
			if err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK {
				acknowledged++
			}
		}
		if acknowledged < 2 {
			return server.Wait(), acknowledged
		}
		return server.Stop(), acknowledged
	})
}
