package validate

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/catalog"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

type identity struct {
	kind            runtimeschema.GroupKind
	namespace, name string
}

func identify(obj *admission.Object, resource *admission.Resource) identity {
	id := identity{kind: resource.Kind.GroupKind(), name: obj.GetName()}
	if resource.Namespaced {
		id.namespace = cmp.Or(obj.GetNamespace(), metav1.NamespaceDefault)
	}
	return id
}

// ReadOld reads the objects that manifests replace.
func (v *Validator) ReadOld(texts iter.Seq2[manifest.Text, *manifest.Error]) report.List {
	v.old = map[identity]*admission.Object{}
	var result Result
	for text, err := range texts {
		for _, document := range v.documents(text, err, &result.Problems) {
			obj := &admission.Object{Object: document.Object}
			if resource := resolve(v.Catalog, document, &result); resource != nil && obj.GetName() != "" {
				if v.old[identify(obj, resource)] != nil {
					result.Problems.Errorf(document.Pos(""), diag.CodeLoad, "%s is among the old objects twice", label(obj))
				}
				v.old[identify(obj, resource)] = obj
			}
		}
	}
	return result.Problems
}

// resolve returns what serves a document, or counts or reports why nothing does.
func resolve(installed *catalog.Catalog, document manifest.Document, result *Result) *admission.Resource {
	obj := &admission.Object{Object: document.Object}
	kind := obj.GroupVersionKind()
	group, _, _ := strings.Cut(obj.GetAPIVersion(), "/")
	switch {
	case kind.Kind == "" || kind.Version == "":
		// One that names a group or kind of the CRDs was meant to be an object.
		if document.InFolder && !installed.HasGroup(group) && !installed.HasKind(obj.GetKind()) {
			result.Skipped++
			return nil
		}
		result.Problems.Errorf(document.Pos(""), diag.CodeUnknownKind, "an object needs a kind, and an apiVersion such as example.com/v1")
		return nil
	case kind.Group == "" && installed.HasGroup(kind.Version):
		result.Problems.Errorf(document.Pos("apiVersion"), diag.CodeUnknownKind,
			"%s: the apiVersion %s lacks its version", label(obj), kind.Version)
		return nil
	case !installed.HasGroup(kind.Group):
		if hint := installed.DidYouMeanGroup(group, kind.Kind); hint != "" {
			result.Problems.Errorf(document.Pos("apiVersion"), diag.CodeUnknownKind, "%s: no CRD has the group %q%s", label(obj), group, hint).
				Fix = "if that group is another API, pass its CRD to --crds too"
			return nil
		}
		result.Skipped++
		// A line that is indented by mistake becomes part of the kind above it, and may be a Secret's.
		if name := kind.GroupKind().String(); !strings.ContainsFunc(name, unicode.IsSpace) {
			result.addSkippedKind(name, 1)
		}
		return nil
	}
	resource, err := installed.Resource(kind)
	if err != nil {
		result.Problems.Errorf(document.Pos("kind"), diag.CodeUnknownKind, "%s: %v", label(obj), err)
	}
	return resource
}

func label(obj *admission.Object) string {
	name := cmp.Or(obj.GetName(), obj.GetGenerateName(), "with no name")
	if obj.GetNamespace() != "" {
		name = obj.GetNamespace() + "/" + name
	}
	return obj.GetKind() + " " + name
}

func (v *Validator) judge(ctx context.Context, document manifest.Document, result *Result) {
	resource := resolve(v.Catalog, document, result)
	if resource == nil {
		return
	}
	obj := &admission.Object{Object: document.Object}
	tell := func(causes []admission.Cause, severity diag.Severity, code diag.Code, verdict string) {
		for _, cause := range causes {
			result.Problems.Addf(severity, document.Pos(cause.Field), code, "%s%s: %s", label(obj), verdict, cause).Fix = document.TemplateAdvice()
		}
	}
	if resource.Deprecation != "" {
		result.Problems.Warnf(document.Pos("apiVersion"), diag.CodeDeprecatedVersion, "%s: %s", label(obj), resource.Deprecation)
	}
	resource = resource.WithWarnings(func(cause admission.Cause) {
		tell([]admission.Cause{cause}, diag.Warning, diag.CodePolicyWarning, "")
	})
	if v.Stored {
		v.audit(resource.Audit(ctx, obj, v.Floor), &result.Counts, tell)
		return
	}

	var refusal error
	if old := v.old[identify(obj, resource)]; old == nil {
		_, refusal = resource.Create(ctx, obj)
	} else {
		// With no conversion webhook, that is all there is to converting.
		old = old.DeepCopy()
		old.SetAPIVersion(obj.GetAPIVersion())
		_, refusal = resource.Update(ctx, old, obj)
		result.Updates++
	}
	if refusal == nil {
		result.Valid++
		return
	}
	result.Invalid++
	tell(admission.Causes(refusal), diag.Error, diag.CodeInvalidObject, "")
}

func (v *Validator) audit(audit admission.Audit, counts *Counts, tell func([]admission.Cause, diag.Severity, diag.Code, string)) {
	locked := func(refusal error, why string) {
		counts.Locked++
		locking, isLocking := admission.Causes(refusal), map[admission.Cause]bool{}
		for _, cause := range locking {
			isLocking[cause] = true
		}
		tell(locking, diag.Error, diag.CodeStoredLocked, " is locked ("+why+")")
		others := slices.DeleteFunc(audit.Violations, func(cause admission.Cause) bool { return isLocking[cause] })
		tell(others, diag.Warning, diag.CodeStoredInvalid, " is also invalid")
	}
	switch {
	case audit.FlawedEquality != nil:
		locked(audit.FlawedEquality, "on "+v.Floor.String()+", a rule's == does not find it unchanged")
	case audit.MetadataEdit != nil:
		locked(audit.MetadataEdit, "label edits and finalizer removal are refused")
	case audit.StatusWrite != nil:
		locked(audit.StatusWrite, "status writes are refused")
	case audit.OldStatusWrite != nil:
		locked(audit.OldStatusWrite, "status writes are refused before Kubernetes "+kube.StatusRatcheting.Since.String())
	case audit.Invalid != nil:
		counts.Invalid++
		tell(audit.Violations, diag.Warning, diag.CodeStoredInvalid, " is invalid but editable")
	default:
		counts.Valid++
	}
}
