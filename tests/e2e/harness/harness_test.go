package harness

import (
	"os/exec"
	"strings"
	"testing"
)

func TestEachReleaseOfTheShopNamesItself(t *testing.T) {
	for _, release := range []string{"release-1.3", "release-1.4", "release-1.5"} {
		shop := StartShop(t, release)
		Contains(t, Get(t, shop.URL+"/version"), release)
		Contains(t, Get(t, shop.URL+"/metrics"), `version="`+release, "go_memstats_next_gc_bytes ")
		heap := Get(t, shop.URL+"/debug/pprof/heap?debug=1")
		if strings.Contains(heap, ShopRegression) != (release == "release-1.5") {
			t.Errorf("only release-1.5 should have %s; this is %s", ShopRegression, release)
		}
		if result := shop.Stop(); result.Status != 0 {
			t.Errorf("%s stopped with %+v", release, result)
		}
	}
}

func TestGoReadsWrittenProfiles(t *testing.T) {
	path := New(t).WriteProfile("heap.pb.gz", Heap(InUse("main.main;cache.Put:40", 3, 1024)))
	top := Output(t, "", "go", "tool", "pprof", "-top", "-lines", "-unit=B", "-symbolize=none", path)
	Contains(t, top, "3072B", "cache.Put cache.go:40")
}

func TestKillEndsChildrenToo(t *testing.T) {
	// A surviving child would keep the output open, and Kill would wait for it.
	process := Start(t, exec.Command("sh", "-c", "sleep 3600 & echo ready; wait"))
	process.WaitForOutput("ready")
	if result := process.Kill(); result.Status != -1 {
		t.Errorf("got %+v", result)
	}
}
