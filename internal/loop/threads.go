package loop

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// gatherThread finds a thread's one finding: the first comment that counts and asks for something.
func (d *decider) gatherThread(thread *pr.Thread) {
	var f *Finding
	said := d.conversation().byThread[thread]
	for _, c := range thread.Comments {
		if m, ours := d.ours(c.Post); ours && f != nil {
			if f.Action, _ = m.action(); c.Tampered() {
				f.Action = ""
			} else if f.Action == review.Fixed && d.rewrittenSince(c.At) {
				f.Action, f.vague = "", true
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

func (f *Finding) takeSuggestion(r *response) {
	f.suggestion, f.suggests = review.Suggestion(r.Body)
	f.suggests = f.suggests && !r.Tampered() && f.thread.Line > 0 && !f.thread.OnOldSide
	f.vague = f.vague && !f.suggests
}

// discuss applies a later comment in a finding's thread.
func (d *decider) discuss(f *Finding, r *response) {
	f.History = append(f.History, Remark{r.Author.String(), r.Body})
	reading := d.read(r)
	_, claimant := f.claims[r.Author]
	answers := claimant && reading.Label != review.Boilerplate && reading.Label != review.Unavailable
	withdraws := (reading.Label == review.Approval && (f.contested() || f.vague)) || (f.contested() && review.Concedes(r.Body))
	switch {
	case claimant && withdraws && !r.Tampered():
		if delete(f.claims, r.Author); len(f.claims) == 0 {
			f.Action = review.Fixed
		}
	case reading.Label == review.Feedback:
		d.reopen(f, r)
		// The suggestion is no longer all that is asked for, unless the reply makes a new one.
		f.Severity, f.vague = review.Blocker, false
		f.takeSuggestion(r)
	case answers && (f.Action == review.Unclear || f.contested()):
		// Whatever is no withdrawal holds to it.
		d.reopen(f, r)
	case answers && f.Action == review.Fixed && reading.Label == review.Ambiguous && !reading.Harmless:
		d.reopen(f, r)
		f.vague = true
	}
}

func (d *decider) reopen(f *Finding, r *response) {
	if f.Action == review.Fixed || f.Action == review.Deferred {
		clear(f.claims)
	}
	f.Action, f.at, f.claims[r.Author] = "", r.At, r.At
	f.onHead = f.onHead || d.raisedOnHead(r)
}

// rewrittenSince reports whether the branch has been force-pushed, which may have dropped a fix made before.
func (d *decider) rewrittenSince(t time.Time) bool {
	return slices.ContainsFunc(d.pull.Events, func(e pr.Event) bool { return e.Kind == pr.ForcePushed && e.At.After(t) })
}
