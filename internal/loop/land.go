package loop

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

const (
	// mergeLimit is the longest that GitHub lets a merge queue wait for its checks.
	mergeLimit = 6 * time.Hour
	// maxEjections is how often the queue may throw one head out.
	maxEjections = 2
)

// land ends the loop, with a merge if one is wanted and nothing holds it.
func (d *decider) land() *ruling {
	outcome, how := d.approval()
	done := going(outcome, "%s; it is ready for you to merge.", how)
	if !d.policy.AutoMerge && d.head.Forced == nil {
		return done
	}
	if v := d.trackMerge(); v != nil {
		return v
	}
	v := d.merge()
	if v.outcome == "" {
		v.outcome, v.next = outcome, how+", but the merge "+v.next+"."
	}
	return v
}

// approval says how the review ended, and keeps that for the receipt.
func (d *decider) approval() (Outcome, string) {
	var who, quiet []string
	d.head.Approvals = nil
	for _, s := range d.reviewers() {
		switch s.stance {
		case Approving:
			name := s.Name
			if s.basis.Author.Login != "" {
				name = s.basis.Author.String()
			}
			who, d.head.Approvals = append(who, name), append(d.head.Approvals, Link{name, s.basis.URL})
		case GoneQuiet:
			quiet = append(quiet, s.title())
		}
	}
	switch {
	case d.head.Forced != nil:
		return Approved, fmt.Sprintf("%s asked to merge %s", code(d.head.Forced.Name), d.short())
	case len(quiet) > 0 && (len(who) == 0 || !d.policy.AnyQuorum):
		return Quiet, fmt.Sprintf("Nothing more on %s came from %s within `quiet-period`", d.short(), strings.Join(quiet, " or "))
	}
	return Approved, fmt.Sprintf("%s approved %s", list(who), d.short())
}

// hold is a reason not to merge yet. land completes its sentence.
func hold(format string, args ...any) *ruling { return going("", format, args...) }

func (d *decider) merge() *ruling {
	p := d.pull
	if v := d.heldByRules(); v != nil {
		return v
	}
	around := d.facts.Neighbours
	switch {
	case around == nil:
		return d.need(Need{Topic: NeedNeighbours})
	case len(around.Below) > 0:
		return hold("waits for #%d, on whose branch it is based", around.Below[0])
	case around.Ended != 0 && d.head.Forced == nil:
		return hold("waits for a new base, since #%d has merged %s already; or comment `/reviewloop merge %s` to merge into it all the same", around.Ended, code(p.Base), p.Head.Short())
	case around.StackPosition > 1:
		return hold("waits for the pull requests below it in its stack")
	case p.MergeState == pr.Behind && !p.QueueInUse:
		return d.catchUp()
	case p.MergeState == pr.Blocked && !p.QueueInUse:
		return hold("is held by the rules of %s; GitHub's merge box says which", code(p.Base))
	case p.QueueInUse && d.actor().Is(pr.Actions):
		return d.needsSetup("Set `actor-token` to a user's or an app's token: what the workflow's own puts in the merge queue starts no checks.")
	}
	method, ok := d.method()
	if !ok {
		return d.stop(MergeRejected, "Merge %s by hand: the repository and the rules of %s leave no merge method.", d.short(), code(p.Base))
	}
	// Our own status may be among the branch's rules. Like any hold, this one sets it.
	if d.ownStatus() != pr.StatusSuccess && !d.tried(d.statusKey(pr.StatusSuccess)) {
		return hold("waits for the `%s` status", pr.StatusContext)
	}
	order := pr.MergeOrder{Pull: p.ID, Number: p.Number, Head: p.Head, Method: method, Queue: p.QueueInUse}
	v := d.deliver(going(Merging, "Merging %s.", d.short()), "the merge", Merge{ID(d.mergeKey()), order})
	if v.effect != nil && d.head.Landing.At.IsZero() {
		d.head.Landing.At = d.now
	}
	return v
}

func (d *decider) mergeKey() string { return d.key("merge", strconv.Itoa(d.head.Landing.Orders)) }

func (d *decider) heldByRules() *ruling {
	p := d.pull
	if app, until := d.pendingApp(); d.now.Before(until) {
		return hold("waits for the review by %s", code(app)).by(until)
	}
	switch missing := p.BaseRules.Approvals - d.formalApprovals(); {
	case p.Decision == "" && missing > 0, p.Decision != "" && p.Decision != pr.DecisionApproved:
		return hold("waits for the approvals on GitHub that %s requires", code(p.Base))
	case p.Mergeable != pr.NoConflict:
		v := hold("waits for GitHub to work out whether it merges cleanly")
		v.askMergeability, v.wake = true, d.now.Add(time.Minute)
		return v
	case !p.Fork && p.BranchTip != p.Head:
		return hold("waits for GitHub to show the branch's latest push")
	}
	if d.outsideGitHub() && p.BaseRules.Approvals > d.formalApprovals() {
		return hold("waits for a formal approval of this very head, which a review outside GitHub does not give")
	}
	return nil
}

func (d *decider) outsideGitHub() bool {
	return slices.ContainsFunc(d.policy.Reviewers, func(r Reviewer) bool { return r.Route == ByChannel })
}

// formalApprovals counts the people with write access whose latest opinion approves this head.
func (d *decider) formalApprovals() int {
	if d.pull.BaseRules.Approvals == 0 {
		return 0
	}
	n := 0
	for _, r := range d.opinions() {
		if r.State == pr.Approved && r.Commit == d.pull.Head && r.At.After(d.head.Floor) && (r.Author.App || d.canWrite(r.Author, r.At)) {
			n++
		}
	}
	return n
}

// pendingApp names an app whose review is under way, and until when that holds the merge.
func (d *decider) pendingApp() (name string, until time.Time) {
	timeout := d.policy.Reviewers[0].Timeout
	for _, r := range d.policy.Reviewers {
		timeout = min(timeout, r.Timeout)
	}
	if !slices.ContainsFunc(d.policy.Reviewers, func(r Reviewer) bool { return !r.human() }) {
		timeout = min(timeout, DefaultReviewTimeout)
	}
	pending := func(who string, deadline time.Time) {
		if deadline.After(until) && d.head.Waived[who] == "" {
			name, until = who, deadline
		}
	}
	for _, awaited := range d.pull.Awaited {
		asked := d.head.Since
		for _, e := range d.pull.Events {
			if e.Kind == pr.ReviewRequested && sameReviewer(e.Reviewer, awaited) {
				asked = e.At
			}
		}
		if r := d.reviewerOf(awaited.Account); awaited.Account.App && r != nil {
			pending(r.Name, asked.Add(timeout))
		} else if awaited.Account.App {
			pending(awaited.Account.String(), asked.Add(timeout))
		}
	}
	for _, s := range d.reviewers() {
		if s.stance == AtWork && s.basis != nil {
			pending(s.Name, sooner(s.basis.when(), d.requestedAt(s)).Add(s.Timeout))
		}
	}
	return name, until
}

func (d *decider) requestedAt(s *seat) time.Time {
	if s.turn.Request == nil {
		return never
	}
	return s.turn.Request.At
}

// catchUp updates a branch that must be up to date. The new head is reviewed like any other.
func (d *decider) catchUp() *ruling {
	if why := d.cannotPush(); why != "" {
		return hold("waits for the author to update the branch, since %s", why)
	}
	key := d.key("update")
	if failure := d.failure(key); failure != nil {
		d.head.Landing.Stop = going(MergeRejected, "Update the branch by hand: it is behind %s, and GitHub refused with %s.", code(d.pull.Base), Quoted(failure.Reason)).kept()
		return d.stopped(d.head.Landing.Stop)
	}
	v := going(WaitingCI, "Updating the branch, which must not be behind %s.", code(d.pull.Base))
	return d.deliver(v, "the update of the branch", UpdateBranch{ID(key)})
}

// method gives the wanted merge method, or else another that is allowed.
func (d *decider) method() (pr.MergeMethod, bool) {
	rules := d.pull.BaseRules
	for _, m := range []pr.MergeMethod{d.policy.MergeMethod, pr.Squash, pr.MergeCommit, pr.Rebase} {
		barred := slices.Contains(d.head.Landing.Barred, m) || (m == pr.MergeCommit && rules.LinearHistory)
		if !barred && slices.Contains(d.pull.Repository.Methods, m) && (rules.Methods == nil || slices.Contains(rules.Methods, m)) {
			return m, true
		}
	}
	return "", false
}

// trackMerge follows a merge that was ordered. It gives nil when none is under way.
func (d *decider) trackMerge() *ruling {
	l := &d.head.Landing
	result, tried := d.facts.Results[d.mergeKey()]
	progress := result.Progress
	switch {
	case tried && result.Failure != nil && result.Failure.Kind == pr.Stale:
		return going(Unavailable, "The head moved just before the merge; a later tick goes on.")
	case tried && result.Failure != nil:
		progress.Refusal = result.Failure.Reason
	case tried:
		l.Ticket = progress.Ticket
	case l.Ticket != "" && d.facts.Progress == nil:
		return d.need(Need{Topic: NeedProgress, Name: l.Ticket})
	case l.Ticket != "":
		progress = *d.facts.Progress
	}
	if progress.Refusal != "" {
		d.mergeRefused(progress.Refusal)
	}
	d.countEjection()
	switch {
	case l.Stop != nil && !d.pull.Queued:
		return d.stopped(l.Stop).about(strconv.Itoa(l.Orders))
	case !d.pull.Queued && !progress.Pending:
		return nil
	case !l.At.IsZero() && d.now.After(l.At.Add(mergeLimit)):
		v := d.stop(MergeRejected, "Look at the merge queue: GitHub accepted %s at %s and has not merged it.", d.short(), Clock(l.At))
		v.status = pr.StatusSuccess
		return v
	}
	v := going(Merging, "GitHub has accepted %s; waiting for its merge commit.", d.short())
	if d.pull.Queued {
		v = going(Merging, "%s is in the merge queue; waiting for its merge commit.", d.short())
	}
	if !l.At.IsZero() {
		v.by(l.At.Add(mergeLimit))
	}
	v.wake = d.now.Add(time.Minute)
	return v
}

func (d *decider) mergeRefused(reason string) {
	l := &d.head.Landing
	method, _ := d.method()
	l.end()
	if lower := strings.ToLower(reason); strings.Contains(lower, string(method)) && strings.Contains(lower, "not allowed") {
		l.Barred = append(l.Barred, method)
		if _, other := d.method(); other {
			return
		}
	}
	l.Stop = going(MergeRejected, "Merge by hand, or mend the cause and comment `/reviewloop merge %s`: GitHub refused with %s.", d.pull.Head.Short(), Quoted(reason)).kept()
}

// end closes the order under way, so that the next has a key of its own.
func (l *Landing) end() {
	l.Orders++
	l.At, l.Ticket = never, ""
}

// countEjection notices that the queue no longer holds the head that we put there.
func (d *decider) countEjection() {
	l := &d.head.Landing
	for _, e := range slices.Backward(d.pull.Events) {
		if e.Kind != pr.Dequeued {
			continue
		}
		if e.ID == l.Event || l.At.IsZero() || e.At.Before(l.At) || d.pull.Queued {
			return
		}
		l.Event = e.ID
		l.end()
		l.Ejections++
		again := "comment `/reviewloop merge " + d.pull.Head.Short() + "`"
		if e.By.Login != "" && !e.By.App && strings.EqualFold(e.Reason, "manual") {
			l.Stop = going(MergeRejected, "%s took %s out of the merge queue; to queue it again, %s.", code(e.By.String()), d.short(), again).kept()
		} else if l.Ejections >= maxEjections {
			l.Stop = going(MergeRejected, "Find why the merge queue threw %s out twice (%s), then %s.", d.short(), Quoted(e.Reason), again).kept()
		}
		return
	}
}

// merged ends a live loop, whoever merged.
func (d *decider) merged() *ruling {
	p := d.pull
	if d.head.SHA != p.Head {
		*d.head = Head{Epoch: d.head.Epoch + 1, SHA: p.Head, Base: p.Base, SeenAt: d.now}
	}
	d.state.Task = nil
	v := going(Merged, "Nothing is left to do: %s is merged.", d.short())
	if p.Merge == nil || p.Merge.Commit == "" {
		v = going(Merging, "Waiting for GitHub to show the merge commit of %s.", d.short())
	} else if wait := d.deleteBranch(v); wait != nil {
		v = wait
	} else if wait := d.tellAll(v, review.Landed, func(*seat) bool { return true }); wait != nil {
		v = wait
	}
	// A sweep finds unfinished merges by their status comment, so that comes last.
	v.withheld = v.effect != nil || v.outcome == Merging
	return v
}

// deleteBranch deletes the branch of our own merge, if it still points at what was merged and nothing else uses it.
func (d *decider) deleteBranch(v *ruling) *ruling {
	p, l := d.pull, &d.head.Landing
	const key = "delete-branch"
	if !d.policy.DeleteBranch || l.At.IsZero() || l.Cleaned || p.Fork || p.BranchTip != p.Head || p.Branch == p.Repository.DefaultBranch {
		return nil
	}
	switch around := d.facts.Neighbours; {
	case d.failure(key) != nil:
		d.note("The branch was not deleted: " + Quoted(d.failure(key).Reason) + ".")
	case d.tried(key):
	case around == nil:
		return d.need(Need{Topic: NeedNeighbours})
	case len(around.Above) > 0:
		d.note(fmt.Sprintf("The branch is kept, because #%d uses it.", around.Above[0]))
	case around.BranchProtected:
		d.note("The branch is kept, because it is protected.")
	default:
		return v.doing(DeleteRef{key, "refs/heads/" + p.Branch, p.Head})
	}
	l.Cleaned = true
	return nil
}
