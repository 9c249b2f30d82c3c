package collector

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

// issue makes a certificate for a DNS name, and writes NAME.crt and NAME.key. Without a parent it
// is an authority.
func issue(t *testing.T, tool *harness.Tool, name string, parent *tls.Certificate) *tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	harness.Must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(time.Now().UnixNano()), Subject: pkix.Name{CommonName: name},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		DNSNames: []string{name}, IsCA: parent == nil, BasicConstraintsValid: true,
	}
	if parent == nil {
		parent = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, parent.Leaf, &key.PublicKey,
		parent.PrivateKey)
	harness.Must(t, err)
	leaf, err := x509.ParseCertificate(certificate)
	harness.Must(t, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	harness.Must(t, err)
	tool.WriteFile(name+".crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	tool.WriteFile(name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes})))
	return &tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key, Leaf: leaf}
}

func TestTLSWithAPrivateAuthorityAndClientCertificates(t *testing.T) {
	tool := harness.New(t)
	authority := issue(t, tool, "ca", nil)
	issue(t, tool, "other-ca", nil)
	issue(t, tool, "client", authority)
	api := newFake(t)
	api.Config.ErrorLog = log.New(io.Discard, "", 0)
	api.TLS = &tls.Config{
		Certificates: []tls.Certificate{*issue(t, tool, "localhost", authority)},
		ClientAuth:   tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(),
		MaxVersion: tls.VersionTLS12,
	}
	api.TLS.ClientCAs.AddCert(authority.Leaf)
	api.StartTLS()

	const client = "cert_file: client.crt, key_file: client.key, "
	var jobs []string
	for name, keys := range map[string]string{
		"ok-verified":     client + "ca_file: ca.crt, server_name: localhost",
		"ok-unverified":   client + "insecure_skip_verify: true",
		"wrong-name":      client + "ca_file: ca.crt",
		"wrong-authority": client + "ca_file: other-ca.crt, server_name: localhost",
		"too-old":         client + "ca_file: ca.crt, server_name: localhost, min_version: TLS13",
		"anonymous":       "ca_file: ca.crt, server_name: localhost",
	} {
		jobs = append(jobs, staticJob(name, api.Address, "  scheme: https\n  tls_config: {"+keys+"}"))
	}
	jobs = append(jobs, staticJob("plain", api.Address, ""))
	tool.Expect(1, "collect", "--count", "2", "--config", writeConfig(tool, jobs...))
	tool.OK("collect", "--once", "ok-flags="+strings.Replace(api.URL, "127.0.0.1", "localhost", 1),
		"--ca-file", "ca.crt", "--cert-file", "client.crt", "--key-file", "client.key")

	equal(t, distinct(snapshots(t, tool, ""), service), []string{"ok-flags", "ok-unverified", "ok-verified"})
	status := readStatus(tool)
	harness.Contains(t, status.lastError("wrong-authority"), "certificate")
	harness.Contains(t, status.lastError("plain"), "wants https")
}

func requireHeader(name, value string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get(name) == value {
			return false
		}
		// As a careless server might, it repeats what it was sent.
		w.WriteHeader(http.StatusUnauthorized)
		r.Write(w)
		return true
	}
}

func TestCredentialsAreSentAndNeverKept(t *testing.T) {
	tool := harness.New(t)
	guarded := func(name, value string) string {
		return startFake(t).Intercept(requireHeader(name, value)).Address
	}
	basic := guarded("Authorization", "Basic b3BzOmh1bnRlcjI=")
	echo := startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		io.WriteString(w, r.URL.RawQuery+" is not welcome here")
		return true
	})
	tool.WriteFile("secret", "\ufeffhunter2\r\n")
	result := tool.Expect(1, "collect", "--once", "--metrics-file", "metrics.prom",
		"ok-url=http://ops:hunter2@"+basic+"/heap?key=hunter2",
		"echo="+echo.URL+"/heap?key=hunter2",
		"dead=http://ops:hunter2@"+harness.FreeAddress(t)+"/heap?key=hunter2",
		"--config", writeConfig(tool,
			staticJob("ok-basic", basic, "  basic_auth: {username: ops, password_file: secret}"),
			staticJob("ok-bearer", guarded("Authorization", "Bearer hunter2"), "  bearer_token: hunter2"),
			staticJob("ok-type", guarded("Authorization", "Key hunter2"),
				"  authorization: {type: Key, credentials_file: secret}"),
			staticJob("ok-header", guarded("X-Key", "hunter2"), "  http_headers: {X-Key: {files: [secret]}}"),
			staticJob("refused", basic, "  bearer_token: hunter2\n  params: {key: [hunter2]}")))
	equal(t, distinct(snapshots(t, tool, ""), service),
		[]string{"ok-basic", "ok-bearer", "ok-header", "ok-type", "ok-url"})
	harness.Contains(t, readStatus(tool).lastError("refused"), "401")
	requireNoSecret(t, tool, result.Stderr+tool.ReadFile("metrics.prom"))
}

func requireNoSecret(t *testing.T, tool *harness.Tool, output string) {
	t.Helper()
	output += tool.OK("status")
	paths, err := filepath.Glob(tool.DB + "*")
	harness.Must(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		harness.Must(t, err)
		output += string(content)
	}
	if at := strings.Index(output, "hunter2"); at >= 0 {
		t.Fatalf("a secret was kept, at the end of %.2000q", output[:at])
	}
}

func TestARotatedTokenIsUsedWithoutAReload(t *testing.T) {
	tool, api := harness.New(t), startFake(t).Intercept(requireHeader("Authorization", "Bearer one"))
	collector := tool.Start("collect", "api="+api.URL, "--interval", "50ms",
		"--bearer-token-file", tool.WriteFile("token", "one"))
	awaitMore(t, tool, "api", 1)
	api.Intercept(requireHeader("Authorization", "Bearer two"))
	collector.WaitForOutput("HTTP 401")
	replaceFile(tool, "token", "two")
	collector.WaitForOutput("scrape recovered")
}

func TestRedirectsCarryCredentialsToTheSameServerOnly(t *testing.T) {
	tool := harness.New(t)
	var leakCount int32
	elsewhere := startFake(t).Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization")+r.Header.Get("X-Key") != "" {
			atomic.AddInt32(&leakCount, 1)
		}
		return false
	})
	locations := map[string]string{
		"/near/heap": "/heap",
		"/far/heap":  elsewhere.URL + "/heap?signature=hunter2",
		"/dead/heap": "http://ops:hunter2@" + harness.FreeAddress(t) + "/heap?signature=hunter2",
		"/loop/heap": "/loop/heap",
		"/file/heap": "file://" + tool.WriteProfile("local.pb.gz", harness.Heap(harness.InUse("main.f", 1, 8))),
	}
	api := startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if location, isMoved := locations[r.URL.Path]; isMoved {
			http.Redirect(w, r, location, http.StatusFound)
			return true
		}
		return requireHeader("X-Key", "hunter2")(w, r)
	})
	arguments := []string{"collect", "--once", "--header", "X-Key: hunter2"}
	for path := range locations {
		arguments = append(arguments, filepath.Dir(path)[1:]+"=http://ops:hunter2@"+api.Address+path)
	}
	result := tool.Expect(1, arguments...)
	equal(t, distinct(snapshots(t, tool, ""), service), []string{"far", "near"})
	equal(t, atomic.LoadInt32(&leakCount), int32(0))
	harness.Contains(t, result.Stderr, "limit of 10 times", "other than an HTTP URL")
	requireNoSecret(t, tool, result.Stderr)
}

func TestProxiesAreUsedOnlyWhenAskedFor(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	proxy := startFake(t).Intercept(requireHeader("Proxy-Authorization", "Basic b3BzOmh1bnRlcjI="))
	viaProxy := "  proxy_url: http://ops:hunter2@" + proxy.Address
	tool.Env = append(tool.Env, "http_proxy=http://"+harness.FreeAddress(t))
	tool.OK("collect", "--once", "loopback="+api.URL, "--config", writeConfig(tool,
		staticJob("direct", api.Address, ""),
		staticJob("exempt", api.Address, viaProxy+"\n  no_proxy: 127.0.0.1"),
		staticJob("proxied", harness.FreeAddress(t), viaProxy)))
	equal(t, proxy.Requests("/debug/pprof/allocs"), 1)
	equal(t, api.Requests("/debug/pprof/allocs"), 2)
}
