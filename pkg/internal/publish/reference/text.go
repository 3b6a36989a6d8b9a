package reference

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

const (
	urlCharacter = "[^\\s<>|`\\\\\"()]"
	bracketed    = `\(` + urlCharacter + `*\)`
	urlPart      = urlCharacter + "|" + bracketed
	language     = `([a-z][\w+#-]*)?`
)

var (
	// codeBlock matches an example: between fences, or indented with a tab as Go has it.
	codeBlock       = regexp.MustCompile("(?m)^[ \t]*```" + language + "[ \t]*\n(?s:.*?)^[ \t]*```[ \t]*$|^\t.*(\n+\t.*)*")
	fenceLine       = regexp.MustCompile("^\\s*```" + language + "$")
	markupCharacter = regexp.MustCompile("[][&<>|\\\\*_`~${}]")
	// ownLine matches a line that is not the rest of a wrapped one: an item of a list.
	ownLine = regexp.MustCompile(`^\s*([-*•]|\d+[.)])\s`)
	// codeOrURL matches the two things that may keep their look.
	codeOrURL   = regexp.MustCompile("`[^`]+`|https?://(" + urlPart + ")*([\\w/]|" + bracketed + ")")
	startsBlock = regexp.MustCompile(`^(\d*)([-#>+=.)])`)
)

// blocksOf returns the paragraphs and the examples of a description, each on one line of Markdown that shows it as text.
func blocksOf(description string) (blocks []string) {
	// Few have an example, and the search is slow.
	if !strings.Contains(description, "```") && !strings.Contains(description, "\t") {
		return proseBlocks(description)
	}
	done := 0
	for _, found := range codeBlock.FindAllStringIndex(description, -1) {
		blocks = append(append(blocks, proseBlocks(description[done:found[0]])...), preformatted(description[found[0]:found[1]]))
		done = found[1]
	}
	return append(blocks, proseBlocks(description[done:])...)
}

func proseBlocks(text string) (blocks []string) {
	for _, paragraph := range strings.Split(text, "\n\n") {
		var lines []string
		for line := range strings.Lines(paragraph) {
			switch line = strings.TrimSpace(line); {
			case line == "":
			case lines == nil, ownLine.MatchString(line):
				lines = append(lines, line)
			default:
				lines[len(lines)-1] += " " + line
			}
		}
		if lines != nil {
			blocks = append(blocks, strings.Join(lists.Map(lines, inline), "<br>"))
		}
	}
	return blocks
}

// preformatted returns an example with its lines and indentation. Entities mean the same inside a table and outside.
func preformatted(code string) string {
	var lines []string
	for line := range strings.Lines(code) {
		if text := strings.TrimRight(line, " \t\r\n"); text != "" && !fenceLine.MatchString(text) {
			text = report.Printable(strings.ReplaceAll(text, "\t", "  "))
			lines = append(lines, markupCharacter.ReplaceAllStringFunc(text, func(c string) string { return fmt.Sprintf("&#%d;", c[0]) }))
		}
	}
	return "<pre>" + strings.Join(lines, "<br>") + "</pre>"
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
	if !strings.Contains(text, "`") && !strings.Contains(text, "://") {
		return prose(text)
	}
	var out strings.Builder
	done := 0
	for _, found := range codeOrURL.FindAllStringIndex(text, -1) {
		out.WriteString(prose(text[done:found[0]]))
		switch part := text[found[0]:found[1]]; {
		case part[0] != '`':
			out.WriteString("<" + report.Printable(part) + ">")
		case strings.HasSuffix(text[:found[0]], "`") || strings.HasPrefix(text[found[1]:], "`"):
			out.WriteString(report.MarkdownText(part)) // Backticks in a row would pair up otherwise.
		default:
			out.WriteString(report.MarkdownCode(strings.Trim(part, "`")))
		}
		done = found[1]
	}
	return out.String() + prose(text[done:])
}

// prose escapes a text, and lets a very long word wrap. It would make its table wider than the page.
func prose(text string) string {
	const longestWord = 60
	if !strings.Contains(text, ";") {
		return report.MarkdownText(text)
	}
	words := strings.Split(text, " ")
	for i, word := range words {
		parts := []string{word}
		if len(word) > longestWord {
			parts = strings.SplitAfter(word, ";")
		}
		words[i] = strings.Join(lists.Map(parts, report.MarkdownText), "<wbr>")
	}
	return strings.Join(words, " ")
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
