package review

import (
	"cmp"
	"slices"
	"sync"

	"reviewloop/internal/pr"
)

// Classify says what a response means. The preset is that of its author, or nil for anyone else.
func Classify(p *Preset, surface Surface, body string) Reading {
	d := readDocument(body)
	if p == nil {
		return heedVeto(readOrdinary(d, d.lines, textContext{inline: surface == OnInline}), d, nil)
	}
	r := p.newResponse(p.wording, d)
	if surface == OnInline {
		return heedVeto(r.readInline(), d, nil)
	}
	reading, ok := r.readVerdict()
	if !ok {
		reading = r.readUnknown()
	}
	reading = r.holdToProcess(reading)
	reading.Commit, reading.From = cmp.Or(r.commit(meansCommit), reading.Commit), r.commit(meansFrom)
	reading.Summary, reading.OnlyNew = r.isSummary(reading), reading.OnlyNew || r.says(meansOnlyNew)
	if r.readsTooLittle() {
		reading.Cursory, reading.Reserves, reading.Summary = true, true, false
		if reading.Label == Approval {
			reading.Label, reading.Why, reading.Verdict = Ambiguous, "it read less than half of the files", false
		}
	}
	if reading = heedVeto(reading, d, r.wording[meansSettled]); ok && !r.says(meansChat) {
		reading = r.noteAgainst(reading)
	}
	if p.AnswersAsActor || p.writesReports() {
		// In a fixed template, such words only announce comments.
		return heedBareRequest(reading, d.lines)
	}
	return reading
}

// response is a body from a preset's reviewer.
type response struct {
	*document
	wording
	preset *Preset
	// kept are its lines outside the ignored sections.
	kept []line
}

func (p *Preset) newResponse(w wording, d *document) *response {
	for i := range d.lines {
		if l := &d.lines[i]; p.writesInAlerts && l.alert {
			l.quoted = false
		}
	}
	w = w.applicableTo(d)
	kept := w.withoutIgnored(d.lines)
	if p.writesReports() {
		kept = withoutEmptySections(kept)
	}
	return &response{document: d, wording: w, preset: p, kept: kept}
}

// says reports whether a rule of that meaning holds.
func (r *response) says(means meaning) bool { return r.wording[means].matchAny(r.kept) }

// ownProse returns the lines that are the reviewer's own words, without those of its layout.
func (r *response) ownProse() []line {
	return slices.DeleteFunc(slices.Clone(r.kept), func(l line) bool { return r.wording[meansNoise].matchAny([]line{l}) })
}

// isSummary reports whether the body is a finished review that says nothing against the change.
func (r *response) isSummary(reading Reading) bool {
	if reading.Verdict && (reading.Label == Approval || reading.Label == Nit) {
		return true
	}
	_, finished := r.wording[meansSummary].match(r.kept, ownWords)
	if _, notice := r.readNotice(); !finished || notice || reading.Working || reading.Label == Unavailable {
		return false
	}
	held := slices.ContainsFunc([]meaning{meansDoubt, meansConcern, meansScore, meansBlocker}, r.says)
	return !held && (!hasBlocker(reading.Findings) || !reading.Verdict) && newProse(r.document, r.kept, textContext{}).onlyDescribes() &&
		!r.isUnsettled(noStance)
}

// holdToProcess takes the verdict out of a reading if the rest of the response puts it in doubt.
func (r *response) holdToProcess(reading Reading) Reading {
	doubt := Reading{Label: Ambiguous, Why: whyReserved, Tone: Tone{Doubts: true}}
	switch {
	case reading.Label == Approval && reading.Verdict && r.isUnsettled(onlyTemplate),
		reading.Label == Nit && r.preset.writesReports() && r.isUnsettled(noProcess):
		return doubt
	case reading.Label == Nit && reading.Verdict && !r.preset.writesReports():
		// The reviewer's own marks still make them nits, but dealing with them may not amount to an approval.
		reading.Verdict = !r.isUnsettled(noProcess)
	}
	return reading
}

func hasBlocker(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Blocker })
}

// readUnknown reads a response that has none of the preset's wording.
func (r *response) readUnknown() Reading {
	lines := r.ownProse()
	reading := readOrdinary(r.document, lines, textContext{reporting: r.preset.writesReports()})
	if kind, ok := findOutage(lines); ok && !r.preset.AnswersAsActor && !reading.Verdict && reading.Label != Unavailable {
		return r.outage(kind)
	}
	if r.preset.freeProse || reading.Verdict || (reading.Label != Approval && reading.Label != Feedback && reading.Label != Ambiguous) {
		return reading
	}
	switch p := newProse(r.document, lines, textContext{}); {
	case reading.Label == Approval:
		return Reading{Label: Ambiguous, Why: "approving words, but not this reviewer's verdict", OnlyNew: reading.OnlyNew}
	case reading.Label == Feedback && p.isReply():
		return p.readChat()
	case p.unknown.has("advert") && !p.unknown.has("fault", "hold") && !p.known.has(formVerdict):
		return Reading{Label: Boilerplate, Why: "an advert", Tone: Tone{SmallTalk: true}}
	}
	return reading
}

func (r *response) readInline() Reading {
	if severity, ok := r.severity(r.kept); ok {
		reading := r.asFinding(severity, "the reviewer's own severity")
		reading.Findings[0].Level = r.level(r.kept)
		return reading
	}
	if reading, ok := r.readNotice(); ok && !r.preset.onlyFindings {
		return reading
	}
	if reading, ok := r.readReply(textContext{inline: true}); ok {
		return reading
	}
	p := newProse(r.document, r.ownProse(), textContext{inline: true})
	if p.isReply() {
		return p.readChat()
	}
	reading := p.read()
	if r.preset.onlyFindings && reading.Label != Nit && anyLine(r.kept, (*line).visible) {
		reading = r.asFinding(Blocker, "this reviewer's inline comments are findings")
	}
	if len(reading.Findings) > 0 {
		reading.Findings[0].Level = r.level(r.kept)
	}
	return reading
}

// readReply recognises what a reviewer writes besides its reviews.
func (r *response) readReply(tc textContext) (Reading, bool) {
	switch {
	case r.says(meansWithdrawn):
		return Reading{Label: Boilerplate, Why: "the reviewer withdraws its finding", Tone: Tone{Withdraws: true}}, true
	case r.says(meansResolved):
		return Reading{Label: Boilerplate, Why: "the reviewer calls its finding resolved", Tone: Tone{SmallTalk: true, Agrees: true}}, true
	case r.says(meansChat):
		return newProse(r.document, r.ownProse(), tc).readChat(), true
	case r.says(meansAside):
		return aside("the reviewer's wording for an aside"), true
	}
	return Reading{}, false
}

func aside(why string) Reading {
	return Reading{Label: Boilerplate, Why: why, Tone: Tone{SmallTalk: true}}
}

// readNotice recognises wording which says that there is no review to read. It is tried first,
// because a bot that edits its comment can leave an earlier verdict below the notice.
func (r *response) readNotice() (Reading, bool) {
	switch {
	case r.says(meansStale):
		return Reading{Label: Boilerplate, Why: "the reviewer has marked it as stale"}, true
	case r.says(meansRefused):
		return Reading{Label: Boilerplate, Why: "the reviewer will not repeat its review", Refused: true}, true
	case r.says(meansNotice):
		return aside("a notice that is no review"), true
	}
	for _, kind := range []OutageKind{Retired, Quota, Declined, Broken} {
		if r.says(meaning(kind)) {
			return r.outage(kind), true
		}
	}
	return Reading{Label: Boilerplate, Why: "the reviewer is at work", Working: true}, r.says(meansWorking)
}

func (r *response) outage(kind OutageKind) Reading {
	return Reading{Label: Unavailable, Why: "the reviewer's notice: " + string(kind), Outage: readOutage(kind, r.kept)}
}

// readVerdict reads a comment, a review's body or a check by the reviewer's own wording.
func (r *response) readVerdict() (Reading, bool) {
	if reading, ok := r.readNotice(); ok {
		return reading, true
	}
	reading, ok := r.readReview()
	switch {
	// A "paused" banner stays in the comment. A clean review below it counts only if it names a commit, since it may be an old one.
	case r.says(meansPaused) && (!ok || (reading.Label != Feedback && r.commit(meansCommit) == "")):
		return r.outage(Declined), true
	case ok:
		return reading, true
	case r.says(meansCursory):
		return Reading{Label: Boilerplate, Why: "a quick check, not a review", Cursory: true}, true
	}
	return r.readReply(textContext{})
}

// readReview recognises a review that has findings, doubts or a clean verdict.
func (r *response) readReview() (Reading, bool) {
	found, threaded := r.findings(r.document, r.kept)
	count, announces := r.wording[meansFindings].match(r.kept, allText)
	reading := Reading{Label: Feedback, Why: "the reviewer's wording for findings", Verdict: true, Findings: found, Announced: firstNumber(count.groups)}
	if announces || hasBlocker(found) || hasBlocker(threaded) {
		return reading, true
	}
	if held, ok := r.readReservation(); ok {
		held.Findings = append(held.Findings, found...)
		return held, true
	}
	_, clean := r.cleanVerdict()
	nits := len(found)+len(threaded) > 0
	switch {
	case (clean || nits) && r.cut:
		return Reading{Label: Ambiguous, Why: whyTooComplex}, true
	case nits:
		reading.Label, reading.Why = Nit, "the reviewer found only nits"
		if r.preset.writesReports() {
			return r.report().readWithNits(reading, clean), true
		}
	case clean && r.preset.writesReports() && !r.says(meansSummary):
		return r.report().readApproving(), true
	case clean:
		said, _ := sentences(r.ownProse())
		reading.Label, reading.Why, reading.OnlyNew = Approval, "the reviewer's clean verdict", saysOnlyNew(said)
	}
	return reading, clean || nits
}

func (r *response) report() *report {
	return newProse(r.document, r.ownProse(), textContext{reporting: true}).asReport()
}

// cleanVerdict finds the reviewer's wording for a clean review.
func (r *response) cleanVerdict() (ruleMatch, bool) {
	verdict, ok := r.wording[meansClean].match(r.kept, ownWords)
	return verdict, ok && (!r.preset.freeProse || isAboutTheWhole(r.kept, &verdict.from[0]))
}

// readReservation finds what keeps a review without findings from being an approval.
func (r *response) readReservation() (Reading, bool) {
	namesFault := func(lines []line) bool { return newProse(r.document, lines, textContext{}).label().Label == Feedback }
	concern, concerned := r.wording[meansConcern].match(r.kept, allText)
	switch {
	case concerned && namesFault(passage(concern.from)):
		return r.asFindingAt(passage(concern.from), "the reviewer names a concern"), true
	case r.says(meansScore) && namesFault(r.kept):
		return Reading{Label: Feedback, Why: "the reviewer's score is low", Verdict: true}, true
	case concerned || r.says(meansScore) || r.says(meansDoubt):
		return Reading{Label: Ambiguous, Why: "the reviewer's wording for doubt", Verdict: true, Tone: Tone{Doubts: true}}, true
	}
	if verdict, ok := r.cleanVerdict(); ok && (!r.preset.writesReports() || r.says(meansSummary)) {
		return findObjection(r.document, passage(verdict.from), r.kept)
	}
	return Reading{}, false
}

// readsPart finds any bot's "reviewed 3 of 40 files", or "reviews up to 75 files, picked from the 400 changed".
var readsPart = sync.OnceValue(func() rules {
	return rules{{all: []*pattern{mustPattern(`\b(?:read|review(?:s|ed)?|analy[sz]e[sd]|checked|covered):? (?:only |just |up to |the first )*(\d+)` +
		`(?: files?\b[^\d.]{0,50})?(?: (?:out )?(?:of|from) (?:the |its )?|/)(\d+) (?:(?:changed )?files?\b|changed(?:\W*$|[.,;]))`)}}}
})

// readsTooLittle reports whether a review says that it read less than half of the files.
func (r *response) readsTooLittle() bool {
	read, ok := slices.Concat(r.wording[meansRead], readsPart()).match(r.lines, allText)
	if !ok || len(read.groups) == 0 {
		return false
	}
	skipped, _ := r.wording[meansSkipped].match(r.lines, allText)
	n := firstNumber(read.groups[:1])
	return n < firstNumber(skipped.groups) || n < firstNumber(read.groups[1:])-n
}

// commit returns the commit that a rule of that meaning finds, or "".
func (r *response) commit(means meaning) string {
	found, _ := r.wording[means].match(r.kept, func(l *line) string {
		if l.quoted {
			return ""
		}
		return l.lower + l.links
	})
	if len(found.groups) == 0 {
		return ""
	}
	return found.groups[0]
}

// The reasons that several rules give.
const (
	whyTooComplex = "too long, or its markup too dense, to be read in full"
	whyUnknown    = "its wording is not understood"
	whyNoVerdict  = "it gives no verdict on the whole change"
	whyReserved   = "a clean verdict with a reservation"
)

// ReadCheck says what one of the reviewer's own checks means, if anything. That the check passed is never a verdict by itself.
func (p *Preset) ReadCheck(check pr.Check) (Reading, bool) {
	switch {
	case !p.OwnsCheck(check.Name):
		return Reading{}, false
	case check.State == pr.Running:
		return Reading{Label: Boilerplate, Why: "the reviewer's check is running", Working: true}, true
	case len(p.checkWording) == 0:
		return Reading{}, false
	}
	// A check has a fixed layout, whatever the reviewer's comments are like.
	r := new(Preset).newResponse(p.checkWording, readDocument(check.Title+"\n\n"+check.Summary+"\n\n"+check.Text))
	reading, ok := r.readVerdict()
	if !ok || (check.State != pr.Passed && (reading.Label == Approval || reading.Label == Nit)) {
		return Reading{}, false
	}
	reading.OnlyNew = reading.OnlyNew || r.says(meansOnlyNew)
	return r.noteAgainst(heedVeto(reading, r.document, nil)), true
}

// ReadReaction says what the reviewer means by a reaction to the pull request or to the trigger.
func (p *Preset) ReadReaction(emoji pr.Emoji) Reading {
	switch p.reactions[emoji] {
	case meansClean:
		return Reading{Label: Approval, Why: "the reviewer's reaction for a clean review"}
	case meansWorking:
		return Reading{Label: Boilerplate, Why: "the reviewer's reaction for being at work", Working: true}
	}
	return Reading{Label: Boilerplate, Why: "a reaction without a meaning"}
}
