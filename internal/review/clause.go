package review

import (
	"slices"
	"strings"
)

// judgement is what one sentence does, taken alone.
type judgement struct {
	force force
	// approves is set if one of its clauses does, whatever the others do.
	approves bool
	// bare is set for an optional mark with no remark of its own, such as "Not a blocker."
	bare bool
	// These say what kinds of words it has.
	grave, faults, turns, names bool
}

func judge(s *sentence, describing bool) judgement {
	var j judgement
	var open [][]string // The clauses that are not known to be harmless.
	marked, last := false, describes
	for _, clause := range s.clauses {
		if f, whole := formula(clause); whole && !s.asks && !marked {
			j.force, j.approves, last = max(j.force, f), j.approves || f == approves, describes
			continue
		}
		for _, words := range atConjunctions(clause) {
			f, whole := formula(words)
			if words = plainly(words); !whole {
				f = harmless(words, last == pleased)
			}
			if slices.Contains(words, wordMinor) {
				// What stands before a mark that opens a remark is not part of that remark.
				j.turns = j.turns || (!marked && len(open) > 0 && len(words) == 1 && len(open) < len(s.clauses)-1 && isLabel(clause))
				marked, f = true, describes
			}
			if last = f; f >= describes || s.asks || (marked && f < assents) {
				open = append(open, words)
			} else {
				j.force, j.approves = max(j.force, f), j.approves || f == approves
			}
		}
	}
	if len(open) > 0 {
		j.weighOpen(&sentence{clauses: open, asks: s.asks}, marked, describing)
	}
	return j
}

func isLabel(clause []string) bool { return strings.HasPrefix(clause[0], "nit") }

// weighOpen judges the clauses of a sentence that are not known to be harmless.
func (j *judgement) weighOpen(s *sentence, marked, describing bool) {
	mixed := j.turns
	j.grave, j.faults, j.turns = s.has(grave()), s.has(failing()), turning().opens(s.clauses[0])
	j.names = slices.ContainsFunc(s.clauses, func(c []string) bool { return slices.Contains(c, wordCode) })
	concrete := s.has(definite())
	self := aboutSelf().opens(s.clauses[0])
	asks := slices.ContainsFunc(s.clauses, func(c []string) bool {
		return (requesting().in(c) || ordering().opens(c)) && !vague().in(c)
	})
	switch {
	case marked && !j.grave && !mixed && !s.has(conditionalNit()):
		j.force = remarks
		j.bare = !concrete && !asks && !j.faults && !slices.ContainsFunc(s.clauses, func(c []string) bool { return !covered(c, nitTalk()) })
	case marked && !j.grave && !mixed && !concrete:
		j.force = doubts
	case asks, concrete && (j.faults || (!self && s.has(wanting()))):
		j.force = demands
	case j.names && !self && !s.asks && !describing && !s.has(reported()):
		j.force = demands
	case s.asks || j.grave || j.faults || s.has(hedging()) || s.has(approving()):
		j.force = doubts
	default:
		j.force = describes
	}
}

var (
	// conditionalNit makes an approval wait for a nit, which is then not optional.
	conditionalNit = grammar(`(` + provided + ` | modulo | except for? | apart from | aside from | other than) _? _? _? _? #minor | #minor _? _? _? first $ | please (fix | address) _? _? #minor`)
	// nitTalk speaks of nits without making one.
	nitTalk = grammar(`#minor | just | only | a | one | two | three | #n | few | couple | of | some | small | tiny | minor | left | i | have | with | inline | below | comments | comment | suggestions
		are | is | all | these | they | this | it | that | though | but | and | so | really | from me | the | totally | both`)
	// reported mentions code without saying anything of it.
	reported = grammar(`said | says | told | prints | printed | shows | wrote | cc | fyi | see | context | for reference | ^ #code $ | (looks | look) ` + good)
)

// formula reports whether a clause consists of set phrases alone, and what they do.
func formula(words []string) (f force, whole bool) {
	kinds := [...]struct {
		*phrases
		force
	}{{approving(), approves}, {assenting(), assents}, {thanking(), courteous}, {padding(), courteous}}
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
	return f, true
}

func covered(words []string, by *phrases) bool {
	for at := 0; at < len(words); {
		if at = by.longest(words, at); at < 0 {
			return false
		}
	}
	return true
}

// atConjunctions cuts a clause after "and" or "so", and before "but" or "with".
func atConjunctions(clause []string) [][]string {
	var parts [][]string
	from := 0
	for i, word := range clause {
		switch {
		case i == from || i == len(clause)-1:
		case word == "and" || (word == "so" && !slices.Contains([]string{"far", "much", "long"}, clause[i+1])):
			parts, from = append(parts, clause[from:i]), i+1
		case word == "but" || (word == "with" && optional().in(clause[i:min(i+6, len(clause))])):
			parts, from = append(parts, clause[from:i]), i
		}
	}
	return append(parts, clause[from:])
}

// plainly replaces the phrases whose single words would mislead.
func plainly(words []string) []string {
	return optional().replace(reassuring().replace(mending().replace(words, wordMended), wordFine), wordMinor)
}

var finiteVerb = grammar(`is | are | was | were | has | have | does | do | can | gets | goes | returns | got`)

// harmless tells a clause that is known to be well meant from any other. One that continues
// a well-meant clause may also be a few bare words, as in "checked the parser and the tests".
func harmless(words []string, continues bool) force {
	listed := continues && len(words) <= 5 && !finiteVerb().in(words) &&
		(len(words) == 1 || strings.HasSuffix(words[0], "ing") || slices.Contains([]string{"the", "its", "both", "on", "in", "against", "for", wordCode}, words[0]))
	if (!listed && !content().in(words)) || hedging().in(words) || failing().in(words) || requesting().in(words) || grave().in(words) ||
		(ordering().opens(words) && !vague().in(words)) {
		return describes
	}
	return pleased
}
