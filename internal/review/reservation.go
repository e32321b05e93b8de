package review

import (
	"slices"
	"strings"
)

// This file reads the prose around a bot's clean verdict, which mostly gives an account of the change.

// objection looks for a request or a reservation in the passage that a clean verdict opens, and for a
// standing fault anywhere in the running text.
func objection(d *document, verdict, lines []line) (Reading, bool) {
	said, reserved := sentences(verdict)
	for _, s := range said {
		if s.isExcused() {
			continue
		}
		if s.has(requesting()) || (s.has(reserving()) && (s.has(failing()) || s.has(naming()))) {
			return d.asFindingAt(verdict, "a clean verdict beside a request"), true
		}
		reserved = reserved || s.has(reserving())
	}
	text := runningText(lines)
	said, cut := sentences(text)
	for _, s := range said {
		if !s.isExcused() && s.accuses() {
			return d.asFindingAt(text[s.line:s.line+1], "a clean verdict beside a fault"), true
		}
		reserved = reserved || s.has(unread())
	}
	return Reading{Label: Ambiguous, Why: "a clean verdict with a reservation"}, reserved || cut
}

// runningText leaves out titles, folded blocks, lists and tables, where a bot lists what a change does.
func runningText(lines []line) []line {
	var text []line
	for i := range lines {
		if l := &lines[i]; l.kind == plainLine && l.folds == 0 && l.lists == 0 && !strings.HasPrefix(l.lower, "|") {
			text = append(text, *l)
		}
	}
	return text
}

// isExcused reports whether a sentence is optional, or is a denial without an exception, such as "Nothing needs a push before merging."
func (s sentence) isExcused() bool {
	return (s.has(optional()) && !s.has(grave())) || (len(s.clauses) == 1 && denying().opens(s.clauses[0]) && !s.has(excepting()))
}

// accuses reports whether a sentence says that a fault is there now, rather than that one is gone.
func (s sentence) accuses() bool {
	cures := s.has(curing()) || s.has(contrastingPast())
	return slices.ContainsFunc(s.clauses, func(words []string) bool {
		return !denial().in(words) && (standing().in(words) || (!cures && misbehaving().in(words)))
	})
}

// isAccount reports whether a sentence only tells what the change does.
func (s sentence) isAccount() bool {
	return accounting().opens(s.clauses[0]) && !s.asks && !slices.ContainsFunc(s.clauses, speaksAgainst) && !s.has(approving()) && !s.has(unfinished())
}

// speaksAgainst reports whether a clause in an account of a change names a fault, a doubt or a request.
func speaksAgainst(words []string) bool {
	words = curing().replace(plainly(words), wordMended)
	return failing().in(words) || blemishing().in(words) || grave().in(words) || requesting().in(words) ||
		doubting().in(words) || reserving().in(words) || persisting().in(words)
}

const defect = `(` + faults + ` | finding | findings | crash | crashes | leak | leaks | race | deadlock | panic | overflow | injection | vulnerability | flaw | defect)`

var (
	denying   = grammar(`nothing | no | none`)
	denial    = grammar(`nothing | no | none | not | neither | nor | without | zero`)
	excepting = grammar(`except | but | apart | aside | other than | beyond`)
	// accounting phrases open a sentence about what the change does.
	accounting = grammar(`^ (this | the | these) (pr | change | changes | patch | commit | update) _`)
	// unfinished phrases say that something is yet to happen.
	unfinished = grammar(`requires | will | half | once | until | pending | later`)
	// curing phrases name a fault that a change is said to remove.
	curing = grammar(`(fix | fixes | fixing | resolve | resolves | address | addresses | prevent | prevents | preventing | avoid | avoids | avoiding | removes | removing | eliminates | corrects | replaces) (a | an | the | some | several | two)? _? _? (` +
		defect + ` | typo | typos | unused | deprecated | redundant | duplicated | stale | outdated)`)
	// standing phrases say that a fault is left or is new, and misbehaving ones that the code goes wrong.
	standing = grammar(defect + ` _? _? _? _? ((remain | remains) ($ | open | unresolved | unfixed | unaddressed | in) | (is | are) still (there | open | present | unresolved)) | introduces (a | an) _? ` + defect + ` ($ | in | when | on | that)
		(unresolved | unaddressed | outstanding) ` + defect + ` | (remain | remains) (open | unresolved) | still (applies | apply | stands | stand) | please (fix | address)`)
	misbehaving = grammar(`(#code | it | this | that | which | and | still | (the | this) _) (crashes | panics | leaks | deadlocks | hangs | loses | corrupts | overflows | dereferences | swallows)
		(has | found | noticed) (a | an | one | two | #n) _? ` + defect + `
		(is | are) (leaked | lost | corrupted | wrong | broken | incorrect | vulnerable | never (closed | released | awaited | checked))`)
	// contrastingPast phrases set what was, or what would be, against what is.
	contrastingPast = grammar(`now | no longer | previously | before | old | used to | fix | fixes | fixed | resolved | addressed | prevents | guards | handles | where | when | if | instead | rather`)
	// unread phrases say that the review did not cover the change.
	unread = grammar(`too (large | big | long) to (read | review) | (could | was | were) not (be)? (read | reviewed | loaded) | review (was | is) (incomplete | partial | cut short)`)
)
