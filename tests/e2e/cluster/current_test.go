package cluster

// The other tests use Debian's ClickHouse 18.16. These use 26.7.

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

// currentServer returns the variable that makes local-cluster.sh run it.
func currentServer(t *testing.T) string {
	if runtime.GOARCH != "amd64" {
		harness.SkipOnThisMachine(t, "the test's ClickHouse 26.7 is built for x86-64")
	}
	harness.NeedProgram(t, "npm")
	library := filepath.Join(harness.NodeModules(t, "chdb@3.4.0"), "@chdb", "lib-linux-x64-gnu")
	program := filepath.Join(t.TempDir(), "chdb_server")
	harness.Output(t, "", "cc", "-o", program, "testdata/chdb_server.c", "-L"+library, "-lchdb", "-Wl,-rpath,"+library)
	return "CLICKHOUSE_SERVER=" + program
}

func TestTheContractHoldsOnACurrentServer(t *testing.T) {
	suite := filepath.Join(filepath.Dir(harness.Program()), "tests", "store_cluster_contract_test")
	harness.Contains(t, harness.Output(t, "", "env", currentServer(t), suite), "[       OK ]")
}

// restartWithUsers adds users who have no password and only the grants given.
func (c *cluster) restartWithUsers(users map[string][]string) {
	c.run("stop")
	path, text := filepath.Join(c.dir, "users.xml"), ""
	for name, grants := range users {
		text += fmt.Sprintf(`<%s><password/><networks><ip>127.0.0.1</ip></networks><profile>default</profile>
			<grants><query>GRANT %s</query></grants></%[1]s>`, name, strings.Join(grants, "</query><query>GRANT "))
	}
	old, err := os.ReadFile(path)
	harness.Must(c.t, err)
	harness.Must(c.t, os.WriteFile(path, []byte(strings.Replace(string(old), "</users>", text+"</users>", 1)), 0o600))
	c.run("start")
}

func (c *cluster) as(user string) string {
	return strings.Replace(c.URL, "//", "//"+user+"@", 1)
}

func TestOneCurrentServerNeedsOnlyAGrantOnTheDatabase(t *testing.T) {
	c, tool := startCluster(t, currentServer(t), "SHARD_COUNT=1"), harness.New(t)
	harness.Must(t, os.WriteFile(filepath.Join(c.dir, "shard1", "config.d", "alone.xml"),
		[]byte(`<yandex><remote_servers replace="replace"/></yandex>`), 0o600))
	c.restartWithUsers(map[string][]string{"writer": {"ALL ON pprof_diff.*"}, "reader": {"SELECT ON pprof_diff.*"}})

	// Raw snapshots get a partition for each week, and the server allows an insert 100 of them.
	for week := 1; week <= 110; week++ {
		profile := harness.Heap(harness.InUse("main.main;main.cache:40", int64(1000-week), 4096))
		profile.Time = time.Now().AddDate(0, 0, -7*week)
		tool.WriteProfile(fmt.Sprintf("weeks/%d.pb.gz", week), profile)
	}
	tool.OK("import", "weeks", "--service", "api")
	tool.OK("db", "ship", "--to", c.as("writer"))
	requireSameAnswers(t, tool, c.as("reader"), "list snapshots", "top current")
	var status struct {
		Store struct {
			Size int `json:"size_bytes"`
		}
	}
	if tool.JSON(&status, "status", "--db", c.as("reader")); status.Store.Size <= 0 {
		t.Errorf("the size is %d", status.Store.Size)
	}
}

func TestCurrentShards(t *testing.T) {
	c, tool := startCluster(t, currentServer(t)), harness.New(t)
	c.restartWithUsers(map[string][]string{ // as docs/cluster.md lists them
		"lacking": {"ALL ON pprof_diff.*"},
		"blind":   {"ALL ON pprof_diff.*", "SELECT ON system.clusters"},
		"writer": {"ALL ON pprof_diff.*", "SELECT ON system.clusters", "SELECT ON system.macros",
			"SHOW TABLES ON system.zookeeper", "REMOTE, CLUSTER ON *.*"},
		"reader": {"SELECT ON pprof_diff.*", "SELECT ON system.parts", "REMOTE ON *.*"},
	})
	importHistory(tool, 3)
	harness.Contains(t, tool.Expect(2, "db", "ship", "--to", c.as("lacking")).Stderr, "grant", "system.clusters")
	harness.Contains(t, tool.Expect(2, "db", "ship", "--to", c.as("blind")).Stderr, "grant", "system.zookeeper")
	tool.OK("db", "ship", "--to", c.as("writer"))
	requireSameAnswers(t, tool, c.as("reader"), "diff api@v1 api@v2 --all")
	tool.OK("status", "--db", c.as("reader"))

	tool.OK("mark", "v3", "--rename", "v2")
	tool.OK("db", "ship", "--to", c.relay(func(request, query string) bool {
		if isInsert(request, "") && !strings.Contains(query, "&async_insert=0") {
			t.Errorf("an insert has the settings %s", query)
		}
		return true
	}))

	c.killer(2)()
	named := "a shard does not answer (" + c.shardAddress(2, "tcp") + ")"
	tool.OK("mark", "v4", "--rename", "v3")
	harness.Contains(t, tool.Expect(2, "history", "--db", c.URL).Stderr, named)
	harness.Contains(t, tool.Expect(2, "db", "ship", "--to", c.URL).Stderr, named)
}
