package replay

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"reviewloop/internal/change"
	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/verdict"
)

// Bot is what one review bot did on all the pull requests.
type Bot struct {
	Name string `json:"name"`
	// Pulls counts those on which it answered.
	Pulls    int `json:"pull_requests"`
	Findings int `json:"findings"`
	Blockers int `json:"blockers"`
	// Changed counts the findings whose lines or file the pull request changed afterwards, and Open those that nothing closed.
	Changed int `json:"changed"`
	Open    int `json:"open"`
	// AnswerSeconds is the median time from a push or a request to its first answer. It is nil if none could be timed.
	AnswerSeconds *int `json:"answer_seconds"`

	waits []time.Duration
}

type botTally map[string]*Bot

func (b botTally) add(ev *evaluation) {
	answers := map[*evidence.Author][]*evidence.Event{}
	for _, e := range ev.record.Events {
		if e.Ignored == "" && e.By.IsBot() && (isAnswer(e) || e.Kind == evidence.Raise) {
			answers[e.By] = append(answers[e.By], e)
		}
	}
	// A bot may have several accounts.
	byName := map[string][]*evidence.Event{}
	for by, said := range answers {
		byName[nameOf(by)] = append(byName[nameOf(by)], said...)
	}
	for name, said := range byName {
		if b[name] == nil {
			b[name] = &Bot{Name: name}
		}
		b[name].Pulls++
		b[name].waits = append(b[name].waits, ev.waits(name, said)...)
	}
	for _, f := range ev.verdict.Findings {
		if bot := b[nameOf(f.Raised.By)]; bot != nil && f.Raised.By.IsBot() && !f.IsHold() {
			bot.Findings++
			bot.Blockers += oneIf(f.Severity == review.Blocker)
			bot.Changed += oneIf(ev.changed[f.Raised] == change.Differs)
			bot.Open += oneIf(f.Open())
		}
	}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// list returns the bots, the one with most findings first.
func (b botTally) list() []Bot {
	bots := []Bot{}
	for _, bot := range b {
		if slices.Sort(bot.waits); len(bot.waits) > 0 {
			n := len(bot.waits)
			bot.AnswerSeconds = new(int((bot.waits[(n-1)/2] + bot.waits[n/2]).Seconds() / 2))
		}
		bots = append(bots, *bot)
	}
	slices.SortFunc(bots, func(a, b Bot) int { return cmp.Or(cmp.Compare(b.Findings, a.Findings), cmp.Compare(a.Name, b.Name)) })
	return bots
}

// waits returns the time from each push or request that a bot answered to its first answer.
func (ev *evaluation) waits(name string, answers []*evidence.Event) []time.Duration {
	cues := append(ev.pushes(), ev.atEnd.LastEvent(pr.ReadyForReview))
	for _, e := range ev.record.Of(evidence.Request) {
		if e.Source.Medium != "" && slices.Contains(e.Asks, name) {
			cues = append(cues, e.At.At)
		}
	}
	first := map[time.Time]time.Duration{}
	for _, e := range answers {
		var cue time.Time
		for _, at := range cues {
			if !at.After(e.At.At) {
				cue = pr.Later(cue, at)
			}
		}
		if wait, timed := first[cue]; !cue.IsZero() && !e.Source.IsReply && (!timed || e.At.At.Sub(cue) < wait) {
			first[cue] = e.At.At.Sub(cue)
		}
	}
	return slices.Collect(maps.Values(first))
}

// pushes returns when each head came, in order: the opening, each force-push, and the first check of each later commit.
func (ev *evaluation) pushes() []time.Time {
	pull := ev.atEnd
	times := []time.Time{pull.CreatedAt}
	var forced []pr.SHA
	for _, e := range pull.Events {
		if e.Kind == pr.ForcePushed {
			times, forced = append(times, e.At), append(forced, e.After)
		}
	}
	opening := len(forced) == 0 && len(pull.Commits) == pull.CommitCount
	for _, c := range pull.Commits {
		switch checked := !c.CheckedAt.IsZero(); {
		case slices.Contains(forced, c.SHA):
		case opening && !c.CommittedAt.After(pull.CreatedAt):
			// It was there when the pull request was opened.
		case checked:
			times = append(times, pr.Later(c.CheckedAt, pull.CreatedAt))
		case c.SHA == pull.Head:
			times = append(times, pr.Later(c.CommittedAt, pull.CreatedAt))
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return slices.CompactFunc(times, time.Time.Equal)
}

// Cost estimates what the settings would have spent on the same pushes and posts.
type Cost struct {
	Reviews int `json:"reviews"`
	// RunnerMinutes counts the jobs, each of which is billed as a minute.
	RunnerMinutes int `json:"runner_minutes"`
}

func (c *Cost) add(ev *evaluation) {
	pushes, ready := ev.pushes(), ev.atEnd.LastEvent(pr.ReadyForReview)
	heads := 0
	for i, at := range pushes {
		// A head is reviewed unless it was replaced within settle-time, or while the pull request was a draft.
		replaced := i+1 < len(pushes) && (pushes[i+1].Before(at.Add(ev.policy.SettleTime)) || !pushes[i+1].After(ready))
		heads += oneIf(!replaced && !ev.atEnd.Draft)
	}
	reviews := min(heads, ev.policy.MaxReviews)*len(ev.policy.Reviewers) + oneIf(ev.verdict.Quorum && !ev.verdict.Blocked())*len(ev.record.Panel.Groups)
	written := 0
	for _, c := range ev.atEnd.Comments {
		written += oneIf(!c.Author.Is(ev.atEnd.Viewer))
	}
	for _, r := range ev.atEnd.Reviews {
		written += oneIf(!r.Author.Is(ev.atEnd.Viewer))
	}
	// A tick follows each run of CI, each post or answer to a request, and the end.
	c.Reviews += reviews
	c.RunnerMinutes += len(pushes)*max(1, ciRuns(ev.verdict)) + max(written, reviews) + 1
}

// ciRuns counts the workflow runs and the outside services that reported on the last head.
func ciRuns(v *verdict.Verdict) int {
	type reporter struct {
		run int64
		app pr.Account
	}
	reporters := map[reporter]bool{}
	for _, check := range v.CI.Checks {
		if check.Run != 0 {
			reporters[reporter{run: check.Run}] = true
		} else if check.State != verdict.Missing {
			reporters[reporter{app: check.By}] = true
		}
	}
	return len(reporters)
}
