package review

import (
	"slices"
	"strings"
)

// survey is what a report holds against the change.
type survey struct{ remarks, doubts, blocks bool }

// survey weighs each sentence of a report in its place.
func (r *report) survey() survey {
	if r.isForeign() {
		return survey{doubts: true, blocks: anyLine(r.ownLines, isForeignFaultTitle)}
	}
	found := survey{doubts: r.partial || anyLine(r.ownLines, isWarningAlert)}
	gated := false
	for at := range r.ownLines {
		said := r.within(at, at+1)
		if len(said) == 0 {
			continue
		}
		para := r.paragraph(said)
		w := r.weighParagraph(para)
		found.remarks, found.doubts, found.blocks = found.remarks || w == weightOptional, found.doubts || w == weightDoubt, found.blocks || w > weightDoubt
		gated = gated || slices.ContainsFunc(para.said, sentence.gatesMerge)
	}
	// A condition on the verdict makes the remarks its demands.
	found.blocks = found.blocks || (gated && found.remarks) || (len(r.suggestions) > 0 && !found.remarks)
	// "Otherwise" points at something, which must be one of the remarks.
	found.doubts = found.doubts || (r.known.has(formOtherwise) && !found.remarks)
	return found
}

// paragraph is one line of a report.
type paragraph struct {
	*line
	place
	said []sentence
	// vouches is set if it calls the code right or tells of the past, with no drawback.
	vouches bool
}

func (r *report) paragraph(said []sentence) paragraph {
	has := func(name string) bool {
		return slices.ContainsFunc(said, func(s sentence) bool { return s.clauses.has(name) })
	}
	para := paragraph{line: &r.ownLines[said[0].line], place: r.places[said[0].line], said: said}
	para.vouches = !has("drawback") && (has("vouching") || (para.part == partMerits && (para.lists > 0 || para.marked)))
	return para
}

// weighParagraph returns the greatest of what its place and its sentences say against the change.
func (r *report) weighParagraph(para paragraph) weight {
	heaviest := r.weighPlace(para)
	// A remark that is called optional makes its whole paragraph so.
	optional := para.part == partOptional || (para.part != partVerdict && slices.ContainsFunc(para.said, sentence.isOptional))
	for i := range para.said {
		s := &para.said[i]
		w := para.weigh(s)
		switch {
		case s.gatesMerge() && s.unknown.has("request", "order", "fault"),
			s.reportsFault() && !para.title && !s.clauses.has("mended-title") && (!optional || s.unknown.has("severe")),
			para.part >= partOptional && !para.vouches && s.unknown.without("denial").has("grave"):
			w = weightRequest
		case optional, r.excuses && para.part != partVerdict:
			w = min(w, weightOptional)
		}
		heaviest = max(heaviest, w)
	}
	return heaviest
}

// weighPlace returns what a paragraph weighs for standing where it does.
func (r *report) weighPlace(para paragraph) weight {
	// A title can be a finding itself, as "High: the vent stays shut" is.
	namesFinding := hasSevereMark(para.line) && len(strings.Fields(para.lower)) > 4
	switch {
	case para.part < partOptional, saysNone(para.line), para.title && para.marked && !namesFinding:
		return weightKnown
	case para.part == partFaults:
		return weightRequest
	case para.part == partOptional:
		return weightOptional
	case para.vouches && !slices.ContainsFunc(para.said, func(s sentence) bool { return s.unknown.has("hint", "remark", "request", "fault") }):
		return weightKnown
	case !r.excuses, slices.ContainsFunc(para.said, func(s sentence) bool { return s.unknown.without("denial").has("harm") }):
		return weightRequest
	}
	return weightOptional
}

// weigh judges a sentence by its cues.
func (para paragraph) weigh(s *sentence) weight {
	switch {
	case para.part == partVerdict && s.limitsVerdict() && !s.unknown.without("report-approval").has("optional", "nit"):
		return weightDoubt
	case s.isOptional(), countsRemarks(para.line):
		return weightOptional
	case para.demands(s):
		return weightRequest
	case s.contrastsWithFault(), s.unknown.has("reservation", "retraction", "unfixed"),
		!para.title && s.unknown.without("denial").has("grave") && !s.vouches() && !s.clauses.has("past"):
		return weightDoubt
	case s.unknown.without("empty-request", "mended-title", "no-remark").has("remark") && !s.isDenial():
		return weightOptional
	case para.hintsAtFault(s):
		return weightDoubt
	}
	return weightUnknown
}

// vouches reports whether a sentence calls the code right or tells of the past, with no drawback.
func (s *sentence) vouches() bool {
	return (s.clauses.has("vouching") || s.unknown.hasWord(wordFine)) && !s.clauses.has("drawback")
}

// demands reports whether a sentence asks for a change, or makes an exception of a fault.
func (para paragraph) demands(s *sentence) bool {
	asked := s.unknown.without("empty-request", "remark")
	// In "The flag must be set, which is right", the code makes the demand.
	requests := asked.has("request") && !para.title && !s.isDenial() && (!asked.hasWord("must") || !s.vouches())
	// A list tells what the change does in the form of orders.
	orders := para.lists == 0 && !para.title && s.clauses.opens("order") && asked.has("order") && (para.part == partVerdict || isImperative(s.clauses[0]))
	excepts := s.unknown.has("reservation") && (s.unknown.has("fault") || s.unknown.hasWord(wordCode)) && !s.clauses.has("vouching")
	return requests || orders || excepts
}

// hintsAtFault reports whether a sentence leaves a question open, or has a word for a fault and nothing to show that it describes the change.
func (para paragraph) hintsAtFault(s *sentence) bool {
	if para.title || s.isDenial() || s.vouches() {
		return false
	}
	unexplained := !para.vouches && (para.lists == 0 || para.part != partVerdict) && !s.clauses.has("past")
	return (s.asks && s == &para.said[len(para.said)-1]) || s.unknown.has("hint") || (unexplained && s.unknown.without("no-fault").has("fault"))
}

// limitsVerdict reports whether a sentence approves, and goes on with a condition or a "but".
func (s *sentence) limitsVerdict() bool {
	turns := func(words []string) bool {
		return isTurn(words) || (table("condition").isPrefixOf(words) && (words[0] != "after" || s.kinds[0] != 0))
	}
	rest := s.unknown.without("report-approval")
	approves := s.known.has(formApproval|formWeakApproval) || len(rest) < len(s.unknown)
	return approves && len(rest) > 0 && turns(rest[0]) && !rest.has("remark")
}

// isOptional reports whether a sentence calls a remark optional, as opposed to saying that there is none.
func (s sentence) isOptional() bool {
	return !s.unknown.without("denial", "optional").has("severe") && s.clauses.without("no-remark").has("optional", "nit")
}

// gatesMerge reports whether a sentence makes the merge wait for something.
func (s sentence) gatesMerge() bool {
	return s.unknown.without("no-gate").has("gate")
}

// contrastsWithFault reports whether a sentence turns to a fault, as "It fixes the leak but drops a row." does.
func (s *sentence) contrastsWithFault() bool {
	turn := slices.IndexFunc(s.unknown, isTurn)
	return turn >= 0 && s.unknown[turn:].has("fault") && !s.unknown[turn:].has("vouching")
}

var (
	countsRemarks     = lineTest(`\b[1-9]\d* (p[34]|low|minor|nits?|suggestions?)\b`)
	namesForeignFault = lineTest(`개선|문제|이슈|수정|버그|改善|問題|指摘|修正|懸念|问题|改进|建议|problema|melhoria|mejora|correç|problème|amélior|проблем|замечан`)
)

// isForeign reports whether a report is written in another language, in which its findings would go unseen.
func (r *report) isForeign() bool {
	foreign := slices.DeleteFunc(slices.Clone(r.sentences), func(s sentence) bool { return !s.unknown.isForeign() && !s.unknown.has("foreign") })
	return len(foreign)*5 > len(r.sentences)
}

func isForeignFaultTitle(l *line) bool {
	return rankOf(l) <= rankTitle && namesForeignFault(l)
}
