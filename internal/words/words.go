// Package words fits text into sentences, and finds phrases in them.
package words

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

// Clip shortens text to at most limit bytes, between two characters, and marks the cut.
func Clip(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	} else if limit < len(ellipsis) {
		return ""
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

// OneLine puts one blank in place of each run of blanks and control characters.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Span sets at most limit bytes of text in a Markdown code span that it cannot close. It is empty for no text.
func Span(text string, limit int) string {
	line := strings.ReplaceAll(Clip(OneLine(text), limit), "`", "'")
	if line == "" {
		return ""
	}
	return "`" + line + "`"
}

// Fence sets text in a Markdown code block that nothing in the text can close.
func Fence(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "text\n" + text + "\n" + fence
}

// LazyRegexp compiles an expression on its first use, so that a run pays only for those that it needs.
func LazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Count returns a number with its noun, as in "2 findings".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins items as in "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Mentions reports whether text, in any letter case, holds one of these lower-case phrases.
func Mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// OpensWith reports whether text begins with command as a whole word, in any letter case.
func OpensWith(text, command string) bool {
	text = strings.TrimLeft(text, " \t\r\n\ufeff")
	if command == "" || len(text) < len(command) || !strings.EqualFold(text[:len(command)], command) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(text[len(command):])
	return !unicode.IsLetter(next) && !unicode.IsDigit(next) && next != '_' && next != '-'
}

// Bare returns a text's words in lower case, without punctuation or marks.
func Bare(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Digest returns a short, stable name for a list of strings.
func Digest(digits int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])[:digits]
}

// Clock writes a time as our sentences do.
func Clock(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
