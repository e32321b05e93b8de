package loop

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"reviewloop/internal/words"
)

// The loop's sentences are one line of Markdown. Other people's text enters
// them only through code and Quoted, inside a span that it cannot close.

func code(text string) string { return cmp.Or(words.Span(text, 80), "`?`") }

// Quoted sets somebody else's words in a sentence as the loop does.
func Quoted(text string) string { return cmp.Or(words.Span(text, 400), "`?`") }

// list names the first few of several things.
func list(names []string) string {
	const shown = 3
	var spans []string
	for _, name := range names[:min(len(names), shown)] {
		spans = append(spans, code(name))
	}
	if more := len(names) - shown; more > 0 {
		spans = append(spans, fmt.Sprintf("%d more", more))
	}
	return words.List(spans)
}

// Clock writes a time as the loop's sentences do.
func Clock(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// digest gives a short, stable name for a list of things.
func digest(digits int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])[:digits]
}

// opensWith reports whether body begins with command as a whole word, in any case.
func opensWith(body, command string) bool {
	body = strings.TrimLeft(body, " \t\r\n\ufeff")
	if command == "" || len(body) < len(command) || !strings.EqualFold(body[:len(command)], command) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(body[len(command):])
	return !unicode.IsLetter(next) && !unicode.IsDigit(next) && next != '_' && next != '-'
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(each string) bool { return strings.EqualFold(each, name) })
}

// newest keeps the last n entries.
func newest[T any](entries []T, n int) []T { return entries[max(0, len(entries)-n):] }

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// sooner treats the zero time as never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
