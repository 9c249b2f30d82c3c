// Load measures `pprof-diff serve` while it collects, takes pushes and answers many clients, each of
// which asks again as soon as it has an answer. It exits with 1 if a request fails or a scrape is
// missed.
//
//	cd bench/load && go run . -program ../../build/pprof-diff [-store DB] [-- FLAG_OF_SERVE...]
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sort"
	"sync"
	"syscall"
	"time"

	"pprof-diff/examples/pprofwrite"
)

const (
	releaseCount, replicaCount, snapshotCount = 4, 3, 60 // of the history that is queried
	stackCount                                = 1000
	targetCount                               = 10
	interval                                  = time.Second // of scrapes, and of pushes
)

var queries = []string{
	"diff?service=service", "diff?service=service&stacks=true", "top?service=service&side=current",
	"history?service=service", "leaks?service=service", "why?service=service&function=site7|Method",
	"snapshots?service=service&last=100", "status?service=service",
}

var areDistinct = flag.Bool("distinct", false, "make each client's queries its own, so that none are shared")

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func heap(release int) pprofwrite.Profile {
	samples := make([]pprofwrite.Sample, stackCount)
	for i := range samples {
		stack := fmt.Sprintf("main.main;app.route%d;app.step%d;app.site%d", i%13, i%97, i%400)
		count := 1000 + rand.Intn(100)
		if i == 7 {
			count += 20000 * release
		}
		samples[i] = pprofwrite.InUse(stack, int64(count), 256)
	}
	return pprofwrite.Heap(samples...)
}

func importHistory(program, dir, db string) {
	taken := time.Now().Add(-24 * time.Hour)
	for release := 0; release < releaseCount; release++ {
		name := fmt.Sprint("v", release)
		for i := 0; i < replicaCount*snapshotCount; i++ {
			taken = taken.Add(time.Minute / replicaCount)
			path := filepath.Join(dir, name, fmt.Sprint("pod-", i%replicaCount), fmt.Sprint(i, ".pb.gz"))
			must(heap(release).At(taken).Write(path))
		}
		command := exec.Command(program, "import", filepath.Join(dir, name), "--db", db, "--service", "service", "--release", name)
		command.Stderr = os.Stderr
		must(command.Run())
	}
}

// A tally holds what clients and targets saw.
type tally struct {
	sync.Mutex
	latencies map[string][]time.Duration
	failures  int
	scrapes   [targetCount][]time.Time
}

func (t *tally) startTarget(index int) string {
	body := heap(0).Gzipped()
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/debug/pprof/heap" {
			http.NotFound(w, r)
			return
		}
		t.Lock()
		t.scrapes[index] = append(t.scrapes[index], time.Now())
		t.Unlock()
		w.Write(body)
	})).URL
}

func (t *tally) measure(name string, send func() (*http.Response, error)) {
	began := time.Now()
	response, err := send()
	if err == nil {
		var body []byte
		body, err = io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			err = fmt.Errorf("%s: %s", response.Status, body)
		}
	}
	t.Lock()
	defer t.Unlock()
	t.latencies[name] = append(t.latencies[name], time.Since(began))
	if err != nil {
		t.failures++
		log.Printf("%s: %v", name, err)
	}
}

func (t *tally) run(url string, clientCount int, end time.Time) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clientCount + 1}}
	var group sync.WaitGroup
	for i := 0; i < clientCount; i++ {
		group.Add(1)
		go func(index int) {
			defer group.Done()
			for turn := index; time.Now().Before(end); turn++ {
				query := queries[turn%len(queries)]
				address := url + "/api/v1/" + query
				if *areDistinct {
					address += fmt.Sprint("&nodecount=", 100+index) // which only shapes pictures
				}
				t.measure(query, func() (*http.Response, error) { return client.Get(address) })
			}
		}(i)
	}
	for body := heap(0).Gzipped(); time.Now().Before(end); time.Sleep(interval) {
		t.measure("push", func() (*http.Response, error) {
			return client.Post(url+"/ingest?name=job&format=pprof", "", bytes.NewReader(body))
		})
	}
	group.Wait()
}

// report prints the figures and says whether nothing failed or was missed.
func (t *tally) report(storedCount int, end time.Time) bool {
	fmt.Printf("%-40s %6s %8s %8s %8s\n", "request", "count", "median", "p99", "max")
	for _, name := range append(queries, "push") {
		all := t.latencies[name]
		if len(all) == 0 {
			continue
		}
		sort.Slice(all, func(a, b int) bool { return all[a] < all[b] })
		at := func(percent int) time.Duration { return all[(len(all)-1)*percent/100].Round(time.Millisecond) }
		fmt.Printf("%-40s %6d %8v %8v %8v\n", name, len(all), at(50), at(99), at(100))
	}
	scraped, missed := 0, 0
	for _, times := range t.scrapes {
		scraped += len(times)
		last := times[len(times)-1]
		missed += int((last.Sub(times[0])+interval/2)/interval) + 1 - len(times)
		missed += int((end.Sub(last) - interval/2) / interval)
	}
	fmt.Printf("%d failed requests; %d scrapes, %d missed, %d stored\n", t.failures, scraped, missed, storedCount)
	// Stopping abandons the scrapes that are under way.
	return t.failures == 0 && missed == 0 && storedCount >= scraped-targetCount
}

func serve(program, db string, t *tally) (*exec.Cmd, string) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	probe.Close()
	url := "http://" + probe.Addr().String()
	server := exec.Command(program, "serve", "--db", db, "--listen", probe.Addr().String(), "--interval", interval.String())
	for i := 0; i < targetCount; i++ {
		server.Args = append(server.Args, "live="+t.startTarget(i))
	}
	server.Args = append(server.Args, flag.Args()...)
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	must(server.Start())
	time.Sleep(3 * interval)
	return server, url
}

func main() {
	program := flag.String("program", "pprof-diff", "the program to measure")
	clientCount := flag.Int("clients", 32, "how many clients query at once")
	duration := flag.Duration("for", time.Minute, "how long they do")
	store := flag.String("store", "", "a store made by bench/workload, to query a copy of")
	flag.Parse()
	dir, err := os.MkdirTemp("", "pprof-diff-load")
	must(err)
	db := filepath.Join(dir, "history.db")
	if *store == "" {
		importHistory(*program, dir, db)
	} else {
		must(exec.Command(*program, "db", "backup", db, "--db", *store).Run())
	}

	t := &tally{latencies: map[string][]time.Duration{}}
	server, url := serve(*program, db, t)
	t.run(url, *clientCount, time.Now().Add(*duration))
	end := time.Now()
	must(server.Process.Signal(syscall.SIGTERM))
	must(server.Wait())
	stored, err := exec.Command(*program, "list", "snapshots", "--db", db, "--service", "live", "--kind", "heap", "--format", "json").Output()
	must(err)
	must(os.RemoveAll(dir))

	isGood := t.report(bytes.Count(stored, []byte(`"instance"`)), end)
	usage := server.ProcessState.SysUsage().(*syscall.Rusage)
	load, _ := os.ReadFile("/proc/loadavg")
	fmt.Printf("server: %v of CPU, %d MiB at most; load average %s",
		(server.ProcessState.UserTime() + server.ProcessState.SystemTime()).Round(time.Second), usage.Maxrss/1024, load)
	if !isGood {
		os.Exit(1)
	}
}
