package alerts

import (
	"os"
	"strings"
	"testing"
	"time"

	. "pprof-diff/tests/e2e/harness"
)

func TestAKilledProcessIsADeathAndADeployIsNone(t *testing.T) {
	r, shop := newRig(t), StartShop(t, "release-1.3")
	scrape := func() { r.OK("collect", "shop="+shop.URL, "--gc", "--count=3", "--interval=100ms", "--timeout=30s") }
	replace := func(release string) {
		shop.Kill()
		time.Sleep(3 * time.Second) // start times that are closer count as one
		shop = StartShop(t, release, "-listen", shop.Address)
		scrape()
	}
	scrape()
	replace("release-1.4")
	r.expect(r.look("--alert-signals=mutex"))

	replace("release-1.4")
	alerts := r.look("--alert-signals=mutex")
	if len(alerts) != 1 || alerts[0].Alert+" "+alerts[0].State != "death firing" {
		t.Fatalf("%+v", alerts)
	}
	Contains(t, alerts[0].Summary, shop.Address+" died at", "restarted with the same release")
	told, _ := os.ReadFile(r.Path("alerts.jsonl"))
	Contains(t, strings.ReplaceAll(string(told), " ", ""), `"deaths":[{`)

	replace("release-1.4")
	r.expect(r.look("--alert-signals=mutex"))
}

func TestADeathNamesWhatGrewAndEndsAfterAnHour(t *testing.T) {
	r := newRig(t)
	start := time.Now().Add(-130 * time.Minute)
	for minute := int64(0); minute < 130; minute++ {
		age, samples := minute, []Sample{InUse("main.main;cache.Put:40", 100*1024, 1024)}
		if minute >= 60 {
			age = minute - 60
		} else if age > 45 {
			samples = append(samples, InUse("main.main;audit.Record:9", (age-45)*20*1024, 1024))
		}
		samples[0].Values[0] += age * 100
		samples[0].Values[1] += age * 100 * 1024
		taken := start.Add(time.Duration(minute) * time.Minute)
		r.WriteProfile("pod/"+taken.Format("20060102-1504")+".pb.gz", Heap(samples...).At(taken))
	}
	r.OK("import", "pod", "--service=shop", "--release=v1")
	fired := r.expect(r.look("--alert-signals=heap", "--alert-interval=1h", "--external-url=https://example.com"), "death firing v1")[0]
	Contains(t, fired.Link, "https://example.com/#view=deaths&service=shop")
	Contains(t, fired.Cause, "audit.Record")
	Contains(t, fired.Summary, "audit.Record")
	Contains(t, r.expect(r.look("--alert-signals=heap"), "death resolved")[0].Summary, "no process has died for 1h")
}
