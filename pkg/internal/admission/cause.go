package admission

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

// Cause is one reason for a refusal. Field is empty if that is about the whole object.
type Cause struct {
	Field, Message string
}

func (c Cause) String() string {
	if c.Field == "" {
		return c.Message
	}
	return c.Field + ": " + c.Message
}

// Under reports whether the cause is about a field, or about something inside it.
func (c Cause) Under(field string) bool {
	rest, found := strings.CutPrefix(c.Field, strings.TrimPrefix(field, "."))
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Causes splits a refusal into its causes, sorted. It leaves out the note that rules were skipped for these.
func Causes(refusal error) []Cause {
	var causes []Cause
	if unknown, ok := errors.AsType[*UnknownFieldsError](refusal); ok {
		for _, path := range unknown.Paths {
			causes = append(causes, Cause{path, "unknown field"})
		}
	} else if denied, ok := errors.AsType[*PolicyError](refusal); ok {
		causes = append(causes, CauseIn(denied.Message))
	} else if status, ok := errors.AsType[*apierrors.StatusError](refusal); ok && status.ErrStatus.Details != nil {
		for _, c := range status.ErrStatus.Details.Causes {
			cause := Cause{cmp.Or(strings.TrimPrefix(c.Field, "<nil>"), upstream.FieldInMessage(c.Message)), c.Message}
			if !upstream.IsRulesSkipped(c.Message) {
				causes = append(causes, cause)
			}
		}
	}
	if len(causes) == 0 && refusal != nil {
		return []Cause{{Message: refusal.Error()}}
	}
	return sorted(causes)
}

// sorted gives the same order on every run. The server finds causes in the order of its maps.
func sorted(causes []Cause) []Cause {
	slices.SortFunc(causes, func(a, b Cause) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(causes)
}
