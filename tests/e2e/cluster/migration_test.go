package cluster

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

func (c *cluster) execute(shard int, statement string) {
	c.t.Helper()
	url := "http://" + c.shardAddress(shard, "http") + "/?insert_distributed_sync=1"
	reply, err := http.Post(url, "", strings.NewReader(statement))
	harness.Must(c.t, err)
	defer reply.Body.Close()
	if body, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusOK {
		c.t.Fatalf("%.200s: %s", statement, body)
	}
}

func statements(t *testing.T, path, end string) []string {
	text, err := os.ReadFile(filepath.Join(harness.Root(), path))
	harness.Must(t, err)
	return strings.Split(strings.TrimSuffix(string(text), end), end)
}

// loadFormat1 makes the two shards as version 0.1.0 left them.
func (c *cluster) loadFormat1() {
	fill := strings.NewReplacer("{database}", "pprof_diff", "{local}", "_local", "{on_cluster}", "",
		"{engine}", "ReplacingMergeTree(version)")
	keys := map[string]string{"frame": "hash", "site": "hash", "series": "stream", "block": "stream",
		"sample": "stream", "target": "cityHash64(service, instance)", "gap": "cityHash64(service, instance)",
		"setting": "cityHash64(name)"}
	for shard := 1; shard <= 2; shard++ {
		c.execute(shard, "CREATE DATABASE pprof_diff")
		for _, statement := range statements(c.t, "schema/clickhouse/migrations/001_initial.sql", ";\n") {
			c.execute(shard, fill.Replace(statement))
		}
		for table, key := range keys {
			c.execute(shard, fmt.Sprintf("CREATE TABLE pprof_diff.%s AS pprof_diff.%[1]s_local "+
				"ENGINE = Distributed(pprof_diff, pprof_diff, %[1]s_local, %s)", table, key))
		}
	}
	for _, statement := range statements(c.t, "tests/fixtures/cluster-format-1.sql", "\n") {
		c.execute(1, statement)
	}
}

// importWithPages stores two releases of the service "web". The second has twice the traffic.
func importWithPages(tool *harness.Tool) {
	start := time.Now().Add(-time.Hour)
	for r := 1; r <= 2; r++ {
		for i := 0; i < 6; i++ {
			profile := harness.Heap(harness.InUse("main.main;main.cache:40", int64(4000*r+i), 4096))
			profile.Time = start.Add(time.Duration(6*r+i) * time.Minute)
			tool.WriteProfile(fmt.Sprintf("w%d/%d.pb.gz", r, i), profile)
			tool.WriteFile(fmt.Sprintf("w%d/%d.metrics", r, i), fmt.Sprintf(
				"process_resident_memory_bytes 9e7\ngo_gc_heap_live_bytes %d\njobs_total %d\n", 4096*(4000*r+i), 600*r*i))
		}
		tool.OK("import", fmt.Sprint("w", r), "--service=web", "--instance=a", fmt.Sprint("--release=w", r), "--requests=jobs")
	}
}

func testMigration(t *testing.T, c *cluster) {
	tool := harness.New(t)
	c.loadFormat1()
	harness.Contains(t, tool.Expect(2, "history", "--db", c.URL).Stderr, "older format")
	importWithPages(tool)
	tool.OK("accept", "w2", "--reason", "a larger cache")

	// An earlier try was cut off after its first step.
	c.execute(2, "ALTER TABLE pprof_diff.block_local ADD COLUMN packed_gauges String")
	tool.OK("db", "ship", "--to", c.URL)

	type pair struct{ Base, New float64 }
	var diff struct{ Gauge, Traffic pair }
	tool.JSON(&diff, "diff", "api@v1", "api@v2", "--warmup=0", "--db", c.URL)
	if diff.Gauge != (pair{101 << 20, 151 << 20}) {
		t.Errorf("the gauges of format 1 are %v", diff.Gauge)
	}
	tool.JSON(&diff, "diff", "web@w1", "web@w2", "--warmup=0", "--db", c.URL)
	if diff.Traffic != (pair{10, 20}) {
		t.Errorf("the traffic is %v", diff.Traffic)
	}
	requireSameAnswers(t, tool, c.URL, "diff web@w1 web@w2 --warmup=0", "gate web@w1 web@w2 --warmup=0 --min-age=0",
		"memory web@w2", "postmortem --service=web")
	harness.Contains(t, tool.Run("gate", "web@w1", "web@w2", "--warmup=0", "--db", c.URL).Stdout, "a larger cache")
	harness.Contains(t, tool.OK("status", "--format=json", "--db", c.URL), "/debug/pprof/heap")
}

func TestFormat1IsMigrated(t *testing.T) {
	t.Run("18.16", func(t *testing.T) { testMigration(t, startCluster(t)) })
	t.Run("26.7", func(t *testing.T) { testMigration(t, startCluster(t, currentServer(t))) })
}
