package review

import (
	"slices"
	"strings"
	"sync"
)

// phrases is a set of word sequences, held as a graph without loops. Matching costs a map lookup
// for each word, however many phrases there are.
type phrases struct {
	next []edge
	// index stands in for next at the start, which has many edges and is tried at every word.
	index map[string][]*phrases
	// any follows whatever word, and skip none. first and last follow the start and the end of a clause.
	any, skip, first, last []*phrases
	final                  bool
}

type edge struct {
	word string
	to   *phrases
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
		start.absorb()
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
	case "^":
		p.first = append(p.first, to)
	case "$":
		p.last = append(p.last, to)
	default:
		p.next = append(p.next, edge{part[0], to})
	}
}

// absorb takes over the links of the states that are reached without a word, so that a search looks up each word once.
func (p *phrases) absorb() {
	for len(p.skip) > 0 {
		other := p.skip[0]
		p.skip = append(p.skip[1:], other.skip...)
		p.any, p.first, p.last = append(p.any, other.any...), append(p.first, other.first...), append(p.last, other.last...)
		p.next = append(p.next, other.next...)
	}
	p.index = make(map[string][]*phrases, len(p.next))
	for _, e := range p.next {
		p.index[e.word] = append(p.index[e.word], e.to)
	}
	p.next = nil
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
		follow(p.first, at)
	}
	if at == len(words) {
		follow(p.last, at)
		return end
	}
	for _, e := range p.next {
		if e.word == words[at] {
			end = max(end, e.to.longest(words, at+1))
		}
	}
	follow(p.index[words[at]], at+1)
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
