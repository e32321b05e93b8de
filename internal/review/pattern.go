package review

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"reviewloop/internal/words"
)

// pattern is a regular expression for one line, in any letter case. One that
// begins with "<!--" is for HTML comments, and any other for visible text.
type pattern struct {
	hidden bool
	// mayMatch is a cheap test that every match passes. Most lines fail it, and then the expression is never compiled.
	mayMatch   func(text string) bool
	expression func() *regexp.Regexp
}

func newPattern(source string) (*pattern, error) {
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return &pattern{
		hidden:     strings.HasPrefix(source, "<!--"),
		mayMatch:   literalFilter(parsed),
		expression: words.LazyRegexp("(?i)" + source),
	}, nil
}

func mustPattern(source string) *pattern {
	p, err := newPattern(source)
	if err != nil {
		panic(err)
	}
	return p
}

// lineTest returns a test of whether an expression matches the start of a line in lower case.
func lineTest(source string) func(*line) bool {
	compiled := sync.OnceValue(func() *pattern { return mustPattern(source) })
	return func(l *line) bool { return compiled().find(l, clip(l.lower, 200)) != nil }
}

// literalFilter returns a test for the literal text that an expression needs, in whatever order it stands.
func literalFilter(re *syntax.Regexp) func(string) bool {
	var parts []func(string) bool
	for _, sub := range re.Sub {
		parts = append(parts, literalFilter(sub))
	}
	switch re.Op {
	case syntax.OpLiteral:
		literal := strings.ToLower(string(re.Rune))
		return func(text string) bool { return strings.Contains(text, literal) }
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return func(text string) bool {
			return !slices.ContainsFunc(parts, func(passes func(string) bool) bool { return !passes(text) })
		}
	case syntax.OpAlternate:
		return func(text string) bool {
			return slices.ContainsFunc(parts, func(passes func(string) bool) bool { return passes(text) })
		}
	}
	return func(string) bool { return true }
}

// find returns the match and its groups in text that belongs to a line.
func (p *pattern) find(l *line, text string) []string {
	if l.kind == codeLine || p.hidden != (l.kind == hiddenLine) {
		return nil
	}
	if text = clip(text, maxLine); !p.mayMatch(text) {
		return nil
	}
	return p.expression().FindStringSubmatch(text)
}

// applicableTo returns only the rules that may match somewhere in a document. Dropping the rest early saves time.
func (w wording) applicableTo(d *document) wording {
	var all strings.Builder
	for i := range d.lines {
		if l := &d.lines[i]; l.kind != codeLine {
			all.WriteString(clip(l.lower, maxLine))
			all.WriteString(l.links)
			all.WriteByte('\n')
		}
	}
	few := wording{}
	for means, rs := range w {
		for _, r := range rs {
			if r.all[0].mayMatch(all.String()) {
				few[means] = append(few[means], r)
			}
		}
	}
	return few
}

// rule is one wording: patterns that must each match some line, and patterns that must match none.
type rule struct {
	all, none []*pattern
	// under, if set, finds the title of the only section that the others see.
	under *pattern
	// fromUser is set if a user added it to a built-in preset.
	fromUser bool
}

// rules are the wordings that mean one thing.
type rules []rule

// view returns the text of a line that a kind of rule may see.
type view func(*line) string

// allText is the view for rules that prevent an approval: they also see quotes and code.
func allText(l *line) string { return l.lower }

// ownWords is the view for rules that approve: they see no quotes and no code.
func ownWords(l *line) string {
	switch {
	case l.quoted || l.tooComplex:
		return ""
	case l.kind == hiddenLine:
		return l.lower
	}
	return withoutCode(l.lower)
}

// ruleMatch is a match of a rule's first pattern.
type ruleMatch struct {
	text   string
	groups []string
	// from begins with the line that matched.
	from []line
}

// match finds the first rule that holds. The view is for its first pattern.
func (rs rules) match(lines []line, see view) (ruleMatch, bool) {
	for _, r := range rs {
		scope := lines
		if r.under != nil {
			title, ok := r.under.first(lines, see)
			if !ok {
				continue
			}
			scope = title.from[:sectionEnd(title.from, 0)]
		}
		missing := func(p *pattern) bool { _, ok := p.first(scope, allText); return !ok }
		present := func(p *pattern) bool { _, ok := p.first(scope, allText); return ok }
		if found, ok := r.all[0].first(scope, see); ok && !slices.ContainsFunc(r.all[1:], missing) && !slices.ContainsFunc(r.none, present) {
			return found, true
		}
	}
	return ruleMatch{}, false
}

func (rs rules) matchAny(lines []line) bool {
	_, ok := rs.match(lines, allText)
	return ok
}

func (p *pattern) first(lines []line, see view) (ruleMatch, bool) {
	for i := range lines {
		if found := p.find(&lines[i], see(&lines[i])); found != nil {
			return ruleMatch{found[0], found[1:], lines[i:]}, true
		}
	}
	return ruleMatch{}, false
}
