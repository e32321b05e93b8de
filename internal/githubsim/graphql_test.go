package githubsim_test

import (
	"fmt"
	"strings"
	"testing"

	sim "reviewloop/internal/githubsim"
)

func TestPagesStayRightWhenEarlierCommentsGo(t *testing.T) {
	w, p, c := withPull(t)
	first := p.Comment("rita", "0")
	for i := 1; i < 5; i++ {
		p.Comment("rita", fmt.Sprint(i))
	}
	const document = `query($after: String) {repository(owner: "acme", name: "widgets") {pullRequest(number: 1) {...page}}}
		fragment page on PullRequest {comments(first: 3, after: $after) {nodes {body} pageInfo {endCursor hasNextPage}}}`
	const page = "data.repository.pullRequest.comments."
	one := c.query(document, nil)
	equal(t, one.at(page+"pageInfo.hasNextPage"), "true")
	w.Delete(first, "rita")
	two := c.query(document, object{"after": one.at(page + "pageInfo.endCursor")})
	equal(t, two.at(page+"nodes"), "[map[body:3] map[body:4]]")
	equal(t, two.at(page+"pageInfo.hasNextPage"), "false")
}

func TestBadQueriesAreRefused(t *testing.T) {
	for fields, want := range map[string]string{
		`comments(first: 101) {totalCount}`:      "EXCESSIVE_PAGINATION",
		`comments {nodes {body}}`:                "MISSING_PAGINATION_BOUNDARIES",
		`comments(first: $n) {totalCount}`:       "not declared",
		`author`:                                 "must have selections",
		`...nowhere`:                             "not defined",
		`milestone {title}`:                      "does not model PullRequest.milestone",
		`reviews(first: 1, x: 1) {totalCount}`:   "does not model PullRequest.reviews(x:)",
		`comments(first: 1, after: "!") {nodes}`: "INVALID_CURSOR_ARGUMENTS",
	} {
		w, _, c := withPull(t)
		holds(t, c.pull(fields).text, want)
		equal(t, len(w.Gaps()), strings.Count(want, "does not model"))
	}
}

func TestAQueryCostsWhatItsPagesCouldHold(t *testing.T) {
	w, _, c := withPull(t)
	got := c.pull(`reviewThreads(first: 100) {nodes {comments(first: 50) {nodes {reactions(first: 1) {totalCount}}}}}`)
	equal(t, w.Requests()[0].Points, 51)
	equal(t, got.header.Get("X-Ratelimit-Remaining"), "4949")
}

func TestAnAppIsABotWithoutItsSuffix(t *testing.T) {
	_, p, c := withPull(t)
	for _, login := range []string{"helper[bot]", "helper", sim.Ghost} {
		p.Comment(login, "Hello")
	}
	equal(t, c.pull(`comments(first: 3) {nodes {author {__typename login}}}`).at("data.r.p.comments.nodes"),
		"[map[author:map[__typename:Bot login:helper]] map[author:map[__typename:User login:helper]] map[author:<nil>]]")
	equal(t, c.query(`{viewer {login}}`, nil).at("data.viewer.login"), sim.Actions)
}

func TestOnlyItsAuthorSeesAPendingReview(t *testing.T) {
	w, p, c := withPull(t)
	p.Review("rita", "pending", "Later", sim.Inline{Path: "a.txt", Line: 1, Body: "Hm"})
	const counts = `reviews(first: 1) {totalCount} reviewThreads(first: 1) {totalCount}`
	equal(t, c.pull(counts).at("data.r.p"), "map[reviewThreads:map[totalCount:0] reviews:map[totalCount:0]]")
	equal(t, as(t, w, "rita").pull(counts).at("data.r.p"), "map[reviewThreads:map[totalCount:1] reviews:map[totalCount:1]]")
}

func TestAThreadFollowsItsLineUntilThatChanges(t *testing.T) {
	_, p, c := withPull(t)
	p.Review("rita", "commented", "", sim.Inline{Path: "a.txt", Line: 2, Body: "Hm"})
	place := func() string {
		return c.pull(`reviewThreads(first: 1) {nodes {line isOutdated}}`).at("data.r.p.reviewThreads.nodes.0")
	}
	p.Push(sim.Files{"a.txt": "zero\none\ntwo\nthree\n"})
	equal(t, place(), "map[isOutdated:false line:3]")
	p.Push(sim.Files{"a.txt": "zero\none\n2\nthree\n"})
	equal(t, place(), "map[isOutdated:true line:<nil>]")
}

func TestAFieldPastTheTokensScopesIsAPartialReply(t *testing.T) {
	w, p, _ := withPull(t)
	p.Check("test", "failure")
	got := as(t, w, sim.Actions, "actions:read").pull(`statusCheckRollup {contexts(first: 9) {nodes {... on CheckRun {conclusion checkSuite {workflowRun {event}}}}}}`)
	equal(t, got.at("data.r.p.statusCheckRollup.contexts.nodes.0"), "map[checkSuite:map[workflowRun:<nil>] conclusion:FAILURE]")
	equal(t, got.at("errors.0.type"), "FORBIDDEN")
}

func TestPullRequestsAreListedByTheirLastUpdate(t *testing.T) {
	w, p, c := withPull(t)
	w.Open(sim.PullOptions{})
	w.SetOpen(w.Open(sim.PullOptions{}).Number(), "dev", false)
	w.Open(sim.PullOptions{})
	p.Comment("rita", "Hello")
	got := c.query(`{r: repository(owner: "acme", name: "widgets") {p: pullRequests(first: 9, states: OPEN, orderBy: {field: UPDATED_AT, direction: DESC}) {nodes {number}}}}`, nil)
	equal(t, got.at("data.r.p.nodes"), "[map[number:1] map[number:4] map[number:2]]")
}

func TestUpdateRefsIsACompareAndSwap(t *testing.T) {
	w, p, c := withPull(t)
	const ref, none = "refs/locks/1", "0000000000000000000000000000000000000000"
	id := c.do("GET", "~", nil).at("node_id")
	swap := func(c client, before, after string) string {
		update := object{"name": ref, "beforeOid": before, "afterOid": after, "force": true}
		return c.query(`mutation($i: UpdateRefsInput!) {updateRefs(input: $i) {clientMutationId}}`,
			object{"i": object{"repositoryId": id, "refUpdates": []object{update}}}).text
	}
	holds(t, swap(as(t, w, sim.Actions, "contents"), none, p.Head()), "FORBIDDEN")
	equal(t, swap(c, none, p.Head()), `{"data":{"updateRefs":{"clientMutationId":null}}}`)
	holds(t, swap(c, none, w.SHA("main")), "Something went wrong")
	equal(t, w.SHA(ref), p.Head())
	swap(c, p.Head(), none)
	equal(t, w.SHA(ref), "")
}

func BenchmarkReadingAPullRequest(b *testing.B) {
	w, p, c := withPull(b)
	for range 10 {
		p.Comment("rita", "A comment")
		p.Review("rita", "commented", "", sim.Inline{Path: "a.txt", Line: 1, Body: "Hm"})
	}
	w.Configure(func(s *sim.Settings) { s.RateLimit = 1 << 30 })
	const posts = `(first: 100) {nodes {fullDatabaseId url body createdAt author {__typename login}}}`
	for b.Loop() {
		holds(b, c.pull(`mergeable comments`+posts+` reviews`+posts+` reviewThreads(first: 100) {nodes {comments`+posts+`}}`).text, "Hm")
		w.ClearLogs()
	}
}
