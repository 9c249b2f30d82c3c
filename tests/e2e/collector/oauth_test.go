package collector

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

// An issuer is a token server for the client "ops team", and the judge of its tokens.
type issuer struct {
	*fake
	mutex      sync.Mutex
	secret     string
	takesBasic bool   // or else it wants the secret in the form
	expiry     string // as JSON
	issued     int
	oldest     int // the first token that still counts
	form       url.Values
}

func startIssuer(t *testing.T, takesBasic bool, expiry string) *issuer {
	i := &issuer{secret: "hunter2 +&%", takesBasic: takesBasic, expiry: expiry, oldest: 1}
	i.fake = startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		i.mutex.Lock()
		defer i.mutex.Unlock()
		id, secret := r.PostFormValue("client_id"), r.PostFormValue("client_secret")
		if i.takesBasic {
			id, secret, _ = r.BasicAuth()
			id, _ = url.QueryUnescape(id)
			secret, _ = url.QueryUnescape(secret)
		}
		if id != "ops team" || secret != i.secret {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error": "invalid_client", "error_description": %q}`, secret)
			return true
		}
		i.issued++
		i.form = r.PostForm
		fmt.Fprintf(w, `{"access_token": "hunter2-%d", "token_type": "bearer", "expires_in": %s}`, i.issued, i.expiry)
		return true
	})
	return i
}

func (i *issuer) locked(act func()) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	act()
}

func (i *issuer) guard(w http.ResponseWriter, r *http.Request) (isRefused bool) {
	var number int
	fmt.Sscanf(r.Header.Get("Authorization"), "Bearer hunter2-%d", &number)
	i.locked(func() { isRefused = number < i.oldest })
	return isRefused && refuse(http.StatusUnauthorized)(w, r)
}

func (i *issuer) keys(more string) string {
	return fmt.Sprintf("oauth2: {client_id: ops team, token_url: %q, %s}", i.URL+"/token", more)
}

func TestOneTokenServesAJobWhicheverWayItsServerTakesTheSecret(t *testing.T) {
	for _, takesBasic := range []bool{true, false} {
		tool, tokens := harness.New(t), startIssuer(t, takesBasic, "3600")
		first, second := startFake(t).Intercept(tokens.guard), startFake(t).Intercept(tokens.guard)
		tool.WriteFile("secret", "\ufeff"+tokens.secret+"\r\n")
		config := writeConfig(tool, job("api", fmt.Sprintf("  static_configs: [{targets: [%q, %q]}]\n  %s",
			first.Address, second.Address,
			tokens.keys("client_secret_file: secret, scopes: [a, b], endpoint_params: {audience: 'x&y'}"))))
		tool.OK("collect", "--check-config", "--config", config)
		equal(t, tokens.Requests("/token"), 0)

		result := tool.Expect(0, "collect", "--count", "2", "--config", config)
		equal(t, strings.Contains(result.Stderr, "failed"), false)
		tokens.locked(func() {
			equal(t, tokens.issued, 1)
			equal(t, []string{tokens.form.Get("grant_type"), tokens.form.Get("scope"), tokens.form.Get("audience")},
				[]string{"client_credentials", "a b", "x&y"})
		})
		requireNoSecret(t, tool, result.Stderr)
	}
}

func TestDiscoveryUsesATokenToo(t *testing.T) {
	tool, api, tokens := harness.New(t), startFake(t), startIssuer(t, true, "null")
	list := startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !tokens.guard(w, r) {
			fmt.Fprintf(w, `[{"targets": [%q]}]`, api.Address)
		}
		return true
	})
	tool.OK("collect", "--once", "--config", writeConfig(tool, job("api",
		fmt.Sprintf("  http_sd_configs: [{url: %q, %s}]", list.URL, tokens.keys("client_secret: 'hunter2 +&%'")))))
}

func TestTokensAreRenewedThroughARotatedSecretAndAReload(t *testing.T) {
	tool, tokens := harness.New(t), startIssuer(t, true, `"2"`)
	api := startFake(t).Intercept(tokens.guard)
	tool.WriteFile("secret", tokens.secret)
	collector := tool.Start("collect", "--config",
		writeConfig(tool, staticJob("api", api.Address, "  "+tokens.keys("client_secret_file: secret"))))
	awaitMore(t, tool, "api", 1)

	tokens.locked(func() { tokens.secret = "hunter2, rotated" })
	collector.WaitForOutput("no OAuth 2 token: HTTP 401, invalid_client")
	tokens.locked(func() { tokens.oldest = tokens.issued + 1 })
	replaceFile(tool, "secret", "hunter2, rotated")
	collector.WaitForOutput("scrape recovered")

	collector.Signal(syscall.SIGHUP)
	collector.WaitForOutput("reloaded")
	awaitMore(t, tool, "api", 2)
	result := collector.Stop()
	equal(t, result.Status, 0)
	requireNoSecret(t, tool, result.Stderr)
}

func TestAJobWithoutATokenHarmsNoOther(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	elsewhere := startFake(t)
	moved := startFake(t).Intercept(redirect("/token", 307, elsewhere.URL+"/token"))
	keys := func(address string) string {
		return "  oauth2: {client_id: a, client_secret: hunter2, token_url: 'http://" + address + "/token'}"
	}
	result := tool.Expect(1, "collect", "--once", "--config", writeConfig(tool,
		staticJob("plain", api.Address, ""),
		staticJob("dead", api.Address, keys(harness.FreeAddress(t))),
		staticJob("moved", api.Address, keys(moved.Address))))
	equal(t, distinct(snapshots(t, tool, ""), service), []string{"plain"})
	harness.Contains(t, readStatus(tool).lastError("dead"), "no OAuth 2 token: cannot connect")
	harness.Contains(t, readStatus(tool).lastError("moved"), "no OAuth 2 token: HTTP 307")
	equal(t, elsewhere.Requests("/token"), 0)
	requireNoSecret(t, tool, result.Stderr)
}
