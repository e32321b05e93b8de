// Package verdict says where a review stands: each reviewer's standing, each finding with what closes it, and
// perhaps an [Approval]. It is the second of the three deciding steps. It is pure, and cannot import the stored state.
//
// A position is an account's latest approval, if nothing that the account said since has taken it back. An assent is
// an approval, a go-ahead or a command that eases the review, and its fate is what its author's later words have made of it.
//
// A standing is what one reviewer's responses come to on this head, such as [Approving] or [Silent].
//
// A finding is something that someone who counts wants changed. It is open until something closes it, and open again
// when that ceases to hold. A blocker holds the approval; a nit does so only until it is fixed, answered or deferred.
// A hold is a word not to merge: a blocker that no change closes.
//
// The memory is what earlier ticks saw and GitHub has forgotten. It can only make the verdict stricter, but for
// [Memory.SeenOpen] and [Memory.ChannelFingerprints].
package verdict

import (
	"cmp"
	"slices"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
)

// Memory is all that the verdict takes from earlier ticks.
type Memory struct {
	// VoidUntil voids every approval up to that time, and NotBefore says that the head came no earlier.
	VoidUntil, NotBefore time.Time
	// FirstSeen is when a tick first saw the head.
	FirstSeen time.Time
	// Queued holds when a tick first saw each reviewer's check that has yet to start.
	Queued map[string]time.Time
	// LeftRunning holds when each reviewer's check began that was last seen running on an earlier head.
	LeftRunning map[string]time.Time
	// PreviousHead is the head that a tick saw before this one.
	PreviousHead pr.SHA
	// Requests holds the request that we take to be open with each reviewer. One that the record does not show approves nothing.
	Requests map[string]Request
	Paused   bool
	// Conflict is set if the head was seen to conflict, and GitHub has not since said otherwise.
	Conflict bool
	// AskedOn holds the last earlier head on which each reviewer was asked. A commit's first check may have been on another
	// branch, so the record alone can tie words to a commit that came later.
	AskedOn map[string]pr.SHA
	// Untouched maps the id of a finding to the head on which it was seen, or to our last push that did not deal with it. Only a later change can close it.
	Untouched map[string]pr.SHA
	// SeenResolved holds the [ThreadKey] of each thread that was seen resolved, and SeenUnresolved of each that was then seen open.
	SeenResolved, SeenUnresolved []string
	// SeenLate holds the [Finding.RevisionKey] of each later objection that was first seen in a resolved thread, whose first comment can be deleted.
	SeenLate []string
	// DismissedReplies maps the id of a dismissed reply to its comment. The next reply takes a thread's id over when that is deleted.
	DismissedReplies map[string]int64
	// Breach is one that was seen before a rebase, or the deletion of our mention, hid it.
	Breach *Breach
	// InlineCounts is how many comments in threads each review with a blocker was seen to have.
	InlineCounts map[int64]int

	// SeenOpen holds the [Finding.RevisionKey] of each later objection that was seen while its thread was open.
	// GitHub does not date a resolution, so nothing else shows that the resolver knew of it.
	SeenOpen []string
	// ChannelFingerprints maps the id of a dismissed finding from outside GitHub to its fingerprint, since a later answer replaces it.
	ChannelFingerprints map[string]string
}

// UntouchedAt returns what Untouched holds for a finding under any of its ids, or "".
func (m Memory) UntouchedAt(f *Finding) (commit pr.SHA) {
	for _, id := range f.Raised.Finding.IDs {
		commit = cmp.Or(commit, m.Untouched[id])
	}
	return commit
}

// Request is a request for a review of this head.
type Request struct {
	evidence.Position
	Deadline time.Time
	// Unasked is set if we found the reviewer at work and sent nothing.
	Unasked bool
	// Clarifying is set if the reviewer has been asked to clarify on this head.
	Clarifying bool
}

// Verdict is where a pull request's review stands.
type Verdict struct {
	CI       CI
	Conflict bool
	// Standings has one entry for each of the panel, in its order.
	Standings []*Standing
	// Uncounted says why each approval that no standing can rest on does not count.
	Uncounted map[*evidence.Event]Uncounted
	// Findings holds the closed ones too.
	Findings []*Finding
	// MereAnswers read as findings, but only answer another's. They would be findings in a resolved thread, unless they are in [Memory.SeenOpen].
	MereAnswers []*Finding
	// ChangeRequests are those that still stand.
	ChangeRequests []*evidence.Event
	Orders         Orders
	// WriterApprovals are the formal approvals of this head by people with write access and by apps. They are
	// read only where something asks for one: the branch's rules, a fork, or a Breach.
	WriterApprovals []*evidence.Event
	// ByOutsider is set for a fork's pull request whose author cannot write. It is read only once the review has passed.
	ByOutsider bool
	// UnreadTeam names a team of the panel whose members cannot be read, so that their findings are unknown. It is read at the same point.
	UnreadTeam string
	// Breach is a push by a mentioned agent that our guard would have refused, until a writer approves. KnownBreach stays even then.
	Breach, KnownBreach *Breach
	// Quorum is set if the reviewers are content. Lacking lists the groups of final reviewers that are not.
	Quorum  bool
	Lacking [][]string

	// PlanAnswers is what to remember for [evidence.Sources.PlanAnswers].
	PlanAnswers []string
	Lookups     evidence.Lookups
	approval    *Approval
}

// Approval returns the proof that the head may merge, if there is one. There is no other way to get one.
func (v *Verdict) Approval() (Approval, bool) {
	if v.approval == nil {
		return Approval{}, false
	}
	return *v.approval, true
}

// Where returns the findings that pass a test.
func (v *Verdict) Where(test func(*Finding) bool) []*Finding {
	var some []*Finding
	for _, f := range v.Findings {
		if test(f) {
			some = append(some, f)
		}
	}
	return some
}

// Any reports whether any finding passes a test.
func (v *Verdict) Any(test func(*Finding) bool) bool { return slices.ContainsFunc(v.Findings, test) }

// Standing returns a reviewer's standing, or nil.
func (v *Verdict) Standing(name string) *Standing {
	if i := slices.IndexFunc(v.Standings, func(s *Standing) bool { return s.Name == name }); i >= 0 {
		return v.Standings[i]
	}
	return nil
}

// judge is the working memory of [Judge].
type judge struct {
	*evidence.Inquiry
	record *evidence.Record
	pull   *pr.PullRequest
	policy *policy.Policy
	memory Memory

	// events are those that count, and byAuthor and byThread the same again.
	events   []*evidence.Event
	byAuthor map[*evidence.Author][]*evidence.Event
	byThread map[*pr.Thread][]*evidence.Event
	requests []*evidence.Event
	answers  []*evidence.Event
	// votes holds each account's approvals, and what became of them.
	votes       map[*evidence.Author][]vote
	planAnswers []string
	// floor voids every approval up to that time.
	floor time.Time
}

// Judge returns the verdict on a record.
func Judge(record *evidence.Record, settings *policy.Policy, memory Memory) *Verdict {
	j := &judge{
		Inquiry: record.Inquiry(), record: record, pull: record.Pull, policy: settings, memory: memory,
		byAuthor: map[*evidence.Author][]*evidence.Event{}, byThread: map[*pr.Thread][]*evidence.Event{}, votes: map[*evidence.Author][]vote{},
		requests: record.Of(evidence.Request), answers: record.Of(evidence.Answer), floor: pr.Later(record.MovedAt, memory.VoidUntil),
	}
	for _, e := range record.Events {
		if e.Ignored != "" {
			continue
		}
		j.events, j.byAuthor[e.By] = append(j.events, e), append(j.byAuthor[e.By], e)
		if thread := e.Source.Thread; thread != nil {
			j.byThread[thread] = append(j.byThread[thread], e)
		}
	}
	for author, said := range j.byAuthor {
		j.votes[author] = j.votesIn(said)
	}
	v := &Verdict{CI: JudgeCI(j.pull, settings), Orders: j.orders(), ChangeRequests: j.changeRequests()}
	v.Conflict = j.pull.Mergeable == pr.Conflicting || j.pull.MergeState == pr.Dirty || memory.Conflict
	v.CI.Absent, v.CI.GraceEnds = j.absentCI(&v.CI)
	v.Findings = j.findings(v)
	v.Standings = j.standings(v)
	v.Uncounted = j.uncounted(v.Standings)
	v.Quorum, v.Lacking = j.quorum(v), j.lackingFinals(v)
	v.KnownBreach = cmp.Or(j.breach(), memory.Breach)
	v.WriterApprovals, v.Breach = j.guard(v)
	if v.Reviewed() && v.CI.Green() {
		v.CI.Expected, v.CI.ExpectedUntil = j.expectedChecks()
		v.ByOutsider = j.pull.Fork && !j.CanWrite(j.pull.Author, time.Time{})
		v.UnreadTeam = j.unreadTeam()
	}
	v.approval, v.Lookups, v.PlanAnswers = j.approve(v), j.Lookups, slices.Sorted(slices.Values(slices.Concat(record.PlanAnswers, j.planAnswers)))
	return v
}

// Rounds counts the earlier heads on which the record shows a finding. One whose commit is unsure adds a round only if it must.
func Rounds(record *evidence.Record) int {
	heads := map[pr.SHA]bool{"": true, record.Pull.Head: true}
	for _, sure := range []bool{true, false} {
		for _, e := range record.Of(evidence.Raise) {
			if at := e.Commits; at.Are(at.Newest) == sure && !heads[at.Oldest] {
				heads[at.Newest] = true
			}
		}
	}
	return len(heads) - 2
}
