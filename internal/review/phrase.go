package review

import (
	"embed"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// languageFiles holds the tables of language. language/README.md describes their notation.
//
//go:embed language/*.txt
var languageFiles embed.FS

var tables = map[string]func() *phrases{}

// languageText returns the text of all tables.
func languageText() string {
	var all []byte
	files, _ := languageFiles.ReadDir("language") // What is embedded can be read.
	for _, file := range files {
		text, _ := languageFiles.ReadFile("language/" + file.Name())
		all = append(all, text...)
	}
	return string(all)
}

// readTables finds the tables, each of which is compiled when it is first needed.
var readTables = sync.OnceFunc(func() {
	var name string
	sources := map[string]string{}
	for row := range strings.Lines(languageText()) {
		if strings.HasPrefix(row, "#") {
			continue
		}
		if row[0] != ' ' && row[0] != '\n' {
			name, row, _ = strings.Cut(row, ":")
		}
		sources[name] += row
	}
	for name, source := range sources {
		tables[name] = grammar(source)
	}
})

// table returns the phrases of a table, by its name.
func table(name string) *phrases {
	readTables()
	return tables[name]()
}

// phrases is a set of word sequences, held as a graph without loops. Matching costs a map lookup
// for each word, however many phrases there are.
type phrases struct {
	// next follows a word, open any word with that ending but a function word, and refs a phrase of another table.
	next, open []edge
	refs       []ref
	// unless follows no word, and only where no phrase of another table begins.
	unless []ref
	// openers holds, at the start, the words with which a phrase can begin: as the first of a clause, and further on.
	openers *[2]wordFilter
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

type ref struct {
	table func() *phrases
	to    *phrases
}

var grammarMarks = strings.NewReplacer("(", " ( ", ")", " ) ", "|", " | ", "?", " ? ", "\n", " | ")

// grammar compiles phrases when they are first needed.
func grammar(source string) func() *phrases {
	return sync.OnceValue(func() *phrases {
		start := &phrases{}
		if rest := start.alternatives(strings.Fields(grammarMarks.Replace(source)), &phrases{final: true}); len(rest) > 0 {
			panic("unbalanced parenthesis in a grammar, before: " + strings.Join(rest, " "))
		}
		start.openers = new([2]wordFilter)
		start.findOpeners(&start.openers[0], 0)
		start.findOpeners(&start.openers[1], 1)
		start.inlineSkips()
		return start
	})
}

// alternatives links p to end by each alternative, and returns the marks that follow the last.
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
		if name, ok := strings.CutPrefix(part[0], "<"); ok {
			p.refs = append(p.refs, ref{tables[strings.TrimSuffix(name, ">")], to})
		} else if name, ok := strings.CutPrefix(part[0], "!<"); ok {
			p.unless = append(p.unless, ref{tables[strings.TrimSuffix(name, ">")], to})
		} else if ending, ok := strings.CutPrefix(part[0], "*"); ok {
			p.open = append(p.open, edge{ending, to})
		} else {
			p.next = append(p.next, edge{part[0], to})
		}
	}
}

// wordFilter is a quick test that passes every word put into it, and few others.
type wordFilter [64]uint64

// slot returns the place of a word in a filter.
func slot(word string) (index uint32, bit uint64) {
	n := len(word)
	hash := (uint32(word[0]) | uint32(word[n/2])<<8 | uint32(word[n-1])<<16 | uint32(n)<<24) * 2654435761 >> 20
	return hash / 64, 1 << (hash % 64)
}

func (f *wordFilter) passes(word string) bool {
	index, bit := slot(word)
	return f[index]&bit != 0
}

// findOpeners adds the words that can follow a state, at the start of a clause (0) or further on (1).
func (p *phrases) findOpeners(into *wordFilter, at int) {
	for _, e := range p.next {
		index, bit := slot(e.word)
		into[index] |= bit
	}
	for _, e := range p.refs {
		for i, bits := range &e.table().openers[at] {
			into[i] |= bits
		}
	}
	for _, e := range p.unless {
		e.to.findOpeners(into, at)
	}
	if len(p.any)+len(p.open) > 0 {
		for i := range into {
			into[i] = math.MaxUint64
		}
	}
	for _, state := range p.skip {
		state.findOpeners(into, at)
	}
	if at == 0 {
		for _, state := range p.first {
			state.findOpeners(into, at)
		}
	}
}

// inlineSkips takes over the links of the states that are reached without a word, so that a search looks up each word once.
func (p *phrases) inlineSkips() {
	for len(p.skip) > 0 {
		other := p.skip[0]
		p.skip = append(p.skip[1:], other.skip...)
		p.any, p.first, p.last = append(p.any, other.any...), append(p.first, other.first...), append(p.last, other.last...)
		p.next, p.open, p.refs = append(p.next, other.next...), append(p.open, other.open...), append(p.refs, other.refs...)
		p.unless = append(p.unless, other.unless...)
	}
	p.index = make(map[string][]*phrases, len(p.next))
	for _, e := range p.next {
		p.index[e.word] = append(p.index[e.word], e.to)
	}
	p.next = nil
}

// lengths returns the phrases that begin at a word: bit n is set if one of them has n words.
func (p *phrases) lengths(words []string, at int) (found uint64) {
	if p.final {
		return 1
	}
	if p.openers != nil && at < len(words) && !p.openers[min(at, 1)].passes(words[at]) {
		return 0
	}
	follow := func(states []*phrases, step int) {
		for _, state := range states {
			found |= state.lengths(words, at+step) << step
		}
	}
	follow(p.skip, 0)
	if at == 0 {
		follow(p.first, 0)
	}
	for _, e := range p.refs {
		for inner := e.table().lengths(words, at); inner != 0; inner &= inner - 1 {
			n := bits.TrailingZeros64(inner)
			found |= e.to.lengths(words, at+n) << n
		}
	}
	for _, e := range p.unless {
		if e.table().lengths(words, at) == 0 {
			found |= e.to.lengths(words, at)
		}
	}
	if at == len(words) {
		follow(p.last, 0)
		return found
	}
	for _, e := range p.next {
		if e.word == words[at] {
			found |= e.to.lengths(words, at+1) << 1
		}
	}
	for _, e := range p.open {
		if strings.HasSuffix(words[at], e.word) && !table("function-word").isPrefixOf(words[at:at+1]) {
			found |= e.to.lengths(words, at+1) << 1
		}
	}
	follow(p.index[words[at]], 1)
	follow(p.any, 1)
	return found
}

// longest returns the end of the longest phrase that begins at a word, or -1.
func (p *phrases) longest(words []string, at int) int {
	found := p.lengths(words, at)
	if found == 0 {
		return -1
	}
	return at + bits.Len64(found) - 1
}

// occursIn reports whether any of the phrases occurs.
func (p *phrases) occursIn(words []string) bool {
	for at := range words {
		if p.openers[min(at, 1)].passes(words[at]) && p.longest(words, at) > at {
			return true
		}
	}
	return false
}

// isPrefixOf reports whether the words begin with one of the phrases.
func (p *phrases) isPrefixOf(words []string) bool { return p.longest(words, 0) > 0 }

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
