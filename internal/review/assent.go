package review

// This file holds the language that speaks for a change. It is matched strictly: an approving clause
// consists of these phrases and nothing else, so "not", "once" or "the docs" leave it unrecognised.

const (
	// whole names the change as a whole. Praise for a part of it is no approval.
	whole = `(this | it | that | everything | all | everything else | all of (it | this) | it all | this all | this one
		(the | this | these | your | all the)? (new | latest | updated | whole | final | overall)? (change | changes | pr | mr | patch | code | diff | fix | fixes | update | updates | implementation | version | revision | refactor))`
	very    = `(really | very | all | so | super | pretty | absolutely | totally | perfectly | definitely | also | still | now)?`
	good    = `(good | great | fine | excellent | perfect | solid | ok | okay | correct | right | awesome | fantastic | wonderful | amazing | lovely | clean)`
	landing = `(merge | ship | land | go in | be merged | be shipped | go)`
	faults  = `(issue | issues | problem | problems | concern | concerns | objection | objections | blocker | blockers | bug | bugs | regression | regressions | complaints | error | errors | failures | surprises | warnings)`
	weighty = `(major | blocking | serious | real | significant | further | other | more | remaining | outstanding | new | obvious | critical)?`
	anyTime = `((when | whenever) (you are)? ready | whenever | (when | whenever) you (like | want | wish) | at your convenience)`
	byMe    = `((to | by | for | from | with) (me | us) | (from | on) my (side | end | part) | as far as i am concerned | in my book)`
)

// approving phrases give a verdict on the whole change.
var approving = grammar(`
	(` + whole + ` (is | are)?)? lgtm | / (lgtm | approve) | lg2m | 🚢 | shipit
	` + whole + `? ` + very + ` (looks | look) ` + very + ` ` + good + `
	` + whole + ` (is | are) ` + very + ` (good | fine | great | perfect | ok | okay) ` + byMe + `
	(` + whole + ` (is | are))? all (good | set | clear) | (we are | you are) (all set | all good | good to go)
	(i think)? (` + whole + ` (is | are | looks | look) | we are | you are)? ` + very + ` (good | ready | safe | ok | okay | fine | clear) (to ` + landing + ` | for (merge | merging))
	` + whole + ` (is | are | looks) ` + very + ` ready $ | merging is (fine | ok | okay) ` + byMe + `
	(` + whole + ` (is | are))? approved | (i | we) (hereby | happily | gladly)? approve ` + whole + `? | ^ approve ` + whole + `? $
	(i am)? approving ` + whole + `? | (i am)? (happy | glad) to (approve | merge | sign off on?) ` + whole + `?
	(i am)? happy (for ` + whole + ` to ` + landing + ` | with ` + whole + ` | to see ` + whole + ` (merged | land | go in))
	(let us | please)? (ship | merge | land) (it | this) in? | let us (merge | ship | get (this | it) (in | merged)) | merge away | merge (` + anyTime + ` | at will)
	(feel free to | please? go ahead and | you can | you may | we can | please) (merge | ship | land) ` + whole + `?
	` + whole + ` can (be merged | go in | land | ship) | (i am)? (signing | signed) off (on ` + whole + `)? $
	(you have | (this | it) has) my approval | green light | (good | fine | ok | okay) (by | with | from) me | r = me
	(das | alles)? sieht (für mich)? sehr? gut aus | passt (für mich | so) | kann gemergt werden | freigegeben | genehmigt
	(ça | ca) me va | (c'est | tout est) bon pour moi | (ok | bon) pour moi | approuvé | aprobado | aprovado | approvato
	todo? (se ve | me parece) muy? bien | listo para (fusionar | mergear | merge) | (ziet er goed uit) | выглядит хорошо | одобряю
	よさそうです | 良さそうです | 問題ありません | 承認します | 看起来不错 | 可以合并 | 좋습니다
`)

// nodding phrases approve only where nothing else at all could be their subject.
var nodding = grammar(`
	(big | huge | strong)? 👍 | ✅ | ✔ | (big | two)? thumbs up | thumbs-up
	(really | very)? (nice | good | great | excellent) (work | job) | well done
`)

// assenting phrases say that nothing was found. They approve unless they could be about a quote, a nit or a part.
var assenting = grammar(`
	no (further | more)? changes (are)? (needed | required | requested | necessary) | (i)? found nothing (wrong | to (change | flag | fix) | that needs (changing | fixing))
	((i have | i see | i found | there are | found)? no | i (do | did | could) not (see | find | have) any) ` + weighty + ` (issues | concerns | objections | objection | blockers | problems) (found | identified)? ((with | in) ` + whole + `)?
	^ go for it $ | nothing (blocking | (else | more | further)? to add | further) | (only minor issues | minor issues only)
`)

// padding may stand beside an approving phrase without changing it.
var padding = grammar(`
	` + byMe + ` | overall | now | from? here | as well | to merge | then | too | again | as is | as-is | as it (is | stands) | this time | still | indeed | and | so
	ok | okay | yes | yep | yeah | yup | alright | all right | cool | great | nice | perfect | awesome | excellent | lovely | neat | sweet | brilliant
	hi | hey | hello | all | folks | team | mate | #who | ` + anyTime + ` | at will
	verdict | (overall | final) (verdict | assessment) | conclusion | recommendation | decision | summary | (code | pr)? review | result
	🚀 | 🎉 | 💯 | 👌 | 👏 | 🙏 | ❤ | 😄 | 😀 | 😊 | 🙂 | ✨ | 🙌 | 🔥 | 🥳 | 💪 | ⭐ | 🟢 | です | jetzt | maintenant | ahora | sehr? gut | super | parfait | perfecto
`)

// thanking phrases are whole, and say nothing of the change.
var thanking = grammar(`
	(many | big)? (thanks | thank you | thx | ty | tysm) (a lot | so much | very much | a ton | again)? | cheers | much appreciated | kudos
	danke (schön | dir | euch | sehr)? | vielen dank | merci beaucoup? | muchas? gracias | obrigado | obrigada | grazie | спасибо | ありがとうございます | 谢谢 | 감사합니다
`)

// concession takes back what its author said before.
const concession = `(never mind | nevermind | nvm | my (mistake | bad | error | fault | misreading) | (i | we) (was | were) (wrong | mistaken) | you (are | were) (absolutely | quite | totally | completely)? (right | correct) | i stand corrected
	(i | i had)? (misread | misunderstood | missed | overlooked) (it | this | that | the _) | i (misread | misunderstood) | (i am)? (withdraw | withdrawing | retract | retracting) (my | the | this | that) (earlier | previous)? (objection | concern | concerns | question | comment | finding | suggestion)
	^ (objection | comment | finding | concern | suggestion)? (withdrawn | retracted) $ | ((it | this | that) (is | was))? a? false (positive | alarm))`

var conceding = grammar(concession)

// reassuring phrases are built of worrying words and say that all is well.
var reassuring = grammar(`
	(no | zero | without any?) ` + weighty + ` (security | performance | correctness)? (` + faults + ` | comments | notes | feedback | questions | nits) (or _ _?)? (found | left | remain | identified)?
	(do | did | could | can) not (see | find | spot | have | hit | notice) (any ` + weighty + ` ` + faults + ` | anything (wrong | else | blocking | concerning | to (complain about | change | fix | flag | add | object to)))
	nothing wrong (here | with (it | this))? (that i can see)? $ | nothing (that | to) (should | would | needs to)? (hold | holds | block | blocks) (this | it | the merge)? up? $ | what (i | we) (was | were) after
	not (any more | anymore) $ | (have | has) not (found | seen) any ` + weighty + ` ` + faults + ` | no reason not to (merge | ship | approve) (it | this)? | no longer (blocking | a concern | an issue)
	(withdrawing | i withdraw | i take back | ignore) my (earlier | previous)? (objection | concern | concerns | question) $ | i have nothing (else | more | further)? (to add)? $ | not much to (say | add) $
	(with | without) (and | or) (with | without) | before and after | (could | can) not be (clearer | simpler | happier | better) $
	not bad (at all)? $ | nothing to (complain about | object to)
	(could | can) not (break | fault) (it | this) | (can | could) (no longer | not) reproduce (the _ | it)? (any more | anymore)?
	nothing (else | more | further | left)? (to (add | flag | change | report | fix) | blocking | stands out | stood out | jumps out | broke | from me)
	(read | through | checked | reviewed | diff | ran) (it | this)? twice | found nothing (wrong | to (change | flag | fix | add))? $ | (can not | could not) see anything wrong
	not a single (complaint | issue | problem | comment) | no need $ | no worries | after (the | your) (rebase | changes | update | fix | fixes | latest push) $
	no longer (crashes | leaks | fails | hangs | panics | races | flakes | reproduces | happens | occurs | breaks | throws | overflows)
	no (further | more | other)? changes (are)? (needed | required | requested | necessary)
	` + concession + ` | sorry for the (delay | wait | slow review | late review) | can not wait
	(error | failure) (handling | path | paths | case | cases | message | messages) (is | are | looks | look | reads) ` + very + ` much? (` + good + ` | clear | clearer | covered | better)
`)

// mending phrases speak of a fault as gone.
var mending = grammar(`
	(catch | fix) (on | for | of | with) (the | that) _? _? (` + faults + ` | crash | leak | race | typo | off-by-one)
	(for | you | this | it | that | which | pr | change | patch) (have | has | also | correctly)? (fixing | fixed | fixes | addressing | addressed | addresses | resolving | resolved | resolves | catching | handling | prevents | avoids | tracking down) (the | a | an | that | (all of? | both of?)? (my | the | those | these) | this | both) _? _? (` + faults + ` | crash | leak | race | condition | typo | typos | deadlock | panic | overflow | off-by-one | nits | comments | feedback | points | test | tests)
	(the | that | my | all | all my | all of my | both | those | your)? _? _? (` + faults + ` | crash | leak | race | race condition | typo | typos | deadlock | panic | overflow | off-by-one | nits | comments | feedback | points | questions) ((i | we) (raised | had | found | mentioned | flagged) | from (before | earlier | last time | the last round))? (is | are | was | were | has been | have been)? (all | now)? (fixed | gone | resolved | addressed | answered)
`)

// backing phrases tell of a check that was made, or of a point that is settled.
var backing = grammar(`
	^ (i | we)? (have | had)? (just | also | manually | carefully)? (checked | tested | ran | run (it | this | the) | verified | confirmed | reviewed | re-reviewed | re-read | reread | re-ran | reran | retested | re-tested | rechecked | re-checked | double-checked | smoke-tested | read | tried | pulled | built | compared | traced | deployed | validated | exercised | benchmarked | clicked through | played with | (went | gone | looked | walked | stepped | been) (through | over) | looked at | (took | had | gave (it | this)) (a | another) (close | second | fresh | good | careful)? (look | spin | pass | read | try))
	#fine | #mended | (that | this | it) (fixes | fixed | solves | solved | does | did) it | as (expected | described | advertised | intended | discussed | agreed | requested) | ^ (fixed | resolved | addressed | confirmed | handled) $ | (stays | stayed) (flat | stable) | correctly | properly | behaves
	^ now that _ | (tests | test | suite | ci | build | checks | pipeline | everything | all | it | they) (is | are)? (all | still | now)? (pass | passes | passed | passing | green | work | worked | builds | runs) | works | ^ (worked | passes)
	(is | are) (there | in place | covered | handled | in) now | now (covers | handles | passes | matches | reads well) | (test | tests) (cover | covers) | (does | did) (the (job | trick) | what (it says | we need))
	(is | are | was | were | been) (all | now)? (covered | fixed | resolved | addressed | handled | in place) | exactly what (i | we) | (numbers | results | output | outputs | it | everything) all? (match | matches | add up | line up | checks out)
	^ (thanks | thank you) #who? for (the | your | this) (quick)? (fix | fixes | pr | contribution | patch | work) $ | ^ (this is | it is)? (much | a lot | far) (better | cleaner | clearer | simpler | nicer | easier) | convinced me
`)

// praising phrases are thanks, praise or agreement.
var praising = grammar(`
	^ (thanks | thank you | thx | thanks a lot | many thanks | cheers | kudos) #who? (again | so much)? for | ^ i? really? (appreciate | love | like) (the | this | how | it | that | your)
	makes? sense | (that | this) (explains | answers | settles | clears | helps | covers) | reads (well | nicely | better) | (a pleasure | a joy | easy | easier) to (follow | read | review)
	(is | are | was | were | looks | look | reads | feels) (a | an)? ` + very + ` (much | a lot | far)? (` + good + ` | nice | neat | clear | clearer | cleaner | simpler | better | nicer | tidy | thorough | sound | readable | elegant | sensible | reasonable | straightforward | helpful | welcome | well _ | well-tested | well-structured | spot on)
	^ (a | what a)? ` + very + ` (nice | great | good | clean | cleaner | neat | tidy | solid | lovely | excellent | beautiful | elegant | clear | clearer | simple | simpler | small | better | straightforward | thorough | nicely | well) (_ | _ _ | (work | job | catch | call) (on | with) _ _? _? _? _?)? $
	(big | nice | clear | real | great | huge | an) improvement | (this | that) will (help | save | make _ _? easier)
	^ (sounds good | sgtm | ack | beautiful | love it | well spotted | i am satisfied | no notes | tudo certo | todo bien | alles gut | gute arbeit | buen trabajo | bon travail | bom trabalho | très bien | (je n'ai)? rien à (ajouter | signaler | redire) | nada que añadir | keine einwände) $
	(makes | keeps) _ _? _? (much | a lot)? (clearer | cleaner | simpler | easier | faster | readable) | (is | are) (the | a) (right | good | sensible) (fix | call | approach | choice | place) | (is | are) (much | a lot | noticeably) faster
	^ (done | agreed | understood | got it | found it | fair enough | fair point | ah | oh | i see | i agree | happy with (the | that) _ _?) $
`)

// smallTalk holds the phrases of a clause that cannot carry an objection in whatever order they come.
var smallTalk = grammar(`
	^ (it | this | that | they | i) (does | is | do | did | are) $ | ^ (it | that | all) (all)? (makes sense | adds up)
	line by line | end to end | in detail | on my (machine | end | laptop) | (once | one) more | this morning | just now | from (top to bottom | start to finish)
	^ (the | this) (diff | change | patch | pr | scope) is (small | tiny | minimal | simple | trivial | focused | contained | self-contained) $
	^ (glad | happy | good | nice | great) to finally? (see | have) (this | it | that) (fixed | done | go | gone | back | land | in)? $ | ^ (looking forward to | excited (for | about)) (this | it | using it) $
`)

// optional phrases mark a remark as one that the author may pass over.
var optional = grammar(`
	nit | nits | nitpick | nitpicks | nitpicking | nitpicky | nit-pick | micro-nit | optional $ | (one | an | ^) optional (suggestion | suggestions | idea | thought | thing | note | nit | but) | (is | are) optional $ | optionally | (totally | entirely | purely | completely) optional
	non-blocking | nonblocking | non blocking | non-blocker | (not | nothing | none of (this | these | them) (is | are)?) (a | really a)? (blocker | blockers | blocking) | (would | will | does | should | need) not (block | hold) ((on | up)? (this | it | that | the merge) up?)?
	feel free to (ignore | skip | disregard | leave) | (take it or leave it) | up to you | your call | no (big deal | biggie | strong (opinion | feelings | preference)) | not (a big deal | important | required | essential | urgent | necessary) $
	^ (very | super | one | a | just a | just one)? (minor | tiny | small | trivial | cosmetic | style) (thing | things | point | note | suggestion | suggestions | remark | comment | comments | thought | style (thing | point) | wording | naming | formatting | style | quibble | aside | detail | idea | cleanup)? $
	(purely | just | only) (cosmetic | style | stylistic) | (personal | just a | matter of | style) (preference | taste) | (fine | ok | okay) (either way | to leave) | either way is fine | can (be ignored | wait)
	(in | for | as) a (follow-up | followup | follow up | later (pr | change) | future (pr | change)) | (not for | no need to _ _? in) this (pr | change) | no need to (change | fix | address | act) (on)? (it | this | that | anything)? | no action (needed | required) | just (a thought | an idea | a suggestion | fyi) $ | (style | cosmetic | stylistic) only | some day | someday | if you (like | want | feel like it) $
`)

var (
	// nitTalk speaks of nits without making one.
	nitTalk = grammar(`#minor | just | only | a | an | one | two | three | #n | few | couple | of | some | small | tiny | minor | left | i | have | with | inline | below | comments | comment | suggestions
		are | is | all | these | they | this | it | that | though | but | and | so | really | from me | the | totally | both | issues | them | things`)
	// counting phrases announce nits that are to be found elsewhere, so they excuse nothing before them.
	counting = grammar(`nit | nits | nitpicks | inline | below | few | couple | some | one | two`)
	// insisting phrases make an approval wait for a nit, or set something else beside it.
	insisting = grammar(`(` + provided + ` | modulo | except | apart from | aside from | other than | besides) _? _? _? _? _? #minor | #minor _? _? _? first $
		(fix | address) _? _? #minor | #minor ` + changed + ` | (more than | beyond) _? #minor | (real | actual) (question | issue | problem | concern | bug)`)
)

// promising phrases say that a review is yet to come, and working ones that it has begun.
var (
	promising = grammar(`
		^ (i | we)? (will | am going to | plan to) (try to)? (review | (take | have) a (closer | proper)? look | look | get to | check | read | post (my)? (feedback | review | comments))
		^ (cc | fyi | ping) (#who | $) | ^ on my (list | queue)`)
	working = grammar(`
		^ (i am | we are | _ is)? (currently | now | still)? (reviewing | analyzing | analysing) (this | the | your | it | now | $)
		^ (i am)? (taking a look | looking (now | at (it | this) now)) | ^ (code)? review (is)? (in progress | started | queued | triggered) | ^ 👀 $ | ^ on it $`)
)
