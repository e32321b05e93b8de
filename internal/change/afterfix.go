package change

import (
	"slices"
	"strings"
)

// This file follows each edit of a fix into a later commit.

// afterFix is a file as a fix left it and as a later commit has it.
type afterFix struct {
	made         patch
	fixed, later *version
	pairs        alignment
	// unfixed are the versions that have the fault.
	unfixed []*version
	// committed is the text of the fix's own commit, and whole counts its lines and the later commit's.
	committed []string
	whole     lineTally
	// onlyOursSince is as in [fix]. Then what is like the fix is taken to have come of it.
	onlyOursSince bool
	// ofSeveralCommits is set if made is. What one added can then look like a replacement for what another removed.
	ofSeveralCommits bool
}

// lineTally says how often each line stands in a passage of the fix and in what stands for that later, whatever its blanks.
type lineTally struct{ was, is map[string]int }

func (a afterFix) tally(lines span) lineTally {
	return lineTally{countEach(withoutBlanks(a.fixed.committed(lines))), countEach(withoutBlanks(a.later.at(a.pairs.carry(lines))))}
}

// keepsAdded reports whether an edit's added lines are in their place, and no equal ones can have been taken for them.
func (a afterFix) keepsAdded(e edit) bool {
	lines := a.fixed.indexes(e.result)
	if !slices.Equal(a.fixed.at(lines), e.added) || a.gain(e.added) < 0 {
		return false
	}
	above, below := a.neighbours(lines)
	if !a.writes(e) {
		// It only removed or moved lines, which shows in what follows too.
		return a.pairs.keeps(span{above.first, min(lines.end+1, len(a.fixed.text))})
	}
	return a.pairs.keeps(span{above.first, lines.end}) || (a.onlyOursSince && a.keepsEach(above, lines, below))
}

// keepsEach reports whether each of some passages is kept, whatever has come between them.
func (a afterFix) keepsEach(passages ...span) bool {
	return all(passages, func(lines span) bool { return lines.size() == 0 || a.pairs.keeps(lines) })
}

// writes reports whether an edit adds words that the fix did not merely move.
func (a afterFix) writes(e edit) bool {
	return slices.ContainsFunc(withWords(e.added), func(line string) bool { return a.made.gain([]string{line}) > 0 })
}

// neighbours returns what stands on each side of some lines of the fix, as far as the nearest line with words.
func (a afterFix) neighbours(lines span) (above, below span) {
	above, below = span{lines.first, lines.first}, span{lines.end, lines.end}
	for above.first > 0 && len(withWords(a.fixed.at(above))) == 0 {
		above.first--
	}
	for below.end < len(a.fixed.text) && len(withWords(a.fixed.at(below))) == 0 {
		below.end++
	}
	return above, below
}

// bringsBack reports whether an edit's removed lines are back anywhere in the file.
// One of them alone counts if it is beside the edit, or the fix had left no copy of it.
func (a afterFix) bringsBack(e edit) bool {
	removed := withoutBlanks(withWords(e.removed))
	if len(removed) == 0 {
		return false
	}
	near := a.tally(a.fixed.indexes(e.result).widened(1+len(e.removed), len(a.fixed.text)))
	return a.gain(e.removed) > 0 || slices.ContainsFunc(removed, func(line string) bool {
		return near.is[line] > near.was[line] || (a.whole.was[line] == 0 && a.whole.is[line] > 0)
	})
}

// gain returns how many more copies of a passage the later commit has than the fix.
func (a afterFix) gain(passage []string) int {
	return len(copiesIn(a.later.text, passage)) - len(copiesIn(a.committed, passage))
}

// withWords leaves out the lines that are blank or only brackets, which stand everywhere.
func withWords(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.Trim(unspaced(line), "{}[](),;") == "" })
}

func withoutBlanks(lines []string) []string {
	var all []string
	for _, line := range lines {
		all = append(all, unspaced(line))
	}
	return all
}

func unspaced(text string) string { return strings.Join(strings.Fields(text), "") }
