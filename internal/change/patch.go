package change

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

func (s side) seamAtEnd() span { return span{s.first + len(s.lines), s.first + len(s.lines)} }

// span is the lines from first up to, but not including, end. An empty one is the seam between two lines.
type span struct{ first, end int }

func (s span) size() int { return s.end - s.first }

// meets reports whether two spans overlap or adjoin.
func (s span) meets(other span) bool { return s.first <= other.end && s.end >= other.first }

// widened returns the span with as many as margin lines on each side, within a text of some length.
func (s span) widened(margin, length int) span {
	return span{max(0, s.first-margin), min(length, s.end+margin)}
}

// orNeighbours returns the span or, for a seam, the lines on its two sides.
func (s span) orNeighbours(length int) span {
	if s.size() > 0 {
		return s
	}
	return s.widened(1, length)
}

// edit is a run of removed and added lines.
type edit struct {
	// replaces is where its removed lines stand in the old file, and result where its added ones stand in the new.
	replaces, result span
	removed, added   []string
	// signed is all of its lines as the patch has them.
	signed []string
}

func parsePatch(text string) patch {
	var p patch
	inEdit := false
	for line := range strings.SplitSeq(text, "\n") {
		if header := strings.Fields(line); strings.HasPrefix(line, "@@ ") && len(header) >= 3 {
			p.old, p.new, inEdit = append(p.old, side{first: firstLine(header[1])}), append(p.new, side{first: firstLine(header[2])}), false
			continue
		} else if line == "" || len(p.old) == 0 || (line[0] == '\\' && !inEdit) {
			continue
		}
		before, after := &p.old[len(p.old)-1], &p.new[len(p.new)-1]
		if line[0] == ' ' {
			before.lines, after.lines, inEdit = append(before.lines, line[1:]), append(after.lines, line[1:]), false
			continue
		}
		if !inEdit {
			p.edits, inEdit = append(p.edits, edit{replaces: before.seamAtEnd(), result: after.seamAtEnd()}), true
		}
		e := &p.edits[len(p.edits)-1]
		switch e.signed = append(e.signed, line); line[0] {
		case '-':
			before.lines, e.removed = append(before.lines, line[1:]), append(e.removed, line[1:])
			e.replaces.end++
		case '+':
			after.lines, e.added = append(after.lines, line[1:]), append(e.added, line[1:])
			e.result.end++
		}
	}
	return p
}

// firstLine reads "-12,3". A side without lines names the line before it.
func firstLine(header string) int {
	start, length, _ := strings.Cut(header[1:], ",")
	n, _ := strconv.Atoi(start)
	if length == "0" {
		n++
	}
	return n
}

// gain returns how many more times a passage stands in the file after the patch than before.
func (p patch) gain(passage []string) (n int) {
	for i := range p.new {
		n += len(copiesIn(p.new[i].lines, passage)) - len(copiesIn(p.old[i].lines, passage))
	}
	return n
}

// copiesIn returns where a passage stands in a text. An empty one stands nowhere.
func copiesIn(text, passage []string) []span {
	var copies []span
	for i := 0; len(passage) > 0 && i+len(passage) <= len(text); i++ {
		if slices.Equal(text[i:i+len(passage)], passage) {
			copies = append(copies, span{i, i + len(passage)})
		}
	}
	return copies
}

// signedLines returns the removed and added lines in order, each with its sign.
func (p patch) signedLines() []string { return p.gather(func(e edit) []string { return e.signed }) }

func (p patch) addedLines() []string { return p.gather(func(e edit) []string { return e.added }) }

func (p patch) removedLines() []string { return p.gather(func(e edit) []string { return e.removed }) }

func (p patch) gather(linesOf func(edit) []string) []string {
	var lines []string
	for _, e := range p.edits {
		lines = append(lines, linesOf(e)...)
	}
	return lines
}

// shift returns where a line of the old file stands in the new one.
func (p patch) shift(line int) int {
	moved := line
	for _, e := range p.edits {
		if e.replaces.end <= line {
			moved += len(e.added) - len(e.removed)
		}
	}
	return moved
}

// meets reports whether an edit overlaps or adjoins some lines of the old file. To git, another edit of those would be a conflict.
func (p patch) meets(lines span) bool {
	return slices.ContainsFunc(p.edits, func(e edit) bool { return e.replaces.meets(lines) })
}

// removes reports whether an edit takes a line of the old file away.
func (p patch) removes(line int) bool {
	return slices.ContainsFunc(p.edits, func(e edit) bool { return e.replaces.first <= line && line < e.replaces.end })
}

// byNumber returns the lines of some hunks by their numbers.
func byNumber(sides ...side) map[int]string {
	lines := map[int]string{}
	for _, s := range sides {
		for i, text := range s.lines {
			lines[s.first+i] = text
		}
	}
	return lines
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

// mayChange reports whether a diff lists a file, or is cut short.
func mayChange(diff *pr.Diff, path string) bool {
	_, listed := fileIn(diff, path)
	return listed || diff.Cut
}

// pathInBase returns the name that a file has in a diff's base.
func pathInBase(diff *pr.Diff, path string) string {
	file, _ := fileIn(diff, path)
	return cmp.Or(file.OldPath, path)
}

// patchIn returns a file's patch, and whether that is known.
func patchIn(diff *pr.Diff, path string) (patch, bool) {
	file, listed := fileIn(diff, path)
	if !listed {
		return patch{}, !diff.Cut
	}
	return parsePatch(file.Patch), file.Patch != "" || (file.Renamed && file.Lines == 0)
}
