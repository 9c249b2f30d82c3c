// The main job: collect from a service through two deploys, and ask what they did.
package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

const mib = 1 << 20

type row struct {
	Name, Status, File string
	Delta, Flat        float64
	PerHour            float64 `json:"per_hour"`
}

type report struct {
	Verdict, Confidence, Unit string
	Base, New                 struct{ Processes int }
	Rows                      []row
}

func (r report) row(t *testing.T, name string) row {
	t.Helper()
	for _, row := range r.Rows {
		if row.Name == name {
			return row
		}
	}
	t.Fatalf("%s is missing from %+v", name, r)
	return row{}
}

// deployAll runs each release in turn on the same three addresses. Nothing tells the collector
// which release it sees.
func deployAll(t *testing.T, tool *Tool) {
	addresses := []string{"127.0.0.1:0", "127.0.0.1:0", "127.0.0.1:0"}
	for _, release := range []string{"release-1.3", "release-1.4", "release-1.5"} {
		collect := []string{"collect", "--gc", "--interval=400ms", "--timeout=30s", "--count=30",
			"--profiles=heap,goroutine,mutex,block"}
		var replicas []*Shop
		for i := range addresses {
			shop := StartShop(t, release, "-listen", addresses[i])
			addresses[i] = shop.Address
			replicas, collect = append(replicas, shop), append(collect, "shop="+shop.Address)
		}
		tool.OK(collect...)
		for _, shop := range replicas {
			shop.Stop()
		}
	}
}

func TestThreeReleases(t *testing.T) {
	tool := New(t)
	deployAll(t, tool)
	for name, check := range map[string]func(*testing.T, *Tool){
		"history names the bad release":     historyNamesTheBadRelease,
		"diff names the function":           diffNamesTheFunction,
		"check gates the bad release alone": checkGatesTheBadReleaseAlone,
		"leaks finds both leaks":            leaksFindsBothLeaks,
		"counters become rates":             countersBecomeRates,
		"Go reads an export":                goReadsAnExport,
		"a saved baseline needs no store":   savedBaselineNeedsNoStore,
		"the SQL views agree with top":      viewsAgreeWithTop,
	} {
		t.Run(name, func(t *testing.T) { check(t, tool.In(t)) })
	}
}

func historyNamesTheBadRelease(t *testing.T, tool *Tool) {
	var history struct {
		Services []struct {
			Releases []struct {
				Name, Verdict string
				Processes     int
			}
		}
	}
	tool.JSON(&history, "history", "--since", "release-1.3")
	want := [][2]string{
		{"release-1.3", ""}, {"release-1.4", "NO SIGNIFICANT CHANGE"}, {"release-1.5", "REGRESSED"},
	}
	if len(history.Services) != 1 || len(history.Services[0].Releases) != len(want) {
		t.Fatalf("got %+v", history)
	}
	for i, release := range history.Services[0].Releases {
		if [2]string{release.Name, release.Verdict} != want[i] || release.Processes != 3 {
			t.Errorf("got %+v, want %q with 3 processes", release, want[i])
		}
	}
}

func diffNamesTheFunction(t *testing.T, tool *Tool) {
	var diff report
	tool.JSON(&diff, "diff")
	if diff.Verdict != "REGRESSED" || diff.Confidence != "high" || diff.New.Processes != 3 {
		t.Fatalf("got %+v", diff)
	}
	// 6000 pages of 4 KiB and their slice; the sampling error of three processes is 0.7 MiB.
	pages := diff.row(t, ShopRegression)
	if math.Abs(pages.Delta-23.6*mib) > 4*mib || filepath.Base(pages.File) != "release_1_5.go" {
		t.Errorf("got %+v", pages)
	}
	Contains(t, tool.OK("diff", "release-1.5", "release-1.4"), "IMPROVED", ShopRegression)
	Contains(t, tool.OK("why", "prerenderPages"), "release-1.5", "release_1_5.go")
}

func checkGatesTheBadReleaseAlone(t *testing.T, tool *Tool) {
	tool.Expect(0, "check", "release-1.3", "release-1.4")
	tool.Expect(1, "check", "release-1.4", "release-1.5")
	tool.Expect(0, "check", "--max-growth", "2GiB")
	tool.Expect(1, "check", "--budget", "prerenderPages=1MiB")
	tool.Expect(0, "check", "--leaks", "release-1.4")
	tool.Expect(1, "check", "--leaks", "release-1.5")
}

func leaksFindsBothLeaks(t *testing.T, tool *Tool) {
	for kind, name := range map[string]string{"heap": ShopLeak, "goroutine": ShopGoroutineLeak} {
		var leaks report
		tool.JSON(&leaks, "leaks", "release-1.5", "--kind", kind)
		if found := leaks.row(t, name); leaks.Verdict != "LEAK" || found.Status != "leak" {
			t.Errorf("%s: got %+v", kind, leaks)
		}
	}
}

func countersBecomeRates(t *testing.T, tool *Tool) {
	var diff report
	tool.JSON(&diff, "diff", "--metric", "alloc_space", "--all", "--top", "0")
	if diff.Unit != "bytes/second" || diff.row(t, ShopLeak).Delta <= 0 {
		t.Errorf("got %+v", diff)
	}
	Contains(t, tool.OK("top", "current", "--kind", "mutex", "--by", "owner"), "reserve")
}

func goReadsAnExport(t *testing.T, tool *Tool) {
	tool.OK("export", "release-1.5", "-o", "mean.pb.gz")
	Contains(t, Output(t, tool.Dir, "go", "tool", "pprof", "-top", "-symbolize=none", "mean.pb.gz"),
		ShopRegression)
	var stored, exported struct{ Total float64 }
	tool.JSON(&stored, "top", "release-1.5")
	tool.JSON(&exported, "top", "mean.pb.gz")
	if stored.Total < 24*mib || math.Abs(exported.Total/stored.Total-1) > 0.001 {
		t.Errorf("the store holds %.0f bytes and its export %.0f", stored.Total, exported.Total)
	}
}

func savedBaselineNeedsNoStore(t *testing.T, tool *Tool) {
	elsewhere := New(t)
	tool.OK("top", "release-1.4", "--json", elsewhere.Path("old.json"))
	tool.OK("top", "release-1.5", "--json", elsewhere.Path("new.json"))
	Contains(t, elsewhere.Expect(1, "check", "new.json", "--compare", "old.json").Stdout,
		ShopRegression)
	if _, err := os.Stat(elsewhere.DB); err == nil {
		t.Error("comparing files made a store")
	}
}

func viewsAgreeWithTop(t *testing.T, tool *Tool) {
	var newest []struct{ ID, Total int64 }
	Decode(t, Output(t, "", "sqlite3", "-json", tool.DB, `
		SELECT snapshot AS id, sum(value) AS total FROM sample_values
		WHERE metric = 'inuse_space' AND snapshot = (SELECT max(id) FROM snapshots WHERE kind = 'heap')`),
		&newest)
	var top struct{ Total float64 }
	tool.JSON(&top, "top", fmt.Sprint("snap:", newest[0].ID))
	if top.Total == 0 || top.Total != float64(newest[0].Total) {
		t.Errorf("top has %.0f bytes and the views %d", top.Total, newest[0].Total)
	}
}

// The two releases differ by a few lines, so nearly all of their code lies at the same addresses.
func TestPatchReleaseIsToldApartByItsProfilesAlone(t *testing.T) {
	tool, address := New(t), "127.0.0.1:0"
	for _, release := range []string{"release-1.3", "release-1.4", "release-1.3"} {
		shop := StartShop(t, release, "-metrics=false", "-listen", address)
		address = shop.Address
		tool.OK("collect", "--gc", "--interval=300ms", "--count=6",
			"--profiles=heap,goroutine,mutex,block", "shop="+address)
		shop.Stop()
	}
	got := Output(t, "", "sqlite3", tool.DB,
		"SELECT count(DISTINCT release), count(DISTINCT process) FROM snapshots")
	if got != "2|3\n" {
		t.Errorf("releases|processes: got %s%s", got, tool.OK("list", "snapshots"))
	}
}
