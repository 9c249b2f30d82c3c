// Package remote tests those who ask a server: the command line, and the controllers of rollouts.
package remote

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	. "pprof-diff/tests/e2e/harness"
)

var (
	stable = Deploy{Service: "shop", Release: "v1", Began: 50 * time.Minute, Minutes: 25}
	worse  = Deploy{Service: "shop", Release: "v2", Began: 25 * time.Minute, Minutes: 25, Extra: "pages.prerender", ExtraMiB: 60}
)

// A site is a server with both tokens, and a client without a store that holds them too.
type site struct {
	t            *testing.T
	host, client *Tool
	server       *Process
	url          string
}

func newSite(t *testing.T, flags ...string) *site {
	s := &site{t: t, host: New(t), client: New(t), url: "http://" + FreeAddress(t)}
	for _, tool := range []*Tool{s.host, s.client} {
		tool.WriteFile("token", "\ufeffreader\r\n")
		tool.WriteFile("write-token", "writer\n")
	}
	s.client.Env = append(s.client.Env, "PPROF_DIFF_SERVER="+s.url, "PPROF_DIFF_TOKEN_FILE=token")
	s.start(flags...)
	return s
}

func (s *site) start(flags ...string) {
	s.server = s.host.Start(append([]string{"serve", "--listen", strings.TrimPrefix(s.url, "http://"),
		"--token-file=token", "--write-token-file=write-token"}, flags...)...)
	s.server.WaitForOutput(s.url)
}

func call(t *testing.T, method, url, token, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	Must(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	Must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	Must(t, err)
	return response.StatusCode, string(answer)
}

func TestEveryReportIsTheSameThroughAServer(t *testing.T) {
	s := newSite(t)
	s.host.Import(stable)
	s.host.Import(worse)
	for _, line := range []string{
		"diff", "diff v1 v2 --by package --all --focus pages|cache", "diff v2", "diff --compare v1 v2 --format csv",
		"diff --format flamegraph", "v1 v2", "check", "check v2", "check --max-growth 90% --format markdown",
		"check --leaks", "gate", "gate --tolerance heap=90% --tolerance alloc=90%", "gate --expect v3",
		"history", "leaks", "why pages.prerender", "top v1 --top 1", "source prerender", "export v2",
		"list releases", "list snapshots v1 --last 2", "diff --json -",
		"memory", "memory v1 --format csv", "postmortem", "postmortem --format json", "fleet --format csv",
		"diff v1 v9", "top --metric nothing", "diff --focus (", "list nothing",
	} {
		here, there := s.host.Run(strings.Fields(line)...), s.client.Run(strings.Fields(line)...)
		if here != there {
			t.Errorf("%s:\n%+v\nbut through the server:\n%+v", line, here, there)
		}
	}
	Contains(t, s.client.OK("status"), "history.db")

	files := []string{"--json=a.json", "--html=a.html", "--save-profile=a.pb.gz", "-o", "a.md"}
	for _, command := range []string{"diff", "top"} {
		s.host.OK(append([]string{command}, files...)...)
		s.client.OK(append([]string{command}, files...)...)
		for _, name := range []string{"a.json", "a.html", "a.pb.gz", "a.md"} {
			if s.host.ReadFile(name) != s.client.ReadFile(name) {
				t.Errorf("%s: %s differs", command, name)
			}
		}
	}

	// The saved side is a file like any other, and files need no server.
	Contains(t, s.client.Expect(2, "diff", "a.json").Stderr, "a.json is a file", "top SIDE --json")
	Contains(t, s.client.Expect(2, "source", "x", "--source-path=.").Stderr, "--source-path")
	s.server.Stop()
	s.client.OK("diff", "a.json", "a.pb.gz")
	s.client.OK("top", "--db", s.host.DB)
	Contains(t, s.client.Expect(2, "gate", "--wait=1h").Stderr, s.url, "cannot connect")
}

func TestAWaitingGateOutlastsARestartOfTheServer(t *testing.T) {
	s := newSite(t)
	s.host.Import(stable)
	gate := s.client.Start("gate", "--expect=v2", "--wait=3m")
	gate.WaitForOutput("waiting for v2")
	s.server.Stop()
	s.host.Import(worse)
	time.Sleep(2 * time.Second) // longer than the gate pauses
	s.start()
	if result := gate.Wait(); result.Status != 1 || !strings.Contains(result.Stdout, "pages.prerender") {
		t.Fatalf("%+v", result)
	}
}

func TestOnlyTheWriteTokenMarksAndAccepts(t *testing.T) {
	s := newSite(t)
	s.host.Import(stable)
	s.host.Import(worse)
	accept := []string{"accept", "v2", "--reason", "pages & more = 100%"}
	Contains(t, s.client.Expect(2, accept...).Stderr, "--write-token-file")
	Contains(t, s.client.Expect(2, "mark", "v3").Stderr, "--write-token-file")
	s.client.Expect(1, "gate")

	s.client.Env = append(s.client.Env, "PPROF_DIFF_TOKEN_FILE=write-token")
	Contains(t, s.client.OK(accept...), "Accepted the rises of shop@v2")
	Contains(t, s.client.OK("gate"), "pages & more = 100%")
	s.client.OK("accept", "v2", "--undo")
	s.client.Expect(1, "gate")
	Contains(t, s.client.OK("mark", "2.0+1", "--rename", "current"), "Renamed shop@v2 to 2.0+1")
	Contains(t, s.host.OK("list", "releases"), "2.0+1")
	Contains(t, s.client.Expect(2, "mark", "latest").Stderr, "already means a side")
	for token, access := range map[string]string{"reader": `"denied"`, "writer": `"allowed"`} {
		_, info := call(t, "GET", s.url+"/api/v1/info", token, "")
		Contains(t, info, access)
	}

	open := s.host.Start("serve", "--read-only", "--listen=127.0.0.1:0").WaitForOutput(`http://[\d.:]+/`)[0]
	Contains(t, s.client.Expect(2, append(accept, "--server", open)...).Stderr, "without --write-token-file")
	s.client.Expect(1, "gate", "--server", open)
	Contains(t, s.host.Expect(2, "serve", "--check-config", "a=127.0.0.1:1", "--token-file=token",
		"--write-token-file=token").Stderr, "must differ")
}

func TestWhatIsNotTheServerNeverPasses(t *testing.T) {
	s := newSite(t)
	s.host.Import(stable)
	Contains(t, s.client.Expect(2, "gate", "--token-file", s.client.WriteFile("old", "x")).Stderr, "the token is wrong")
	Contains(t, s.client.Expect(2, "gate", "--server", s.url+"/wrong").Stderr, s.url+"/wrong", "no route")
	Contains(t, s.host.Expect(2, "gate", "--token-file=token").Stderr, "goes with --server")
	for _, body := range []string{"<html>Please log in</html>", "{}", `{"exit_status": 0}`} {
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			io.WriteString(w, body)
		}))
		Contains(t, s.client.Expect(2, "gate", "--server", other.URL).Stderr, "pprof-diff")
		s.client.Expect(2, "accept", "v1", "--reason=x", "--server", other.URL)
		other.Close()
	}
	for _, body := range []string{"", "[]", `{"command": "import"}`, `{"command": "why"}`,
		`{"command": "top", "flags": [["db", "other.db"]]}`, `{"command": "top", "flags": [1]}`,
		`{"command": "top", "operands": ["file:token"]}`, `{"command": "history", "outputs": {"profile": true}}`} {
		if status, answer := call(t, "POST", s.url+"/api/v1/command", "reader", body); status != 400 {
			t.Errorf("%s: %d %s", body, status, answer)
		}
	}
}

func TestAServerBehindAProxyWithItsOwnCertificate(t *testing.T) {
	s := newSite(t, "--path-prefix=/profiles")
	s.host.Import(stable)
	target, _ := url.Parse(s.url)
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(target))
	defer proxy.Close()
	s.client.WriteFile("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})))
	Contains(t, s.client.Expect(2, "top", "--server", proxy.URL+"/profiles").Stderr, "certificate")
	Contains(t, s.client.OK("top", "--server", proxy.URL+"/profiles/", "--server-ca=ca.pem"), "cache.Put")
}

func TestATargetIsProfiledOnDemand(t *testing.T) {
	shop := StartShop(t, "release-1.4")
	s := newSite(t, "shop="+shop.URL, "--interval=1h", "--profiles=heap")
	route := s.url + "/api/v1/scrape?instance=" + shop.Address
	Eventually(t, "the first scrape", func() bool { return s.client.Run("top", "latest").Status == 0 })
	expect := func(wanted int, token, query string) string {
		t.Helper()
		status, body := call(t, "POST", route+query, token, "")
		if status != wanted {
			t.Fatalf("%s: %d %s", query, status, body)
		}
		return body
	}
	expect(403, "reader", "")
	expect(404, "writer", "&service=other")
	expect(400, "writer", "&kind=cpu&seconds=61")
	expect(400, "writer", "&kind=cmdline")
	for query, kind := range map[string]string{"&gc=true": "heap", "&kind=goroutine": "goroutine-on-demand",
		"&kind=cpu&seconds=1": "cpu-on-demand", "&kind=block": "block-on-demand"} {
		var stored struct{ Side, Kind string }
		Decode(t, expect(200, "writer", query), &stored)
		if s.client.OK("top", stored.Side); stored.Kind != kind {
			t.Errorf("%s was stored as %s", query, stored.Kind)
		}
	}

	// The profile goes to the process that gave it, though no scrape has seen that one yet.
	shop.Stop()
	Contains(t, expect(502, "writer", ""), "cannot connect")
	StartShop(t, "release-1.5", "-listen", shop.Address)
	expect(200, "writer", "&kind=goroutine")
	var list struct {
		Snapshots []struct {
			Release string
			Process int
		}
	}
	s.client.JSON(&list, "list", "snapshots")
	if all := list.Snapshots; len(all) != 6 || all[0] != all[4] || all[5].Release == all[0].Release {
		t.Errorf("%+v", all)
	}

	ended := make(chan int)
	for i := 0; i < 2; i++ {
		go func() {
			status, _ := call(t, "POST", route+"&kind=cpu&seconds=60", "writer", "")
			ended <- status
		}()
	}
	second := <-ended
	if stopped := s.server.Stop(); second != 503 || <-ended != 503 || stopped.Status != 0 {
		t.Errorf("a second profile got %d, and the server ended with %+v", second, stopped)
	}
}
