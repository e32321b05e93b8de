package review

import "slices"

// This file reads a response for its tone alone: whether it leaves an approval, a dispute or a review as it stands.

// readOrdinary reads a whole response in ordinary language.
func readOrdinary(d *document, lines []line, in setting) Reading {
	reading := readProse(d, lines, in)
	reading.Harmless = reading.Label == Ambiguous && onlyChats(d, lines)
	return reading
}

// plainClauses gives the clauses of a text, unless it has a question, a struck or alarming line, or a part that was not read.
func plainClauses(d *document, lines []line) ([][]string, bool) {
	said, cut := sentences(lines)
	if cut || d.cut || len(d.suggestions) > 0 || anyLine(lines, func(l *line) bool { return l.tangled || l.struck || isAlarming(l) }) {
		return nil, false
	}
	var clauses [][]string
	for _, s := range said {
		if s.asks {
			return nil, false
		}
		clauses = append(clauses, s.clauses...)
	}
	return clauses, true
}

// objects reports whether a clause names a fault or asks for something.
func objects(words []string) bool {
	return failing().in(words) || blemishing().in(words) || grave().in(words) ||
		((requesting().in(words) || ordering().opens(words)) && !idle().in(words))
}

// unsettles reports whether a clause worries or may hold to something.
func unsettles(words []string) bool {
	return !isCalm(words) || persisting().in(words)
}

// onlyChats reports whether a text is small talk. What is not understood counts only if it is English, since a doubt in
// another language would go unseen, and not about its author, who may be changing their mind. Words about a quote never count.
func onlyChats(d *document, lines []line) bool {
	clauses, ok := plainClauses(d, lines)
	return ok && !anyLine(lines, (*line).borrowed) && !slices.ContainsFunc(clauses, func(words []string) bool {
		if _, whole := formula(words); whole {
			return false
		}
		if conceding().in(words) {
			return true
		}
		words = planning().replace(plainly(words), wordFine)
		unknown := harmless(words, describes) == describes
		return unsettles(words) || approving().in(words) || (unknown && (!english().in(words) || confiding().in(words)))
	})
}

// onlyDescribes reports whether a text gives an account of a change and says nothing against it.
func onlyDescribes(d *document, lines []line) bool {
	clauses, ok := plainClauses(d, lines)
	return ok && !slices.ContainsFunc(clauses, func(words []string) bool {
		return speaksAgainst(words) || ordering().opens(words) || working().opens(words) || promising().opens(words)
	})
}

// Concedes reports whether a reviewer's reply to a disputed finding gives the finding up. It does not if anything in it
// holds, asks or sets a condition. Mere agreement, such as "Good point", concedes only if all else in the reply is understood.
func Concedes(body string) bool {
	d := readDocument(body)
	clauses, ok := plainClauses(d, d.lines)
	var withdraws, agrees, unknown bool
	for _, clause := range clauses {
		for _, words := range atConjunctions(clause) {
			f, whole := formula(words)
			switch {
			case withdrawing().opens(words):
				withdraws = true
			case agreeing().opens(words), whole && f >= nods:
				agrees = true
			case whole, slices.Equal(words, []string{wordCode}), covered(words, interjecting()):
			case unsettles(plainly(words)) || !explaining().in(plainly(words)) || shifting().in(words):
				return false
			default:
				unknown = unknown || harmless(plainly(words), describes) == describes
			}
		}
	}
	return ok && (withdraws || (agrees && !unknown))
}

var (
	// withdrawing phrases are whole clauses that give a finding up, and agreeing ones accept what was said.
	withdrawing = grammar(`^ (ah | oh | ok | okay)? (yes | yeah)? (` + concession + ` | (please | you can | feel free to)? (ignore | disregard) (this | that | it | me | (my | this | the) (comment | suggestion | finding))?
		(i am | i)? (withdraw | withdrawing | retract | retracting | dropping | resolving) (it | this | that)? | i take (it | that) back | (it is | this is | that is)? (fine | ok | okay) (as is | as it (is | stands))
		(let us)? (leave | keep) (it | this) as (is | it is) | let us leave it | no (change | changes | action) (is | are)? (needed | required | necessary) | not (an issue | a problem | a bug)) (then | after all | here)? $`)
	agreeing = grammar(`^ (ah | oh | ok | okay | yes | yeah)? (((that | this | it) is)? a? (good | fair | valid) point | (that is)? (fair | true) | fair enough | point taken | (that | this | it)? makes sense | agreed | i agree | understood | got it
		(i am)? convinced | you have? convinced me | (that)? works for me | sounds good | ok | okay) (then)? $`)
	// interjecting words say nothing by themselves.
	interjecting = grammar(`ah | aha | oh | yes | fine | right | sorry | indeed | i see`)
	// shifting phrases move a finding elsewhere rather than give it up.
	shifting = grammar(`real | actual | other | another | second | elsewhere | also | anyway | regardless | nevertheless | nonetheless | even so | all the same | i (meant | mean) | my point | please | prefer | rather`)
	// explaining phrases open a reason, or an apology, that goes with giving a finding up.
	explaining = grammar(`^ (it | this | that | the | they | i | #code | thanks | thank | sorry) | #fine`)
	// confiding words show that a clause is about what its author thinks or has come upon.
	confiding = grammar(`i | me | my | something | question | questions | there (is | are) | is (down | out) | freeze | on ice`)
	// planning phrases tell when something will be done, which sets the change no condition.
	planning = grammar(`^ ((i | we) (will | am | are) | will)? (merge | merging | deploy | deploying | release | releasing | ship | shipping | land | landing) (it | this)? $
		(^ | i | we) will (merge | deploy | release | ship | land | tell | let | announce | tag | cut) | (this | it) will (go out | ship | be (in | released | deployed)) | tomorrow | yesterday | later | (last | next) week | quickly | i am (off | away | out)
		(after | before) (the | my | our)? (lunch | dinner | standup | stand-up | meeting | weekend | holiday | holidays | break) | (when | once) (i am | i get | we are) back | (when | once) (ci | the build) (is green | passes | finishes)`)
	// english holds words of which nearly every English clause has one.
	english = grammar(`#fine | #mended | the | a | an | this | that | it | i | we | you | my | your | our | is | are | was | for | to | of | in | on | at | with | by | and | have | good | great | happy | welcome | congrats | congratulations | sorry | apologies`)
)
