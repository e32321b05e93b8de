package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// FollowUpMarker opens the body of a pull request's follow-up issue.
func FollowUpMarker(number int) Marker { return Marker{KindFollowUp, strconv.Itoa(number)} }

// settleNits deals with the nits that no fixer took, once nothing else holds the approval.
func (d *decider) settleNits() *ruling {
	nits := d.found((*Finding).openNit)
	switch {
	case len(nits) == 0:
		return d.holds("None is open.")
	case d.policy.Nits == AskNits && d.head.Accepted == "":
		return d.stop(AwaitingDecision, "Fix the %s on %s, or comment `/reviewloop accept-concerns`.", words.Count(len(nits), "nit"), d.short())
	case d.policy.Nits == AskNits:
		accepted := Entry{Verb: "accepted", Subject: Link{Name: words.Count(len(nits), "nit") + " on " + d.pull.Head.Short()}, By: d.head.Accepted}
		if !slices.Contains(d.state.Receipt, accepted) {
			d.record(accepted)
		}
		return d.holds(code(d.head.Accepted) + " accepted them.")
	}
	if wait := d.awaitTask(); wait != nil {
		return wait
	}
	t := d.newTask(CauseReview, Defer, nits, nil)
	for i := range t.Items {
		t.Items[i].Action = review.Deferred
	}
	t.Work = new(Work)
	d.begin(t)
	return d.reconsider()
}

// fileDeferred puts a round's deferred nits into the pull request's one follow-up issue.
func (d *decider) fileDeferred(v *ruling, t *Task) *ruling {
	items := slices.DeleteFunc(slices.Clone(t.Items), func(i Item) bool { return i.Action != review.Deferred })
	key := "file-" + t.Key
	if len(items) == 0 || slices.Contains(d.state.Said, key) {
		return nil
	}
	issue := d.facts.FollowUp
	if issue == nil {
		return d.need(Need{Topic: NeedFollowUp})
	}
	m := Message{Marker: FollowUpMarker(d.pull.Number), Text: fmt.Sprintf("These nits were deferred in the review of #%d.", d.pull.Number)}
	for _, item := range items {
		if marker := (Marker{KindNit, item.ID}); !strings.Contains(issue.Body, marker.String()) {
			m.Quotes = append(m.Quotes, d.nitEntry(marker, item))
		}
	}
	if len(m.Quotes) > 0 {
		return d.deliver(v, "the follow-up issue", FileNits{ID(key), *issue, fmt.Sprintf("Follow-up: nits deferred in #%d", d.pull.Number), m})
	}
	d.state.FollowUp = &Link{"#" + strconv.Itoa(issue.Number), issue.URL}
	d.said(key)
	return nil
}

func (d *decider) nitEntry(marker Marker, item Item) Quote {
	f := &Finding{Finding: review.Finding{Body: item.Title}, ID: item.ID, URL: item.URL}
	if still := d.found(func(f *Finding) bool { return f.ID == item.ID }); len(still) > 0 {
		f = still[0]
	} else if thread := d.threadOf(item); thread != nil {
		f.Path, f.Body, f.URL = thread.Path, thread.Comments[0].Body, thread.Comments[0].URL
	}
	owner := code(cmp.Or(f.Owner, d.pull.Author.String()))
	next := "fix it in a later pull request, or say here why not"
	if f.NextAction != "" {
		next = Quoted(f.NextAction)
	}
	return Quote{Marker: marker, Heading: fmt.Sprintf("%s. Owner: %s. Next action: %s", f.heading(), owner, next), URL: f.URL, Text: f.Body}
}
