package evidence

import (
	"slices"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Remembered is a blocker from a reviewer's check or from outside GitHub. No post shows it, so a new head
// or a change of rule would lose it. So would a placeholder or an outage notice with which a bot overwrites its summary.
// It can only block. Its JSON is stored.
type Remembered struct {
	ID          string       `json:"id"`
	Fingerprint string       `json:"print"`
	Reviewer    string       `json:"reviewer"`
	Commit      pr.SHA       `json:"commit"`
	At          time.Time    `json:"at"`
	URL         string       `json:"url,omitempty"`
	Level       review.Level `json:"level,omitempty"`
	// Hold is set for a word not to merge.
	Hold bool `json:"hold,omitempty"`
	// AlsoOf is as in [Event].
	AlsoOf []pr.SHA `json:"also_of,omitempty"`
	// Summary is the comment that it stood in, if any.
	Summary int64 `json:"summary,omitempty"`
	// Path and Title are left out for a private finding.
	Path    string `json:"path,omitempty"`
	Title   string `json:"title,omitempty"`
	Private bool   `json:"private,omitempty"`
}

// Remembering returns the record with those of the blockers that it no longer shows. Their text is gone, so no fixer can take them.
func (r *Record) Remembering(blockers []Remembered) *Record {
	if len(blockers) == 0 {
		return r
	}
	joined := *r
	joined.Events = slices.Clone(r.Events)
	for _, b := range blockers {
		if slices.ContainsFunc(r.Events, func(e *Event) bool { return e.Finding != nil && e.Finding.IDs[0] == b.ID }) {
			continue
		}
		by := &Author{Reviewers: []string{b.Reviewer}, Trusted: true}
		if i := slices.IndexFunc(r.Events, func(e *Event) bool { return e.By.Preset != nil && slices.Contains(e.By.Reviewers, b.Reviewer) }); i >= 0 {
			// It is that account's own finding, which its later approval can close.
			by = r.Events[i].By
		}
		finding := review.Finding{Severity: review.Blocker, Level: b.Level, Path: b.Path, Body: b.Title}
		kind := Raise
		if b.Hold {
			kind = Hold
		}
		joined.Events = append(joined.Events, &Event{
			Kind: kind, By: by, At: Position{At: b.At},
			Commits: Commits{b.Commit, b.Commit, true}, AlsoOf: b.AlsoOf, Source: Source{Medium: InMemory, URL: b.URL},
			Finding: &Finding{Finding: finding, IDs: []string{b.ID}, Vague: !b.Hold, Fingerprint: b.Fingerprint, Private: b.Private},
		})
	}
	sortEvents(joined.Events)
	return &joined
}
