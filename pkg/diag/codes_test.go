package diag

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestCodesListsEveryConstant(t *testing.T) {
	source, err := os.ReadFile("codes.go")
	if err != nil {
		t.Fatal(err)
	}
	var declared []Code
	for _, parts := range regexp.MustCompile(`Code = "(.*)"`).FindAllSubmatch(source, -1) {
		declared = append(declared, Code(parts[1]))
	}
	if !slices.Equal(declared, Codes()) {
		t.Errorf("the constants are %v, and Codes returns %v", declared, Codes())
	}
}
