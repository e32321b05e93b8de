package review

import "slices"

// This file hears what a bot's verdict says against the change, beyond that it has comments. Those comments may all be nits.

// noteAgainst sets [Reading.Reserves] and [Reading.Objections] for a summary that is no clean verdict.
func (r *response) noteAgainst(reading Reading) Reading {
	_, isNotice := r.readNotice()
	switch {
	case isNotice, reading.Label == Approval, reading.Label == Unavailable:
		return reading
	case reading.Label == Nit && r.preset.writesReports():
		// A report in the bot's own words has been weighed as a whole.
		return reading
	case reading.Label == Boilerplate, hasBlocker(reading.Findings):
		// Its faults and requests may be those that the change mends, its own findings, or an advert's.
		reading.Objections = r.linesThat(func(s sentence) bool { return s.callsBroken() || (s.vetoes() && s.unknown.has("hold")) })
		reading.Reserves = reading.Reserves || len(reading.Objections) > 0
		return reading
	}
	reading.Objections = r.linesThat(func(s sentence) bool {
		return s.callsBroken() || s.vetoes() || (s.weighInReport() == weightRequest && (s.reportsFault() || s.unknown.has("order")))
	})
	unfit, isUnfit := r.wording[meansUnfit].match(r.kept, allText)
	if isUnfit && reading.Label == Feedback && len(reading.Objections) == 0 {
		reading.Objections = []string{unfit.from[0].text}
	}
	reading.Reserves = reading.Reserves || len(reading.Objections) > 0 || isUnfit || r.says(meansDoubt) || hasVeto(r.document, r.wording[meansSettled])
	return reading
}

func (s sentence) callsBroken() bool { return !s.asks && s.unknown.has("is-broken") }

// linesThat returns the lines of running text that have a sentence which objects.
// Of a line that counts the comments, or is marked as a nit, it hears only a veto.
func (r *response) linesThat(objects func(sentence) bool) []string {
	var objecting []string
	text := runningText(r.ownProse())
	said, _ := sentences(text)
	for _, s := range said {
		own := text[s.line : s.line+1]
		if objects(s) && (s.vetoes() || (!r.wording[meansFindings].matchAny(own) && !r.wording[meansNit].matchAny(own))) {
			objecting = append(objecting, own[0].text)
		}
	}
	return slices.Compact(objecting)
}
