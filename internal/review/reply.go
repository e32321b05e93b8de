package review

import "slices"

// This file hears what a text does in a discussion. What that comes to depends on what it follows, which is not known here.

// asReply completes a text's tone.
func (p *prose) asReply(tone Tone) Tone {
	tone.Proposes, tone.Admits, tone.Finishes = p.aboutWork()
	tone.Finishes = tone.Finishes && !tone.Broken
	tone.Postpones, tone.Invites, tone.Adds = p.says("postponement"), p.says("invitation"), p.says("addition")
	tone.AsksYesOrNo = slices.ContainsFunc(p.sentences, func(s sentence) bool { return s.asks && s.clauses.has("yes-or-no") })
	tone.Outargued = tone.Agrees && p.says("outargued")
	tone.Hesitates = p.unknown.without("asks-for-verdict", "no-news").has("doubt")
	onlyCourteous := len(p.unknown) > 0 && len(p.unknown.without("courtesy")) == 0 && p.known&^(formFiller|formThanks) == 0
	tone.Acknowledges = tone.Acknowledges || (onlyCourteous && !tone.Proposes)
	tone.LetsBe = tone.Withdraws && p.says("leave") && !p.says("recanting")
	tone.DeniesFault = p.says("all-is-well", "refusal")
	if !tone.SmallTalk {
		return tone
	}
	only := func(kinds forms) bool { return p.known&^kinds == 0 }
	tone.Nods = only(formFiller|formThanks|formAgreement|formBareYes) && !p.says("yielding")
	tone.Aimless = p.known != 0 && (only(formFiller|formAcknowledgement) || p.says("needless")) && !p.says("contentment")
	findsItRight := p.known.has(formApproval|formWeakApproval|formCheck) || p.says("defence", "needless")
	tone.Defends = findsItRight && !tone.Agrees && !p.known.has(formAcknowledgement) && !p.says("by-now")
	return tone
}

// aboutWork reports whether a text speaks of work to come, grants a fault, or says that the work is done.
func (p *prose) aboutWork() (proposes, admits, finishes bool) {
	var all clauses
	for _, s := range p.sentences {
		if s.asks && s.clauses.has("asks-for-verdict") {
			finishes = true
			continue
		}
		all, proposes = append(all, s.clauses...), proposes || s.asks
	}
	proposes = proposes || len(p.suggestions) > 0 || all.without("refusal").has("proposal")
	namesFault := p.unknown.has("fault") && !all.has("negation", "all-is-well")
	return proposes, (namesFault || all.has("admission")) && !all.has("refusal"), !proposes && (finishes || all.has("finished"))
}
