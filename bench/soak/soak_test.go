// Package soak runs one collector for twenty minutes beside real services and ordinary mishaps, and
// audits what it stored. docs/performance.md has the command and the figures.
package soak

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

var minute = flag.Duration("minute", time.Minute, "the length of each of the run's twenty minutes")

const (
	interval = 2 * time.Second
	timeout  = 5 * time.Second
	maxBytes = 1536 << 10
)

// A run is the collector, and what has been seen of it.
type run struct {
	t         *testing.T
	tool      *harness.Tool
	fleet     *fleet
	collector *harness.Process
	started   time.Time
	snapshots map[int]snapshot // every one that was ever listed, by id
	samples   []sample
}

// startCollector gives the collector alone a wall clock that stepClock can move.
func (r *run) startCollector() {
	libraries, _ := filepath.Glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
	if len(libraries) == 0 {
		r.t.Fatal("libfaketime is missing: run deploy/install-packages.sh bench")
	}
	tool := *r.tool
	tool.Env = append([]string{"LD_PRELOAD=" + libraries[0], "FAKETIME_TIMESTAMP_FILE=" + tool.Path("clock"),
		"FAKETIME_CACHE_DURATION=1", "FAKETIME_DONT_FAKE_MONOTONIC=1",
		"FAKETIME_FORCE_MONOTONIC_FIX=0" /* with it, every timed wait returns at once */}, tool.Env...)
	arguments := []string{"collect", "--profiles=heap,goroutine", "--gc", "--interval=" + interval.String(),
		"--timeout=" + timeout.String(), fmt.Sprint("--max-size=", maxBytes), "--metrics-file=metrics.prom",
		"--alert-interval=30s", "--on-alert=cat >>alerts.jsonl"}
	for _, replica := range r.fleet.all() {
		arguments = append(arguments, replica.service+"="+replica.address)
	}
	r.collector = tool.Start(arguments...)
}

func (r *run) stepClock(offset time.Duration) {
	path := r.tool.WriteFile("clock.new", fmt.Sprintf("%+d\n", int(offset.Seconds())))
	harness.Must(r.t, os.Rename(path, r.tool.Path("clock")))
}

// holdRead keeps one read transaction open, which keeps the log from being emptied.
func (r *run) holdRead() *harness.Process {
	return harness.Start(r.t, exec.Command("sqlite3", r.tool.DB, "BEGIN",
		"SELECT count(*) FROM snapshots", ".shell sleep 3600"))
}

// at watches the collector until so many minutes into the run.
func (r *run) at(minutes float64, event string) {
	for time.Since(r.started).Seconds() < minutes*minute.Seconds() {
		time.Sleep(time.Second / 4)
		r.observe()
	}
	r.t.Logf("minute %5.2f: %s", minutes, event)
}

func (r *run) misbehave() {
	shops := r.fleet.shops
	r.at(1, "the collector is killed, and stays down")
	r.collector.Kill()
	r.at(1.25, "it starts again")
	r.startCollector()
	r.at(2, "a shop is killed")
	shops[0].Kill()
	r.at(2.5, "it starts again")
	r.fleet.start(shops[0], "release-1.4")
	r.at(3, "a shop hangs")
	shops[1].Signal(syscall.SIGSTOP)
	r.at(4, "it wakes")
	shops[1].Signal(syscall.SIGCONT)
	r.at(5, "the shop's release 1.5 is deployed")
	r.fleet.deploy(shops, "release-1.5")
	r.at(6, "Traefik is upgraded")
	r.fleet.deploy(r.fleet.proxies, "3.6.9")
	r.at(9, "the clock steps ahead by ten minutes")
	r.stepClock(10 * *minute)
	r.at(11, "the clock steps back by a minute")
	r.stepClock(9 * *minute)
	r.at(14, "the collector is paused")
	r.collector.Signal(syscall.SIGSTOP)
	r.at(14.25, "it goes on")
	r.collector.Signal(syscall.SIGCONT)
	r.at(15, "a Traefik restarts")
	r.fleet.deploy(r.fleet.proxies[:1], "3.6.9")
	r.at(16, "someone holds a query open")
	reader := r.holdRead()
	r.at(17, "and lets go")
	reader.Kill()
	r.at(20, "the collector is stopped")
}

func TestSoak(t *testing.T) {
	r := &run{t: t, tool: harness.New(t), fleet: startFleet(t), snapshots: map[int]snapshot{}}
	r.stepClock(0)
	r.startCollector()
	r.started = time.Now()
	r.misbehave()
	result := r.collector.Stop()
	if result.Status != 0 {
		t.Errorf("the collector exited with %d", result.Status)
	}
	r.listSnapshots()
	t.Logf("its log:\n%s", result.Stderr)
	t.Logf("\n%s\n%s\n%s", r.tool.OK("history"), r.tool.OK("status"), r.tool.OK("db", "check"))
	r.auditResources()
	r.auditReleases()
	r.auditGaps()
	r.auditAlerts()
}
