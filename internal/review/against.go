package review

import "slices"

// This file hears what a bot's verdict says against the change, beyond that it has comments. Those comments may all be nits.

// noteAgainst sets [Reading.Reserves] and [Reading.Objections] for a verdict that is not clean and has no blocker of its own.
func (r *response) noteAgainst(reading Reading) Reading {
	// A report in the bot's own words has been weighed as a whole.
	weighed := reading.Label == Nit && r.preset.writesReports()
	if weighed || !slices.Contains([]Label{Feedback, Nit, Ambiguous}, reading.Label) || hasBlocker(reading.Findings) {
		return reading
	}
	reading.Objections = r.objectingLines()
	unfit, isUnfit := r.wording[meansUnfit].match(r.kept, allText)
	if isUnfit && reading.Label == Feedback && len(reading.Objections) == 0 {
		reading.Objections = []string{unfit.from[0].text}
	}
	reading.Reserves = len(reading.Objections) > 0 || isUnfit || r.says(meansDoubt) || hasVeto(r.document, r.wording[meansSettled])
	return reading
}

// objectingLines returns the lines of running text that refuse the merge or name a fault, other than by counting the comments or as a nit.
func (r *response) objectingLines() []string {
	var objecting []string
	text := runningText(r.ownProse())
	said, _ := sentences(text)
	for _, s := range said {
		own := text[s.line : s.line+1]
		accounted := r.wording[meansFindings].matchAny(own) || r.wording[meansNit].matchAny(own)
		if s.vetoes() || (!accounted && s.weighInReport() == weightRequest && s.reportsFault()) {
			objecting = append(objecting, own[0].text)
		}
	}
	return slices.Compact(objecting)
}
