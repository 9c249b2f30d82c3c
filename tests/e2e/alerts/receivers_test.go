package alerts

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "pprof-diff/tests/e2e/harness"
)

// startAlertmanager starts Debian's, which passes every alert on to a webhook.
func startAlertmanager(t *testing.T, r *rig, address string) *webhook {
	hook := startWebhook(t, http.StatusOK)
	config := r.WriteFile("alertmanager.yml", `
route: {receiver: hook, group_by: ['...'], group_wait: 0s, group_interval: 1s}
receivers: [{name: hook, webhook_configs: [{url: "`+hook.URL+`"}]}]`)
	// Debian's build reads its templates from a fixed path, which an unpacked package does not fill.
	// In this copy the path is relative.
	unpacked := Debian(t, "prometheus-alertmanager", "prometheus-alertmanager")
	program, err := os.ReadFile(unpacked)
	Must(t, err)
	copied := filepath.Join(t.TempDir(), "alertmanager")
	Must(t, os.WriteFile(copied, bytes.ReplaceAll(program,
		[]byte("/usr/share/prometheus/alertmanager"), []byte("..///share/prometheus/alertmanager")), 0o755))
	command := exec.Command(copied, "--config.file="+config, "--storage.path="+t.TempDir(),
		"--web.listen-address="+address, "--cluster.listen-address=")
	command.Dir = filepath.Dir(unpacked)
	Start(t, command)
	WaitForPort(t, address)
	return hook
}

// await waits for a body that holds every part.
func (hook *webhook) await(t *testing.T, parts ...string) {
	t.Helper()
	Eventually(t, strings.Join(parts, " and "), func() bool {
	bodies:
		for _, body := range hook.taken() {
			for _, part := range parts {
				if !strings.Contains(body, part) {
					continue bodies
				}
			}
			return true
		}
		return false
	})
}

func TestAlertmanagerIsKeptFiringAndResolved(t *testing.T) {
	r, address := newRig(t), FreeAddress(t)
	hook := startAlertmanager(t, r, address)
	r.Import(good)
	r.Import(bad)
	r.Start("serve", "--listen=127.0.0.1:0", "--alert-interval=500ms", "--alertmanager=http://"+address+"/",
		"--external-url=https://profiles.example.com")
	hook.await(t, `"status":"firing"`, `"alertname":"ReleaseUsesMoreMemory"`, `"service":"shop"`,
		`"cause":"pages.prerender"`, `"generatorURL":"https://profiles.example.com/#view=`)

	end := func() time.Time {
		var active []struct{ EndsAt time.Time }
		Decode(t, Get(t, "http://"+address+"/api/v2/alerts"), &active)
		if len(active) != 1 {
			t.Fatalf("%d alerts are active", len(active))
		}
		return active[0].EndsAt
	}
	first := end()
	Eventually(t, "the alert to be sent again", func() bool { return end().After(first) })

	r.Import(Deploy{Service: "shop", Release: "v2.1", Began: 2 * time.Hour, Minutes: 25, Extra: "pages.prerender", ExtraMiB: 160})
	hook.await(t, `"status":"resolved"`, `"release":"v2"`)
	hook.await(t, `"status":"firing"`, `"release":"v2.1"`, "ReleaseUsesMoreMemory")
	r.Import(mend)
	hook.await(t, `"status":"resolved"`, `"release":"v2.1"`, "ReleaseUsesMoreMemory")
}

func TestAnAlertThatCameAndWentWhileAlertmanagerWasDownIsTold(t *testing.T) {
	r, address := newRig(t), FreeAddress(t)
	flag := "--alertmanager=http://ops:hunter2@" + address
	r.Import(good)
	r.Import(bad)
	r.expect(r.look(flag), "regression firing v2")
	r.Import(mend)
	r.expect(r.look(flag), "regression resolved v3")
	Contains(t, r.ReadFile("metrics.prom"), `pprof_diff_notifications_waiting{receiver="alertmanager `+address+`"} 2`)

	began := time.Now()
	collector := r.Start("collect", r.target, "--alert-interval=500ms", flag)
	collector.WaitForOutput("alerting failed")
	startAlertmanager(t, r, address).await(t, `"status":"firing"`, `"release":"v2"`, "pages.prerender")
	var active []struct{ EndsAt time.Time }
	Decode(t, Get(t, "http://"+address+"/api/v2/alerts"), &active)
	if len(active) != 1 || active[0].EndsAt.Sub(began) <= 5*time.Minute {
		t.Errorf("the alert could end before its group is next sent: %v", active)
	}
	if log := collector.Stop().Stderr; strings.Contains(log+r.ReadFile("metrics.prom"), "hunter2") {
		t.Errorf("the password is shown:\n%s", log)
	}
}

func TestSlackGetsOneMessageForAReleaseAsText(t *testing.T) {
	r, slack := newRig(t), startWebhook(t, http.StatusTooManyRequests)
	r.WriteFile("hook", "\ufeff"+slack.URL+"/services/T0/s3cret\r\n")
	r.Import(good)
	worse := bad
	worse.Extra, worse.Churn = "x.(*T).`<!channel>&_y_", 3
	r.Import(worse)
	server := r.Start("serve", "--listen=127.0.0.1:0", "--alert-interval=300ms", "--slack-webhook-file=hook",
		"--external-url=https://profiles.example.com")
	Eventually(t, "a second attempt", func() bool { return slack.refusals() > 1 })
	slack.answer(http.StatusOK, "ok")
	slack.await(t, "A release is worse")
	var message struct{ Text string }
	Decode(t, slack.taken()[0], &message)
	Contains(t, message.Text, "`shop v2 against v1: heap failed", "`shop v2 against v1: alloc failed",
		"Cause: x.(*T).'&lt;!channel&gt;&amp;_y_`", "<https://profiles.example.com/#view=", "&amp;base=v1&amp;new=v2|")

	r.Import(mend)
	slack.await(t, "Resolved", "shop v3")
	log := server.Stop().Stderr
	if len(slack.taken()) != 2 || strings.Contains(log+r.ReadFile("history.db"), "s3cret") {
		t.Errorf("too many messages, or the URL is shown: %q\n%s", slack.taken(), log)
	}
}

func TestOnlyAMessageThatSlackCallsInvalidIsDropped(t *testing.T) {
	r, slack := newRig(t), startWebhook(t, http.StatusBadRequest)
	flag := "--slack-webhook-file=" + r.WriteFile("hook", slack.URL)
	r.Import(good)
	r.Import(bad)
	slack.answer(http.StatusBadRequest, "The plain HTTP request was sent to HTTPS port")
	r.look(flag)
	Contains(t, r.ReadFile("metrics.prom"), `pprof_diff_notifications_waiting{receiver="slack"} 1`)
	slack.answer(http.StatusBadRequest, "invalid_payload")
	r.look(flag)
	Contains(t, r.ReadFile("metrics.prom"), `pprof_diff_notifications_dropped_total{receiver="slack"} 1`,
		`pprof_diff_notifications_waiting{receiver="slack"} 0`)
}

func TestAReceiverThatHangsDelaysNothingElse(t *testing.T) {
	r, slack := newRig(t), startWebhook(t, http.StatusOK)
	arrived, released := make(chan bool, 100), make(chan bool)
	stuck := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		arrived <- true
		<-released
	}))
	defer stuck.Close()
	defer close(released)
	r.Import(good)
	r.Import(bad)
	collector := r.Start("collect", r.target, "--interval=100ms", "--alert-interval=300ms",
		"--alertmanager", stuck.URL, "--slack-webhook-file", r.WriteFile("hook", slack.URL))
	<-arrived
	count := func() int { return strings.Count(r.OK("list", "snapshots", "--service=other"), "\n") }
	before := count()
	slack.await(t, "pages.prerender")
	Eventually(t, "more scrapes", func() bool { return count() > before+2 })
	if status := collector.Stop().Status; status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestAReceiverThatIsAddedLaterHearsOfWhatFires(t *testing.T) {
	r := newRig(t)
	r.Import(good)
	r.Import(bad)
	r.OK("collect", r.target, "--once", "--metrics-file=metrics.prom")
	r.expect(r.look(), "regression firing v2")
}

func TestAReadOnlyServerSaysThatItSendsNoAlerts(t *testing.T) {
	r := newRig(t)
	r.Import(good)
	Contains(t, r.Expect(2, "serve", "--read-only", "--alertmanager=http://127.0.0.1:1").Stderr, "alerts come from")
	r.Start("serve", "--read-only", "--listen=127.0.0.1:0", "--on-alert=true").WaitForOutput("--on-alert is ignored")
}

func TestBadAlertFlagsAreRefusedAtTheStart(t *testing.T) {
	r := newRig(t)
	for flag, complaint := range map[string]string{
		"--slack-webhook-file=missing":                            "missing",
		"--slack-webhook-file=" + r.WriteFile("hook", "s3cret\n"): "must hold the webhook's URL",
		"--slack-webhook-file=http://127.0.0.1:1/s3cret":          "takes a file",
		"--alertmanager=ftp://127.0.0.1:1":                        "--alertmanager",
		"--external-url=http://me:s3cret@127.0.0.1:1":             "password",
		"--alert-tolerance=heap=5":                                "not a percentage",
		"--alert-signals=heep":                                    "no signal 'heep'",
	} {
		for _, mode := range []string{"--once", "--check-config"} {
			said := r.Expect(2, "collect", r.target, mode, flag).Stderr
			Contains(t, said, complaint)
			if strings.Contains(said, "s3cret") {
				t.Errorf("a secret is shown: %s", said)
			}
		}
	}
}
