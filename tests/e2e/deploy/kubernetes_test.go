package deploy

import (
	"fmt"
	"net"
	"strings"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

func TestKubernetesManifest(t *testing.T) {
	api, m := StartKubernetes(t), newMachine(t)
	// A pod template that breaks the namespace's security standard gets a warning.
	api.Kubectl("apply", "--validate=strict", "--warnings-as-errors", "--filename",
		shippedPath("kubernetes/pprof-diff.yaml"))
	get := func(kind, path string) string {
		return api.Kubectl("--namespace=pprof-diff", "get", kind, "pprof-diff", "-o=jsonpath={"+path+"}")
	}

	// Outside a pod, the address and the service account's token have to be spelled out.
	m.WriteFile("account", api.Kubectl("--namespace=pprof-diff", "create", "token", "pprof-diff"))
	discovery := fmt.Sprintf(
		"- {role: pod, api_server: %q, bearer_token_file: account, tls_config: {ca_file: %q}}",
		api.URL, api.CAFile)
	config := m.localize(get("configmap", `.data.config\.yaml`))
	Contains(t, config, "- role: pod")
	m.WriteFile("config.yaml", strings.Replace(config, "- role: pod", discovery, 1))
	m.WriteFile("token", "the-token-of-the-page\n")

	_, port, _ := net.SplitHostPort(m.shop.Address)
	api.RunPod("default", "shop-0",
		fmt.Sprintf(`"annotations": {"parca.dev/scrape": "true", "parca.dev/port": %q},
			"labels": {"rollouts-pod-template-hash": "7d9f"}`, port),
		"shop:release-1.4", port)
	const container = ".spec.template.spec.containers[0]"
	m.shell("exec pprof-diff " + get("statefulset", container+".args[*]"))
	m.waitForTheShopsProfiles()
	Contains(t, m.OK("top", `{pod_template_hash="7d9f"}`), "main.buildIndex") // as rollouts/argo.yaml asks
	WaitForPort(t, m.listen)
	Get(t, "http://"+m.listen+get("statefulset", container+".readinessProbe.httpGet.path"))
	Contains(t, Get(t, "http://user:the-token-of-the-page@"+m.listen+"/api/v1/services"), "shop")
}
