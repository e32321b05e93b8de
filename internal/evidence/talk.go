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
// That approves nothing, and neither does a nod to someone's plea for a review.
func markSeconds(events []*Event) {
	var last *Event
	for _, e := range events {
		if !e.IsTalk() || e.Source.Thread != nil {
			continue
		}
		objected := last != nil && last.By != e.By && ((last.Kind == Object && !last.By.OnlyAuthor) || last.Reading.Tone.Broken || last.Reading.Tone.Holds)
		nods := e.MayAnswerAnything() && e.Reading.Tone.Nods
		e.Seconds = objected && (nods || (e.Reading.Tone.Agrees && !e.Kind.IsAssent()))
		if nods && (objected || (last != nil && last.By != e.By && last.Reading.Tone.Invites)) {
			e.Kind = Unclear
		}
		if !e.Reading.Tone.SmallTalk || e.Reading.Tone.Finishes || e.Kind.IsAssent() {
			last = e
		}
	}
}
