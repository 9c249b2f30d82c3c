package collector

import (
	"expvar"
	"fmt"
	"net/http"
	"net/http/pprof"
	"strings"
	"sync/atomic"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

// startRuntime serves this process's own heap, and the handlers given.
func startRuntime(t *testing.T, textCount *int32, handlers map[string]http.Handler) *fake {
	return startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("debug") {
			atomic.AddInt32(textCount, 1)
		}
		if strings.HasPrefix(r.URL.Path, "/debug/pprof/") {
			pprof.Index(w, r)
		} else if handler := handlers[r.URL.Path]; handler != nil {
			handler.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
		return true
	})
}

func page(text string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, text) })
}

func TestGaugesComeFromTheCheapestSourceThatHasThem(t *testing.T) {
	vars, goal := expvar.Handler(), page("go_memstats_next_gc_bytes 8e6")
	for _, c := range []struct {
		name, flag string
		handlers   map[string]http.Handler
		wanted     string
	}{
		{"page", "--gc", map[string]http.Handler{"/metrics": goal, "/debug/vars": vars}, "3 readings, 0 texts, no vars"},
		{"vars", "--gc", map[string]http.Handler{"/debug/vars": vars}, "3 readings, 0 texts"},
		{"page without the runtime", "--gc", map[string]http.Handler{
			"/metrics": page("http_requests_total 1"), "/debug/vars": vars}, "3 readings, 0 texts"},
		{"text", "--profiles=goroutine,heap", nil, "1 readings, 1 texts"},
		{"text, often", "--memstats-interval=1ms", nil, "3 readings, 3 texts"},
		{"text, off", "--memstats-interval=off", nil, "0 readings, 0 texts"},
		{"all off", "--gauges=off", map[string]http.Handler{"/debug/vars": vars}, "0 readings, 0 texts, no vars"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var textCount int32
			tool, api := harness.New(t), startRuntime(t, &textCount, c.handlers)
			tool.OK("collect", api.URL, "--count=3", "--interval=100ms", c.flag)
			readings := harness.Output(t, "", "sqlite3", tool.DB, "SELECT count(*) FROM reading")
			got := fmt.Sprintf("%s readings, %d texts", strings.TrimSpace(readings), atomic.LoadInt32(&textCount))
			if api.Requests("/debug/vars") == 0 {
				got += ", no vars"
			}
			equal(t, got, c.wanted)
		})
	}
}

func TestRunsFromCronKeepTheTextProfileToItsPace(t *testing.T) {
	var textCount int32
	tool, api := harness.New(t), startRuntime(t, &textCount, nil)
	for run := 0; run < 3; run++ {
		tool.OK("collect", api.URL, "--once", "--memstats-interval=365d")
	}
	equal(t, atomic.LoadInt32(&textCount), int32(1))
}

var retained [][]byte

func TestMemStatsShowWhatTheHeapGained(t *testing.T) {
	for name, handlers := range map[string]map[string]http.Handler{"vars": {"/debug/vars": expvar.Handler()}, "text": nil} {
		t.Run(name, func(t *testing.T) {
			tool, api := harness.New(t), startRuntime(t, new(int32), handlers)
			defer func() { retained = nil }()
			for _, release := range []string{"v1", "v2"} {
				retained = append(retained, make([]byte, 64<<20))
				tool.OK("collect", api.URL, "--count=6", "--interval=50ms", "--gc", "--release", release,
					"--memstats-interval=1ms")
			}
			var diff struct{ Gauge *struct{ Delta float64 } }
			tool.JSON(&diff, "diff", "--warmup", "0")
			if diff.Gauge == nil || diff.Gauge.Delta < 56<<20 || diff.Gauge.Delta > 72<<20 {
				t.Fatalf("the gauge is %+v", diff.Gauge)
			}
		})
	}
}

func TestTrafficIsTheCounterThatIsNamed(t *testing.T) {
	shop := harness.StartShop(t, "release-1.4")
	for wanted, arguments := range map[string]func(*harness.Tool) []string{
		"http_requests_total": func(*harness.Tool) []string { return []string{shop.URL} },
		"go_memstats_mallocs_total": func(*harness.Tool) []string {
			return []string{shop.URL, "--requests", "go_memstats_mallocs"}
		},
		"go_gc_duration_seconds_count": func(tool *harness.Tool) []string {
			return []string{"--config", writeConfig(tool,
				staticJob("shop", shop.Address, "  gauges: {requests: go_gc_duration_seconds}"))}
		},
	} {
		tool := harness.New(t)
		tool.OK(append([]string{"collect", "--once"}, arguments(tool)...)...)
		equal(t, harness.Output(t, "", "sqlite3", tool.DB, "SELECT request_counter FROM traits"), wanted+"\n")
	}
}
