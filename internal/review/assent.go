package review

// This file holds the language that speaks for a change. It is matched strictly: an approving clause
// consists of these phrases and nothing else, so "not", "once" or "the docs" leave it unrecognised.

const (
	// whole names the change as a whole. Praise for a part of it is no approval.
	whole = `(this | it | that | everything | all | all of (it | this) | it all | this all | this one
		(the | this | these | your | all the)? (new | latest | updated | whole | final | overall)? (change | changes | pr | mr | patch | code | diff | fix | fixes | update | updates | implementation | version | revision | refactor))`
	very    = `(really | very | all | so | super | pretty | absolutely | totally | perfectly | definitely | also | still | now)?`
	good    = `(good | great | fine | excellent | perfect | solid | ok | okay | correct | right | awesome | fantastic | wonderful | amazing | lovely | clean)`
	landing = `(merge | ship | land | go in | be merged | be shipped | go)`
	faults  = `(issue | issues | problem | problems | concern | concerns | objection | objections | blocker | blockers | bug | bugs | regression | regressions | complaints | error | errors | failures | surprises | warnings)`
	weighty = `(major | blocking | serious | real | significant | further | other | more | remaining | outstanding | new | obvious | critical)?`
	mended  = `(fixed | handled | checked | validated | guarded | closed | released | caught | escaped | awaited | documented | tested | covered | pinned | added | bounded | restored)`
	anyTime = `((when | whenever) (you are)? ready | whenever | (when | whenever) you (like | want | wish) | at your convenience)`
	byMe    = `((to | by | for | from | with) (me | us) | (from | on) my (side | end | part) | as far as i (am concerned | can (tell | see)) | in my (book | view | opinion | eyes) | from (where i (stand | sit) | my (point of view | perspective)) | imo | imho)`
)

// approving phrases give a verdict on the whole change.
var approving = grammar(`
	(` + whole + ` (is | are)?)? lgtm | / (lgtm | approve) | lg2m | 🚢 it? | shipit
	` + whole + `? ` + very + ` (looks | look) ` + very + ` ` + good + `
	` + whole + ` (is | are) ` + very + ` (good | fine | great | perfect | ok | okay) ` + byMe + `
	(` + whole + ` (is | are))? all (good | set | clear) | (we are | you are) (all set | all? good)
	(i think)? (` + whole + ` (is | are | looks | look) | we are | you are)? ` + very + ` (good | ready | safe | ok | okay | fine | clear) (to ` + landing + ` | for (merge | merging))
	` + whole + ` (is | are | looks) ` + very + ` ready ($ | ` + byMe + `) | merging is (fine | ok | okay) ` + byMe + `
	(` + whole + ` (is | are))? approved | consider ` + whole + ` approved | (i | we) (hereby | happily | gladly)? approve ` + whole + `? | ^ approve ` + whole + `? $
	(i am)? approving ` + whole + `? | (i am)? (happy | glad) to (approve | merge | sign off on?) ` + whole + `?
	((i am | we are)? (happy | glad) | (i am | we are) (fine | ok | okay | good | comfortable | satisfied)) (for ` + whole + ` to ` + landing + ` | with? merging ` + whole + `? | with (` + whole + ` (going in | landing | being merged)?) | to see ` + whole + ` (merged | land | go in))
	(let us | please)? (ship | merge | land) (it | this) in? | let us (merge | ship) | (let us)? get (this | it) (in | merged) $ | merge away | merge (` + anyTime + ` | at will)
	(feel free to | please? go ahead and | you can | you may | we can | please) ((squash | rebase) and)? (merge | ship | land) (it | this | (this | the) pr)?
	` + whole + ` can (be merged | go in | land | ship) | (i am)? (signing | signed) off (on ` + whole + `)? $
	(you (have | get) | (this | it)? (has | gets | earns)) my (approval | sign-off | blessing | vote) | l g t m | green light | (thumbs up | 👍) from me | (good | fine | ok | okay) (by | with | from) me | r = me
	(das | alles)? sieht (für mich)? sehr? gut aus | passt (für mich | so) | kann gemergt werden | freigegeben | genehmigt
	(ça | ca) me (va | (semble | paraît) (bon | bien | correct)) | (c'est | tout est) bon pour moi | (ok | bon) pour moi | approuvé | aprobado | aprovado | approvato | va bene | (per me)? tutto (ok | bene) | parece (bom | bien | correcto) | (von mir aus | für mich) (ok | okay | in ordnung) | lgtm (von mir | pour moi | para mí | por mi parte)
	todo? (se ve | me parece) muy? bien | listo para (fusionar | mergear | merge) | (ziet er goed uit) | выглядит хорошо | одобряю
	よさそうです | いいと思います | 良いと思います | 問題なさそうです | 没问题 | 没有问题 | 良さそうです | 問題ありません | 承認します | 看起来不错 | 可以合并 | 좋습니다
`)

// nodding phrases approve only where nothing else at all could be their subject.
var nodding = grammar(`
	(big | huge | strong)? 👍 | ✅ | ✔ | (big | two)? thumbs up | thumbs-up
	(really | very)? (nice | good | great | excellent) (work | job) | well done
`)

// assenting phrases say that nothing was found. They approve unless they could be about a quote, a nit or a part.
var assenting = grammar(`
	no (further | more)? changes (are)? (needed | required | requested | necessary) | (i)? found nothing (wrong | to (change | flag | fix) | that needs (changing | fixing))
	((i have | i see | i found | there are | found)? no | i (do | did | could) not (see | find | have) any) ` + weighty + ` (issues | concerns | objections | objection | blockers | problems) (found | identified)? ((with | in | to | to merging) ` + whole + ` | to merging)?
	^ go (for it | ahead) $ | (i? have)? nothing (blocks ` + whole + ` | blocking | (else | more | further)? to (add | flag) | further | (else | more) ` + byMe + `) | (only minor issues | minor issues only)
`)

// padding may stand beside an approving phrase without changing it.
var padding = grammar(`
	` + byMe + ` | overall | now | from? here | as well | to merge | then | too | again | as is | as-is | as it (is | stands) | this time | still | indeed | and | so
	ok | okay | yes | yep | yeah | yup | alright | all right | (very | really)? (cool | great | nice | perfect | awesome | excellent | lovely | neat | sweet | brilliant) (one | stuff)?
	(on | after) (a | another)? (second | closer | further | another) (look | read | reading | pass | review) | (code | second | final)? (review | pass) (is)? (complete | completed | done | finished)
	(solid | clean | lovely | neat | tidy | beautiful | fantastic | awesome) (work | job) | (nice | good | great | solid | clean) (change | pr | patch) | with pleasure | cc #who | alles klar | passt
	hi | hey | hello | all | folks | team | mate | #who | ` + anyTime + ` | at will
	verdict | (overall | final) (verdict | assessment) | conclusion | recommendation | decision | summary | (code | pr)? review | result
	🚀 | 🎉 | 💯 | 👌 | 👏 | 🙏 | ❤ | 😄 | 😀 | 😊 | 🙂 | ✨ | 🙌 | 🔥 | 🥳 | 💪 | ⭐ | 🟢 | です | jetzt | maintenant | ahora | sehr? gut | super | parfait | perfecto
`)

// thanking phrases are whole, and say nothing of the change.
var thanking = grammar(`
	(many | big)? (thanks | thank you | thx | ty | tysm) (a lot | so much | very much | a ton | again)? | cheers | much appreciated | kudos
	danke (schön | dir | euch | sehr)? | vielen dank | merci beaucoup? | muchas? gracias | obrigado | obrigada | grazie | спасибо | ありがとうございます | 谢谢 | 감사합니다
`)

var apologising = grammar(`sorry | apologies`)

// concession takes back what its author said before.
const concession = `(never mind | nevermind | nvm | my (mistake | bad | error | fault | misreading) | (i | we) (was | were) (wrong | mistaken) | you (are | were) (absolutely | quite | totally | completely)? (right | correct) | i stand corrected
	(i | i had)? (misread | misunderstood | missed | overlooked) (it | this | that | the _) | i (misread | misunderstood) | i (did | had) not (see | seen | notice | noticed | consider | considered | realise | realize) (it | this | that) $ | (i am)? (withdraw | withdrawing | retract | retracting) (my | the | this | that) (earlier | previous)? (objection | concern | concerns | question | comment | finding | suggestion)
	^ (objection | comment | finding | concern | suggestion)? (withdrawn | retracted) $ | ((it | this | that) (is | was))? a? false (positive | alarm))`

var conceding = grammar(concession)

// reassuring phrases are built of worrying words and say that all is well.
var reassuring = grammar(`
	(no | zero | without any?) ` + weighty + ` (security | performance | correctness)? (` + faults + ` | comments | notes | feedback | questions | nits | difference | differences) (or _ _?)? (found | left | remain | identified)?
	(do | did | could | can) not (see | find | spot | have | hit | notice | think of) (any ` + weighty + ` ` + faults + ` | anything (wrong | else | blocking | concerning | to (complain about | change | improve | fix | flag | add | object to)))
	nothing wrong (here | with (it | this))? (that i can see)? $ | nothing (that | to) (should | would | needs to)? (hold | holds | block | blocks) (this | it | the merge)? up? $ | what (i | we) ((was | were) (after | hoping for | looking for) | had in mind | meant | need | needed | wanted | asked for) $
	not (any more | anymore) $ | (have | has) not (found | seen) any ` + weighty + ` ` + faults + ` | no reason (not to (merge | ship | approve) | to (hold | block | delay | wait)) (it | this)? up? | no longer (blocking | a concern | an issue)
	(withdrawing | i withdraw | i take back | ignore) my (earlier | previous)? (objection | concern | concerns | question) $ | i have nothing (else | more | further)? (to add)? $ | not much to (say | add) $
	(with | without) (and | or) (with | without) | before and after | (could | can) not be (clearer | simpler | happier | better) $
	^ (let me know | ping me | tell me) (when | once) (it | this) (is (deployed | live | out | merged | released | in) | lands | ships) $
	(no | not) need (to (see | review) (it | this) again | to re-review | (for)? another (review | round | look | pass)) $ | test fails (without (it | this | the (fix | change | patch)) | on (main | master)) $
	^ ((i | we)? will (merge | land | deploy) | merging | landing | deploying) (it | this)? (now | today | tomorrow | shortly | soon | later | after lunch | on _)? $
	not bad (at all)? $ | nothing to (complain about | object to) | nothing (bad | negative) to (say | report)
	(could | can) not (break | fault) (it | this) | (can | could) (no longer | not) reproduce (the _ | it)? (any more | anymore)?
	nothing (else | more | further | left)? (to (add | flag | change | report | fix) | blocking | stands out | stood out | jumps out | broke | from me)
	(read | through | over | checked | reviewed | ran) (it | this | #code | the _)? twice | found nothing (wrong | to (change | flag | fix | add))? $ | (can not | could not) see anything wrong
	not a single (complaint | issue | problem | comment) | no need $ | no worries | after (the | your) (rebase | changes | update | fix | fixes | latest push) $
	no (behaviour | behavior | functional | logic | api) (change | changes) | (the | that) _? ` + faults + ` (i _)? no longer (reproduces | happens | occurs)
	no longer (crashes | leaks | fails | hangs | panics | races | flakes | reproduces | happens | occurs | breaks | throws | overflows)
	no (further | more | other)? changes (are)? (needed | required | requested | necessary)
	` + concession + ` | (sorry | apologies) (for the (long)? (delay | wait | noise | confusion | (slow | late) (review | reply | response)) | (this | it) took (me)? (so long | a while)) | can not wait
`)

// mending phrases speak of a fault as gone.
var mending = grammar(`
	(catch | fix) (on | for | of | with) (the | that) _? _? (` + faults + ` | crash | leak | race | typo | off-by-one)
	(for | you | this | it | that | which | pr | change | patch) (have | has | also | correctly)? (fixing | fixed | fixes | addressing | addressed | addresses | resolving | resolved | resolves | catching | handling | prevents | avoids | tracking down) (the | a | an | that | (all of? | both of?)? (my | the | those | these) | this | both) _? _? (` + faults + ` | crash | leak | race | condition | typo | typos | deadlock | panic | overflow | off-by-one | nits | comments | feedback | points | test | tests)
	(the | that | my | all | all my | all of my | both | those | your)? _? _? (` + faults + ` | crash | leak | race | race condition | typo | typos | deadlock | panic | overflow | off-by-one | nits | comments | feedback | points | questions) ((i | we) (raised | had | found | mentioned | flagged) | from (before | earlier | last time | the last round))? (is | are | was | were | has been | have been)? (all | now)? (fixed | gone | resolved | addressed | answered | dealt with | taken care of | handled | sorted)
`)

// backing phrases tell of a check that was made, or of a point that is settled.
var backing = grammar(`
	^ (i | we)? (have | had)? (just | also | manually | carefully)? (checked | tested | ran | (have | had) run | verified | confirmed | reviewed | re-reviewed | re-read | reread | re-ran | reran | retested | re-tested | rechecked | re-checked | double-checked | smoke-tested | read | tried | pulled | built | compared | traced | deployed | validated | exercised | benchmarked | clicked (through | around) | played with | (went | gone | looked | walked | stepped | been) (through | over) | looked at | (took | had | gave (it | this)) (a | another) (close | second | fresh | good | careful)? (look | spin | pass | read | try))
	#fine | #mended | (that | this | it) (fixes | fixed | solves | solved | addresses | resolves | does | did) (it | everything) | as (expected | described | advertised | intended | discussed | agreed | requested) | ^ ((it | this | that)? (looks | is))? (fixed | resolved | addressed | confirmed | handled) now? $ | ^ (done | fixed | added | addressed | resolved) in (the _ commit | #code | #link) $ | (settles | proves) (it | this | that) | (stays | stayed) (flat | stable) | correctly | properly | behaves
	^ now that _ | (everything | all | it | they) (is | are)? (all | still | now)? (pass | passes | passed | passing | green | work | worked | builds | runs) | it (boots | starts | loads | compiles) $ | works | ^ (worked | passes)
	(is | are) (there | in place | covered | handled | in) now | (fix | check | guard | test | tests) (is | are) in $ | matches (the | what) | now (covers | handles | passes | matches | reads well) | (test | tests) (you added)? (cover | covers) | (does | did) (the (job | trick) | what (it says | we need))
	(is | are | was | were | been) (all | now)? (covered | tested | fixed | resolved | addressed | handled | in place) | (numbers | results | output | outputs | it | everything) all? (match | matches | add up | line up | checks out)
	^ (thanks | thank you) #who? for (the | your | this) (quick)? (fix | fixes | pr | contribution | patch | work) $ | ^ (this is | it is)? (much | a lot | far) (better | cleaner | clearer | simpler | nicer | easier) | convinced me
`)

// grateful phrases open thanks for something.
var grateful = grammar(`^ (many | big)? (thanks | thank you | thx | cheers | kudos) #who? (again | so much | a lot)? for`)

// merit holds the words that praise wherever they stand in a clause.
var merit = grammar(`
	nice | nicely | neat | neatly | great | excellent | lovely | elegant | beautiful | brilliant | clever | smart | awesome | fantastic | wonderful | impressive | sensible | reasonable | thorough | solid | straightforward
	readable | helpful | handy | (a | very) welcome | well-tested | well-structured | well-written | well-documented | well-scoped | spot on | pleasure
`)

// praising phrases are praise or agreement in words that have other uses too.
var praising = grammar(`
	^ i? (really | especially | particularly | do)? (appreciate | love | like) (the | this | how | it | that | you | your)
	(tests | test | suite | ci | build | checks | pipeline) (is | are)? (all | still | now)? (pass | passes | passed | passing | green | work | worked | builds | runs)
	(is | are) (now ` + mended + ` | ` + mended + ` _? _? _? _? now) | _ (fine | well | cleanly | smoothly) ($ | in | on | with | for | now | here | locally)
	^ you have? (added | fixed | handled | covered | addressed | removed | renamed | moved) | makes? sense | (that | this) (explains | answers | settles | clears | helps | covers) | reads (well | nicely | better) | (a pleasure | a joy | easy | easier) to (follow | read | review)
	(is | are | was | were | looks | look | reads | feels) (a | an)? ` + very + ` (much | a lot | far)? (` + good + ` | clear | clearer | cleaner | simpler | better | nicer | tidy | sound | well _)
	^ (a | what a)? ` + very + ` (good | clean | cleaner | tidy | clear | clearer | simple | simpler | small | better | well) (_ | _ _ | (work | job | catch | call) (on | with) _ _? _? _? _?)? $
	(big | clear | real | huge | an) improvement | (this | that) will (help | save | make _ _? easier)
	^ (sounds good | sgtm | ack | love it | well spotted | i am satisfied | no notes | tudo certo | todo bien | alles gut | gute arbeit | buen trabajo | bon travail | bom trabalho | (ottimo | buon | bel) lavoro | (excelente | gran | ótimo) (trabajo | trabalho) | (beau | super | excellent) (travail | boulot) | (schöne | saubere | tolle) arbeit | goed gedaan | отлично | très bien | (je n'ai)? rien à (ajouter | signaler | redire) | nada que añadir | keine einwände) $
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

const laterOn = `((in | for | as) a (follow-up | followup | follow up | later (pr | change) | future (pr | change)) | some day | someday)`

var (
	// continuing words open a sentence that goes on with the subject of the one before.
	continuing = grammar(`it | this | that | they | i | we | you | #code | #quote | example | same`)
	// settling words show that a short reply on a line closes a matter rather than raises one.
	settling = grammar(`fixed | resolved | resolving | closing | addressed | done | noted | sorted | thanks | good | fine | ok | okay | agree | agreed | cool | yes | til | wow`)
	// postponing phrases are a whole clause that puts something off.
	postponing = grammar(`^ ` + laterOn + ` $`)
	// remaining phrases confine a verdict to what is left beside something else, which must then be a nit.
	remaining = grammar(`otherwise | (other than | apart from | aside from | besides) (that | this | those) | (everything | all) else | the rest | ^ no other (issues | concerns | problems)`)
	// explicit phrases are a verdict even under a quote, where "fine by me" may only answer it.
	explicit = grammar(`lgtm | approve | approved | approving | approval | merge | merged | ship | to go | all set | now`)
	// onceDoubting phrases open a doubt that is past.
	onceDoubting = grammar(`^ (at first | initially)? i (was | had) (initially | a (bit | little) | some | my)? (worried | unsure | not sure | concerned | sceptical | skeptical | nervous | doubts | concerns | reservations)`)
	// topical phrases use a worrying word only to name a part of the code or of its history.
	topical = grammar(`(error | failure) (handling | path | paths | case | cases | message | messages | branch) | regression (test | tests) | than (before | (it | that) was | the (old | previous | last) _) | after (the | your) (latest | last)? (force push | force-push | push | rebase | changes | update)`)
)

// optional phrases mark a remark as one that the author may pass over.
var optional = grammar(`
	nit | nits | nitpick | nitpicks | nitpicking | nitpicky | ^ pedantic $ | pedantry | nit-pick | micro-nit | optional $ | (one | an | ^) optional (suggestion | suggestions | idea | thought | thing | note | nit | but) | (is | are) optional $ | optionally | (totally | entirely | purely | completely) optional
	non-blocking | nonblocking | non blocking | non-blocker | (not | nothing | none of (this | these | them) (is | are)?) (a | really a)? (blocker | blockers | blocking) | (would | will | does | should | need) not (block | hold) ((on | up)? (this | it | that | the merge) up?)?
	feel free to (ignore | skip | disregard | leave) | (take it or leave it) | up to you | your call | no (big deal | biggie | strong (opinion | feelings | preference)) | not (a big deal | important | required | essential | urgent | necessary) $
	^ (very | super | one | a | just a | just one)? (minor | tiny | small | trivial | cosmetic | style) (thing | things | point | note | suggestion | suggestions | remark | comment | comments | thought | style (thing | point) | wording | naming | formatting | style | quibble | aside | detail | idea | cleanup)? $
	(purely | just | only) (cosmetic | style | stylistic) | (personal | just a | matter of | style) (preference | taste) | (fine | ok | okay) (either way | to leave) | either way is fine | can (be ignored | wait)
	` + laterOn + ` | (not for | no need to _ _? in) this (pr | change) | no need to (change | fix | address | act) (on)? (it | this | that | anything)? | no action (needed | required) | just (a thought | an idea | a suggestion | fyi) $ | (style | cosmetic | stylistic) only | if you (like | want | feel like it) $
`)

var (
	// nitTalk speaks of nits without making one.
	nitTalk = grammar(`#minor | just | only | a | an | one | two | three | #n | few | couple | of | some | small | tiny | minor | left | i | have | with | inline | below | comments | comment | suggestions
		are | is | all | these | they | this | it | that | though | but | and | so | really | from me | the | totally | both | issues | them | things`)
	// counting phrases announce nits that are to be found elsewhere, so they excuse nothing before them.
	counting = grammar(`nit | nits | nitpicks | inline | below | few | couple | some | one | two`)
	// insisting phrases make an approval wait for a nit, or set something else beside it.
	insisting = grammar(`(` + provided + ` | modulo | except | apart from | aside from | other than | besides) _? _? _? _? _? #minor | #minor _? _? _? first $
		^ (once | as soon as | as long as | provided | assuming) | (fix | address) _? _? #minor | #minor ` + changed + ` | (more than | beyond) _? #minor | (real | actual) (question | issue | problem | concern | bug)`)
)

// promising phrases say that a review is yet to come, and working ones that it has begun.
var (
	promising = grammar(`
		^ (i | we)? (will | am going to | plan to) (try to)? (review | (take | have) a (closer | proper)? look | look | get to | check | read | post (my)? (feedback | review | comments))
		^ (cc | fyi | ping) (#who | $) | ^ on my (list | queue)`)
	working = grammar(`
		^ (i am | we are | _ is)? (currently | now | still)? (reviewing | analyzing | analysing) (this | the | your | it | now | $)
		^ (i am)? (taking a look | looking (now | at (it | this) now)) | ^ (code)? review (is)? (in progress | started | queued | triggered) | ^ 👀 $ | ^ (i am)? (working)? on it #open? $
		^ (i am)? (working on (the | a | your | this) (review | pr) | starting (the | a | my)? review) | ^ (queued | scheduled) (for review)? #open? $ | ^ (working | processing | reviewing | thinking) #open $`)
)
