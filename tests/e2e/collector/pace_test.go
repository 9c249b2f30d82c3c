package collector

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

// startNearLimit serves a process whose live heap is at this share of its GOMEMLIMIT.
func startNearLimit(t *testing.T, share float64) *fake {
	return startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/metrics" {
			fmt.Fprintf(w, "go_gc_gomemlimit_bytes 1e9\ngo_gc_heap_live_bytes %g\n", share*1e9)
		}
		return r.URL.Path == "/metrics"
	})
}

func TestOnlyAProcessNearItsLimitIsScrapedBetweenRounds(t *testing.T) {
	tool, calm, near, exempt := harness.New(t), startNearLimit(t, 0.5), startNearLimit(t, 0.95), startNearLimit(t, 0.95)
	listen := harness.FreeAddress(t)
	collector := tool.Start("collect", "--interval=1h", "--listen", listen, "--config", writeConfig(tool,
		staticJob("calm", calm.Address, "  fast_interval: 10ms"),
		staticJob("near", near.Address, "  fast_interval: 10ms"),
		staticJob("exempt", exempt.Address, "  fast_interval: off")))
	awaitMore(t, tool, "near", 4)
	equal(t, len(snapshots(t, tool, "calm")), 1)
	equal(t, len(snapshots(t, tool, "exempt")), 1)
	equal(t, len(readStatus(tool).Gaps), 0)
	equal(t, strings.Contains(harness.Get(t, "http://"+listen+"/metrics"), "extra_scrapes_total 0\n"), false)
	log := collector.Stop().Stderr
	harness.Contains(t, log, `msg="scraping more often" service=near`, "near its limit")
	equal(t, strings.Count(log, "more often"), 1)
}

func TestARealLeakIsScrapedMoreOften(t *testing.T) {
	tool := harness.New(t)
	shop := harness.StartShop(t, "release-1.5", "-rate=900")
	collector := tool.Start("collect", "shop="+shop.URL, "--interval=4s", "--fast-interval=100ms")
	collector.WaitForOutput("scraping more often.*climbs quickly")
}

func TestLeakedGoroutinesAreCollectedRarelyAndOnlyWhenAsked(t *testing.T) {
	tool := harness.New(t)
	shop := harness.StartShopBinary(t, harness.BuildShopWithLeakProfile(t))
	harness.Get(t, shop.URL+"/checkout")
	kind := func(s snapshot) string { return s.Kind }

	tool.OK("collect", "--once", "--config", writeConfig(tool, staticJob("plain", shop.Address, "")))
	equal(t, distinct(snapshots(t, tool, "plain"), kind), []string{"heap"})
	tool.OK("collect", "--count=5", "--config", writeConfig(tool, job("asked",
		"      goroutineleak: {enabled: true}\n  static_configs: [{targets: ["+shop.Address+"]}]")))
	equal(t, len(snapshots(t, tool, "asked")), 5+1)
	equal(t, distinct(snapshots(t, tool, "asked"), process), []string{"2"})
	tool.OK("collect", "--once", "--profiles=goroutineleak", "flag="+shop.URL)
	harness.Contains(t, tool.OK("top", "flag@latest", "--kind=goroutineleak", "--by=owner"), harness.ShopGoroutineLeak)
}

func TestAnEndpointThatRestsDoesNotHideAnOutage(t *testing.T) {
	tool := harness.New(t)
	api := startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isLeak := filepath.Base(r.URL.Path) == "goroutineleak"
		if isLeak {
			fmt.Fprint(w, "goroutine profile: total 1\n1 @ 0x1\n#\t0x1\tmain.f+0x1\tf.go:1\n")
		}
		return isLeak
	})
	tool.Start("collect", "api="+api.URL, "--interval=50ms", "--timeout=30s", "--profiles=heap,goroutineleak")
	awaitMore(t, tool, "api", 6)
	equal(t, api.Requests("/debug/pprof/goroutineleak"), 1)
	api.Intercept(refuse(http.StatusServiceUnavailable))
	harness.Eventually(t, "both endpoints to fail", func() bool {
		return strings.Count(readStatus(tool).lastError("api"), "503") == 2
	})
}
