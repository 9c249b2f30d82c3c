package server

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

func basic(pair string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(pair))
}

func TestEveryRouteButHealthNeedsTheToken(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve", "--token-file", tool.WriteFile("token", "open:sesame\r\n"),
		"--push-token-file", tool.WriteFile("push", "pusher"))
	s.get(200, "/healthz")
	for _, path := range []string{"/", "/metrics", "/api/v1/status", "/api/v1/info"} {
		harness.Contains(t, s.get(401, path).header.Get("WWW-Authenticate"), "Basic")
		for _, wrong := range []string{"", "open", "open:sesam", "open:sesame1", "open:sesameopen:sesame"} {
			s.get(401, path, "Authorization: Bearer "+wrong)
			s.get(401, path, basic("me:"+wrong))
		}
		s.get(403, path, "Authorization: Bearer pusher")
		s.get(200, path, "Authorization: bearer open:sesame")
		s.get(200, path, basic("anybody:open:sesame"))
	}
	s.get(401, "/no-such-page")
	s.post(401, ingestPath("shop"), strings.Repeat("a 1\n", 1<<20))
	harness.Contains(t, s.post(401, connectPath, "{}").body, `"unauthenticated"`)
	s.post(200, ingestPath("shop"), "a 1", basic(":pusher"))
	s.post(200, ingestPath("shop"), "a 2", "Authorization: Bearer open:sesame")
	s.stop()
	expect(t, "a token in the log", strings.Contains(s.Stderr(), "sesame"), false)

	s = start(t, tool, "serve", "--push-token-file", "push")
	s.get(200, "/api/v1/status")
	s.post(401, ingestPath("shop"), "a 1")
}

// Whoever may push can make up the profiles that pass a gate.
func TestBesideAPushTokenAndAWriteTokenTheTokenOnlyReads(t *testing.T) {
	tool := harness.New(t)
	flags := []string{"serve", "--token-file", tool.WriteFile("token", "reader"),
		"--write-token-file", tool.WriteFile("write", "writer")}
	s := start(t, tool, flags...)
	s.post(200, ingestPath("shop"), "a 1", basic(":reader"))
	s.stop()

	s = start(t, tool, append(flags, "--push-token-file", tool.WriteFile("push", "pusher"))...)
	s.get(200, "/api/v1/status", basic(":reader"))
	for _, path := range []string{ingestPath("shop"), "/pyroscope" + ingestPath("shop"), connectPath} {
		harness.Contains(t, s.post(403, path, "a 2", basic(":reader")).body, "may only read")
	}
	s.post(200, ingestPath("shop"), "a 3", basic(":pusher"))
	s.post(200, ingestPath("shop"), "a 4", basic(":writer"))
}

func TestOtherWebPagesCanNeitherReadNorPush(t *testing.T) {
	s := start(t, harness.New(t), "serve", "--allow-host", "profiles.test")
	for _, foreign := range []string{
		"Host: rebound.test", "Host: localhost.rebound.test:80", "Origin: http://other.test",
		"Origin: null", "Origin: http://127.0.0.1:1", "Origin: http://profiles.test:8080",
		"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site",
	} {
		refusal := s.get(403, "/api/v1/services", foreign)
		expect(t, "CORS", refusal.header.Get("Access-Control-Allow-Origin"), "")
		s.post(403, ingestPath("intruder"), "a 1", foreign)
	}
	link := []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"}
	s.get(200, "/", link...)
	s.post(403, ingestPath("intruder"), "a 1", link...)
	for _, own := range []string{
		"Host: localhost:8080", "Host: [::1]", "Host: profiles.test:443", "Origin: " + s.url,
		"Origin: https://profiles.test", "Sec-Fetch-Site: same-origin",
	} {
		expect(t, "a push from elsewhere", strings.Contains(s.get(200, "/api/v1/services", own).body, "intruder"), false)
	}
}

func TestUnsafeOrBrokenOptionsStopItBeforeItMakesAStore(t *testing.T) {
	tool := harness.New(t)
	tool.WriteFile("empty", "\n")
	tool.WriteFile("token", "secret\n")
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Must(t, err)
	defer taken.Close()
	for flags, message := range map[string]string{
		"--listen 192.0.2.1:4040":                    "--token-file",
		"--listen localhost":                         "HOST:PORT",
		"--listen " + taken.Addr().String():          "in use",
		"--token-file empty":                         "no token",
		"--token-file missing":                       "missing",
		"--token-file token --push-token-file token": "must differ",
		"--tls-cert token":                           "--tls-key",
		"--tls-cert token --tls-key token":           "PEM",
		"--path-prefix /a/../b":                      "--path-prefix",
		"--allow-host https://profiles.test":         "--allow-host",
		"--max-queries 0":                            "--max-queries",
	} {
		harness.Contains(t, tool.Expect(2, append([]string{"serve"}, strings.Fields(flags)...)...).Stderr, message)
	}
	if _, err := os.Stat(tool.DB); err == nil {
		t.Error("a store was made")
	}
}

func TestTLS(t *testing.T) {
	tool := harness.New(t)
	donor := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	harness.Must(t, err)
	write := func(name, kind string, content []byte) string {
		return tool.WriteFile(name, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	certificate := write("tls.crt", "CERTIFICATE", donor.Certificate().Raw)
	s := start(t, tool, "serve", "--tls-cert", certificate, "--tls-key", write("tls.key", "PRIVATE KEY", key))
	if _, err := (&http.Client{Transport: &http.Transport{}}).Get("http://" + s.address + "/healthz"); err == nil {
		t.Error("plain HTTP was answered")
	}
	old := donor.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	old.MinVersion, old.MaxVersion = tls.VersionTLS10, tls.VersionTLS11
	if _, err := tls.Dial("tcp", s.address, old); err == nil {
		t.Error("TLS 1.1 was accepted")
	}
	s.client = donor.Client()
	s.post(200, ingestPath("shop"), "a 1")
	harness.Contains(t, s.get(200, "/api/v1/services").body, "shop")
	s.stop()

	broken := write("broken.key", "PRIVATE KEY", key[:40])
	result := tool.Expect(2, "serve", "--listen", "0", "--tls-cert", certificate, "--tls-key", broken)
	harness.Contains(t, result.Stderr, "--tls-key")
}

func TestPathPrefix(t *testing.T) {
	s := start(t, harness.New(t), "serve", "--path-prefix", "tools/profiles/")
	expect(t, "the URL", s.url, "http://"+s.address+"/tools/profiles")
	harness.Contains(t, s.get(200, "/").body, "<html")
	s.post(200, ingestPath("shop"), "a 1")
	s.get(200, "/api/v1/services")
	s.get(200, "/healthz")
	expect(t, "the redirect", s.get(307, "").header.Get("Location"), "/tools/profiles/")
	s.get(404, "x/")
	s.url = "http://" + s.address
	s.get(200, "/healthz")
	s.get(307, "/")
	s.get(404, "/api/v1/services")
}

func TestCheckingTheConfigurationChecksTheListenerWithoutBinding(t *testing.T) {
	tool := harness.New(t)
	taken := start(t, tool, "serve").address
	for _, command := range []string{"serve", "collect"} {
		check := []string{command, "--check-config", "api=" + taken, "--listen", taken}
		tool.OK(check...)
		harness.Contains(t, tool.Expect(2, append(check, "--token-file", "missing")...).Stderr, "missing")
		harness.Contains(t, tool.Expect(2, append(check, "--tls-cert", "missing")...).Stderr, "--tls-key")
	}
	tool.Expect(2, "serve", "--check-config", "api="+taken, "--max-queries", "0")
}
