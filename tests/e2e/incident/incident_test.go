// Package incident asks about real Go processes that leak, fill a cache or are killed.
package incident

import (
	"encoding/json"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

const (
	mebibyte = 1 << 20
	exporter = "main.(*exporter).serve"
)

type row struct {
	Name, Status, Remark string
	Delta, Now           float64
	EndsAt               float64 `json:"ends_at"`
}

type leaks struct {
	Verdict, Reason, Cause string
	Rows, Beside           []row
	LimitSource            string  `json:"limit_source"`
	SecondsLeft            float64 `json:"seconds_left"`
	MemoryChange           string  `json:"memory_change"`
}

func askLeaks(tool *harness.Tool, arguments ...string) (found leaks) {
	tool.JSON(&found, append([]string{"leaks"}, arguments...)...)
	return found
}

func expect(t *testing.T, holds bool, got any) {
	t.Helper()
	if !holds {
		t.Fatalf("got %+v", got)
	}
}

// scrapeAfterEach asks the shop for a path and scrapes it, so that growth keeps step with the
// scrapes however busy the machine is.
func scrapeAfterEach(t *testing.T, tool *harness.Tool, shop *harness.Shop, path string, count int, flags ...string) {
	for i := 0; i < count; i++ {
		harness.Get(t, shop.URL+path)
		tool.OK(append([]string{"collect", "--once", "--gc", "shop=" + shop.URL}, flags...)...)
	}
}

func TestALateLeakThatEndsInSIGKILL(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "512MiB")
	tool, shop := harness.New(t), harness.StartShop(t, "release-1.4", "-rate=0")
	scrapeAfterEach(t, tool, shop, "/product", 40)
	expect(t, askLeaks(tool).Verdict == "NO LEAK", askLeaks(tool))
	began := time.Now()
	scrapeAfterEach(t, tool, shop, "/export", 40)
	ended := time.Now()
	found := askLeaks(tool)
	expect(t, found.Verdict == "LEAK" && found.Cause == exporter, found)

	shop.Kill()
	harness.StartShop(t, "release-1.4", "-rate=0", "-listen", shop.Address)
	scrapeAfterEach(t, tool, shop, "/product", 2)
	var postmortem struct {
		Deaths []struct {
			Instance, Cause string
			Onset           time.Time
			Rows            []row
			Snapshot        json.Number
			Memory          struct{ RSS, Live float64 }
		}
	}
	tool.JSON(&postmortem, "postmortem")
	expect(t, len(postmortem.Deaths) == 1, postmortem)
	death := postmortem.Deaths[0]
	expect(t, death.Instance == shop.Address && death.Cause == "unknown", death)
	expect(t, death.Onset.Sub(began).Abs() < time.Second+ended.Sub(began)/3, death)
	expect(t, death.Rows[0].Name == exporter && death.Rows[0].Delta > 33*mebibyte, death)
	expect(t, death.Memory.Live > 40*mebibyte && death.Memory.RSS > death.Memory.Live, death)
	harness.Contains(t, tool.OK("top", "snap:"+string(death.Snapshot), "--by=owner"), exporter)
	harness.Contains(t, tool.OK("fleet"), "needs attention", "death: "+shop.Address, exporter)
}

func TestALeakOutsideTheGoHeap(t *testing.T) {
	tool, shop := harness.New(t), harness.StartShop(t, "release-1.4", "-rate=0")
	scrapeAfterEach(t, tool, shop, "/thumbnail", 36)
	found := askLeaks(tool, "--limit=1GiB")
	expect(t, found.Verdict == "LEAK" && len(found.Rows) == 0 && found.SecondsLeft > 0, found)
	harness.Contains(t, found.MemoryChange, "cgo or mmap")
	tool.Expect(1, "check", "--leaks", "--limit=1GiB")
	var memory struct{ Memory struct{ Other float64 } }
	tool.JSON(&memory, "memory")
	expect(t, memory.Memory.Other > 120*mebibyte && memory.Memory.Other < 170*mebibyte, memory)
}

func TestLeakedGoroutines(t *testing.T) {
	tool, shop := harness.New(t), harness.StartShop(t, "release-1.5", "-rate=0")
	for round := 0; round < 32; round++ {
		for order := 0; order < 9; order++ {
			harness.Get(t, shop.URL+"/checkout")
		}
		scrapeAfterEach(t, tool, shop, "/checkout", 1, "--profiles=goroutine")
	}
	found := askLeaks(tool)
	expect(t, found.Verdict == "LEAK" && found.Cause == harness.ShopGoroutineLeak, found)
}

func TestGoProvesAGoroutineLeakInThreeScrapes(t *testing.T) {
	tool := harness.New(t)
	shop := harness.StartShopBinary(t, harness.BuildShopWithLeakProfile(t), "-rate=0")
	scrapeAfterEach(t, tool, shop, "/product", 2, "--profiles=heap,goroutineleak")
	expect(t, askLeaks(tool).Verdict == "INSUFFICIENT DATA", askLeaks(tool))
	scrapeAfterEach(t, tool, shop, "/checkout", 4, "--profiles=heap,goroutineleak")
	found := askLeaks(tool)
	expect(t, found.Verdict == "LEAK" && found.Cause == harness.ShopGoroutineLeak, found)
	harness.Contains(t, found.Reason, "can never wake")
}

func TestABoundedCacheOverTwoReleases(t *testing.T) {
	tool := harness.New(t)
	watch := func(release string, length time.Duration) string {
		shop := harness.StartShop(t, release, "-rate=0", "-cache-fill=8s")
		start := time.Now().UTC()
		collector := tool.Start("collect", "--gc", "--interval=150ms", "--fast-interval=off", "shop="+shop.URL)
		time.Sleep(length)
		collector.Stop()
		shop.Stop()
		return start.Format(time.RFC3339Nano) + ".." + start.Add(5*time.Second).Format(time.RFC3339Nano)
	}
	// With nothing to hold it against, it does not pass.
	found := askLeaks(tool, watch("release-1.3", 15*time.Second))
	expect(t, found.Verdict != "NO LEAK" && found.Rows[0].Status != "filling", found)
	found = askLeaks(tool, watch("release-1.4", 5*time.Second))
	expect(t, found.Verdict != "LEAK" && found.Rows[0].Name == "main.fillCache", found)
	expect(t, found.Rows[0].Status == "filling", found)
	expect(t, found.Rows[0].EndsAt > 50*mebibyte && found.Rows[0].EndsAt < 80*mebibyte, found)
	harness.Contains(t, tool.OK("postmortem"), "NO DEATHS")
}
