package markers

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Use is one marker as someone wrote it.
type Use struct {
	Marker   *Marker
	Prefixes []Prefix
	args     map[string][]rule.Literal
}

// Has reports whether the argument was given.
func (u *Use) Has(arg string) bool { return len(u.args[arg]) > 0 }

// Modifiers returns the use without the marker's own arguments, which may have the name of a modifier. A setting
// declares the modifiers that it takes as its arguments.
func (u *Use) Modifiers() *Use {
	own := func(name string, _ []rule.Literal) bool {
		isModifier := slices.ContainsFunc([]Arg{pathModifier, withinModifier, gateModifier}, named(name))
		return slices.ContainsFunc(u.Marker.Args, named(name)) && (u.Marker.Role != Setting || !isModifier)
	}
	modifiers := &Use{Marker: u.Marker, Prefixes: u.Prefixes, args: maps.Clone(u.args)}
	maps.DeleteFunc(modifiers.args, own)
	return modifiers
}

// Moved reports whether a modifier makes the marker act somewhere else than it stands.
func (u *Use) Moved() bool {
	modifiers := u.Modifiers()
	return modifiers.Has(pathModifier.Name) || modifiers.Has(withinModifier.Name)
}

// Conditional reports whether a modifier makes the marker apply only sometimes.
func (u *Use) Conditional() bool { return slices.ContainsFunc(conditions, u.Modifiers().Has) }

var conditions = []string{"when", "is", "isNot", "if", "where"}

// Warns reports whether a violation is accepted with a warning.
func (u *Use) Warns() bool { return u.Marker.Effect == Deprecates || u.Modifiers().Bool("warn", false) }

// Kinds returns what the use can stand on. Empty means anything.
func (u *Use) Kinds() []rule.Kind {
	if u.Marker.ReadsText() && u.Has(asArgument.Name) {
		return append([]rule.Kind{rule.String}, u.Marker.Kinds...)
	}
	return u.Marker.Kinds
}

// Literals returns the values of an argument.
func (u *Use) Literals(arg string) []rule.Literal { return u.args[arg] }

// Texts returns the values of an argument, without their quotes.
func (u *Use) Texts(arg string) []string {
	texts := make([]string, len(u.args[arg]))
	for i, literal := range u.args[arg] {
		texts[i] = literal.Text
	}
	return texts
}

// Text returns the value of an argument, or "".
func (u *Use) Text(arg string) string { return strings.Join(u.Texts(arg), ";") }

// Int returns the value of an Int argument, or fallback.
func (u *Use) Int(arg string, fallback int64) int64 {
	if n, err := strconv.ParseInt(u.Text(arg), 10, 64); err == nil {
		return n
	}
	return fallback
}

// Bool returns the value of a Bool argument, or fallback.
func (u *Use) Bool(arg string, fallback bool) bool {
	if !u.Has(arg) {
		return fallback
	}
	return u.Text(arg) == "true"
}

// set records an argument, after checking it against the marker's declaration.
func (u *Use) set(name string, values []rule.Literal) error {
	declared := slices.Concat(u.Marker.Args, u.Marker.Modifiers())
	i := slices.IndexFunc(declared, named(name))
	label := name + "="
	if name == "" {
		label = "+cel:" + u.Marker.Name
	}
	switch {
	case i < 0 && name == "":
		return fmt.Errorf("%s takes no value; arguments follow a colon, as in %s", label, u.Marker.Example)
	case i < 0:
		return unknownArgument(u.Marker, name, declared)
	case u.Has(name):
		return fmt.Errorf("%s is given twice", label)
	case declared[i].Type != Texts && len(values) > 1:
		return fmt.Errorf("%s takes one value; put it in quotes if the ; is part of it", label)
	}
	text := values[0].Text
	if _, err := strconv.ParseInt(text, 10, 64); declared[i].Type == Int && err != nil {
		return fmt.Errorf("%s takes an integer, not %q", label, text)
	}
	if declared[i].Type == Bool && text != "true" && text != "false" {
		return fmt.Errorf("%s takes true or false, not %q", label, text)
	}
	if declared[i].Type == Text && strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is empty", label)
	}
	u.args[name] = values
	return nil
}

func unknownArgument(m *Marker, name string, declared []Arg) error {
	var known []string
	for _, arg := range declared {
		if arg.Name != "" {
			known = append(known, arg.Name)
		}
	}
	hint := rule.DidYouMean(name, known)
	if hint == "" && len(known) > 0 {
		hint = "; it takes " + rule.Words(known, "and")
	}
	return fmt.Errorf("+cel:%s has no argument %q%s", m.Name, name, hint)
}

// complete checks what can be checked only once all arguments are known.
func (u *Use) complete() error {
	m := u.Marker
	for _, arg := range m.Args {
		switch {
		case !arg.Required || u.Has(arg.Name):
		case arg.Name == "":
			return fmt.Errorf("+cel:%s needs a value, as in %s", m.Name, m.Example)
		default:
			return fmt.Errorf("+cel:%s needs %s=, as in %s", m.Name, arg.Name, m.Example)
		}
	}
	switch modifiers := u.Modifiers(); {
	case modifiers.Has("is") && modifiers.Has("isNot"):
		return errors.New("is= and isNot= exclude each other")
	case (modifiers.Has("is") || modifiers.Has("isNot")) && !modifiers.Has("when"):
		return errors.New("is= and isNot= need when=, which names the field that they are about")
	case strings.ContainsAny(modifiers.Text("message"), "\r\n"):
		return errors.New("message= must not hold a line break")
	case len(u.Prefixes) > 0 && m.Scope == TypeOnly:
		return fmt.Errorf("+cel:%s does not take %s:; put it on the type itself", m.Name, u.Prefixes[0])
	case len(u.Prefixes) > 0 && (m.Role == Setting || m.Role == OnField && !modifiers.Has(keyModifier.Name)):
		return fmt.Errorf("+cel:%s does not take %s:; reach a field of the items with path=", m.Name, u.Prefixes[0])
	case m.Role == OnUpdate && (slices.Contains(u.Prefixes, Some) || slices.Contains(u.Prefixes, Keys) && m.Effect != KeepsEntries):
		return fmt.Errorf("+cel:%s compares a value with its old self, so some: and keys: do not apply", m.Name)
	}
	return nil
}
