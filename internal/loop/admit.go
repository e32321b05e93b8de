package loop

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
)

// This file keeps a change of rule from closing a finding.

// readRecord reads the record. If the settings have changed, it first admits each post that objects only under the former ones.
func (a *advancer) readRecord() {
	seen := &a.state.Seen
	read := func(settings *policy.Policy) *evidence.Record {
		return evidence.Read(a.pull, settings, evidence.Sources{Facts: a.facts.Facts, Cache: a.state.Cache, Admitted: seen.Admitted})
	}
	if a.record = read(a.policy); a.pull.State != pr.Open || (a.facts.FormerPolicy == nil && len(seen.Findings) == 0) {
		return
	}
	counted := where(a.record.Events, func(e *evidence.Event) bool {
		return e.Ignored == evidence.MereRemark && slices.Contains(seen.Findings, e.Finding.IDs[0])
	})
	lookups := a.record.Lookups
	if a.facts.FormerPolicy != nil {
		former := read(a.facts.FormerPolicy)
		counted, lookups = append(counted, objections(former)...), lookups.Join(former.Lookups)
	}
	if len(lookups.Missing) > 0 {
		a.Needs = lookups.Missing
		return
	}
	counting := objections(a.record)
	for _, e := range counted {
		if !slices.ContainsFunc(counting, func(still *evidence.Event) bool { return still.Kind == e.Kind && still.Source.ID == e.Source.ID }) {
			seen.Admitted = including(seen.Admitted, e.Source.ID, keptFindings)
		}
	}
	seen.Findings, a.record = nil, read(a.policy)
}

// objections returns the findings, holds and change requests that count in a record's posts.
func objections(record *evidence.Record) []*evidence.Event {
	return where(record.Events, func(e *evidence.Event) bool {
		return e.IsObjection() && e.Ignored == "" && e.Source.Medium == evidence.InPost
	})
}
