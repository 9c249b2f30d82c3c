package cluster

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

var reports = []string{
	"diff api@v1 api@v2 --all --top 0", "diff api@v1 api@v2 --metric alloc_space --all",
	"check --service api", "history", "leaks api@v2", "why main.cache api@v1 api@v2", "top api@v1",
	"list services", "list releases", "list snapshots",
}

func TestKilledShardAndCollectorLoseAndDoubleNothing(t *testing.T) {
	c, tool := startCluster(t), harness.New(t)
	importHistory(tool, 200)
	shop := harness.StartShop(t, "release-1.4")

	// The shard dies between a step's values and its blocks. Later the collector dies when the
	// cluster has a step's blocks and the store does not know.
	killShard, collectors := c.killer(2), make(chan *harness.Process, 1)
	var once sync.Once
	var valueInserts int32
	url := c.relay(func(request, _ string) bool {
		if isInsert(request, "sample") && atomic.AddInt32(&valueInserts, 1) == 2 {
			killShard()
		}
		if isInsert(request, "block") && atomic.LoadInt32(&valueInserts) > 2 {
			once.Do(func() { (<-collectors).Signal(os.Kill) })
		}
		return true
	})
	arguments := []string{"collect", "shop=" + shop.URL, "--interval", "200ms", "--ship", url, "--ship-interval", "200ms"}
	collector := tool.Start(arguments...)
	collectors <- collector
	collector.WaitForOutput("cannot ship")
	harness.Contains(t, tool.Expect(2, "history", "--db", c.URL).Stderr, "a shard does not answer")
	harness.Contains(t, tool.OK("db", "ship"), url+" lacks")
	c.run("start")
	if status := collector.Wait().Status; status != -1 {
		t.Fatalf("the collector ended by itself, with status %d", status)
	}

	collector = tool.Start(arguments...)
	harness.Eventually(t, "the backlog arrives", func() bool {
		return strings.Contains(tool.Run("list", "services", "--db", c.URL).Stdout, "shop")
	})
	collector.Stop()
	tool.OK("db", "ship", "--to", c.URL)
	requireSameAnswers(t, tool, c.URL, append(reports, "top shop@current")...)

	c.killer(2)()
	for _, question := range reports {
		if result := tool.Expect(2, append(strings.Fields(question), "--db", c.URL)...); result.Stdout != "" {
			t.Errorf("%s printed %q with a shard down", question, result.Stdout)
		}
	}
}

func TestEveryLostReplyIsSurvived(t *testing.T) {
	c, tool := startCluster(t), harness.New(t)
	var lostAt, writes int32
	url := c.relay(func(request, _ string) bool {
		return !isInsert(request, "") || atomic.AddInt32(&writes, 1) != atomic.LoadInt32(&lostAt)
	})
	shipInEverLongerTries := func() {
		for n := int32(1); ; n++ {
			atomic.StoreInt32(&writes, 0)
			atomic.StoreInt32(&lostAt, n)
			if result := tool.Run("db", "ship", "--to", url); result.Status == 0 {
				return
			} else if n > 30 {
				t.Fatal(result.Stderr)
			}
		}
	}
	importHistory(tool, 30)
	shipInEverLongerTries()
	var list struct{ Snapshots []struct{ ID int64 } }
	tool.JSON(&list, "list", "snapshots")
	tool.OK("db", "delete", fmt.Sprint(list.Snapshots[50].ID), "--yes")
	shipInEverLongerTries()
	requireSameAnswers(t, tool, c.URL, reports...)
}

func TestTwoCollectorsOfOneTargetGiveOneProcess(t *testing.T) {
	c, tools := startCluster(t), []*harness.Tool{harness.New(t), harness.New(t)}
	shop := harness.StartShop(t, "release-1.4")
	var collectors []*harness.Process
	for _, tool := range tools {
		collectors = append(collectors, tool.Start("collect", "shop="+shop.URL, "--profiles", "goroutine",
			"--count", "5", "--interval", "300ms", "--ship", c.URL))
	}
	type side struct{ Processes, Total float64 }
	var own [2]side
	for i, collector := range collectors {
		if result := collector.Wait(); result.Status != 0 || strings.Contains(result.Stderr, "warning") {
			t.Fatalf("%+v", result)
		}
		tools[i].JSON(&own[i], "top", "current")
	}
	var history struct{ Services []struct{ Releases []side } }
	tools[0].JSON(&history, "history", "--db", c.URL)
	if releases := history.Services[0].Releases; len(releases) != 1 || releases[0].Processes != 1 ||
		releases[0].Total > 0.75*(own[0].Total+own[1].Total) {
		t.Errorf("the cluster has %+v, and the collectors %+v", releases, own)
	}
}

func TestShardsSplitTheTargetsAndMeetInTheCluster(t *testing.T) {
	c, shop := startCluster(t), harness.StartShop(t, "release-1.4")
	config := "scrape_configs:\n  - job_name: shop\n    static_configs:\n"
	for i := 0; i < 12; i++ {
		config += fmt.Sprintf("      - targets: ['%s']\n        labels: {instance: pod-%d}\n", shop.Address, i)
	}
	total := 0
	for _, shard := range []string{"0/3", "1/3", "2/3"} {
		tool := harness.New(t)
		tool.OK("collect", "--config", tool.WriteFile("config.yaml", config), "--once", "--profiles", "heap",
			"--shard", shard, "--ship", c.URL)
		own := snapshotCount(tool, "shop", tool.DB)
		if total += own; own == 12 || snapshotCount(tool, "shop", c.URL) != total {
			t.Fatalf("shard %s stored %d, and the cluster lacks some of %d", shard, own, total)
		}
	}
	if total != 12 {
		t.Errorf("the shards polled %d targets of 12", total)
	}
}

func TestMetricsFileCountsTheLastShipment(t *testing.T) {
	c, tool := startCluster(t), harness.New(t)
	server := tool.Start("serve", "--listen", "127.0.0.1:0", "--ship", c.URL, "--ship-interval", "1h",
		"--metrics-file", "metrics.prom")
	address := server.WaitForOutput(`url=(\S+)`)[1]
	harness.Eventually(t, "the first, empty shipment", func() bool {
		return strings.Contains(harness.Get(t, address+"metrics"), "\npprof_diff_ship_last_success_timestamp_seconds 1")
	})
	importHistory(tool, 5)
	server.Stop()
	harness.Contains(t, tool.ReadFile("metrics.prom"), "pprof_diff_shipped_snapshots_total 30")
}

func TestClusterIsExportedAndServed(t *testing.T) {
	c, tool := startCluster(t), harness.New(t)
	importHistory(tool, 5)
	server := tool.Start("serve", "--listen", "127.0.0.1:0", "--ship", c.URL, "--ship-interval", "100ms")
	address := server.WaitForOutput(`url=(\S+)`)[1]
	harness.Eventually(t, "serve ships", func() bool {
		return strings.Contains(harness.Get(t, address+"metrics"), "pprof_diff_shipped_snapshots_total 30")
	})

	// As JavaScript reads a number.
	var list struct{ Snapshots []struct{ ID float64 } }
	tool.JSON(&list, "list", "snapshots", "--db", c.URL)
	number := fmt.Sprintf("%.0f", list.Snapshots[29].ID)
	for side, same := range map[string]string{number: "latest", "latest": "latest", "v1": "v1"} {
		tool.OK("export", side, "-o", "cluster.pb.gz", "--db", c.URL)
		tool.OK("export", same, "-o", "local.pb.gz")
		if a, b := tool.OK("top", "cluster.pb.gz", "--format", "folded"), tool.OK("top", "local.pb.gz", "--format", "folded"); a != b || a == "" {
			t.Errorf("%s is exported as\n%s\nand from SQLite as\n%s", side, a, b)
		}
	}
	reader := tool.Start("serve", "--listen", "127.0.0.1:0", "--db", c.URL)
	address = reader.WaitForOutput(`url=(\S+)`)[1]
	harness.Contains(t, harness.Get(t, address+"api/v1/diff?base=v1&new=v2&all=true"), "main.cache")
	harness.Contains(t, harness.Get(t, address+"api/v1/top?side="+number), "main.leak")
}
