//go:build e2e

package servers

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/version"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// APIServer is a kube-apiserver with its etcd, on loopback. For a release that is not packaged, it is
// apiextensions-apiserver, the part that serves CRDs, which does not take the Token.
type APIServer struct {
	URL, Token string
	kube       kube.Release
	client     *http.Client
	// hasPolicies is false for a server that serves only CRDs.
	hasPolicies bool
	policies    []schema.Policy
	// warnings, if not nil, gets those of each reply.
	warnings *[]string
}

// Start returns the server that the tests of this build run against.
func Start(t testing.TB) testkit.Server { return StartAPIServer(t) }

// StartAPIServer starts the programs in KUBEBUILDER_ASSETS, and stops them when the test ends.
func StartAPIServer(t testing.TB) *APIServer {
	t.Helper()
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		t.Fatal("KUBEBUILDER_ASSETS must name a folder with etcd and an API server; 'make e2e' sets it")
	}
	dir, ports := t.TempDir(), freePorts(t, 3)
	s := &APIServer{URL: "https://127.0.0.1:" + ports[0], Token: rand.Text()}
	certificate, key := adminCertificate(t)
	admin, err := tls.X509KeyPair(certificate, key)
	testkit.Must(t, err)
	// The server makes up its own certificate, and only this process knows its port.
	config := &tls.Config{InsecureSkipVerify: true, Certificates: []tls.Certificate{admin}}
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: config, MaxIdleConnsPerHost: 16}}
	testkit.Must(t, testkit.WriteFiles(dir, map[string]string{
		"tokens": s.Token + ",admin,admin,system:masters\n", "cert": string(certificate), "key": string(key), "self": fmt.Sprintf(selfConfig, s.URL),
	}))
	etcd := "http://127.0.0.1:" + ports[1]
	launch(t, dir, filepath.Join(assets, "etcd"), "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls=http://127.0.0.1:"+ports[2])
	program, flags := serverIn(assets)
	s.hasPolicies = program == "kube-apiserver"
	launch(t, dir, filepath.Join(assets, program), append(flags,
		"--etcd-servers="+etcd, "--cert-dir=certs", "--client-ca-file=cert", "--bind-address=127.0.0.1", "--secure-port="+ports[0])...)

	// With no cluster around it, apiextensions-apiserver's informers never sync.
	const ready = "/readyz?exclude=informer-sync"
	if err := until(t.Context(), func() bool { return s.Call(t.Context(), http.MethodGet, ready, nil, nil) == nil }); err != nil {
		log, _ := os.ReadFile(filepath.Join(dir, program+".log"))
		t.Fatalf("%s did not become ready: %v\n%s", program, err, log[max(len(log)-4000, 0):])
	}
	var info version.Info
	testkit.Must(t, s.Call(t.Context(), http.MethodGet, "/version", nil, &info))
	s.kube, err = kube.Parse(info.Major + "." + info.Minor)
	testkit.Must(t, err)
	t.Logf("%s %s", program, s.kube)
	return s
}

// selfConfig points apiextensions-apiserver at itself, because it insists on a cluster to delegate to. The client's
// certificate needs no delegation.
const selfConfig = `{"current-context": "self", "contexts": [{"name": "self", "context": {"cluster": "self"}}],
"clusters": [{"name": "self", "cluster": {"server": %q}}]}`

// serverIn returns the server that a folder holds, and the flags that only it takes.
func serverIn(assets string) (program string, flags []string) {
	if _, err := os.Stat(filepath.Join(assets, "apiextensions-apiserver")); err != nil {
		return "kube-apiserver", []string{
			"--advertise-address=127.0.0.1", "--token-auth-file=tokens",
			"--service-account-issuer=https://127.0.0.1", "--service-account-key-file=key", "--service-account-signing-key-file=key",
		}
	}
	return "apiextensions-apiserver", []string{
		"--kubeconfig=self", "--authentication-kubeconfig=self", "--authorization-kubeconfig=self", "--authentication-skip-lookup",
		"--enable-priority-and-fairness=false",
		"--disable-admission-plugins=NamespaceLifecycle,MutatingAdmissionWebhook,ValidatingAdmissionWebhook,MutatingAdmissionPolicy,ValidatingAdmissionPolicy",
	}
}

// adminCertificate returns a client certificate that is its own authority, and its key.
func adminCertificate(t testing.TB) (certificate, key []byte) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	testkit.Must(t, err)
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "admin", Organization: []string{"system:masters"}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private)
	testkit.Must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})
}

// Kube implements Server.
func (s *APIServer) Kube() kube.Release { return s.kube }

func freePorts(t testing.TB, count int) []string {
	ports := make([]string, count)
	for i := range ports {
		listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
		testkit.Must(t, err)
		defer func() { _ = listener.Close() }()
		_, ports[i], _ = net.SplitHostPort(listener.Addr().String())
	}
	return ports
}

func launch(t testing.TB, dir, program string, args ...string) {
	log, err := os.Create(filepath.Join(dir, filepath.Base(program)+".log"))
	testkit.Must(t, err)
	command := exec.CommandContext(context.Background(), program, args...)
	command.Dir, command.Stdout, command.Stderr = dir, log, log
	testkit.Must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
		_ = log.Close()
	})
}

func until(ctx context.Context, ready func() bool) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return ready(), nil })
}

// MethodApply stands for a PATCH that is a server-side apply.
const MethodApply = "APPLY"

// Call sends a request, and decodes the reply into result unless that is nil. A refusal is a *apierrors.StatusError.
func (s *APIServer) Call(ctx context.Context, method, path string, body, result any) error {
	var err error
	// Just after a CRD changes, a request can meet a passing 503.
	if waitErr := until(ctx, func() bool {
		err = s.callOnce(ctx, method, path, body, result)
		return !apierrors.IsServiceUnavailable(err) && !apierrors.IsTooManyRequests(err)
	}); waitErr != nil {
		return fmt.Errorf("%s %s: %w", method, path, waitErr)
	}
	return err
}

func (s *APIServer) callOnce(ctx context.Context, method, path string, body, result any) error {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	request.Header.Set("Content-Type", "application/json")
	switch method {
	case http.MethodPatch:
		request.Header.Set("Content-Type", "application/merge-patch+json")
	case MethodApply:
		request.Method = http.MethodPatch
		request.Header.Set("Content-Type", "application/apply-patch+yaml")
	}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if s.warnings != nil {
		*s.warnings = response.Header.Values("Warning")
	}
	reply, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		refusal := &apierrors.StatusError{}
		if json.Unmarshal(reply, &refusal.ErrStatus) != nil {
			return fmt.Errorf("%s: %s", response.Status, reply)
		}
		return refusal
	case result == nil:
		return nil
	}
	return json.Unmarshal(reply, result)
}
