package verdict

import (
	"slices"
	"strings"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// Finding is something that someone who counts wants changed.
type Finding struct {
	review.Finding
	// ID is short and stable, for a person to type.
	ID  string
	URL string
	By  pr.Account
	// Reviewer is the name of the reviewer that raised it, or the login of someone else.
	Reviewer string
	// Raised is the event that raised it.
	Raised *evidence.Event
	// OnHead is set if it was raised, or held to, on this head. What may be a fixer's report speaks of the head before.
	OnHead bool
	// Vague is set if it asks for nothing definite, and Private if it must not be shown on the pull request.
	Vague, Private bool

	// ClosedBy is empty while it is open.
	ClosedBy Closure
	// Answer is the dispute, question or deferral that its author has not yet taken up, or nil.
	Answer *evidence.Event
	// WasFixed is set if the record shows a fix of ours, standing or not. ByHand is set if the actor's account replied to it.
	WasFixed, ByHand bool
	// Unresolved is set if someone opened its thread again.
	Unresolved bool
	// History is what has been said about it since.
	History []Remark

	// lineage is the first finding of its thread.
	lineage *Finding
	// amended is set if its author has said more in the thread.
	amended bool
	// holdsReview is set for a nit whose review is an approval only once it is fixed or deferred.
	holdsReview bool
}

// Thread returns its thread, or nil.
func (f *Finding) Thread() *pr.Thread { return f.Raised.Source.Thread }

// Title returns one line of plain text that names it. That is still other people's text.
func (f *Finding) Title() string { return review.Title(f.Body) }

// Open reports whether nothing closes it.
func (f *Finding) Open() bool { return f.ClosedBy == "" }

// Blocks reports whether it is an open blocker.
func (f *Finding) Blocks() bool { return f.Open() && f.Severity == review.Blocker }

// IsHold reports whether it is a word not to merge.
func (f *Finding) IsHold() bool { return f.Raised.Kind == evidence.Hold }

// Action returns what its Answer says, or "".
func (f *Finding) Action() review.Action {
	if f.Answer == nil {
		return ""
	}
	return f.Answer.Reply.Action
}

// Contested reports whether it is a blocker that waits for its author's word.
func (f *Finding) Contested() bool { return f.Blocks() && f.Answer != nil }

// NeedsFix reports whether it is a blocker that a fixer or the author can act on.
func (f *Finding) NeedsFix() bool { return f.Blocks() && f.Answer == nil && !f.Vague && !f.IsHold() }

// IsOpenNit reports whether it is a nit that is neither closed nor in the follow-up issue. Beside an outright approval, a dispute settles it too.
func (f *Finding) IsOpenNit() bool {
	deferred := f.Action() == review.Deferred && f.Answer.Reply.Ours
	return f.Open() && f.Severity == review.Minor && !deferred && (f.Action() != review.Disputed || f.holdsReview)
}

// IsBeside reports whether another finding is in the same place.
func (f *Finding) IsBeside(other *Finding) bool {
	return f.Path == other.Path && review.LinesApart(f.Line, other.Line) <= review.NearLines
}

// IsCalled reports whether a person means it by this word: an id that it has had, or its thread's address.
func (f *Finding) IsCalled(word string) bool {
	return slices.Contains(f.Raised.Finding.IDs, strings.ToLower(word)) || (f.Thread() != nil && f.URL == word)
}

// Fingerprint is the same when a finding is raised again.
func (f *Finding) Fingerprint() string {
	if own := f.Raised.Finding.Fingerprint; own != "" {
		return own
	}
	var suggestion []string
	if f.Thread() != nil {
		suggestion, _ = review.Suggestion(f.Body)
	}
	return words.Digest(10, append([]string{review.Fingerprint(f.Finding)}, suggestion...)...)
}

// Lineage is the fingerprint of its thread's first finding, so that "still broken" counts against the same budget.
func (f *Finding) Lineage() string { return f.lineage.Fingerprint() }

// Suggestion returns the lines that its suggestion block puts in place of the lines first to last.
// There are none once its author has said more.
func (f *Finding) Suggestion() (lines []string, first, last int, ok bool) {
	t := f.Thread()
	if t == nil || t.Line == 0 || t.OnOldSide || t.Outdated || f.amended || f.Raised.Source.Tampered {
		return nil, 0, 0, false
	}
	if first = t.StartLine; first == 0 {
		first = t.Line
	}
	lines, ok = review.Suggestion(f.Body)
	return lines, first, t.Line, ok
}

// Suits reports whether a way of fixing can take it. None takes what was fixed before, or what the actor has answered by hand.
func (f *Finding) Suits(method policy.Method) bool {
	_, _, _, suggests := f.Suggestion()
	can := method.Can()
	return !f.WasFixed && !f.ByHand && (suggests || !can.OnlySuggestions) && (!f.Private || !can.OnGitHub)
}

// IsLaterObjection reports whether it was raised in a thread that was already there, and so perhaps already resolved.
func (f *Finding) IsLaterObjection() bool {
	t := f.Thread()
	return t != nil && (f.Raised.Source.IsReply || f.Raised.At.At.After(t.Comments[0].At))
}

// RevisionKey names it, as it now reads, in [Memory.SeenOpen].
func (f *Finding) RevisionKey() string { return f.Raised.RevisionKey() }

// ThreadKey names a thread in [Memory.SeenResolved].
func ThreadKey(t *pr.Thread) string { return words.Digest(8, string(t.ID)) }

func (j *judge) findings(v *Verdict) []*Finding {
	var all []*Finding
	firsts := map[*pr.Thread]*Finding{}
	for _, e := range j.events {
		if e.Finding == nil {
			continue
		}
		f := j.findingOf(e)
		f.holdsReview = slices.ContainsFunc(j.votes[e.By], func(v vote) bool { return v.OnlyNits && v.SharesPost(e) })
		if f.lineage = firsts[f.Thread()]; f.lineage == nil || f.Thread() == nil {
			f.lineage, firsts[f.Thread()] = f, f
		}
		all = append(all, f)
	}
	weighChangeRequests(all, v.ChangeRequests)
	dismissals := j.dismissals(all, v.Orders.Dismissals)
	v.MereAnswers = slices.DeleteFunc(slices.Clone(all), func(f *Finding) bool { return !j.onlyAnswers(f, all, dismissals) })
	all = slices.DeleteFunc(all, func(f *Finding) bool { return slices.Contains(v.MereAnswers, f) })
	for _, f := range all {
		j.followDiscussion(f)
		f.ClosedBy = j.closure(f, dismissals)
	}
	return all
}

// findingOf returns what an event raises, before anything that was said of it is taken into account.
func (j *judge) findingOf(e *evidence.Event) *Finding {
	return &Finding{
		Finding: e.Finding.Finding, ID: e.Finding.IDs[0], URL: e.Source.URL, By: e.By.Account, Reviewer: j.reviewerOf(e.By), Raised: e,
		OnHead: e.Commits.MayBe(j.pull.Head) && !e.MayBeReport, Vague: e.Finding.Vague, Private: e.Finding.Private,
	}
}

func (j *judge) reviewerOf(by *evidence.Author) string {
	switch {
	case len(by.Reviewers) > 0:
		return by.Reviewers[0]
	case len(j.policy.Reviewers) > 0 && !j.policy.NamesReviewers():
		return j.policy.Reviewers[0].Name
	}
	return by.String()
}

// weighChangeRequests makes blockers of everything in a change request that asks for nothing weightier.
func weighChangeRequests(all []*Finding, requests []*evidence.Event) {
	for _, request := range requests {
		own := slices.DeleteFunc(slices.Clone(all), func(f *Finding) bool { return !f.Raised.SharesPost(request) })
		weighty := slices.ContainsFunc(own, func(f *Finding) bool { return f.Severity == review.Blocker && !f.Vague })
		for _, f := range own {
			if f.Vague = false; !weighty {
				f.Severity = review.Blocker
			}
		}
	}
}
