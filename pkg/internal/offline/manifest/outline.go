package manifest

import (
	"bytes"
	"regexp"
	"strings"
)

// boundary is a place where a stream can be cut without parsing it. No YAML parser gives a sequence item by item.
type boundary int

const (
	noBoundary boundary = iota
	// startOfItem is before the dash, bracket or comma that leads to an item of the top-level key items.
	startOfItem
	endOfItems
	startOfDocument
)

type style int

const (
	noStyleYet style = iota
	blockStyle
	// flowStyle is JSON, or YAML in braces such as kubectl's KYAML.
	flowStyle
)

// outline finds the boundaries in one document. It is shown the start of each line, and each byte.
type outline struct {
	style style
	// inItems is true from the key items to the end of its value, and pastItems after that.
	inItems, pastItems bool
	// dashColumn is that of the items in block style, once the first has been met.
	dashColumn int

	depth int
	// quote is the one that opened the string that the byte is in, or 0.
	quote                         byte
	escaped, inComment, afterText bool
	// last is the last byte that was no space and in no comment, and entry the first few of a top-level key and value.
	last  byte
	entry []byte
}

var itemsKey = regexp.MustCompile(`^(items|"items"|'items')[ \t]*:[ \t]*( #.*)?$`)

func (o *outline) beforeLine(start []byte) boundary {
	text := bytes.TrimLeft(start, " \t")
	if o.style == noStyleYet && bytes.HasPrefix(start, []byte("%")) {
		o.inComment = true
	}
	if o.style == flowStyle || o.pastItems || len(text) == 0 || text[0] == '#' {
		return noBoundary
	}
	column, isDash := len(start)-len(text)+1, text[0] == '-' && (len(text) == 1 || text[1] == ' ')
	switch {
	case !o.inItems:
		o.inItems = itemsKey.Match(start)
	case isDash && (o.dashColumn == 0 || o.dashColumn == column):
		o.dashColumn = column
		return startOfItem
	case o.dashColumn == 0:
		o.inItems, o.pastItems = false, true
	case column <= o.dashColumn:
		o.inItems, o.pastItems = false, true
		return endOfItems
	}
	return noBoundary
}

func (o *outline) beforeByte(c byte) boundary {
	switch {
	case o.style == blockStyle:
	case o.inComment:
		o.inComment = c != '\n'
	case o.escaped:
		o.escaped = false
	case o.quote != 0:
		o.note(c)
		if o.escaped = c == '\\' && o.quote == '"'; c == o.quote {
			o.quote = 0
		}
	case c == ' ' || c == '\t' || c == '\n':
		o.afterText = false
	case c == '#' && !o.afterText:
		o.inComment = true
	case o.depth == 0 && c != '{':
		o.style = blockStyle
	default:
		at := o.flowBoundary(c)
		o.style, o.afterText, o.last = flowStyle, true, c
		return at
	}
	return noBoundary
}

// flowBoundary takes a byte that is in no string or comment.
func (o *outline) flowBoundary(c byte) boundary {
	switch c {
	case '"', '\'':
		// Inside a plain scalar a quote opens nothing. In a single-quoted one, two stand for one.
		if strings.IndexByte("{[,:", o.last) >= 0 || c == '\'' && o.last == c {
			o.quote = c
		}
	case '{', '[':
		if o.depth++; o.depth == 1 && o.style == flowStyle {
			*o = outline{depth: 1}
			return startOfDocument
		}
		if o.depth == 2 && c == '[' && !o.pastItems && itemsKey.Match(o.entry) {
			o.inItems = true
			return startOfItem
		}
		return noBoundary
	case '}', ']':
		if o.depth--; o.depth == 1 && o.inItems {
			o.inItems, o.pastItems = false, true
			return endOfItems
		}
	case ',':
		if o.depth == 1 {
			o.entry = o.entry[:0]
			return noBoundary
		}
		if o.depth == 2 && o.inItems {
			return startOfItem
		}
	}
	o.note(c)
	return noBoundary
}

func (o *outline) note(c byte) {
	if o.depth == 1 && len(o.entry) <= len(`"items":`) {
		o.entry = append(o.entry, c)
	}
}
