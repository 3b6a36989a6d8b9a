package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// correct offers the text that a marker was meant to have, if that is known.
func correct(m *schema.Span, d *diag.Diagnostic, meant string) {
	if meant != "" {
		report.Correct(d, m, meant)
	}
}

// isMarker reports whether a text is a +cel: or stock marker that can be read.
func isMarker(text string) bool {
	if _, err := markers.Parse(text); err == nil {
		return true
	}
	for _, target := range targets {
		if definition := allStock().Lookup(text, target); definition != nil {
			_, err := definition.Parse(text)
			return err == nil
		}
	}
	return false
}

// damagedPrefix matches what people type for +cel:, and takes what follows.
var damagedPrefix = regexp.MustCompile(`(?i)^\++\s*(?:(?:kubebuilder|k8s|validation):)*(?:crdcel|cell?|cle|ecl|cek|xel|vel|ce|cl|el)` +
	`[\s.:;,/_=-]*(?:\+?cel:|validation:)?(.+)$`)

// meantCEL returns the +cel: marker that a text is a slip for, or "".
func meantCEL(text string) string {
	name, value, hasValue := strings.Cut(text, "=")
	if hasValue {
		value = "=" + value
	}
	words := strings.Split(strings.TrimPrefix(name, "+"), ":")
	var rest string
	if parts := damagedPrefix.FindStringSubmatch(text); parts != nil {
		rest = parts[1]
	} else if i := slices.Index(words, "cel"); i > 0 {
		rest = strings.Join(slices.Delete(words, i, i+1), ":") + value
	} else {
		return ""
	}
	if isMarker("+cel:" + rest) {
		return "+cel:" + rest
	}
	// Only with the prefix intact is a comment sure enough to be meant for crdcel.
	slips := 0
	if celLike.MatchString(text) {
		slips = 2
	}
	return nearestCEL(rest, slips)
}

// nearestCEL mends the name in what follows +cel:, or its place among the prefixes. It returns "" if that gives no marker.
func nearestCEL(rest string, slips int) string {
	end := strings.Index(rest+"=", "=")
	words := strings.Split(rest[:end], ":")
	const mostWords = 5
	for distance := range slips + 1 {
		for i, word := range words[:min(len(words), mostWords)] {
			for _, m := range markers.All() {
				if !isWithin(word, m.Name, distance) {
					continue
				}
				for place := i; place < min(len(words), mostWords); place++ {
					mended := slices.Insert(slices.Delete(slices.Clone(words), i, i+1), place, m.Name)
					if meant := "+cel:" + strings.Join(mended, ":") + rest[end:]; isMarker(meant) {
						return meant
					}
				}
			}
		}
	}
	return ""
}

func isWithin(a, b string, distance int) bool {
	return max(len(a)-len(b), len(b)-len(a)) <= distance && levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b)) <= distance
}

// meantStock returns the name of the stock marker that a text is a slip for, or "", and the whole text as it should be,
// if that can be told.
func meantStock(text string) (name, corrected string) {
	written, value, hasValue := strings.Cut(text[1:], "=")
	name, last := nearestStock(strings.TrimSpace(written))
	switch corrected = "+" + name; {
	case name == "":
		return "", ""
	case last != "" && hasValue:
		corrected += ":" + last + "=" + value
	case last != "":
		corrected += "=" + last
	case hasValue:
		corrected += "=" + value
	}
	if corrected == text || !isMarker(corrected) {
		return name, ""
	}
	return name, corrected
}

// nearestStock returns the stock marker that name is a slip for, or "", and the last word of name if that is no part of
// it. Comments hold many other tools' markers, so the match must be close.
func nearestStock(name string) (meant, last string) {
	const longest = 80
	if len(name) > longest {
		return "", ""
	}
	colon := strings.LastIndex(name, ":")
	last, name = name[colon+1:], strings.ToLower(name)
	allowed := 1
	switch {
	case strings.HasPrefix(name, "k8s:"), len(name) < len("optional")-1:
		allowed = 0
	case colon >= 0:
		allowed = 2
	}
	// What follows the last colon may be the first argument, or a value that lacks its "=".
	shortened := name[:max(strings.LastIndex(name, ":"), 0)]
	spellings := []string{name, shortened, strings.Replace(name, ":validation:", ":", 1)}
	if rest, ok := strings.CutPrefix(name, "kubebuilder:"); ok {
		spellings = append(spellings, "kubebuilder:validation:"+rest, strings.TrimPrefix(rest, "validation:"))
	}
	for distance := range allowed + 1 {
		for _, spelling := range spellings {
			for _, known := range stockNames() {
				if !isWithin(spelling, known, distance) && (distance > 0 || !sameWords(spelling, known)) {
					continue
				}
				if spelling == shortened {
					return known, last
				}
				return known, ""
			}
		}
	}
	return "", ""
}

// sameWords reports whether two names have the same words, in any order.
func sameWords(a, b string) bool {
	words := func(name string) []string { return slices.Sorted(strings.SplitSeq(strings.ToLower(name), ":")) }
	return len(a) == len(b) && slices.Equal(words(a), words(b))
}
