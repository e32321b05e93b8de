package verdict

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
)

// This file holds the guard on a mentioned agent's push.

// Breach is what a mentioned agent changed that no fixer may. Its JSON is stored.
type Breach struct {
	Commit pr.SHA `json:"commit"`
	// Path is a protected one that it touched. Without one it changed too many lines, or too much to be read.
	Path  string `json:"path,omitempty"`
	Lines int    `json:"lines,omitempty"`
	// Refused is set if Path is not protected, but has a change that no fixer may make anywhere.
	Refused bool `json:"refused,omitempty"`
}

// guard returns the writers' approvals if anything asks for them, and the breach that none has covered.
func (j *judge) guard(v *Verdict) ([]*evidence.Event, *Breach) {
	breach := v.KnownBreach
	if breach == nil && !j.pull.Fork && j.pull.BaseRules.Approvals == 0 {
		return nil, nil
	}
	var approvals []*evidence.Event
	for _, e := range slices.Backward(j.events) {
		if e.Kind != evidence.Approve || !e.Formal || isQualified(e) || slices.ContainsFunc(approvals, func(other *evidence.Event) bool { return other.By == e.By }) {
			continue
		}
		if _, carried := j.carried(e); j.stillStands(e) && (j.isForHead(e) || carried) && (e.By.App || j.CanWrite(e.By.Account, e.At.At)) {
			approvals = append(approvals, e)
		}
	}
	if slices.ContainsFunc(approvals, func(e *evidence.Event) bool { return !e.By.App && !e.By.IsFixer }) {
		breach = nil
	}
	return approvals, breach
}

func (j *judge) breach() *Breach {
	for _, push := range j.record.FixerPushes {
		size := j.Footprint(push.From, push.To)
		if i := slices.IndexFunc(size.Paths, func(path string) bool { return j.policy.IsProtected != nil && j.policy.IsProtected(path) }); i >= 0 {
			return &Breach{Commit: push.To, Path: size.Paths[i]}
		}
		if size.Refused != "" {
			return &Breach{Commit: push.To, Path: size.Refused, Refused: true}
		}
		if !size.Known || size.Lines > j.policy.MaxFixLines {
			return &Breach{Commit: push.To, Lines: size.Lines}
		}
	}
	return nil
}
