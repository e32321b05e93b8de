package loop

import (
	"slices"
	"strconv"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Envelope is one request in the review-wait/v1 format.
type Envelope struct {
	Protocol         string `json:"protocol"`
	Repository       string `json:"repository"`
	PullRequest      int    `json:"pull_request"`
	HeadSHA          pr.SHA `json:"head_sha"`
	TriggerID        string `json:"trigger_id"`
	TriggerPrefix    string `json:"trigger_prefix"`
	TriggerCreatedAt string `json:"trigger_created_at"`
	ConfirmedAt      string `json:"confirmed_at"`
	StartedAt        string `json:"started_at"`
	StartedUnix      int64  `json:"started_unix_seconds"`
	DeadlineAt       string `json:"deadline_at"`
	DeadlineUnix     int64  `json:"deadline_unix_seconds"`
	TimeoutSeconds   int64  `json:"effective_timeout_seconds"`
	PollPlan         []int  `json:"poll_plan"`
}

// Classification is one request's window in the review-classification/v1 format, without bodies.
type Classification struct {
	Protocol     string `json:"protocol"`
	RequestState string `json:"request_state"`
	Decision     string `json:"decision"`
	Counts       Counts `json:"response_counts"`
	Formal       struct {
		Decision string `json:"decision"`
	} `json:"formal"`
}

// Counts is the responses in a window, by surface.
type Counts struct {
	Top     int `json:"top_level"`
	Reviews int `json:"formal_reviews"`
	Inline  int `json:"inline_comments"`
}

func (c *Counts) add(on review.Surface) {
	switch on {
	case review.OnComment:
		c.Top++
	case review.OnReview:
		c.Reviews++
	case review.OnInline:
		c.Inline++
	}
}

func (d *decider) evidence() Evidence {
	e := Evidence{Round: d.state.Rounds}
	if d.facts.TooLarge == "" {
		e.CI = *d.ci()
	}
	if d.readable && d.state.Broken == nil {
		for _, s := range d.reviewers() {
			e.Reviewers = append(e.Reviewers, d.standing(s))
			e.Pass = max(e.Pass, s.turn.Passes)
		}
		for _, f := range d.found(every) {
			e.Findings = append(e.Findings, *f)
		}
		d.listResponses(&e)
		if misses := d.head.Misses; len(misses) > 0 {
			last := misses[len(misses)-1]
			d.note("The last attempt of the `" + string(last.Method) + "` fixer failed because " + Quoted(last.Reason) + ".")
		}
		if t := d.state.Task; t != nil && t.Work == nil {
			brief := d.brief(t)
			e.Brief = &brief
		}
	}
	e.Notes = d.notes
	return e
}

func (d *decider) standing(s *seat) Standing {
	standing := Standing{Name: s.Name, Stance: s.stance, Passes: s.turn.Passes}
	if s.basis != nil {
		standing.Evidence.URL = s.basis.URL
		if s.basis.Author.Login != "" {
			standing.Evidence.Name = s.basis.Author.String()
		}
	}
	if r := s.turn.Request; r != nil {
		standing.Envelope = &Envelope{
			Protocol: "review-wait/v1", Repository: d.pull.Repository.Name, PullRequest: d.pull.Number, HeadSHA: d.head.SHA,
			TriggerID: r.URL, TriggerPrefix: s.Command, TriggerCreatedAt: stamp(r.At), ConfirmedAt: stamp(r.ConfirmedAt),
			StartedAt: stamp(r.At), StartedUnix: r.At.Unix(),
			DeadlineAt: "unix:" + strconv.FormatInt(r.Deadline.Unix(), 10), DeadlineUnix: r.Deadline.Unix(),
			TimeoutSeconds: r.Deadline.Unix() - r.At.Unix(), PollPlan: pollPlan,
		}
		standing.Classification = d.classify(s)
	}
	return standing
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// inWindow reports whether a response that counts lies in a reviewer's window and is not another reviewer's.
func (d *decider) inWindow(s *seat, r *response) bool {
	request := s.turn.Request
	if request == nil || !r.follows(request.Mark) || r.when().After(request.Deadline) {
		return false
	}
	owner := d.reviewerOf(r.Author)
	return (owner == nil || owner.Name == s.Name) && d.counts(r.Post, r.surface)
}

func (d *decider) classify(s *seat) *Classification {
	c := &Classification{Protocol: "review-classification/v1", RequestState: "active"}
	var objects, approves, approvesOther bool
	standing := d.changeRequests()
	for _, r := range d.conversation().responses {
		if !d.inWindow(s, r) {
			continue
		}
		c.Counts.add(r.surface)
		if r.formal == pr.Approved && d.mayApprove(r.Author) {
			approves, approvesOther = approves || r.commit == d.pull.Head, approvesOther || r.commit != d.pull.Head
		}
		objects = objects || (r.surface == review.OnReview && slices.ContainsFunc(standing, func(cr pr.Review) bool { return cr.ID == r.ID }))
	}
	switch {
	case objects:
		c.Decision, c.Formal.Decision = "changes_requested", "changes_requested"
	case approves:
		c.Decision, c.Formal.Decision = "approved", "approved"
	case approvesOther:
		c.Decision, c.Formal.Decision = "pending", "ambiguous"
	case c.Counts != Counts{} || (s.Route == ByChannel && s.basis != nil):
		c.Decision, c.Formal.Decision = "responded", "none"
	default:
		c.Decision, c.Formal.Decision = "pending", "none"
	}
	return c
}

// listResponses gives what was said since this head was first asked about, and the triggers and commands that had no effect.
func (d *decider) listResponses(e *Evidence) {
	var from time.Time
	for _, s := range d.reviewers() {
		from = sooner(from, s.turn.First.At)
	}
	for _, r := range d.conversation().responses {
		basis := slices.ContainsFunc(d.reviewers(), func(s *seat) bool { return s.basis == r })
		if !basis && (from.IsZero() || r.when().Before(from)) {
			continue
		}
		listed := Response{By: r.Author, At: r.when(), URL: r.URL, Surface: r.surface, Formal: r.formal, Ignored: d.whyIgnored(r, basis)}
		if listed.Ignored == "" && r.Body != "" {
			listed.Label = d.read(r).Label
		}
		if slices.ContainsFunc(d.reviewers(), func(s *seat) bool { return d.inWindow(s, r) }) {
			e.Counts.add(r.surface)
		}
		e.Responses = append(e.Responses, listed)
	}
	for _, c := range d.pull.Comments {
		if c.At.Before(d.head.Since) {
			continue
		}
		listed := Response{By: c.Author, At: c.At, URL: c.URL, Surface: review.OnComment}
		if d.isTrigger(c.Body) && !d.trusts(c.Post) {
			listed.Ignored = "a request from someone without write access, or edited by another"
		} else if opensWith(c.Body, commandWord) && (c.Tampered() || !d.canWrite(c.Author, c.WrittenAt())) {
			listed.Ignored = "a command from someone without write access, or edited by another"
		}
		if listed.Ignored != "" {
			e.Responses = append(e.Responses, listed)
		}
	}
}

func (d *decider) whyIgnored(r *response, basis bool) string {
	switch {
	case basis:
	case !d.counts(r.Post, r.surface) && r.Author.App:
		return "a comment by an app that is not a named reviewer"
	case !d.counts(r.Post, r.surface):
		return "no write access"
	case d.isMereAuthor(r.Author):
		return "the author's own words"
	case r.Tampered() && d.read(r).Label == review.Approval && r.formal != pr.Approved:
		return "edited by someone else"
	case !d.approves(r):
	case d.namesOther(r):
		return "approves another commit"
	case !d.mayApprove(r.Author):
		return "not a reviewer who can approve"
	case !d.firm(r) && !slices.ContainsFunc(d.reviewers(), func(s *seat) bool { return d.inWindow(s, r) }):
		return "approval words outside the window"
	}
	return ""
}
