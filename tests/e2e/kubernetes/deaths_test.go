package kubernetes

// No kubelet runs, so these tests write each pod's status as it would.

import (
	"fmt"
	"path"
	"reflect"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

type death struct {
	Instance, Release, Cause string
	Time                     time.Time
	ExitCode                 int `json:"exit_code"`
	Restarts                 int
	Limit                    float64
	LimitSource              string `json:"limit_source"`
	Snapshot                 int64
}

func (n namespace) deaths() []death {
	var postmortem struct{ Deaths []death }
	n.JSON(&postmortem, "postmortem")
	return postmortem.Deaths
}

func (n namespace) setStatus(pod, members string) {
	n.api.Request("PATCH", n.pod(pod)+"/status", mergePatch, `{"status": {`+members+`}}`)
}

func terminated(reason string, exitCode int, at time.Time) string {
	return fmt.Sprintf(`{"terminated": {"reason": %q, "exitCode": %d, "finishedAt": %q}}`,
		reason, exitCode, at.Format(time.RFC3339))
}

// nextSecond waits for it, since Kubernetes keeps only whole seconds.
func nextSecond() time.Time {
	next := time.Now().UTC().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(next))
	return next
}

func testOutOfMemory(t *testing.T, n namespace) {
	shop := harness.StartShop(t, "release-1.4", "-rate=0", "-build-info=false")
	n.run("shop", portOf(shop), `"labels": {"app": "shop"}`, `"containers": [
		{"name": "istio-proxy", "image": "proxyv2:1", "resources": {"limits": {"memory": "1Gi"}}},
		{"name": "app", "image": "shop:1.4", "resources": {"limits": {"memory": "0.5Gi"}}}]`)
	const statuses = `"containerStatuses": [{"name": "app", "restartCount": %d, %s},
		{"name": "istio-proxy", "restartCount": 9, "lastState": %s}]`
	sidecar := terminated("OOMKilled", 137, nextSecond())
	n.setStatus("shop", fmt.Sprintf(statuses, 0, `"state": {"running": {}}`, sidecar))
	for i := 0; i < 36; i++ {
		harness.Get(t, shop.URL+"/export")
		n.OK(append(collect, "--once", "--gc")...)
	}
	var leaks struct {
		Limit       float64
		LimitSource string  `json:"limit_source"`
		SecondsLeft float64 `json:"seconds_left"`
	}
	if n.JSON(&leaks, "leaks"); leaks.Limit != 512<<20 || leaks.LimitSource != "container" || leaks.SecondsLeft <= 0 {
		t.Errorf("leaks gives %+v", leaks)
	}
	if found := n.deaths(); len(found) != 0 {
		t.Errorf("the sidecar's end gives %+v", found)
	}

	// The kubelet shows the same end twice: as the state, and after the restart as the last state.
	shop.Kill()
	killed := nextSecond()
	end := terminated("OOMKilled", 137, killed)
	n.setStatus("shop", fmt.Sprintf(statuses, 0, `"state": `+end, sidecar))
	n.Expect(1, append(collect, "--once")...)
	nextSecond()
	harness.StartShop(t, "release-1.4", "-rate=0", "-build-info=false", "-listen", shop.Address)
	n.setStatus("shop", fmt.Sprintf(statuses, 1, `"state": {"running": {}}, "lastState": `+end, sidecar))
	n.OK(append(collect, "--count=2")...)

	wanted := death{n.name + "/shop", "1.4", "oom", killed, 137, 1, 512 << 20, "container", 36}
	if found := n.deaths(); len(found) != 1 || found[0] != wanted {
		t.Errorf("got %+v, want %+v", found, wanted)
	}
	harness.Contains(t, n.OK("postmortem"), "OOMKilled", "main.(*exporter).serve")
}

// These pods leave discovery by the same change that tells how they ended. One collector watches
// that, and another runs only before and after, as from cron.
func testPodsThatEnd(t *testing.T, n namespace) {
	shop, cron := harness.StartShop(t, "release-1.4", "-rate=0", "-build-info=false"), n
	cron.Tool = harness.New(t)
	cron.WriteFile("config.yaml", n.ReadFile("config.yaml"))
	names := []string{"job", "finished", "evicted", "deleted"}
	for _, name := range names {
		n.run(name, portOf(shop), fmt.Sprintf(`"labels": {"app": %q}`, name),
			`"restartPolicy": "Never", "containers": [{"name": "app", "image": "app:1"}]`)
	}
	cron.OK(append(collect, "--once")...)
	collector := n.Start(collect...)
	harness.Eventually(t, "each pod's snapshot", func() bool { return len(latest(t, n.Tool)) == len(names) })
	shop.Kill()
	now := nextSecond()

	const ended = `"phase": %q, "containerStatuses": [{"name": "app", "state": %s}]`
	n.api.Request("DELETE", n.pod("deleted")+"?gracePeriodSeconds=0", "application/json", "")
	n.setStatus("finished", fmt.Sprintf(ended, "Succeeded", terminated("Completed", 0, now)))
	n.setStatus("evicted", fmt.Sprintf(ended+`, "reason": "Evicted", "podIP": null, "podIPs": null,
		"conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": %q}]`, "Failed",
		`{"terminated": {"reason": "ContainerStatusUnknown", "exitCode": 137}}`, now.Format(time.RFC3339)))
	n.setStatus("job", fmt.Sprintf(ended, "Failed", terminated("OOMKilled", 137, now)))
	collector.WaitForOutput(`targets changed.*targets=[1-4](?s:.*)targets changed.*targets=0`)
	collector.Stop()
	cron.Expect(1, append(collect, "--once")...) // no target is left

	for name, seen := range map[string]namespace{"watching": n, "from cron": cron} {
		causes := map[string]string{}
		for _, found := range seen.deaths() {
			causes[path.Base(found.Instance)] += fmt.Sprint(found.Cause, " of release ", found.Release)
		}
		if !reflect.DeepEqual(causes, map[string]string{"job": "oom of release 1", "evicted": "evicted of release 1"}) {
			t.Errorf("%s, the deaths are %v", name, causes)
		}
	}
}
