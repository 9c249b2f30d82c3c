package server

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

// profileServer answers every request with one profile, and counts them.
func profileServer(t *testing.T, profile harness.Profile) (address string, count *int32) {
	count = new(int32)
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		atomic.AddInt32(count, 1)
		w.Write(profile.Gzipped())
	}))
	t.Cleanup(target.Close)
	return target.Listener.Addr().String(), count
}

func TestTheAPIAnswersAsTheCommandLineDoes(t *testing.T) {
	tool := harness.New(t)
	importReleases(tool)
	s := start(t, tool, "serve")
	for query, command := range map[string]string{
		"diff":        "diff",
		"diff?new=v2": "diff previous v2",
		"diff?base=v2&new=v1&by=leaf&all&top=0&min_change=1KiB": "diff v2 v1 --by leaf --all --top 0 --min-change 1KiB",
		"diff?new=v1&compare=v2":                                "diff v2 v1",
		"diff?base=v1&new=v2&new=v1&compute=ratio":              "diff v1 v2 v1 --compute ratio",
		"check?base=v2&new=v1":                                  "check v2 v1",
		"top?side=v1&focus=cache&stacks=true":                   "top v1 --focus cache --stacks",
		"history?function=cache":                                "history --function cache",
		"leaks?side=v2":                                         "leaks v2",
		"why?function=main.cache&base=v1":                       "why main.cache v1 current",
		"services":                                              "list services",
		"releases?service=shop":                                 "list releases --service shop",
		"snapshots?side=v2":                                     "list snapshots v2",
	} {
		var got, wanted map[string]any
		answer := s.get(200, "/api/v1/"+query)
		harness.Decode(t, answer.body, &got)
		harness.Decode(t, tool.Run(append(strings.Fields(command), "--format", "json")...).Stdout, &wanted)
		if !reflect.DeepEqual(got, wanted) {
			t.Errorf("%s differs from %q:\n%v\n%v", query, command, got, wanted)
		}
		expect(t, "the type", answer.header.Get("Content-Type"), "application/json")
	}
	harness.Contains(t, s.get(200, "/api/v1/status").body, `"shop"`)
	harness.Contains(t, s.get(200, "/api/v1/info").body, `"store"`)
	harness.Contains(t, s.get(200, "/api/v1/openapi.json").body, `"/api/v1/diff"`)
	harness.Contains(t, s.get(200, "/metrics").body, "# TYPE pprof_diff_")

	tool.OK("export", "v2", "-o", "v2.pb.gz")
	expect(t, "the export", s.get(200, "/api/v1/export?side=v2").body, tool.ReadFile("v2.pb.gz"))
	s.stop()
}

func TestOtherFormatsHaveTheirTypeAndASandbox(t *testing.T) {
	tool := harness.New(t)
	importReleases(tool)
	s := start(t, tool, "serve")
	for format, contentType := range map[string]string{
		"markdown": "text/markdown", "csv": "text/csv", "folded": "text/plain",
		"html": "text/html", "flamegraph": "image/svg+xml",
	} {
		answer := s.get(200, "/api/v1/diff?format="+format)
		harness.Contains(t, answer.header.Get("Content-Type"), contentType)
		harness.Contains(t, answer.body, "main.cache")
		sandboxed := strings.HasPrefix(answer.header.Get("Content-Security-Policy"), "sandbox")
		expect(t, format+" in a sandbox", sandboxed, format == "html" || format == "flamegraph")
	}
	page := s.get(200, "/")
	harness.Contains(t, page.header.Get("Content-Security-Policy"), "script-src 'self'")
	expect(t, "sniffing", page.header.Get("X-Content-Type-Options"), "nosniff")
}

func TestBadQueriesGetAnErrorAndItsStatus(t *testing.T) {
	tool := harness.New(t)
	importReleases(tool)
	s := start(t, tool, "serve")
	harness.Contains(t, s.get(404, "/api/v1/top?side=v9").body, "v1", "v2")
	harness.Contains(t, s.get(400, "/api/v1/top?focsu=x").body, "focus")
	for _, query := range []string{"diff?top=many", "why", "export", "top?side=v1&side=v2", "top?side=v1%00"} {
		s.get(400, "/api/v1/"+query)
	}
	s.get(404, "/api/v2/diff")
	s.get(404, "/%2e%2e/%2e%2e/etc/passwd")
	expect(t, "Allow", s.post(405, "/api/v1/diff", "x").header.Get("Allow"), "GET, HEAD")
	s.get(405, "/ingest")
	s.send(200, "HEAD", "/api/v1/diff", nil)

	impatient := start(t, tool, "serve", "--read-only", "--query-timeout", "1ns")
	impatient.get(504, "/api/v1/diff")
	impatient.post(404, ingestPath("shop"), "a 1")
}

func TestNoQueryTouchesAFileOrAURL(t *testing.T) {
	tool := harness.New(t)
	importReleases(tool)
	address, fetched := profileServer(t, heap(1, 0))
	file := tool.WriteProfile("outside.pb.gz", heap(1, 0))
	s := start(t, tool, "serve")
	for _, side := range []string{file, "outside.pb.gz", "file:" + file, "files/v1", "-", address, "http://" + address} {
		for _, query := range []string{"top?side=", "diff?base=", "diff?compare=", "export?side=", "source?function=.&new="} {
			got, err := s.try("GET", "/api/v1/"+query+url.QueryEscape(side), nil)
			if err != nil || got.status/100 != 4 {
				t.Errorf("%s%s: status %d, %v", query, side, got.status, err)
			}
		}
	}
	for _, query := range []string{"diff?db=", "diff?o=", "diff?json=", "diff?html=", "diff?save-profile=", "top?binary=", "source?function=.&source-path="} {
		s.get(400, "/api/v1/"+query+"made")
	}
	if _, err := os.Stat(tool.Path("made")); err == nil {
		t.Error("a query made a file")
	}
	expect(t, "the number of fetches", atomic.LoadInt32(fetched), 0)
}

func TestSourceComesOnlyFromTheSourcePath(t *testing.T) {
	tool := harness.New(t)
	importReleases(tool)
	tool.WriteFile("main.go", "package main\nfunc cache() { private() }\n")
	tool.WriteFile("public/main.go", "package main\nfunc cache() { public() }\n")
	const query = "/api/v1/source?function=main.cache&base=v1&new=v2"
	harness.Contains(t, start(t, tool, "serve", "--source-path", "public").get(200, query).body, "public()")
	got, err := start(t, tool, "serve").try("GET", query, nil)
	harness.Must(t, err)
	expect(t, "reading the working directory", strings.Contains(got.body, "private()"), false)
}

func TestAViewAnswersForItsOwnSidesOnly(t *testing.T) {
	tool := harness.New(t)
	tool.WriteProfile("a.pb.gz", heap(1024, 0))
	tool.WriteProfile("b.pb.gz", heap(4096, 1))
	tool.WriteProfile("c.pb.gz", heap(1, 2))
	s := start(t, tool, "view", "a.pb.gz", "b.pb.gz")
	harness.Contains(t, s.get(200, "/api/v1/info").body, `"view"`, "a.pb.gz", "b.pb.gz")
	for query, command := range map[string]string{
		"diff":                          "diff a.pb.gz b.pb.gz",
		"diff?base=b.pb.gz&new=a.pb.gz": "diff b.pb.gz a.pb.gz",
		"top":                           "top b.pb.gz",
		"top?side=a.pb.gz":              "top a.pb.gz",
		"why?function=main.cache":       "why main.cache a.pb.gz b.pb.gz",
	} {
		wanted := tool.OK(append(strings.Fields(command), "--format", "json")...)
		expect(t, query, s.get(200, "/api/v1/"+query).body, wanted)
	}
	for _, query := range []string{"top?side=c.pb.gz", "diff?base=c.pb.gz", "export?side=c.pb.gz", "history", "services"} {
		s.get(404, "/api/v1/"+query)
	}
	s.get(400, "/api/v1/diff?compare=c.pb.gz")
	s.get(400, "/api/v1/diff?new=b.pb.gz&new=c.pb.gz")
	s.post(404, ingestPath("shop"), "a 1")
	s.stop()
	if _, err := os.Stat(tool.DB); err == nil {
		t.Error("a view made a store")
	}
	start(t, tool, "view", "a.pb.gz").get(400, "/api/v1/diff")
	harness.Contains(t, tool.Expect(2, "view", "missing.pb.gz").Stderr, "missing.pb.gz")
}

func TestAViewReadsStandardInputAndURLsOnce(t *testing.T) {
	tool := harness.New(t)
	address, fetched := profileServer(t, heap(4096, 1))
	tool.Stdin = io.MultiReader(bytes.NewReader(heap(1024, 0).Gzipped()))
	s := start(t, tool, "view", "-", "http://me:hunter2@"+address)
	for i := 0; i < 2; i++ {
		var diff struct {
			Base, New struct{ Selector string }
			Total     struct{ Delta float64 }
		}
		body := s.get(200, "/api/v1/diff").body
		harness.Decode(t, body, &diff)
		expect(t, "the change", diff.Total.Delta, 3<<20)
		expect(t, "the base", diff.Base.Selector, "-")
		harness.Contains(t, diff.New.Selector, address)
		body += s.get(200, "/api/v1/info").body
		expect(t, "a leak", strings.Contains(body, "hunter2") || strings.Contains(body, "/proc/"), false)
	}
	expect(t, "the number of fetches", atomic.LoadInt32(fetched), 1)
}
