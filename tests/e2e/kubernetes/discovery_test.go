// Package kubernetes tests pod discovery against a real API server.
package kubernetes

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

const pods = "/api/v1/namespaces/default/pods"

type snapshot struct {
	Service, Release, Instance string
	Pinned                     bool
}

// latest returns the newest snapshot of each instance.
func latest(t *testing.T, tool *harness.Tool) map[string]snapshot {
	byInstance := map[string]snapshot{}
	if result := tool.Run("list", "snapshots", "--format", "json"); result.Status == 0 {
		var document struct{ Snapshots []snapshot }
		harness.Decode(t, result.Stdout, &document)
		for _, s := range document.Snapshots {
			s.Pinned = s.Pinned || byInstance[s.Instance].Pinned
			byInstance[s.Instance] = s
		}
	}
	return byInstance
}

func writeConfig(tool *harness.Tool, preset, keys string) string {
	return tool.WriteFile("config.yaml", fmt.Sprintf(`scrape_configs:
- job_name: pods
  scrape_interval: 200ms
  scrape_timeout: 30s
  relabel_presets: [%s]
  kubernetes_sd_configs: [{role: pod, refresh_interval: 200ms, %s}]
`, preset, keys))
}

// grant makes a service account that may only list pods, and returns a token of it.
func grant(api *harness.Kubernetes, account string) string {
	api.Kubectl("create", "serviceaccount", account)
	api.Kubectl("create", "clusterrolebinding", account, "--clusterrole=lister",
		"--serviceaccount=default:"+account)
	return api.Kubectl("create", "token", account)
}

func TestPods(t *testing.T) {
	api := harness.StartKubernetes(t)
	_, port, _ := net.SplitHostPort(harness.StartShop(t, "release-1.4", "-build-info=false").Address)
	const parca = `"annotations": {"parca.dev/scrape": "true"}, "labels": {"app": "shop"}`
	api.Kubectl("create", "clusterrole", "lister", "--verb=list", "--resource=pods")

	// Pods are listed by name, so these fill the first page and leave the others to the second.
	for i := 0; i < 260; i++ {
		api.Request("POST", pods, "application/json", fmt.Sprintf(
			`{"metadata": {"name": "a%d"}, "spec": {"containers": [{"name": "a", "image": "a"}]}}`, i))
	}
	api.RunPod("default", "shop-1", parca, "shop:1.4", port)
	api.RunPod("default", "unannotated", "", "shop:1.4", port)

	t.Run("come and go while the token rotates", func(t *testing.T) {
		tool := harness.New(t)
		token := tool.WriteFile("token", grant(api, "first"))
		collector := tool.Start("collect", "--profiles", "heap", "--config", writeConfig(tool, "parca",
			fmt.Sprintf("api_server: %q, bearer_token_file: token, tls_config: {ca_file: %q}", api.URL, api.CAFile)))
		await := func(wanted snapshot) {
			t.Helper()
			harness.Eventually(t, fmt.Sprint(wanted), func() bool { return latest(t, tool)[wanted.Instance] == wanted })
		}
		await(snapshot{"shop", "1.4", "default/shop-1", false})

		api.Kubectl("delete", "clusterrolebinding", "first")
		collector.WaitForOutput("discovery failed.*HTTP 403: .*cannot list")
		api.RunPod("default", "shop-2", parca, "shop:1.5", port)
		harness.Must(t, os.Rename(tool.WriteFile("next", grant(api, "second")), token))
		await(snapshot{"shop", "1.5", "default/shop-2", false})

		api.Request("DELETE", pods+"/shop-1?gracePeriodSeconds=0", "application/json", "")
		await(snapshot{"shop", "1.4", "default/shop-1", true})
		if result := collector.Stop(); result.Status != 0 || len(latest(t, tool)) != 2 {
			t.Fatal(latest(t, tool), result.Stderr)
		}
	})

	// A mount namespace of its own gives the collector the files that a pod has.
	t.Run("from inside a pod", func(t *testing.T) {
		if exec.Command("unshare", "--mount", "true").Run() != nil {
			harness.SkipOnThisMachine(t, "this user cannot make a mount namespace")
		}
		tool := harness.New(t)
		api.RunPod("default", "shop-3", parca, "shop:1.6", port)
		tool.WriteFile("account/token", grant(api, "third"))
		tool.WriteFile("account/namespace", "default")
		harness.Output(t, tool.Dir, "cp", api.CAFile, "account/ca.crt")
		const script = `mount -t tmpfs none /var/run && mkdir -p /var/run/secrets/kubernetes.io &&
			cp -r account /var/run/secrets/kubernetes.io/serviceaccount && exec "$@"`
		command := exec.Command("unshare", "--mount", "sh", "-c", script, "sh", tool.Program, "collect",
			"--once", "--profiles", "heap", "--config",
			writeConfig(tool, "parca", "namespaces: {own_namespace: true}"))
		host, apiPort, _ := net.SplitHostPort(strings.TrimPrefix(api.URL, "https://"))
		command.Dir = tool.Dir
		command.Env = append(tool.Env, "KUBERNETES_SERVICE_HOST="+host, "KUBERNETES_SERVICE_PORT="+apiPort)
		result := harness.Start(t, command).Wait()
		if result.Status != 0 || latest(t, tool)["default/shop-3"].Release != "1.6" {
			t.Fatal(latest(t, tool), result.Stderr)
		}
	})

	t.Run("by kubeconfig, namespace and selector", func(t *testing.T) {
		tool := harness.New(t)
		metadata := `"annotations": {"profiles.grafana.com/memory.scrape": "true"},
			"labels": {"app.kubernetes.io/name": "cart", "app.kubernetes.io/version": "2.0", "tier": %q}`
		api.Kubectl("create", "namespace", "prod")
		api.RunPod("prod", "wanted", fmt.Sprintf(metadata, "web"), "cart:latest", port)
		api.RunPod("prod", "other-tier", fmt.Sprintf(metadata, "batch"), "cart:latest", port)
		api.RunPod("default", "other-namespace", fmt.Sprintf(metadata, "web"), "cart:latest", port)
		tool.OK("collect", "--once", "--config", writeConfig(tool, "grafana", fmt.Sprintf(
			"kubeconfig_file: %q, namespaces: {names: [prod]}, selectors: [{role: pod, label: 'tier in (web)'}]",
			api.Kubeconfig)))
		wanted := map[string]snapshot{"prod/wanted": {"cart", "2.0", "prod/wanted", false}}
		if got := latest(t, tool); !reflect.DeepEqual(got, wanted) {
			t.Fatal(got)
		}
	})
}
