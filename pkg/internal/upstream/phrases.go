// Package upstream reads the English in other projects' errors, where they give nothing else to go by. A test provokes
// each phrase, so that an upgrade which rewords one fails there.
package upstream

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// From cel-go:

var (
	celIssue       = regexp.MustCompile(`ERROR: <input>:(-?\d+):(\d+): (.*)`)
	selfTypeName   = regexp.MustCompile(`selfType\d+`)
	undefinedField = regexp.MustCompile(`^undefined field '(.*)'`)
	undeclaredName = regexp.MustCompile(`^undeclared reference to '([^']*)'`)
)

// FirstCELIssue returns the first issue of a compile error, without the parts that help nobody. Its line and column
// count from 1, and are 0 if the error has none.
func FirstCELIssue(compileError string) (message string, line, column int) {
	parts := celIssue.FindStringSubmatch(compileError)
	if parts == nil {
		return compileError, 0, 0
	}
	line, _ = strconv.Atoi(parts[1])
	column, _ = strconv.Atoi(parts[2])
	message = strings.TrimSuffix(selfTypeName.ReplaceAllString(parts[3], "self"), " (in container '')")
	message, _, _ = strings.Cut(message, " expecting {")
	return message, max(line, 1), max(column, 1)
}

// UndefinedField returns the field that an issue says a struct lacks, or "".
func UndefinedField(issue string) string { return captured(undefinedField, issue) }

// UndeclaredName returns the variable or function that an issue says does not exist, or "".
func UndeclaredName(issue string) string { return captured(undeclaredName, issue) }

// From the server's validation of a CRD:

// IsOptionalListKey reports whether a refusal is about a map list's key that can be absent.
func IsOptionalListKey(detail string) bool {
	return strings.Contains(detail, "x-kubernetes-list-map-keys, so it must have a default or be a required")
}

// IsGranularSetItem reports whether a refusal is about a set's item that is not atomic.
func IsGranularSetItem(detail string) bool {
	return strings.Contains(detail, "must be atomic as item of a list")
}

// From its validation of an object:

var (
	fieldInMessage  = regexp.MustCompile(`^Invalid value: "": (?:"([^"]+)" must (?:not )?validate|Checked value must be of type .* in (\S+)$)`)
	evaluationError = regexp.MustCompile(`evaluating rule|no such key|no such overload|cost limit|cost budget|rule compile error`)
)

// FieldInMessage returns the field of a cause that names it only in its message, or "". Those of anyOf, oneOf, not and
// some formats do.
func FieldInMessage(message string) string { return captured(fieldInMessage, message) }

// RulesSkipped is the cause that says that the rules did not run, because of the other causes.
const RulesSkipped = "some validation rules were not checked because the object was invalid; " +
	"correct the existing errors to complete validation"

// IsRulesSkipped reports whether a cause is RulesSkipped.
func IsRulesSkipped(message string) bool { return strings.Contains(message, RulesSkipped) }

// IsEvaluationError reports whether a refusal comes from a rule that gave no answer.
func IsEvaluationError(message string) bool { return evaluationError.MatchString(message) }

// IsNumberFormat reports whether a cause's detail is about a number that its type or format cannot hold.
func IsNumberFormat(detail string) bool {
	return strings.HasPrefix(detail, "Checked value must be of type")
}

// IsCostAbort reports whether a refusal says that a cost limit kept the remaining rules from running.
func IsCostAbort(message string) bool {
	return strings.Contains(message, "no further validation rules will be run")
}

var (
	fractionInInteger = regexp.MustCompile(`must be of type int(?:32|64): "float64"$`)
	tooLong           = regexp.MustCompile(`^may not be more than (\d+) bytes?$`)
	leastLength       = regexp.MustCompile(` in body should (?:be at least (\d+) chars long|have at least (\d+) (?:items|properties))$`)
	singularUnit      = regexp.MustCompile(`^(?:may not be more than 1 byte|must have at most 1 item)$`)
	labelTerms        = regexp.MustCompile(`must be no more than \d+ bytes|a valid label key must`)
)

// LeastLength returns the minLength, minItems or minProperties that a cause's detail is about.
func LeastLength(detail string) (least int, found bool) {
	least, err := strconv.Atoi(captured(leastLength, detail))
	return least, err == nil
}

// WithoutNumberFormat words the detail for a fraction in an int32 or int64 as a release that drops those formats does.
func WithoutNumberFormat(detail string) string {
	return fractionInInteger.ReplaceAllString(detail, `must be of type integer: "number"`)
}

// WithoutLengthInBytes words a cause's detail as a release without kube.LengthInBytes does.
func WithoutLengthInBytes(detail string) string {
	return tooLong.ReplaceAllString(detail, "may not be longer than $1")
}

// WithoutSingularUnits does that for kube.SingularUnits.
func WithoutSingularUnits(detail string) string {
	return singularUnit.ReplaceAllString(detail, "${0}s")
}

// WithoutLabelTerms does that for kube.LabelTerms.
func WithoutLabelTerms(detail string) string {
	return labelTerms.ReplaceAllStringFunc(detail, strings.NewReplacer("bytes", "characters", "valid label key", "qualified name").Replace)
}

// IsMessageOf reports whether a cause's detail is what a rule with this text and message gives.
func IsMessageOf(detail, rule, message string) bool {
	return detail == cmp.Or(strings.TrimSpace(message), "failed rule: "+strings.TrimSpace(rule))
}

// From controller-tools:

// IsGenericType reports whether an error is about a type with type arguments.
func IsGenericType(message string) bool {
	return strings.HasPrefix(message, "unsupported AST kind *ast.Index")
}

// IsUntaggedField reports whether an error is about a struct field with no JSON tag.
func IsUntaggedField(message string) bool { return strings.Contains(message, "without JSON tag") }

// IsInterfaceType reports whether an error is about an interface type.
func IsInterfaceType(message string) bool {
	return strings.Contains(message, "interface type is not supported")
}

// IsUnsupportedType reports whether an error is about a function, a channel or a complex number.
func IsUnsupportedType(message string) bool { return unsupportedType.MatchString(message) }

var unsupportedType = regexp.MustCompile(`^unsupported (AST kind \*ast\.(Func|Chan)Type|type ")`)

// IsTypeConflict reports whether an error says that two schemas for one value have different types. It has no position.
func IsTypeConflict(message string) bool {
	return strings.HasPrefix(message, "conflicting types in allOf")
}

// From go/parser and go/types:

var tooNewForGo = regexp.MustCompile(`method must have no type parameters|requires newer Go version`)

// IsTooNewForGo reports whether an error is about source that only a later Go can read.
func IsTooNewForGo(message string) bool { return tooNewForGo.MatchString(message) }

// From the YAML parsers:

var yamlLine = regexp.MustCompile(`^(?:error converting YAML to JSON: )?(?:yaml: )?(?:line (\d+): )?`)

// quotingYAMLError matches the errors that go on to quote a value, which may be a Secret's.
var quotingYAMLError = regexp.MustCompile(
	`unknown anchor|cannot decode !!\w+|invalid map key|unsupported map key|invalid character|cannot unmarshal`)

// YAMLError splits an error into its line, which is 0 if it has none, and the rest without any value from the document.
func YAMLError(text string) (line int, message string) {
	parts := yamlLine.FindStringSubmatch(text)
	line, _ = strconv.Atoi(parts[1])
	message = strings.TrimPrefix(text, parts[0])
	if found := quotingYAMLError.FindStringIndex(message); found != nil {
		message = message[:found[1]]
	}
	return line, message
}

// IsTooDeep reports whether a parser gave up on a document's nesting.
func IsTooDeep(message string) bool { return strings.Contains(message, "exceeded max depth") }

// IsUnknownAnchor reports whether a parser met an alias with no anchor before it.
func IsUnknownAnchor(message string) bool { return strings.HasPrefix(message, "unknown anchor") }

func captured(pattern *regexp.Regexp, text string) string {
	if parts := pattern.FindStringSubmatch(text); parts != nil {
		return strings.Join(parts[1:], "")
	}
	return ""
}
