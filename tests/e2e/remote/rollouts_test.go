package remote

// Neither controller can be had as a program, so these tests send what the shipped files make them
// send.

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "pprof-diff/tests/e2e/harness"
)

// shipped returns the first group of each match in a file of deploy/rollouts.
func shipped(t *testing.T, name, pattern string) (found []string) {
	content, err := os.ReadFile(filepath.Join(Root(), "deploy", "rollouts", name))
	Must(t, err)
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(content), -1) {
		found = append(found, match[1])
	}
	return found
}

func running(service, release, label string, minutes int, extraMiB int64) Deploy {
	return Deploy{Service: service, Release: release, Label: label, Minutes: minutes,
		Began: time.Duration(minutes)*time.Minute - 30*time.Second, Extra: "pages.prerender", ExtraMiB: extraMiB}
}

func TestArgoRolloutsGetsThreeOutcomesAndNoError(t *testing.T) {
	s := newSite(t)
	expect := func(canary, wanted string) {
		t.Helper()
		url := strings.NewReplacer("{{args.server}}", s.url, "{{args.service}}", "shop",
			"{{args.stable-hash}}", "aaa", "{{args.canary-hash}}", canary).Replace(shipped(t, "argo.yaml", `url: "(.+)"`)[0])
		status, body := call(t, "GET", url, "reader", "")
		var document map[string]any
		Decode(t, body, &document)
		if status != 200 || document[shipped(t, "argo.yaml", `jsonPath: "\{\$\.(\w+)\}"`)[0]] != wanted {
			t.Fatalf("%s: wanted %s, got %d %s", canary, wanted, status, body)
		}
	}
	success := shipped(t, "argo.yaml", `successCondition: result == "(\w+)"`)[0]
	failure := shipped(t, "argo.yaml", `failureCondition: result == "(\w+)"`)[0]
	s.host.Import(running("other", "v1", "pod_template_hash=zzz", 2, 0))
	if status, body := call(t, "GET", s.url+"/api/v1/gate?service=shop", "reader", ""); status != 404 {
		t.Errorf("a service that was never collected: %d %s", status, body)
	}
	s.host.Import(running("shop", "v1", "pod_template_hash=aaa", 60, 0))
	expect("bbb", "undecided")
	s.host.Import(running("shop", "v2", "pod_template_hash=bbb", 25, 0))
	expect("bbb", success)
	expect("ccc", "undecided")
	s.host.Import(running("shop", "v3", "pod_template_hash=ccc", 24, 60))
	expect("ccc", failure)
	s.host.Import(running("shop", "v4", "pod_template_hash=ddd", 3, 0))
	expect("ddd", "undecided")
	// A change of configuration alone is a rollout too, with the same release on both sides.
	s.host.Import(running("shop", "v1", "pod_template_hash=eee", 23, 60))
	expect("eee", failure)
}

func TestFlaggersHooksAnswerForOneOutcomeEach(t *testing.T) {
	s := newSite(t)
	types, urls := shipped(t, "flagger.yaml", `type: (\S+)`), shipped(t, "flagger.yaml", `url: (\S+)`)
	extra := map[string]string{}
	expect := func(checksum, wanted string) {
		t.Helper()
		succeeded := ""
		for i, fields := range shipped(t, "flagger.yaml", `metadata: \{(.+)\}`) {
			metadata := map[string]string{}
			for _, field := range strings.Split(fields, ", ") {
				key, value, _ := strings.Cut(field, ": ")
				metadata[key] = value
			}
			for key, value := range extra {
				metadata[key] = value
			}
			body, _ := json.Marshal(map[string]any{"name": "shop", "namespace": "prod", "checksum": checksum, "metadata": metadata})
			url := strings.NewReplacer("TOKEN", "reader", "pprof-diff.pprof-diff.svc:4040", strings.TrimPrefix(s.url, "http://")).Replace(urls[i])
			if status, _ := call(t, "POST", url, "", string(body)); status <= 202 {
				succeeded += types[i]
			}
		}
		if succeeded != wanted {
			t.Fatalf("%q succeeded, not %q\n%s", succeeded, wanted, s.server.Stderr())
		}
	}
	s.host.Import(running("shop-primary", "v1", "", 60, 0))
	expect("1", "")
	s.host.Import(running("shop", "v2", "", 25, 60))
	expect("1", "rollback")
	Contains(t, s.server.Stderr(), "canary=prod/shop", "cause=pages.prerender")
	extra["tolerance"] = "heap=90% alloc=90%"
	expect("1", "confirm-promotion")

	// The next canary inherits neither the pass nor the failure.
	expect("2", "")
	delete(extra, "tolerance")
	expect("2", "")
	next := running("shop", "v3", "", 20, 0)
	next.Began -= time.Minute
	s.host.Import(next)
	expect("2", "confirm-promotion")

	extra["tolerence"] = "1%"
	expect("2", "")
	Contains(t, s.server.Stderr(), "did you mean --tolerance")
}
