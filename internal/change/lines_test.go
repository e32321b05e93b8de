package change

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// source is a file as a list of functions, most of whose lines stand in other functions too.
type source [][]string

func newFunction(r *rand.Rand) []string {
	bodies := [][]string{{"check", "if", "return-err", "}"}, {"lock", "count", "unlock"}, {"load", "use"}}
	name := fmt.Sprint(r.Uint32())
	return slices.Concat([]string{"func" + name}, bodies[r.IntN(len(bodies))], []string{"own" + name, "return", "}"})
}

func (s source) files() tree { return tree{"a.go": strings.Join(slices.Concat(s...), " ")} }

// withNeighbours adds functions around the others, and returns where one of those has gone.
func (s source) withNeighbours(r *rand.Rand, at int) (source, int) {
	next := slices.Clone(s)
	for range 1 + r.IntN(2) {
		i := r.IntN(len(next) + 1)
		if next = slices.Insert(next, i, newFunction(r)); i <= at {
			at++
		}
	}
	return next, at
}

func TestLikeLinesElsewhereAreNotThePlace(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		base := source{newFunction(r), newFunction(r), newFunction(r)}
		opened := slices.Insert(slices.Clone(base), 1, newFunction(r))
		row := 1 + r.IntN(2)
		line := len(opened[0]) + row + 1
		place := Place{Path: "a.go", Anchor: "opened", First: line, Last: line}

		left, at := opened.withNeighbours(r, 1)
		mended := slices.Clone(left)
		mended[at] = slices.Replace(slices.Clone(left[at]), row, row+1, "mended")
		h := history{
			"old": {files: base.files()}, "opened": {"old", "old", opened.files()},
			"left": {"opened", "old", left.files()}, "mended": {"opened", "old", mended.files()},
		}
		if h.reader(t, "left").Compare(place, "opened", "left") == Differs {
			t.Errorf("seed %d: other functions passed for a change of line %d", seed, line)
		}
		if h.reader(t, "left").Keeps(place, "mended", "left") {
			t.Errorf("seed %d: line %d passed for the same with and without its fix", seed, line)
		}
		if h.reader(t, "mended").Keeps(place, "opened", "mended") {
			t.Errorf("seed %d: line %d passed for the same after its fix", seed, line)
		}
	}
}
