// Package server tests `serve` and `view` over real sockets.
package server

import (
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

// A server is a running `serve` or `view`.
type server struct {
	*harness.Process
	t       *testing.T
	url     string // without the final slash
	address string
	client  *http.Client
}

func start(t *testing.T, tool *harness.Tool, arguments ...string) *server {
	t.Helper()
	if arguments[0] == "serve" {
		// Pushes are dated from `epoch`, long ago, so retention would downsample them to one an hour.
		arguments = append(arguments, "--keep-raw", "0")
	}
	process := tool.Start(append(arguments, "--listen", "127.0.0.1:0")...)
	match := process.WaitForOutput(`url=(https?://([^/]+)\S*)/\n`)
	client := &http.Client{
		Transport:     &http.Transport{ExpectContinueTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       2 * time.Minute,
	}
	return &server{process, t, match[1], match[2], client}
}

// stop requires a clean exit, which is also where a sanitizer would object.
func (s *server) stop() {
	s.t.Helper()
	if result := s.Stop(); result.Status != 0 {
		s.t.Fatalf("the server exited with %d:\n%s", result.Status, result.Stderr)
	}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// try sends a request. Headers are written "Name: value".
func (s *server) try(method, path string, body io.Reader, headers ...string) (reply, error) {
	request, err := http.NewRequest(method, s.url+path, body)
	if err != nil {
		return reply{}, err
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := s.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(text)}, err
}

func (s *server) send(status int, method, path string, body io.Reader, headers ...string) reply {
	s.t.Helper()
	got, err := s.try(method, path, body, headers...)
	harness.Must(s.t, err)
	if got.status != status {
		s.t.Fatalf("%s %s %q: status %d, not %d: %s", method, path, headers, got.status, status, got.body)
	}
	if status >= 400 {
		var failure struct{ Error string }
		if harness.Decode(s.t, got.body, &failure); failure.Error == "" {
			s.t.Fatalf("%s: no error in %s", path, got.body)
		}
	}
	return got
}

func (s *server) get(status int, path string, headers ...string) reply {
	s.t.Helper()
	return s.send(status, "GET", path, nil, headers...)
}

func (s *server) post(status int, path, body string, headers ...string) reply {
	s.t.Helper()
	return s.send(status, "POST", path, strings.NewReader(body), headers...)
}

var epoch = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

// heap returns a profile whose function main.cache holds `kib` KiB, beside 1 MiB elsewhere.
func heap(kib int64, minute int) harness.Profile {
	return harness.Heap(
		harness.InUse("main.main:3;main.cache:2", kib, 1024),
		harness.InUse("main.main:3;main.steady:5", 1024, 1024),
	).At(epoch.Add(time.Duration(minute) * time.Minute))
}

func importReleases(tool *harness.Tool) {
	for i, release := range []string{"v1", "v2"} {
		for minute := 0; minute < 6; minute++ {
			profile := heap(int64(1024+8192*i+minute), 60*i+minute)
			tool.WriteProfile("files/"+release+"/"+strconv.Itoa(minute)+".pb.gz", profile)
		}
		tool.OK("import", "files/"+release, "--service", "shop", "--release", release)
	}
}

func ingestPath(name string) string {
	return "/ingest?name=" + url.QueryEscape(name)
}

func expect[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s is %v, not %v", what, got, wanted)
	}
}
