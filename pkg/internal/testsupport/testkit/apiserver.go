//go:build e2e

package testkit

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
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
)

// APIServer is a kube-apiserver with its etcd, on loopback.
type APIServer struct {
	URL, Token string
	kube       kube.Release
	client     *http.Client
}

// Start returns the server that the tests of this build run against.
func Start(t testing.TB) Server { return StartAPIServer(t) }

// StartAPIServer starts the programs in KUBEBUILDER_ASSETS, and stops them when the test ends.
func StartAPIServer(t testing.TB) *APIServer {
	t.Helper()
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		t.Fatal("KUBEBUILDER_ASSETS must name a folder with etcd and kube-apiserver; 'make e2e' sets it")
	}
	dir, ports := t.TempDir(), freePorts(t, 3)
	s := &APIServer{URL: "https://127.0.0.1:" + ports[0], Token: rand.Text()}
	// The server makes up its own certificate, and only this process knows its port.
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, MaxIdleConnsPerHost: 16}}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	Must(t, err)
	Must(t, WriteFiles(dir, map[string]string{
		"tokens": s.Token + ",admin,admin,system:masters\n",
		"key":    string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	}))
	etcd := "http://127.0.0.1:" + ports[1]
	launch(t, dir, filepath.Join(assets, "etcd"), "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls=http://127.0.0.1:"+ports[2])
	launch(t, dir, filepath.Join(assets, "kube-apiserver"), "--etcd-servers="+etcd, "--cert-dir=certs",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+ports[0], "--token-auth-file=tokens",
		"--service-account-issuer=https://127.0.0.1", "--service-account-key-file=key", "--service-account-signing-key-file=key")

	if err := until(t.Context(), func() bool { return s.Call(t.Context(), http.MethodGet, "/readyz", nil, nil) == nil }); err != nil {
		log, _ := os.ReadFile(filepath.Join(dir, "kube-apiserver.log"))
		t.Fatalf("kube-apiserver did not become ready: %v\n%s", err, log[max(len(log)-4000, 0):])
	}
	var info version.Info
	Must(t, s.Call(t.Context(), http.MethodGet, "/version", nil, &info))
	s.kube, err = kube.Parse(info.Major + "." + info.Minor)
	Must(t, err)
	t.Logf("kube-apiserver %s", s.kube)
	return s
}

// Kube implements Server.
func (s *APIServer) Kube() kube.Release { return s.kube }

func freePorts(t testing.TB, count int) []string {
	ports := make([]string, count)
	for i := range ports {
		listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
		Must(t, err)
		defer func() { _ = listener.Close() }()
		_, ports[i], _ = net.SplitHostPort(listener.Addr().String())
	}
	return ports
}

func launch(t testing.TB, dir, program string, args ...string) {
	log, err := os.Create(filepath.Join(dir, filepath.Base(program)+".log"))
	Must(t, err)
	command := exec.CommandContext(context.Background(), program, args...)
	command.Dir, command.Stdout, command.Stderr = dir, log, log
	Must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
		_ = log.Close()
	})
}

func until(ctx context.Context, ready func() bool) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return ready(), nil })
}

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
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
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
