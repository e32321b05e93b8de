package review

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/words"
)

// VerdictLine returns the line with which any reviewer approves a commit.
func VerdictLine(commit pr.SHA) string { return "Verdict: approved for " + string(commit) }

const (
	marks          = `[✅✔👍🟢❌⚠🔴 ]*`
	asksForChanges = "(?:changes[ _]requested|request(?:ing)?[ _]changes|needs[ _](?:work|changes)|reject(?:ed)?)"
)

var (
	verdictLine = words.LazyRegexp("^" + marks + "(?:final |overall |review )?(?:verdict|decision|recommendation) ?: ?" + marks +
		"(?:(approved?|lgtm)|" + asksForChanges + ")" +
		"(?:(?: for| at| on|,)?(?: commit)? [`(]?([0-9a-f]{7,64})[`)]?)?[.!]?" + marks + "$")
	// As a sentence of its own, a request for changes needs no label.
	bareRequest = words.LazyRegexp("(?:^|[.!] )" + marks + asksForChanges + "(?:[.!]|" + marks + "$)")
)

// readOrdinary reads a whole response in ordinary language, which may have a verdict line.
func readOrdinary(d *document, lines []line, tc textContext) Reading {
	for i := range lines {
		l := &lines[i]
		if !isOwnLine(l) || isIntroduced(lines, i) || len(l.lower) > 150 || !strings.Contains(l.lower, ":") {
			continue
		}
		if found := verdictLine().FindStringSubmatch(l.lower); found != nil {
			beside := slices.Clone(lines)
			beside[i].kind = hiddenLine
			return newProse(d, beside, tc).readBesideVerdictLine(found[1] != "", found[2])
		}
	}
	p := newProse(d, lines, tc)
	if tc.reporting {
		return p.asReport().read()
	}
	reading := p.read()
	if (reading.Label == Ambiguous || (reading.Label == Feedback && tc.inline)) && hasBareRequest(lines) {
		reading.Tone = reading.Tone.rejecting()
	}
	return reading
}

func hasBareRequest(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return isOwnLine(&l) && bareRequest().MatchString(l.lower) })
}

// heedBareRequest makes an objection of a preset's request for changes that names none. The findings in its threads may explain it.
func heedBareRequest(reading Reading, lines []line) Reading {
	unexplained := len(reading.Findings)+len(reading.Objections) == 0 && (reading.Label == Feedback || reading.Label == Ambiguous)
	if unexplained && hasBareRequest(lines) {
		reading.Objections, reading.Tone = []string{"Changes requested."}, reading.Tone.rejecting()
	}
	return reading
}

// isOwnLine reports whether a line is its author's, and in plain view.
func isOwnLine(l *line) bool {
	return l.visible() && !l.quoted && !l.struck && !l.tooComplex && l.folds == 0
}

// isIntroduced reports whether a line follows a colon, and so may be reported speech.
func isIntroduced(lines []line, i int) bool { return i > 0 && strings.HasSuffix(lines[i-1].lower, ":") }

// readBesideVerdictLine returns what a response amounts to, given what stands beside its verdict line.
func (p *prose) readBesideVerdictLine(approves bool, commit string) Reading {
	beside := p.read()
	reading := Reading{Label: Approval, Why: "a verdict line", Tone: beside.Tone}
	switch {
	case !approves && beside.Label == Boilerplate:
		reading.Label, reading.Tone = Feedback, Tone{}.rejecting()
	case !approves:
		reading.Label, reading.Findings = Feedback, p.asFinding(Blocker, "").Findings
	case p.reporting:
		if reading = p.asReport().readApproving(); !reading.Verdict {
			return reading
		}
	// A quoted request for a verdict is harmless only where the line itself says what is approved.
	case p.objects(), !p.quotesOnly(p.isSettledRequest) && (commit == "" || !p.quotesRequestForVerdict()):
		if beside.Label == Feedback && (p.has(weightRequest) || len(p.suggestions) > 0) {
			return beside
		}
		return Reading{Label: Ambiguous, Why: "a verdict line beside a doubt or a condition", Tone: Tone{Doubts: true, Holds: beside.Tone.Holds}}
	case p.has(weightOptional):
		reading.Findings = p.asFinding(Minor, "").Findings
	default:
		reading.Findings, reading.Tone.Doubts = p.nits(), false
	}
	reading.Commit, reading.Verdict = commit, reading.Verdict || commit != ""
	return reading
}

// objects reports whether anything beside a person's verdict line may be a finding or a condition: a sentence that is
// neither of a known form, nor a cosmetic remark, nor a plain account of the code.
func (p *prose) objects() bool {
	if _, notice := p.notice(); notice || p.partial || p.known.has(formOtherwise) || p.weighAside() >= weightDoubt || p.borrows() || p.unknown.isForeign() {
		return true
	}
	for i, s := range p.sentences {
		l := &p.ownLines[s.line]
		switch w := p.weights[i]; {
		case s.known.has(formWithdrawal|formAcknowledgement) && !s.known.has(formVerdict|formPraise|formSettled), s.makesVerdictWait(), givesOtherVerdict(p.ownLines, s.line) && l.kind != headingLine:
			return true
		case w <= weightMarkedNit, saysNone(l) && !s.unknown.anyLongerThan(1):
		case rankOf(l) <= rankTitle && s.clauses.has("whole-title", "merit-title") && s.withstands(noStance) && !s.clauses.has("limit", "aspect") && len(l.lower) < 30:
		case w == weightRequest && !s.unknown.hasWord(wordFine), !s.isPlainAccount():
			return true
		}
	}
	return len(p.suggestions) > 0 && !p.has(weightMarkedNit)
}

// isPlainAccount reports whether every clause of a sentence has a form that tells what the change does or what was checked.
// A fault can be told in such a form too, so it must also be short, have few words that are not known, and hold no cue.
func (s *sentence) isPlainAccount() bool {
	const short, mostStrange = 12, 3
	rest := s.unexplained()
	if said := slices.Concat(rest...); s.asks || len(said) > short || len(strangeWords(said)) > mostStrange {
		return false
	}
	for i, words := range s.unknown {
		fits := func(name string) bool { return table(name).longest(words, 0) == len(words) }
		goesOn := i > 0 || s.kinds[0].has(formCheck|formPraise)
		if !fits("account") && (!goesOn || !fits("account-goes-on")) && !slices.Equal(rest[i], []string{wordFine}) {
			return false
		}
	}
	hasSubject := tellsOfChange(s.clauses[0]) || s.clauses.opens("whole-check") || (s.clauses.opens("subject") && s.clauses.namesCode()) || len(rest.withoutRoutine()) == 0
	return hasSubject && rest.showsContent() && !s.qualifiesVerdict() && !rest.has("process", "gate", "hedge", "adverse", "fault", "doubt", "limit", "condition", "delay")
}
