package review

import (
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// forms is a set of the kinds of clause that language/forms.txt lists. The empty set stands for a clause that is not known.
type forms uint32

// Where two kinds match the same words, a clause is of both.
const (
	formApproval forms = 1 << iota
	formWeakApproval
	formBareYes
	formFiller
	formThanks
	formCheck
	formSettled
	formPraise
	formPlan
	formAgreement
	formConcession
	formWithdrawal
	formAcknowledgement
	formGoAhead
	formNitMark
	formOtherwise

	formVerdict = formApproval | formWeakApproval | formBareYes
)

// formTables names the table of each kind, in the order of the bits.
var formTables = [...]string{
	"approval", "weak-approval", "bare-yes", "filler", "thanks", "check", "settled", "praise", "plan",
	"agreement", "concession", "withdrawal", "acknowledgement", "go-ahead", "nit-mark", "otherwise",
}

var compiledForms = sync.OnceValue(func() (all []*phrases) {
	for _, name := range formTables {
		all = append(all, table(name))
	}
	return all
})

func (f forms) has(some forms) bool { return f&some != 0 }

// maxClause is the most words that a known clause can have.
const maxClause = 40

// formsOf returns the kinds of the forms that make up a clause from end to end, or none if a word is left over.
// Longer forms are tried first, so "the docs look good" is praise and holds no "look good".
func formsOf(words []string) forms {
	if len(words) > maxClause {
		return 0
	}
	var deadEnd [maxClause]bool
	var from func(at int) forms
	from = func(at int) forms {
		var lengths [len(formTables)]uint64
		var found uint64
		for i, t := range compiledForms() {
			lengths[i] = t.lengths(words, at)
			found |= lengths[i]
		}
		for n := bits.Len64(found) - 1; n > 0; n-- {
			var kinds forms
			for i := range lengths {
				kinds |= forms(lengths[i]>>n&1) << i
			}
			if kinds.has(formVerdict | formFiller) {
				kinds &^= formPraise
			}
			switch {
			case kinds == 0:
			case at+n == len(words):
				return kinds
			case !deadEnd[at+n]:
				if rest := from(at + n); rest != 0 {
					return kinds | rest
				}
			}
		}
		deadEnd[at] = true
		return 0
	}
	return from(0)
}

// clauses are the words of some clauses.
type clauses [][]string

// has reports whether any clause contains a phrase from one of the named tables in language/.
func (cs clauses) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.ContainsFunc(cs, table(name).occursIn) })
}

// opens reports whether the first clause begins with a phrase of the named table.
func (cs clauses) opens(name string) bool { return len(cs) > 0 && table(name).isPrefixOf(cs[0]) }

// without returns the clauses that contain no phrase from the named tables.
func (cs clauses) without(names ...string) clauses {
	return slices.DeleteFunc(slices.Clone(cs), func(words []string) bool { return clauses{words}.has(names...) })
}

// namesCode reports whether the clauses name something that a fixer could find.
func (cs clauses) namesCode() bool {
	things := table("thing")
	isThing := func(word string) bool {
		singular, plural := strings.CutSuffix(word, "s")
		return things.isPrefixOf([]string{word}) || (plural && singular != "" && things.isPrefixOf([]string{singular}))
	}
	return slices.ContainsFunc(cs, func(words []string) bool { return slices.ContainsFunc(words, isThing) })
}

// anyLongerThan reports whether any clause has more than n words.
func (cs clauses) anyLongerThan(n int) bool {
	return slices.ContainsFunc(cs, func(words []string) bool { return len(words) > n })
}

func (cs clauses) hasWord(word string) bool {
	return slices.ContainsFunc(cs, func(words []string) bool { return slices.Contains(words, word) })
}

// classifyClauses finds the known forms of each clause, and collects the unknown clauses.
// One that is not known as a whole is tried in parts.
func (s *sentence) classifyClauses() {
	for _, clause := range s.clauses {
		parts := clauses{clause}
		kinds := formsOf(clause)
		if kinds == 0 {
			parts = atConjunctions(clause)
		}
		for _, words := range parts {
			if len(parts) > 1 {
				kinds = formsOf(words)
			}
			if s.kinds = append(s.kinds, kinds); kinds == 0 && table("asks-for-fix").occursIn(words) {
				s.unknown = append(s.unknown, words)
			} else if kinds == 0 {
				s.unknown = append(s.unknown, table("harmless").replace(words, wordFine))
			}
			s.known |= kinds
		}
	}
}

// atConjunctions cuts a clause at "and" and "so", and before "but" and "now that".
func atConjunctions(clause []string) clauses {
	var parts clauses
	from := 0
	for i := 1; i < len(clause)-1; i++ {
		switch word := clause[i]; {
		case i == from:
		case word == "and", word == "so" && !slices.Contains([]string{"far", "much", "long"}, clause[i+1]):
			parts, from = append(parts, clause[from:i]), i+1
		case word == "but", word == "now" && clause[i+1] == "that":
			parts, from = append(parts, clause[from:i]), i
		}
	}
	return append(parts, clause[from:])
}
