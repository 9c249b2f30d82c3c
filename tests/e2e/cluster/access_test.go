package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

const (
	secret   = "hunter2"
	password = secret + "@/<&: x"
)

func requireNoSecret(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(text, secret) {
			t.Errorf("the password shows in %.400q", text)
		}
	}
}

func TestPasswordIsUsedAndNeverShown(t *testing.T) {
	c, tool := startCluster(t, "CLICKHOUSE_PASSWORD="+password), harness.New(t)
	importHistory(tool, 2)
	plain := "clickhouse://" + c.host() + "/pprof_diff"
	given := strings.Replace(plain, "//", "//"+url.UserPassword("default", password).String()+"@", 1)
	impostor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, seen, _ := r.BasicAuth()
		http.Error(w, seen, http.StatusBadGateway)
	}))
	defer impostor.Close()
	for _, wrong := range []string{
		plain, plain + "?password=" + secret, plain + "?pasword=" + secret, plain + "?timeout=" + secret,
		"clickhouse://default:" + secret + "/x@" + c.host(), "http://default:" + secret + "@" + c.host(),
		"clickhouse://default:" + secret + "@" + impostor.Listener.Addr().String(),
	} {
		requireNoSecret(t, tool.Expect(2, "db", "ship", "--to", wrong).Stderr, tool.Expect(2, "status", "--db", wrong).Stderr)
	}
	for _, right := range []string{c.URL, given, plain + "?password_file=" + tool.WriteFile("password", password+"\n")} {
		requireNoSecret(t, tool.OK("db", "ship", "--to", right), tool.OK("status", "--db", right), tool.OK("diff", "--db", right))
	}
	for _, command := range [][]string{{"db", "check"}, {"db", "prune"}, {"import", "v1"}, {"mark", "x"}} {
		requireNoSecret(t, tool.Expect(2, append(command, "--db", given)...).Stderr)
	}

	c.run("stop")
	shop := harness.StartShop(t, "release-1.4")
	result := tool.Expect(0, "collect", "--once", "shop="+shop.URL, "--ship", given)
	harness.Contains(t, result.Stderr, plain, "will be shipped next time")
	requireNoSecret(t, result.Stderr, tool.OK("db", "ship"), harness.Output(t, "", "sqlite3", tool.DB, ".dump"))
	harness.Contains(t, tool.OK("db", "prune", "--keep", "1ms"), "deleted 12,")
	tool.OK("db", "ship", "--forget", given)
	if output := tool.OK("db", "prune", "--keep", "1ms"); strings.Contains(output, "deleted 0,") {
		t.Errorf("retention still waits for a cluster that was forgotten: %s", output)
	}
}

func TestSingleServerOverTLS(t *testing.T) {
	c, tool := startCluster(t, "SHARD_COUNT=1"), harness.New(t)
	importHistory(tool, 2)
	harness.Output(t, tool.Dir, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
		"-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem")
	c.run("stop")
	address := harness.FreeAddress(t)
	additions := filepath.Join(c.dir, "shard1", "config.d")
	harness.Must(t, os.Mkdir(additions, 0o700))
	harness.Must(t, os.WriteFile(filepath.Join(additions, "tls.xml"), []byte(fmt.Sprintf(`<yandex>
		<remote_servers replace="replace"/>
		<https_port>%s</https_port>
		<openSSL><server><certificateFile>%s</certificateFile><privateKeyFile>%s</privateKeyFile>
		<verificationMode>none</verificationMode></server></openSSL></yandex>`,
		strings.Split(address, ":")[1], tool.Path("cert.pem"), tool.Path("key.pem"))), 0o600))
	c.run("start")
	harness.WaitForPort(t, address)

	secure := "clickhouses://" + address + "/profiles"
	harness.Contains(t, tool.Expect(2, "db", "ship", "--to", secure).Stderr, "certificate")
	secure += "?ca_file=cert.pem"
	harness.Contains(t, tool.Expect(2, "db", "ship", "--to", secure+"&cluster=absent").Stderr, "no cluster absent")
	tool.OK("db", "ship", "--to", secure)
	requireSameAnswers(t, tool, secure, "diff --all", "history")
	harness.Contains(t, tool.OK("status", "--db", secure), "clickhouses://"+address+"/profiles")
}
