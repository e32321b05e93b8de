package loop

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Finding is something that a reviewer wants changed, and that is neither resolved, outdated nor retired.
type Finding struct {
	review.Finding
	// ID is short and stable, for a person to type.
	ID    string
	Title string
	URL   string
	By    pr.Account
	// Reviewer is the name of the reviewer that raised it, or the login of someone else.
	Reviewer string
	// Action is what became of it. It is empty while it waits for a fix.
	Action    review.Action
	Dismissed bool
	// Private is set for one that is not to be shown on the pull request.
	Private bool
	// History is what has been said about it since.
	History []Remark

	post       int64
	at         time.Time
	handledAt  time.Time
	thread     *pr.Thread
	suggestion []string
	suggests   bool
	// onHead is set if it was raised on this head, and vague if its words ask for nothing definite.
	onHead, vague bool
	print         string
}

// Remark is one turn in the discussion of a finding.
type Remark struct {
	By   string
	Text string
}

// Handling is what we answered to a finding that has no thread.
type Handling struct {
	Action review.Action `json:"action"`
	At     time.Time     `json:"at"`
	Reply  string        `json:"reply,omitempty"`
}

// Dismissal is a maintainer's word that a finding does not apply, wherever it is raised again.
type Dismissal struct {
	ID    string `json:"id"`
	Print string `json:"print"`
}

// Open reports whether it still waits for a fix or a reply.
func (f *Finding) Open() bool { return f.Action == "" && !f.Dismissed }

// Blocks reports whether it holds the approval.
func (f *Finding) Blocks() bool {
	return f.Severity == review.Blocker && !f.Dismissed && f.Action != review.Fixed
}

// needsFix reports whether it is a blocker that a fixer or the author can act on.
func (f *Finding) needsFix() bool { return f.Open() && f.Blocks() && !f.vague }

// contested reports whether it is a blocker that waits for its reviewer's word.
func (f *Finding) contested() bool {
	return f.Blocks() && (f.Action == review.Disputed || f.Action == review.Unclear)
}

// openNit reports whether it is a nit that is neither fixed, disputed nor deferred.
func (f *Finding) openNit() bool {
	return f.Severity == review.Minor && !f.Dismissed && (f.Action == "" || f.Action == review.Unclear)
}

// fingerprint is the same when a finding is raised again.
func (f *Finding) fingerprint() string {
	if f.print == "" {
		f.print = digest(10, append([]string{review.Fingerprint(f.Finding)}, f.suggestion...)...)
	}
	return f.print
}

// found gives the findings that pass a test.
func (d *decider) found(test func(*Finding) bool) []*Finding {
	if !d.gathered {
		d.gatherFindings()
	}
	var some []*Finding
	for _, f := range d.findings {
		if test(f) {
			some = append(some, f)
		}
	}
	return some
}

func every(*Finding) bool { return true }

func (d *decider) gatherFindings() {
	d.gathered, d.findings = true, nil
	for i := range d.pull.Threads {
		if thread := &d.pull.Threads[i]; !thread.Resolved && !thread.Outdated {
			d.gatherThread(thread)
		}
	}
	for _, r := range d.conversation().responses {
		if r.surface != review.OnInline {
			d.gatherBody(r)
		}
	}
	for i := range d.policy.Reviewers {
		r := &d.policy.Reviewers[i]
		for _, sign := range d.checkSigns(r) {
			d.gatherBody(sign)
		}
		d.gatherAnswer(r)
	}
	d.dropRetired()
	d.weighChangeRequests()
	for _, f := range d.findings {
		d.reopenIfHeld(f)
	}
	d.markDismissed()
}

func (d *decider) raise(r *response, body review.Finding, identity ...string) *Finding {
	f := &Finding{
		Finding: body, ID: digest(6, identity...), Title: review.Title(body.Body), URL: r.URL,
		By: r.Author, Reviewer: r.Author.String(), post: r.ID, at: r.when(), thread: r.thread,
	}
	if reviewer := d.reviewerOf(r.Author); reviewer != nil {
		f.Reviewer = reviewer.Name
	} else if !d.anyNamed() {
		f.Reviewer = d.policy.Reviewers[0].Name
	}
	d.findings = append(d.findings, f)
	return f
}

// raises reports whether a response comes from someone whose findings matter.
func (d *decider) raises(r *response) bool {
	return !d.isMereAuthor(r.Author) && d.counts(r.Post, r.surface)
}

// gatherThread finds a thread's one finding: the first comment that counts and asks for something.
func (d *decider) gatherThread(thread *pr.Thread) {
	var f *Finding
	said := d.conversation().byThread[thread]
	for _, c := range thread.Comments {
		if m, ours := d.ours(c.Post); ours && f != nil {
			if f.Action, _ = m.action(); c.Tampered() {
				f.Action = ""
			}
			f.handledAt = c.At
			f.History = append(f.History, Remark{"reviewloop", strings.Replace(c.Body, m.String(), "", 1)})
			continue
		}
		i := slices.IndexFunc(said, func(r *response) bool { return r.ID == c.ID })
		switch {
		case i < 0 || !d.raises(said[i]):
		case f != nil:
			d.discuss(f, said[i])
		default:
			f = d.openThread(said[i])
		}
	}
}

func (d *decider) openThread(r *response) *Finding {
	label := d.read(r).Label
	// Someone who rewrites a reviewer's words cannot make them harmless.
	if r.Tampered() && label != review.Feedback {
		label = review.Ambiguous
	}
	if label != review.Feedback && label != review.Nit && label != review.Ambiguous {
		return nil
	}
	body := review.Finding{Severity: review.Blocker, Path: r.thread.Path, Line: r.thread.Line, Body: r.Body}
	if label == review.Nit {
		body.Severity = review.Minor
	}
	f := d.raise(r, body, "thread", strconv.FormatInt(r.thread.Comments[0].ID, 10))
	f.vague = label == review.Ambiguous
	f.onHead = r.thread.Commit == d.pull.Head || d.raisedOnHead(r)
	f.takeSuggestion(r)
	return f
}

// raisedOnHead reports whether a response came after this head was first put to a reviewer.
func (d *decider) raisedOnHead(r *response) bool {
	for _, turn := range d.head.Turns {
		if !turn.First.At.IsZero() && r.follows(turn.First) {
			return r.commit == "" || r.commit == d.pull.Head
		}
	}
	return false
}

func (f *Finding) takeSuggestion(r *response) {
	f.suggestion, f.suggests = review.Suggestion(r.Body)
	f.suggests = f.suggests && !r.Tampered() && f.thread.Line > 0 && !f.thread.OnOldSide
	f.vague = f.vague && !f.suggests
}

// discuss applies a later comment in a finding's thread.
func (d *decider) discuss(f *Finding, r *response) {
	f.History = append(f.History, Remark{r.Author.String(), r.Body})
	label := d.read(r).Label
	answers := r.Author.Is(f.By) && label != review.Boilerplate && label != review.Unavailable
	switch {
	case r.Author.Is(f.By) && f.contested() && !r.Tampered() && review.Concedes(r.Body):
		f.Action = review.Fixed
	case label == review.Feedback && f.Action != review.Deferred:
		// The suggestion is no longer all that is asked for, unless the reply makes a new one.
		f.Severity, f.Action, f.vague, f.at = review.Blocker, "", false, r.At
		f.onHead = f.onHead || d.raisedOnHead(r)
		f.takeSuggestion(r)
	case answers && label == review.Approval && !r.Tampered() && (f.contested() || f.vague):
		f.Action = review.Fixed
	case answers && (f.Action == review.Unclear || f.contested()):
		// Whatever is no withdrawal holds to it.
		f.Action, f.at, f.onHead = "", r.At, f.onHead || d.raisedOnHead(r)
	}
}

// gatherBody finds the findings that live in a comment, a review's body or a check.
func (d *decider) gatherBody(r *response) {
	stands := r.formal == pr.ChangesRequested
	current := d.bodyOnHead(r)
	carried := !current && d.isLeftover(r.ID)
	if r.Body == "" || r.Minimized || (!current && !carried) || !d.raises(r) {
		return
	}
	reviewer := d.reviewerOf(r.Author)
	if (d.anyNamed() && reviewer == nil && !stands) || (current && !stands && d.namesOther(r)) {
		return
	}
	for _, body := range d.bodyFindings(r, reviewer != nil && reviewer.Preset != nil) {
		f := d.raise(r, body, string(r.surface), strconv.FormatInt(r.ID, 10), review.Fingerprint(body))
		if _, left := d.head.Leftover[f.ID]; carried && !left {
			d.findings = d.findings[:len(d.findings)-1]
			continue
		}
		f.onHead = current
		d.recallHandling(f)
	}
}

func (d *decider) bodyFindings(r *response, preset bool) []review.Finding {
	reading := d.read(r)
	switch {
	case r.formal == pr.Approved && !preset:
		// A person's formal approval is not taken back by its own prose.
		return slices.DeleteFunc(slices.Clone(reading.Findings), func(f review.Finding) bool { return f.Severity == review.Blocker })
	case r.formal == pr.ChangesRequested && len(reading.Findings) == 0 && len(d.conversation().openers[r.ID]) == 0:
		return []review.Finding{{Severity: review.Blocker, Body: r.Body}}
	}
	return reading.Findings
}

// bodyOnHead reports whether a post without a thread can be about this head.
func (d *decider) bodyOnHead(r *response) bool {
	if r.surface == review.OnReview {
		late := *r
		late.commit = ""
		return r.commit == d.pull.Head || (r.formal == pr.ChangesRequested && d.raisedOnHead(&late))
	}
	if d.reviewerOf(r.Author) != nil {
		return d.raisedOnHead(r) || (d.pull.Head.NamedBy(d.read(r).Commit))
	}
	// Mending a typo does not raise an old remark again.
	first := *r
	first.EditedAt = never
	return d.raisedOnHead(&first)
}

func (d *decider) isLeftover(post int64) bool {
	for _, id := range d.head.Leftover {
		if id == post {
			return true
		}
	}
	return false
}

func (d *decider) recallHandling(f *Finding) {
	if h, ok := d.head.Answered[f.ID]; ok {
		f.Action, f.handledAt = h.Action, h.At
		f.History = []Remark{{"reviewloop", h.Reply}}
	}
}

// dropRetired removes the findings that their own author has since approved.
func (d *decider) dropRetired() {
	approvals := map[pr.Account][]*response{}
	d.findings = slices.DeleteFunc(d.findings, func(f *Finding) bool {
		if _, ok := approvals[f.By]; !ok {
			approvals[f.By] = d.approvalsBy(f.By)
		}
		return slices.ContainsFunc(approvals[f.By], func(r *response) bool {
			// Only a preset's verdict moves with an edit: a typo mended in an old "LGTM" retires nothing.
			after := r.At.After(f.at) || (d.read(r).Verdict && r.when().After(f.at))
			after = after || (r.At.Equal(f.at) && f.thread == nil && r.surface == review.OnComment && r.ID > f.post)
			return after && (r.ID != f.post || f.thread != nil) && !d.predates(r, f) && d.covers(r, f)
		})
	})
}

// covers reports whether an approval speaks of a finding. A bot's verdict may be on what is new
// only; or it may be one more trace of the very review that raised the finding, such as an edited summary.
func (d *decider) covers(approval *response, f *Finding) bool {
	reviewer := d.reviewerOf(f.By)
	switch {
	case approval.formal == pr.Approved || reviewer == nil || reviewer.Preset == nil:
		return true
	case review.OnlyNew(approval.Body):
		return f.contested()
	case f.thread != nil && ((approval.ID > 0 && approval.At.After(f.at)) || (!f.onHead && !f.thread.Commit.NamedBy(d.read(approval).Commit))):
		return true
	}
	between := func(at time.Time) bool { return !at.Before(f.at) && !at.After(approval.when()) }
	return (f.thread == nil && !f.onHead) ||
		slices.ContainsFunc(d.conversation().triggers, func(p pr.Post) bool { return between(p.At) && d.trusts(p) }) ||
		slices.ContainsFunc(d.pull.Events, func(e pr.Event) bool { return e.Kind == pr.ReviewRequested && between(e.At) })
}

// predates reports whether an approval, although it came after a finding, is of code from before it.
func (d *decider) predates(approval *response, f *Finding) bool {
	if !d.namesOther(approval) {
		return false
	} else if f.onHead || f.thread == nil {
		return f.onHead
	}
	named := cmp.Or(d.read(approval).Commit, string(approval.commit))
	place := func(commit string) int {
		return slices.IndexFunc(d.state.Log, func(c Change) bool { return strings.HasPrefix(commit, c.Head) })
	}
	if place(named) < 0 {
		// A person may have approved a head that no tick saw.
		return approval.formal != pr.Approved && !f.thread.Commit.NamedBy(named)
	}
	return place(named) < place(string(f.thread.Commit))
}

func (d *decider) approvalsBy(who pr.Account) []*response {
	if who.Login == "" {
		return nil
	}
	said := d.conversation().byAuthor[who]
	if reviewer := d.reviewerOf(who); reviewer != nil {
		said = slices.Concat(said, d.checkSigns(reviewer))
	}
	return slices.DeleteFunc(slices.Clone(said), func(r *response) bool { return !d.approves(r) })
}

// weighChangeRequests makes blockers of everything in a change request that asks for nothing weightier.
func (d *decider) weighChangeRequests() {
	for _, request := range d.changeRequests() {
		own := d.found(func(f *Finding) bool { return f.By.Is(request.Author) && f.at.Equal(request.At) })
		weighty := slices.ContainsFunc(own, func(f *Finding) bool { return f.Severity == review.Blocker && !f.vague })
		for _, f := range own {
			if f.vague = false; !weighty && f.Action != review.Deferred {
				f.Severity = review.Blocker
			}
		}
	}
}

// changeRequests gives each counting account's change request, if that is still its latest formal opinion.
func (d *decider) changeRequests() []pr.Review {
	return slices.DeleteFunc(d.opinions(), func(r pr.Review) bool {
		return r.State != pr.ChangesRequested || !d.counts(r.Post, review.OnReview)
	})
}

// opinions gives each account's latest review that is more than a comment.
func (d *decider) opinions() []pr.Review {
	var latest []pr.Review
	for _, r := range d.pull.Reviews {
		if r.State == pr.Commented {
			continue
		}
		i := slices.IndexFunc(latest, func(old pr.Review) bool { return old.Author == r.Author })
		if i < 0 {
			latest = append(latest, r)
		} else if !r.At.Before(latest[i].At) {
			latest[i] = r
		}
	}
	return latest
}

// reopenIfHeld gives a contested finding back to the fixer when its reviewer insists outside the thread.
func (d *decider) reopenIfHeld(f *Finding) {
	if !f.contested() {
		return
	}
	for _, r := range d.conversation().byAuthor[f.By] {
		if r.surface == review.OnInline || !r.At.After(f.handledAt) {
			continue
		}
		insists := f.onHead && d.read(r).Label == review.Feedback && !d.read(r).Verdict
		if r.formal == pr.ChangesRequested || insists {
			f.Action, f.onHead = "", true
			f.History = append(f.History, Remark{r.Author.String(), r.Body})
		}
	}
}

func (d *decider) markDismissed() {
	for _, dismissal := range d.state.Dismissals {
		i := slices.IndexFunc(d.findings, func(f *Finding) bool { return f.ID == dismissal.ID })
		for _, f := range d.findings {
			again := f.fingerprint() == dismissal.Print || (i >= 0 && review.Same(d.findings[i].Finding, f.Finding))
			f.Dismissed = f.Dismissed || f.ID == dismissal.ID || again
		}
	}
}
