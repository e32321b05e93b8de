package review

import "slices"

// This file reads the prose beside a verdict line or a preset's fixed verdict, and a bot's reply in a chat. It mostly describes
// the change, in wording too varied for the tables of known forms. So it is searched only for what speaks against the change.

// weighInReport judges one sentence of a report.
func (s *sentence) weighInReport() weight {
	said := s.unknown
	switch {
	case len(said) == 0 || s.isDenial(), s.clauses.hasWord("👍") && s.clauses.hasWord("👎"):
		return weightKnown
	case (s.known.has(formNitMark) || said.has("optional")) && !said.has("severe"):
		return weightOptional
	case said.without("empty-request").has("request") || s.reportsFault():
		return weightRequest
	case said.has("reservation") && (said.has("fault") || said.hasWord(wordCode)):
		return weightAboutCode
	case said.has("reservation", "unread", "hold", "retraction"):
		return weightDoubt
	}
	return weightUnknown
}

// isDenial reports whether a sentence denies without an exception, as "Nothing needs a push before merging." does.
func (s *sentence) isDenial() bool {
	return len(s.unknown) == 1 && s.unknown.opens("denial") && s.unknown[0][0] != "not" &&
		!slices.ContainsFunc([]string{"except", "but", "apart", "aside", "than", "beyond"}, s.unknown.hasWord)
}

// reportsFault reports whether a sentence says that a fault is there now, rather than that one is gone.
func (s *sentence) reportsFault() bool {
	var said clauses
	// A denial that ends its clause reaches over a list, as in "no clear, provable faults remain".
	denied := false
	for _, words := range s.unknown {
		if !denied && !table("denial").occursIn(words) {
			said = append(said, words)
		}
		denied = len(words) > 2 && words[len(words)-2] == "no"
	}
	return said.has("present-fault") || (said.has("misbehaviour") && !s.clauses.has("past") && !s.unknown.hasWord(wordFine))
}

// describesChange reports whether a sentence only tells what the change does.
func (s *sentence) describesChange() bool {
	return s.clauses.opens("description") && !s.asks && !s.speaksAgainst() && !s.unknown.has("approval", "delay")
}

// speaksAgainst reports whether a sentence holds any cue of a fault, a doubt or a request.
func (s *sentence) speaksAgainst() bool {
	return s.unknown.has("fault", "minor-fault", "severe", "request", "doubt", "reservation", "retraction", "present-fault", "defect")
}

// onlyDescribes reports whether a text describes a change and says nothing against it.
func (p *prose) onlyDescribes() bool {
	return p.isPlainStatement() && !slices.ContainsFunc(p.sentences, func(s sentence) bool {
		return s.speaksAgainst() || s.unknown.has("order") || s.clauses.opens("working") || s.clauses.opens("promise")
	})
}

// weighAside returns the greatest weight in prose that has no verdict of its own. A title says what the lines under it are.
func (p *prose) weighAside() weight {
	heaviest, places := weightKnown, outline(p.sentences, p.ownLines)
	for i := range p.sentences {
		s := &p.sentences[i]
		w := s.weighInReport()
		switch at := places[s.line]; {
		case at.title && at.part >= partOptional, w == weightKnown:
			continue
		case at.part == partOptional && !s.unknown.has("reservation", "hold") && (!at.marked || w != weightRequest):
			w = weightOptional
		case at.part >= partConcerns && w != weightOptional && !s.saysAllIsWell() && (i == 0 || p.sentences[i-1].line != s.line):
			w = weightRequest
		}
		heaviest = max(heaviest, w)
	}
	return heaviest
}

// saysAllIsWell reports whether a sentence opens by saying that all is well.
func (s *sentence) saysAllIsWell() bool {
	return (s.clauses.opens("denial") && s.clauses[0][0] != "not") || s.kinds[0].has(formApproval|formWeakApproval)
}

// findObjection looks for a request or a reservation in the passage that a preset's clean verdict opens, and for a
// standing fault anywhere in the running text.
func findObjection(d *document, verdict, lines []line) (Reading, bool) {
	said, reserved := sentences(slices.DeleteFunc(slices.Clone(verdict), func(l line) bool { return isRow(&l) }))
	for _, s := range said {
		w := s.weighInReport()
		contrasts := w == weightUnknown && slices.ContainsFunc(s.unknown, func(words []string) bool { return slices.Contains(contrasts, words[0]) })
		if w >= weightAboutCode || (contrasts && s.unknown.has("fault")) {
			return d.asFindingAt(verdict, "a clean verdict beside a request"), true
		}
		reserved = reserved || w == weightDoubt || contrasts
	}
	text := runningText(lines)
	said, cut := sentences(text)
	for _, s := range said {
		if s.weighInReport() == weightRequest && s.reportsFault() {
			return d.asFindingAt(text[s.line:s.line+1], "a clean verdict beside a fault"), true
		}
		reserved = reserved || s.unknown.has("unread")
	}
	return Reading{Label: Ambiguous, Why: whyReserved}, reserved || cut
}

var contrasts = []string{"but", "though", "although"}

// runningText leaves out titles, folded blocks, lists and tables, where a bot lists what a change does.
func runningText(lines []line) []line {
	var text []line
	for i := range lines {
		if l := &lines[i]; l.kind == plainLine && l.folds == 0 && l.lists == 0 && !isRow(l) {
			text = append(text, *l)
		}
	}
	return text
}

// isReply reports whether a bot's comment opens as an answer does, or reports a fix in a commit.
func (p *prose) isReply() bool {
	if len(p.sentences) == 0 {
		return false
	}
	first := p.sentences[0]
	return slices.ContainsFunc(first.clauses[:min(len(first.clauses), 2)], table("reply").isPrefixOf) ||
		(first.kinds[0].has(formAcknowledgement) && first.clauses.hasWord(wordCommit))
}

// readChat reads a bot's answer to what someone wrote, which is a finding only if it plainly asks for a change or names a fault.
// In another language, a block of code is the only sign of that.
func (p *prose) readChat() Reading {
	tone, foreign := p.tone(Boilerplate), p.unknown.isForeign()
	switch w := p.weighAside(); {
	case tone.Withdraws || tone.Agrees:
	case w == weightRequest || len(p.suggestions) > 0, foreign && anyLine(p.ownLines, func(l *line) bool { return l.kind == codeLine }):
		return p.asFinding(Blocker, "a finding in a reply")
	case w == weightOptional && !p.inline:
		return p.asFinding(Minor, "an optional remark in a reply")
	case foreign || (p.inline && (w >= weightDoubt || slices.ContainsFunc(contrasts, p.unknown.hasWord))):
		return Reading{Label: Ambiguous, Why: whyUnknown, Tone: Tone{Doubts: true}}
	}
	tone.SmallTalk = tone.SmallTalk || (p.isReply() && p.raisesNothing() && !tone.Withdraws)
	return Reading{Label: Boilerplate, Why: "a reply that asks for nothing", Tone: tone}
}
