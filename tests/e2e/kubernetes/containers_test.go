package kubernetes

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

const mergePatch = "application/merge-patch+json"

// A namespace holds the pods of one subtest, and the collector that watches it.
type namespace struct {
	*harness.Tool
	api  *harness.Kubernetes
	name string
}

func newNamespace(t *testing.T, api *harness.Kubernetes, name string) namespace {
	api.Request("POST", "/api/v1/namespaces", "application/json", fmt.Sprintf(`{"metadata": {"name": %q}}`, name))
	tool := harness.New(t)
	writeConfig(tool, "parca", fmt.Sprintf("kubeconfig_file: %q, namespaces: {names: [%s]}", api.Kubeconfig, name))
	return namespace{tool, api, name}
}

func (n namespace) pod(name string) string {
	return "/api/v1/namespaces/" + n.name + "/pods/" + name
}

// run makes a pod that is annotated for scraping. `metadata` and `spec` are members in JSON.
func (n namespace) run(name, port, metadata, spec string) {
	if port != "" {
		port = fmt.Sprintf(`, "parca.dev/port": %q`, port)
	}
	n.api.Request("POST", n.pod(""), "application/json", fmt.Sprintf(`{"metadata": {"name": %q, %s,
		"annotations": {"parca.dev/scrape": "true"%s}}, "spec": {%s}}`, name, metadata, port, spec))
	n.api.Request("PATCH", n.pod(name)+"/status", mergePatch,
		`{"status": {"phase": "Running", "podIP": "127.0.0.1", "podIPs": [{"ip": "127.0.0.1"}]}}`)
}

var collect = []string{"collect", "--profiles=heap", "--config=config.yaml"}

// expect scrapes once, and requires each pod's "SERVICE RELEASE".
func (n namespace) expect(t *testing.T, wanted map[string]string) {
	t.Helper()
	n.OK(append(collect, "--once")...)
	found := latest(t, n.Tool)
	for pod, names := range wanted {
		if s := found[n.name+"/"+pod]; s.Service+" "+s.Release != names {
			t.Errorf("%s is %q %q, want %q", pod, s.Service, s.Release, names)
		}
	}
}

func portOf(shop *harness.Shop) string {
	_, port, _ := net.SplitHostPort(shop.Address)
	return port
}

func testNamesAsDeployed(t *testing.T, n namespace, port string) {
	const (
		chart   = `"labels": {"app.kubernetes.io/name": "shop", "app.kubernetes.io/version": "1.16.0"}`
		app     = `{"name": "app", "image": "registry:5000/shop:%s"}`
		serving = `{"name": "app", "image": "shop:%s", "ports": [{"containerPort": %s}]%s}`
		istio   = `{"name": "istio-proxy", "image": "proxyv2:1.24.1", "ports": [{"containerPort": 15090}]}`
		cronJob = `"ownerReferences": [{"apiVersion": "batch/v1", "kind": "Job", "name": %q, "uid": "1", "controller": true}]`
	)
	containers := func(list ...string) string { return `"containers": [` + strings.Join(list, ",") + "]" }
	n.run("helm-1", port, chart, containers(fmt.Sprintf(app, "a1")))
	n.run("helm-2", port, chart, containers(fmt.Sprintf(app, "a2")))
	n.run("untagged", port, chart, containers(fmt.Sprintf(app, "latest")))
	n.run("helm-untagged", port, strings.Replace(chart, "{", `{"helm.sh/chart": "shop-0.1.0", `, 1),
		containers(fmt.Sprintf(app, "latest")))
	n.run("mesh", port, chart, containers(istio, fmt.Sprintf(app, "b1")))
	n.run("mesh-by-port", "", chart, containers(istio, fmt.Sprintf(serving, "b2", port, "")))
	n.run("native", port, chart, containers(`{"name": "main", "image": "main:9"}`)+`, "initContainers": [`+
		`{"name": "setup", "image": "setup:8"}, `+fmt.Sprintf(serving, "c1", port, `, "restartPolicy": "Always"`)+"]")
	n.run("run-1", port, fmt.Sprintf(cronJob, "report-29977920"), containers(fmt.Sprintf(app, "d1")))
	n.run("run-2", port, fmt.Sprintf(cronJob, "report-29977980"), containers(fmt.Sprintf(app, "d1")))
	n.run("job", port, fmt.Sprintf(cronJob, "migrate-2"), containers(fmt.Sprintf(app, "d1")))
	n.expect(t, map[string]string{"helm-1": "shop a1", "helm-2": "shop a2", "untagged": "shop 1.16.0",
		"mesh": "shop b1", "mesh-by-port": "shop b2", "native": "shop c1",
		"run-1": "report d1", "run-2": "report d1", "job": "migrate-2 d1"})
	if release := latest(t, n.Tool)[n.name+"/helm-untagged"].Release; !strings.HasPrefix(release, "build-") {
		t.Errorf("a chart's untagged image is release %q, which its next deploy would be too", release)
	}
}

func testComponents(t *testing.T, n namespace, port string) {
	run := func(pod, application, component string) {
		n.run(pod, port, fmt.Sprintf(`"labels": {"app.kubernetes.io/name": %q, "app.kubernetes.io/component": %q}`,
			application, component), `"containers": [{"name": "app", "image": "app:1"}]`)
	}
	run("ingester", "loki", "ingester")
	run("querier", "loki", "querier")
	run("web", "shop", "web")
	n.expect(t, map[string]string{"ingester": "loki-ingester 1", "querier": "loki-querier 1", "web": "shop 1"})

	for _, pod := range []string{"ingester", "querier"} {
		n.api.Request("DELETE", n.pod(pod)+"?gracePeriodSeconds=0", "application/json", "")
	}
	run("querier-2", "loki", "querier")
	run("web-2", "shop", "web")
	run("worker", "shop", "worker")
	n.expect(t, map[string]string{"querier-2": "loki-querier 1", "web-2": "shop 1", "worker": "shop-worker 1"})
}

func TestContainers(t *testing.T) {
	api, port := harness.StartKubernetes(t), portOf(harness.StartShop(t, "release-1.4", "-build-info=false"))
	t.Run("names", func(t *testing.T) { testNamesAsDeployed(t, newNamespace(t, api, "names"), port) })
	t.Run("components", func(t *testing.T) { testComponents(t, newNamespace(t, api, "components"), port) })
	t.Run("out of memory", func(t *testing.T) { testOutOfMemory(t, newNamespace(t, api, "oom")) })
	t.Run("pods that end", func(t *testing.T) { testPodsThatEnd(t, newNamespace(t, api, "ends")) })
}
