package headless

import (
	"fmt"
	"slices"
	"strings"

	"reviewloop/internal/handoff/ledger"
	"reviewloop/internal/handoff/packet"
	"reviewloop/internal/review"
)

// conclude fills an answer with the findings that are open, blockers first.
func conclude(a review.Answer, l ledger.Ledger, said ledger.Review, restarted bool) review.Answer {
	a.Conclusion = review.Pass
	if l.Verdict == packet.Block {
		a.Conclusion = review.Fail
	}
	for _, e := range slices.Concat(l.Blockers(), l.Concerns()) {
		f := review.Finding{Ref: e.ID, Severity: e.Weight(), Body: e.Describe()}
		if path, line := e.Place(); len(path) <= maxPath {
			f.Path, f.Line = path, line
		}
		a.Findings = append(a.Findings, f)
	}

	lines := []string{fmt.Sprintf("Verdict: %s.", l.Verdict)}
	if restarted {
		lines = append(lines, "The record of earlier findings was not available, so this review started afresh.")
	}
	if resolved := l.Where(func(e ledger.Entry) bool { return !e.Open() }); len(resolved) > 0 {
		lines = append(lines, "Resolved: "+strings.Join(ledger.IDs(resolved), ", ")+".")
	}
	a.Summary = strings.TrimSpace(strings.Join(append(lines, said.Regression), " "))
	return a
}
