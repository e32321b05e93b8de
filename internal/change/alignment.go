package change

import (
	"math"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// alignment pairs the lines that two texts have in common.
type alignment struct {
	// partners holds, for each line of the earlier text, its index in the later one, or gone.
	partners    []int
	laterLength int
	// landmarks are the pairs that are sure: of lines that stand once in each text.
	landmarks []pair
}

const gone = -1

// align first pairs the landmarks, since the shortest diff often pairs one function's braces with another's.
func align(text, later []string) alignment {
	a := alignment{slices.Repeat([]int{gone}, len(text)), len(later), commonLines(text, later, 1)}
	next := pair{}
	for _, landmark := range append(slices.Clone(a.landmarks), pair{len(text), len(later)}) {
		for _, p := range pairsBetween(text[next.earlier:landmark.earlier], later[next.later:landmark.later]) {
			a.partners[next.earlier+p.earlier] = next.later + p.later
		}
		if next = (pair{landmark.earlier + 1, landmark.later + 1}); landmark.earlier < len(text) {
			a.partners[landmark.earlier] = landmark.later
		}
	}
	return a
}

// pair is the index of one line in two texts.
type pair struct{ earlier, later int }

// pairsBetween pairs what two stretches between landmarks begin and end with, and then the rest.
func pairsBetween(text, later []string) []pair {
	var pairs []pair
	start, end := 0, pair{len(text), len(later)}
	for ; start < min(end.earlier, end.later) && text[start] == later[start]; start++ {
		pairs = append(pairs, pair{start, start})
	}
	for start < min(end.earlier, end.later) && text[end.earlier-1] == later[end.later-1] {
		end = pair{end.earlier - 1, end.later - 1}
		pairs = append(pairs, end)
	}
	for _, p := range commonLines(text[start:end.earlier], later[start:end.later], math.MaxInt) {
		pairs = append(pairs, pair{start + p.earlier, start + p.later})
	}
	return pairs
}

// commonLines pairs, in order, the lines that both texts have, each at most so many times.
// The library gives up after a hundred differences, so it is shown no other line.
func commonLines(text, later []string, mostCopies int) []pair {
	inText, inLater := countEach(text), countEach(later)
	eligible := func(all []string) (lines []string, indexes []int) {
		for i, line := range all {
			if min(inText[line], inLater[line]) > 0 && max(inText[line], inLater[line]) <= mostCopies {
				lines, indexes = append(lines, line), append(indexes, i)
			}
		}
		return lines, indexes
	}
	ours, ourIndexes := eligible(text)
	theirs, theirIndexes := eligible(later)
	if len(ours) == 0 {
		return nil
	}
	var pairs []pair
	i, k := 0, 0
	for _, d := range append(lcs.DiffLines(ours, theirs), lcs.Diff{Start: len(ours)}) {
		for ; i < d.Start; i, k = i+1, k+1 {
			pairs = append(pairs, pair{ourIndexes[i], theirIndexes[k]})
		}
		i, k = d.End, d.ReplEnd
	}
	return pairs
}

func countEach(text []string) map[string]int {
	counts := make(map[string]int, len(text))
	for _, line := range text {
		counts[line]++
	}
	return counts
}

// carry returns what stands for some lines in the later text, with all that an edit among them has put there.
func (a alignment) carry(lines span) span {
	there := span{0, a.laterLength}
	for _, partner := range a.partners[:lines.first] {
		there.first = max(there.first, partner+1)
	}
	if next := slices.IndexFunc(a.partners[lines.end:], func(partner int) bool { return partner != gone }); next >= 0 {
		there.end = a.partners[lines.end+next]
	}
	if lines.size() > 0 && a.partners[lines.first] != gone {
		there.first = a.partners[lines.first]
	}
	if lines.size() > 0 && a.partners[lines.end-1] != gone {
		there.end = a.partners[lines.end-1] + 1
	}
	return there
}

// keeps reports whether some lines are all still there, with nothing between them. A seam is kept if its neighbours are.
func (a alignment) keeps(lines span) bool {
	watched := lines.orNeighbours(len(a.partners))
	return !slices.Contains(a.partners[watched.first:watched.end], gone) && a.carry(lines).size() == lines.size()
}

// tellsApart reports whether a copy of some lines in the later text is surely their twin, and not they.
// It is if a landmark stands between the two, or if the lines were replaced one for one and neither has shifted.
func (a alignment) tellsApart(lines, found span) bool {
	first := slices.Index(a.partners, found.first)
	twin := span{first, first + found.size()}
	if first < 0 || twin.end > len(a.partners) || !a.keeps(twin) {
		return false
	}
	shift := found.first - twin.first
	return a.carry(lines) == span{lines.first + shift, lines.end + shift} || slices.ContainsFunc(a.landmarks, func(p pair) bool {
		return min(lines.first, twin.first) <= p.earlier && p.earlier < max(lines.end, twin.end)
	})
}

// edits returns each run of lines that is gone, and each seam at which lines were only added.
func (a alignment) edits() []span {
	var edits []span
	first, expected := 0, 0
	for i, partner := range append(slices.Clone(a.partners), a.laterLength) {
		if partner == gone {
			continue
		}
		if first < i || partner != expected {
			edits = append(edits, span{first, i})
		}
		first, expected = i+1, partner+1
	}
	return edits
}
