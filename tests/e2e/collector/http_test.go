package collector

import (
	"compress/gzip"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

// redirect answers one path with a status and, unless it is empty, a location.
func redirect(path string, status int, location string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != path {
			return false
		}
		if location != "" {
			w.Header().Set("Location", location)
		}
		w.WriteHeader(status)
		return true
	}
}

func TestOnlyARealRedirectIsCalledOne(t *testing.T) {
	tool := harness.New(t)
	answering := func(status int, location string) string {
		return startFake(t).Intercept(redirect("/debug/pprof/allocs", status, location)).Address
	}
	const follow = "  follow_redirects: true"
	tool.Expect(1, "collect", "--once", "--config", writeConfig(tool,
		staticJob("off", answering(302, "/heap"), ""),
		staticJob("nowhere", answering(302, ""), follow),
		staticJob("unmodified", answering(304, "/heap"), follow)))
	status := readStatus(tool)
	harness.Contains(t, status.lastError("off"), "follow_redirects is off")
	equal(t, status.lastError("nowhere"), "HTTP 302")
	equal(t, status.lastError("unmodified"), "HTTP 304")
}

// A bucket serves a compressed object so to every client.
func TestACompressedReplyIsReadThoughNoneIsAskedFor(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	bucket := startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			t.Error("compression was asked for")
		}
		w.Header().Set("Content-Encoding", "gzip")
		body := gzip.NewWriter(w)
		fmt.Fprintf(body, `[{"targets": [%q]}]`, api.Address)
		body.Close()
		return true
	})
	tool.OK("collect", "--once", "--config",
		writeConfig(tool, job("api", "  http_sd_configs: [{url: "+bucket.URL+"}]")))
}

// beyondLoopback is an address for which a proxy is used, and at which nothing listens.
func beyondLoopback(t *testing.T) string {
	return strings.Replace(harness.FreeAddress(t), "127.0.0.1", "api.localhost", 1)
}

func TestTheEnvironmentsProxyIsChosenAsGoDoesForEachRedirect(t *testing.T) {
	for _, variable := range []string{"http_proxy", "HTTP_PROXY"} {
		tool, api := harness.New(t), startFake(t)
		remote := "http://" + beyondLoopback(t)
		api.Intercept(redirect("/out/heap", 302, remote+"/proxied/heap"))
		proxy := startFake(t).Intercept(redirect("/in/heap", 302, api.URL+"/direct/heap"))
		tool.Env = append(tool.Env, "http_proxy=", "no_proxy=", "NO_PROXY=", variable+"="+proxy.URL)
		tool.OK("collect", "--once", "--gauges", "off", "out="+api.URL+"/out/heap", "in="+remote+"/in/heap")
		equal(t, proxy.Requests("/proxied/heap"), 1)
		equal(t, api.Requests("/direct/heap"), 1)
	}
}

func startTLS(t *testing.T, tool *harness.Tool, name string) *fake {
	api := newFake(t)
	api.Config.ErrorLog = log.New(io.Discard, "", 0)
	api.TLS = &tls.Config{Certificates: []tls.Certificate{*issue(t, tool, name, issue(t, tool, "ca", nil))}}
	api.StartTLS()
	return api
}

func TestAServerNameLastsThroughRedirectsToTheSameAddress(t *testing.T) {
	tool := harness.New(t)
	api := startTLS(t, tool, "api.localhost")
	api.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		return redirect("/debug/pprof/allocs", 307, api.URL+"/next")(w, r) ||
			redirect("/next", 307, "/heap")(w, r) || requireHeader("Authorization", "Bearer a")(w, r)
	})
	tool.OK("collect", "--once", "--config", writeConfig(tool, staticJob("api", api.Address,
		"  scheme: https\n  follow_redirects: true\n  bearer_token: a\n"+
			"  tls_config: {ca_file: ca.crt, server_name: api.localhost}")))
}

func TestTheSystemsAuthoritiesMayBeNamedInTheEnvironment(t *testing.T) {
	tool := harness.New(t)
	url := strings.Replace(startTLS(t, tool, "localhost").URL, "127.0.0.1", "localhost", 1)
	tool.Expect(1, "collect", "--once", url)
	other := *tool
	other.Env = append([]string{"SSL_CERT_DIR=" + tool.Path("trusted")}, tool.Env...)
	tool.WriteFile("trusted/ca.crt", tool.ReadFile("ca.crt"))
	harness.Output(t, tool.Dir, "openssl", "rehash", "trusted")
	other.OK("collect", "--once", url)
	tool.Env = append(tool.Env, "SSL_CERT_FILE="+tool.Path("ca.crt"))
	tool.OK("collect", "--once", url)

	// Those are loaded once for all targets, but a job with its own authority trusts no other.
	issue(t, tool, "other-ca", nil)
	tool.Expect(1, "collect", "--count", "3", "--interval", "50ms", url, "--config", writeConfig(tool,
		staticJob("private", strings.TrimPrefix(url, "https://"), "  scheme: https\n  tls_config: {ca_file: other-ca.crt}")))
	equal(t, distinct(snapshots(t, tool, ""), service), []string{"localhost"})
}

func TestNobodyIsAskedForAKeysPassPhrase(t *testing.T) {
	tool := harness.New(t)
	api := startTLS(t, tool, "localhost")
	key, _ := pem.Decode([]byte(tool.ReadFile("localhost.key")))
	locked, err := x509.EncryptPEMBlock(rand.Reader, "EC PRIVATE KEY", key.Bytes, []byte("phrase"), x509.PEMCipherAES128)
	harness.Must(t, err)
	result := tool.Expect(1, "collect", "--once", api.URL, "--insecure", "--cert-file", "localhost.crt",
		"--key-file", tool.WriteFile("locked.key", string(pem.EncodeToMemory(locked))))
	harness.Contains(t, result.Stderr, "private key")
	equal(t, strings.Contains(result.Stderr, "pass phrase"), false)
}
