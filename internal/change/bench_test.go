package change

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkFindings asks about 100 findings in one new file of 3,000 lines, as the first tick after a push does.
func BenchmarkFindings(b *testing.B) {
	const length, apart = 3000, 30
	// text edits the lines that stand at some distances into each passage.
	text := func(editedAt ...int) tree {
		lines := make([]string, length)
		for i := range lines {
			lines[i] = fmt.Sprintf("call(%d)", i)
		}
		for _, distance := range editedAt {
			for i := distance; i < length; i += apart {
				lines[i] = fmt.Sprintf("checked(%d)", i)
			}
		}
		return tree{"a.go": strings.Join(lines, " ")}
	}
	h := history{"main": {files: tree{}}, "raised": {"main", "main", text()}, "fix": {"raised", "main", text(5)}, "head": {"fix", "main", text(5, 15)}}
	r := h.reader(b, "head")
	each := func(name string, line int, holds func(Place) bool) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for first := line; first < length; first += apart {
					if !holds(Place{Path: "a.go", Anchor: "raised", First: first, Last: first}) {
						b.Fatalf("line %d is misjudged", first)
					}
				}
			}
		})
	}
	each("changed", 6, func(place Place) bool { return r.Compare(place, "raised", "head") == Differs })
	each("fixed in place", 6, func(place Place) bool { return r.FixStands(place, "raised", "fix") })
	each("fixed elsewhere", 25, func(place Place) bool { return r.FixStands(place, "raised", "fix") })
}
