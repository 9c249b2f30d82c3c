// Package collector tests `pprof-diff collect` from the outside, against servers on loopback.
package collector

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"sort"
	"strings"
	"sync"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

// heapOnly ends a job in a configuration, so that it polls nothing but the heap, and often.
const heapOnly = `
  scrape_interval: 100ms
  scrape_timeout: 30s
  profiling_config:
    pprof_config:
      goroutine: {enabled: false}
      process_cpu: {enabled: false}
      mutex: {enabled: false}
      block: {enabled: false}
`

func job(name, keys string) string {
	return "- job_name: " + name + heapOnly + keys + "\n"
}

func staticJob(name, address, keys string) string {
	return job(name, fmt.Sprintf("  static_configs: [{targets: [%q]}]\n%s", address, keys))
}

func writeConfig(tool *harness.Tool, jobs ...string) string {
	return replaceFile(tool, "config.yaml", "scrape_configs:\n"+strings.Join(jobs, ""))
}

// replaceFile writes a file in one step, as one that a running collector reads should be.
func replaceFile(tool *harness.Tool, name, content string) string {
	if err := os.Rename(tool.WriteFile(name+".new", content), tool.Path(name)); err != nil {
		panic(err)
	}
	return tool.Path(name)
}

// A fake is a service whose heap grows with each request, until it is restarted.
type fake struct {
	sync.Mutex
	*httptest.Server
	Address  string
	turn     int64
	requests map[string]int
	// If set, this sees each request first, and returns true if it has answered it.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newFake(t *testing.T) *fake {
	f := &fake{requests: map[string]int{}}
	f.Server = httptest.NewUnstartedServer(f)
	f.Address = f.Listener.Addr().String()
	t.Cleanup(func() {
		f.CloseClientConnections()
		f.Close()
	})
	return f
}

func startFake(t *testing.T) *fake {
	f := newFake(t)
	f.Start()
	return f
}

func (f *fake) Intercept(intercept func(http.ResponseWriter, *http.Request) bool) *fake {
	f.Lock()
	defer f.Unlock()
	f.intercept = intercept
	return f
}

func (f *fake) Requests(path string) int {
	f.Lock()
	defer f.Unlock()
	return f.requests[path]
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.Lock()
	f.requests[r.URL.Path]++
	intercept := f.intercept
	f.Unlock()
	if intercept != nil && intercept(w, r) {
		return
	}
	if name := filepath.Base(r.URL.Path); name != "heap" && name != "allocs" {
		http.NotFound(w, r)
		return
	}
	f.Lock()
	f.turn++
	profile := harness.Heap(harness.InUse("main.main;cache.Put:40", f.turn, 1024))
	f.Unlock()
	w.Write(profile.Gzipped())
}

func refuse(status int) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(status)
		return true
	}
}

func hang(_ http.ResponseWriter, r *http.Request) bool {
	<-r.Context().Done()
	return true
}

type snapshot struct {
	Service, Release, Instance, Kind, Time string
	ID, Process                            int64
	Pinned                                 bool
}

// snapshots lists what is stored of a service, or of all for "". There may be no store yet.
func snapshots(t *testing.T, tool *harness.Tool, service string) (list []snapshot) {
	t.Helper()
	result := tool.Run("list", "snapshots", "--format", "json")
	if result.Status != 0 {
		return nil
	}
	var document struct{ Snapshots []snapshot }
	harness.Decode(t, result.Stdout, &document)
	for _, s := range document.Snapshots {
		if service == "" || s.Service == service {
			list = append(list, s)
		}
	}
	return list
}

// awaitMore waits for further snapshots of a service.
func awaitMore(t *testing.T, tool *harness.Tool, service string, count int) {
	t.Helper()
	wanted := len(snapshots(t, tool, service)) + count
	harness.Eventually(t, "more snapshots of "+service, func() bool {
		return len(snapshots(t, tool, service)) >= wanted
	})
}

func awaitPinned(t *testing.T, tool *harness.Tool, instance string) {
	t.Helper()
	harness.Eventually(t, "a pinned snapshot of "+instance, func() bool {
		for _, s := range snapshots(t, tool, "") {
			if s.Instance == instance && s.Pinned {
				return true
			}
		}
		return false
	})
}

// distinct returns the sorted values that a function gives for the snapshots.
func distinct(list []snapshot, value func(snapshot) string) (values []string) {
	seen := map[string]bool{}
	for _, s := range list {
		if !seen[value(s)] {
			values = append(values, value(s))
		}
		seen[value(s)] = true
	}
	sort.Strings(values)
	return values
}

func service(s snapshot) string { return s.Service }
func process(s snapshot) string { return fmt.Sprint(s.Process) }

type status struct {
	Targets []struct {
		Service, State string
		LastError      string `json:"last_error"`
	}
	Gaps []struct {
		Service, Cause string
		Scrapes        int
	}
}

func readStatus(tool *harness.Tool) (s status) {
	tool.JSON(&s, "status")
	return s
}

func (s status) lastError(service string) (text string) {
	for _, target := range s.Targets {
		if target.Service == service {
			text += target.LastError
		}
	}
	return text
}

func (s status) missed(cause string) (count int) {
	for _, gap := range s.Gaps {
		if strings.Contains(gap.Cause, cause) {
			count += gap.Scrapes
		}
	}
	return count
}

func equal(t *testing.T, got, wanted any) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Fatalf("got %v, wanted %v", got, wanted)
	}
}
