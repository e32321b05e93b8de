package review

// This file holds the language that speaks against a change. It is matched loosely, anywhere in a clause:
// a false hit costs one more question to the reviewer, and a miss could cost a wrong approval.

const (
	change = `(add | remove | delete | drop | rename | move | use | replace | fix | return | handle | check | validate | guard | wrap | extract | split
		revert | restore | update | change | make | avoid | close | release | catch | raise | re-raise | throw | log | escape | sanitize | sanitise | pass | set | call
		await | lock | document | test | cover | include | import | export | pin | bump | rebase | squash | switch | swap | convert | inline | simplify | refactor
		rewrite | reword | rework | put | keep | store | cache | limit | cap | reject | assert | initialize | initialise | declare | define | sort | mention | spell
		quote | encode | hash | redact | rotate | retry | propagate | compare | copy | clear | reset | free | cancel | stop | skip | ignore | ensure | prefer | write
		pull (it | this | that)? out | take out | get rid | clean up | tidy | correct | adjust | increase | reduce | lower | mark | gate | hide | disable | enable | implement | provide
		require | allow | deduplicate | dedupe | reuse | parameterize | parameterise | batch | paginate | regenerate | undo | divide | multiply | trim | strip | defer | bound | clamp | commit | hoist | factor | bring | turn | allocate | free up | rethrow | surface | backfill | swallow | hardcode | hard-code)`
	changed = `(added | removed | deleted | dropped | renamed | moved | used | replaced | fixed | returned | handled | checked | validated | guarded | wrapped | extracted | split
		reverted | restored | updated | changed | closed | released | caught | logged | escaped | sanitized | awaited | documented | tested | covered | pinned | bumped
		rebased | corrected | rewritten | rejected | hashed | redacted | rotated | regenerated | addressed | resolved | gone)`
	changing = `(adding | removing | dropping | renaming | moving | using | replacing | fixing | returning | handling | checking | wrapping | extracting | splitting | reverting | updating | changing | making | closing | caching
		bumping | rebasing | deleting | validating | documenting | testing | pinning | logging | switching | restoring | guarding | passing | setting | addressing)`
	gently   = `(please | just | also | maybe | perhaps | probably | really | instead | still | then | first | now | but | and | so | not | never | at least)?`
	provided = `(once | if | after | when | provided | providing | assuming | as long as | as soon as | so long as | until | unless | subject to | pending | on the? condition)`
)

// ordering phrases are imperatives. In a list of what a change does, they ask for nothing.
var ordering = grammar(`^ ` + gently + ` (do not)? ` + change + ` _ | ^ please ` + change)

// requesting phrases ask for a change outright.
var requesting = grammar(`
	please ` + gently + ` (do not)? ` + change + ` | (could | can | would | will | should | shall) (not)? (you | we | this | it | that) ` + gently + ` (` + change + ` | be ` + changed + `)
	(should | must | ought to | (need | needs | has | have | got | want) to | let us | had better | why not | better to | remember to | forgot to | make sure to) ` + gently + ` (` + change + ` | be ` + gently + ` ` + changed + `)
	(consider | suggest | recommend | mind | how about | what about | worth | try | needs | after | before | subject to) ` + changing + ` | (i | we) would? (recommend | suggest) _ | make sure | (i | we) would ` + gently + ` (rather)? ` + change + `
	` + provided + ` that? (you | we) (have)? ` + gently + ` (` + change + ` | ` + changed + `) | would be (better | safer | good | nice | great) to ` + change + `
	ought to be | (it | this | that) (should | must) be $ | ^ (this | it | that)? (should | must) (be | say | read) _ $ | bitte | veuillez | il (faut | faudrait) | merci de | por favor | hay que | пожалуйста
`)

// wanting phrases ask for a change where the sentence also names something definite.
var wanting = grammar(`
	should | must | ought | need | needs | needed | requires | (has | have) to | instead | rather than | consider | ^ (could | can) (this | it) (come with | get | have) | would (like | prefer | want | expect) | could (be | use) | i want
	` + provided + ` _ _? _? _? _? (is | are | gets | get | has been) (` + changed + ` | sorted | dealt with | in place) | pending (a | an | the) | modulo | except | apart from | aside from | other than | ❌
`)

// proposing phrases turn praise towards something that is not there yet, as in "it is sensible to check".
var proposing = grammar(`(plan | planning | going) to | to (` + change + ` | have | get | do) | way to | ^ (a | an | some | more) _ _? _? (is | are)`)

// failing phrases say that something is at fault.
var failing = grammar(`
	bug | bugs | buggy | wrong | wrongly | incorrect | incorrectly | broken | breaks | break | broke | breaking | crash | crashes | crashed | crashing | panic | panics | panicked
	fail | fails | failed | failing | leak | leaks | leaked | leaking | race | races | racy | deadlock | deadlocks | hang | hangs | hung | overflow | overflows | underflows | throws | threw | raises
	stack trace | traceback | (divide | divides | division) by zero | npe | dereference | misses | lacks | forgot | forgets | forgotten | ignores | ignored | ignoring | swallows | swallowed | drops | loses | lost | deletes | wipes | overwrites | corrupts | corrupted | truncates | skips
	unsafe | insecure | vulnerable | vulnerability | injection | xss | exposes | exposed | bypass | bypasses | plaintext | unhashed | unencrypted | unauthenticated | unvalidated | unsanitized | plain text | hardcoded | hard-coded | off-by-one | off by | has no _ | regression | regressed
	unhandled | unchecked | unreachable | unbounded | undefined | untested | uninitialized | unescaped | inverted | reversed | backwards | swapped | flaky
	twice | forever | infinite | quadratic | slower | times out | blows up | segfault | segfaults | garbage | is red | out of (bounds | range | date | memory) | too (slow | high | low | late | early) | missing _? (check | test | tests | await | lock | validation | index | guard | handling)
	(does | do | will | did) not (work | compile | build | handle | close | check | match | exist | cover | return | release | pass | run | validate | account) | no longer (works | compiles | builds | passes)
	never (_)? (closed | released | called | used | checked | awaited | set | freed | returns | runs | fires | ends | closes | read | reset | cleared) | (is | are) not (thread-safe | idempotent | atomic | safe | ` + changed + `) | no _? (test | tests | timeout | validation | check | index | limit)
`)

// blemishing phrases name faults that are often only cosmetic.
var blemishing = grammar(`missing | unused | duplicated | outdated | stale | deprecated | typo | typos | misspelled | redundant | leftover | too (large | big | long | short | small | many)`)

// symptoms are the words of a statement that something does not behave as it should.
var symptoms = grammar(`
	never | always | still | instead of | no longer | on every | on each | every (second | time | iteration | request) | (does | do | will | can) not | is not (being)? _ | nothing _ | returns (#n | null | nil | none | an error)
	(but | while | whereas) the | here $ | (can | could | may | might) be (null | nil | none | empty | zero | negative) | gets? (a | an) (error | exception | #n)
`)

// pointed phrases ask for a change or name a fault when they stand on a line of code.
var pointed = grammar(`^ (can | could | should) not? (this | it | these) be _ | (is | are) (always | never) _ | instead $`)

// contrasting phrases set what happens against what should, which is definite whatever it names.
var contrasting = grammar(`_ _ _ instead of _`)

// musing phrases show a feeling, a report or a piece of news rather than a statement about the code.
var musing = grammar(`
	sure | unsure | convinced | feel | feels | feeling | understand | follow | like | love | approach | idea | interesting | hard to (judge | say | tell) | reminds | wonder | wondering | curious | opinion | thoughts | hmm | odd | weird | strange
	said | says | reads #quote | told | prints | printed | wrote | cc | fyi | see | i (got | could | had | was) | context | for reference | by the way | btw | ^ #code $ | (looks | look | looked) ` + good + ` | reviewed | approved | approval | looked at | got to | yet | running $ | waiting | later | tomorrow
` + expectation)

// limiting phrases keep words such as "issues fixed" from meaning that they are.
var limiting = grammar(provided + ` | not | no | never | nothing | none | with _ | without | but | only | half | some | most | few | almost | nearly | get | want | need | needs | like | see`)

// conditions make a verdict depend on something.
var conditions = grammar(provided)

// withholding phrases hold an approval back or hold it out.
var withholding = grammar(`(can | will | would | could) not? (approve | sign off | merge)`)

// cosmetic phrases open a remark that is slight by its nature, though it does not say so.
var cosmetic = grammar(`^ (small | tiny | little | corrected | possible)? (typo | typos | spelling | grammar | wording | whitespace | formatting | indentation) ($ | in | here | of | on | #quote | #code | error | mistake)`)

// waiting phrases set a condition that time will meet, not the author.
var waiting = grammar(`(` + provided + ` | wait for | waiting (for | on)) the? (ci | build | tests | checks | pipeline | freeze | release | #who | #link | i)`)

// grave phrases are too weighty for a nit, whatever it calls itself.
var grave = grammar(`
	must | blocking | blocker | required | critical | mandatory | before (merge | merging | (this | it | we | you) (can)? (merge | merges | land | lands | ship | ships | goes in | is merged))
	(do | can | should) not (merge | ship | land | approve) | (has | have | needs | need) to (be (fixed | addressed | changed) | go in | happen | change) | changes requested | (request | requesting) changes
	crash | crashes | panic | panics | leak | leaks | deadlock | deadlocks | race | injection | xss | vulnerable | vulnerability | data loss | corrupts | bypass | bypasses | security | password | passwords | secret | secrets
	(will | this | it) (break | breaks | fail | fails) | real (bug | problem | issue) | (bigger | more serious | main) (problem | issue | concern) | more (importantly | seriously)
	hold (off | on | this) | wait (for | until | with) | until | (am | are | still) against | object to | blocked | disagree | not ready | before (this | it) _ | causes | not (a | just a | only a | merely a | really)? #minor
`)

// doubt denies, contrasts, hedges, worries or takes something back, whatever it is said of.
const doubt = `
	not | no | never | nothing | none | neither | nor | nobody | hardly | barely | but | however | though | although | yet | except | otherwise | unfortunately | sadly | actually | wait | hold | hang on | hmm | hm | hmmm | uh | um | oops | ugh | nope | nah
	modulo | apart | aside | besides | other than | mostly | almost | nearly | partly | partially | so far | maybe | perhaps | probably | possibly | potential | potentially | might | may | could | would | should | must | need | needs
	seems | seem | guess | suppose | hope | hopefully | wonder | unsure | uncertain | unclear | unconvinced | unable | doubt | doubts | doubtful | supposedly | apparently | allegedly | glance | skim | skimmed | briefly | on paper | in theory | in principle | at first
	concern | concerns | concerned | worried | worry | worries | worrying | nervous | uneasy | afraid | hesitant | sceptical | skeptical | reservations | issue | issues | problem | problems | problematic | risk | risks | risky | dangerous | questionable | suspicious | fragile | incomplete
	odd | weird | strange | confusing | confused | bad | worse | ugly | mess | disagree | objection | attention | (feels | looks | is | seems) (a (bit | little))? off | too _
	retract | retracting | retracted | withdraw | withdrawing | withdrawn | revoke | revoking | revoked | (take | taking) (it | that | this) back | (scratch | strike | disregard | ignore | forget | cancel) (that | this | it | my) | kidding | (my | the | that) approval | second thought | second thoughts | my mind
	mistake | mistaken | misread | overlooked | missed | premature | hasty | reconsider | reconsidering | rethink | rethinking | revisit | another (look | pass) | (think | thinking) (about | it | this) | sleep on | discuss | pause | (agree | agreed | side) with | same (here | as)
	nicht | kein | keine | nein | aber | doch | pas | non | mais | pero | não | mas | niet | draft | wip | todo | #open | 👎 | ❌ | 🤔 | ⚠ | 🚫 | 🛑 | 🔴 | 🙁 | 😕 | 😬`

var doubting = grammar(doubt)

// hedging phrases also limit, postpone or report what someone else thinks, which is no doubt in an account of a change.
var hedging = grammar(doubt + `
	` + provided + ` | without | before | while | because | alone | badly | poorly | slowly | sometimes | occasionally | usually | rarely | (for | in | on) (some | most) | ^ (suggestions | recommendations | improvements | findings | questions) $ | in advance | #n of #n | better (with | as | to) | (like | prefer | liked | preferred) the old | (place | spot) for | (the | that) commit from | only | half | part | parts | portion | the rest | remaining | some of | will | quickly | the first | yesterday | tomorrow | later | earlier | previous | previously | last (week | time) | old version | originally | used to
	said | says | told | thinks | claims | according | someone | somebody | else | (other | wrong | another) (pr | branch) | the description | title | commit message | error | errors | luck | try | start | idea | direction | progress
	i have? (pushed | committed | applied | implemented | made | updated | changed | fixed | rebased | added | merged) | inline | below | above | ran into | by (accident | luck | chance) | old (code | one)
`)

// turning phrases begin a new thought, or go back on what came before.
var turning = grammar(`^ (but | however | also | separately | additionally | that said | though | although | actually | wait | unfortunately | one more thing | oh | and also | aber | mais | pero | mas | ma | maar | но)`)

// reserving phrases attach a reservation to a verdict.
var reserving = grammar(`
	^ (but | however | that said | although | though | unfortunately | except | provided | assuming | pending) | except (that | for) | (apart | aside) from | other than | beyond (the | that)
	(merge | approve | approved | recommended) ` + provided + ` | (once | after | until) (the | this | that | these | you | #code) _? _? _? (is | are) (fixed | addressed | resolved) | before (merge | merging) | (should | must | needs to) be (fixed | addressed)
`)

// things are what a fixer could find in the code. Their plurals count too.
var things = grammar(`
	#code | test | function | method | variable | field | column | table | index | query | migration | loop | lock | mutex | file | handle | socket | connection | transaction
	error | exception | timeout | null | nil | pointer | list | array | map | string | input | argument | parameter | flag | constant | import | dependency | endpoint | request | response | header
	token | password | secret | key | log | logging | cache | buffer | thread | goroutine | changelog | readme | doc | documentation | docstring | comment | type | class | check | guard | validation | schema
	config | default | bound | condition | case | retry | retries | sql | url | path | name | memory | counter | handler | parser | script | version | typo | lockfile | button | page | build | date | value | user
	job | worker | queue | server | client | api | route | module | package | helper | constructor | callback | hook | regex | cursor | session | cookie | row | record | payload | body | output | message
	option | setting | env | credential | permission | auth | login | upload | export | offset | count | size | length | timestamp | timezone | encoding | json | yaml | workflow | dockerfile | image | link
	assertion | fixture | mock | print | object | struct | interface | enum | caller | line | entry | entries | queries | database | directory | folder | limit | process | event | listener | form | dialog
	race | leak | crash | deadlock | injection | overflow | regression | watcher | service | component | template | model | view | controller | adapter | decoder | encoder | reader | writer | stream | channel
	implementation | logic | param | id | statement | expression | operator | comparison | filter | sort | copy | clone | port | host | hostname | certificate | signature | hash | unit | timer | interval | status | state | result | element | item
`)

// vague phrases have the form of a request, and an object that means nothing by itself.
var vague = grammar(`(^ | please | you | we | to | should | must) ` + gently + ` (fix | change | rework | refactor | handle | check | make | clean up | tidy | correct | adjust | update | stop | skip | ignore | keep | test) (it | this | that | these | things | everything | something | stuff)? (up | first | please | better | nicer | cleaner | somehow)? $`)

// expectation uses "should" for what is likely, not for what is wanted.
const expectation = `should (be | get) (fine | ok | okay | good | enough | ready | better | easy | easier | faster | quicker) $`

var expecting = grammar(expectation)

// idle phrases have the form of a request and ask nothing of the code.
var idle = grammar(`
	` + expectation + ` | (recommend | suggest) (merging | approving | approval | we merge) | make (sense | of | time) | check (with | back | in) | keep (up | going | me | it up | in mind) | (ignore | skip) (my | me | that $ | the above) | (call | ping) me | use your | write (back | to) | drop (me | by)
	^ _ (is | was | looks | look | seems | coverage | passes | plan | results | works | makes | reads) | ^ _ for the _ (is | looks) | ^ (release | test | log | cache | import | export) _ (is | are | look | looks) | ^ (clean | tidy | clear | correct) (and | now | enough) | ^ clear (description | naming | names | code | diff | docs | tests | change | fix | explanation) $ | stop by | take out $
`)

// aboutSelf phrases open a sentence about its author's own reading, which asks nothing of the code.
var aboutSelf = grammar(`^ (but | and | so)? (i | we) (am | have | had | did | do | will | was | only | still | can | need | just | looked | read | skimmed) | ^ (have | did | will | not (sure | read | tested | reviewed) | still | only | looking | reviewing | no idea)`)

// Notices of a reviewer that has no preset. They must open the response.
var (
	overQuota = grammar(`^ (sorry #who?)? (you | we | i | this (account | organization | repository)) (have | has) (reached | exceeded | hit | used up) (your | the | our | my | its) _? _? (quota | limit | limits)
		^ (review | usage | rate) (limit | quota) (exceeded | reached) $`)
	brokenDown = grammar(`^ _ _? (encountered an error | (was | is) unable to (review | generate a review)) | ^ (the | code)? review (failed | timed out) $`)
)

// holding phrases keep a finding open, and so ask for its change again.
var holding = grammar(`
	still (stands | stand | applies | holds | wrong | broken | incorrect | fails | failing | crashes | leaks | happens | reproduces | missing | unfixed | unresolved | (a | an) (bug | problem | issue))
	^ (no | nope)? ((this | it | that) (is | was | has))? still? not (yet | really | fully | been)? (fixed | addressed | resolved) | i still (want | need | would like) (this | it | that) | i (stand by | insist) | (this | that | it) (does | did) not (fix | solve | address) (it | this | that)
	(problem | issue | bug) (is still (there | here | present) | remains | persists) | ^ (my | the | this) (finding | point | comment | request) (stands | remains)
`)

// persisting phrases may hold to something.
var persisting = grammar(`still | stands | remains | persists | stand by | insist | unresolved | unfixed | unaddressed`)
