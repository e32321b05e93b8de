package review

import (
	"slices"
	"strings"
)

// force is what a clause or a sentence does. They are in rising order of weight, and a sentence has that of its weightiest clause.
type force int

const (
	courteous force = iota // Thanks or a greeting.
	thanks                 // Thanks for something, or an apology.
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
	// answering is set if it quotes something, so that what is so "now" settles the quoted point.
	answering bool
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
	// rest is set if it speaks of what is left beside something else, as in "otherwise fine".
	rest bool
	// account is set if it only tells what the change does.
	account bool
	// recants is set if it takes something back, and no approving words follow.
	recants bool
}

func (in setting) judge(s *sentence) judgement {
	if in.describing && s.isAccount() {
		return judgement{force: describes, account: true}
	}
	var j judgement
	open := sentence{asks: s.asks, introduces: s.introduces} // The clauses that are not known to be harmless.
	marked, last := false, describes
	for _, words := range afterPastDoubt(s.parts()) {
		if rest, ok := withoutRest(words); ok && (!marked || !onlyNitTalk(open.clauses)) {
			words, j.rest = rest, true
		}
		f, whole := formula(words)
		j.recants = conceding().in(words) || (j.recants && (!whole || f < nods))
		switch {
		case !whole:
			words = plainly(words)
			if f = harmless(words, last); f == describes && in.answering && slices.Contains(words, "now") && isCalm(words) {
				f = backs
			}
		case last == backs && ticking().opens(words):
			f = backs
		}
		if slices.Contains(words, wordMinor) {
			marked, f = true, describes
		}
		// Approving words inside a remark belong to the remark.
		if last = f; f == describes || s.asks || (marked && !onlyNitTalk(open.clauses) && (!j.rest || !whole)) {
			open.clauses = append(open.clauses, words)
		} else {
			j.force, j.does[f] = max(j.force, f), true
		}
	}
	if len(open.clauses) > 0 {
		j.grave, j.faults, j.turns = open.has(grave()), open.has(failing()), turning().opens(open.clauses[0])
		j.bare = marked && onlyNitTalk(open.clauses)
		j.force = in.weighOpen(&open, &j, marked)
	}
	j.understated = j.understated || (j.bare && j.does[approves] && s.has(postponing())) || (j.does[nods] && s.has(addressing()))
	return j
}

// parts gives its clauses, with those that are no set phrase cut at their conjunctions.
func (s sentence) parts() [][]string {
	var parts [][]string
	for _, clause := range s.clauses {
		if _, whole := formula(clause); whole {
			parts = append(parts, clause)
		} else {
			parts = append(parts, atConjunctions(clause)...)
		}
	}
	return parts
}

// afterPastDoubt leaves out a doubt that its author once had, as in "I was worried about this, but the test covers it".
func afterPastDoubt(parts [][]string) [][]string {
	if len(parts) < 2 || !onceDoubting().opens(parts[0]) || parts[1][0] != "but" || len(parts[1]) == 1 {
		return parts
	}
	return slices.Concat([][]string{parts[1][1:]}, parts[2:])
}

// withoutRest takes words such as "otherwise" out of a clause that is a set phrase without them.
func withoutRest(words []string) ([]string, bool) {
	if !remaining().in(words) {
		return nil, false
	}
	rest := remaining().replace(words, "overall")
	_, whole := formula(rest)
	return rest, whole
}

func onlyNitTalk(clauses [][]string) bool {
	return !slices.ContainsFunc(clauses, func(c []string) bool { return !covered(c, nitTalk()) })
}

// asksForChange reports whether a clause is a request. A vague one counts only where something says what it is about.
func (in setting) asksForChange(words []string) bool {
	definite := in.inline || in.anchored
	return (requesting().in(words) || ordering().opens(words) || ((definite || len(words) > 3) && isImperative(words))) && !idle().in(words) && (definite || !vague().in(words))
}

// isImperative tells an order by its form, whatever its verb: a word that can be nothing else, and then an object.
func isImperative(words []string) bool {
	words = words[max(0, politely().longest(words, 0)):]
	inflected := func(ending string) bool { return strings.HasSuffix(words[0], ending) }
	return takingObject().opens(words) && !neverVerb().opens(words) && !finiteVerb().in(words) && !merit().opens(words) && !hedging().opens(words) &&
		!slices.ContainsFunc([]string{"s", "ed", "ing", "ly"}, inflected)
}

// statements gives what a sentence states about the code, as opposed to a question, a feeling or a report of the author's own reading.
func (s sentence) statements() sentence {
	var stated sentence
	for _, c := range s.clauses {
		if !s.asks && !aboutSelf().opens(c) && !musing().in(c) && !approving().in(c) && !waiting().in(c) {
			stated.clauses = append(stated.clauses, c)
		}
	}
	return stated
}

func (s sentence) hasClauseOver(words int) bool {
	return slices.ContainsFunc(s.clauses, func(c []string) bool { return len(c) > words })
}

// weighOpen judges the clauses of a sentence that are not known to be harmless.
func (in setting) weighOpen(s *sentence, j *judgement, marked bool) force {
	concrete := s.isConcrete()
	faulty := j.faults || s.has(blemishing())
	self := aboutSelf().opens(s.clauses[0])
	asks := slices.ContainsFunc(s.clauses, in.asksForChange) || (!s.asks && s.has(holding())) ||
		(len(s.clauses) > 1 && s.has(barePlea()) && (in.inline || !s.has(hedging())))
	stated := s.statements()
	// On a line of code, a statement needs no subject to be about that line.
	onLine := in.inline && (stated.isConcrete() || (stated.hasClauseOver(1) && !stated.has(hedging()) && !stated.has(settling())))
	j.states = stated.has(naming()) || (!self && (onLine || (stated.isConcrete() && stated.hasClauseOver(3) && !s.introduces)))
	switch {
	case marked && !j.grave && !s.has(insisting()):
		// A plea that follows the remark is a second matter.
		j.understated = j.faults || slices.ContainsFunc(s.clauses[min(2, len(s.clauses)):], pleading().opens)
		return remarks
	case cosmetic().opens(s.clauses[0]) && !j.grave && !j.faults && !s.has(symptoms()):
		j.understated = true
		return remarks
	case concrete && s.has(conditions()) && !s.has(waiting()) && !s.asks && (j.does[approves] || s.has(approving()) || s.has(withholding())):
		return demands
	case asks, in.inline && s.has(pointed()), faulty && concrete, (concrete || in.inline) && !self && s.has(wanting()) && !s.has(expecting()):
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
	}{{approving(), approves}, {assenting(), assents}, {nodding(), nods}, {apologising(), thanks}, {thanking(), courteous}, {padding(), courteous}}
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
		case (word == "and" && clause[i+1] != "forth") || (word == "so" && !slices.Contains([]string{"far", "much", "long"}, clause[i+1])):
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
	return optional().replace(topical().replace(reassuring().replace(words, wordFine), "case"), wordMinor)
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
	case grateful().opens(words):
		f = thanks
	case (praising().in(words) || merit().in(words)) && !proposing().in(words), len(words) > 1 && covered(words, smallTalk()):
		f = pleased
	case (before >= thanks && before <= pleased) && len(words) <= 5 && !finiteVerb().in(words) &&
		(listing().opens(words) || strings.HasSuffix(words[0], "ing")):
		f = before
	}
	if f == describes || !isCalm(words) {
		return describes
	}
	return f
}

// isCalm reports whether a clause is short and has no word that worries.
func isCalm(words []string) bool {
	return len(words) <= maxHarmless && !hedging().in(words) && !wanting().in(words) && !objects(words)
}

var (
	naming     = grammar(wordCode)
	finiteVerb = grammar(`is | are | was | were | has | have | does | do | can | gets | goes | returns | got`)
	listing    = grammar(`(the | its | both | on | in | against | for | including | especially | #code) | (locally | tests | docs | fixtures | staging | tidy | simple | clear | focused | readable | linux | windows | macos | mac | ios | android | chrome | firefox | safari | mobile | desktop) $`)
	ticking    = grammar(`(✅ | ✔) $`)
	addressing = grammar(`^ #who`)
	politely   = grammar(`((could | can | would) (you | we))? please | (could | can | would) (you | we) | (would it be | is it) possible to`)
	barePlea   = grammar(`^ please $`)
	pleading   = grammar(`^ also? please _`)
	// takingObject phrases have the form of an order, unless they open with one of neverVerb.
	takingObject = grammar(`^ _ (the | this | these | those | them | it | a | an | by #n | by (two | four) | to #code) `)
	neverVerb    = grammar(`^ (#code | #quote | #who | #link | #n | #fine | #mended | #minor | i | we | you | in | on | at | for | with | from | to | of | by | about | like | as | all | both | just | and | or | so | also | then | now | even | such | quite | what | why | how | where | that | than | over | under | through | per | re | see | love | got | saw | read | took | found | ran | did | thought | note | let | ah | oh | yes | ok | merge | ship | enjoy | imagine | explain | clarify | describe | discuss | review | confirm | share | approve | remind | give | get | go | take | think | tell | ask | say | feel | talk | hope | made | left | thank)`)
	hearsay      = grammar(`#who (approved | signed | is)`)
)
