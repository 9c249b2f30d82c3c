package harness

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Kubernetes is a real API server with RBAC, on loopback. It has no nodes and no controllers, so
// objects are checked and stored, and nothing runs.
type Kubernetes struct {
	URL        string
	CAFile     string
	AdminToken string
	Kubeconfig string // the administrator's
	t          testing.TB
	client     *http.Client
}

// StartKubernetes starts etcd and kube-apiserver from conda-forge, and waits until they are ready.
func StartKubernetes(t testing.TB) *Kubernetes {
	t.Helper()
	program := filepath.Join(Conda(t, "kubernetes-server"), "kube-apiserver")
	dir := t.TempDir()
	etcd := startEtcd(t, dir)
	address := FreeAddress(t)
	k := &Kubernetes{URL: "https://" + address, CAFile: filepath.Join(dir, "tls.crt"),
		AdminToken: "admin-token", Kubeconfig: filepath.Join(dir, "kubeconfig"), t: t}
	k.writeCredentials(dir)

	_, port, _ := net.SplitHostPort(address)
	command := exec.Command(program, "--etcd-servers="+etcd, "--secure-port="+port,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--authorization-mode=RBAC", "--disable-admission-plugins=ServiceAccount",
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--token-auth-file=tokens.csv",
		"--service-account-issuer=test", "--service-account-key-file=tls.key",
		"--service-account-signing-key-file=tls.key")
	command.Dir, command.Env = dir, []string{}
	Start(t, command)
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		Eventually(t, "the API server's "+path, func() bool {
			_, err := k.send("GET", path, "", "")
			return err == nil
		})
	}
	return k
}

func startEtcd(t testing.TB, dir string) (url string) {
	program := filepath.Join(Conda(t, "etcd"), "etcd")
	address, peer := FreeAddress(t), "http://"+FreeAddress(t)
	url = "http://" + address
	Start(t, exec.Command(program, "--data-dir="+filepath.Join(dir, "etcd"),
		"--listen-client-urls="+url, "--advertise-client-urls="+url, "--listen-peer-urls="+peer,
		"--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer))
	WaitForPort(t, address)
	return url
}

func (k *Kubernetes) writeCredentials(dir string) {
	Output(k.t, dir, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
		"-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "tls.key", "-out", k.CAFile)
	tokens := k.AdminToken + ",admin,1,system:masters\n"
	Must(k.t, os.WriteFile(filepath.Join(dir, "tokens.csv"), []byte(tokens), 0o600))
	Must(k.t, os.WriteFile(k.Kubeconfig, []byte(fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: admin, user: {token: %q}}]
`, k.URL, k.CAFile, k.AdminToken)), 0o600))

	certificate, err := os.ReadFile(k.CAFile)
	Must(k.t, err)
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}
	k.client = &http.Client{Transport: transport, Timeout: patience}
}

func (k *Kubernetes) send(method, path, contentType, body string) (string, error) {
	request, err := http.NewRequest(method, k.URL+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+k.AdminToken)
	request.Header.Set("Content-Type", contentType)
	response, err := k.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		err = fmt.Errorf("%s %s: %s\n%s", method, path, response.Status, reply)
	}
	return string(reply), err
}

// Request calls the API as the administrator, requires success and returns the reply.
func (k *Kubernetes) Request(method, path, contentType, body string) string {
	k.t.Helper()
	reply, err := k.send(method, path, contentType, body)
	Must(k.t, err)
	return reply
}

// Kubectl runs kubectl as the administrator, requires success and returns its standard output.
func (k *Kubernetes) Kubectl(arguments ...string) string {
	k.t.Helper()
	flags := []string{"--kubeconfig", k.Kubeconfig, "--cache-dir", k.Kubeconfig + ".cache"}
	program := filepath.Join(Conda(k.t, "kubernetes-client"), "kubectl")
	return Output(k.t, "", program, append(flags, arguments...)...)
}

// RunPod makes a pod that seems to run at 127.0.0.1, with one container that declares `port`.
// `metadata` holds further members of its metadata in JSON, such as `"labels": {"app": "shop"}`.
func (k *Kubernetes) RunPod(namespace, name, metadata, image, port string) {
	k.t.Helper()
	if metadata != "" {
		metadata = ", " + metadata
	}
	pods := "/api/v1/namespaces/" + namespace + "/pods"
	k.Request("POST", pods, "application/json", fmt.Sprintf(`{"metadata": {"name": %q%s},
		"spec": {"containers": [{"name": "app", "image": %q,
			"ports": [{"name": "http", "containerPort": %s}]}]}}`, name, metadata, image, port))
	k.Request("PATCH", pods+"/"+name+"/status", "application/merge-patch+json",
		`{"status": {"phase": "Running", "podIP": "127.0.0.1", "podIPs": [{"ip": "127.0.0.1"}],
			"conditions": [{"type": "Ready", "status": "True"}]}}`)
}
