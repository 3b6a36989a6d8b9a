package admission

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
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

// For anyOf, oneOf, not and some formats, the server names the field only in its message.
var fieldInMessage = regexp.MustCompile(`^Invalid value: "": (?:"([^"]+)" must (?:not )?validate|Checked value must be of type .* in (\S+)$)`)

// Causes splits a refusal into its causes, sorted. It leaves out the note that rules were skipped for these.
func Causes(refusal error) []Cause {
	var causes []Cause
	if unknown, ok := errors.AsType[*UnknownFieldsError](refusal); ok {
		for _, path := range unknown.Paths {
			causes = append(causes, Cause{path, "unknown field"})
		}
	} else if status, ok := errors.AsType[*apierrors.StatusError](refusal); ok && status.ErrStatus.Details != nil {
		for _, c := range status.ErrStatus.Details.Causes {
			cause := Cause{strings.TrimPrefix(c.Field, "<nil>"), c.Message}
			if parts := fieldInMessage.FindStringSubmatch(c.Message); parts != nil && cause.Field == "" {
				cause.Field = parts[1] + parts[2]
			}
			if !strings.Contains(c.Message, "some validation rules were not checked") {
				causes = append(causes, cause)
			}
		}
	}
	if len(causes) == 0 && refusal != nil {
		return []Cause{{Message: refusal.Error()}}
	}
	slices.SortFunc(causes, func(a, b Cause) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(causes)
}
