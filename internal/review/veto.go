package review

import (
	"slices"
	"strings"
)

// This file holds the one rule that reads all of a post, with the code, the folded blocks and whatever a preset ignores.

// heedVeto takes away whatever could approve from the reading of a post that has a veto.
func heedVeto(reading Reading, d *document, settled rules) Reading {
	approves := reading.Label == Approval || (reading.Label == Nit && reading.Verdict)
	if (!approves && !reading.Summary) || !hasVeto(d, settled) {
		return reading
	}
	if reading.Label == Approval {
		return Reading{Label: Ambiguous, Why: whyReserved, Commit: reading.Commit, From: reading.From, Tone: Tone{Doubts: true}}
	}
	reading.Summary, reading.Verdict = false, reading.Verdict && !approves
	return reading
}

// hasVeto reports whether a post says outright that the change must not go in or was not all read.
// Only a finding that its reviewer marks as settled is passed over.
func hasVeto(d *document, settled rules) bool {
	var all []line
	for i := 0; i < len(d.lines); i++ {
		l := d.lines[i]
		if (l.struck && l.kind == summaryLine) || settled.matchAny(d.lines[i:i+1]) {
			if l.kind != plainLine || l.bold {
				i = itemEnd(d.lines, i) - 1
			}
			continue
		}
		for row := range strings.Lines(l.lower) {
			if l.kind == codeLine {
				row = strings.TrimLeft(row, "/#+> \t")
			}
			all = append(all, line{text: l.text, lower: squeeze(row), wraps: l.wraps})
		}
	}
	said, _ := splitSentences(maxBytes, all)
	return slices.ContainsFunc(said, sentence.vetoes)
}

// vetoes reports whether a clause does so, other than one that denies it or tells what the change does, as "Adds a check that blocks the merge" does.
func (s sentence) vetoes() bool {
	says := func(words []string) bool {
		return table("veto").occursIn(words) && !tellsOfChange(words) && !table("no-veto").isPrefixOf(words)
	}
	return slices.ContainsFunc(s.clauses, func(words []string) bool { return says(words) || slices.ContainsFunc(atConjunctions(words), says) })
}
