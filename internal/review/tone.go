package review

import (
	"slices"
	"unicode"
)

// tone says what a text does besides giving a verdict, given its label.
func (p *prose) tone(label Label) Tone {
	putsOff := func(s sentence) bool { return !s.asks && s.setsPrecondition() }
	tone := Tone{Holds: p.unknown.has("hold") || (label == Ambiguous && slices.ContainsFunc(p.sentences, putsOff))}
	if tone.Doubts = tone.Holds || p.unknown.has("retraction"); tone.Doubts {
		return tone
	}
	releases := label != Feedback && p.releases()
	if !p.raisesNothing() && !p.refutes() {
		// A request is a new finding, which takes no approval back.
		insists := label == Feedback && p.unknown.has("fault", "severe", "condition", "persistence", "precondition")
		return Tone{Doubts: label == Ambiguous && !releases, Insists: insists, Releases: releases}
	}
	const replies = formFiller | formThanks | formAgreement | formConcession | formAcknowledgement | formBareYes | formPraise | formSettled
	understood := len(p.unknown) == 0
	explained := len(p.unknown.without("reason")) == 0 && !p.unknown.has("persistence")
	return Tone{
		SmallTalk:    understood && !p.known.has(formWithdrawal) && !anyLine(p.ownLines, (*line).isQuotation),
		Releases:     releases,
		Acknowledges: (p.known.has(formAcknowledgement) && !p.unknown.has("refusal", "as-meant")) || (understood && p.known != 0 && p.known&^replies == 0),
		Withdraws:    p.known.has(formWithdrawal) && explained && (understood || p.says("giving-up", "all-is-well")),
		Agrees:       (p.known.has(formConcession) && explained) || (understood && p.known.has(formAgreement|formBareYes)),
	}
}

// setsPrecondition reports whether a sentence wants something to come before the merge.
func (s sentence) setsPrecondition() bool {
	return s.unknown.without("no-precondition").has("precondition") && !s.clauses.has("optional")
}

// givesGoAhead reports whether a clause ends with a go-ahead, which "go ahead and review" does not.
func (s sentence) givesGoAhead() bool {
	return slices.ContainsFunc(s.clauses, func(words []string) bool {
		parts := atConjunctions(words)
		if last := len(parts) - 1; last > 0 && parts[last][0] == "now" {
			parts = parts[:last]
		}
		return (formsOf(words) | formsOf(parts[len(parts)-1])).has(formGoAhead)
	})
}

// requests reports whether a text asks for a change, or names a fault otherwise than as one that was.
func (p *prose) requests() bool {
	for i, s := range p.sentences {
		past := s.unknown.hasWord("was") || s.unknown.hasWord("were")
		if p.weights[i] == weightRequest && (!past || s.unknown.without("empty-request").has("request", "order")) {
			return true
		}
	}
	return len(p.suggestions) > 0
}

// releases reports whether a text gives a go-ahead with no condition. Only if it ends with one may it also tell of a past fault.
func (p *prose) releases() bool {
	if !p.known.has(formGoAhead) || !slices.ContainsFunc(p.sentences, sentence.givesGoAhead) || p.known.has(formOtherwise) || p.unknown.has("delay", "want", "condition", "doubt", "errand") {
		return false
	}
	// Other words may say what a bare "go ahead" is for.
	if len(p.unknown) > 0 && !p.says("whole") && !p.unknown.has("finished") {
		return false
	}
	last := p.sentences[len(p.sentences)-1]
	return p.raisesNothing() || (p.isPlainStatement() && last.known.has(formGoAhead) && len(last.unknown) == 0 && p.unknown.hasWord("was"))
}

// isPlainStatement reports whether a text was read in full, and has no question, suggestion, warning or struck words.
func (p *prose) isPlainStatement() bool {
	return !p.partial && len(p.suggestions) == 0 && !p.unknown.isForeign() &&
		!slices.ContainsFunc(p.sentences, func(s sentence) bool { return s.asks }) &&
		!anyLine(p.ownLines, func(l *line) bool { return l.struck || isWarningAlert(l) })
}

// raisesNothing reports whether nothing in a text asks, doubts, requests or sets a condition, as far as can be told.
func (p *prose) raisesNothing() bool {
	return p.isPlainStatement() && !p.unknown.has("doubt", "condition", "fault", "minor-fault", "severe") && !p.unknown.without("empty-request").has("request", "order")
}

// refutes reports whether a text calls a finding a false positive, and all else in it says why there is no fault.
func (p *prose) refutes() bool {
	return p.known.has(formWithdrawal) && p.says("false-alarm") && p.isPlainStatement() &&
		len(p.unknown.without("all-is-well")) == 0 && !p.unknown.has("fault", "request", "order", "condition") && !p.unknown.hasWord("but")
}

// isForeign reports whether a word is in another script or language, where a doubt would go unseen.
func (cs clauses) isForeign() bool {
	return slices.ContainsFunc(slices.Concat(cs...), func(word string) bool {
		return slices.ContainsFunc([]rune(word), func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	})
}
