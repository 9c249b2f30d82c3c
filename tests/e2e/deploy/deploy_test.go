// Each file in deploy/ passes its own validator, and the commands in it work. They run with the
// system's paths moved into a scratch directory, against the example service.
package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

func shippedPath(name string) string {
	return filepath.Join(Root(), "deploy", name)
}

func shipped(t *testing.T, name string) string {
	content, err := os.ReadFile(shippedPath(name))
	Must(t, err)
	return string(content)
}

// find returns the first group of the first match; ^ and $ match at lines.
func find(t *testing.T, text, pattern string) string {
	t.Helper()
	match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("nothing matches %s in:\n%s", pattern, text)
	}
	return match[1]
}

// A machine has the shipped configuration in place, pointing at a running shop.
type machine struct {
	*Tool
	t      *testing.T
	shop   *Shop
	listen string
}

func newMachine(t *testing.T) machine {
	m := machine{New(t), t, StartShop(t, "release-1.4"), FreeAddress(t)}
	m.Env = append(m.Env, "PATH="+filepath.Dir(m.Program)+":"+os.Getenv("PATH"))
	m.WriteFile("config.yaml", m.localize(shipped(t, "config.yaml")))
	return m
}

func (m machine) localize(text string) string {
	return strings.NewReplacer("/etc/pprof-diff-secret", m.Dir, "/etc/pprof-diff", m.Dir,
		"/var/lib/pprof-diff", m.Dir, "127.0.0.1:6060", m.shop.Address, "127.0.0.1:4040", m.listen,
		"=:4040", "="+m.listen, "scrape_interval: 60s", "scrape_interval: 1s").Replace(text)
}

func (m machine) shell(script string) *Process {
	command := exec.Command("bash", "-ec", m.localize(script))
	command.Dir, command.Env = m.Dir, m.Env
	return Start(m.t, command)
}

func (m machine) shellOK(script string) {
	m.t.Helper()
	if result := m.shell(script).Wait(); result.Status != 0 {
		m.t.Fatalf("%s: %+v", script, result)
	}
}

func (m machine) waitForTheShopsProfiles() {
	Eventually(m.t, "a heap profile of release-1.4", func() bool {
		return strings.Contains(m.Run("top", "release-1.4").Stdout, "main.buildIndex")
	})
}

func TestConfigurationWithEverySettingSwitchedOn(t *testing.T) {
	tool := New(t)
	tool.OK("collect", "--check-config", "--config", shippedPath("config.yaml"))

	Output(t, tool.Dir, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
		"-keyout", "ca.key", "-out", "ca.pem")
	tool.WriteFile("password", "secret\n")
	full := tool.WriteFile("full.yaml", strings.ReplaceAll(shipped(t, "config.yaml"), "\n#-", "\n"))
	Contains(t, tool.OK("collect", "--check-config", "--config", full), "from-files", "from-dns")
}

func TestCronLine(t *testing.T) {
	m := newMachine(t)
	// Standing in for logger, this keeps the log out of the system's.
	m.shellOK("set -o pipefail; logger() { cat; }; " +
		find(t, shipped(t, "cron"), `^(?:[*/0-9]+ ){5}pprof-diff (.*)`))
	m.waitForTheShopsProfiles()

	crontab := Debian(t, "crontab", "cron")
	if usage, _ := exec.Command(crontab, "-h").CombinedOutput(); !strings.Contains(string(usage), "dry run") {
		SkipWithout(t, "a crontab that can check a file's syntax")
	}
	Output(t, "", crontab, "-n", shippedPath("cron"))
}

func TestAlertRules(t *testing.T) {
	promtool := Debian(t, "promtool", "promtool", "prometheus")
	Output(t, "", promtool, "check", "rules", shippedPath("prometheus/alerts.yml"))
	Output(t, "", promtool, "test", "rules", "alerts_test.yml")
}

func TestAlertRulesUseMetricsThatExist(t *testing.T) {
	m := newMachine(t)
	m.OK("collect", "--gc", "--interval=200ms", "--timeout=30s", "--count=8", "my-service="+m.shop.URL)
	m.shop.Stop()
	shop := StartShop(t, "release-1.5", "-listen", m.shop.Address)
	m.OK("collect", "--gc", "--interval=300ms", "--timeout=30s", "--count=30", "my-service="+shop.URL)
	// The shop is no ClickHouse, but any destination brings the shipping metrics.
	m.Start("collect", "--config=config.yaml", "--gc", "--listen", m.listen, "--ship", "clickhouse://"+shop.Address,
		"--on-alert=true", "--alert-interval=1s", "--alert-min-age=1s")
	WaitForPort(t, m.listen)

	rules := shipped(t, "prometheus/alerts.yml")
	for _, rule := range strings.Split(rules, "- alert: ")[1:] {
		for _, metric := range regexp.MustCompile(`pprof_diff_\w+`).FindAllString(rule, -1) {
			series := regexp.MustCompile(`(?m)^` + metric + `[{ ].*`)
			line := ""
			Eventually(t, metric, func() bool {
				line = series.FindString(Get(t, "http://"+m.listen+"/metrics"))
				return line != ""
			})
			for _, label := range regexp.MustCompile(`\$labels\.(\w+)`).FindAllStringSubmatch(rule, -1) {
				Contains(t, line, label[1]+"=")
			}
		}
	}
}

func TestDockerfile(t *testing.T) {
	for _, match := range regexp.MustCompile(`(?m)^COPY ([^-].*) \S+$`).
		FindAllStringSubmatch(shipped(t, "Dockerfile"), -1) {
		Output(t, Root(), "ls", strings.Fields(match[1])...)
	}
	linter := NPM(t, "dockerfile-utils@0.16.3", "dockerfile-utils")
	if findings := Output(t, "", linter, "lint", shippedPath("Dockerfile")); findings != "" {
		t.Error(findings)
	}
}
