package evidence

import (
	"slices"
	"strings"
	"time"

	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// This file tells a mended typo from an edit that says something new.

// backdateRespelt keeps a mended typo from moving an assent past a move of the head or base, or past its author's later words.
// With nothing in between it counts from the edit, which may answer a request to clarify.
func backdateRespelt(events []*Event, movedAt time.Time) {
	for _, e := range events {
		if !e.respelt {
			continue
		}
		between := func(t time.Time) bool { return !t.Before(e.Source.PostedAt) && !t.After(e.At.At) }
		saidSince := func(other *Event) bool {
			return other.By == e.By && other.Source.ID != e.Source.ID && between(other.At.At)
		}
		if between(movedAt) || slices.ContainsFunc(events, saidSince) {
			e.At.At, e.madePlainAt = e.Source.PostedAt, e.At.At
		}
	}
}

// onlyTouchedUp reports whether an edit merely mended a typo or added a remark at the end. To a finding or a hold
// that is one which asks for nothing, and to an aside or a doubt it is small talk.
func (r *reader) onlyTouchedUp(before, after string, kind Kind, surface review.Surface) bool {
	before, after = withoutHiddenFooter(before), withoutHiddenFooter(after)
	if removed, text := edited(before, after); removed == "" && strings.HasSuffix(strings.TrimSpace(after), text) {
		switch added := r.sources.Facts.Classify(nil, surface, review.WithoutCommands(text, nil)); kind {
		case Raise, Hold:
			return added.Label != review.Feedback && added.Label != review.Nit && !added.Tone.Doubts
		case Aside, Doubt:
			return text == "" || added.Tone.SmallTalk
		}
	}
	return onlyMendsTypo(before, after)
}

// withoutHiddenFooter leaves out the lines of HTML comment below the last code block, which a bot rewrites when it adds a remark.
func withoutHiddenFooter(text string) string {
	start := strings.LastIndex(text, "```") + 1
	return text[:start] + hiddenLine().ReplaceAllString(text[start:], "")
}

var hiddenLine = words.LazyRegexp(`(?m)^<!--[^>\n]*-->\s*$`)

// onlyMendsTypo reports whether an edit is a slip's worth, and leaves the numbers and the denials as they were.
func onlyMendsTypo(before, after string) bool {
	was, is := strings.Fields(strings.ToLower(before)), strings.Fields(strings.ToLower(after))
	a, b := withoutCommonEnds([]rune(strings.Join(was, " ")), []rune(strings.Join(is, " ")), func(a, b rune) bool { return a == b })
	const typo = 4
	slip := min(len(a), len(b)) <= 1 && max(len(a), len(b)) <= typo
	return slices.Equal(weighty().FindAllString(strings.ToLower(before), -1), weighty().FindAllString(strings.ToLower(after), -1)) &&
		(slip || (len(was) == len(is) && onlyRespelt(was, is)))
}

// weighty finds the few characters that change a meaning: a number or a denial.
var weighty = words.LazyRegexp(`\d+|\bnot?\b|n['’]t\b|\b(?:un|non)`)

// onlyRespelt reports whether few words differ from their partners, and those only by a slip.
func onlyRespelt(was, is []string) bool {
	changed := 0
	for i := range was {
		if was[i] != is[i] {
			changed++
		}
		if !isSlip(was[i], is[i]) {
			return false
		}
	}
	return changed == 1 || changed*3 <= len(was)
}

// mayHaveAssented reports whether a statement may have meant the assent into which it was then edited.
func mayHaveAssented(old, assent *claim) bool {
	return (old.Kind == Unclear && !old.Reading.Tone.Doubts) || (old.Kind == Approve && assent.Kind == Approve && assent.named == "") || onlyMendsTypo(old.Text, assent.Text)
}

// mayHaveMeant reports whether a text has [CommandWord], however it is spelt, before anything but another verb.
func mayHaveMeant(verb Verb, text string) bool {
	fields := strings.Fields(strings.ToLower(text))
	for i, word := range fields {
		if !isSlip(word, CommandWord) {
			continue
		} else if next := parseCommand(fields[i+1:]).Verb; next == verb || !slices.Contains(Verbs, next) {
			return true
		}
	}
	return false
}

// isSlip reports whether two words have at most two letters that the other lacks.
func isSlip(a, b string) bool {
	const slips = 2
	lacking := func(a, b string) (n int) {
		for _, letter := range a {
			if !strings.ContainsRune(b, letter) {
				n++
			}
		}
		return n
	}
	return lacking(a, b)+lacking(b, a) <= slips
}
