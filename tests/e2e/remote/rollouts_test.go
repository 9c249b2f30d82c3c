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
	return Deploy{Service: service, Release: release, Label: "namespace=prod " + label, Minutes: minutes,
		Began: time.Duration(minutes)*time.Minute - 30*time.Second, Extra: "pages.prerender", ExtraMiB: extraMiB}
}

func inStaging(d Deploy) Deploy {
	d.Label = strings.Replace(d.Label, "prod", "staging", 1)
	return d
}

// later dates a deploy ahead, so that its last profiles follow a question without a wait.
func later(d Deploy, minutes time.Duration) Deploy {
	d.Began -= minutes * time.Minute
	return d
}

func TestArgoRolloutsGetsThreeOutcomesAndNoError(t *testing.T) {
	s := newSite(t)
	expect := func(canary, wanted string) {
		t.Helper()
		url := strings.NewReplacer("{{args.server}}", s.url, "{{args.service}}", "shop", "{{args.namespace}}", "prod",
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
	// One template has one hash in every namespace.
	s.host.Import(inStaging(running("shop", "v2", "pod_template_hash=bbb", 40, 0)))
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

// askHooks calls both of Flagger's hooks, and requires that only the wanted one succeeds.
func (s *site) askHooks(checksum, wanted string, extra ...string) {
	t := s.t
	t.Helper()
	succeeded := ""
	for i, url := range shipped(t, "flagger.yaml", `url: (\S+)`) {
		metadata := map[string]string{"min-age": "2m",
			"base": shipped(t, "flagger.yaml", `base: (\S+)`)[i], "new": shipped(t, "flagger.yaml", `new: (\S+)`)[i]}
		for j := 0; j < len(extra); j += 2 {
			metadata[extra[j]] = extra[j+1]
		}
		body, _ := json.Marshal(map[string]any{"name": "shop", "namespace": "prod", "checksum": checksum, "metadata": metadata})
		url = strings.NewReplacer("TOKEN", "reader", "pprof-diff.pprof-diff.svc:4040", strings.TrimPrefix(s.url, "http://")).Replace(url)
		if status, _ := call(t, "POST", url, "", string(body)); status <= 202 {
			succeeded += shipped(t, "flagger.yaml", `type: (\S+)`)[i]
		}
	}
	if succeeded != wanted {
		t.Fatalf("%q succeeded, not %q\n%s", succeeded, wanted, s.server.Stderr())
	}
}

func TestFlaggersHooksAnswerForOneOutcomeEach(t *testing.T) {
	s := newSite(t)
	s.host.Import(running("shop-primary", "v1", "", 60, 0))
	s.askHooks("1", "")
	s.host.Import(later(inStaging(running("shop", "v2", "", 40, 0)), 4))
	s.askHooks("1", "")
	s.host.Import(later(running("shop", "v2", "", 25, 60), 4))
	s.askHooks("1", "rollback")
	Contains(t, s.server.Stderr(), "canary=prod/shop", "cause=pages.prerender")
	s.askHooks("1", "confirm-promotion", "tolerance", "heap=90% alloc=90%")
	s.askHooks("1", "", "tolerence", "1%")
	Contains(t, s.server.Stderr(), "did you mean --tolerance")
}

func TestACanaryInheritsNoFailure(t *testing.T) {
	s := newSite(t)
	s.host.Import(running("shop-primary", "v1", "", 60, 0))
	s.host.Import(running("shop", "v2", "", 25, 60))
	s.askHooks("", "rollback")
	s.askHooks("2", "")
}

func TestACanaryInheritsNoPass(t *testing.T) {
	s := newSite(t)
	s.host.Import(running("shop-primary", "v1", "", 60, 0))
	// The pods of the last canary are still scraped while they shut down.
	s.host.Import(later(running("shop", "v2", "", 25, 0), 1))
	s.askHooks("", "confirm-promotion")
	s.askHooks("2", "") // as after a restart, the server has not heard of the last one
	s.askHooks("3", "")
	s.host.Import(later(running("shop", "v3", "", 20, 0), 4))
	s.askHooks("3", "confirm-promotion")
}

func TestStagingDoesNotAnswerForProduction(t *testing.T) {
	s := newSite(t)
	s.host.Import(running("shop", "v1", "", 60, 0))
	s.host.Import(inStaging(running("shop", "v1", "", 59, 0)))
	s.host.Import(inStaging(running("shop", "v2", "", 30, 0)))
	Contains(t, s.client.Expect(3, "gate", "--expect=v2").Stdout, "in the namespace prod")
	s.client.OK("gate", "--expect=v2", "previous{namespace=staging}", "current{namespace=staging}")
	s.host.Import(running("shop", "v2", "", 20, 0))
	s.client.OK("gate", "--expect=v2")
}

func TestAnAcceptanceDoesNotCoverALaterChangeOfConfiguration(t *testing.T) {
	s := newSite(t)
	gate := []string{"gate", "{hash=aaa}", "{hash=bbb}"}
	s.host.Import(running("shop", "v1", "hash=aaa", 60, 0))
	s.host.OK("accept", "v1", "--reason=a cache")
	NeedProgram(t, "sqlite3")
	Output(t, "", "sqlite3", "-cmd", ".timeout 10000", s.host.DB, "UPDATE acceptance SET time_unix_ns = time_unix_ns - 3000000000000")
	s.host.Import(running("shop", "v1", "hash=bbb", 25, 60))
	s.client.Expect(1, gate...)
	s.host.OK("accept", "v1", "--reason=a larger one")
	s.client.OK(gate...)
}
