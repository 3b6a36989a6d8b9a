package reference

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	markup "github.com/yuin/goldmark/renderer/html"

	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
)

// Render is GitHub's Markdown, with HTML let through.
func Render(t *testing.T, page string) string {
	var out bytes.Buffer
	converter := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()), goldmark.WithRendererOptions(markup.WithUnsafe()))
	if err := converter.Convert([]byte(page), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	ownTags  = regexp.MustCompile(`</?(p|br|wbr|code|pre|a|a href="https?://[^"]*")>`)
	unseen   = regexp.MustCompile("[\\s`]")
	markdown = []string{
		"A", " ", "\n", "\n\n", "\n\t", "|", "\\", "`", "``", "\n```\n", "*", "**", "_", "~~", "#", "# ", "- ", "+ ", "1. ", "1) ", "> ", "===", "---",
		"<b>", "</td>", "</pre>", "<!--", "&amp;", "[a](b)", "![a](b)", "[a]: b", "https://example.com/a_b", "$", "{", ";", "    ",
	}
)

// Whatever a description or a pattern holds, the reader sees just that, and the table keeps its shape.
func TestTextStaysText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 4000 {
		var text string
		for range 1 + r.IntN(6) {
			text += markdown[r.IntN(len(markdown))]
		}
		cell := func(content string) string {
			_, body, _ := strings.Cut(Render(t, "| a | b |\n|---|---|\n| "+content+" | end |\n"), "<td>")
			return strings.TrimSuffix(body, "</td>\n<td>end</td>\n</tr>\n</tbody>\n</table>\n")
		}
		pattern := words.Sentence{Text: "`" + text + "`", Verbatim: []string{text}}
		for _, shown := range []string{Render(t, paragraphs(text)), cell(strings.Join(blocksOf(text), "<br>")), cell(sentenceText(pattern))} {
			seen := ownTags.ReplaceAllString(shown, "")
			if strings.Contains(seen, "<") || unseen.ReplaceAllString(html.UnescapeString(seen), "") != unseen.ReplaceAllString(text, "") {
				t.Fatalf("%q shows as %q", text, shown)
			}
		}
	}
}
