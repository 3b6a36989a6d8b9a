package pipeline_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// Each CRD has one fault, which must be reported once, by whichever stage finds it first.
func TestEachRefusalOfTheServerIsReportedOnce(t *testing.T) {
	const costly = `{type: array, maxItems: 100, items: {type: string, maxLength: 100000, x-kubernetes-validations: [{rule: "self.contains('%d')"}]}}`
	var together []string
	for i := range 30 {
		together = append(together, fmt.Sprintf("a%d: "+costly, i, i))
	}
	for properties, want := range map[string]string{
		`x: {type: integer, default: 1, x-kubernetes-validations: [{rule: "slef > 0"}]}`:                      "cel-compile",
		`x: {type: array, items: {type: string, x-kubernetes-validations: [{rule: "self.contains('a')"}]}}`:   "cel-cost",
		`x: {type: array, items: {type: integer, x-kubernetes-validations: [{rule: "self == oldSelf"}]}}`:     "uncorrelatable",
		`x: {type: integer, x-kubernetes-validations: [{rule: "self > 0", reason: Bad}]}`:                     "invalid-rule",
		`metadata: {type: object, x-kubernetes-validations: [{rule: "self.name != ''"}]}`:                     "invalid-crd",
		`x: {type: integer, allOf: [{x-kubernetes-validations: [{rule: "self > 0"}]}]}`:                       "invalid-crd",
		`x: {type: integer, default: 0, x-kubernetes-validations: [{rule: "self > 0"}, {rule: "self < 10"}]}`: "invalid-default",
		strings.Join(together, ", "): "cel-cost",
	} {
		crd := testkit.CRD(t, "a", properties)
		if testkit.Install(t.Context(), crd) == nil {
			t.Errorf("%.100s: the server takes it", properties)
		}
		problems := (&pipeline.Processor{}).CRD(t.Context(), schema.NewCRD(crd)).Problems
		if text := fmt.Sprint(problems); len(problems) == 0 || strings.Count(text, "["+want+"]") != len(problems) {
			t.Errorf("%.100s: want only %s, got %s", properties, want, text)
		}
	}
}

func TestACancelledCRDHasAnError(t *testing.T) {
	crd := testkit.CRD(t, "a", `x: {type: array, items: {type: string, x-kubernetes-validations: [{rule: "self.contains('a')"}]}}`)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	processor := &pipeline.Processor{}
	if problems := processor.CRD(ctx, schema.NewCRD(crd)).Problems; len(problems) != 1 || problems[0].Message != context.Canceled.Error() {
		t.Errorf("cancelled: %v", problems)
	}
	if problems := processor.CRD(t.Context(), schema.NewCRD(crd)).Problems; !strings.Contains(fmt.Sprint(problems), "[cel-cost]") {
		t.Errorf("after that: %v", problems)
	}
}
