package reference

import (
	"regexp"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

var (
	paragraphBreak = regexp.MustCompile(`\n\s*\n`)
	// ownLine matches a line that is not the rest of a wrapped one: an item of a list.
	ownLine = regexp.MustCompile(`^\s*([-*•]|\d+[.)])\s`)
	// codeOrURL matches the two things that may keep their look. Neither can hold any markup.
	codeOrURL   = regexp.MustCompile("`[^`|\\\\<]+`|https?://[^\\s<>|`\\\\\"]*[\\w/]")
	startsBlock = regexp.MustCompile(`^(\d*)([-#>+=.)])`)
)

// blocksOf returns the paragraphs of a description, each on one line of Markdown that shows it as text.
func blocksOf(description string) (blocks []string) {
	for _, paragraph := range paragraphBreak.Split(strings.TrimSpace(description), -1) {
		var lines []string
		isCode := strings.HasPrefix(paragraph, "\t") || strings.HasPrefix(paragraph, "```")
		for line := range strings.Lines(paragraph) {
			if text := strings.TrimSpace(line); lines == nil || isCode || ownLine.MatchString(line) {
				lines = append(lines, text)
			} else {
				lines[len(lines)-1] += " " + text
			}
		}
		if lines != nil {
			blocks = append(blocks, strings.Join(lists.Map(lines, inline), "<br>"))
		}
	}
	return blocks
}

// paragraphs is blocksOf outside a table, where the start of a line can be markup too.
func paragraphs(description string) (text string) {
	for _, block := range blocksOf(description) {
		text += atLineStart(block) + "\n\n"
	}
	return text
}

func atLineStart(markdown string) string { return startsBlock.ReplaceAllString(markdown, `$1\$2`) }

// inline returns Markdown that shows a line as it is. What stands in backticks looks like code, and a URL is a link.
func inline(text string) string {
	var out strings.Builder
	done := 0
	for _, found := range codeOrURL.FindAllStringIndex(text, -1) {
		out.WriteString(report.MarkdownText(text[done:found[0]]))
		switch part := text[found[0]:found[1]]; {
		case part[0] != '`':
			out.WriteString("<" + report.Printable(part) + ">")
		case strings.HasSuffix(text[:found[0]], "`") || strings.HasPrefix(text[found[1]:], "`"):
			out.WriteString(report.MarkdownText(part)) // Backticks in a row would pair up otherwise.
		default:
			out.WriteString(report.Printable(part))
		}
		done = found[1]
	}
	return out.String() + report.MarkdownText(text[done:])
}

func sentenceText(s words.Sentence) string {
	var out strings.Builder
	rest := s.Text
	for _, part := range s.Verbatim {
		if before, after, found := strings.Cut(rest, "`"+part+"`"); found {
			out.WriteString(inline(before) + report.MarkdownCode(part))
			rest = after
		}
	}
	return atLineStart(out.String() + inline(rest))
}
