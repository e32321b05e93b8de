package review

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// pattern is a regular expression for one line, in any letter case. One that
// begins with "<!--" is for HTML comments, and any other for visible text.
type pattern struct {
	hidden bool
	// clues holds text of which every match contains some. Most lines have none, and then the expression is never compiled.
	clues      []string
	expression func() *regexp.Regexp
}

func newPattern(source string) (*pattern, error) {
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return &pattern{
		hidden:     strings.HasPrefix(source, "<!--"),
		clues:      cluesOf(parsed),
		expression: lazyRegexp("(?i)" + source),
	}, nil
}

func lazyRegexp(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

func cluesOf(re *syntax.Regexp) []string {
	var clues []string
	switch re.Op {
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(re.Rune))}
	case syntax.OpCapture, syntax.OpPlus:
		return cluesOf(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if these := cluesOf(sub); shortest(these) > shortest(clues) {
				clues = these
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			these := cluesOf(sub)
			if these == nil {
				return nil
			}
			clues = append(clues, these...)
		}
	}
	return clues
}

func shortest(clues []string) int {
	if len(clues) == 0 {
		return 0
	}
	return len(slices.MinFunc(clues, func(a, b string) int { return len(a) - len(b) }))
}

// find gives the match and its groups in text that belongs to a line.
func (p *pattern) find(l *line, text string) []string {
	if l.kind == codeLine || p.hidden != (l.kind == hiddenLine) {
		return nil
	}
	if p.clues != nil && !slices.ContainsFunc(p.clues, func(clue string) bool { return strings.Contains(text, clue) }) {
		return nil
	}
	return p.expression().FindStringSubmatch(text)
}

// rule is one wording: patterns that must each match some line, and patterns that must match none.
type rule struct{ all, none []*pattern }

// rules are the wordings that mean one thing.
type rules []rule

// view gives the text of a line that a kind of rule may see.
type view func(*line) string

// everything is the view for wording that holds an approval back.
func everything(l *line) string { return l.lower }

// ownWords is the view for wording that approves: it has no quotes and no code.
func ownWords(l *line) string {
	switch {
	case l.quoted:
		return ""
	case l.kind == hiddenLine:
		return l.lower
	}
	return withoutCode(l.lower)
}

// match gives the groups of the first rule that holds. They come from its first pattern.
func (rs rules) match(lines []line, see view) (groups []string, ok bool) {
	for _, r := range rs {
		found := firstMatch(r.all[0], lines, see)
		if found != nil &&
			!slices.ContainsFunc(r.all[1:], func(p *pattern) bool { return firstMatch(p, lines, see) == nil }) &&
			!slices.ContainsFunc(r.none, func(p *pattern) bool { return firstMatch(p, lines, everything) != nil }) {
			return found[1:], true
		}
	}
	return nil, false
}

func (rs rules) hold(lines []line) bool {
	_, ok := rs.match(lines, everything)
	return ok
}

func firstMatch(p *pattern, lines []line, see view) []string {
	for i := range lines {
		if found := p.find(&lines[i], see(&lines[i])); found != nil {
			return found
		}
	}
	return nil
}
