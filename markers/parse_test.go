package markers

import (
	"errors"
	"reflect"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/crdcel/crdcel/pkg/rule"
)

func TestSpellingsOfOneMarker(t *testing.T) {
	want := []rule.Literal{{Text: "1"}, {Text: "1", Quoted: true}, {Text: "a b"}, {Text: `;,{\`, Quoted: true}}
	for _, text := range []string{
		"+cel:items:enum=1;\"1\";a b;`;,{\\`,path=p",
		`+cel:items:enum:={1, "1", a b, ";,{\\"}, path:=p`,
		"+cel:items:enum = 1 ;\t\"1\" ; a b ; `;,{\\` , path = \"p\" ",
	} {
		use, err := Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if !reflect.DeepEqual(use.Literals(""), want) || use.Text("path") != "p" || use.Marker.Name != "enum" || len(use.Prefixes) != 1 {
			t.Errorf("%s: got %+v", text, use)
		}
	}
}

func TestExamplesParse(t *testing.T) {
	for _, m := range All() {
		if use, err := Parse(m.Example); err != nil || use.Marker.Name != m.Name {
			t.Errorf("the example of %s: %v", m.Name, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, m := range All() {
		f.Add(m.Example)
	}
	for _, seed := range []string{"+cel:", "+cel:items:", `+cel:enum={"`, "+cel:enum={a,", "+cel:size:,", "+cel:rule=\xff", "+cel:enum=“a”"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(text); err != nil {
			if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Offset < 0 || syntax.Offset > len(text) {
				t.Errorf("the error %#v has no place in the text", err)
			}
		}
		if use, err := Parse("+cel:enum=" + strconv.Quote(text)); utf8.ValidString(text) && (err != nil || use.Text("") != text) {
			t.Errorf("quoting does not keep %q: %v", text, err)
		}
	})
}

func TestStringIsReadBack(t *testing.T) {
	for _, text := range []string{
		`+cel:immutable`, `+cel:items:keys:size:min=1,max=3,path=a.b`, `+cel:enum=A;"b c";"1";2;""`, `+cel:ratchet=false,path=a`,
		`+cel:required:when=mode,is=A;B,message="must be set"`, "+cel:pattern=`^\\d+$`", `+cel:rule="self != '\x27",reason="FieldValueInvalid"`,
	} {
		if use, err := Parse(text); err != nil || use.String() != text {
			t.Errorf("%s gives %s, %v", text, use, err)
		}
	}
	for _, value := range []string{"a,b", "a;b", "{", "`", `"`, `\`, "``", " a", "a\tb", "“"} {
		if use, err := Parse(New("notIn").With("", value).String()); err != nil || use.Text("") != value {
			t.Errorf("%q gives %s, %v", value, use, err)
		}
	}
}
