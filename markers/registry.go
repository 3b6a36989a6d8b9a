// Package markers is the registry of +cel: markers, and their grammar.
//
// Each marker is one small file that declares its arguments and help, and turns one use into constraints. Help, the
// reference page and the checks on arguments all come from those declarations. Modifiers such as when= and path= are
// applied afterwards, so every marker has them.
package markers

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Marker declares a +cel: marker.
type Marker struct {
	// Name is what follows "+cel:".
	Name    string
	Summary string
	// Example is a use of the marker, from the "+" on.
	Example string
	Role    Role
	Scope   Scope
	Effect  Effect
	// Kinds are what the marker can stand on. Empty means anything.
	Kinds []rule.Kind
	// Args are its arguments. The one named "" follows the marker's name: +cel:NAME=VALUE.
	Args []Arg
	// Build returns the constraints of one use. It is called for each place in a CRD that the use reaches.
	Build func(Site) ([]rule.Constraint, error)
	// Propose returns the uses that might say what a hand-written rule does. It may be nil. It can guess freely, because
	// crdcel migrate keeps only what it shows to be equivalent.
	Propose func(Hint) []Arguments

	builtIn bool
}

// Role says what a marker is about, and so which modifiers it takes.
type Role int

// The roles.
const (
	// OnValue constrains a value that is set.
	OnValue Role = iota
	// OnField constrains a field within its struct.
	OnField
	// OnMembers constrains the fields of a struct, so when= names one of those.
	OnMembers
	// OnUpdate constrains how a value changes.
	OnUpdate
	// Setting changes how other markers are read.
	Setting
)

// Scope says which declarations a marker can stand on.
type Scope int

// The scopes.
const (
	FieldOrType Scope = iota
	PackageOnly
	Anywhere
	TypeOnly
)

// Effect is what a marker does to other markers and to the run, beside the constraints that it builds.
type Effect int

// The effects.
const (
	NoEffect Effect = iota
	// LimitsValues makes the marker's values the only ones that other markers may name for its field.
	LimitsValues
	// SetsRatchet turns guards on, or with the value false off, at and below the marker.
	SetsRatchet
	// RatchetsItems makes a list forgive its items one by one.
	RatchetsItems
	// SetsFloor takes the value as the oldest Kubernetes.
	SetsFloor
	// Waives takes the values as diagnostic codes to leave out.
	Waives
	// CountsEntries makes where= filter the entries of the marker's own list or map, through Site.Where.
	CountsEntries
	// DeclaresGates takes the values as the names of feature gates.
	DeclaresGates
	// Gates makes a field or kind exist only while the gates in the values are as they say.
	Gates
	// Omits takes a field out of the schema.
	Omits
	// Loosens takes what the values name off a field.
	Loosens
	// TrimsDescriptions cuts the descriptions below the marker to as many bytes as the value says.
	TrimsDescriptions
	// KeepsStockMarkers asks for stock markers beside the +cel: markers of a package.
	KeepsStockMarkers
	// Describes adds the constraints to the descriptions at and below the marker, or with the value false stops that.
	Describes
	// StartsGenerated ends the part of a comment that is read.
	StartsGenerated
	// KeepsEntries lets an update marker take keys:, for it is about which entries a map has.
	KeepsEntries
	// Unrolls writes the schema of a recursive type out, as many times as the value says.
	Unrolls
	// Deprecates makes a violation of the marker a warning, as warn=true does.
	Deprecates
)

// Arg declares an argument.
type Arg struct {
	Name     string
	Type     ArgType
	Required bool
	Help     string
	// Names says what its values name, for an editor to offer. Choices are the words that it takes, separated by ";".
	Names   Named
	Choices string
}

// Named is what the values of an argument name.
type Named int

// What an argument can name.
const (
	Nothing Named = iota
	// Siblings are the other fields of the struct that has the marker's field.
	Siblings
	// Members are the fields of the marker's own value, or of its items.
	Members
	// OwnValues are the members of that value's enum, and ConditionValues those of the field that when= names.
	OwnValues
	ConditionValues
	// DiscriminatorValues are those of the sibling with +cel:discriminator.
	DiscriminatorValues
	FeatureGates
	DiagnosticCodes
)

// ArgType is the form of an argument's value. Its text is how help shows it.
type ArgType string

// The argument types.
const (
	Text  ArgType = "TEXT"
	Texts ArgType = "A;B"
	Int   ArgType = "N"
	Bool  ArgType = "true|false"
)

var registry = map[string]*Marker{}

var validName = regexp.MustCompile(`^[a-z][a-zA-Z0-9]*$`)

// Register adds a marker. Call it from an init function. It panics if the declaration is not valid, or if the program
// has registered that name before.
//
// Later releases add markers and modifiers. So the marker replaces a built-in one of the same name, and each of its
// arguments a modifier of the same name.
func Register(m Marker) {
	if earlier := registry[m.Name]; earlier != nil && earlier.builtIn {
		delete(registry, m.Name)
	}
	m.builtIn = false
	add(m)
}

func registerBuiltIn(m Marker) {
	m.builtIn = true
	add(m)
}

func add(m Marker) {
	switch {
	case !validName.MatchString(m.Name), registry[m.Name] != nil, slices.Contains(prefixes, Prefix(m.Name)):
		panic(fmt.Sprintf("markers: the name %q is not valid, or is taken", m.Name))
	case m.Build == nil && m.Role != Setting:
		panic(fmt.Sprintf("markers: %s has no Build function", m.Name))
	}
	registry[m.Name] = &m
}

// All returns the registered markers, sorted by name.
func All() []Marker {
	all := make([]Marker, 0, len(registry))
	for _, name := range names() {
		all = append(all, *registry[name])
	}
	return all
}

func names() []string { return slices.Sorted(maps.Keys(registry)) }

func named(name string) func(Arg) bool {
	return func(arg Arg) bool { return arg.Name == name }
}
