package review

import (
	"slices"
	"strings"
	"unicode"
)

// OnlyNew reports whether a verdict says "no new …", and so leaves open what was found before.
func OnlyNew(body string) bool {
	words := strings.FieldsFunc(strings.ToLower(body), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range words {
		if word == "new" && i > 0 && slices.Contains([]string{"no", "any", "nothing"}, words[i-1]) {
			return true
		}
	}
	return false
}
