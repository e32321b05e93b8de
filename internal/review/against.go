package review

import "slices"

// This file hears what a bot's verdict says against the change, beyond that it has comments. Those comments may all be nits.

// noteAgainst sets [Reading.Reserves] and [Reading.Objection] for a verdict that is not clean and has no blocker of its own.
func (r *response) noteAgainst(reading Reading) Reading {
	if !reading.Verdict || (reading.Label != Feedback && reading.Label != Ambiguous) || hasBlocker(reading.Findings) {
		return reading
	}
	text := runningText(r.ownProse())
	said, _ := sentences(text)
	objects := func(s sentence) bool {
		announces := r.wording[meansFindings].matchAny(text[s.line : s.line+1])
		return s.vetoes() || (!announces && s.weighInReport() == weightRequest && s.reportsFault())
	}
	unfit, isUnfit := r.wording[meansUnfit].match(r.kept, allText)
	if i := slices.IndexFunc(said, objects); i >= 0 {
		reading.Objection = text[said[i].line].text
	} else if isUnfit && reading.Label == Feedback {
		reading.Objection = unfit.from[0].text
	}
	reading.Reserves = reading.Objection != "" || isUnfit || r.says(meansDoubt) || hasVeto(r.document, r.wording[meansSettled])
	return reading
}
