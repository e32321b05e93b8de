package change

import (
	"maps"
	"slices"
	"strconv"

	"reviewloop/internal/pr"
)

// This file rebuilds a file from the hunks of its diffs. A line that no hunk shows is the same in
// every version, so its number in the base can stand in for its text.

// version is a file as one commit has it, with what the base has since changed in other parts of it.
type version struct {
	diff *pr.Diff
	// own is what the commit does to the file. base is what the base has done to it since, unless baseUnknown is set.
	own, base   patch
	baseUnknown bool

	text    []string
	origins []origin
}

// origin says where a line of a version comes from.
type origin struct {
	// number is its number in the commit, or 0 if the base brought it later.
	number int
	// inBase is the lines of the commit's own base that it stands for.
	inBase span
}

// file is one file through several commits.
type file struct {
	Reader
	path     string
	versions map[*pr.Diff]*version
	// baseText holds the lines that some hunk shows of the latest base, and baseLength is past all that matter.
	baseText   map[int]string
	baseLength int
}

// rebuildAround is rebuild with the place's anchor too, and fails for a place without lines.
func (r Reader) rebuildAround(place Place, diffs ...*pr.Diff) (*file, bool) {
	if !place.HasLines() {
		return nil, false
	}
	return r.rebuild(place, slices.Insert(diffs, 0, r.ownDiff(place.Anchor))...)
}

// rebuild returns a place's file through some diffs, all on the base of the last. It reports whether each has its patch.
func (r Reader) rebuild(place Place, diffs ...*pr.Diff) (*file, bool) {
	f := &file{Reader: r, path: place.Path, versions: map[*pr.Diff]*version{}, baseText: map[int]string{}}
	for _, diff := range diffs {
		own, known := patchIn(diff, f.path)
		if !known {
			return nil, false
		}
		f.versions[diff] = &version{diff: diff, own: own}
	}
	for _, diff := range diffs {
		v := f.versions[diff]
		base, known := step{r, diff, diffs[len(diffs)-1]}.basePatch(f.path)
		if v.baseUnknown = !known; known {
			v.base = base
			f.learnBase(v)
		}
	}
	f.baseLength = lastOf(f.baseText) + place.Last
	for _, v := range f.versions {
		f.write(v)
	}
	return f, true
}

// basePatch returns what the base did to a file, and whether that is known.
func (s step) basePatch(path string) (patch, bool) {
	name := pathInBase(s.before, path)
	if name != pathInBase(s.after, path) || s.baseLost(name) {
		return patch{}, false
	}
	changed, _ := fileIn(s.baseGained(), name)
	base, known := patchIn(s.baseGained(), name)
	return base, known && !changed.Renamed
}

// learnBase notes what a version's hunks show of the latest base.
func (f *file) learnBase(v *version) {
	maps.Copy(f.baseText, byNumber(v.base.new...))
	for number, text := range byNumber(v.own.old...) {
		if !v.base.removes(number) {
			f.baseText[v.base.shift(number)] = text
		}
	}
}

// write applies a version's own edits to its base, and those of the later base that do not conflict with them.
// Where the base's work is unknown, the version is only its own hunks.
func (f *file) write(v *version) {
	shown := byNumber(slices.Concat(v.own.old, v.base.old)...)
	own, later := v.own.edits, slices.DeleteFunc(slices.Clone(v.base.edits), func(e edit) bool { return v.own.meets(e.replaces) })
	add := func(text string, from origin) { v.text, v.origins = append(v.text, text), append(v.origins, from) }
	lastShown := lastOf(shown)
	// at is a line of the commit's base, and number one of the commit.
	at, number := 1, 1
	add(startOfFile, origin{})
	for at <= lastShown || len(own)+len(later) > 0 || v.base.shift(at) <= f.baseLength {
		switch {
		case len(own) > 0 && own[0].replaces.first <= at:
			for _, text := range own[0].added {
				add(text, origin{number, own[0].replaces})
				number++
			}
			at, own = own[0].replaces.end, own[1:]
		case len(later) > 0 && later[0].replaces.first <= at:
			for _, text := range later[0].added {
				add(text, origin{0, later[0].replaces})
			}
			at, number, later = later[0].replaces.end, number+later[0].replaces.size(), later[1:]
		default:
			if text, ok := shown[at]; ok {
				add(text, origin{number, span{at, at + 1}})
			} else if !v.baseUnknown {
				add(f.baseLine(v.base.shift(at)), origin{number, span{at, at + 1}})
			}
			at, number = at+1, number+1
		}
	}
	add(endOfFile, origin{number, span{at, at}})
}

// These give the first and the last line a neighbour. No real line has a line break in it.
const startOfFile, endOfFile = "\nstart", "\nend"

func lastOf(lines map[int]string) (last int) {
	for number := range lines {
		last = max(last, number)
	}
	return last
}

// baseLine returns a line of the latest base, or a stand-in that no real line can equal.
func (f *file) baseLine(number int) string {
	if text, shown := f.baseText[number]; shown {
		return text
	}
	return "\n" + strconv.Itoa(number)
}

// find returns where a place's lines stand in the version of its anchor, unless the base has replaced the first or the last.
func (v *version) find(place Place) (span, bool) {
	index := func(number int) int {
		return slices.IndexFunc(v.origins, func(o origin) bool { return o.number == number })
	}
	first, last := index(place.First), index(place.Last)
	return span{first, last + 1}, first >= 0 && last >= first
}

// indexes returns where the lines with some numbers stand in a version.
func (v *version) indexes(numbers span) span {
	from := func(number int) int {
		if i := slices.IndexFunc(v.origins, func(o origin) bool { return o.number >= number }); i >= 0 {
			return i
		}
		return len(v.origins)
	}
	return span{from(numbers.first), from(numbers.end)}
}

func (v *version) at(lines span) []string { return v.text[lines.first:lines.end] }

// committed is at without the lines that the base brought later.
func (v *version) committed(lines span) []string {
	var text []string
	for i := lines.first; i < lines.end; i++ {
		if v.origins[i].number != 0 {
			text = append(text, v.text[i])
		}
	}
	return text
}

// isContested reports whether the base may have had a hand in what became of some lines: it has edited them, or their neighbours, or taken them in.
func (v *version) isContested(lines span) bool {
	passage, watched := v.at(lines), lines.orNeighbours(len(v.text))
	return v.baseUnknown || (isDistinctive(passage) && v.base.gain(passage) > 0) ||
		slices.ContainsFunc(v.origins[watched.first:watched.end], func(o origin) bool { return v.base.meets(o.inBase) })
}
