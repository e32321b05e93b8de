package review

import (
	"slices"
	"strings"
)

// force is what a sentence does. They are in rising order of weight, so a sentence has that of its weightiest clause.
type force int

const (
	courteous force = iota // Thanks or a greeting.
	pleased                // Praise, a check that was made, or a point that is settled.
	assents                // It approves, unless it could be about something else.
	approves
	describes // It is not understood, but nothing in it is worrying.
	remarks   // It is marked as optional.
	doubts
	demands
)

// maxProse is how much ordinary language is read. A longer text can ask for changes but cannot approve.
const maxProse = 12 << 10

// tally is what the sentences of a response add up to.
type tally struct {
	has [demands + 1]bool
	// nits are the lines that hold an optional remark with some substance.
	nits []int
}

// readProse reads ordinary language. It approves only if one clause is nothing but an approval, and every
// other is known to be harmless. With describing set, as for a bot that sums up the change, a clause is
// also harmless if nothing in it is worrying.
func readProse(d *document, lines []line, describing bool) Reading {
	lines, cut := firstBytes(lines, maxProse)
	said := sentences(lines)
	if reading, ok := readPlainNotice(said, lines); ok {
		return reading
	}
	t := weigh(said, lines, describing)
	switch {
	case t.has[demands]:
		return d.asFinding(Blocker, "it asks for a change")
	case len(d.suggestions) > 0 && !t.has[remarks]:
		return d.asFinding(Blocker, "it suggests a change")
	case cut || anyLine(lines, func(l *line) bool { return l.tangled }):
		return Reading{Label: Ambiguous, Why: whyTangled}
	case t.has[doubts]:
		return Reading{Label: Ambiguous, Why: "it doubts, asks or sets a condition, and names no change"}
	}
	quotes := anyLine(lines, func(l *line) bool { return l.quoted })
	understood := describing || !t.has[describes]
	switch {
	case understood && (t.has[approves] || (t.has[assents] && !t.has[remarks] && !quotes)):
		return Reading{Label: Approval, Why: "approving words without a reservation", Findings: d.nitsAt(lines, t.nits)}
	case t.has[remarks] && (!t.has[approves] || len(t.nits) > 0):
		return d.asFinding(Minor, "it is marked as optional")
	case slices.Contains(t.has[pleased:], true) || quotes || anyLine(lines, func(l *line) bool { return l.struck || l.kind == codeLine }):
		return Reading{Label: Ambiguous, Why: "its wording is not understood"}
	}
	return Reading{Label: Boilerplate, Why: "it says nothing about the change"}
}

// firstBytes gives the lines that hold the first n bytes of text, and whether any was left out.
func firstBytes(lines []line, n int) (_ []line, cut bool) {
	for i, l := range lines {
		if !l.visible() || l.quoted {
			continue
		}
		if len(l.lower) > n {
			l.lower = clip(l.lower, n)
			return append(lines[:i:i], l), true
		}
		n -= len(l.lower)
	}
	return lines, false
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
	if len(said) == 0 {
		said = sentences(alertText(lines))
	}
	var clauses [][]string
	for _, s := range said {
		for _, clause := range s.clauses {
			if f, whole := formula(clause); !whole || f != courteous {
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

// alertText gives the text of a response that is one of GitHub's alerts, which are written as quotes.
func alertText(lines []line) []line {
	if len(lines) == 0 || !strings.HasPrefix(lines[0].lower, "[!") {
		return nil
	}
	text, _ := firstBytes(unquoted(lines[1:]), maxProse)
	return text
}

func unquoted(lines []line) []line {
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i].quoted = false
	}
	return lines
}

// weigh judges each sentence. A mark such as "nit:" reaches over the rest of its paragraph, and over
// a list that it introduces; one such as "not a blocker" also reaches back over the sentence before it.
func weigh(said []sentence, lines []line, describing bool) tally {
	var t tally
	judged := make([]judgement, len(said))
	for i := range said {
		judged[i] = judge(&said[i], describing)
	}
	inParagraph, inList := false, false
	for i, j := range judged {
		s, l := &said[i], &lines[said[i].line]
		if i > 0 && s.line != said[i-1].line {
			inParagraph = inParagraph && (said[i-1].introduces && !l.item && l.kind == plainLine)
			inList = inList && l.lists > 0
		}
		excused := i+1 < len(said) && judged[i+1].bare && said[i+1].line == s.line && !said[i+1].introduces
		switch {
		case j.force == remarks:
			inParagraph, inList = true, inList || s.introduces
		case j.force < describes || j.grave:
		case excused, inList && !j.faults, inParagraph && !j.faults && !j.turns && (j.force != demands || !j.names || judged[i-1].bare):
			j.force = remarks
		}
		if j.force == remarks && !j.bare {
			t.nits = append(t.nits, s.line)
		}
		t.has[j.force] = true
		t.has[approves] = t.has[approves] || (j.approves && l.folds == 0)
		if j.force == approves && l.folds > 0 {
			t.has[doubts] = true
		}
	}
	return t
}

// objection reads the lines around a bot's clean verdict for a request or a reservation.
func objection(d *document, lines []line) (Reading, bool) {
	lines, cut := firstBytes(lines, maxProse)
	reserved := cut
	for _, s := range sentences(lines) {
		if s.has(optional()) && !s.has(grave()) {
			continue
		}
		if s.has(requesting()) || (s.has(reserving()) && s.has(failing())) {
			return d.asFinding(Blocker, "a clean verdict beside a request"), true
		}
		reserved = reserved || s.has(reserving())
	}
	return Reading{Label: Ambiguous, Why: "a clean verdict with a reservation"}, reserved
}
