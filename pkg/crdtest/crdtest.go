// Package crdtest gives the API server's verdict on custom resources in a Go test, without a cluster.
//
// It runs the server's own code: strict field checking, pruning, defaulting, OpenAPI, list types, CEL, ratcheting and
// the status subresource. That is the code of one recent release; docs/testing.md lists where older servers differ.
package crdtest

import (
	"context"
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/offline/catalog"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/offline/suite"
)

// Server has some CRDs installed. It stores nothing, never changes its arguments, and is safe for concurrent use.
type Server struct {
	installed *catalog.Catalog
}

// Load installs the CRDs in files and folders. It fails if every supported release of Kubernetes would refuse one.
func Load(ctx context.Context, paths ...string) (*Server, error) {
	installed, problems := catalog.Load(ctx, paths, catalog.Options{})
	var errs []error
	for _, d := range problems {
		if d.Severity == diag.Error {
			errs = append(errs, errors.New(d.String()))
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return &Server{installed}, nil
}

// Create returns the object that the server would store, or its refusal. For an invalid object that is the
// *errors.StatusError of k8s.io/apimachinery, with a cause for each field.
func (s *Server) Create(ctx context.Context, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return s.write(obj, func(r *admission.Resource) (*admission.Object, error) { return r.Create(ctx, obj) })
}

// Update is Create for an object that replaces a stored one. The stored one need not be valid.
func (s *Server) Update(ctx context.Context, stored, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return s.write(obj, func(r *admission.Resource) (*admission.Object, error) { return r.Update(ctx, stored, obj) })
}

// UpdateStatus is Update through the status subresource, if the kind has one.
func (s *Server) UpdateStatus(ctx context.Context, stored, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return s.write(obj, func(r *admission.Resource) (*admission.Object, error) { return r.UpdateStatus(ctx, stored, obj) })
}

func (s *Server) write(obj *admission.Object, request func(*admission.Resource) (*admission.Object, error)) (*admission.Object, error) {
	resource, err := s.installed.Resource(obj.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	result, err := request(resource)
	if err != nil {
		return nil, err
	}
	return result, nil
}

// RunSuites runs the suites in files and folders, as crdcel test does, with a subtest for each suite and case.
func (s *Server) RunSuites(t *testing.T, paths ...string) {
	t.Helper()
	found, problems := suite.Load(s.installed, manifest.Input{}.Read(paths), nil)
	for _, d := range problems {
		t.Error(d)
	}
	runner, cases := &suite.Runner{Catalog: s.installed}, 0
	for _, each := range found.Suites {
		cases += len(each.Cases)
		t.Run(each.Name, func(t *testing.T) {
			for _, c := range each.Cases {
				t.Run(c.Name, func(t *testing.T) {
					if err := runner.Run(t.Context(), each, c); err != nil {
						t.Errorf("%s: %v", c.Pos, err)
					}
				})
			}
		})
	}
	if cases == 0 {
		t.Errorf("there is no case in %v", paths)
	}
}
