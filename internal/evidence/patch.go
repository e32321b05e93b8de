package evidence

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/pr"
)

// patch is one file's hunks. The zero patch is that of a file which the diff leaves alone.
type patch struct {
	// old and new are the two sides of each hunk, context included.
	old, new []side
	edits    []edit
}

// side is consecutive lines of one version of a file.
type side struct {
	first int
	lines []string
}

// edit is a run of removed and added lines, each with its sign, that begins at a line of the old file.
type edit struct {
	at             int
	lines          []string
	removed, added int
}

func parsePatch(text string) patch {
	var p patch
	inEdit := false
	for line := range strings.SplitSeq(text, "\n") {
		if header := strings.Fields(line); strings.HasPrefix(line, "@@ ") && len(header) >= 3 {
			p.old, p.new, inEdit = append(p.old, side{first: firstLine(header[1])}), append(p.new, side{first: firstLine(header[2])}), false
			continue
		} else if line == "" || len(p.old) == 0 {
			continue
		}
		before, after := &p.old[len(p.old)-1], &p.new[len(p.new)-1]
		if line[0] == ' ' {
			before.lines, after.lines, inEdit = append(before.lines, line[1:]), append(after.lines, line[1:]), false
			continue
		}
		if !inEdit {
			p.edits, inEdit = append(p.edits, edit{at: before.first + len(before.lines)}), true
		}
		e := &p.edits[len(p.edits)-1]
		switch e.lines = append(e.lines, line); line[0] {
		case '-':
			before.lines, e.removed = append(before.lines, line[1:]), e.removed+1
		case '+':
			after.lines, e.added = append(after.lines, line[1:]), e.added+1
		}
	}
	return p
}

// firstLine reads "-12,3". A side without lines names the line before it.
func firstLine(span string) int {
	start, length, _ := strings.Cut(span[1:], ",")
	n, _ := strconv.Atoi(start)
	if length == "0" {
		n++
	}
	return n
}

// passage returns the lines first to last of one side, and as many as margin around them, or nil if no hunk shows them.
func (p patch) passage(oldSide bool, first, last, margin int) []string {
	sides := p.new
	if oldSide {
		sides = p.old
	}
	for _, s := range sides {
		if from, to := first-s.first, last-s.first+1; from >= 0 && from < to && to <= len(s.lines) {
			return s.lines[max(0, from-margin):min(len(s.lines), to+margin)]
		}
	}
	return nil
}

// inPlaceOf returns what stands where an earlier patch had the lines first to last: whatever the nearest hunk
// has between the closest lines above and below them that are still there. It returns nil if no hunk is at that place.
func (p patch) inPlaceOf(earlier patch, first, last int) []string {
	if len(p.new) == 0 {
		return nil
	}
	distance := func(s side) int { return max(0, s.first-last, first-s.first-len(s.lines)) }
	hunk := slices.MinFunc(p.new, func(a, b side) int { return distance(a) - distance(b) })
	above, below := -1, -1
	for n := first - 1; above < 0 && earlier.passage(false, n, n, 0) != nil; n-- {
		above = hunk.nearest(earlier.passage(false, n, n, 0)[0], n, 0)
	}
	for n := last + 1; below < 0 && earlier.passage(false, n, n, 0) != nil; n++ {
		below = hunk.nearest(earlier.passage(false, n, n, 0)[0], n, above+1)
	}
	if above < 0 && below < 0 && distance(hunk) > 0 {
		return nil
	} else if below < 0 {
		below = len(hunk.lines)
	}
	if below == above+1 {
		// They were removed, so the place is the seam.
		return hunk.lines[max(0, above):min(len(hunk.lines), below+1)]
	}
	return hunk.lines[above+1 : below]
}

// nearest returns the index, no lower than from, of the line with this text that is closest to a line number, or -1.
func (s side) nearest(text string, number, from int) int {
	best := -1
	distance := func(i int) int { return max(s.first+i-number, number-s.first-i) }
	for i := from; i < len(s.lines); i++ {
		if s.lines[i] == text && (best < 0 || distance(i) < distance(best)) {
			best = i
		}
	}
	return best
}

// gain returns how many more times a passage stands in the file after the patch than before. Two patches that differ
// in this have done different things to the passage, whatever their bases did.
func (p patch) gain(passage []string) int {
	return len(copiesIn(p.new, passage)) - len(copiesIn(p.old, passage))
}

// copiesIn returns the number of each line at which a passage begins.
func copiesIn(sides []side, passage []string) []int {
	var starts []int
	for _, s := range sides {
		for i := 0; i+len(passage) <= len(s.lines); i++ {
			if slices.Equal(s.lines[i:i+len(passage)], passage) {
				starts = append(starts, s.first+i)
			}
		}
	}
	return starts
}

// setApart returns the copy of a passage that is nearest to a line, with enough lines around it to tell it from the other copies.
func (p patch) setApart(passage []string, near int) []string {
	const widest = 3
	copies := copiesIn(p.new, passage)
	if len(copies) < 2 {
		return passage
	}
	first := slices.MinFunc(copies, func(a, b int) int { return max(a-near, near-a) - max(b-near, near-b) })
	for margin := 1; ; margin++ {
		if wider := p.passage(false, first, first+len(passage)-1, margin); margin == widest || len(copiesIn(p.new, wider)) == 1 {
			return wider
		}
	}
}

// differsIn reports whether another patch has changed a passage, or any of its lines, from how this one has it.
func (p patch) differsIn(other patch, passage []string) bool {
	differs := func(lines []string) bool {
		own, others := p.gain(lines), other.gain(lines)
		// One more copy, elsewhere in the file, changes nothing here, unless it brings back what this patch removed.
		return others < own || (others > own && own < 0)
	}
	// A single line, such as a brace, also stands elsewhere, so it speaks only for a passage that no hunk shows whole.
	return differs(passage) || (p.gain(passage) == 0 && slices.ContainsFunc(passage, func(line string) bool { return differs([]string{line}) }))
}

// addsAsOften reports whether an earlier patch added a passage, and this one still does so as often, wherever that is.
func (p patch) addsAsOften(earlier patch, passage []string) bool {
	copies := func(of patch) (n int) {
		for _, e := range of.edits {
			var added side
			for _, line := range e.lines {
				if line[0] == '+' {
					added.lines = append(added.lines, line[1:])
				}
			}
			n += len(copiesIn([]side{added}, passage))
		}
		return n
	}
	return copies(earlier) > 0 && copies(p) >= copies(earlier)
}

// changedLines returns the removed and added lines in order, each with its sign.
func (p patch) changedLines() []string {
	var lines []string
	for _, e := range p.edits {
		lines = append(lines, e.lines...)
	}
	return lines
}

// shift returns where a line of the old file stands in the new one.
func (p patch) shift(line int) int {
	moved := line
	for _, e := range p.edits {
		if e.at+e.removed <= line {
			moved += e.added - e.removed
		}
	}
	return moved
}

// fileIn finds a file in a diff under its old or new name.
func fileIn(diff *pr.Diff, path string) (pr.File, bool) {
	i := slices.IndexFunc(diff.Files, func(f pr.File) bool { return f.Path == path })
	if i < 0 {
		i = slices.IndexFunc(diff.Files, func(f pr.File) bool { return f.OldPath == path })
	}
	if i < 0 {
		return pr.File{}, false
	}
	return diff.Files[i], true
}

// pathInBase returns the name that a file has in a diff's base.
func pathInBase(diff *pr.Diff, path string) string {
	file, _ := fileIn(diff, path)
	return cmp.Or(file.OldPath, path)
}

// sameContents reports whether two diffs both have a file, and leave it byte for byte the same.
func sameContents(before, after *pr.Diff, path string) bool {
	old, had := fileIn(before, path)
	now, has := fileIn(after, path)
	return had && has && old.Blob != "" && old.Blob == now.Blob && old.Removed == now.Removed
}

// patchIn returns a file's patch, and whether that is known.
func patchIn(diff *pr.Diff, path string) (patch, bool) {
	file, listed := fileIn(diff, path)
	if !listed {
		return patch{}, !diff.Cut
	}
	return parsePatch(file.Patch), file.Patch != "" || (file.Renamed && file.Lines == 0)
}

// pathsIn returns the files that either diff changes.
func pathsIn(a, b *pr.Diff) []string {
	var paths []string
	for _, file := range slices.Concat(a.Files, b.Files) {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// addsNew reports whether some of a later diff's changed lines add one that an earlier diff did not. A line
// that it only moves is not new: which of two passages that changed places is shown as moved depends on the base.
func addsNew(changed []string, before, after *pr.Diff, path string) bool {
	was, _ := patchIn(before, path)
	earlier, gained := was.changedLines(), lineChanges(before, after, path)
	return slices.ContainsFunc(changed, func(line string) bool {
		return line[0] == '+' && gained[line[1:]] > 0 && !slices.Contains(earlier, line)
	})
}

// lineChanges returns, for each line of a file, how many more of it there are after than before.
func lineChanges(before, after *pr.Diff, path string) map[string]int {
	counts := map[string]int{}
	for weight, diff := range map[int]*pr.Diff{-1: before, 1: after} {
		p, _ := patchIn(diff, path)
		for _, line := range p.changedLines() {
			if counts[line[1:]] += weight * map[byte]int{'+': 1, '-': -1}[line[0]]; counts[line[1:]] == 0 {
				delete(counts, line[1:])
			}
		}
	}
	return counts
}
