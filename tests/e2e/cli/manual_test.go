// The manual stays true: its commands and samples run, on a store and files that have the names
// which it uses.
package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

var (
	shownCommand = regexp.MustCompile(`(?m)^(?:\$ |sudo (?:-u pprof-diff )?)?(pprof-diff .+)`)
	synopsis     = regexp.MustCompile(`\[flags\]|\b(NAME|FILE|PATH|SIDE|URL)\b`)
	systemPath   = regexp.MustCompile(` /(backups|etc|tmp|var)/`)
	collects     = regexp.MustCompile(`^pprof-diff (collect|serve) .*(--config|:6060)`)
	// These run until they are stopped, name a server, need a profiled binary or ask a question.
	cannotRun = regexp.MustCompile(`^pprof-diff (collect|serve|view|db (delete|ship))\b|://|:\d|\$url|--binary|--token-file`)
)

// manualWorld has the releases, labels, functions and files that the manual speaks of.
func manualWorld(t *testing.T) *harness.Tool {
	tool := harness.New(t)
	heap := func(pages int64, minute int) harness.Profile {
		return harness.Heap(harness.InUse("main.main;main.prerenderPages:30", pages, 1<<20),
			harness.InUse("net/http.serve;cache.(*Store).Put:9", int64(100+minute), 64))
	}
	cpu := harness.Profile{SampleTypes: []string{"cpu/nanoseconds"}, Duration: time.Second,
		Samples: []harness.Sample{{Stack: "main.main;main.hash", Values: []int64{5e8}}}}
	goroutines := harness.Profile{SampleTypes: []string{"goroutine/count"},
		Samples: []harness.Sample{{Stack: "main.main", Values: []int64{1}}}}

	for _, release := range []struct {
		name, track string
		age         time.Duration
		pages       int64
	}{
		{"release-1.3", "old", 25 * time.Hour, 10},
		{"release-1.4", "stable", 90 * time.Minute, 10},
		{"release-1.5", "canary", 45 * time.Minute, 40},
	} {
		start := time.Now().Add(-release.age)
		for minute := 0; minute < 30; minute++ {
			for i, profile := range []harness.Profile{cpu, goroutines, heap(release.pages, minute)} {
				tool.WriteProfile(fmt.Sprintf("%s.d/%d-%d.pb.gz", release.name, minute, i),
					profile.At(start.Add(time.Duration(60*minute+i)*time.Second)))
			}
			tool.WriteFile(fmt.Sprintf("%s.d/%d-2.metrics", release.name, minute),
				fmt.Sprintf("process_resident_memory_bytes %d\n", release.pages<<21))
		}
		tool.OK("import", release.name+".d", "--service", "api", "--release", release.name,
			"--label", "track="+release.track, "--instance", "api-7d9f")
	}

	for _, name := range strings.Fields("before.pb.gz before.prof old.data heap.pb.gz heaps/v1.4/1 mem.prof") {
		tool.WriteProfile(name, heap(10, 0))
	}
	for _, name := range strings.Fields("after.pb.gz after.prof new.data") {
		tool.WriteProfile(name, heap(40, 0))
	}
	tool.WriteProfile("cpu.pb.gz", cpu)
	for _, name := range strings.Fields("config.yaml etc/pprof-diff/config.yaml fleet.yaml parca.yaml targets.yml") {
		tool.WriteFile(name, readFile(t, "deploy/config.yaml"))
	}
	for _, name := range strings.Fields("old/api/v1/heap-20240301T120000.txt old/api/v1/pod-20240301T130000.txt nodes/1/heap.pprof") {
		tool.WriteProfile(name, heap(10, 0))
	}
	harness.Output(t, tool.Dir, "sh", "-ec", `zip -qr debug.zip nodes
		tar czf before.tar.gz before.pb.gz
		tar czf after.tar.gz after.pb.gz
		tar czf vault-debug.tar.gz release-1.5.d`)
	tool.WriteFile("token", "secret")
	tool.WriteFile("slack-url", "http://127.0.0.1:1/hook")
	harness.Must(t, os.Mkdir(tool.Path("backups"), 0o755))
	tool.OK("top", "mem.prof", "--json", "base.json")
	return tool
}

// runLine runs a line of the manual in the scratch directory, with more flags for pprof-diff.
func runLine(t *testing.T, tool *harness.Tool, line, moreFlags string) harness.Result {
	script := `pprof-diff() { "$0" "$@" ` + moreFlags + "; }\n" + systemPath.ReplaceAllString(line, " $1/")
	shell := exec.Command("bash", "-o", "pipefail", "-c", script, tool.Program)
	shell.Dir, shell.Env = tool.Dir, append([]string{"url=clickhouse://127.0.0.1"}, tool.Env...)
	return harness.Start(t, shell).Wait()
}

// commandsOf finds the commands in a page's code blocks, and in the code within its sentences.
func commandsOf(page page) (lines []string) {
	code := page.spans()
	for _, block := range page.blocks {
		code = append(code, strings.ReplaceAll(block.text, "\\\n", ""))
	}
	for _, match := range shownCommand.FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
		if !synopsis.MatchString(match[1]) {
			lines = append(lines, match[1])
		}
	}
	return lines
}

// No sample address is contacted: --check-config opens no connection, and --help only reads the
// flags before it.
func TestTheManualsCommandsRun(t *testing.T) {
	tool := manualWorld(t)
	store := tool.ReadFile("history.db")
	runCount := 0
	for _, page := range manual(t) {
		for _, line := range commandsOf(page) {
			moreFlags := ""
			switch {
			case collects.MatchString(line):
				moreFlags = "--check-config"
			case cannotRun.MatchString(line):
				moreFlags = "--help"
			case strings.Contains(line, " --wait "):
				moreFlags = "--wait 0s"
				runCount++
			default:
				runCount++
			}
			tool.WriteFile("history.db", store)
			if strings.Contains(line, " --undo") {
				tool.OK("accept", "release-1.5", "--reason=to be undone")
			}
			result := runLine(t, tool, line, moreFlags)
			isAnswer := result.Status == 0 || result.Status == 1 && strings.HasPrefix(line, "pprof-diff check") ||
				result.Status%2 == 1 && strings.HasPrefix(line, "pprof-diff gate")
			if !isAnswer || strings.Contains(line, "| jq") && result.Stdout == "" {
				t.Errorf("%s: %s: %+v", page.name, line, result)
			}
		}
	}
	if runCount < 70 {
		t.Errorf("ran only %d commands", runCount)
	}
}

func TestTheManualsRequestsAreAnswered(t *testing.T) {
	tool := manualWorld(t)
	url := tool.Start("serve", "--listen", "127.0.0.1:0").WaitForOutput(`url=(http\S+/)\s`)[1]
	request := regexp.MustCompile(`(?m)^curl (.*)'localhost:4040/(.*)`)
	requests := request.FindAllStringSubmatch(readFile(t, "docs/server.md"), -1)
	if len(requests) == 0 {
		t.Fatal("found no request")
	}
	for _, match := range requests {
		if result := runLine(t, tool, "curl -sS --fail "+match[1]+"'"+url+match[2], ""); result.Status != 0 {
			t.Errorf("%s: %s", match[0], result.Stderr)
		}
	}
}

// A sample is a whole file, a list of jobs, or some keys of one job, which may be alternatives.
func TestTheManualsConfigurationsAreValid(t *testing.T) {
	tool := harness.New(t)
	tool.WriteFile("secret", "of the sample for OAuth 2")
	ofKubernetes := regexp.MustCompile(`^(annotations|args|strategy):`)
	topEntry := regexp.MustCompile(`(?m)^[^#\s].*\n(?: .*\n)*`)
	for _, text := range topEntry.FindAllString(strings.Join(samples(t, "yaml"), ""), -1) {
		switch {
		case ofKubernetes.MatchString(text):
			continue
		case strings.HasPrefix(text, "- "):
			text = "scrape_configs:\n" + text
		case !strings.HasPrefix(text, "scrape_configs:"):
			text = "scrape_configs:\n- job_name: sample\n  " + strings.ReplaceAll(text, "\n", "\n  ")
		}
		if result := tool.Run("collect", "--check-config", "--config", tool.WriteFile("sample.yaml", text)); result.Status != 0 {
			t.Errorf("%s\n%s", text, result.Stderr)
		}
	}
}

func TestTheManualsQueriesGiveRows(t *testing.T) {
	tool := manualWorld(t)
	for _, query := range samples(t, "sql") {
		if harness.Output(t, "", "sqlite3", "-init", os.DevNull, "-readonly", tool.DB, query) == "" {
			t.Errorf("no rows from:\n%s", query)
		}
	}
}

func TestTheManualsProgramsCompile(t *testing.T) {
	for _, program := range samples(t, "c") {
		harness.Output(t, harness.Root(), "cc", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-Ilibrary",
			harness.New(t).WriteFile("main.c", program))
	}
}

func TestTheManualNamesEveryJSONField(t *testing.T) {
	tool := manualWorld(t)
	named := map[string]bool{}
	for _, word := range regexp.MustCompile(`\w+`).FindAllString(strings.Join(readPage(t, "docs/json.md").spans(), " "), -1) {
		named[word] = true
	}
	field := regexp.MustCompile(`"(\w+)":`)
	for _, command := range []string{"gate", "check --max-growth 1%", "diff --by stack --stacks", "diff --compute ratio",
		"top", "history --function prerender", "leaks --limit 2GiB", "why prerender", "postmortem", "fleet --since 2020-01-01",
		"source prerender previous current", "list releases", "list snapshots", "status"} {
		result := tool.Run(strings.Fields(command + " --format json")...)
		harness.Contains(t, result.Stdout+result.Stderr, `"version":`)
		for _, match := range field.FindAllStringSubmatch(result.Stdout, -1) {
			if !named[match[1]] {
				t.Errorf("docs/json.md lacks the field %s of %s", match[1], command)
				named[match[1]] = true
			}
		}
	}
}
