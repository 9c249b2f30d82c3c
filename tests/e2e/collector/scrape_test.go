package collector

import (
	"fmt"
	"math/rand"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os/exec"
	"path/filepath"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

func TestEveryKindOfARealServiceBelongsToOneProcess(t *testing.T) {
	tool, shop := harness.New(t), harness.StartShop(t, "release-1.4")
	tool.OK("collect", "shop="+shop.Address, "--once", "--cpu-duration", "1s",
		"--profiles", "heap,goroutine,cpu,mutex,block,threadcreate")
	tool.OK("collect", "shop="+shop.Address, "--once", "--gc")
	list := snapshots(t, tool, "shop")
	equal(t, distinct(list, func(s snapshot) string { return s.Kind }),
		[]string{"block", "cpu", "goroutine", "heap", "mutex", "threadcreate"})
	equal(t, len(list), 7)
	equal(t, len(distinct(list, process)), 1)
	equal(t, list[0].Release, "release-1.4")
}

func TestBadTargetsAreRecordedAndHarmNoOther(t *testing.T) {
	tool := harness.New(t)
	answer := func(write func(http.ResponseWriter)) string {
		return startFake(t).Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			write(w)
			return true
		}).URL
	}
	targets := map[string]string{
		"HTML":               answer(func(w http.ResponseWriter) { fmt.Fprint(w, "<html>Sign in") }),
		"not a heap profile": answer(func(w http.ResponseWriter) { fmt.Fprintln(w, "uptime 42") }),
		"empty":              answer(func(http.ResponseWriter) {}),
		"HTTP 503":           startFake(t).Intercept(refuse(503)).URL,
		"timed out after 2s": startFake(t).Intercept(hang).URL,
		"Connection refused": harness.FreeAddress(t),
		"before the reply was whole": answer(func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "short")
		}),
		"limit": answer(func(w http.ResponseWriter) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 65536))
			}
		}),
	}
	arguments := []string{"collect", "good=" + startFake(t).URL, "--count", "3",
		"--interval", "100ms", "--timeout", "2s", "--max-scrape-size", "1MiB"}
	for cause, url := range targets {
		arguments = append(arguments, cause+"="+url)
	}
	result := tool.Expect(1, arguments...)
	harness.Contains(t, result.Stderr, "8 of 9 targets never answered")
	equal(t, strings.Count(result.Stderr, "scrape failed"), len(targets))
	equal(t, len(snapshots(t, tool, "")), 3)
	status := readStatus(tool)
	for cause := range targets {
		harness.Contains(t, status.lastError(cause), cause)
	}
	equal(t, status.missed("HTTP 503"), 3)
}

func TestLargeRepliesShareALimit(t *testing.T) {
	tool, block := harness.New(t), make([]byte, 20<<20)
	bloated := startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		w.Write(block)
		return hang(w, r)
	})
	arguments := []string{"collect", "good=" + startFake(t).URL, "--interval", "100ms", "--timeout", "1h"}
	for i := 0; i < 8; i++ {
		arguments = append(arguments, fmt.Sprintf("s%d=%s", i, bloated.URL))
	}
	tool.Start(arguments...).WaitForOutput("under way pass the limit of 128")
	awaitMore(t, tool, "good", 2)
}

func TestScrapesGoOnWhileOtherTargetsHang(t *testing.T) {
	tool, hung := harness.New(t), startFake(t).Intercept(hang)
	arguments := []string{"collect", "--interval", "100ms", "--timeout", "1h"}
	for i := 0; i < 200; i++ {
		arguments = append(arguments, fmt.Sprintf("hung%d=%s", i, hung.URL))
	}
	collector := tool.Start(append(arguments, "good="+startFake(t).URL)...)
	awaitMore(t, tool, "good", 5)
	equal(t, collector.Stop().Status, 0)
	equal(t, hung.Requests("/debug/pprof/heap"), 200)
}

func TestAFleetFitsInFewOpenFiles(t *testing.T) {
	tool, fleet := harness.New(t), startFake(t)
	arguments := []string{"-c", `ulimit -n 80 && exec "$@"`, "sh", tool.Program, "collect", "--once",
		"--timeout", "1m", "--queue-size", "1KiB"}
	for i := 0; i < 300; i++ {
		arguments = append(arguments, fmt.Sprintf("api=%s/%d/heap", fleet.URL, i))
	}
	command := exec.Command("sh", arguments...)
	command.Env = tool.Env
	result := harness.Start(t, command).Wait()
	if result.Status != 0 {
		t.Fatal(result.Stderr)
	}
	equal(t, len(distinct(snapshots(t, tool, "api"), process)), 300)
}

func TestTargetsAreSpreadOverTheInterval(t *testing.T) {
	tool, fleet := harness.New(t), startFake(t)
	arguments := []string{"collect", "--count", "2", "--interval", "1s"}
	for i := 0; i < 4; i++ {
		arguments = append(arguments, fmt.Sprintf("s%d=%s", i, fleet.URL))
	}
	started := time.Now()
	tool.OK(arguments...)
	last, err := time.Parse(time.RFC3339, snapshots(t, tool, "s3")[0].Time)
	harness.Must(t, err)
	if last.Sub(started) < 700*time.Millisecond {
		t.Fatalf("the last of four targets was asked after %v", last.Sub(started))
	}
}

func TestErrorsOfGoAreExplained(t *testing.T) {
	tool := harness.New(t)
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	server := httptest.NewServer(mux)
	defer server.Close()
	result := tool.Expect(1, "collect", "--once", "a="+server.URL, "b="+server.URL,
		"--profiles", "cpu,sessions", "--cpu-duration", "3s")
	harness.Contains(t, result.Stderr, "Unknown profile; the program has none of that name",
		"cpu profiling already in use; another scraper")
	equal(t, len(snapshots(t, tool, "")), 1)
}

func TestAChangeInGoroutinesIsNotTakenForTheirNumber(t *testing.T) {
	tool, api := harness.New(t), httptest.NewServer(pprof.Handler("goroutine"))
	defer api.Close()
	tool.OK("collect", "--once", "level="+api.URL+"/goroutine", "change="+api.URL+"/goroutine?seconds=1")
	equal(t, harness.Output(t, tool.Dir, "sqlite3", tool.DB,
		"SELECT service, temporality FROM snapshots JOIN metrics ON snapshot = id ORDER BY 1"),
		"change|delta\nlevel|level\n")
}

func TestGodeltaprofGivesLevelsAndRates(t *testing.T) {
	tool := harness.New(t)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		profile := harness.Heap(harness.InUse("main.main;cache.Put:40", 1, 1000))
		profile.Duration = time.Microsecond // that of writing it
		w.Write(profile.Gzipped())
	}))
	defer api.Close()
	tool.OK("collect", "--count", "3", "--interval", "500ms", api.URL+"/debug/pprof/delta_heap")
	var top struct {
		Unit  string
		Total float64
	}
	tool.JSON(&top, "top", "current", "--warmup", "0")
	equal(t, fmt.Sprint(top), "{bytes 1000}")
	tool.JSON(&top, "top", "current", "--warmup", "0", "--metric", "alloc_space")
	equal(t, fmt.Sprint(top.Unit, " ", top.Total < 4000), "bytes/second true")
}

func TestAMissingMetricsPageIsNotAskedForEveryRound(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	started := time.Now()
	tool.OK("collect", api.URL, "--count", "20", "--interval", "50ms")
	allowed := 2
	for wait := 64 * 50 * time.Millisecond; wait < time.Since(started); wait *= 8 {
		allowed++
	}
	if asked := api.Requests("/metrics"); asked < 1 || asked > allowed {
		t.Fatalf("/metrics was asked for %d times", asked)
	}
}

func TestCustomProfilesKeepTheirNameAndChosenColumns(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	api.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		r.URL.Path = strings.Replace(r.URL.Path, "/arenas", "/heap", 1)
		return false
	})
	tool.OK("collect", "--once", "--config", writeConfig(tool, job("api", `      memory: {enabled: false}
      arena: {enabled: true, path: /arenas, keep_sample_type: [{type: inuse_objects, unit: count}]}
  static_configs: [{targets: [`+api.Address+`]}]`)))
	equal(t, snapshots(t, tool, "api")[0].Kind, "arena")
	var top struct {
		Metric string
		Total  int
	}
	tool.JSON(&top, "top", "latest")
	equal(t, fmt.Sprint(top), "{inuse_objects 1}")
}

func TestFurtherProfilesOfOneKindAreKeptApart(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	config := tool.WriteFile("parca.yaml", "debug_info: {bucket: {}}\nscrape_configs:\n"+job("api", `      heap: {enabled: true, path: /debug/pprof/heap}
      plugin: {enabled: true, path: /plugin/heap}
  static_configs: [{targets: [`+api.Address+`]}]`))
	tool.OK("collect", "--once", "--config", config)
	kinds := distinct(snapshots(t, tool, "api"), func(s snapshot) string { return s.Kind })
	sort.Strings(kinds)
	equal(t, fmt.Sprint(kinds), "[heap other_heap plugin]")
}

func TestALockedStoreIsWaitedForOnce(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	tool.OK("collect", "--once", api.URL)
	blocker := exec.Command("sqlite3", tool.DB)
	commands, err := blocker.StdinPipe()
	harness.Must(t, err)
	defer commands.Close()
	lock := harness.Start(t, blocker)
	fmt.Fprintln(commands, "BEGIN IMMEDIATE; SELECT 'locked';")
	lock.WaitForOutput("locked")
	log := tool.Expect(2, "collect", "--once", api.URL).Stderr
	harness.Contains(t, log, "locked by another program", "1 profile was lost")
	_, afterWriting, _ := strings.Cut(log, "cannot write to the store")
	equal(t, strings.Contains(afterWriting, "retention failed"), false)
}

func TestAnInstanceThatGoesDarkIsPinnedUntilItAnswers(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	collector := tool.Start("collect", "api="+api.URL, "--interval", "50ms")
	awaitMore(t, tool, "api", 3)
	api.Intercept(refuse(502))
	awaitPinned(t, tool, api.Address)
	api.Intercept(nil)
	collector.WaitForOutput("scrape recovered")
	for _, s := range snapshots(t, tool, "api") {
		equal(t, s.Pinned, false)
	}
}

func TestALoadBalancerIsPointedOut(t *testing.T) {
	tool, replicas := harness.New(t), []*fake{startFake(t), startFake(t)}
	replicas[0].turn = 1000
	var turn int32
	balancer := startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/debug/pprof/heap" {
			return false
		}
		replicas[atomic.AddInt32(&turn, 1)%2].ServeHTTP(w, r)
		return true
	})
	result := tool.Expect(0, "collect", "lb="+balancer.URL, "direct="+startFake(t).URL,
		"--count", "10", "--interval", "20ms")
	equal(t, strings.Count(result.Stderr, "load balancer"), 1)
	harness.Contains(t, result.Stderr, `does" service=lb`)
}

func TestTimeWithoutScrapesIsRecordedAsAGap(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	arguments := []string{"collect", "api=" + api.URL, "--interval", "100ms"}
	collector := tool.Start(arguments...)
	awaitMore(t, tool, "api", 2)
	var once sync.Once
	api.Intercept(func(http.ResponseWriter, *http.Request) bool {
		once.Do(func() { time.Sleep(time.Second) })
		return false
	})
	harness.Eventually(t, "a gap", func() bool {
		return readStatus(tool).missed("longer than the interval") >= 8
	})
	collector.Signal(syscall.SIGINT)
	equal(t, collector.Wait().Status, 0)

	time.Sleep(time.Second)
	tool.Start(arguments...)
	harness.Eventually(t, "a gap", func() bool { return readStatus(tool).missed("not running") >= 8 })
	equal(t, len(distinct(snapshots(t, tool, "api"), process)), 1)
}

// A limit on the size of files makes writes fail as a full disk does, and can be lifted again.
func TestCollectionResumesAfterAFullDisk(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	collector := tool.Start("collect", "api="+api.URL, "--interval", "50ms")
	awaitMore(t, tool, "api", 3)
	limit := func(size string) {
		harness.Output(t, "", "prlimit", "--pid", fmt.Sprint(collector.PID), "--fsize="+size+":")
	}
	limit("4096")
	collector.WaitForOutput("cannot write to the store")
	failedAt := api.Requests("/debug/pprof/heap")
	harness.Eventually(t, "more scrapes", func() bool {
		return api.Requests("/debug/pprof/heap") > failedAt+5
	})
	limit("unlimited")
	collector.WaitForOutput("takes writes again")
	awaitMore(t, tool, "api", 3)
	equal(t, collector.Stop().Status, 0)
	if missed := readStatus(tool).missed("store could not be written"); missed < 5 {
		t.Fatalf("the gap holds %d scrapes", missed)
	}
	equal(t, len(distinct(snapshots(t, tool, "api"), process)), 1)
	tool.OK("db", "check")
}

func TestRetentionRunsBesideCollection(t *testing.T) {
	tool := harness.New(t)
	old := harness.Heap(harness.InUse("main.main;old.F", 1, 1024)).At(time.Now().Add(-90 * time.Hour))
	tool.OK("import", tool.WriteProfile("old.pb.gz", old), "--service", "old")
	equal(t, len(snapshots(t, tool, "old")), 1)
	tool.Start("collect", "api="+startFake(t).URL, "--interval", "100ms", "--keep", "1d")
	harness.Eventually(t, "the old snapshot to go", func() bool {
		return len(snapshots(t, tool, "old")) == 0
	})
	awaitMore(t, tool, "api", 2)
}

func TestAStoppedCollectorLeavesTheStoreWithinItsLimitOrSaysSo(t *testing.T) {
	tool := harness.New(t)
	api := startFake(t).Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		samples := make([]harness.Sample, 1000)
		for i := range samples {
			samples[i] = harness.InUse(fmt.Sprint("main.main;main.site", i), 1+rand.Int63n(1000), 1024)
		}
		w.Write(harness.Heap(samples...).Gzipped())
		return true
	})
	collector := tool.Start("collect", api.URL, "--interval", "20ms", "--max-size", "1MiB")
	harness.Eventually(t, "more than fits", func() bool { return api.Requests("/debug/pprof/heap") > 60 })
	result := collector.Stop()
	equal(t, result.Status, 0)
	if len(tool.ReadFile(filepath.Base(tool.DB))) > 1<<20 { // as it may be on a very slow machine
		harness.Contains(t, result.Stderr, "stopping before --max-size was applied")
	}
}

func TestBadUsageMakesNoStore(t *testing.T) {
	tool := harness.New(t)
	address := harness.FreeAddress(t)
	for complaint, arguments := range map[string][]string{
		"give a URL":           {},
		"not a URL":            {"api=localhost:http"},
		"did you mean 'heap'":  {address, "--profiles", "hepa"},
		"limits of 1ms":        {address, "--interval", "0"},
		"KEY=VALUE":            {address, "--label", "eu"},
		"missing.yaml":         {"--config", "missing.yaml"},
		"missing.pem":          {address, "--ca-file", "missing.pem"},
		"--once or --count":    {address, "--once", "--count", "2"},
		"needs --release-path": {address, "--release-field", "version"},
	} {
		harness.Contains(t, tool.Expect(2, append([]string{"collect"}, arguments...)...).Stderr, complaint)
	}
	tool.Expect(2, "status")
}
