package change

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// rewrites maps a line of the first base to the lines that stand in its place.
type rewrites map[int][]string

const firstBaseLength = 60

// andMore returns the rewrites with some more, by one hand, on the lines that it owns.
func (w rewrites) andMore(r *rand.Rand, hand string, owned []int) rewrites {
	next := maps.Clone(w)
	for range 1 + r.IntN(4) {
		line := owned[r.IntN(len(owned))]
		next[line] = nil
		for range r.IntN(3) {
			next[line] = append(next[line], fmt.Sprint(hand, r.Uint32()))
		}
	}
	return next
}

func linesAfter(all ...rewrites) []string {
	var lines []string
	for number := 1; number <= firstBaseLength; number++ {
		here := []string{fmt.Sprint("line", number)}
		for _, w := range all {
			if replacement, rewritten := w[number]; rewritten {
				here = replacement
			}
		}
		lines = append(lines, here...)
	}
	return lines
}

func filesAfter(all ...rewrites) tree { return tree{"a.go": strings.Join(linesAfter(all...), " ")} }

// Where no two lines are alike and nothing conflicts, there is no doubt to excuse a wrong answer either way.
func TestALineDiffersExactlyIfThePullRequestEditedIt(t *testing.T) {
	seen := map[Comparison]int{}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 1))
		var ours, theirs []int
		for number := 1; number <= firstBaseLength; number += 3 {
			if number%2 == 0 {
				ours = append(ours, number)
			} else {
				theirs = append(theirs, number)
			}
		}
		first, base := rewrites{}.andMore(r, "first", ours[:6]), rewrites{}.andMore(r, "base", theirs)
		second := first.andMore(r, "second", ours)
		h := history{
			"old": {files: filesAfter()}, "tip": {files: filesAfter(base)},
			"opened": {"old", "old", filesAfter(first)}, "head": {"opened", "tip", filesAfter(base, second)},
		}
		reader := h.reader(t, "head")
		for i, line := range linesAfter(first) {
			want := Differs
			if !slices.Contains(linesAfter(base, first), line) {
				want = Unknown
			} else if slices.Contains(linesAfter(base, second), line) {
				want = Same
			}
			seen[want]++
			if got := reader.Compare(Place{Path: "a.go", Anchor: "opened", First: i + 1, Last: i + 1}, "opened", "head"); got != want {
				t.Errorf("seed %d, line %d (%s): got %q, want %q", seed, i+1, line, got, want)
			}
		}
	}
	if len(seen) != 3 {
		t.Errorf("not every answer was asked for: %v", seen)
	}
}
