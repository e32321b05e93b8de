package review

import (
	"slices"
	"sort"
	"strings"
)

// This file applies the rule of process.go to a bot's review, as closely as each part of its layout calls for.

// unsettles reports whether anything in a text puts its verdict in doubt. The function says how closely each line is held.
func (p *prose) unsettles(levelOf func(at int) scrutiny) bool {
	// A long text may have a sentence now and then that is not plainly about the code. A short one may not.
	const sentencesPerStray = 8
	strays := 0
	for i := range p.sentences {
		s := &p.sentences[i]
		level := levelOf(s.line)
		if level == noStance && s.strays(&p.ownLines[s.line]) {
			strays++
		}
		if !s.withstands(level) || strays > len(p.sentences)/sentencesPerStray || (level > noProcess && givesOtherVerdict(p.ownLines, s.line)) ||
			(level == noStance && (s.qualifiesVerdict() || p.isAdverse(s))) {
			return true
		}
	}
	return false
}

// showsContent reports whether any part of a sentence does, apart from a verdict.
func (s *sentence) showsContent() bool {
	return s.known.has(formPraise|formCheck|formSettled) || s.unexplained().showsContent()
}

// strays reports whether a sentence shows no content, and is no plain description of the code either. A vendor's field or link is no sentence.
func (s *sentence) strays(l *line) bool {
	isField := hasOtherLabel(l) && len(strings.Fields(l.lower)) <= 8 && s.clauses.opens("field")
	describes := (s.clauses.namesCode() || s.clauses.has("code-word")) && !s.unknown.has("judging")
	return (s.unknown.anyLongerThan(1) || len(s.unknown) > 1) && l.links == "" && !isField && !describes &&
		!s.introduces && !s.isTrimming() && !s.showsContent() && !s.unknown.isForeign()
}

// isAdverse reports whether a sentence denies something or names a harm, with no sign of content in its paragraph or after its "but".
func (p *prose) isAdverse(s *sentence) bool {
	sides := s.unexplained().atTurns()
	unexcused := func(side clauses) bool { return side.has("adverse") && !side.showsContent() }
	if s.isTrimming() || s.unknown.isForeign() || !slices.ContainsFunc(sides, unexcused) {
		return false
	}
	from, to := s.line, s.line+1
	for from > 0 && p.ownLines[from].wraps {
		from--
	}
	for to < len(p.ownLines) && p.ownLines[to].wraps {
		to++
	}
	return slices.ContainsFunc(sides[1:], unexcused) || !p.showsContent(from, to)
}

// showsContent reports whether any sentence in a range of lines does, apart from a verdict.
func (p *prose) showsContent(from, to int) bool {
	return slices.ContainsFunc(p.within(from, to), func(s sentence) bool { return s.showsContent() })
}

// within returns the sentences that begin in a range of lines.
func (p *prose) within(from, to int) []sentence {
	first := func(line int) int {
		return sort.Search(len(p.sentences), func(i int) bool { return p.sentences[i].line >= line })
	}
	return p.sentences[first(from):first(to)]
}

// listsFaults reports whether a summary has a list under a title such as "Concerns".
func (p *prose) listsFaults(places []place) bool {
	return slices.ContainsFunc(p.sentences, func(s sentence) bool {
		l := &p.ownLines[s.line]
		return l.item && l.folds == 0 && places[s.line].part >= partConcerns && !saysNone(l) && !s.unexplained().showsContent()
	})
}

// hasSilentSection reports whether a report has a section of running text that gives no verdict and shows no content.
// What it says of that side of the change is not understood.
func (p *prose) hasSilentSection(places []place) bool {
	for from, to := 0, 1; from < len(p.ownLines); from, to = to, to+1 {
		for to < len(p.ownLines) && !isHeading(&p.ownLines[to]) {
			to++
		}
		said := p.within(from+1, to)
		tells := slices.ContainsFunc(said, func(s sentence) bool {
			l := &p.ownLines[s.line]
			return l.lists+l.folds == 0 && s.unknown.anyLongerThan(3) && !s.introduces && !s.isTrimming() && !isRow(l)
		})
		approves := slices.ContainsFunc(said, func(s sentence) bool { opens, decisive := s.approval(); return opens || decisive })
		if title := &p.ownLines[from]; isHeading(title) && places[from].part == partPlain && !isAboutTheWhole(p.ownLines, &p.ownLines[to-1]) &&
			tells && !approves && !p.showsContent(from, to) {
			return true
		}
	}
	return false
}

// isUnsettled reports whether the rest of a preset's finished review puts its verdict in doubt.
func (r *response) isUnsettled(most scrutiny) bool {
	lines, verdict := r.besideVerdict()
	p := newProse(r.document, lines, textContext{reporting: true})
	places := outline(p.sentences, lines)
	isReport, isTemplate := r.preset.writesReports() && !r.says(meansSummary), r.says(meansTemplate)
	if most > noProcess && ((isReport && p.hasSilentSection(places)) || (!isReport && p.listsFaults(places))) {
		return true
	}
	return p.unsettles(func(at int) scrutiny {
		l, level := &lines[at], noProcess
		switch part := places[at].part; {
		case isTemplate && l.kind != summaryLine && (l.links == "" || l.kind == headingLine || at == verdict.from):
			level = onlyTemplate
		case isRow(l), l.alert, isReport && (part >= partOptional || part == partMerits):
		case l.folds == 0 && (l.lists == 0 || isReport), verdict.from <= at && at < verdict.to:
			level = noStance
		}
		return min(level, most)
	})
}

// isRow reports whether a line is a row of a table.
func isRow(l *line) bool { return strings.HasPrefix(l.lower, "|") || strings.Contains(l.lower, " | ") }

// withoutLayout returns the reviewer's own prose, with its findings and its trimmings hidden.
func (r *response) withoutLayout() []line {
	lines := r.ownProse()
	var hidden []item
	for _, it := range r.items(lines) {
		// What a report says of a nit can still show it to be more.
		if r.preset.writesReports() {
			it.to = it.from + 1
		}
		hidden = append(hidden, it)
	}
	for i := range lines {
		_, titlesFindings := r.opens(lines[i : i+1])
		switch trims := r.wording[meansTrimming].matchAny(lines[i : i+1]); {
		case trims && lines[i].kind != plainLine:
			hidden = append(hidden, item{from: i, to: sectionEnd(lines, i)})
		case trims || titlesFindings:
			hidden = append(hidden, item{from: i, to: i + 1})
		}
	}
	for _, it := range hidden {
		for i := it.from; i < it.to; i++ {
			lines[i].kind = hiddenLine
		}
	}
	return lines
}

// besideVerdict returns the lines that are held to the rule, and the range of the passage that the preset's clean
// wording opens. That wording is replaced by a verdict of a known form.
func (r *response) besideVerdict() (lines []line, opened item) {
	lines = r.withoutLayout()
	verdict, clean := r.wording[meansClean].match(lines, ownWords)
	ownsQuotes := r.says(meansTemplate) || r.preset.writesReports()
	for i := range lines {
		// A note that such a bot sets as a quote is its own.
		lines[i].quoted = lines[i].quoted && !ownsQuotes
		if found := verdictLine().FindStringSubmatch(clip(lines[i].lower, 150)); found != nil && found[1] != "" {
			lines[i].lower = "lgtm"
		}
	}
	if !clean || verdict.from[0].kind == hiddenLine {
		return lines, item{}
	}
	l := &verdict.from[0]
	before, after, _ := strings.Cut(withoutCode(l.lower), verdict.text)
	switch last := verdict.text[max(len(verdict.text)-1, 0):]; {
	case strings.TrimRight(verdict.text, ":—–- ") != strings.TrimSpace(verdict.text):
		l.lower = before + ". lgtm, " + after
	case last >= "a" && last <= "z" && strings.HasPrefix(after, " "):
		l.lower = before + ". no issues" + after
	default:
		l.lower = before + ". lgtm. " + after
	}
	from := slices.IndexFunc(lines, func(other line) bool { return other.from == l.from && other.lower == l.lower })
	return lines, item{from: from, to: from + len(passage(lines[from:]))}
}
