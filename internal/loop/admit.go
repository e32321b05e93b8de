package loop

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/verdict"
)

// This file keeps a change of rule from closing a finding.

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
	objections := slices.Clone(former.ChangeRequests)
	// Its author will no longer be heard, so what they have settled themselves stays settled.
	for _, f := range former.Where(func(f *verdict.Finding) bool { return !f.ClosedBy.IsByItsAuthor() }) {
		objections = append(objections, f.Raised)
	}
	for _, e := range objections {
		counts := slices.ContainsFunc(a.record.Of(e.Kind), func(still *evidence.Event) bool { return still.Source.ID == e.Source.ID })
		if !counts && e.Source.Medium == evidence.InPost {
			a.state.Seen.Admitted = including(a.state.Seen.Admitted, e.Source.ID, keptFindings)
		}
	}
	a.record = a.readUnder(a.policy)
}

func (a *advancer) readUnder(settings *policy.Policy) *evidence.Record {
	seen := &a.state.Seen
	return evidence.Read(a.pull, settings, evidence.Sources{Facts: a.facts.Facts, Cache: a.state.Cache, Admitted: seen.Admitted, NoRemarks: seen.Findings})
}
