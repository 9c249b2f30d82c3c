package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

// A cluster is real ClickHouse servers on loopback.
type cluster struct {
	t   *testing.T
	dir string
	URL string
	env []string
}

var script = filepath.Join(harness.Root(), "deploy", "clickhouse", "local-cluster.sh")

func startCluster(t *testing.T, env ...string) *cluster {
	var exit *exec.ExitError
	if output, err := exec.Command(script, "fetch").CombinedOutput(); errors.As(err, &exit) && exit.ExitCode() == 3 {
		harness.SkipWithout(t, "ClickHouse ("+strings.TrimSpace(string(output))+")")
	}
	c := &cluster{t: t, dir: t.TempDir(), env: env}
	t.Cleanup(func() { c.run("stop") })
	c.URL = strings.TrimSpace(c.run("start"))
	return c
}

func (c *cluster) run(action string) string {
	return harness.Output(c.t, "", "env", append(append([]string{}, c.env...), script, action, c.dir)...)
}

func (c *cluster) host() string {
	parsed, err := url.Parse(c.URL)
	harness.Must(c.t, err)
	return parsed.Host
}

// shardAddress returns where a shard listens for "http", or for "tcp" from the others.
func (c *cluster) shardAddress(shard int, protocol string) string {
	text, err := os.ReadFile(filepath.Join(c.dir, fmt.Sprint("shard", shard), "config.xml"))
	harness.Must(c.t, err)
	return "127.0.0.1:" + string(regexp.MustCompile("<" + protocol + `_port>(\d+)`).FindSubmatch(text)[1])
}

// killer returns a function, for any goroutine, that ends a shard as a crash would.
func (c *cluster) killer(shard int) func() {
	text, err := os.ReadFile(filepath.Join(c.dir, fmt.Sprint("shard", shard), "pid"))
	harness.Must(c.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	harness.Must(c.t, err)
	return func() {
		if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
			c.t.Error(err)
		}
	}
}

// relay returns the URL of a way to the cluster. `after` sees each request once the cluster has
// answered it, and says whether the answer gets through.
func (c *cluster) relay(after func(request, query string) bool) string {
	upstream := "http://" + c.host()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		reply, err := http.Post(upstream+r.RequestURI, "", bytes.NewReader(request))
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		defer reply.Body.Close()
		body, _ := io.ReadAll(reply.Body)
		if !after(string(request), r.URL.RawQuery) {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(reply.StatusCode)
		_, _ = w.Write(body)
	}))
	c.t.Cleanup(server.Close)
	return "clickhouse://" + server.Listener.Addr().String() + "/pprof_diff"
}

func isInsert(request, table string) bool {
	return strings.HasPrefix(strings.TrimSpace(request), "INSERT INTO `pprof_diff`."+table)
}

// importHistory stores two releases of the service "api", each with three processes.
func importHistory(tool *harness.Tool, snapshots int) {
	start := time.Now().Add(-48 * time.Hour)
	for r, release := range []string{"v1", "v2"} {
		for instance := 0; instance < 3; instance++ {
			for i := 0; i < snapshots; i++ {
				profile := harness.Heap(
					harness.InUse("main.main;main.cache:40", int64(4000+9000*r+i%7*50+instance*20), 4096),
					harness.InUse("main.main;main.leak:7", int64(100+200*i), 1024))
				profile.Time = start.Add(time.Duration(r*snapshots+i)*time.Minute + time.Duration(instance))
				tool.WriteProfile(fmt.Sprintf("%s/i%d/%04d.pb.gz", release, instance, i), profile)
			}
		}
		tool.OK("import", release, "--service", "api", "--release", release)
	}
}

// requireSameAnswers asks the tool's own store and the cluster.
func requireSameAnswers(t *testing.T, tool *harness.Tool, cluster string, questions ...string) {
	t.Helper()
	for _, question := range questions {
		var answers [2]any
		var statuses [2]int
		for i, db := range []string{tool.DB, cluster} {
			result := tool.Run(append(strings.Fields(question), "--format", "json", "--db", db)...)
			if statuses[i] = result.Status; result.Status == 2 {
				t.Fatalf("%s on %s: %s", question, db, result.Stderr)
			}
			harness.Decode(t, result.Stdout, &answers[i])
		}
		if where := difference(answers[0], answers[1]); where != "" || statuses[0] != statuses[1] {
			t.Errorf("%s: statuses %v, and at %s", question, statuses, where)
		}
	}
}

// difference ignores the numbers of snapshots and processes, and the last bits of a sum.
func difference(wanted, found any) string {
	switch a := wanted.(type) {
	case map[string]any:
		if b, ok := found.(map[string]any); ok && len(a) == len(b) {
			for key := range a {
				if where := difference(a[key], b[key]); where != "" && key != "id" && key != "process" {
					return "." + key + where
				}
			}
			return ""
		}
	case []any:
		if b, ok := found.([]any); ok && len(a) == len(b) {
			for i := range a {
				if where := difference(a[i], b[i]); where != "" {
					return fmt.Sprintf("[%d]%s", i, where)
				}
			}
			return ""
		}
	case float64:
		if b, ok := found.(float64); ok && math.Abs(a-b) <= 1e-9*math.Abs(a) {
			return ""
		}
	default:
		if wanted == found {
			return ""
		}
	}
	return fmt.Sprintf(": wanted %.300s, found %.300s", fmt.Sprint(wanted), fmt.Sprint(found))
}

func snapshotCount(tool *harness.Tool, service, db string) int {
	var list struct{ Snapshots []struct{ ID int64 } }
	tool.JSON(&list, "list", "snapshots", "--service", service, "--db", db)
	return len(list.Snapshots)
}
