package review

import (
	"slices"
	"strings"
	"unicode"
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
	for from := 0; from < len(r.sentences); {
		to := from + 1
		for to < len(r.sentences) && r.sentences[to].line == r.sentences[from].line {
			to++
		}
		para := r.paragraph(r.sentences[from:to])
		w := r.weighParagraph(para)
		found.remarks, found.doubts, found.blocks = found.remarks || w == weightOptional, found.doubts || w == weightDoubt, found.blocks || w > weightDoubt
		gated = gated || slices.ContainsFunc(para.said, sentence.gatesMerge)
		from = to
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
		switch lenient := optional || (r.excuses && para.part != partVerdict); {
		case s.gatesMerge() && s.unknown.has("request", "order", "fault"),
			s.reportsFault() && !para.title && !s.clauses.has("mended-title") && (!optional || s.unknown.has("severe")),
			para.part >= partOptional && !para.vouches && s.unknown.without("denial").has("grave"):
			w = weightRequest
		case s.gatesMerge() || s.unknown.has("unread", "hold") || s.clauses[0][0] == wordOpen && !lenient:
			w = weightDoubt
		case para.title && para.marked && para.part != partVerdict:
			w = weightKnown
		case lenient:
			w = min(w, weightOptional)
		}
		heaviest = max(heaviest, w)
	}
	return heaviest
}

// weighPlace returns what a paragraph weighs for standing where it does.
func (r *report) weighPlace(para paragraph) weight {
	switch {
	case para.part < partOptional, para.saysAllIsWell(), para.title && para.marked && !namesFinding(para.line):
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

// saysAllIsWell reports whether a paragraph opens by saying that nothing is wrong. "No limit is set" does not.
func (para paragraph) saysAllIsWell() bool {
	first := &para.said[0]
	understood := len(first.unknown) == 0 || first.unknown.hasWord(wordFine) || (para.vouches && para.part != partFaults)
	return saysNone(para.line) || (understood && first.saysAllIsWell() && !first.unknown.has("hint", "drawback"))
}

// namesFinding reports whether a title is a finding itself, as "High: the vent stays shut" is.
func namesFinding(l *line) bool {
	return hasSevereMark(l) && len(strings.Fields(l.lower)) > 4
}

// weigh judges a sentence by its cues.
func (para paragraph) weigh(s *sentence) weight {
	switch {
	case para.part == partVerdict && s.limitsVerdict() && !s.unknown.without("report-approval").has("optional", "nit"):
		return weightDoubt
	case s.isOptional(), countsRemarks(para.line):
		return weightOptional
	case len(s.unknown) == 0, s.clauses.hasWord("👍") && s.clauses.hasWord("👎"):
		return weightKnown
	case para.demands(s):
		return weightRequest
	case countsFindings(para.line), s.contrastsWithFault(), s.limitsVerdict(), s.unknown.has("reservation", "retraction", "unfixed"), para.warns(s):
		return weightDoubt
	case s.unknown.without("empty-request", "mended-title", "no-remark").has("remark") && !s.isDenial():
		return weightOptional
	case para.hintsAtFault(s):
		return weightDoubt
	}
	return weightUnknown
}

// onlyTells reports whether a sentence can ask for nothing, being a merit, a title or a denial.
func (para paragraph) onlyTells(s *sentence) bool {
	return (para.vouches && para.part == partMerits) || para.title || s.isDenial()
}

// vouches reports whether a sentence calls the code right or tells of the past, with no drawback.
func (s *sentence) vouches() bool {
	return (s.clauses.has("vouching") || s.unknown.hasWord(wordFine)) && !s.clauses.has("drawback")
}

// demands reports whether a sentence asks for a change, or makes an exception of a fault.
func (para paragraph) demands(s *sentence) bool {
	asked := s.unknown.without("empty-request", "remark")
	// In "The flag must be set, which is right", the code makes the demand.
	requests := asked.has("request") && !para.onlyTells(s) && (!asked.hasWord("must") || !s.vouches())
	// A list tells what the change does in the form of orders.
	orders := para.lists == 0 && !para.title && s.clauses.opens("order") && asked.has("order") && (para.part == partVerdict || isImperative(s.clauses[0]))
	excepts := s.unknown.has("reservation") && (s.unknown.has("fault") || s.unknown.hasWord(wordCode)) && !s.clauses.has("vouching")
	return requests || orders || excepts
}

// warns reports whether a sentence names a grave fault, and does not itself say that it is gone.
func (para paragraph) warns(s *sentence) bool {
	return s.unknown.without("denial").has("grave") && !s.vouches() && !s.clauses.has("past") && !para.title && !strings.HasPrefix(para.lower, "✅")
}

// hintsAtFault reports whether a sentence leaves a question open, or has a word for a fault and nothing to show that it describes the change.
func (para paragraph) hintsAtFault(s *sentence) bool {
	if para.onlyTells(s) || s.vouches() {
		return false
	}
	unexplained := !para.vouches && (para.lists == 0 || para.part != partVerdict) && !s.clauses.has("past")
	return (s.asks && s == &para.said[len(para.said)-1]) || s.unknown.has("hint") || (unexplained && s.unknown.without("no-fault").has("fault"))
}

// limitsVerdict reports whether a sentence approves, and goes on with a condition or a "but".
func (s *sentence) limitsVerdict() bool {
	turns := func(words []string) bool {
		return slices.Contains(contrasts, words[0]) || (table("condition").isPrefixOf(words) && (words[0] != "after" || s.kinds[0] != 0))
	}
	rest := s.unknown.without("report-approval")
	approves := s.known.has(formApproval|formWeakApproval) || len(rest) < len(s.unknown)
	return approves && len(rest) > 0 && turns(rest[0]) && !rest.has("remark")
}

// isOptional reports whether a sentence calls a remark optional, as opposed to saying that there is none.
func (s sentence) isOptional() bool {
	return !s.unknown.without("denial", "optional").has("severe") &&
		(s.clauses.without("no-remark").has("optional", "nit") || s.clauses.has("report-approval") && s.clauses.without("denial").has("remarks"))
}

// gatesMerge reports whether a sentence makes the merge wait for something.
func (s sentence) gatesMerge() bool {
	return s.unknown.without("no-gate").has("gate")
}

// contrastsWithFault reports whether a sentence turns to a fault, as "It fixes the leak but drops a row." does.
func (s *sentence) contrastsWithFault() bool {
	turn := slices.IndexFunc(s.unknown, func(words []string) bool { return slices.Contains(contrasts, words[0]) })
	return turn >= 0 && s.unknown[turn:].has("fault") && !s.unknown[turn:].has("vouching")
}

var (
	countsRemarks     = lineTest(`\b[1-9]\d* (p[34]|low|minor|nits?|suggestions?)\b`)
	countsFindings    = lineTest(`\b[1-9]\d* (p[0-2]|medium|high|inline comments?|warnings?|(issues?|bugs?) found)\b`)
	namesForeignFault = lineTest(`개선|문제|이슈|수정|버그|改善|問題|指摘|修正|懸念|问题|改进|建议|problema|melhoria|mejora|correç|problème|amélior|проблем|замечан`)
)

// isForeign reports whether a report is written in another language, in which its findings would go unseen.
func (r *report) isForeign() bool {
	foreign := 0
	for _, s := range r.sentences {
		if s.unknown.isForeign() || s.unknown.has("foreign") {
			foreign++
		}
	}
	otherScript := func(c rune) bool { return c >= 0x400 && unicode.IsLetter(c) }
	return foreign*5 > len(r.sentences) || slices.ContainsFunc(slices.Concat(r.unknown...), func(word string) bool { return strings.ContainsFunc(word, otherScript) })
}

func isForeignFaultTitle(l *line) bool {
	return rankOf(l) <= rankTitle && namesForeignFault(l)
}
