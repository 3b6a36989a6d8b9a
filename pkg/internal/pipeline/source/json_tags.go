package source

import (
	"go/ast"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

var (
	jsonOptions = []string{"omitempty", "omitzero", "inline", "string"}
	// looseJSONTag finds the JSON part of a struct tag however it is punctuated. It takes the value, and the options that
	// were left outside its quotes.
	looseJSONTag = regexp.MustCompile(`(?i)(?:^|[\s,;]+|\b)json\s*[:=]?\s*["']?([^"']*)["']?((?:[\s,]*"?(?:omitempty|omitzero|inline)\b"?)*)`)
	// optionInName splits a name such as "rack;omitempty" or "rackomitempty".
	optionInName = regexp.MustCompile(`(?i)^(.*?)[\s;:._-]*(omitempty|omitzero)$`)
)

// meantJSONTag returns the value that a field's json tag was meant to have. That is the same one if it has no slip.
func meantJSONTag(field *ast.Field, written string) string {
	parts := strings.Split(written, ",")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	if split := optionInName.FindStringSubmatch(parts[0]); split != nil && !isNamed(field, parts[0]) {
		parts = slices.Replace(parts, 0, 1, split[1], split[2])
	}
	name, options := parts[0], strings.Fields(strings.ReplaceAll(strings.Join(parts[1:], " "), ";", " "))
	for i, option := range options {
		if meant := lists.Nearest(option, jsonOptions); meant != "" {
			options[i] = meant
		}
	}
	switch {
	case len(field.Names) == 0 && strings.EqualFold(strings.Trim(name, ".;: "), "inline"):
		name, options = "", append(options, "inline")
	case name == "-" && len(options) > 0:
		return "-"
	}
	meant := strings.Join(append([]string{name}, options...), ",")
	if meant == strings.TrimRight(written, ",") {
		return written
	}
	return meant
}

func isNamed(field *ast.Field, name string) bool {
	return len(field.Names) > 0 && strings.EqualFold(field.Names[0].Name, name)
}

// mendJSONTag returns the JSON part of a field's tag as it was meant, and the edit that writes that. Both are zero if the tag
// has no slip, or one that leaves a choice.
func mendJSONTag(pkg *loader.Package, field *ast.Field) (meant string, fix *diag.SuggestedFix) {
	tag := string(loader.ParseAstTag(field.Tag))
	at := looseJSONTag.FindStringSubmatchIndex(tag)
	if at == nil {
		return "", nil
	}
	value := meantJSONTag(field, tag[at[2]:at[3]]+strings.NewReplacer(`"`, "", " ", ",").Replace(tag[at[4]:at[5]]))
	meant = `json:"` + value + `"`
	mended := strings.TrimSpace(tag[:at[0]] + " " + meant + tag[at[1]:])
	read, isRead := reflect.StructTag(tag).Lookup("json")
	if now, _ := reflect.StructTag(mended).Lookup("json"); now != value || isRead && read == value {
		return "", nil
	}
	if lacksName := len(field.Names) > 0 && strings.HasPrefix(value, ","); lacksName || strings.ContainsAny(mended, "`\n") {
		return meant, nil
	}
	edit := diag.TextEdit{Start: position(pkg.Fset, field.Tag.Pos()), End: position(pkg.Fset, field.Tag.End()), NewText: "`" + mended + "`"}
	return meant, &diag.SuggestedFix{Edits: []diag.TextEdit{edit}, Tightens: true}
}

// checkJSONTags warns about the tags of a struct that Go, or controller-tools, reads otherwise than they were meant.
func (r *Reader) checkJSONTags(t *typeDecl) {
	// A struct that encodes itself may give its tags any meaning.
	if t.Package.Imported || hasMethod(t.pkg.TypesInfo.TypeOf(t.spec.Name), "MarshalJSON") {
		return
	}
	for _, f := range t.fields {
		written := loader.ParseAstTag(f.syntax.Tag).Get("json")
		if why, fix := r.differenceInTag(t.pkg, f, written); why != "" {
			r.Problems.Warnf(f.Pos, diag.CodeJSONTag, "%s", why).Fix = fix
		} else if meant, edits := mendJSONTag(t.pkg, f.syntax); meant != "" {
			d := r.Problems.Warnf(f.Pos, diag.CodeJSONTag, "%s", effectOfSlip(written, meant))
			if d.Fix, d.SuggestedFix = "write "+meant, edits; edits == nil {
				d.Fix = "put the field's JSON name before a comma and the options"
			}
			d.Caret = position(t.pkg.Fset, f.syntax.Tag.Pos())
		}
	}
}

// effectOfSlip says what Go makes of a tag's value.
func effectOfSlip(written, meant string) string {
	name, _, _ := strings.Cut(written, ",")
	switch {
	case name == "-":
		return `with an option, json:"-" does not leave the field out, but names it "-"`
	case !strings.HasPrefix(meant, `json:"`+name+`,`) && meant != `json:"`+name+`"`:
		return `Go takes all of "` + name + `" for the field's JSON name, since only a comma ends that`
	case strings.Contains(meant, ",omit"):
		return "Go does not recognise this tag's option, so it always writes the field, which by default is then required"
	}
	return "Go does not recognise this tag's option"
}

// differenceInTag says how Go reads a well-formed tag otherwise than controller-tools does, and how to mend that.
func (r *Reader) differenceInTag(pkg *loader.Package, f fieldDecl, written string) (why, fix string) {
	options := strings.Split(written, ",")
	goType := pkg.TypesInfo.TypeOf(f.syntax.Type)
	if pointer, isPointer := goType.(*types.Pointer); isPointer {
		goType = pointer.Elem()
	}
	isEmbedded := len(f.syntax.Names) == 0
	switch {
	case !isEmbedded && !f.syntax.Names[0].IsExported():
		if !r.parser.IgnoreUnexportedFields {
			return "the schema has this field, but Go neither reads nor writes it, because it is not exported", `export it, or tag it json:"-"`
		}
	case f.jsonName == "" && !isEmbedded:
		return "the schema inlines this field, but Go inlines only embedded ones, so what it writes here is lost",
			"embed the type by taking the field's name off, or give the tag a name and no inline"
	case f.jsonName == "" && options[0] != "":
		return `the schema inlines this field, but Go writes it under "` + options[0] + `", so the server drops it`,
			`write json:",inline", or json:"` + options[0] + `"`
	case slices.Contains(options[1:], "string") && goType != nil && isBasic(goType, types.IsNumeric|types.IsBoolean) && !statesOwnType(f.Decl):
		return `with the option string, Go writes this field in quotes, which the schema refuses`,
			"take the option off, or " + asStringFix
	}
	return "", ""
}

func statesOwnType(field *schema.Decl) bool {
	return field.Keyword("schemaless") != nil || field.Keyword("type") != nil
}
