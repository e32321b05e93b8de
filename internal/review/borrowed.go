package review

import (
	"slices"

	"reviewloop/internal/words"
)

// This file says which quotes, links and blocks of code may stand beside a person's approval. Any other may be what the words approve, or may limit them.

var (
	isPicture = lineTest(`^\[[^\]]*\]$`)
	// codeWithProse finds a comment, or four words in a row.
	codeWithProse = words.LazyRegexp(`(//|/\*|#|--) *\pL|\pL+( \pL+){3}`)
)

// quotesOnly reports whether each quoted sentence is of a known form that promises and requires nothing, or passes a test, and the writer has the last word.
func (p *prose) quotesOnly(allowed func(*sentence) bool) bool {
	var quoted []line
	for i, l := range p.ownLines {
		switch {
		case !l.isQuotation():
		case i == len(p.ownLines)-1, l.kind == codeLine && codeWithProse().MatchString(l.lower):
			return false
		default:
			l.quoted = false
			quoted = append(quoted, l)
		}
	}
	said, cut := sentences(quoted)
	return !cut && !slices.ContainsFunc(said, func(s sentence) bool {
		return (len(s.unknown) > 0 || s.clauses.has("process", "gate", "proposal")) && !allowed(&s)
	})
}

// isSettledRequest reports whether a quoted sentence asks for a change to the code, which the reply calls settled.
func (p *prose) isSettledRequest(s *sentence) bool {
	asks := (textContext{anchored: true}).weigh(s) == weightRequest || (s.asks && s.clauses.opens("asks-to-change"))
	// "Nothing to add" may as well second the request.
	seconds := slices.ContainsFunc(p.sentences, func(own sentence) bool { return own.clauses.has("nothing-more") })
	return asks && p.known.has(formSettled) && !seconds && !p.known.has(formBareYes) && !s.clauses.has("process", "gate", "proposal")
}

// quotesRequestForVerdict reports whether its quote opens by asking for a verdict, as a clarification does, and sets no condition.
func (p *prose) quotesRequestForVerdict() bool {
	asked := false
	return p.quotesOnly(func(s *sentence) bool {
		asked = asked || s.clauses.has("asks-for-verdict")
		return asked && !s.clauses.has("hold", "gate", "proviso", "others")
	})
}

// borrows reports whether it has struck words, a warning, or a link or a block of code that is no part of a cosmetic nit.
// A nit may show code as a suggestion, or in a block without prose. The link around a picture has no words.
func (p *prose) borrows() bool {
	for i := range p.ownLines {
		l := &p.ownLines[i]
		before := len(p.within(0, i+1)) - 1
		inNit := before >= 0 && p.weights[before] == weightMarkedNit
		switch {
		case l.struck, isWarningAlert(l):
			return true
		case l.quoted:
		case l.kind == codeLine && (!inNit || (!l.suggests && codeWithProse().MatchString(l.lower))),
			l.links != "" && !inNit && !isPicture(l):
			return true
		}
	}
	return false
}
