package loop

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// checkSigns gives what a reviewer says through the newest of each of its own checks, as responses that name this head.
func (d *decider) checkSigns(r *Reviewer) []*response {
	if r.Preset == nil || len(r.Logins) == 0 {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(d.pull.Checks), func(c pr.Check) bool { return !r.Preset.OwnsCheck(c.Name) })
	var signs []*response
	for _, check := range newestChecks(own, nil) {
		reading, ok := r.Preset.ReadCheck(check)
		if !ok {
			continue
		}
		post := pr.Post{ID: -check.ID /* Unlike any post's. */, URL: check.URL, Author: check.By, Body: check.Title + check.Text, At: later(check.StartedAt, check.CompletedAt)}
		if post.At.IsZero() {
			post.At = d.head.SeenAt
		}
		if !d.speaksFor(r, check.By) {
			if !reading.Working {
				continue
			}
			post.Author = pr.ParseAccount(r.Logins[0])
		}
		signs = append(signs, &response{Post: post, surface: review.OnReview, commit: d.pull.Head, check: true, reading: &reading})
	}
	return signs
}

// reactionSigns gives what a reviewer says by reacting to the pull request or to the trigger. A reaction names no commit.
func (d *decider) reactionSigns(s *seat) []*response {
	if s.Preset == nil {
		return nil
	}
	reactions, url := d.pull.Reactions, d.pull.URL
	if request := s.turn.Request; request != nil && request.Comment != 0 {
		if trigger := d.comment(request.Comment); trigger != nil {
			reactions, url = slices.Concat(reactions, trigger.Reactions), trigger.URL
		}
	}
	var signs []*response
	for _, reaction := range reactions {
		if reading := s.Preset.ReadReaction(reaction.Emoji); d.speaksFor(s.Reviewer, reaction.By) && (reading.Working || reading.Label == review.Approval) {
			reading.Verdict = false
			signs = append(signs, &response{Post: pr.Post{URL: url, Author: reaction.By, At: reaction.At}, surface: review.OnReview, reaction: true, reading: &reading})
		}
	}
	return signs
}

// appeared reports whether a named reviewer has left any trace on the pull request.
func (d *decider) appeared(s *seat) bool {
	if s.Route == ByChannel || !s.named() || s.answersAsActor() || (s.human() && s.Route == ByReviewRequest) {
		return true
	}
	return len(d.checkSigns(s.Reviewer)) > 0 ||
		slices.ContainsFunc(d.participants(), func(who pr.Account) bool { return d.speaksFor(s.Reviewer, who) })
}

// participants lists everyone who has written or reacted.
func (d *decider) participants() []pr.Account {
	var all []pr.Account
	reactions := slices.Clone(d.pull.Reactions)
	for _, c := range d.pull.Comments {
		all, reactions = append(all, c.Author), append(reactions, c.Reactions...)
	}
	for _, r := range d.pull.Reviews {
		all = append(all, r.Author)
	}
	for _, r := range reactions {
		all = append(all, r.By)
	}
	return distinct(all)
}

// strangers names the participants other than us, apps first: one of them may be the reviewer under another spelling.
func (d *decider) strangers() string {
	var apps, people []string
	for _, who := range d.participants() {
		switch {
		case who.Is(d.pull.Viewer) || who.Is(d.actor()):
		case who.App:
			apps = append(apps, code(who.String()))
		default:
			people = append(people, code(who.String()))
		}
	}
	all := slices.Concat(apps, people)
	if len(all) == 0 {
		return "nobody else did"
	}
	return "those who did are " + strings.Join(all[:min(len(all), 10)], ", ")
}
