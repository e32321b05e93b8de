package loop

import (
	"cmp"
	"maps"
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
	"reviewloop/internal/words"
)

// This file keeps what ticks saw and GitHub forgets, and hands it to the verdict.

// recallBlockers adds the remembered blockers to the record. A reviewer outside GitHub lists all that
// is still open in each answer, so its answer on this head replaces those that it raised before.
// A bot's summary speaks for itself, unless the bot has overwritten it with less than a review of the whole head.
func (a *advancer) recallBlockers() {
	seen := &a.state.Seen
	seen.Blockers = where(seen.Blockers, func(old evidence.Remembered) bool {
		if old.Summary != 0 {
			return slices.ContainsFunc(a.record.Events, func(e *evidence.Event) bool {
				return e.At.Comment == old.Summary && e.Kind.IsStatement() && !a.reviewsWholeHead(e)
			})
		}
		return !slices.ContainsFunc(a.record.Events, func(e *evidence.Event) bool {
			return e.Source.Medium == evidence.InChannel && e.Commits.Are(a.pull.Head) && slices.Contains(e.By.Reviewers, old.Reviewer)
		})
	})
	a.record = a.record.Remembering(seen.Blockers)
}

func (a *advancer) reviewsWholeHead(statement *evidence.Event) bool {
	said := statement.Reading
	isReview := slices.Contains([]evidence.Kind{evidence.Approve, evidence.Object, evidence.Nitpick}, statement.Kind)
	return isReview && statement.Commits.Are(a.pull.Head) && !said.OnlyNew && said.From == "" && !said.Cursory
}

// memory is all that the verdict learns from the state.
func (a *advancer) memory() verdict.Memory {
	h, seen := a.head, a.state.Seen
	m := verdict.Memory{
		VoidUntil: h.VoidUntil, NotBefore: h.NotBefore, FirstSeen: h.SeenAt, Queued: h.Queued, LeftRunning: h.LeftRunning, PreviousHead: h.Previous,
		Paused: a.state.PausedBy != "", Conflict: h.Conflict,
		Untouched: maps.Clone(seen.Untouched), SeenResolved: seen.Resolved, SeenUnresolved: seen.Unresolved, InlineCounts: seen.InlineCounts,
		SeenOpen: seen.Open, SeenLate: seen.Late, AskedOn: seen.AskedOn, DismissedReplies: seen.DismissedReplies, Breach: seen.Breach,
		Requests: map[string]verdict.Request{}, ChannelFingerprints: map[string]string{},
	}
	for id := range h.Leftover {
		put(&m.Untouched, id, h.SHA)
	}
	for name, asked := range h.Reviews {
		if r := asked.Request; r != nil {
			m.Requests[name] = verdict.Request{Position: r.Position, Deadline: r.Deadline, Unasked: r.Unasked, Clarifying: asked.Asked[state.Clarify] > 0}
		}
	}
	for _, d := range a.state.Dismissals {
		m.ChannelFingerprints[d.ID] = d.Fingerprint
	}
	return m
}

// noteRunningChecks remembers the reviewers' unfinished checks. GitHub does not date a queued one, and we read only the head's.
func (a *advancer) noteRunningChecks() {
	h, queued := a.head, a.head.Queued
	h.Queued, h.Running = nil, nil
	for _, sign := range where(a.record.Signs, func(sign evidence.Sign) bool { return sign.Medium == evidence.InCheck }) {
		for _, name := range sign.By.Reviewers {
			if sign.At.At.IsZero() {
				put(&h.Queued, name, pr.Sooner(queued[name], a.now))
			}
			put(&h.Running, name, pr.Later(h.Running[name], cmp.Or(sign.At.At, h.Queued[name])))
		}
	}
}

// noteFindings remembers what GitHub will forget of findings and their threads.
func (a *advancer) noteFindings() {
	seen := &a.state.Seen
	for _, key := range a.verdict.PlanAnswers {
		seen.PlanAnswers = including(seen.PlanAnswers, key, keptFindings)
	}
	for _, key := range a.record.BesideObjections {
		seen.BesideObjections = including(seen.BesideObjections, key, keptFindings)
	}
	resolved := map[string]bool{}
	for _, key := range seen.Resolved {
		resolved[key] = true
	}
	inline, approving := a.pull.InlineCounts(), map[int64]bool{}
	for _, e := range a.record.Of(evidence.Approve) {
		approving[e.Source.SubmittedIn] = !e.Formal
	}
	for _, f := range slices.Concat(a.verdict.Findings, a.verdict.MereAnswers) {
		t := f.Thread()
		if t == nil {
			continue
		}
		if key := verdict.ThreadKey(t); t.Resolved && !resolved[key] && len(seen.Resolved) < keptThreads {
			seen.Resolved, resolved[key] = append(seen.Resolved, key), true
		} else if f.Unresolved {
			seen.Unresolved = including(seen.Unresolved, key, keptFindings)
		}
		if f.IsLaterObjection() && !t.Resolved {
			seen.Open = including(seen.Open, f.RevisionKey(), keptFindings)
		} else if f.IsLaterObjection() && f.Open() {
			seen.Late = including(seen.Late, f.RevisionKey(), keptFindings)
		}
		if id := f.Raised.Source.SubmittedIn; id != 0 && f.Severity == review.Blocker && (f.Raised.By.Preset != nil || approving[id]) {
			put(&seen.InlineCounts, id, max(seen.InlineCounts[id], inline[id]))
		}
	}
}

// noteBlockers remembers the blockers that no post shows, or that a bot may overwrite. Closed ones can open again, and go only to make room.
func (a *advancer) noteBlockers(v *verdict.Verdict) {
	seen := &a.state.Seen
	for _, f := range v.Findings {
		inSummary := f.Raised.By.Preset != nil && f.Raised.At.Comment != 0 && (!f.IsHold() || f.By.App)
		if f.Severity != review.Blocker || (f.Raised.Source.Medium == evidence.InPost && !inSummary) {
			continue
		}
		if known := slices.IndexFunc(seen.Blockers, func(b evidence.Remembered) bool { return b.ID == f.ID }); known >= 0 {
			if inSummary {
				// It may have been raised again, on a later commit.
				seen.Blockers[known] = a.toRemember(f, inSummary)
			}
			continue
		}
		if len(seen.Blockers) >= MaxTaskFindings && f.Open() {
			seen.Blockers = where(seen.Blockers, func(old evidence.Remembered) bool {
				return !v.Any(func(f *verdict.Finding) bool { return f.ID == old.ID && !f.Open() })
			})
		}
		if len(seen.Blockers) < MaxTaskFindings {
			seen.Blockers = append(seen.Blockers, a.toRemember(f, inSummary))
		}
	}
}

func (a *advancer) toRemember(f *verdict.Finding, inSummary bool) evidence.Remembered {
	b := evidence.Remembered{ID: f.ID, Fingerprint: f.Fingerprint(), Reviewer: f.Reviewer, Commit: a.pull.Head, At: f.Raised.At.At, URL: f.URL, Level: f.Level, Private: f.Private}
	if inSummary {
		b.Summary, b.Commit, b.AlsoOf, b.Hold = f.Raised.At.Comment, f.Raised.Commits.Newest, f.Raised.AlsoOf, f.IsHold()
	}
	if !f.Private {
		b.Path, b.Title = f.Path, words.Clip(f.Title(), 80)
	}
	return b
}

// noteFixes remembers what a fixer's push left alone, and what a mentioned agent's push fixed or should not have touched.
func (a *advancer) noteFixes() {
	seen, memory := &a.state.Seen, a.memory()
	seen.Breach, seen.Untouched = a.verdict.KnownBreach, nil
	seen.Agent = a.record.Agent
	seen.Agent.Mentions = newest(seen.Agent.Mentions, keptKeys)
	for _, f := range a.verdict.Findings {
		push := memory.UntouchedAt(f)
		if at := f.Raised.Commits; push == "" && at.MayBe(a.pull.Head) && !at.Named && f.Raised.Source.Medium == evidence.InPost && !f.IsHold() {
			push = a.pull.Head
		}
		if push != "" && f.ClosedBy != verdict.Fixed && len(seen.Untouched) < keptFindings {
			put(&seen.Untouched, f.ID, push)
		}
		if f.ClosedBy == verdict.Changed && slices.Contains(a.givenToAgent, f.ID) {
			a.state.Fixed = including(a.state.Fixed, f.ID, keptFindings)
		}
	}
}
