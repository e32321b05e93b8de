package review

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxTitle = 100

var (
	// dressing is what bots put around a finding: badges, severities, places and footers.
	dressing = lazyRegexp(`(?i)^(?:` +
		`\[[^\]]{0,30}\]|[^\pL\pN\x60"'(\[._/-]+|- |\d+\. |` +
		`(?:\x60[^\x60]+\x60 )?\x60\d+(?:-\d+)?\x60:|\x60?[\w./-]+:\d+(?:-\d+)?\x60?(?::|$)|https?://\S+$|` +
		`(?:potential issue|refactor suggestion|nitpick|critical|major|minor|trivial|quick win|heavy lift)(?: \||$)|` +
		`(?:critical|high|medium|low) severity$|useful\? react with.*|fix in (?:cursor|web).*|` +
		`(?:nit|nitpick|issue|suggestion|blocking|important|logic|style|syntax|bug)(?: \([\w -]+\))?:` +
		`)`)
	lineNumber = lazyRegexp(`(?:\blines? |:|#l)\d+(?:-l?\d+)?\b|\b[0-9a-f]{40}\b`)
)

// substance gives the lines of a finding without their dressing, and without what is folded away below them.
func substance(d *document) []string {
	var lines []string
	folds, quoted := 0, !anyLine(d.lines, func(l *line) bool { return l.visible() && !l.quoted })
	for _, l := range d.lines {
		if !l.visible() || l.quoted != quoted || (len(lines) > 0 && l.folds > folds) {
			continue
		}
		text := l.text
		for range 10 {
			head := clip(text, 200)
			text = text[len(dressing().FindString(head)):]
		}
		if text != "" {
			if len(lines) == 0 {
				folds = l.folds
			}
			lines = append(lines, text)
		}
	}
	return lines
}

// Title gives one short line of plain text that names a finding. It is still other people's text.
func Title(body string) string {
	d := readDocument(clip(body, maxExcerpt))
	lines := substance(d)
	switch {
	case len(lines) == 0 && len(d.suggestions) > 0:
		return "Suggested change"
	case len(lines) == 0:
		return "Untitled finding"
	}
	title := strings.Map(func(r rune) rune {
		if r == '`' || unicode.IsControl(r) {
			return -1
		}
		return r
	}, lines[0])
	runes := []rune(title)
	if len(runes) <= maxTitle {
		return title
	}
	title = string(runes[:maxTitle-1])
	if end := strings.LastIndex(title, ". "); end > maxTitle/4 {
		return title[:end+1]
	}
	if end := strings.LastIndexByte(title, ' '); end > maxTitle/2 {
		title = title[:end]
	}
	return title + "…"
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

// gist is what a finding says, apart from its dressing and its line numbers.
type gist struct {
	words       []string
	suggestions [][]string
}

func gistOf(f Finding) gist {
	d := readDocument(f.Body)
	text := lineNumber().ReplaceAllString(fold(strings.Join(substance(d), " ")), " ")
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`.,;:?\"()", r) })
	if len(words) == 0 {
		words = strings.Fields(f.Body)
	}
	return gist{words, d.suggestions}
}

// Fingerprint is the same for a finding that is raised again in the same words on the same file, whatever its line or badge.
func Fingerprint(f Finding) string {
	sum := sha256.Sum256([]byte(f.Path + "\x00" + strings.Join(gistOf(f).words, " ")))
	return hex.EncodeToString(sum[:8])
}

// Same reports whether two findings ask for one change. In doubt they differ: a finding too many costs less than one lost.
func Same(a, b Finding) bool {
	if a.Path != b.Path {
		return false
	}
	apart := max(a.Line-b.Line, b.Line-a.Line)
	near := a.Path != "" && a.Line > 0 && b.Line > 0 && apart <= 3
	if !near && a.Line > 0 && b.Line > 0 && a.Body != b.Body && min(len(a.Body), len(b.Body)) < 40 {
		return false
	}
	x, y := gistOf(a), gistOf(b)
	if len(x.suggestions) > 0 && len(y.suggestions) > 0 {
		return apart == 0 && slices.EqualFunc(x.suggestions, y.suggestions, slices.Equal)
	}
	// A few words, such as "same here", can be said of many places.
	if slices.Equal(x.words, y.words) {
		return apart == 0 || len(x.words) >= 8
	}
	shared, total := overlap(x.words, y.words)
	return near && shared >= 4 && shared*10 >= total*6
}

// overlap counts the telling words that two texts share, and those that either has.
func overlap(a, b []string) (shared, total int) {
	sides := map[string]int{}
	for side, words := range [][]string{a, b} {
		for _, word := range words {
			if !strings.Contains(" a an the is are be to of in on it its this that and so as for with here please can will would should ", " "+word+" ") {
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
