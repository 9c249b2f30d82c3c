package collector

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

const appendAlert = "cat >>alerts.jsonl"

// told returns "ALERT STATE SERVICE RELEASE VERDICT" for each alert so far.
func told(t *testing.T, tool *harness.Tool) (alerts []string) {
	content, _ := os.ReadFile(tool.Path("alerts.jsonl"))
	lines := strings.Split(string(content), "\n")
	for _, line := range lines[:len(lines)-1] {
		var alert struct {
			Alert, State, Service, Release string
			Report                         struct{ Verdict string }
		}
		harness.Decode(t, line, &alert)
		alerts = append(alerts, strings.TrimSpace(strings.Join(
			[]string{alert.Alert, alert.State, alert.Service, alert.Release, alert.Report.Verdict}, " ")))
	}
	return alerts
}

func TestDarknessIsToldOnceAcrossRestarts(t *testing.T) {
	tool, api := harness.New(t), startFake(t).Intercept(refuse(503))
	once := []string{"collect", "api=" + api.URL, "--once", "--on-alert"}
	for run := 1; run <= 2; run++ {
		tool.Expect(1, append(once, appendAlert)...)
	}
	equal(t, len(told(t, tool)), 0)
	harness.Contains(t, tool.Expect(1, append(once, "echo no route >&2; exit 3")...).Stderr, "no route")
	for run := 1; run <= 2; run++ {
		tool.Expect(1, append(once, appendAlert)...)
		equal(t, told(t, tool), []string{"dark firing api"})
	}

	tool.Start("collect", "api="+api.URL, "--interval", "50ms", "--alert-interval", "50ms",
		"--on-alert", appendAlert)
	api.Intercept(nil)
	harness.Eventually(t, "the end of the alert", func() bool { return len(told(t, tool)) > 1 })
	equal(t, told(t, tool)[:2], []string{"dark firing api", "dark resolved api"})
}

// importRun stores a minute-by-minute run of a process that ended `age` ago.
func importRun(tool *harness.Tool, release string, age time.Duration, mebibytes func(minute int) int64) {
	const minutes = 40
	end := time.Now().Add(-age)
	for minute := 0; minute < minutes; minute++ {
		held := harness.InUse("main.main;cache.Put:40", mebibytes(minute)*1024, 1024)
		held.Values[0] += int64(minute) * 100
		held.Values[1] += int64(minute) * 100 * 1024
		taken := end.Add(time.Duration(minute-minutes) * time.Minute)
		tool.WriteProfile(fmt.Sprintf("%s/%d.pb.gz", release, minute), harness.Heap(held).At(taken))
	}
	tool.OK("import", release, "--service", "shop", "--release", release)
}

func TestRegressionsAndLeaksAreToldAndExposed(t *testing.T) {
	tool := harness.New(t)
	look := func() string {
		tool.OK("collect", "other="+startFake(t).URL, "--once", "--on-alert", appendAlert,
			"--metrics-file", "metrics.prom", "--alert-signals", "heap,leak")
		return tool.ReadFile("metrics.prom")
	}
	importRun(tool, "v1", 3*time.Hour, func(int) int64 { return 100 })
	look()
	equal(t, len(told(t, tool)), 0)

	importRun(tool, "v2", 2*time.Hour, func(minute int) int64 { return 500 + 6*int64(minute) })
	look()
	harness.Contains(t, look(), `pprof_diff_release_regressed{service="shop",release="v2"} 1`,
		`pprof_diff_leak{service="shop",release="v2"} 1`,
		`pprof_diff_growth_bytes_per_second{service="shop",release="v2"} 10485`,
		`pprof_diff_function_release_delta_bytes{service="shop",release="v2",function="cache.Put"}`)
	equal(t, told(t, tool), []string{"regression firing shop v2 REGRESSED", "leak firing shop v2 LEAK"})

	t.Run("promtool", func(t *testing.T) {
		check := exec.Command(harness.Debian(t, "promtool", "promtool", "prometheus"), "check", "metrics")
		check.Stdin = strings.NewReader(tool.ReadFile("metrics.prom"))
		if output, err := check.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	})

	importRun(tool, "v3", time.Hour, func(int) int64 { return 100 })
	look()
	equal(t, told(t, tool)[2:], []string{"regression resolved shop v3 IMPROVED", "leak resolved shop v3 NO LEAK"})
}

func TestALeakThatPausesIsNotResolved(t *testing.T) {
	tool, other := harness.New(t), startFake(t)
	look := func() string {
		tool.OK("collect", "other="+other.URL, "--once", "--on-alert", appendAlert)
		var leaks struct{ Verdict string }
		tool.JSON(&leaks, "leaks", "--service", "shop")
		return leaks.Verdict
	}
	importRun(tool, "v1", 2*time.Hour, func(minute int) int64 { return 500 + 6*int64(minute) })
	equal(t, look(), "LEAK")
	for minute := int64(1); minute <= 40; minute++ {
		held := harness.InUse("main.main;cache.Put:40", 740*1024, 1024)
		held.Values[0] += (40 + minute) * 100
		held.Values[1] += (40 + minute) * 100 * 1024
		taken := time.Now().Add(time.Duration(minute)*time.Minute - 2*time.Hour)
		tool.WriteProfile(fmt.Sprintf("v1/later-%d.pb.gz", minute), harness.Heap(held).At(taken))
	}
	tool.OK("import", "v1", "--service", "shop", "--release", "v1")
	equal(t, look(), "NO LEAK")
	equal(t, told(t, tool), []string{"leak firing shop v1 LEAK"})
}

func TestMetricsShowEachTarget(t *testing.T) {
	tool, api, down := harness.New(t), startFake(t), harness.FreeAddress(t)
	tool.Expect(1, "collect", "api="+api.URL, "down="+down, "--count", "2", "--interval", "50ms",
		"--metrics-file", "metrics.prom")
	harness.Contains(t, tool.ReadFile("metrics.prom"),
		`pprof_diff_target_up{service="api",target="`+api.Address+`",kind="heap"} 1`,
		`pprof_diff_target_up{service="down",target="`+down+`",kind="heap"} 0`,
		`pprof_diff_scrapes_total{service="api",target="`+api.Address+`",kind="heap"} 2`,
		"pprof_diff_profiles_stored_total 2\n", "pprof_diff_store_failing 0\n")
}
