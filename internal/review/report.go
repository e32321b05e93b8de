package review

import (
	"slices"

	"reviewloop/internal/words"
)

// report is a review that a bot writes in its own words. It is read by the verdict that it states, and then by its outline.
type report struct {
	*prose
	places []place
	// approves is set if it states an approving verdict on the whole change, and excuses if that calls all its remarks optional.
	approves, excuses bool
}

func (p *prose) asReport() *report {
	r := &report{prose: p, places: outline(p.sentences, p.ownLines)}
	for i := range r.sentences {
		if s := &r.sentences[i]; r.statesApproval(i) {
			r.approves, r.places[s.line].part = true, partVerdict
		}
	}
	r.excuses = slices.ContainsFunc(r.sentences, func(s sentence) bool {
		return r.places[s.line].part == partVerdict && s.clauses.has("excuse")
	})
	return r
}

// verdictLabel is what a bot writes before its verdict.
var verdictLabel = words.LazyRegexp(`^\W*(?:(?:final|overall|code|pr|review|approval|merge) )*` +
	`(?:verdict|approval|decision|recommend(?:ation)?|conclusion|assessment|status|readiness|result|review|overall|summary|complete|findings|for this pr|bottom line)\W*?(?:: ?| [—–-] )`)

// hasOtherLabel finds a line such as "Security: no issues found".
var hasOtherLabel = lineTest(`^[^.:]{1,30}: `)

// statesApproval reports whether a sentence approves and is set apart: by a label such as "Recommendation:",
// by such a title, in bold, or as the last line.
func (r *report) statesApproval(i int) bool {
	s := r.sentences[i]
	l := r.ownLines[s.line]
	if !isOwnLine(&l) || s.asks || s.clauses.hasWord(wordOpen) || (l.lists > 0 && r.places[s.line].part != partVerdict) || (isIntroduced(r.ownLines, s.line) && !r.places[s.line-1].title) {
		return false
	}
	if !s.known.has(formVerdict) && !s.clauses.has("decisive", "report-approval") {
		return false
	}
	first, label := i == 0 || r.sentences[i-1].line != s.line, verdictLabel().FindString(clip(l.lower, 80))
	if first && label != "" {
		l.lower = clip(l.lower[len(label):], 300)
		said, _ := sentences([]line{l})
		if len(said) == 0 {
			return false
		}
		s = said[0]
		s.line = r.sentences[i].line
	}
	opens, decisive := s.approval()
	at, setApart := r.places[s.line], first && (l.bold || l.kind == headingLine)
	switch {
	case label == "" && first && !opens && hasOtherLabel(&l):
		return false
	case l.lists > 0:
		return opens && decisive
	case label != "" && !isAboutTheWhole(r.ownLines, &l) && anyLine(r.ownLines[s.line:], isHeading) && at.part != partVerdict:
		return false
	case label != "":
		return opens || decisive
	case at.part == partVerdict && !at.title:
		// A summary may open with "Looks good", and go on to the faults.
		return decisive || (opens && (setApart || (len(s.unknown) == 0 || s.clauses.has("excuse")) && !anyLine(r.ownLines[s.line:], isHeading)))
	case setApart && opens && isAboutTheWhole(r.ownLines, &l):
		return true
	case decisive && r.isFullLength():
		return r.closes(s.line) || (!at.title && isAboutTheWhole(r.ownLines, &l))
	}
	return opens && len(s.unknown) == 0 && r.closes(s.line) && (r.isKnown(s.line) || (decisive && i == len(r.sentences)-1 && anyLine(r.lines, isHeading)))
}

func isHeading(l *line) bool { return l.kind == headingLine }

// isFullLength reports whether a text is laid out as a report. A few bare sentences must be understood in full.
func (r *report) isFullLength() bool {
	const long = 6
	return (len(r.sentences) >= long && anyLine(r.lines, isHeading)) || anyLine(r.lines, func(l *line) bool { return l.kind == summaryLine })
}

// approval reports whether a sentence opens with a clause that approves, and whether any such clause speaks of approving or merging.
func (s *sentence) approval() (opens, decisive bool) {
	first := true
	for _, clause := range s.clauses {
		parts := clauses{clause}
		if !isApproval(clause) {
			parts = atConjunctions(clause)
		}
		for _, words := range parts {
			approves := isApproval(words)
			opens = opens || (first && approves)
			decisive = decisive || (approves && clauses{words}.has("decisive"))
			kinds := formsOf(words)
			first = first && kinds != 0 && !kinds.has(formPraise)
		}
	}
	return opens, decisive
}

func isApproval(words []string) bool {
	return formsOf(words).has(formApproval|formWeakApproval) || table("report-approval").isPrefixOf(words)
}

// closes reports whether a line ends a text that has titles, and is more than all there is to say of one side of the change.
func (r *report) closes(at int) bool {
	structured := anyLine(r.lines, func(l *line) bool { return l.kind == headingLine || l.bold })
	alone := at > 0 && r.places[at-1].title && !isAboutTheWhole(r.ownLines, &r.ownLines[at])
	return structured && !alone && r.sentences[len(r.sentences)-1].line == at
}

// isKnown reports whether every clause on a line is of a known form.
func (r *report) isKnown(at int) bool {
	return !slices.ContainsFunc(r.sentences, func(s sentence) bool { return s.line == at && len(s.unknown) > 0 })
}

// isAboutTheWhole reports whether a line is a heading itself, or stands under no title that names only a side of the change.
func isAboutTheWhole(lines []line, verdict *line) bool {
	adjoins := true
	for i, l := range slices.Backward(lines) {
		if l.from > verdict.from || (l.from == verdict.from && l.kind != headingLine) {
			continue
		}
		if l.kind == headingLine || (adjoins && rankOf(&l) == rankTitle) {
			title, _ := sentences(lines[i : i+1])
			return l.from == verdict.from || slices.ContainsFunc(title, func(s sentence) bool { return s.clauses.has("whole-title") && !s.clauses.has("history") })
		}
		adjoins = false
	}
	return true
}

// read returns what a report amounts to. Without a verdict it is no finished review, and is read as ordinary language.
func (r *report) read() Reading {
	if r.approves {
		return r.readApproving()
	}
	reading := r.prose.read()
	outlined := slices.ContainsFunc(r.places, func(at place) bool { return at.part >= partOptional }) || anyLine(r.ownLines, isForeignFaultTitle)
	if !outlined || (reading.Label != Feedback && reading.Label != Ambiguous) {
		return reading
	}
	switch found := r.survey(); {
	case found.blocks && reading.Label == Ambiguous && !reading.Tone.Holds:
		return r.asFinding(Blocker, "its report names a fault")
	case found == survey{remarks: true} && slices.ContainsFunc(r.sentences, r.marksOptional):
		return r.asFinding(Minor, "its report has only optional remarks, and no verdict")
	}
	return reading
}

// marksOptional reports whether a sentence is a title that calls what follows minor or optional.
func (r *report) marksOptional(s sentence) bool {
	return r.places[s.line].title && s.clauses.has("optional", "minor-title")
}

// readApproving returns what a report amounts to, given that it holds a clean verdict.
func (r *report) readApproving() Reading {
	reading := Reading{Label: Approval, Why: "the reviewer's clean verdict", OnlyNew: saysOnlyNew(r.sentences)}
	switch found := r.survey(); {
	case found.blocks:
		return r.asFinding(Blocker, "a clean verdict beside a request")
	case found.doubts:
		return Reading{Label: Ambiguous, Why: whyReserved, Tone: Tone{Doubts: true}}
	case found.remarks:
		reading = r.asFinding(Minor, "a clean verdict beside optional remarks")
	}
	reading.Verdict = true
	return reading
}

// readWithNits returns the reading of a report's marked nits, unless the rest of it holds more.
func (r *report) readWithNits(nits Reading, clean bool) Reading {
	switch found := r.survey(); {
	case found.blocks:
		return r.asFinding(Blocker, "a request beside its nits")
	case found.doubts:
		return Reading{Label: Ambiguous, Why: "a reservation beside its nits", Tone: Tone{Doubts: true}}
	}
	nits.Verdict = clean || r.approves
	return nits
}
