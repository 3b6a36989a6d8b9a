package schema

import "strings"

// An escaped backslash is matched too, so that it starts no other escape.
var htmlEscapes = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// PlainJSON returns JSON for people to read. encoding/json escapes <, > and &, and enums and defaults have passed through it.
func PlainJSON(encoded []byte) string { return htmlEscapes.Replace(string(encoded)) }
