// Package servers has the servers that judge the objects of tests. It is apart from testkit because it links all of
// client-go, which would slow down every test binary.
//
// Tests run against the in-process engine. With the build tag e2e, the same tests run against the real kube-apiserver
// in KUBEBUILDER_ASSETS.
package servers
