package review

// This file holds the language that speaks against a change. It is matched loosely, anywhere in a clause:
// a false hit costs one more question to the reviewer, and a miss could cost a wrong approval.

const (
	change = `(add | remove | delete | drop | rename | move | use | replace | fix | return | handle | check | validate | guard | wrap | extract | split
		revert | restore | update | change | make | avoid | close | release | catch | raise | re-raise | throw | log | escape | sanitize | sanitise | pass | set | call
		await | lock | document | test | cover | include | import | export | pin | bump | rebase | squash | switch | swap | convert | inline | simplify | refactor
		rewrite | reword | rework | put | keep | store | cache | limit | cap | reject | assert | initialize | initialise | declare | define | sort | mention | spell
		quote | encode | hash | redact | rotate | retry | propagate | compare | copy | clear | reset | free | cancel | stop | skip | ignore | ensure | prefer | write
		pull | take out | get rid | clean up | tidy | correct | adjust | increase | reduce | lower | mark | gate | hide | disable | enable | implement | provide
		require | allow | deduplicate | dedupe | reuse | parameterize | parameterise | batch | paginate | regenerate | undo | divide | multiply | trim | strip | defer | bound | clamp | commit | swallow | hardcode | hard-code)`
	changed = `(added | removed | deleted | dropped | renamed | moved | used | replaced | fixed | returned | handled | checked | validated | guarded | wrapped | extracted | split
		reverted | restored | updated | changed | closed | released | caught | logged | escaped | sanitized | awaited | documented | tested | covered | pinned | bumped
		rebased | corrected | rewritten | rejected | hashed | redacted | rotated | regenerated | addressed | resolved | gone)`
	changing = `(adding | removing | dropping | renaming | moving | using | replacing | fixing | returning | handling | checking | wrapping | extracting | splitting | reverting | updating | changing | making | closing | caching)`
	gently   = `(please | just | also | maybe | perhaps | probably | really | instead | still | then | first | now | but | and | so | not | never | at least)?`
	provided = `(once | if | after | when | provided | providing | assuming | as long as | so long as | until | unless | subject to | pending | on condition)`
)

// ordering phrases are imperatives. In a list of what a change does, they ask for nothing.
var ordering = grammar(`^ ` + gently + ` (do not)? ` + change + ` _`)

// requesting phrases ask for a change outright.
var requesting = grammar(`
	please ` + gently + ` (do not)? ` + change + ` | (could | can | would | will | should | shall) (not)? (you | we | this | it | that) ` + gently + ` (` + change + ` | be ` + changed + `)
	(should | must | ought to | (need | needs | has | have | got | want) to | let us | had better | why not | better to | remember to | forgot to | make sure to) ` + gently + ` (` + change + ` | be ` + gently + ` ` + changed + `)
	(consider | suggest | recommend | mind | how about | what about | worth | try | needs | after | before) ` + changing + ` | make sure | (i | we) would ` + gently + ` (rather)? ` + change + `
	` + provided + ` that? (you | we) (have)? ` + gently + ` (` + change + ` | ` + changed + `) | would be (better | safer | good | nice | great) to ` + change + `
	bitte | veuillez | il (faut | faudrait) | merci de | por favor | hay que | пожалуйста
`)

// wanting phrases ask for a change where the sentence also names something definite.
var wanting = grammar(`
	should | must | ought | need | needs | needed | requires | (has | have) to | instead | rather than | consider | would (like | prefer | want | expect) | could (be | use) | i want
	` + provided + ` _ _? _? _? _? (is | are | gets | get | has been) ` + changed + ` | modulo | except | apart from | aside from | other than
`)

// failing phrases say that something is at fault.
var failing = grammar(`
	bug | bugs | buggy | wrong | wrongly | incorrect | incorrectly | broken | breaks | break | broke | breaking | crash | crashes | crashed | crashing | panic | panics | panicked
	fail | fails | failed | failing | leak | leaks | leaked | leaking | race | races | racy | deadlock | deadlocks | hang | hangs | hung | overflow | overflows | underflows | throws | threw | raises
	missing | misses | lacks | forgot | forgets | forgotten | ignores | ignored | ignoring | swallows | swallowed | drops | loses | lost | deletes | wipes | overwrites | corrupts | corrupted | truncates | skips
	unsafe | insecure | vulnerable | vulnerability | injection | xss | exposes | exposed | bypass | bypasses | plaintext | plain text | hardcoded | hard-coded | off-by-one | off by one | regression | regressed
	unused | unhandled | unchecked | unreachable | unbounded | undefined | untested | uninitialized | unescaped | inverted | reversed | backwards | swapped | duplicated | outdated | stale | deprecated | flaky | typo | typos | misspelled
	twice | forever | infinite | quadratic | slower | times out | blows up | segfault | segfaults | garbage | is red | out of (bounds | range | date | memory) | too (slow | large | big | long | short | small | high | low | many | late | early)
	(does | do | will | did) not (work | compile | build | handle | close | check | match | exist | cover | return | release | pass | run | validate | account) | no longer (works | compiles | builds | passes)
	never (_)? (closed | released | called | used | checked | awaited | set | freed | returns | runs | fires | ends | closes | read | reset | cleared) | (is | are) not (thread-safe | idempotent | atomic | safe | ` + changed + `) | no (test | tests | timeout | validation | check | index)
`)

// grave phrases are too weighty for a nit, whatever it calls itself.
var grave = grammar(`
	must | blocking | blocker | required | critical | mandatory | before (merge | merging | (this | it | we | you) (can)? (merge | merges | land | lands | ship | ships | goes in | is merged))
	(do | can | should) not (merge | ship | land | approve) | (has | have | needs | need) to be (fixed | addressed | changed) | changes requested | (request | requesting) changes
	crash | crashes | panic | panics | leak | leaks | deadlock | deadlocks | race | injection | xss | vulnerable | vulnerability | data loss | corrupts | bypass | bypasses | security | password | passwords | secret | secrets
	(will | this | it) (break | breaks | fail | fails) | real (bug | problem | issue) | (bigger | more serious | main) (problem | issue | concern) | more (importantly | seriously)
	not (a | just a | only a | merely a | really)? #minor
`)

// hedging phrases deny, limit, postpone or doubt, or report what someone else thinks.
var hedging = grammar(`
	not | no | never | nothing | none | neither | nor | nobody | hardly | barely | without | but | however | though | although | yet | except | otherwise | unfortunately | actually | wait | hold | hmm
	` + provided + ` | before | while | modulo | apart | aside | besides | other than | only | mostly | almost | nearly | partly | partially | half | part | parts | portion | so far | the rest | remaining | some of
	maybe | perhaps | probably | might | may | could | would | should | must | need | needs | will | seems | seem | guess | suppose | hope | hopefully | wonder | unsure | unclear | doubt | supposedly | apparently | allegedly
	glance | skim | skimmed | briefly | quickly | on paper | in theory | in principle | at first | the first | yesterday | tomorrow | later | earlier | previous | previously | last (week | time) | old version | originally | used to
	said | says | told | thinks | claims | according | someone | somebody | else | (other | wrong | another) (pr | branch | pull request) | description | title | commit message
	concern | concerns | concerned | worried | worry | worries | issue | issues | problem | problems | risk | risky | odd | weird | strange | confusing | bad | worse | ugly | mess | error | errors | disagree | objection | luck | try | start | idea | direction | progress
	retract | withdraw | revoke | take (it | that) back | scratch that | kidding | draft | wip | todo | #open | 👎 | ❌ | 🤔 | ⚠ | 🚫 | 🛑 | 🔴
`)

// turning phrases begin a new thought, or go back on what came before.
var turning = grammar(`^ (but | however | also | separately | additionally | that said | though | although | actually | wait | unfortunately | one more thing | oh | and also)`)

// reserving phrases attach a reservation to a verdict.
var reserving = grammar(`
	^ (but | however | that said | although | though | unfortunately | except | provided | assuming | pending) | except (that | for) | (apart | aside) from | other than | beyond (the | that)
	(once | after | until) (the | this | that | these | you | #code) _? _? _? (is | are) (fixed | addressed | resolved) | before (merge | merging) | (should | must | needs to) be (fixed | addressed)
`)

// definite phrases name something in the code that a fixer could find.
var definite = grammar(`
	#code | (line | lines) #n | test | tests | function | method | variable | field | column | table | index | query | migration | loop | lock | mutex | file | files | handle | socket | connection | transaction
	error | exception | timeout | null | nil | pointer | list | array | map | string | input | argument | parameter | flag | constant | import | imports | dependency | endpoint | request | response | header
	token | password | secret | key | log | logs | logging | cache | buffer | thread | goroutine | changelog | readme | docs | documentation | docstring | comment | type | class | check | guard | validation | schema
	config | default | bound | condition | branch | case | retry | retries | sql | url | path | name | memory | counter | handler | parser | script | version | typo | lockfile | button | page | build | date | value | user | users
`)

// vague phrases have the form of a request and no object that could be acted on.
var vague = grammar(`
	` + change + ` (it | this | that | these | things | everything | something | stuff) (up | first | please | better | nicer | somehow)? $
	make (it | this) (better | nicer | cleaner) | make (sense | of it) | (check | pull) (with | back | in) | keep (up | going | me | it up | in mind) | (ignore | skip) (my | me | that | the above) | (call | ping) me
	use your | write (back | to) | (test | check | update | change | release | import | export | log | fix | cache | lock | commit | copy) (is | was | looks | look | seems | coverage | passes | plan | results | for the _ (is | looks))
`)

// aboutSelf phrases open a sentence about its author's own reading, which asks nothing of the code.
var aboutSelf = grammar(`^ (but | and | so)? (i | we) (am | have | had | did | do | will | was | only | still | can | need | just | looked | read | skimmed) | ^ (have | did | will | not | still | only | looking | reviewing)`)

// Notices of a reviewer that has no preset. They must open the response.
var (
	overQuota = grammar(`^ (sorry #who?)? (you | we | i | this (account | organization | repository)) (have | has) (reached | exceeded | hit | used up) (your | the | our | my | its) _? _? (quota | limit | limits)
		^ (review | usage | rate) (limit | quota) (exceeded | reached) $`)
	brokenDown = grammar(`^ _ _? (encountered an error | (was | is) unable to (review | generate a review)) | ^ (the | code)? review (failed | timed out) $`)
)
