package collector

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

func group(service, address string) string {
	return fmt.Sprintf(`[{"targets": [%q], "labels": {"service": %q}}]`, address, service)
}

func TestTargetFilesAreFollowed(t *testing.T) {
	tool, a, b := harness.New(t), startFake(t), startFake(t)
	replaceFile(tool, "targets/a.json", group("a", a.Address))
	collector := tool.Start("collect", "--config", writeConfig(tool,
		job("files", "  file_sd_configs: [{files: [targets/*.json, targets/*.yml], refresh_interval: 50ms}]")))
	awaitMore(t, tool, "a", 1)

	replaceFile(tool, "targets/a.json", `[{"targets": [`)
	replaceFile(tool, "targets/b.yml", "- targets: ["+b.Address+"]\r\n  labels: {service: b}\r\n")
	collector.WaitForOutput(`discovery failed.*a\.json.*line 1`)
	awaitMore(t, tool, "b", 2)
	awaitMore(t, tool, "a", 2)

	harness.Must(t, os.Remove(tool.Path("targets/a.json")))
	awaitPinned(t, tool, a.Address)
	awaitMore(t, tool, "b", 2)
	asked := a.Requests("/debug/pprof/allocs")
	awaitMore(t, tool, "b", 3)
	equal(t, a.Requests("/debug/pprof/allocs"), asked)
}

func TestATargetThatLeftDiscoveryIsNotFailing(t *testing.T) {
	tool, api := harness.New(t), startFake(t).Intercept(refuse(500))
	list := func(services ...string) {
		for i, name := range services {
			services[i] = strings.Trim(group(name, api.Address), "[]")
		}
		replaceFile(tool, "targets.json", "["+strings.Join(services, ",")+"]")
	}
	await := func(wanted string) {
		t.Helper()
		harness.Eventually(t, wanted, func() bool {
			var states []string
			for _, target := range readStatus(tool).Targets {
				states = append(states, target.Service+" "+target.State)
			}
			return strings.Join(states, ", ") == wanted
		})
	}
	tool.Expect(1, "collect", "--once", "other="+api.URL)
	config := writeConfig(tool, job("files", "  file_sd_configs: [{files: [targets.json], refresh_interval: 50ms}]"))
	list("a", "b")
	collector := tool.Start("collect", "--config", config)
	await("a failing, b failing, other failing")
	list("b")
	await("a gone, b failing, other failing")

	collector.Stop()
	list("a")
	tool.Start("collect", "--config", config)
	await("a failing, b gone, other failing")
}

func TestASilentCanaryHoldsTheGateOnlyWhileItIsATarget(t *testing.T) {
	tool, api, canary := harness.New(t), startFake(t), startFake(t).Intercept(refuse(500))
	config := writeConfig(tool, job("api", "  file_sd_configs: [{files: [targets.json]}]"))
	collect := func(release, addresses string) string {
		tool.WriteFile("targets.json", `[{"targets": ["`+addresses+`"]}]`)
		tool.Run("collect", "--count=3", "--release", release, "--config", config)
		return tool.Run("gate", "--warmup=0", "--min-age=0").Stdout
	}
	collect("v1", api.Address)
	collect("v2", api.Address)
	harness.Contains(t, collect("v2", api.Address+`", "`+canary.Address), "has never answered")
	if report := collect("v2", api.Address); strings.Contains(report, "never answered") || report == "" {
		t.Fatal(report)
	}
}

func TestATargetThatLeavesDuringAScrapeHasThatOnePinned(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	replaceFile(tool, "targets.json", group("api", api.Address))
	tool.Start("collect", "--config", writeConfig(tool,
		job("files", "  file_sd_configs: [{files: [targets.json], refresh_interval: 50ms}]")))
	awaitMore(t, tool, "api", 1)
	asked, released := make(chan bool, 1), make(chan bool)
	api.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/debug/pprof/allocs" {
			asked <- true
			<-released
		}
		return false
	})
	<-asked
	replaceFile(tool, "targets.json", "[]")
	awaitPinned(t, tool, api.Address)
	count := len(snapshots(t, tool, "api"))
	close(released)
	harness.Eventually(t, "the last scrape", func() bool { return len(snapshots(t, tool, "api")) > count })
	equal(t, snapshots(t, tool, "api")[count].Pinned, true)
}

func TestAnHTTPListOutlastsItsServerAndAReload(t *testing.T) {
	tool, api := harness.New(t), startFake(t)
	list := startFake(t).Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !requireHeader("Authorization", "Bearer hunter2")(w, r) {
			fmt.Fprint(w, group("api", api.Address))
		}
		return true
	})
	config := writeConfig(tool, job("http", "  relabel_configs: [{source_labels: [__meta_url], target_label: from}]\n"+
		"  http_sd_configs: [{url: '"+list.URL+"/?key=hunter2', bearer_token: hunter2, refresh_interval: 50ms}]"))
	collector := tool.Start("collect", "--config", config)
	awaitMore(t, tool, "api", 1)

	list.Intercept(refuse(500))
	collector.WaitForOutput("discovery failed.*HTTP 500")
	collector.Signal(syscall.SIGHUP)
	collector.WaitForOutput("reloaded")
	awaitMore(t, tool, "api", 3)
	requireNoSecret(t, tool, collector.Stop().Stderr)
	tool.Expect(1, "collect", "--once", "--config", config)
}

func TestAHungSourceDelaysNoOther(t *testing.T) {
	tool := harness.New(t)
	hung := startFake(t).Intercept(hang)
	collector := tool.Start("collect", "--config", writeConfig(tool,
		job("hung", "  http_sd_configs: [{url: "+hung.URL+"}]"),
		job("files", "  file_sd_configs: [{files: [late.json], refresh_interval: 50ms}]")))
	harness.Eventually(t, "a request", func() bool { return hung.Requests("/") > 0 })
	replaceFile(tool, "late.json", group("late", startFake(t).Address))
	awaitMore(t, tool, "late", 1)
	if result := collector.Stop(); result.Status != 0 || strings.Contains(result.Stderr, "discovery failed") {
		t.Fatal(result.Stderr)
	}
}

func TestReloadingKeepsWhatDidNotChange(t *testing.T) {
	tool, a, b := harness.New(t), startFake(t), startFake(t)
	jobA, jobB := staticJob("a", a.Address, ""), staticJob("b", b.Address, "")
	collector := tool.Start("collect", "--listen", "127.0.0.1:0", "--config", writeConfig(tool, jobA))
	metrics := collector.WaitForOutput(`url=(http://\S+/)\n`)[1] + "metrics"
	awaitMore(t, tool, "a", 1)

	writeConfig(tool, jobB, "  scrape_intervall: 1s")
	collector.Signal(syscall.SIGHUP)
	collector.WaitForOutput(`reload failed.*line 13: unknown key`)
	harness.Contains(t, harness.Get(t, metrics), "pprof_diff_config_last_reload_successful 0\n")
	awaitMore(t, tool, "a", 2)

	a.Intercept(requireHeader("Authorization", "Bearer new"))
	collector.WaitForOutput("HTTP 401")
	writeConfig(tool, jobB, staticJob("a", a.Address, "  bearer_token: new"))
	collector.Signal(syscall.SIGHUP)
	collector.WaitForOutput("scrape recovered")
	awaitMore(t, tool, "b", 1)

	writeConfig(tool, jobB)
	collector.Signal(syscall.SIGHUP)
	awaitPinned(t, tool, a.Address)
	harness.Contains(t, harness.Get(t, metrics), "pprof_diff_targets 1\n",
		"pprof_diff_config_last_reload_successful 1\n")
	equal(t, collector.Stop().Status, 0)
}

const typeA, typeCNAME, typeSRV = 1, 5, 33

type record struct {
	kind uint16
	data []byte
}

func dnsName(name string) (encoded []byte) {
	for _, label := range strings.Split(name, ".") {
		encoded = append(append(encoded, byte(len(label))), label...)
	}
	return append(encoded, 0)
}

// serveDNS answers each question with a response code and records.
func serveDNS(t *testing.T, answer func(kind uint16) (byte, []record)) string {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	harness.Must(t, err)
	t.Cleanup(func() { socket.Close() })
	go func() {
		for {
			message := make([]byte, 512)
			_, sender, err := socket.ReadFrom(message)
			if err != nil {
				return
			}
			nameEnd := 12 + strings.IndexByte(string(message[12:]), 0) + 1
			code, records := answer(binary.BigEndian.Uint16(message[nameEnd:]))
			message = message[:nameEnd+4]
			copy(message[2:], []byte{0x85, 0x80 | code, 0, 1, 0, byte(len(records)), 0, 0, 0, 0})
			for _, r := range records {
				message = append(message, 0xc0, 12, 0, byte(r.kind), 0, 1, 0, 0, 0, 0, 0, byte(len(r.data)))
				message = append(message, r.data...)
			}
			socket.WriteTo(message, sender)
		}
	}()
	return socket.LocalAddr().String()
}

func TestDNSRecordsBecomeTargets(t *testing.T) {
	const found, serverFailure, malformed, noSuchName = 0, 2, 99, 3
	tool, api := harness.New(t), startFake(t)
	port := api.Listener.Addr().(*net.TCPAddr).Port
	var mode int32
	server := serveDNS(t, func(kind uint16) (byte, []record) {
		switch current := atomic.LoadInt32(&mode); {
		case current == malformed:
			return found, []record{{kind, []byte{1}}}
		case current != found:
			return byte(current), nil
		case kind == typeA:
			return found, []record{{typeCNAME, dnsName("alias.test")}, {typeA, []byte{127, 0, 0, 1}}}
		}
		return found, []record{
			{typeSRV, append([]byte{0, 0, 0, 0, byte(port >> 8), byte(port)}, dnsName("localhost")...)}}
	})
	keys := "refresh_interval: 50ms, nameserver: " + server
	collector := tool.Start("collect", "--config", writeConfig(tool,
		job("a", fmt.Sprintf("  dns_sd_configs: [{names: [api.test], type: A, port: %d, %s}]", port, keys)),
		job("srv", "  dns_sd_configs: [{names: [_pprof._tcp.api.test], "+keys+"}]")))
	awaitMore(t, tool, "a", 1)
	awaitMore(t, tool, "srv", 1)

	for _, fault := range []struct {
		mode      int32
		complaint string
	}{{serverFailure, "no name server"}, {malformed, "malformed"}} {
		atomic.StoreInt32(&mode, fault.mode)
		collector.WaitForOutput("job=srv .*" + fault.complaint)
		awaitMore(t, tool, "srv", 2)
	}
	atomic.StoreInt32(&mode, noSuchName)
	awaitPinned(t, tool, api.Address)
	awaitPinned(t, tool, fmt.Sprint("localhost:", port))
}
