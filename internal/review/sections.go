package review

import (
	"cmp"
	"strconv"
	"strings"

	"reviewloop/internal/words"
)

// sectionEnd returns the index after the last line that belongs under the title at i.
func sectionEnd(lines []line, i int) int {
	title := &lines[i]
	for end := i + 1; end < len(lines); end++ {
		l := &lines[end]
		switch {
		case l.folds < title.folds, title.quoted && !l.quoted:
			return end
		case l.folds > title.folds || title.kind == hiddenLine:
		case l.kind == summaryLine:
			return end
		case title.kind == summaryLine:
		case l.kind == hiddenLine && strings.HasSuffix(l.lower, "_end -->"):
			return end
		case l.kind == headingLine && (title.kind != headingLine || l.level <= title.level):
			return end
		}
	}
	return len(lines)
}

func (w wording) withoutIgnored(lines []line) []line {
	kept := make([]line, 0, len(lines))
	for i := 0; i < len(lines); i++ {
		if (lines[i].kind != plainLine || lines[i].bold) && w[meansIgnored].matchAny(lines[i:i+1]) {
			i = sectionEnd(lines, i) - 1
		} else {
			kept = append(kept, lines[i])
		}
	}
	return kept
}

// findings returns the findings in a body. Those that only link to a thread of their own are returned separately.
func (w wording) findings(d *document, lines []line) (own, threaded []Finding) {
	for _, it := range w.items(lines) {
		part := lines[it.from:it.to]
		if part[0].struck || w[meansSettled].matchAny(part[:1]) || (len(part) == 1 && isNone(part[0].lower)) {
			continue
		}
		if len(own)+len(threaded) == maxFindings {
			d.cut = true
			break
		}
		f := Finding{Severity: it.severity, Body: d.excerpt(part)}
		// A finding's own mark outranks its section.
		head := part[:min(len(part), 2)]
		if severity, ok := w.severity(head); ok {
			f.Severity = severity
		}
		f.Level = cmp.Or(w.level(head), it.level)
		f.Path, f.Line = locate(lines, it)
		if strings.Contains(part[0].links, "#discussion_r") {
			threaded = append(threaded, f)
		} else {
			own = append(own, f)
		}
	}
	return own, threaded
}

func isNone(text string) bool {
	switch strings.Trim(text, ".!()") {
	case "none", "n/a", "no findings", "none found", "none identified", "nothing":
		return true
	}
	return false
}

// item is the lines of one finding.
type item struct {
	from, to int
	severity Severity
	// level is that of its section.
	level Level
	// file is the path in the title of the folded block around it.
	file string
}

// items finds the sections of findings, and the findings that stand outside any by their own mark.
func (w wording) items(lines []line) []item {
	var all []item
	starts := func(i int) bool { return w[meansItem].matchAny(lines[i : i+1]) }
	opens := func(i int) bool { _, ok := w.opens(lines[i : i+1]); return ok }
	for i := 0; i < len(lines); {
		end := i + 1
		if severity, ok := w.opens(lines[i:end]); ok {
			// Only a folded block is sure to hold all that follows: a title of another kind ends at the next one.
			for end < len(lines) && !opens(end) {
				end++
			}
			end = sectionEnd(lines[:end], i)
			for _, it := range split(lines[:end], i, starts) {
				it.severity, it.level = severity, w.level(lines[i:i+1])
				all = append(all, it)
			}
		} else if starts(i) {
			for end < len(lines) && !starts(end) && !opens(end) {
				end++
			}
			end = itemEnd(lines[:end], i)
			all = append(all, item{from: i, to: end, severity: Blocker})
		}
		i = end
	}
	return all
}

func itemEnd(lines []line, i int) int {
	end := sectionEnd(lines, i)
	for next := i + 1; next < end; next++ {
		if l := &lines[next]; lines[i].item && (l.lists < lines[i].lists || (l.item && l.lists == lines[i].lists)) {
			return next
		}
	}
	return end
}

// split cuts the section that runs from a title to the end of the lines: by the names of files, by the reviewer's
// own mark for an item, else by folded blocks or list items. A section with none of them is one finding.
func split(lines []line, title int, marked func(int) bool) []item {
	folded := func(i int) bool { return lines[i].kind == summaryLine && lines[i].folds == lines[title].folds+1 }
	listed := func(i int) bool { return lines[i].item && lines[i].lists <= lines[title].lists+1 }
	// Where the section opens with the name of a file, each such line does.
	named := func(i int) bool { return isFileName(&lines[i]) && isFileName(&lines[title+1]) }
	for _, starts := range []func(int) bool{named, marked, folded, listed} {
		var items []item
		file := ""
		for i := title + 1; i < len(lines); i++ {
			if name, count, _ := strings.Cut(lines[i].text, " "); lines[i].kind == summaryLine && fileCount().MatchString(count) {
				file = name
			}
			if starts(i) {
				items = append(items, item{from: i, file: file})
			}
		}
		for n, end := len(items)-1, len(lines); n >= 0; n-- {
			items[n].to, end = itemEnd(lines[:end], items[n].from), items[n].from
			if len(items) > 1 && named(end) {
				items[n].file = strings.Trim(lines[end].text, "`")
			}
		}
		if len(items) > 0 {
			return items
		}
	}
	// An empty section holds nothing, unless its title counts findings or is all that the reviewer says.
	if l := &lines[title]; title == len(lines)-1 && (l.kind == hiddenLine || l.kind == headingLine) && !strings.ContainsAny(l.text, "123456789") {
		return nil
	}
	return []item{{from: min(title+1, len(lines)-1), to: len(lines)}}
}

// isFileName reports whether a line is a path in bold, and nothing else.
func isFileName(l *line) bool {
	return l.bold && l.lists == 0 && fileName().MatchString(clip(l.text, 400))
}

var (
	fileName  = words.LazyRegexp("^`[^` :]+`$")
	fileCount = words.LazyRegexp(`^\(\d+\)$`)
	permalink = words.LazyRegexp(`/blob/[0-9a-f]{40}/([^\s#]+)#L(\d+)`)
	pathLine  = words.LazyRegexp("([\\w./-]*\\w\\.[A-Za-z]\\w*)(?::|` `|\\[R)(\\d+)")
	bareLine  = words.LazyRegexp("^`(\\d+)(-\\d+)?`")
)

// locate finds the place in the code that a finding names in its title or just below it, or by a link just above it.
func locate(lines []line, it item) (path string, number int) {
	first := clip(lines[it.from].text, 400)
	m := pathLine().FindStringSubmatch(first)
	if m == nil && it.from+1 < it.to && lines[it.from].kind == summaryLine {
		m = pathLine().FindStringSubmatch(clip(lines[it.from+1].text, 400))
	}
	if m == nil && it.from > 0 {
		m = permalink().FindStringSubmatch(clip(lines[it.from-1].text, 400))
	}
	if m == nil {
		if m = bareLine().FindStringSubmatch(first); m == nil || it.file == "" {
			return it.file, 0
		}
		m = []string{"", it.file, m[1]}
	}
	number, _ = strconv.Atoi(m[2]) // A number too large for a line names none.
	return m[1], number
}

// excerpt returns the Markdown of some lines, out of any quote around them.
func (d *document) excerpt(part []line) string {
	first, last := &part[0], &part[len(part)-1]
	end := min(d.after(last), first.from+maxExcerpt)
	rows := strings.Split(strings.ToValidUTF8(string(d.source[first.from:end]), ""), "\n")
	for i := range rows {
		if first.quoted {
			rows[i] = strings.TrimPrefix(strings.TrimPrefix(rows[i], ">"), " ")
		}
	}
	// The tags that close its section, or open the next, are not part of it.
	for len(rows) > 1 && len(rows[len(rows)-1]) < 80 && onlyTags().MatchString(rows[len(rows)-1]) {
		rows = rows[:len(rows)-1]
	}
	return strings.TrimSpace(strings.Join(rows, "\n"))
}

const maxExcerpt = 8 << 10

var onlyTags = words.LazyRegexp(`^(</?\w+>|[\s>*-])*$`)

// asFinding reads the whole body as one finding.
func (d *document) asFinding(severity Severity, why string) Reading {
	label := Feedback
	if severity == Minor {
		label = Nit
	}
	return Reading{Label: label, Why: why, Findings: []Finding{{Severity: severity, Body: string(d.source)}}}
}

// asFindingAt reads some lines as one blocker.
func (d *document) asFindingAt(lines []line, why string) Reading {
	return Reading{Label: Feedback, Why: why, Findings: []Finding{{Severity: Blocker, Body: d.excerpt(lines)}}}
}

// passage returns the first line and the running text that follows it.
func passage(lines []line) []line {
	end := 1
	for end < len(lines) && lines[end].kind == plainLine && lines[end].folds == lines[0].folds {
		end++
	}
	return lines[:end]
}

func firstNumber(groups []string) int {
	for _, group := range groups {
		if n, err := strconv.Atoi(group); err == nil {
			return n
		}
	}
	return 0
}
