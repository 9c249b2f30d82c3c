// Good and bad deploys of real Go processes, as a pipeline would ask about them.
package gate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "pprof-diff/tests/e2e/harness"
)

const (
	passed    = 0
	failed    = 1
	undecided = 3
)

// CPU time on a shared machine is no steady signal, so only the test of CPU holds it to a tolerance.
var usualFlags = []string{"--service", "api", "--min-age", "3s", "--tolerance", "cpu=400%"}

type fleet struct {
	*Tool
	t      *testing.T
	binary string
}

func newFleet(t *testing.T) fleet {
	t.Parallel()
	f := fleet{New(t), t, ""}
	for _, source := range []string{"testdata/service.go", filepath.Join(Root(), "examples/go/shop/metrics.go")} {
		text, err := os.ReadFile(source)
		Must(t, err)
		f.WriteFile(filepath.Base(source), string(text))
	}
	f.binary = f.Path("service")
	Output(t, f.Dir, "go", "build", "-o", f.binary, "service.go", "metrics.go")
	return f
}

// start runs one replica. Settings are flags, or NAME=VALUE for its environment.
func (f fleet) start(release string, settings ...string) *Shop {
	command := exec.Command(f.binary, "-release", release)
	for _, setting := range settings {
		if strings.HasPrefix(setting, "-") {
			command.Args = append(command.Args, setting)
		} else {
			command.Env = append(command.Env, setting)
		}
	}
	process := Start(f.t, command)
	address := process.WaitForOutput(`listens on (\S+)\n`)[1]
	return &Shop{Process: process, Address: address, URL: "http://" + address}
}

func (f fleet) startThree(release string, settings ...string) []*Shop {
	return []*Shop{f.start(release, settings...), f.start(release, settings...), f.start(release, settings...)}
}

func (f fleet) collect(replicas []*Shop, flags ...string) *Process {
	arguments := append([]string{"collect", "--gc", "--interval", "300ms", "--timeout", "20s", "--profiles", "heap,goroutine"}, flags...)
	for _, replica := range replicas {
		arguments = append(arguments, "api="+replica.URL)
	}
	return f.Start(arguments...)
}

// run collects some rounds from replicas, and ends them.
func (f fleet) run(rounds string, replicas ...*Shop) {
	if result := f.collect(replicas, "--count", rounds).Wait(); result.Status != 0 {
		f.t.Fatalf("%+v", result)
	}
	for _, replica := range replicas {
		replica.Kill()
	}
}

// gate requires an exit status, and parts of the first five lines. It returns the whole report.
func (f fleet) gate(status int, flags string, parts ...string) string {
	f.t.Helper()
	arguments := append(append([]string{"gate"}, usualFlags...), strings.Fields(flags)...)
	report := f.Expect(status, arguments...).Stdout
	lines := strings.Split(report+"\n\n\n\n\n", "\n")
	for _, part := range parts {
		if !strings.Contains(strings.Join(lines[:5], "\n"), part) {
			f.t.Fatalf("%q is not in the first five lines of:\n%s", part, report)
		}
	}
	return report
}

func TestEverySignalCanFailADeploy(t *testing.T) {
	f := newFleet(t)
	f.run("20", f.startThree("v1")...)
	deploys := []struct{ release, setting, flags, part string }{
		{"cpu", "-hashes=16", "--tolerance cpu=50% --signals cpu", "cpu: CPU time +"},
		{"garbage", "-garbage=192", "", "Cause: main.render"},
		{"goroutines", "-leak-goroutines", "", "Cause: main.awaitReceipt"},
		{"mmap", "-leak-mmap=768", "", "outside"},
	}
	var replicas []*Shop
	for _, deploy := range deploys {
		replicas = append(replicas, f.start(deploy.release, deploy.setting), f.start(deploy.release, deploy.setting))
	}
	f.run("20", replicas...)
	for _, deploy := range deploys {
		f.gate(failed, "v1 "+deploy.release+" --learn off "+deploy.flags, "FAILED: api, v1 → "+deploy.release, deploy.part)
	}
	Contains(t, f.OK("check", "v1", "garbage", "--learn", "off"), "'pprof-diff gate' fails these sides on alloc")
}

// The collector runs by itself here, so that garbage piles up as GOGC allows.
func TestAHigherGOGCFailsOnRSS(t *testing.T) {
	f := newFleet(t)
	replicas := append(f.startThree("v1", "-garbage=2048"), f.startThree("v2", "-garbage=2048", "GOGC=400")...)
	f.collect(replicas, "--gc=false", "--count", "25").Wait()
	f.gate(failed, "v1 v2 --signals memory", "memory: RSS +", "garbage")
	if report := f.OK("diff", "v1", "v2"); strings.Contains(report, "REGRESSED") {
		t.Errorf("the collector's goal was taken for the live heap:\n%s", report)
	}
}

func TestALargerHeapUnderGOMEMLIMITFails(t *testing.T) {
	f := newFleet(t)
	f.run("20", f.start("v1", "-cache=32", "GOMEMLIMIT=64MiB"), f.start("v2", "-cache=48", "GOMEMLIMIT=64MiB"))
	f.gate(failed, "v1 v2", "Cause: main.fillCache")
}

func TestALargerCacheDoesNotPassWhileItFills(t *testing.T) {
	f := newFleet(t)
	f.run("30", f.startThree("v1", "-fill=1s")...)
	replicas := f.startThree("v2", "-cache=48", "-fill=9s")
	f.collect(replicas, "--count", "6").Wait()
	if result := f.Run(append([]string{"gate", "--min-age", "8s"}, usualFlags[:2]...)...); result.Status == passed {
		t.Fatalf("it passed on start-up:\n%s", result.Stdout)
	}
	f.collect(replicas)
	f.gate(failed, "--min-age 8s --wait 80s", "Cause: main.fillCache")
}

func TestARollingDeployAndARollback(t *testing.T) {
	f := newFleet(t)
	replicas := f.startThree("v1")
	f.collect(replicas)
	roll := func(release string, settings ...string) {
		time.Sleep(5 * time.Second)
		for i, old := range replicas {
			old.Kill()
			replicas[i] = f.start(release, append(settings, "-listen="+old.Address)...)
			time.Sleep(700 * time.Millisecond)
		}
	}
	f.gate(undecided, "--expect v2", "waiting for v2")
	roll("v2")
	f.gate(passed, "--expect v2 --wait 80s --must-see 100%", "PASSED: api, v1 → v2")
	roll("v3", "-cache=40")
	f.gate(failed, "--expect v3 --wait 80s", "FAILED: api, v2 → v3", "Cause: main.fillCache")
	roll("v2")
	f.gate(passed, "--expect v2 --wait 80s --must-see 100%", "PASSED: api, v3 → v2")
	f.gate(undecided, "--expect v4", "waiting for v4")
	roll("v4", "-cache=40")
	f.gate(failed, "--expect v4 --wait 80s", "FAILED: api, v2 → v4")
	f.OK("accept", "v4", "--reason", "the larger cache")
	f.gate(passed, "--expect v4 --wait 80s --must-see 100%", "the larger cache")
}

func TestCanaries(t *testing.T) {
	f := newFleet(t)
	const sides = `{track="stable"} {track="canary"} `
	var jobs string
	track := func(name string, addresses ...string) string {
		return "  - targets: [" + strings.Join(addresses, ", ") + "]\n    labels: {track: " + name + "}\n"
	}
	jobs = "scrape_configs:\n- job_name: api\n  scrape_interval: 300ms\n  static_configs:\n" +
		track("stable", f.start("v1").Address, f.start("v1").Address)
	try := func(address string) *Process {
		return f.collect(nil, "--config", f.WriteFile("jobs.yaml", jobs+track("canary", address)))
	}

	collector := try(f.start("v2", "-cache=40").Address)
	f.gate(failed, sides+"--expect v2 --wait 80s", "v1 → v2", "Cause: main.fillCache")
	collector.Stop()
	collector = try(f.start("v3").Address)
	f.gate(passed, sides+"--expect v3 --wait 80s --must-see 100%", "v1 → v3")
	collector.Stop()

	// The next canary never answers, so the one before it must not pass in its place.
	try(FreeAddress(t))
	Eventually(t, "a failed scrape", func() bool { return strings.Contains(f.OK("status"), "FAILING") })
	f.gate(undecided, sides+"--must-see 100%", "has never answered")
	f.gate(undecided, sides+"--expect v4", "waiting for v4")
}
