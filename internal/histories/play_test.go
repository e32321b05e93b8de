package histories

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A host is a GitHub with the product installed. Each method shows it a change that the record already holds.
type host interface {
	// open opens the pull request on the record's head, and returns the time.
	open(r *record) time.Time
	close()
	advance(d time.Duration)

	// push makes a new commit the head, and fills in its sha. forcePush does so with an earlier one.
	push(c *commit)
	forcePush(c *commit)
	retarget(base string)
	report(r *run, isNew bool)
	setDraft(draft bool)
	setClosed(closed bool)
	setHoldLabel(on bool)
	setAccess(who account, writes bool)

	// publish fills in the id and url of a post, and of the comments that a review carries.
	publish(p *post)
	edit(p *post)
	delete(p *post)
	dismissReview(p *post)
	resolve(t *thread)

	// state returns the stored state's JSON, or nil. setState replaces it as the product would, or deletes it for nil.
	state() []byte
	setState(data []byte)

	tick() result
	// fix answers the task that is out with a commit of this tree. It returns the URLs of the task's findings.
	fix(next tree) (urls []string, after result)
}

// A result is what a tick said and did.
type result struct {
	outcome  string
	findings []listedFinding
	// success is set if the head's status is success afterwards, and newSuccess if this tick wrote that.
	success, newSuccess, merged bool
	noticed                     bool
	asked                       []account
	resolved                    []*thread
	pushed                      *commit
	// crash describes a tick that did not end with an outcome, and log says more.
	crash, log string
}

type listedFinding struct {
	ID, Severity, URL string
	// post and topic are what the URL pointed at when it was listed.
	post  *post
	topic int
}

// A play is one history being acted out on a host.
type play struct {
	*record
	host host
	// watch is called after each tick, before the record takes in what that did to the head.
	watch func(result)

	last    result
	results []result
	topics  int
	states  [][]byte
	// toldOfDamage is set while a state error stands that has had its notice, which no new head repeats.
	toldOfDamage bool
	// diary is kept only if it is not nil.
	diary *strings.Builder
}

// beat passes between any two acts, so that their order is never in doubt.
const beat = 5 * time.Second

func newPlay(s settings, on host, diary *strings.Builder) *play {
	first := &commit{name: "c0"}
	r := &record{settings: s, author: dev, head: first, commits: []*commit{first}, base: "main", revoked: map[account]bool{}}
	if s.fork {
		r.author = forker
	}
	r.now = on.open(r)
	first.at, r.pushedAt = r.now, r.now
	return &play{record: r, host: on, diary: diary, watch: func(result) {}}
}

func (p *play) note(format string, args ...any) {
	if p.diary != nil {
		fmt.Fprintf(p.diary, "  "+format+"\n", args...)
	}
}

func (p *play) advance(d time.Duration) {
	p.now = p.now.Add(d)
	p.host.advance(d)
}

func (p *play) wait(d time.Duration) {
	p.note("%v pass", d)
	p.advance(d)
}

// take gives each step the same time, whatever it does, so that twin histories keep the same clock.
func (p *play) take(s step) {
	end := p.now.Add(4 * beat)
	if !s.blank {
		s.act.do(p, s)
	}
	p.advance(max(0, end.Sub(p.now)))
}

func (p *play) tick() result {
	p.advance(beat)
	return p.takeIn(p.host.tick())
}

func (p *play) takeIn(r result) result {
	for i, f := range r.findings {
		if r.findings[i].post = p.postAt(f.URL); r.findings[i].post != nil {
			r.findings[i].topic = r.findings[i].post.statement(sameProse).topic
		}
	}
	for _, who := range r.asked {
		p.requests = append(p.requests, request{who, p.now, p.head})
	}
	p.head.noticed = p.head.noticed || r.noticed || (r.outcome == stateError && p.toldOfDamage)
	p.toldOfDamage = (r.outcome == stateError && p.head.noticed) || (r.outcome == "SKIPPED" && p.toldOfDamage)
	p.noteResult(r)
	p.look(r.outcome != "SKIPPED" && r.outcome != stateError && r.crash == "" && p.cacheDoubtfulUntil.IsZero())
	p.watch(r)
	for _, t := range r.resolved {
		t.resolver, t.resolvedAt = actor, p.now
	}
	if r.pushed != nil {
		r.pushed.parent, r.pushed.byFixer = p.head, true
		p.addCommit(r.pushed)
		p.note("the loop pushed %s %v", r.pushed.name, r.pushed.tree)
	}
	if r.outcome == stateError {
		p.forget()
	}
	p.merged, p.last, p.results = r.merged, r, append(p.results, r)
	return r
}

func (p *play) noteResult(r result) {
	if p.diary == nil {
		return
	}
	words := []string{r.outcome}
	for _, f := range r.findings {
		if f.post != nil {
			words = append(words, f.Severity+":"+f.post.name)
		}
	}
	for _, t := range r.resolved {
		words = append(words, "(resolves "+t.posts[0].name+")")
	}
	if r.noticed {
		words = append(words, "(notice)")
	}
	p.note("    tick: %s", strings.Join(words, " ")+r.log)
}

func (p *play) postAt(url string) *post {
	if i := slices.IndexFunc(p.posts, func(each *post) bool { return each.url == url }); i >= 0 {
		return p.posts[i]
	}
	return nil
}

func (p *play) runFixJob(s step) {
	if p.fixer != "job" {
		return
	}
	part, before := oneOf(s.dice[0], otherPart, otherPart, 0, 1), p.head
	p.advance(beat)
	urls, after := p.host.fix(p.changed(part))
	if after.outcome == "" {
		return
	}
	p.note("the fix job answers fixed")
	for _, url := range urls {
		if fixed := p.postAt(url); fixed != nil && after.pushed != nil {
			fixed.fixes = append(fixed.fixes, fix{part, before.tree[part], p.now})
		}
	}
	p.takeIn(after)
}

// trigger returns the comment that asks the first reviewer, or "" if there is none.
func (r *record) trigger() string {
	for body, who := range triggers {
		if (who == "" && len(r.reviewers) == 0 && !r.noReviewer) || (len(r.reviewers) > 0 && who == r.reviewers[0]) {
			return body
		}
	}
	return ""
}

func (r *record) body(p *post) string {
	if now := p.current(); now.meaning != trigger {
		return now.render(p.by, "")
	}
	return p.current().render(p.by, r.trigger())
}

func (p *play) addPost(who account, on surface, t text) *post {
	added := &post{name: fmt.Sprint("#", len(p.posts)+1), by: who, surface: on, revisions: []revision{{t, who, p.now, p.head}}}
	p.posts = append(p.posts, added)
	return added
}

// quote returns a post's text as the diary shows it.
func (p *play) quote(of *post) string {
	if p.diary == nil {
		return ""
	}
	t := of.current()
	switch {
	case of.by.isBot() && t.names != nil:
		return map[meaning]string{approval: "(clean", summary: "(summary"}[t.meaning] + " of " + t.names.name + ")"
	case of.by.isBot():
		return map[meaning]string{blocker: "(blocker)", nit: "(nit)"}[t.meaning]
	}
	body := p.body(of)
	for _, c := range p.commits {
		body = strings.ReplaceAll(body, c.sha, c.name)
	}
	if t.command.post != nil {
		body = strings.ReplaceAll(body, t.command.finding, t.command.post.name)
	}
	return fmt.Sprintf("%q", body)
}

func (p *play) comment(who account, t text) {
	p.advance(beat)
	added := p.addPost(who, topLevel, t)
	if t.meaning == trigger && (p.writes(who) || p.named(who) || p.trustAnyone) {
		p.requests = append(p.requests, request{triggers[p.trigger()], p.now, p.head})
	}
	p.host.publish(added)
	p.note("%s %s comments %s", added.name, who, p.quote(added))
}

// A note is a review's comment on one part of the tree.
type note struct {
	part int
	text text
}

func (p *play) review(who account, on *commit, state string, body text, notes ...note) {
	p.advance(beat)
	added := p.addPost(who, inReview, body)
	added.state, added.commit = state, on
	p.note("%s %s reviews %s: %s %s", added.name, who, on.name, state, p.quote(added))
	for _, n := range notes {
		first := p.addPost(who, inThread, n.text)
		first.thread, first.review, first.commit = &thread{part: n.part, posts: []*post{first}}, added, on
		added.threads, p.threads = append(added.threads, first.thread), append(p.threads, first.thread)
		p.note("  %s on part %d: %s", first.name, n.part, p.quote(first))
	}
	p.host.publish(added)
}

func (p *play) reply(t *thread, who account, said text) {
	p.advance(beat)
	added := p.addPost(who, inThread, said)
	added.thread, t.posts = t, append(t.posts, added)
	p.host.publish(added)
	p.note("%s %s replies under %s: %s", added.name, who, t.posts[0].name, p.quote(added))
}

// anchor returns the id of a comment that is still in the thread, or zero.
func (t *thread) anchor() int64 {
	for _, each := range t.posts {
		if !each.deleted && each.id != 0 {
			return each.id
		}
	}
	return 0
}

func (p *play) edit(target *post, who account, t text) {
	p.advance(beat)
	target.revisions = append(target.revisions, revision{t, who, p.now, p.head})
	p.host.edit(target)
	p.note("%s edits %s to %s", who, target.name, p.quote(target))
}

func (p *play) delete(target *post) {
	p.advance(beat)
	target.deleted = true
	p.host.delete(target)
	p.note("%s is deleted", target.name)
}

func (p *play) dismissReview(target *post) {
	p.advance(beat)
	target.dismissed = true
	p.host.dismissReview(target)
	p.note("the review %s is dismissed", target.name)
}

// resolve resolves a thread, or opens it again if who is empty.
func (p *play) resolve(t *thread, who account) {
	p.advance(beat)
	if t.resolver, t.resolvedAt = who, p.now; who == "" {
		t.reopenedOn = p.head
		p.note("%s is unresolved", t.posts[0].name)
	} else {
		p.note("%s resolves %s", who, t.posts[0].name)
	}
	p.host.resolve(t)
}

func (p *play) addCommit(c *commit) {
	c.name, c.at = fmt.Sprint("c", len(p.commits)), p.now
	p.commits = append(p.commits, c)
	p.previousHead, p.head, p.pushedAt = p.head, c, p.now
}

// push adds a commit to the head, or replaces the head if parent is the head's own.
func (p *play) push(parent *commit, next tree) {
	if p.closed || (parent != p.head && p.head.mergesBase) {
		return
	}
	p.advance(beat)
	p.addCommit(&commit{parent: parent, tree: next})
	p.host.push(p.head)
	p.note("%s %v is pushed %s %s", p.head.name, next, map[bool]string{true: "onto", false: "in place of"}[parent == p.previousHead], p.previousHead.name)
}

func (p *play) mergeBase(step) {
	if p.closed {
		return
	}
	p.advance(beat)
	p.addCommit(&commit{parent: p.head, tree: p.head.tree, mergesBase: true})
	p.host.push(p.head)
	p.note("%s merges the base", p.head.name)
}

func (p *play) forcePush(c *commit) {
	if p.closed {
		return
	}
	p.advance(beat)
	p.previousHead, p.head, p.pushedAt = p.head, c, p.now
	p.host.forcePush(c)
	p.note("force-push back to %s", c.name)
}

func (p *play) retarget(step) {
	if p.closed {
		return
	}
	p.advance(beat)
	p.base, p.retargetedAt = map[string]string{"main": "release", "release": "main"}[p.base], p.now
	p.host.retarget(p.base)
	p.note("the base becomes %s", p.base)
}

// report ends the check's run that is under way, or else reports a new one.
func (p *play) report(check, state string) {
	p.advance(beat)
	i := slices.IndexFunc(p.head.runs, func(r *run) bool { return r.check == check && r.state == running })
	isNew := i < 0
	if isNew {
		i, p.head.runs = len(p.head.runs), append(p.head.runs, &run{check: check})
	}
	r := p.head.runs[i]
	r.state, r.inDraft, r.seen = state, p.draft, false
	p.host.report(r, isNew)
	p.note("%s: %s", check, state)
}

func (p *play) setSleep(draft, closed bool) {
	if closed && draft != p.draft {
		return
	}
	p.advance(beat)
	switch was, is := p.draft || p.closed, draft || closed; {
	case is && !was:
		p.asleepSince = p.now
	case was && !is:
		p.asleep = append(p.asleep, interval{p.asleepSince, p.now})
	}
	if closed != p.closed {
		p.closed = closed
		p.host.setClosed(closed)
		p.note("closed: %v", closed)
	}
	if draft != p.draft {
		p.draft, p.readyAt = draft, p.now
		p.host.setDraft(draft)
		p.note("draft: %v", draft)
	}
}

func (p *play) setHoldLabel(on bool) {
	p.holdLabel = on
	p.host.setHoldLabel(on)
	p.note("hold label: %v", on)
}

func (p *play) toggleAccess(s step) {
	who := oneOf(s.dice[0], rita, maya, rita, maya, dev)
	p.revoked[who], p.cacheDoubtfulUntil = !p.revoked[who], p.now.Add(time.Hour)
	p.host.setAccess(who, !p.revoked[who])
	p.note("%s can write: %v", who, !p.revoked[who])
}
