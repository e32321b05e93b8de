package verdict

import (
	"slices"

	"reviewloop/internal/change"
	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Closure is what closes a finding.
type Closure string

// The closures, in the order tried: those that can take a request come last.
const (
	Dismissed Closure = "dismissed"
	Lifted    Closure = "lifted" // A hold, by its author's go-ahead.
	Withdrawn Closure = "withdrawn"
	Resolved  Closure = "resolved"
	Approved  Closure = "approved" // By its author's later approval.
	Fixed     Closure = "fixed"    // By our own commit.
	Changed   Closure = "changed"  // By a later change to what it is about.
)

// closure returns what closes a finding now. Nothing else may.
func (j *judge) closure(f *Finding, dismissals []dismissal) Closure {
	f.Unresolved = j.unresolved(f)
	if slices.ContainsFunc(dismissals, func(d dismissal) bool { return d.covers(f) }) {
		return Dismissed
	}
	if f.IsHold() {
		if j.isLifted(f) {
			return Lifted
		}
		return ""
	}
	if j.withdrawal(f) != nil {
		return Withdrawn
	}
	if j.resolved(f) {
		return Resolved
	}
	for _, v := range slices.Backward(j.votes[f.Raised.By]) {
		if v.fate != retracted && f.By.Login != "" && j.approvalCloses(v.Event, f) {
			return Approved
		}
	}
	if f.Unresolved {
		return ""
	}
	for _, e := range slices.Backward(j.answersTo(f)) {
		if e.Reply.Fix != "" && j.FixStands(evidence.PlaceOf(f.Raised), f.Raised.Commits.Newest, e.Reply.Fix) {
			return Fixed
		}
	}
	// Where our fix was undone, it would itself pass for the later change.
	if (!f.WasFixed || f.Path != "") && j.changed(f) {
		return Changed
	}
	return ""
}

// approvalCloses reports whether an approval by a finding's author is later, speaks of it, and is of the code that we have.
func (j *judge) approvalCloses(approval *evidence.Event, f *Finding) bool {
	switch by := approval.By; {
	case !approval.After(f.Raised), leavesPointsOpen(approval), by.IsBot() && !j.botCovers(approval, f):
	case approval.Source.Medium == evidence.InReaction:
		// A reaction has no words with which to take a finding back.
	case approval.MayAnswerAnything() && j.mayWelcomePromise(approval, f):
	case by.Is(pr.Actions) && len(by.Reviewers) == 0:
		// Every workflow shares this login.
	default:
		return j.isOfOurCode(approval, f)
	}
	return false
}

// isOfOurCode reports whether an event speaks for the head as to a finding, whichever of its commits it belongs to.
func (j *judge) isOfOurCode(e *evidence.Event, f *Finding) bool {
	return j.speaksForHead(e.Commits.Oldest, f) && j.speaksForHead(e.Commits.Newest, f)
}

// speaksForHead reports whether an approved commit is the head, an ancestor that is not older
// than a finding, or a rewritten commit whose lines in question are the head's.
func (j *judge) speaksForHead(commit pr.SHA, f *Finding) bool {
	if commit == j.pull.Head {
		return true
	}
	inHead, known := j.IsAncestor(commit, j.pull.Head)
	if !inHead {
		// A push back to the very commit that was objected to has dropped whatever was approved.
		return known && !f.Raised.Commits.Are(j.pull.Head) && j.Keeps(evidence.PlaceOf(f.Raised), commit, j.pull.Head)
	}
	if commit == f.Raised.Commits.Newest {
		return true
	}
	older, known := j.IsAncestor(commit, f.Raised.Commits.Newest)
	return known && !older
}

// botCovers reports whether a bot's verdict speaks of a finding. It may be one more trace of the very review
// that raised it, such as an edited summary; or it may be on what is new only.
func (j *judge) botCovers(approval *evidence.Event, f *Finding) bool {
	// To its author, what only block-on makes a blocker goes with an approval. A request may have come while that review was being posted.
	rightAfter := approval.At.At.Sub(f.Raised.At.At) <= evidence.PostingTime
	promoted := f.Severity == review.Blocker && !f.Raised.Finding.CalledBlocker && f.Raised.Source.Medium == evidence.InPost
	if promoted && approval.Commits.MayBe(f.Raised.Commits.Newest) && rightAfter {
		return false
	}
	if approval.Formal && !approval.Reading.OnlyNew && approval.Reading.From == "" {
		return true
	}
	otherCommit := approval.Commits.Named && !f.Raised.Commits.MayBe(approval.Commits.Oldest) && f.Raised.Commits.Newest != ""
	askedSince := slices.ContainsFunc(j.requests, func(request *evidence.Event) bool {
		return slices.Contains(request.Asks, f.Reviewer) && request.After(f.Raised) && approval.MayAnswer(request) &&
			(!rightAfter || request.MayShareCommit(approval))
	})
	// Only the head's checks show whether a review without a summary got to its end.
	if (!otherCommit && !askedSince) || (approval.IsBareNits() && !approval.Commits.Are(j.pull.Head)) {
		return false
	}
	if f.Action() == review.Disputed && deniesFinding(f.Answer) && approval.After(f.Answer) {
		return true
	}
	if approval.Reading.OnlyNew || approval.IsBareNits() {
		return false
	}
	if approval.Reading.From == "" {
		return true
	}
	from := j.record.Resolve(approval.Reading.From)
	if f.Raised.Commits.MayBe(from) {
		return false
	} else if j.InBase(from) {
		return true
	}
	older, _ := j.IsAncestor(from, f.Raised.Commits.Oldest)
	return older
}

// changed reports whether the pull request has changed what a finding is about, since each commit that it may
// belong to, and each that we still had to fix.
func (j *judge) changed(f *Finding) bool {
	raised, place := f.Raised.Commits, evidence.PlaceOf(f.Raised)
	if raised.MayBe(j.pull.Head) || raised.Newest == "" {
		return false
	}
	// While GitHub still shows a thread on its lines, they have not changed.
	if t := f.Thread(); t != nil && place.HasLines() && !t.Outdated {
		return false
	}
	unchangedSince := func(commit pr.SHA) bool {
		return commit != "" && j.Compare(place, commit, j.pull.Head) != change.Differs
	}
	unfixed := append([]pr.SHA{j.memory.UntouchedAt(f), raised.Newest, raised.Oldest}, f.Raised.AlsoOf...)
	for _, e := range j.answersTo(f) {
		if e.Reply.Fix != "" {
			unfixed = append(unfixed, j.Parent(e.Reply.Fix))
		}
	}
	return !slices.ContainsFunc(unfixed, unchangedSince)
}
