package loop

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/verdict"
)

// This file keeps a change of rule or token from closing a finding, or making one.

// readRecord reads the record. If the settings have changed, it first keeps what objects only under the former ones.
func (a *advancer) readRecord() {
	a.record = a.readUnder(a.policy)
	if a.facts.FormerPolicy == nil || a.pull.State == pr.Merged || a.facts.TooLarge != "" {
		return
	}
	record := a.readUnder(a.facts.FormerPolicy)
	former := verdict.Judge(record, a.facts.FormerPolicy, a.memory())
	if a.Needs = slices.Concat(a.record.Lookups.Missing, record.Lookups.Missing, former.Lookups.Missing); len(a.Needs) > 0 {
		return
	}
	a.noteBlockers(former)
	a.noteTopLevelFindings(former)
	a.admitObjectors(record)
	a.record = a.readUnder(a.policy)
}

// admitObjectors admits the posts that no longer count of each account that has objected: its objections, and what it has said of them.
func (a *advancer) admitObjectors(former *evidence.Record) {
	objectors, counting := map[*evidence.Author]bool{}, map[int64]bool{}
	for _, e := range former.Events {
		objectors[e.By] = objectors[e.By] || (e.Ignored == "" && (e.Finding != nil || e.Kind == evidence.RequestChanges))
	}
	for _, e := range a.record.Events {
		counting[e.Source.ID] = counting[e.Source.ID] || (e.Ignored == "" && e.Kind.IsStatement())
	}
	for _, e := range former.Events {
		if objectors[e.By] && e.Ignored == "" && e.Kind.IsStatement() && e.Source.Medium == evidence.InPost && !counting[e.Source.ID] {
			a.state.Seen.Admitted = including(a.state.Seen.Admitted, e.Source.ID, keptFindings)
		}
	}
}

// noteFormerActor remembers whose posts were ours, before the cache takes the new actor.
func (a *advancer) noteFormerActor() {
	if cached := a.state.Cache.Actor.Value; cached.Login != "" && !cached.Is(a.record.Actor) {
		a.state.Seen.FormerActors = including(a.state.Seen.FormerActors, cached, keptKeys)
	}
}

// noteTopLevelFindings remembers the posts whose findings count only by who made them and when.
func (a *advancer) noteTopLevelFindings(v *verdict.Verdict) {
	for _, f := range v.Findings {
		if e := f.Raised; f.Thread() == nil && (e.By.Preset == nil || !e.By.App) && e.Source.Medium == evidence.InPost && !f.IsHold() {
			a.state.Seen.FindingPosts = including(a.state.Seen.FindingPosts, e.Source.ID, keptFindings)
		}
	}
}

func (a *advancer) readUnder(settings *policy.Policy) *evidence.Record {
	seen, headSeenAt := &a.state.Seen, a.head.SeenAt
	if a.head.SHA != a.pull.Head || a.pull.LastEvent(pr.ForcePushed).After(headSeenAt) {
		headSeenAt = a.now
	}
	return evidence.Read(a.pull, settings, evidence.Sources{
		Facts: a.facts.Facts, Cache: a.state.Cache, Admitted: seen.Admitted, PlanAnswers: seen.PlanAnswers, BesideObjections: seen.BesideObjections,
		HeadSeenAt: headSeenAt, Agent: seen.Agent, FormerActors: append(slices.Clone(seen.FormerActors), a.state.Cache.Actor.Value),
		FindingPosts: seen.FindingPosts, FindingIDs: seen.Findings,
	})
}
