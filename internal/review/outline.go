package review

import "strings"

// part is what a report's titles and marks make of a line.
type part int

const (
	partPlain    part = iota
	partMerits        // Strengths, checks that passed, and what was fixed.
	partVerdict       // The conclusion.
	partOptional      // Suggestions and nits.
	partConcerns      // Possible faults, which the verdict may call optional.
	partFaults
)

// place is where a line stands in a report.
type place struct {
	part part
	// title is set if the line only names what follows, and marked if its part comes from its own words.
	title, marked bool
}

// outline returns the place of each line. A title reaches to the next of its rank, and any other line over the list below it.
func outline(said []sentence, lines []line) []place {
	type scope struct {
		rank int
		part part
	}
	places, open := make([]place, len(lines)), []scope{{}}
	for i := range lines {
		l, own := &lines[i], 0
		for own < len(said) && said[own].line == i {
			own++
		}
		rank := rankOf(l)
		for open[len(open)-1].rank >= rank {
			open = open[:len(open)-1]
		}
		// Under a title in bold, a paragraph after the list is no longer one of its remarks.
		if top := open[len(open)-1]; top.rank == rankTitle && top.part <= partOptional && l.lists == 0 && lines[i-1].lists > 0 && l.visible() {
			open = open[:len(open)-1]
		}
		at := place{part: open[len(open)-1].part, title: rank <= rankTitle}
		if own > 0 {
			if at.title {
				at.part, at.marked = titlePart(said[:own], l, at.part)
			} else {
				at.part, at.marked = linePart(said[:own], l, at.part)
			}
			// "None." empties a section, whatever reasons follow.
			if i > 0 && places[i-1].title && at.part >= partOptional && saysNone(l) {
				at.part, open[len(open)-1].part = partPlain, partPlain
			}
		}
		places[i], open, said = at, append(open, scope{rank, at.part}), said[own:]
	}
	return places
}

// rankTitle is the rank of a title that is no heading.
const rankTitle = 7

// rankOf returns a greater number the lower a line ranks.
func rankOf(l *line) int {
	const short = 60
	switch {
	case l.kind == headingLine:
		return l.level
	case l.kind == summaryLine, l.lists == 0 && l.bold && len(l.text) < short && !strings.ContainsAny(strings.TrimLeft(strings.TrimSuffix(l.text, ":"), "0123456789."), ".:—"):
		return rankTitle
	case l.item, l.lists == 0 && !l.wraps && l.visible():
		return rankTitle + 1 + 2*l.lists
	}
	return rankTitle + 2 + 2*l.lists
}

// titlePart says what a title makes of the lines under it, and whether that is its own doing or that of the title above.
func titlePart(said []sentence, l *line, above part) (part, bool) {
	var title clauses
	for _, s := range said {
		title = append(title, s.clauses...)
	}
	switch {
	case isReportTitle(l):
		return partPlain, false
	case saysNone(l), title.has("mended-title") && !title.has("drawback"):
		return partMerits, true
	case title.has("severe-title"), hasSevereMark(l):
		return partFaults, true
	case title.has("optional", "minor-title") || said[0].known.has(formNitMark):
		return partOptional, true
	case title.has("verdict-title") || said[0].known.has(formApproval):
		return partVerdict, true
	case title.has("report-approval"):
		return partMerits, true
	case title.has("concern-title"):
		return max(partConcerns, above), true
	case title.has("fault-title") && !title.hasWord(wordLink):
		return partFaults, true
	case title.has("suggestion-title") && above != partMerits && above != partFaults:
		return partOptional, true
	case (title.has("merit-title") || title.hasWord("✅")) && !title.has("drawback"):
		return partMerits, true
	}
	return above, false
}

// linePart is like titlePart for any other line, of which only a mark, or the words that bring in a list, count.
func linePart(said []sentence, l *line, above part) (part, bool) {
	first, last := &said[0], &said[len(said)-1]
	switch {
	case hasSevereMark(l) && !first.clauses.has("mended-title"):
		return partFaults, true
	case hasMinorMark(l), first.known.has(formNitMark), last.introduces && last.clauses.has("optional", "minor-title"):
		return partOptional, true
	case strings.HasPrefix(l.lower, "✅") && above != partVerdict,
		last.introduces && last.clauses.has("merit-title", "vouching") && !last.clauses.has("drawback", "severe-title", "fault-title") && above != partFaults:
		return partMerits, true
	case last.introduces && len(l.text) < 50:
		return titlePart(said, l, above)
	}
	return above, false
}

// A mark opens its line, or stands in brackets, in a cell or after "Severity:".
const (
	beforeMark = `(^[^\pL\x60"]*(\pL\d+\W+)?|[(\[|] ?\W?\s?|\b(severity|priority): ?\W*)`
	afterMark  = `( (priority|severity|issue|note|point|suggestion))?( ?[:)\](|,—–]| - |$)`
)

var (
	hasSevereMark = lineTest(`^(\| )?(🔴|🟠|❌|🚨)|` + beforeMark + `(critical|high|medium|major|important|blocking|blocker|bug|(must|should)[ -]fix|p[012])` + afterMark)
	hasMinorMark  = lineTest(`^(\| )?(🟡|🟣|🔵|💡)|` + beforeMark + `((very )?minor|low|nit|nitpick|optional|suggestion|non-blocking|pre-existing|observation|p3)` + afterMark)
	// isReportTitle finds the title of a whole report, which may go on to name the pull request.
	isReportTitle = lineTest(`^\W*([\w-]+ ){0,2}(re-)?review( ?[:—–-] | (of|for) |$)`)
	// saysNone finds a line that opens by saying that there is nothing to list, and countsNone a title that says so itself.
	saysNone = lineTest(`^\W*(none|n/a|nothing|0|no ([\w-]+,? ){0,5}(issues|bugs|concerns|problems|findings|blockers|vulnerabilities|suggestions|changes|implications|impact|risks))` +
		`( (were |was )?(found|identified|detected|noted|spotted|needed|required|blocking|significant|major|here|to (flag|report|raise)|that [\w ]{1,30}|in (this|the) (pr|changes?|diff)))*( ?[^\w ,]|$)`)
	countsNone = lineTest(`^[^.]{3,45}(:| \||[—–-]) (none( found| identified)?|0)\W*$|^[^.]{3,45} \(0\)\W*$`)
)

// withoutEmptySections blanks each title for findings that has "None" under it or beside it, so that its mark makes no finding.
func withoutEmptySections(lines []line) []line {
	for i := range lines {
		l := &lines[i]
		empty := countsNone(l)
		if !empty && (rankOf(l) > rankTitle || i+1 == len(lines) || !saysNone(&lines[i+1]) || (i+2 < len(lines) && lines[i+2].item)) {
			continue
		}
		if title, _ := sentences(lines[i : i+1]); len(title) > 0 {
			if named, _ := titlePart(title, l, partPlain); named >= partOptional && !title[0].clauses.has("whole-title") {
				l.text, l.lower = "", ""
			}
		}
	}
	return lines
}
