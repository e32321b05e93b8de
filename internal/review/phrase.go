package review

import (
	"slices"
	"strings"
	"sync"
)

// phrases is a set of word sequences, held as a graph without loops. Matching costs a map lookup
// for each word, where regular expressions of the same reach would be a hundred times slower.
type phrases struct {
	next map[string][]*phrases
	// any follows whatever word, and skip none.
	any, skip []*phrases
	final     bool
}

var grammarMarks = strings.NewReplacer("(", " ( ", ")", " ) ", "|", " | ", "?", " ? ", "\n", " | ")

// grammar compiles phrases when they are first needed. A line break or "|" parts alternatives, parentheses
// group, "?" makes what is before it optional, "_" is any word, "^" is the start of a clause and "$" its end.
func grammar(source string) func() *phrases {
	return sync.OnceValue(func() *phrases {
		start := &phrases{}
		if rest := start.alternatives(strings.Fields(grammarMarks.Replace(source)), &phrases{final: true}); len(rest) > 0 {
			panic("unbalanced parenthesis in a grammar, before: " + strings.Join(rest, " "))
		}
		return start
	})
}

// alternatives links p to end by each alternative, and gives the marks that follow the last.
func (p *phrases) alternatives(marks []string, end *phrases) []string {
	ends := func(marks []string) bool { return len(marks) == 0 || marks[0] == "|" || marks[0] == ")" }
	for from := p; len(marks) > 0 && marks[0] != ")"; {
		if marks[0] == "|" {
			from, marks = p, marks[1:]
			continue
		}
		size := 1
		for depth := 0; ; size++ {
			if mark := marks[size-1]; mark == "(" {
				depth++
			} else if mark == ")" {
				depth--
			}
			if depth == 0 {
				break
			}
		}
		part, to := marks[:size], end
		marks = marks[size:]
		optional := len(marks) > 0 && marks[0] == "?"
		if optional {
			marks = marks[1:]
		}
		if !ends(marks) {
			to = &phrases{}
		}
		if from.link(part, to); optional {
			from.skip = append(from.skip, to)
		}
		from = to
	}
	return marks
}

func (p *phrases) link(part []string, to *phrases) {
	switch part[0] {
	case "(":
		p.alternatives(part[1:], to)
	case "_":
		p.any = append(p.any, to)
	default:
		if p.next == nil {
			p.next = map[string][]*phrases{}
		}
		p.next[part[0]] = append(p.next[part[0]], to)
	}
}

// longest gives the end of the longest phrase that begins at a word, or -1.
func (p *phrases) longest(words []string, at int) int {
	end := -1
	if p.final {
		return at
	}
	follow := func(states []*phrases, at int) {
		for _, state := range states {
			end = max(end, state.longest(words, at))
		}
	}
	follow(p.skip, at)
	if at == 0 {
		follow(p.next["^"], at)
	}
	if at == len(words) {
		follow(p.next["$"], at)
		return end
	}
	follow(p.next[words[at]], at+1)
	follow(p.any, at+1)
	return end
}

// in reports whether any of the phrases occurs.
func (p *phrases) in(words []string) bool {
	for at := range words {
		if p.longest(words, at) > at {
			return true
		}
	}
	return false
}

// opens reports whether the words begin with one of the phrases.
func (p *phrases) opens(words []string) bool { return p.longest(words, 0) > 0 }

// replace puts one word in the place of each phrase.
func (p *phrases) replace(words []string, with string) []string {
	var out []string
	kept := 0
	for at := 0; at < len(words); at++ {
		if end := p.longest(words, at); end > at {
			out, kept, at = append(append(out, words[kept:at]...), with), end, end-1
		}
	}
	if out == nil {
		return words
	}
	return slices.Concat(out, words[kept:])
}
