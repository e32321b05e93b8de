package change

import (
	"regexp"
	"slices"
	"sync"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// This file tells a fix that has been worked on from one that was undone and then edited.

// rewords reports whether an edit's added lines have been worked on between the same neighbours, with no line that the file had before.
func (a afterFix) rewords(e edit) bool {
	lines := a.fixed.indexes(e.result)
	removed, added, now := withWords(e.removed), withWords(e.added), withWords(a.later.at(a.pairs.carry(lines)))
	wasThereBefore := func(line string) bool {
		return slices.ContainsFunc(a.unfixed, func(v *version) bool { return slices.Contains(withoutBlanks(v.text), line) })
	}
	if !a.writes(e) || a.fixed.isContested(lines) || !a.keepsEach(a.neighbours(lines)) || slices.ContainsFunc(withoutBlanks(without(now, added)), wasThereBefore) {
		return false
	}
	// Like lines may as well be other code, so a likeness is believed only of our own next rounds.
	mendedByUs := a.onlyOursSince && len(now) >= len(added) && allHaveLikes(added, now)
	return mendedByUs || (!a.ofSeveralCommits && substitutesAgain(removed, added, now))
}

var token = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_]+|\S`) })

// substitutesAgain reports whether an edit replaced lines one for one, and each is as it left it, or else is
// no shorter and still lacks the words and signs that it took out. If it took none out, any later form may be the old line's.
func substitutesAgain(removed, added, now []string) bool {
	if len(removed) != len(added) || len(added) != len(now) {
		return false
	}
	for i := range added {
		was, became, is := token().FindAllString(removed[i], -1), token().FindAllString(added[i], -1), token().FindAllString(now[i], -1)
		takenOut := surplus(was, became)
		isBack := func(word string) bool { return slices.Contains(surplus(is, became), word) }
		if now[i] != added[i] && (len(takenOut) == 0 || len(is) < len(became) || slices.ContainsFunc(takenOut, isBack)) {
			return false
		}
	}
	return true
}

// surplus returns the words that stand more often among some than among others.
func surplus(words, others []string) []string {
	counts, otherCounts := countEach(words), countEach(others)
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return counts[word] <= otherCounts[word] })
}

// allHaveLikes reports whether each of some lines is much like one of others. A line that is commented out is not, as it begins differently.
func allHaveLikes(lines, others []string) bool {
	const alike = 0.75
	return all(withoutBlanks(lines), func(line string) bool {
		return slices.ContainsFunc(withoutBlanks(others), func(other string) bool { return line[0] == other[0] && likeness(line, other) >= alike })
	})
}

// likeness returns the share of their characters that two lines have in common, from 0 to 1.
func likeness(a, b string) float64 {
	shared := len(a)
	for _, d := range lcs.DiffBytes([]byte(a), []byte(b)) {
		shared -= d.End - d.Start
	}
	return float64(2*shared) / float64(len(a)+len(b))
}
