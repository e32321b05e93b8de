package loop

import (
	"slices"
	"strconv"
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

	// claims holds everyone who has asked for it, and when they last did.
	claims     map[pr.Account]time.Time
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
		claims: map[pr.Account]time.Time{r.Author: r.when()},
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

// raisedOnHead reports whether a response came after this head was first put to a reviewer.
func (d *decider) raisedOnHead(r *response) bool {
	for _, turn := range d.head.Turns {
		if !turn.First.At.IsZero() && r.follows(turn.First) {
			return r.commit == "" || r.commit == d.pull.Head
		}
	}
	return false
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
