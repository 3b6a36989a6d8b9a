package report

import "strings"

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", "&", "&amp;", "$", `\$`, "~", `\~`,
	"{", `\{`, "}", `\}`)

// MarkdownText returns Markdown that shows a text as it is, on one line.
func MarkdownText(text string) string { return markdownEscapes.Replace(Printable(text)) }

// MarkdownCode is MarkdownText in a code span. Nothing can be escaped there, so a text that could end the span or its
// table cell gets HTML's.
func MarkdownCode(text string) string {
	if strings.ContainsAny(text, "`|\\") {
		return "<code>" + MarkdownText(text) + "</code>"
	}
	return "`" + Printable(text) + "`"
}
