package review

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"reviewloop/internal/words"
)

var (
	// decoration matches what bots put around a finding: badges, severities, places and footers.
	decoration = words.LazyRegexp(`(?i)^(?:` +
		`\[[^\]]{0,30}\]|[^\pL\pN\x60"'(\[._/-]+|- |\d+\. |` +
		`(?:\x60[^\x60]+\x60 )?\x60\d+(?:-\d+)?\x60:|\x60?[\w./-]+:\d+(?:-\d+)?\x60?(?::|$)|https?://\S+$|` +
		`(?:critical|high|medium|low) severity$|useful\? react with.*|fix in (?:cursor|web).*|` +
		`(?:nit|nitpick|issue|suggestion|blocking|important|logic|style|syntax|bug)(?: \([\w -]+\))?:` +
		`)`)
	badgeRow   = words.LazyRegexp(`(?:🔴 critical|🟠 major|🟡 minor|🔵 trivial|⚠ potential issue|🛠 refactor suggestion|🧹 nitpick)(?: \(\w+\))?(?: \||$)`)
	lineNumber = words.LazyRegexp(`(?:\blines? |:|#l)\d+(?:-l?\d+)?\b|\b[0-9a-f]{40}\b`)
)

// coreLines returns the lines of a finding without their decoration. Findings' ids are made from it, so it must not change.
// What is quoted or folded away counts only if there is nothing else.
func coreLines(d *document) []string {
	var open, folded, quoted []string
	for _, l := range d.lines {
		text := l.text
		if !l.visible() || badgeRow().MatchString(clip(l.lower, 200)) {
			continue
		}
		for n := -1; n != 0; text = text[n:] {
			n = len(decoration().FindString(clip(text, 200)))
		}
		switch {
		case text == "":
		case l.quoted:
			quoted = append(quoted, text)
		case l.folds > 0:
			folded = append(folded, text)
		default:
			open = append(open, text)
		}
	}
	for _, lines := range [][]string{open, folded} {
		if len(lines) > 0 {
			return lines
		}
	}
	return quoted
}

// clip cuts text to at most n bytes, between characters.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// normalizedFinding is what a finding says, apart from its decoration and its line numbers.
type normalizedFinding struct {
	words []string
	// names are its code spans.
	names       []string
	suggestions [][]string
	// Its words leave these out: exhibits are its code and its quotes, and places the lines and commits that it names.
	exhibits, places []string
}

func normalize(f Finding) normalizedFinding {
	d := readDocument(clip(f.Body, maxExcerpt))
	core := fold(strings.Join(coreLines(d), " "))
	text := lineNumber().ReplaceAllString(core, " ")
	var exhibits []string
	for _, l := range d.lines {
		if l.folds == 0 && !l.suggests && (l.kind == codeLine || l.isQuotation()) {
			exhibits = append(exhibits, strings.Fields(l.lower)...)
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`.,;:?\"()", r) })
	if len(words) == 0 {
		words = strings.Fields(f.Body)
	}
	var names []string
	for i, part := range strings.Split(text, "`") {
		if i%2 == 1 {
			names = append(names, strings.TrimSuffix(part, "()"))
		}
	}
	return normalizedFinding{words, names, d.suggestions, exhibits, lineNumber().FindAllString(core, -1)}
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}

// Fingerprint is the same for a finding that is raised again in the same words on the same file, whatever its line or badge.
func Fingerprint(f Finding) string {
	sum := sha256.Sum256([]byte(f.Path + "\x00" + strings.Join(normalize(f).words, " ")))
	return hex.EncodeToString(sum[:8])
}

// ShowsCode reports whether a finding has code or a quote, which its fingerprint leaves out.
func ShowsCode(f Finding) bool { return len(normalize(f).exhibits) > 0 }

// ShowOtherCode reports whether two findings, whose words may be the same, differ in their code or their quotes.
func ShowOtherCode(a, b Finding) bool { return conflict(normalize(a).exhibits, normalize(b).exhibits) }

// NameOtherLines reports whether two findings, whose words may be the same, differ in the lines that they name.
func NameOtherLines(a, b Finding) bool { return conflict(normalize(a).places, normalize(b).places) }

// conflict reports whether two findings both have some part, and differ in it.
func conflict(a, b []string) bool { return len(a) > 0 && len(b) > 0 && !slices.Equal(a, b) }

// NearLines is how far apart two findings can be and still be in one place.
const NearLines = 3

// LinesApart returns the distance between two lines.
func LinesApart(a, b int) int { return max(a-b, b-a) }

// Same reports whether two findings ask for one change. In doubt they differ: a finding too many costs less than one lost.
func Same(a, b Finding) bool {
	if a.Path != b.Path {
		return false
	}
	apart := LinesApart(a.Line, b.Line)
	near := a.Path != "" && a.Line > 0 && b.Line > 0 && apart <= NearLines
	x, y := normalize(a), normalize(b)
	if len(x.suggestions) > 0 && len(y.suggestions) > 0 {
		return apart == 0 && slices.EqualFunc(x.suggestions, y.suggestions, slices.Equal)
	}
	if conflict(x.exhibits, y.exhibits) || conflict(x.places, y.places) {
		return false
	}
	// A few words, such as "same here", can be said of many places.
	if slices.Equal(x.words, y.words) {
		return apart == 0 || len(x.words) >= 8
	}
	shared, total := overlap(x.words, y.words)
	return near && shared >= 4 && shared*10 >= total*6 && (subset(x.names, y.names) || subset(y.names, x.names))
}

var commonWords = grammar(`a | an | the | is | are | be | to | of | in | on | it | its | this | that | and | so | as | for | with | here | please | can | will | would | should`)

// overlap counts the words that two texts share and those that either has, leaving out common words.
func overlap(a, b []string) (shared, total int) {
	sides := map[string]int{}
	for side, words := range [][]string{a, b} {
		for _, word := range words {
			if !commonWords().isPrefixOf([]string{word}) {
				sides[strings.TrimSuffix(word, "s")] |= 1 << side
			}
		}
	}
	for _, in := range sides {
		if in == 3 {
			shared++
		}
	}
	return shared, len(sides)
}
