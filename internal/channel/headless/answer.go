package headless

import (
	"fmt"
	"slices"
	"strings"

	"reviewloop/internal/handoff/ledger"
	"reviewloop/internal/handoff/packet"
	"reviewloop/internal/review"
)

// An answer is stored in the status comment, so it is bounded.
const (
	maxFindings = 50
	maxBodies   = 16_000
	maxPath     = 200
	maxSummary  = 1000
)

// conclude fills an answer with the findings that are open, blockers first.
func conclude(a *review.Answer, l ledger.Ledger, said ledger.Review, restarted bool) {
	a.Conclusion = review.Pass
	if l.Verdict == packet.Block {
		a.Conclusion = review.Fail
	}
	open := slices.Concat(l.Blockers(), l.Concerns())
	shown := open[:min(len(open), maxFindings)]
	for _, e := range shown {
		f := review.Finding{Ref: e.ID, Severity: e.Weight(), Body: ledger.Clip(e.Describe(), maxBodies/len(shown))}
		if path, line := e.Place(); len(path) <= maxPath {
			f.Path, f.Line = path, line
		}
		a.Findings = append(a.Findings, f)
	}

	lines := []string{fmt.Sprintf("Verdict: %s.", l.Verdict)}
	if restarted {
		lines = append(lines, "The record of earlier findings was not available, so this review started afresh.")
	}
	if left := len(open) - len(shown); left > 0 {
		lines = append(lines, fmt.Sprintf("Only the first %d of %d open findings are shown.", len(shown), len(open)))
	}
	if resolved := l.Where(func(e ledger.Entry) bool { return !e.Open() }); len(resolved) > 0 {
		lines = append(lines, "Resolved: "+strings.Join(ledger.IDs(resolved), ", ")+".")
	}
	a.Summary = ledger.Clip(strings.TrimSpace(strings.Join(append(lines, said.Regression), " ")), maxSummary)
}
