package review

import (
	"slices"
	"strings"
)

// weight is how strongly a sentence speaks against the change, in rising order.
type weight int

const (
	weightKnown     weight = iota // Every clause is of a known form.
	weightMarkedNit               // A remark that its author marks as optional, and that is cosmetic.
	weightUnknown                 // It is not understood, and holds no cue.
	weightOptional                // A remark that seems optional, but cannot stand beside an approval.
	weightDoubt                   // It doubts, asks or sets a condition.
	weightAboutCode               // It states something about the code, for a reason that is not understood.
	weightRequest                 // It asks for a change, or names a fault.
)

// textContext is what affects the reading of a sentence, besides its own words.
type textContext struct {
	// inline is set for a comment on a line, where "this" is definite.
	inline bool
	// anchored is set if any sentence names something in the code, to which "it" can refer.
	anchored bool
	// reporting is set for a bot that sums up the change. Its description of the change counts as a known form.
	reporting bool
}

// weigh judges one sentence, taken alone.
func (tc textContext) weigh(s *sentence) weight {
	said := s.unknown
	switch {
	case len(said) == 0 && !s.asks, tc.reporting && s.describesChange():
		return weightKnown
	case len(said) == 0:
		return weightDoubt
	case s.known.has(formNitMark) || (said.has("optional") && !said.has("fault")):
		if !said.has("severe", "hold", "retraction") {
			return s.weighRemark()
		}
	}
	stated := said.without("not-about-code", "waiting", "hold", "second-thought", "approval")
	if s.asks {
		stated = nil
	}
	switch {
	case tc.demands(s, stated):
		return weightRequest
	case !s.introduces && (stated.hasWord(wordCode) || (stated.namesCode() && stated.anyLongerThan(3))),
		tc.inline && (stated.namesCode() || stated.without("doubt").anyLongerThan(1)):
		return weightAboutCode
	case s.asks || said.has("doubt", "condition", "retraction", "hold", "fault", "minor-fault", "severe"):
		return weightDoubt
	}
	return weightUnknown
}

// isImperative reports whether a clause has the form of an order: an uninflected word that is not known to be anything but a verb, and then an object.
func isImperative(words []string) bool {
	inflected := func(ending string) bool { return strings.HasSuffix(words[0], ending) }
	return table("object-start").isPrefixOf(words[1:]) && !table("no-order").isPrefixOf(words) && !table("finite-verb").occursIn(words) &&
		!slices.ContainsFunc([]string{"s", "ed", "ing", "ly"}, inflected)
}

// weighRemark judges a sentence that calls itself optional.
func (s *sentence) weighRemark() weight {
	// A mark such as "nit:" must come first or last. In the middle, it may apply to only one of two points.
	first := slices.Index(s.kinds, 0)
	isMark := func(kinds forms) bool { return kinds.has(formNitMark) }
	leads, closes := slices.ContainsFunc(s.kinds[:first], isMark), isMark(s.kinds[len(s.kinds)-1])
	if (leads || closes) && s.isCosmetic() && !s.unknown[1:].has("order", "request", "symptom") {
		return weightMarkedNit
	}
	return weightOptional
}

// isCosmetic reports whether a remark is short, names a cosmetic matter, and has hardly a word that such remarks do not use.
func (s *sentence) isCosmetic() bool {
	const short, mostStrange = 16, 1
	said := slices.Concat(s.unknown...)
	strange := strangeWords(said)
	// A verb may tell what the code does.
	mayBeVerb := func(word string) bool { return strings.HasSuffix(word, "s") || strings.HasSuffix(word, "ed") }
	if slices.ContainsFunc(strange, mayBeVerb) || (s.unknown.has("claim") && !s.unknown.has("known-claim")) {
		return false
	}
	return len(s.unknown) <= 2 && len(said) <= short && len(strange) <= mostStrange && s.unknown.has("cosmetic") &&
		!s.unknown.has("fault", "condition", "not-cosmetic") && !s.unknown.without("own-taste").has("process")
}

// strangeWords returns the words that a plain remark on code does not use.
func strangeWords(said []string) []string {
	return slices.DeleteFunc(slices.Clone(table("remark-word").replace(said, wordFine)), func(word string) bool {
		stem, plural := strings.CutSuffix(word, "s")
		return word == wordFine || (plural && stem != "" && table("remark-word").isPrefixOf([]string{stem}))
	})
}

// demands reports whether a sentence asks for a change or names a fault. Of its clauses, the stated ones are about the code.
func (tc textContext) demands(s *sentence, stated clauses) bool {
	said := s.unknown.without("hold")
	concrete, definite := said.namesCode(), tc.inline || tc.anchored
	asked := said.without("empty-request")
	if !definite {
		asked = asked.without("vague")
	}
	conditional := said.has("condition") && !said.has("waiting") && !s.asks && (s.known.has(formVerdict) || said.has("explicit", "approval", "bare-yes"))
	return asked.has("request", "order") || ((definite || asked.anyLongerThan(3)) && slices.ContainsFunc(asked, isImperative)) ||
		(concrete && (conditional || said.has("fault", "minor-fault"))) ||
		((concrete || tc.inline) && asked.has("want") && !said.opens("about-self")) ||
		(definite && stated.has("fault", "minor-fault")) ||
		((stated.namesCode() || tc.inline) && stated.has("symptom", "severe") && !s.introduces)
}

// weighAll judges each sentence. A mark such as "nit:" also reaches over a list that it introduces and, less
// surely, over the rest of its paragraph. One that stands alone, such as "Not a blocker.", reaches back one sentence.
func (tc textContext) weighAll(said []sentence, lines []line) []weight {
	tc.anchored = slices.ContainsFunc(said, func(s sentence) bool { return s.unknown.namesCode() })
	weights := make([]weight, len(said))
	inParagraph, inList := false, false
	for i := range said {
		s, l := &said[i], &lines[said[i].line]
		if i > 0 && s.line != said[i-1].line {
			inParagraph = inParagraph && said[i-1].introduces && !l.item && l.kind == plainLine
			inList = inList && l.lists > 0
		}
		excused := i+1 < len(said) && said[i+1].line == s.line && said[i+1].isBareNitMark()
		switch w := tc.weigh(s); {
		case s.known.has(formNitMark) || w == weightOptional:
			weights[i], inParagraph, inList = w, true, inList || s.introduces
		case w == weightKnown || s.unknown.has("severe", "hold", "retraction"):
			weights[i] = w
		case inList && l.item && said[i-1].line != s.line && s.isCosmetic():
			weights[i] = weightMarkedNit
		case excused, (inList || inParagraph) && !s.unknown.has("fault") && (w != weightRequest || !s.clauses.has("symptom")):
			weights[i] = weightOptional
		default:
			weights[i] = w
		}
	}
	return weights
}

// isBareNitMark reports whether a sentence is only a mark such as "Not a blocker.", and not one that announces nits elsewhere.
func (s *sentence) isBareNitMark() bool {
	return s.known.has(formNitMark) && len(s.unknown) == 0 && !s.introduces && !s.clauses.has("nit")
}
