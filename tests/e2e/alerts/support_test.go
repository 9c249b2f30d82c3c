// Package alerts tests what makes an alert fire, and how it reaches those who want it.
package alerts

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

type alert struct {
	Alert, State, Service, Signal, Release, Cause, Summary, Link string
	Fired                                                        struct{ Release string }
	Gate                                                         struct{ Outcome string }
}

// A rig is a store, and a target for the collector that has no part in the alerts.
type rig struct {
	*Tool
	t      *testing.T
	target string
	seen   int
}

func newRig(t *testing.T) *rig {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/heap") {
			http.NotFound(w, r)
			return
		}
		w.Write(Heap(InUse("main.main", 1, 1024)).Gzipped())
	}))
	t.Cleanup(server.Close)
	return &rig{Tool: New(t), t: t, target: "other=" + server.URL}
}

// look assesses every service once, and returns the alerts that this brought.
func (r *rig) look(flags ...string) (alerts []alert) {
	r.OK(append([]string{"collect", r.target, "--once", "--on-alert=cat >>alerts.jsonl",
		"--metrics-file=metrics.prom"}, flags...)...)
	content, _ := os.ReadFile(r.Path("alerts.jsonl"))
	lines := strings.Split(string(content), "\n")
	for ; r.seen < len(lines)-1; r.seen++ {
		var one alert
		Decode(r.t, lines[r.seen], &one)
		alerts = append(alerts, one)
	}
	return alerts
}

// expect requires alerts, each as "ALERT [SIGNAL] STATE RELEASE".
func (r *rig) expect(alerts []alert, wanted ...string) []alert {
	r.t.Helper()
	var got []string
	for _, a := range alerts {
		got = append(got, strings.Join(strings.Fields(a.Alert+" "+a.Signal+" "+a.State+" "+a.Release), " "))
	}
	if !reflect.DeepEqual(got, wanted) {
		r.t.Fatalf("got %q, wanted %q\n%+v", got, wanted, alerts)
	}
	return alerts
}

// A webhook keeps the bodies that it takes.
type webhook struct {
	sync.Mutex
	URL             string
	status, refused int
	reply           string
	bodies          []string
}

func startWebhook(t *testing.T, status int) *webhook {
	hook := &webhook{status: status}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		hook.Lock()
		defer hook.Unlock()
		if hook.status == http.StatusOK {
			hook.bodies = append(hook.bodies, string(body))
		} else {
			hook.refused++
		}
		w.WriteHeader(hook.status)
		io.WriteString(w, hook.reply)
	}))
	t.Cleanup(server.Close)
	hook.URL = server.URL
	return hook
}

func (hook *webhook) answer(status int, reply string) {
	hook.Lock()
	defer hook.Unlock()
	hook.status, hook.reply = status, reply
}

func (hook *webhook) taken() []string {
	hook.Lock()
	defer hook.Unlock()
	return append([]string(nil), hook.bodies...)
}

func (hook *webhook) refusals() int {
	hook.Lock()
	defer hook.Unlock()
	return hook.refused
}
