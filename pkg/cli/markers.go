package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/explain"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/rule"
)

func (a *app) markersCommand() *cobra.Command {
	all := markers.All()
	names := make([]string, len(all))
	for i, m := range all {
		names[i] = m.Name
	}
	return &cobra.Command{
		Use:       "markers [NAME]",
		Short:     "Print the reference of the +cel: markers",
		Long:      "markers lists the +cel: markers, or describes one. It also takes --format json.",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			page := explain.MarkerPage{Markers: all}
			if len(args) == 1 {
				name := strings.TrimPrefix(strings.TrimPrefix(args[0], "+"), "cel:")
				i := slices.Index(names, name)
				if i < 0 {
					return usageError{fmt.Errorf("there is no marker +cel:%s%s", name, rule.DidYouMean(name, names))}
				}
				page = explain.MarkerPage{Markers: all[i : i+1], Detailed: true}
			}
			return report.Write(a.stdout, a.format, page)
		},
	}
}
