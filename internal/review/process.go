package review

import (
	"slices"
	"strings"

	"reviewloop/internal/words"
)

// This file holds the one rule for what may stand beside a verdict, whoever gives it: words about the process, rather than
// the code, put it in doubt unless they are known to be harmless. The tables are in language/process.txt.

// scrutiny is how much a sentence must show to stand beside a verdict. Each level includes those before it.
type scrutiny int

const (
	// noProcess is for tables, folded blocks and optional remarks. It does not speak of the process.
	noProcess scrutiny = iota
	// noStance is for running text. It denies, demands or speaks of people only where it also shows content.
	noStance
	// onlyTemplate is for a message of fixed words. It is of a known form, or a trimming.
	onlyTemplate
)

// unexplained returns the clauses of no known form, with their routine phrases taken out.
func (s *sentence) unexplained() clauses {
	for _, words := range s.unknown[len(s.rest):] {
		s.rest = append(s.rest, table("routine").replace(words, wordFine))
	}
	return s.rest
}

// showsContent reports whether the clauses call the code right, or tell what the change does.
func (cs clauses) showsContent() bool {
	return cs.hasWord(wordFine) || cs.has("content") || slices.ContainsFunc(cs[:min(len(cs), 2)], tellsOfChange)
}

// tellsOfChange reports whether a clause opens as "This PR adds" or "Added" does.
func tellsOfChange(words []string) bool {
	at := max(table("teller").longest(words, 0), 0)
	if at >= len(words)-1 {
		return false
	}
	for _, ending := range [][2]string{{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}, {"d", ""}, {"ed", ""}, {"ied", "y"}} {
		if stem, ok := strings.CutSuffix(words[at], ending[0]); ok && stem != "" && table("change-verb").isPrefixOf([]string{stem + ending[1]}) {
			return at > 0 || ending[0] != ""
		}
	}
	return false
}

// atTurns cuts clauses before each "but", since content with one side says nothing of the other.
func (cs clauses) atTurns() []clauses {
	var sides []clauses
	from := 0
	for i, words := range cs {
		if i > 0 && (slices.Contains(contrasts, words[0]) || words[0] == "however") {
			sides, from = append(sides, cs[from:i]), i
		}
	}
	return append(sides, cs[from:])
}

// withstands reports whether a sentence, taken alone, may stand beside a verdict.
func (s *sentence) withstands(level scrutiny) bool {
	rest := s.unexplained()
	switch {
	case len(rest) == 0:
		return true
	case s.isTrimming():
		return !rest.has("landing", "ruling", "proviso", "coverage", "unfit")
	case rest.has("process") || rest.without("no-gate").has("gate"):
		return false
	case level == onlyTemplate:
		return s.isCheer() || len(rest.withoutRoutine()) == 0
	case level == noProcess:
		return true
	}
	return !slices.ContainsFunc(rest.atTurns(), func(side clauses) bool { return side.has("stance") && !side.showsContent() })
}

// withoutRoutine leaves out the clauses that are routine from end to end.
func (cs clauses) withoutRoutine() clauses {
	return slices.DeleteFunc(slices.Clone(cs), func(words []string) bool { return slices.Equal(words, []string{wordFine}) })
}

// isTrimming reports whether a sentence is a vendor's word about its own service.
func (s *sentence) isTrimming() bool {
	return s.clauses.has("trimming") && !s.unknown.without("trimming").has("fault", "defect", "history", "hold")
}

// isCheer reports whether a sentence is too short and too bland to take anything back, as "Swish!" is.
func (s *sentence) isCheer() bool {
	const short = 3
	tells := func(word string) bool {
		return strings.HasSuffix(word, "ed") || strings.HasPrefix(word, "un") || word[0] == '#'
	}
	return len(s.clauses) == 1 && len(s.clauses[0]) <= short && !slices.ContainsFunc(s.clauses[0], tells) &&
		!s.unknown.has("stance", "adverse", "fault", "doubt", "limit", "condition", "not-cheer") && !s.unknown.namesCode()
}

// qualifiesVerdict reports whether a sentence opens with a verdict and goes on with anything but content, as "Ready to merge: no" does.
func (s *sentence) qualifiesVerdict() bool {
	opens, _ := s.approval()
	rest := s.unexplained().withoutRoutine()
	// "No bugs, errors or leaks" goes on with its list.
	lists := s.clauses.has("no-defect") && s.clauses.hasWord("or") && len(rest.atTurns()) == 1
	if !opens || len(rest) == 0 || lists || s.clauses.has("excuse", "remark") {
		return false
	}
	return slices.ContainsFunc(rest.atTurns(), func(side clauses) bool { return side.opens("qualifier") || side.has("reserve") || !side.showsContent() })
}

// rulingLabel is what stands before a verdict, and before nothing else.
var rulingLabel = words.LazyRegexp(`^\W*(?:(?:final|overall|code|pr|review|approval|merge|my) )*(?:verdict|decision|recommendation|approval|outcome|readiness|status)\W*?(?:: ?| [—–-] |$)`)

// givesOtherVerdict reports whether a line has the label of a verdict, and it or the line below it holds no approving one.
func givesOtherVerdict(lines []line, at int) bool {
	l := lines[at]
	label := rulingLabel().FindString(clip(l.lower, 80))
	if l.lower = l.lower[len(label):]; label == "" {
		return false
	}
	answer := []line{l}
	if l.lower == "" {
		answer = lines[at+1 : sectionEnd(lines, at)]
	}
	said, _ := sentences(answer)
	return !slices.ContainsFunc(said, func(s sentence) bool {
		opens, decisive := s.approval()
		return opens || decisive || s.unexplained().hasWord(wordFine)
	})
}
