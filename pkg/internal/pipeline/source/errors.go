package source

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"runtime"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

var fileLineColumn = regexp.MustCompile(`^(.+?):(\d+)(?::(\d+))?$`)

// LoadErrors returns what controller-tools recorded on the packages, where it puts most of its errors.
func LoadErrors(roots []*loader.Package) report.List {
	var problems report.List
	for pkg := range packages.Postorder(RawPackages(roots)) {
		for _, err := range pkg.Errors {
			// Only the packages that API types refer to are type-checked, so the rest show up as type errors.
			if err.Kind == packages.TypeError {
				continue
			}
			at := diag.Position{File: strings.TrimSuffix(strings.TrimSuffix(err.Pos, "-"), ":")}
			if parts := fileLineColumn.FindStringSubmatch(err.Pos); parts != nil {
				at.File = parts[1]
				at.Line, _ = strconv.Atoi(parts[2])
				at.Column, _ = strconv.Atoi(parts[3])
			}
			d := problems.Errorf(at, diag.CodeLoad, "%s", strings.Join(strings.Fields(err.Msg), " "))
			switch {
			case upstream.IsTooNewForGo(err.Msg):
				d.Fix = "crdcel was built with " + runtime.Version() + ", which cannot read this; rebuild crdcel with the Go that builds your project"
			case upstream.IsGenericType(err.Msg):
				d.Message, d.Fix = "a generic type has no schema", "declare a struct for this use, with concrete field types"
			case upstream.IsUntaggedField(err.Msg):
				d.Fix = `give the field a tag such as json:"name", or json:"-" to leave it out`
			case upstream.IsInterfaceType(err.Msg):
				d.Fix = anyJSONFix
			case upstream.IsUnsupportedType(err.Msg):
				d.Message, d.Fix = "JSON cannot hold a value of this type", `use another type, or leave the field out with json:"-"`
			}
		}
	}
	return problems
}
