package review

import "slices"

// prose is a text in ordinary language, cut into sentences and weighed.
type prose struct {
	*document
	textContext
	// ownLines are the lines that are read, which may be fewer than the document's.
	ownLines  []line
	sentences []sentence
	weights   []weight
	// known holds the forms of all its known clauses, and unknown the other clauses.
	known   forms
	unknown clauses
	// partial is set if some of it could not be read.
	partial bool
}

func newProse(d *document, lines []line, tc textContext) *prose {
	limit := maxTokens
	if tc.reporting {
		limit = maxReportTokens
	}
	said, cut := sentencesUpTo(limit, lines)
	p := &prose{document: d, textContext: tc, ownLines: lines, sentences: said, weights: tc.weighAll(said, lines)}
	p.partial = cut || d.cut || anyLine(lines, func(l *line) bool { return l.tooComplex })
	for _, s := range said {
		p.known, p.unknown = p.known|s.known, append(p.unknown, s.unknown...)
	}
	return p
}

func (p *prose) has(w weight) bool { return slices.Contains(p.weights, w) }

// says reports whether any clause, known or not, has a phrase of one of the named tables.
func (p *prose) says(names ...string) bool {
	return slices.ContainsFunc(p.sentences, func(s sentence) bool { return s.clauses.has(names...) })
}

// read returns its label and its tone.
func (p *prose) read() Reading {
	reading := p.label()
	tone := p.tone(reading.Label)
	givesWay := tone.Withdraws || tone.Agrees
	if reading.Label == Feedback && (givesWay || (tone.Holds && !p.has(weightRequest) && len(p.suggestions) == 0)) {
		reading = Reading{Label: Ambiguous, Why: "it names no change"}
	}
	states := func(name string) bool {
		return slices.ContainsFunc(p.sentences, func(s sentence) bool { return !s.asks && s.unknown.has(name) })
	}
	if objects := reading.Label == Feedback || reading.Label == Ambiguous; objects && !givesWay {
		tone.Broken, tone.Persists = states("is-broken"), states("still-there")
	}
	tone.BeforeMerge = slices.ContainsFunc(p.sentences, sentence.setsPrecondition)
	tone.Retracts, tone.Requests = p.unknown.has("retraction"), p.requests()
	tone.OfWhole, tone.Excepts = p.says("whole"), p.known.has(formOtherwise) || p.unknown.has("exception")
	reading.Tone = p.asReply(tone)
	reading.OnlyNew = reading.Label != Feedback && saysOnlyNew(p.sentences)
	return reading
}

// label returns the label of the text. It is Approval only if one clause gives a verdict and every other is of a known form too.
func (p *prose) label() Reading {
	if reading, ok := p.notice(); ok {
		return reading
	}
	remarks := p.has(weightMarkedNit) || p.has(weightOptional)
	borrows := anyLine(p.ownLines, func(l *line) bool { return l.isQuotation() || l.kind == codeLine || l.struck })
	switch {
	case p.has(weightRequest):
		return p.asFinding(Blocker, "it asks for a change")
	case p.has(weightAboutCode) && (!p.known.has(formVerdict|formGoAhead) || p.known.has(formOtherwise)) && (!p.reporting || p.has(weightDoubt)):
		return p.asFinding(Blocker, "it points at something in the code")
	case len(p.suggestions) > 0 && !remarks && !p.known.has(formNitMark):
		return p.asFinding(Blocker, "it suggests a change")
	case p.partial:
		return Reading{Label: Ambiguous, Why: whyTooComplex}
	case p.has(weightDoubt):
		return Reading{Label: Ambiguous, Why: "it doubts, asks or sets a condition, and names no change"}
	case p.approves():
		return Reading{Label: Approval, Why: "approving words, and every clause of a known form", Findings: p.nits()}
	case remarks || (p.known.has(formNitMark) && !p.known.has(formApproval)):
		return p.asFinding(Minor, "it is marked as optional")
	case p.has(weightUnknown) || p.has(weightAboutCode) || borrows:
		return Reading{Label: Ambiguous, Why: whyUnknown}
	case p.known&^formFiller == 0 && len(p.unknown) == 0, p.inline && !p.known.has(formVerdict):
		return Reading{Label: Boilerplate, Why: "it only thanks, praises or agrees"}
	}
	return Reading{Label: Ambiguous, Why: whyNoVerdict}
}

func (p *prose) approves() bool {
	if slices.Max(append(p.weights, weightKnown)) > weightMarkedNit || p.borrows() || !p.quotesOnly(p.isSettledRequest) {
		return false
	}
	verdict := p.finalVerdict()
	replies := anyLine(p.ownLines, (*line).isQuotation)
	// In a conversation, words such as "all good" may answer something else.
	converses := p.inline || p.says("conversation") || p.known.has(formAgreement|formConcession|formWithdrawal)
	switch {
	case p.known.has(formOtherwise) && !p.has(weightMarkedNit), slices.ContainsFunc(p.sentences, sentence.makesVerdictWait),
		p.known.has(formNitMark) && p.says("after-nits"),
		// "Looks good" may be about the only part that was read.
		p.says("read-part") && !p.says("whole-verdict"),
		replies && !p.known.has(formSettled),
		converses && !p.says("own-verdict") && !p.says("merge-verdict") && !p.known.has(formSettled):
		return false
	case verdict.has(formApproval):
		return true
	case replies || p.known.has(formNitMark|formPraise|formAgreement|formConcession|formWithdrawal|formAcknowledgement):
		return false
	}
	return verdict.has(formWeakApproval) || (verdict.has(formBareYes) && !p.known.has(formThanks|formPlan) && len(p.unknown) == 0 && !p.reporting)
}

// makesVerdictWait reports whether "and" joins a verdict to words that state nothing, as in "A small test and this is good to go".
func (s sentence) makesVerdictWait() bool {
	for i, words := range s.clauses {
		for at, word := range words {
			if word != "and" || i+at == 0 || !formsOf(words[at+1:]).has(formApproval|formWeakApproval) {
				continue
			}
			before := words[:at]
			if at == 0 {
				before = s.clauses[i-1]
			}
			if !table("statement").occursIn(before) {
				return true
			}
		}
	}
	return false
}

// finalVerdict returns the kinds of verdict that the author gives in their own voice and does not take back.
func (p *prose) finalVerdict() forms {
	var verdict forms
	for _, s := range p.sentences {
		// Words that are folded away may be anyone's.
		l := &p.ownLines[s.line]
		inRemark := l.folds > 0
		// A bare yes or a "no issues" may be about a check, as in "CI is green 👍". Beside a mention, "ok to merge" may be a question.
		counted := formVerdict
		if s.known.has(formCheck) {
			counted &^= formBareYes
		}
		labelsPart := s.kinds[0].has(formNitMark) && !s.known.has(formOtherwise) && hasOtherLabel(l)
		ofPart := (s.clauses.has("not-own-whole") && s.clauses.has("looks") && len(s.unknown) == 0) ||
			(s.known.has(formPraise) && s.clauses.has("writing") && !s.clauses.has("own-verdict", "merge-verdict"))
		if labelsPart || ofPart || (s.clauses.without("thanked").hasWord(wordWho) && !s.clauses.has("own-verdict")) {
			counted = 0
		}
		if s.known.has(formCheck) && !s.clauses.has("checked") {
			counted &^= formWeakApproval
		}
		for _, kinds := range s.kinds {
			switch {
			case kinds == 0:
				inRemark = true
			case kinds.has(formWithdrawal):
				verdict = 0
			case kinds.has(formAcknowledgement) && !kinds.has(formVerdict|formPraise|formSettled):
				return 0
			case kinds.has(formAcknowledgement) && s.clauses.hasWord("ack") && len(p.sentences)+len(s.clauses) > 2:
			case !inRemark || kinds.has(formOtherwise):
				verdict |= kinds & counted
			}
		}
	}
	return verdict
}

// isWarningAlert reports whether a line opens one of GitHub's warnings.
func isWarningAlert(l *line) bool {
	return l.lower == "[!warning]" || l.lower == "[!caution]" || l.lower == "[!important]"
}

// nits returns the marked remarks, each with the lines and the code that go on from it.
func (p *prose) nits() []Finding {
	var at []int
	for i, s := range p.sentences {
		if p.weights[i] == weightMarkedNit {
			at = append(at, s.line)
		}
	}
	var nits []Finding
	for _, i := range slices.Compact(at) {
		end := i + 1
		for end < len(p.ownLines) && (p.ownLines[end].kind == codeLine || (p.ownLines[end].wraps && !slices.Contains(at, end))) {
			end++
		}
		nits = append(nits, Finding{Severity: Minor, Body: p.excerpt(p.ownLines[i:end])})
	}
	return nits
}

// notice recognises a response that only says that a review is under way, is to come, or cannot be given.
func (p *prose) notice() (Reading, bool) {
	var said clauses
	for _, s := range p.sentences {
		for _, words := range s.clauses {
			if kinds := formsOf(words); kinds == 0 || kinds&^(formFiller|formThanks) != 0 {
				said = append(said, words)
			}
		}
		if len(said) > maxNotice {
			return Reading{}, false
		}
	}
	if len(said) == 0 || said.hasWord(wordCode) || (p.inline && said.without("broken", "quota").namesCode()) || len(p.suggestions) > 0 || p.partial {
		return Reading{}, false
	}
	other := func(words []string) bool {
		return !table("working").isPrefixOf(words) && !table("promise").isPrefixOf(words)
	}
	switch {
	case said.opens("quota"):
		return Reading{Label: Unavailable, Why: "a notice of a quota", Outage: readOutage(Quota, p.ownLines)}, true
	case said.opens("broken") && said[0][0] != "i":
		return Reading{Label: Unavailable, Why: "a notice of a failed review", Outage: Outage{Kind: Broken}}, true
	case !slices.ContainsFunc(said, other) && !said.has("approval", "fault", "hold") && !said.hasWord("but"):
		return Reading{Label: Boilerplate, Why: "a review is still to come", Working: slices.ContainsFunc(said, table("working").isPrefixOf)}, true
	}
	return Reading{}, false
}

// maxNotice is the most clauses that a notice has, apart from thanks and greetings.
const maxNotice = 4

// saysOnlyNew reports whether a verdict says "no new …", and so leaves open what was found before.
func saysOnlyNew(said []sentence) bool {
	return slices.ContainsFunc(said, func(s sentence) bool { return s.clauses.has("only-new") })
}
