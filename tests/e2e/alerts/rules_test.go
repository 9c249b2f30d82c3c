package alerts

import (
	"os"
	"strings"
	"testing"
	"time"

	. "pprof-diff/tests/e2e/harness"
)

var (
	good = Deploy{Service: "shop", Release: "v1", Began: 4 * time.Hour, Minutes: 25}
	bad  = Deploy{Service: "shop", Release: "v2", Began: 3 * time.Hour, Minutes: 25, Extra: "pages.prerender", ExtraMiB: 60}
	mend = Deploy{Service: "shop", Release: "v3", Began: time.Hour, Minutes: 25}
)

func TestARegressionNamesItsFunctionAndOutlastsStartUpData(t *testing.T) {
	r := newRig(t)
	r.Import(good)
	r.Import(bad)
	fired := r.expect(r.look("--external-url=https://profiles.example.com/x"), "regression firing v2")[0]
	Contains(t, fired.Summary, "shop v2 against v1: heap failed", "+60", "Cause: pages.prerender")
	Contains(t, fired.Link, "https://profiles.example.com/x/#view=", "&service=shop&base=v1&new=v2")
	Contains(t, fired.Gate.Outcome, "failed")
	r.expect(r.look())

	r.Import(Deploy{Service: "shop", Release: "v3", Began: 2 * time.Hour, Minutes: 8})
	r.expect(r.look())
	Contains(t, r.ReadFile("metrics.prom"),
		`pprof_diff_gate_outcome{service="shop",release="v3",outcome="undecided"} 1`,
		`pprof_diff_alert_firing{alert="regression",service="shop",release="v2",signal="",function="pages.prerender"} 1`)

	r.Import(mend)
	Contains(t, r.expect(r.look(), "regression resolved v3")[0].Fired.Release, "v2")
	if strings.Contains(r.ReadFile("metrics.prom"), "pprof_diff_alert_firing{") {
		t.Error("a resolved alert is still a series")
	}
}

func TestSignalsAreJudgedAtEqualTraffic(t *testing.T) {
	r := newRig(t)
	r.Import(good)
	r.Import(Deploy{Service: "shop", Release: "v2", Began: 3 * time.Hour, Minutes: 25, Traffic: 3})
	r.expect(r.look())
	Contains(t, r.ReadFile("metrics.prom"), `pprof_diff_signal_failed{service="shop",release="v2",signal="alloc"} 0`)

	r.Import(Deploy{Service: "shop", Release: "v3", Began: time.Hour, Minutes: 25, Traffic: 1.5, Churn: 3})
	r.expect(r.look("--alert-tolerance=alloc=900%"))
	Contains(t, r.expect(r.look(), "signal alloc firing v3")[0].Cause, "api.Render")

	r.OK("accept", "v3", "--service=shop", "--reason=more is rendered")
	Contains(t, r.expect(r.look(), "signal alloc resolved v3")[0].Summary, "more is rendered")
}

func TestARiseJustUnderTheToleranceDoesNotResolve(t *testing.T) {
	r := newRig(t)
	r.Import(good)
	r.Import(bad)
	r.expect(r.look("--alert-tolerance=55%"), "regression firing v2")
	r.expect(r.look("--alert-tolerance=65%"))
	r.expect(r.look("--alert-tolerance=200%"), "regression resolved v2")
}

func TestTheAlertsOfAServiceThatWasShutDownEnd(t *testing.T) {
	r := newRig(t)
	r.Import(good)
	r.Import(bad)
	r.expect(r.look(), "regression firing v2")
	Contains(t, r.expect(r.look("--leak-window=1h"), "regression resolved v2")[0].Summary, "no profile for 1h")
}

func sql(t *testing.T, r *rig, statement string) {
	NeedProgram(t, "sqlite3")
	Output(t, "", "sqlite3", "-cmd", ".timeout 30000", r.DB, statement)
}

func TestAnAlertOfTheFirstFormatIsNotRepeated(t *testing.T) {
	r := newRig(t)
	r.Import(good)
	r.Import(bad)
	sql(t, r, "INSERT INTO alert (key, state) VALUES ('regression' || char(10) || 'shop' || char(10), 'firing v2')")
	r.expect(r.look())
	r.Import(mend)
	r.expect(r.look(), "regression resolved v3")
}

func TestADamagedStoreIsLoggedAndCountedAndKeepsItsMetrics(t *testing.T) {
	r := newRig(t)
	r.Import(good)
	r.Import(bad)
	server := r.Start("serve", "--listen=127.0.0.1:0", "--alert-interval=300ms", "--on-alert=cat >>alerts.jsonl")
	url := server.WaitForOutput(`http://[\d.:]+/`)[0] + "metrics"
	shows := func(series string) {
		Eventually(t, series, func() bool { return strings.Contains(Get(t, url), series) })
	}
	const regressed = `pprof_diff_release_regressed{service="shop",release="v2"} 1`
	shows(regressed)

	sql(t, r, "ALTER TABLE acceptance RENAME TO lost")
	shows(`pprof_diff_assessment_failing{service="shop"} 1`)
	Contains(t, Get(t, url), regressed, `pprof_diff_alert_firing{alert="regression"`)
	if strings.Contains(Get(t, url), `pprof_diff_assessment_errors_total{service="shop"} 0`) {
		t.Error("the error was not counted")
	}
	sql(t, r, "ALTER TABLE lost RENAME TO acceptance")
	shows(`pprof_diff_assessment_failing{service="shop"} 0`)

	log := server.Stop().Stderr
	Contains(t, log, `msg="assessment failed" service=shop`, "acceptance", `msg="assessment recovered"`)
	told, _ := os.ReadFile(r.Path("alerts.jsonl"))
	if strings.Count(log, "assessment failed") != 1 || strings.Count(string(told), "\n") != 1 {
		t.Errorf("something was repeated:\n%s\n%s", log, told)
	}
}

func TestAServiceWithoutHeapProfilesIsNoError(t *testing.T) {
	r := newRig(t)
	for age, release := range map[string]string{"2h": "v1", "1h": "v2"} {
		r.OK("import", r.WriteFile(release+".folded", "main;"+release+" 5\n"), "--service=batch", "--release", release, "--time", age)
	}
	r.expect(r.look())
	Contains(t, r.ReadFile("metrics.prom"), `pprof_diff_assessment_errors_total{service="batch"} 0`)
}
