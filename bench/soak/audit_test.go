package soak

// What was stored, against what was done.

import (
	"fmt"
	"sort"
	"strings"
	"time"

	"pprof-diff/tests/e2e/harness"
)

type snapshot struct {
	ID, Process             int
	Release, Instance, Kind string
	Time                    time.Time
}

type gap struct {
	Instance, Kind, Cause string
	First, Last           int64
}

func (r *run) listSnapshots() (count int) {
	var listing struct{ Snapshots []snapshot }
	r.tool.JSON(&listing, "list", "snapshots")
	for _, s := range listing.Snapshots {
		r.snapshots[s.ID] = s
	}
	return len(listing.Snapshots)
}

// stream gives all snapshots that an endpoint ever had, in order of arrival.
func (r *run) stream(replica *replica, kind string) (stream []snapshot) {
	for _, s := range r.snapshots {
		if s.Instance == replica.address && s.Kind == kind {
			stream = append(stream, s)
		}
	}
	sort.Slice(stream, func(i, j int) bool { return stream[i].ID < stream[j].ID })
	return stream
}

// auditReleases wants one process for each that ran, and one name for each version.
func (r *run) auditReleases() {
	names, versions := map[string]string{}, map[string]string{}
	for _, replica := range r.fleet.all() {
		var stored []string
		stream := r.stream(replica, "heap")
		for i, s := range stream {
			if i == 0 || s.Process != stream[i-1].Process {
				stored = append(stored, s.Release)
			}
		}
		r.t.Logf("%s ran %v, stored as %v", replica.service, replica.versions, stored)
		if len(stored) != len(replica.versions) {
			r.t.Error("those are not the same processes")
			continue
		}
		for i, version := range replica.versions {
			if names[version] == "" && versions[stored[i]] == "" {
				names[version], versions[stored[i]] = stored[i], version
			}
			if names[version] != stored[i] || replica.service == "shop" && stored[i] != version {
				r.t.Errorf("%s is stored as %s", version, stored[i])
			}
		}
	}
}

// explain gives the causes of the gaps within a hole, and whether they account for all of it. A
// failed scrape is recorded at its start, and may last until the timeout.
func explain(gaps []gap, before, after snapshot) (causes []string, isWhole bool) {
	reached := before.Time
	for _, g := range gaps {
		first, last := time.Unix(0, g.First), time.Unix(0, g.Last)
		if g.Instance == before.Instance && g.Kind == before.Kind && last.After(before.Time) &&
			first.Before(after.Time) && first.Sub(reached) <= timeout+interval {
			causes, reached = append(causes, g.Cause), last
		}
	}
	return causes, len(causes) > 0 && after.Time.Sub(reached) <= timeout+interval
}

// auditGaps takes the gaps from the store as it is at the end, after all that the size limit did.
func (r *run) auditGaps() {
	var gaps []gap
	harness.Decode(r.t, harness.Output(r.t, "", "sqlite3", "-json", r.tool.DB,
		"SELECT instance, kind, cause, first_unix_ns AS first, last_unix_ns AS last "+
			"FROM gap JOIN target ON target.id = gap.target ORDER BY first"), &gaps)
	for id := 1; id <= len(r.snapshots); id++ {
		if r.snapshots[id].ID != id {
			r.t.Fatalf("snapshot %d was never listed, so the audit is incomplete", id)
		}
	}
	holes := map[string]int{}
	for _, replica := range r.fleet.all() {
		for _, kind := range []string{"heap", "goroutine"} {
			stream := r.stream(replica, kind)
			for i := 1; i < len(stream); i++ {
				distance := stream[i].Time.Sub(stream[i-1].Time)
				if distance <= 0 {
					r.t.Errorf("%+v is out of order", stream[i])
				}
				if distance < interval*7/4 {
					continue
				}
				causes, isWhole := explain(gaps, stream[i-1], stream[i])
				if !isWhole {
					r.t.Errorf("the %s before %+v are not recorded, but for %q", distance, stream[i], causes)
				}
				holes[strings.Join(causes, " + ")]++
			}
		}
	}
	r.t.Logf("%d snapshots were stored, and %d are left", len(r.snapshots), r.listSnapshots())
	for causes, count := range holes {
		r.t.Logf("%d holes: %s", count, causes)
	}
}

func (r *run) auditAlerts() {
	counts := map[string]int{}
	for _, line := range strings.Split(strings.TrimSpace(r.tool.ReadFile("alerts.jsonl")), "\n") {
		var alert struct{ Alert, State, Service, Summary string }
		harness.Decode(r.t, line, &alert)
		r.t.Logf("%s %s: %s", alert.Alert, alert.State, alert.Summary)
		counts[fmt.Sprint(alert.Service, " ", alert.Alert, " ", alert.State)]++
	}
	for alert, want := range map[string]int{"shop dark firing": 2, "shop dark resolved": 2,
		"shop regression firing": 1, "shop leak firing": 1, "traefik regression firing": 0} {
		if counts[alert] != want {
			r.t.Errorf("%s came %d times, want %d", alert, counts[alert], want)
		}
	}
}
