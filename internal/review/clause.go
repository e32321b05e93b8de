package review

import (
	"slices"
	"strings"
)

// force is what a clause or a sentence does. They are in rising order of weight, and a sentence has that of its weightiest clause.
type force int

const (
	courteous force = iota // Thanks or a greeting.
	backs                  // A check that was made, or a point that is settled.
	pleased                // Praise or agreement, perhaps about a part or about the talk.
	nods                   // It approves, if nothing else is said.
	assents                // It approves, unless it could be about something else.
	approves
	describes // It is not understood, but nothing in it is worrying.
	remarks   // It is marked as optional.
	doubts
	demands
)

// setting is what is known of a text before it is read.
type setting struct {
	// describing is set for a bot that sums up the change: a clause is harmless if nothing in it is worrying.
	describing bool
	// inline is set for a comment on a line, where "this" is definite.
	inline bool
	// anchored is set if any sentence names something definite, to which "it" can refer.
	anchored bool
}

// judgement is what one sentence does, taken alone.
type judgement struct {
	force force
	// does holds the forces of its clauses that are known to be harmless.
	does [describes]bool
	// bare is set for an optional mark with no remark of its own, such as "Not a blocker."
	bare bool
	// These say what kinds of words its other clauses have.
	grave, faults, turns bool
	// states is set if it states something about the code.
	states bool
	// understated is set for a remark that may be more than a nit.
	understated bool
}

func (in setting) judge(s *sentence) judgement {
	var j judgement
	open := sentence{asks: s.asks} // The clauses that are not known to be harmless.
	marked, last := false, describes
	for _, clause := range s.clauses {
		parts := [][]string{clause}
		if _, whole := formula(clause); !whole {
			parts = atConjunctions(clause)
		}
		for _, words := range parts {
			f, whole := formula(words)
			if !whole {
				words = plainly(words)
				f = harmless(words, last)
			}
			if slices.Contains(words, wordMinor) {
				marked, f = true, describes
			}
			// Approving words inside a remark belong to the remark.
			if last = f; f == describes || s.asks || (marked && !onlyNitTalk(open.clauses)) {
				open.clauses = append(open.clauses, words)
			} else {
				j.force, j.does[f] = max(j.force, f), true
			}
		}
	}
	if len(open.clauses) > 0 {
		j.grave, j.faults, j.turns = open.has(grave()), open.has(failing()), turning().opens(open.clauses[0])
		j.bare = marked && onlyNitTalk(open.clauses)
		j.force = in.weighOpen(&open, &j, marked)
	}
	return j
}

func onlyNitTalk(clauses [][]string) bool {
	return !slices.ContainsFunc(clauses, func(c []string) bool { return !covered(c, nitTalk()) })
}

// weighOpen judges the clauses of a sentence that are not known to be harmless.
func (in setting) weighOpen(s *sentence, j *judgement, marked bool) force {
	concrete := s.isConcrete()
	faulty := j.faults || s.has(blemishing())
	self := aboutSelf().opens(s.clauses[0])
	asks := slices.ContainsFunc(s.clauses, func(c []string) bool {
		return (requesting().in(c) || ordering().opens(c)) && !idle().in(c) && (in.inline || in.anchored || !vague().in(c))
	})
	// What it states about the code, as opposed to a question, a feeling or a report of the author's own reading.
	var stated sentence
	for _, c := range s.clauses {
		if !s.asks && !aboutSelf().opens(c) && !musing().in(c) && !approving().in(c) && !waiting().in(c) {
			stated.clauses = append(stated.clauses, c)
		}
	}
	j.states = stated.has(naming()) ||
		(stated.isConcrete() && !self && (in.inline || slices.ContainsFunc(stated.clauses, func(c []string) bool { return len(c) > 3 })))
	switch {
	case marked && !j.grave && !s.has(insisting()):
		j.understated = j.faults
		return remarks
	case cosmetic().opens(s.clauses[0]) && !j.grave && !j.faults && !s.has(symptoms()):
		j.understated = true
		return remarks
	case concrete && s.has(conditions()) && !s.has(waiting()) && !s.asks && (j.does[approves] || s.has(approving()) || s.has(withholding())):
		return demands
	case asks, in.inline && s.has(pointed()), faulty && concrete, concrete && !self && s.has(wanting()):
		return demands
	case (in.inline || in.anchored) && (stated.has(failing()) || stated.has(blemishing())):
		return demands
	case stated.has(contrasting()), j.states && (j.turns || j.grave || stated.has(symptoms())):
		return demands
	case s.asks || marked || j.grave || j.turns || faulty || s.has(hedging()) || s.has(approving()):
		return doubts
	}
	return describes
}

// formula reports whether a clause consists of set phrases alone, and what they do.
func formula(words []string) (f force, whole bool) {
	kinds := [...]struct {
		*phrases
		force
	}{{approving(), approves}, {assenting(), assents}, {nodding(), nods}, {thanking(), courteous}, {padding(), courteous}}
	for at := 0; at < len(words); {
		end, does := at, courteous
		for _, kind := range kinds {
			if n := kind.longest(words, at); n > end {
				end, does = n, kind.force
			}
		}
		if end == at {
			return describes, false
		}
		at, f = end, max(f, does)
	}
	return f, !hearsay().in(words)
}

func covered(words []string, by *phrases) bool {
	for at := 0; at < len(words); {
		if at = by.longest(words, at); at < 0 {
			return false
		}
	}
	return true
}

// atConjunctions cuts a clause at "and" and "so", and before "but", "now that" or a "with" that brings in a nit.
func atConjunctions(clause []string) [][]string {
	var parts [][]string
	from := 0
	for i, word := range clause {
		switch {
		case i == len(clause)-1:
		case i == from:
			if word == "and" {
				from++
			}
		case word == "and" || (word == "so" && !slices.Contains([]string{"far", "much", "long"}, clause[i+1])):
			parts, from = append(parts, clause[from:i]), i+1
		case word == "now" && clause[i+1] == "that" && i+2 < len(clause):
			parts, from = append(parts, clause[from:i]), i
		case word == "but" || (word == "with" && optional().in(clause[i:min(i+6, len(clause))])):
			parts, from = append(parts, clause[from:i]), i
		}
	}
	return append(parts, clause[from:])
}

// plainly replaces the phrases whose single words would mislead.
func plainly(words []string) []string {
	if !limiting().in(words) {
		words = mending().replace(words, wordMended)
	}
	return optional().replace(reassuring().replace(words, wordFine), wordMinor)
}

// maxHarmless is how many words a clause may have for one phrase in it to vouch for the rest.
const maxHarmless = 16

// harmless tells a clause that is known to be well meant from any other. One that follows
// a well-meant clause may also be a few bare words, as in "checked the parser and the tests".
func harmless(words []string, before force) force {
	f := describes
	switch {
	case backing().in(words):
		f = backs
	case praising().in(words), len(words) > 1 && covered(words, smallTalk()):
		f = pleased
	case (before == backs || before == pleased) && len(words) <= 5 && !finiteVerb().in(words) &&
		(listing().opens(words) || strings.HasSuffix(words[0], "ing")):
		f = before
	}
	if f == describes || len(words) > maxHarmless || hedging().in(words) || objects(words) {
		return describes
	}
	return f
}

var (
	naming     = grammar(wordCode)
	finiteVerb = grammar(`is | are | was | were | has | have | does | do | can | gets | goes | returns | got`)
	listing    = grammar(`(the | its | both | on | in | against | for | including | especially | #code) | (locally | tests | docs | fixtures | staging | tidy | simple | clear | focused | readable | linux | windows | macos | mac | ios | android | chrome | firefox | safari | mobile | desktop) $`)
	hearsay    = grammar(`#who (approved | signed | is)`)
)
