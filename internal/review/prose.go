package review

import (
	"slices"
	"strings"
)

// tally is what the sentences of a response add up to.
type tally struct {
	has [demands + 1]bool
	// nits are the lines that hold an optional remark with some substance.
	nits []int
	// uneasy is set if approving words cannot be taken at their face value.
	uneasy bool
	// states is set if something is stated about the code that is neither praise nor optional.
	states bool
	// rest is set if it approves only what is left beside something else.
	rest bool
	// recanted is set if something is taken back after the last approving words, which may be those very words.
	recanted bool
	// explicit is set if it has words that can be nothing but a verdict, and trailing if words that are not understood follow the last approving ones.
	explicit, trailing bool
}

// readProse reads ordinary language. It approves only if one clause is nothing but an approval, and every other is known to be harmless.
func readProse(d *document, lines []line, in setting) Reading {
	said, cut := sentences(lines)
	if reading, ok := readPlainNotice(said, lines); ok && len(d.suggestions) == 0 && !cut {
		return reading
	}
	t := in.weigh(said, lines)
	quotes := anyLine(lines, (*line).borrowed)
	shows := anyLine(lines, func(l *line) bool { return l.kind == codeLine && !l.quoted })
	struck := anyLine(lines, func(l *line) bool { return l.struck })
	switch {
	case t.has[demands]:
		return d.asFinding(Blocker, "it asks for a change")
	case t.states && (t.rest || !slices.Contains(t.has[nods:describes], true)) && (!in.describing || t.has[doubts]):
		return d.asFinding(Blocker, "it points at something in the code")
	case len(d.suggestions) > 0 && !t.has[remarks]:
		return d.asFinding(Blocker, "it suggests a change")
	case cut || d.cut || anyLine(lines, func(l *line) bool { return l.tangled }):
		return Reading{Label: Ambiguous, Why: whyTangled}
	case t.has[doubts]:
		return Reading{Label: Ambiguous, Why: "it doubts, asks or sets a condition, and names no change"}
	case t.approves(in, quotes, shows):
		return Reading{Label: Approval, Why: "approving words without a reservation", Findings: d.nitsAt(lines, t.nits)}
	case t.has[remarks] && (!t.has[approves] || len(t.nits) > 0):
		return d.asFinding(Minor, "it is marked as optional")
	case in.inline && !slices.Contains(t.has[nods:], true) && !quotes && !shows && !struck:
		return Reading{Label: Boilerplate, Why: "it only praises or agrees"}
	case slices.Contains(t.has[thanks:], true) || quotes || shows || struck:
		return Reading{Label: Ambiguous, Why: whyUnknown}
	}
	return Reading{Label: Boilerplate, Why: "it says nothing about the change"}
}

// approves reports whether a response without a request or a doubt approves. It may quote someone, or show a block of code.
func (t *tally) approves(in setting, quotes, shows bool) bool {
	alone := !t.has[pleased] && !t.has[describes]
	switch {
	case t.uneasy, t.recanted, t.has[describes] && (!in.describing || t.trailing), shows && !t.has[backs] && !t.has[remarks]:
		return false
	case t.rest && !t.has[remarks], quotes && !t.explicit && !t.has[backs]:
		return false
	case t.has[approves]:
		return true
	case t.has[remarks] || quotes:
		return false
	}
	return (t.has[nods] && alone && !in.describing && !t.has[thanks]) || (t.has[assents] && (alone || in.describing))
}

func (d *document) nitsAt(lines []line, at []int) []Finding {
	var nits []Finding
	for _, i := range slices.Compact(at) {
		end := i + 1
		for end < len(lines) && (lines[end].kind == codeLine || (lines[end].wraps && !slices.Contains(at, end))) {
			end++
		}
		nits = append(nits, Finding{Severity: Minor, Body: d.excerpt(lines[i:end])})
	}
	return nits
}

// readPlainNotice recognises a response that only says that a review is under way, is to come, or cannot be given.
func readPlainNotice(said []sentence, lines []line) (Reading, bool) {
	var clauses [][]string
	for _, s := range said {
		for _, clause := range s.clauses {
			if f, whole := formula(clause); !whole || f > thanks {
				clauses = append(clauses, clause)
			}
		}
	}
	if len(clauses) == 0 || len(clauses) > 4 || slices.ContainsFunc(clauses, func(c []string) bool { return slices.Contains(c, wordCode) }) {
		return Reading{}, false
	}
	other := func(c []string) bool {
		return !working().opens(c) && !promising().opens(c) || turning().in(c) || approving().in(c)
	}
	switch {
	case overQuota().opens(clauses[0]):
		return Reading{Label: Unavailable, Why: "a notice of a quota", Outage: readOutage(Quota, lines)}, true
	case brokenDown().opens(clauses[0]) && clauses[0][0] != "i":
		return Reading{Label: Unavailable, Why: "a notice of a failed review", Outage: Outage{Kind: Broken}}, true
	case !slices.ContainsFunc(clauses, other):
		return Reading{Label: Boilerplate, Why: "a review is still to come", Working: slices.ContainsFunc(clauses, working().opens)}, true
	}
	return Reading{}, false
}

// weigh judges each sentence. A mark such as "nit:" reaches over the rest of its paragraph, and over
// a list that it introduces; one such as "Not a blocker." also reaches back over the sentence before it.
func (in setting) weigh(said []sentence, lines []line) tally {
	var t tally
	in.anchored = slices.ContainsFunc(said, sentence.isConcrete)
	in.answering = anyLine(lines, (*line).borrowed)
	judged := make([]judgement, len(said))
	for i := range said {
		judged[i] = in.judge(&said[i])
	}
	inParagraph, inList := false, false
	for i, j := range judged {
		s, l := &said[i], &lines[said[i].line]
		if i > 0 && s.line != said[i-1].line {
			inParagraph = inParagraph && said[i-1].introduces && !l.item && l.kind == plainLine
			inList = inList && l.lists > 0
		}
		excused := i+1 < len(said) && judged[i+1].bare && judged[i+1].force == remarks && said[i+1].line == s.line &&
			!said[i+1].introduces && !said[i+1].has(counting())
		switch {
		case j.force == remarks:
			inParagraph, inList = true, inList || s.introduces
		case j.force < describes || j.grave:
		case excused, inList && !j.faults:
			j.force, j.understated = remarks, j.faults
		case inParagraph && !j.faults && !j.turns && (j.force != demands || !s.has(symptoms()) || judged[i-1].bare):
			j.force, j.understated = remarks, (j.force != describes || !continuing().opens(s.clauses[0])) && !judged[i-1].bare
		}
		t.add(j, s, l)
	}
	t.uneasy = t.uneasy || anyLine(lines, isAlarming)
	return t
}

// isAlarming reports whether a line opens a warning, or is a patch or the output of something that failed.
func isAlarming(l *line) bool {
	shows := func(word string) bool { return strings.Contains(l.lower, word) }
	return l.lower == "[!warning]" || l.lower == "[!caution]" || l.lower == "[!important]" ||
		(l.kind == codeLine && !l.quoted && slices.ContainsFunc([]string{"fail", "error", "panic", "traceback", "exception", "\n+"}, shows))
}

func (t *tally) add(j judgement, s *sentence, l *line) {
	t.has[j.force] = true
	t.states = t.states || (j.states && j.force != remarks && !s.has(conceding()))
	t.rest, t.explicit = t.rest || j.rest, t.explicit || (j.does[approves] && s.has(explicit()))
	t.recanted = j.recants || (t.recanted && !slices.Contains(j.does[nods:], true))
	t.trailing = (j.force == describes && !j.account) || (t.trailing && !j.does[approves] && !j.does[assents])
	for f, does := range j.does {
		t.has[f] = t.has[f] || does
	}
	if j.force == remarks && !j.bare {
		t.nits = append(t.nits, s.line)
	}
	// Words that are folded away or are the text of a link may be anyone's, and a nit may understate a fault.
	displayed := l.folds > 0 || (l.links != "" && !strings.ContainsAny(l.lower, ",.!["))
	t.uneasy = t.uneasy || (slices.Contains(j.does[nods:], true) && displayed) || j.understated
}
