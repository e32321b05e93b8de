package evidence

import "slices"

// IsTalk reports whether it is the statement of a post by a person who counts, by the pull request's author, or by a fixer.
func (e *Event) IsTalk() bool {
	return e.Kind.IsStatement() && e.Reading != nil && ((e.Ignored == "" && !e.By.IsBot()) || e.Ignored == AuthorsWords || e.Ignored == FixersWords)
}

// IsOffer reports whether it is talk of work to come, or a question, about something short of the merge: "Shall I add a check?"
func (e *Event) IsOffer() bool {
	botChats := e.By.IsBot() && e.Kind.IsStatement() && e.Reading != nil && !e.Reading.Verdict && e.Source.Surface == onComment
	return (e.IsTalk() || botChats || (e.Kind == Aside && e.Ignored == "")) && e.Reading.Tone.Proposes
}

// MayAnswerAnything reports whether it is a person's assent, such as a bare "👍" or "fine by me", that does not say what it is to.
func (e *Event) MayAnswerAnything() bool {
	if !e.Kind.IsAssent() || e.Formal || e.By.IsBot() || e.Source.Medium != InPost {
		return false
	}
	tone := e.Reading.Tone
	return !tone.OfWhole && !tone.Releases && !tone.Withdraws
}

// recallPlanAnswers marks the words that an earlier tick saw to answer a promise or an offer, which may since have been edited out.
func (r *reader) recallPlanAnswers(events []*Event) {
	if len(r.sources.PlanAnswers) == 0 {
		return
	}
	for _, e := range events {
		e.AnswersPlan = slices.Contains(r.sources.PlanAnswers, e.RevisionKey())
	}
}

// discountGoAheads makes unclear each approval that is only a "go ahead" or a nod, where someone else has made an offer since its author last spoke.
// It returns their keys, for [Sources.PlanAnswers].
func discountGoAheads(events []*Event) (discounted []string) {
	var offer *Event
	answered := map[*Author]*Event{}
	for _, e := range events {
		if !e.IsTalk() && !e.IsOffer() {
			continue
		}
		tone := e.Reading.Tone
		if e.Kind == Approve && ((!e.Formal && tone.Releases && !tone.OfWhole) || e.MayAnswerAnything()) && (e.AnswersPlan || (offer != nil && offer.By != e.By && answered[e.By] != offer)) {
			discounted = append(discounted, e.RevisionKey())
			e.Kind = Unclear
		}
		switch {
		case e.IsOffer():
			offer = e
		case tone.Finishes:
			offer = nil
		case !tone.SmallTalk:
			answered[e.By] = offer
		}
	}
	return discounted
}

// markSeconds marks each "Agreed" or "+1" at the top level that follows someone else's objection there, small talk aside.
// A bare nod approves only if, since the request, nobody else has said anything that it may answer.
func markSeconds(events []*Event) {
	var last *Event
	var sinceRequest []*Event
	for _, e := range events {
		switch {
		case e.Kind == Request && e.Ignored == "":
			sinceRequest = nil
		case e.Kind == Dismissed, e.Kind == Aside && e.Ignored == "":
			sinceRequest = append(sinceRequest, e)
		case e.IsTalk() && e.Source.Thread == nil:
			tone := e.Reading.Tone
			nods := e.MayAnswerAnything() && tone.Nods
			e.Seconds = last != nil && last.By != e.By && last.objects() && (nods || ((tone.Agrees || (tone.Admits && !tone.Finishes)) && !e.Kind.IsAssent()))
			if nods && (e.Seconds || slices.ContainsFunc(sinceRequest, func(said *Event) bool { return said.By != e.By && said.mayDrawNod() })) {
				e.Kind = Unclear
			}
			if sinceRequest = append(sinceRequest, e); !tone.SmallTalk || tone.Finishes || e.Kind.IsAssent() {
				last = e
			}
		}
	}
}

// objects reports whether a statement speaks against the change.
func (e *Event) objects() bool {
	return e.Kind == RequestChanges || (e.Kind == Object && !e.By.OnlyAuthor) || e.Reading.Tone.Broken || e.Reading.Tone.Holds
}

// mayDrawNod reports whether it is anything but an assent, small talk or the word that the work is done.
func (e *Event) mayDrawNod() bool {
	if e.Reading == nil || e.Kind == RequestChanges {
		return true
	}
	tone := e.Reading.Tone
	return tone.Invites || (!e.Kind.IsAssent() && !tone.SmallTalk && !tone.Finishes)
}
