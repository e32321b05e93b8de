package githubsim_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	sim "reviewloop/internal/githubsim"
)

func TestWritesNeedATokenWithTheScope(t *testing.T) {
	w, p, c := withPull(t)
	theirs := fmt.Sprint("~/issues/comments/", p.Comment("rita", "Mine"))
	text := object{"body": "Hello"}
	for _, tc := range []struct {
		who          client
		method, path string
		body         object
		want         int
	}{
		{client{t, w, "made-up"}, "GET", "~", nil, 401},
		{c, "GET", "/repos/acme/gadgets", nil, 404},
		{c, "GET", "~/milestones", nil, 501},
		{as(t, w, sim.Actions, "pull-requests"), "POST", "~/issues/1/comments", text, 403},
		{as(t, w, "stranger"), "POST", "~/issues/1/comments", text, 201},
		{as(t, w, "stranger"), "PATCH", theirs, text, 403},
		{as(t, w, "stranger"), "PUT", "~/pulls/1/merge", nil, 403},
		{as(t, w, "dev"), "PATCH", theirs, text, 200},
		{c, "POST", "~/issues/1/comments", object{"body": strings.Repeat("é", 65537)}, 422},
		{c, "POST", theirs + "/reactions", object{"content": "+1"}, 201},
		{c, "POST", theirs + "/reactions", object{"content": "+1"}, 200},
		{c, "POST", "~/statuses/" + p.Head(), object{"state": "success", "description": strings.Repeat("x", 141)}, 422},
		{c, "POST", "~/pulls/1/requested_reviewers", object{"reviewers": []string{"dev"}}, 422},
		{c, "POST", "~/pulls/1/requested_reviewers", object{"reviewers": []string{"rita"}}, 201},
	} {
		if got := tc.who.do(tc.method, tc.path, tc.body); got.status != tc.want {
			t.Errorf("%s %s gave %d %s, want %d", tc.method, tc.path, got.status, got.text, tc.want)
		}
	}
	equal(t, p.Comments()[0].Editor, "dev")
	equal(t, fmt.Sprint(w.Gaps()), "[GET /repos/acme/widgets/milestones]")
}

func TestTheDefaultTokenStartsNoWorkflow(t *testing.T) {
	w, _, c := withPull(t)
	w.ClearLogs()
	c.do("POST", "~/issues/1/comments", object{"body": "Quiet"})
	equal(t, len(w.Webhooks()), 0)
	as(t, w, "maya").do("POST", "~/issues/1/comments", object{"body": "Loud"})
	equal(t, reply{text: string(w.Webhooks()[0].Payload())}.at("comment.body"), "Loud")
}

func TestTheRateLimitEndsWithTheHour(t *testing.T) {
	w, _, c := withPull(t)
	w.Spend(sim.Actions, "core", 5000)
	w.Spend(sim.Actions, "graphql", 5000)
	equal(t, c.do("GET", "~", nil).status, 403)
	equal(t, c.pull("title").at("errors.0.type"), "RATE_LIMITED")
	w.Advance(time.Hour)
	got := c.do("GET", "~", nil)
	equal(t, got.status, 200)
	equal(t, got.header.Get("Date"), w.Now().Format(http.TimeFormat))
}

func TestAHookCanRefuseAWriteOrLoseItsReply(t *testing.T) {
	w, p, c := withPull(t)
	w.Intercept(func(sim.Request, func() sim.Reply) sim.Reply { return sim.Failure(502, "Bad Gateway") })
	equal(t, c.do("POST", "~/issues/1/comments", object{"body": "Refused"}).status, 502)
	w.Intercept(func(_ sim.Request, proceed func() sim.Reply) sim.Reply {
		proceed()
		proceed()
		return sim.Reply{Drop: true}
	})
	equal(t, c.do("POST", "~/issues/1/comments", object{"body": "Lost"}).status, 0)
	equal(t, len(p.Comments()), 1)
	equal(t, p.Comments()[0].Body, "Lost")
}

func TestListsArePagedByALink(t *testing.T) {
	_, p, c := withPull(t)
	for i := range 3 {
		p.Comment("rita", fmt.Sprint(i))
	}
	holds(t, c.do("GET", "~/issues/1/comments?per_page=2", nil).header.Get("Link"), `page=2&per_page=2>; rel="next"`)
	last := c.do("GET", "~/issues/1/comments?per_page=2&page=2", nil)
	equal(t, last.at("0.body")+last.header.Get("Link"), "2")
}

func TestAFailedJobHasALogAndRunsAgain(t *testing.T) {
	w, p, c := withPull(t)
	p.Check("lint", "success")
	job := w.Report(p.Head(), sim.Check{Name: "test", State: "failure", Log: "FAIL"})
	equal(t, c.do("GET", c.do("GET", fmt.Sprintf("~/actions/jobs/%d/logs", job.ID), nil).header.Get("Location"), nil).text, "FAIL")
	rerun := fmt.Sprintf("~/actions/runs/%d/rerun-failed-jobs", job.Run)
	equal(t, c.do("POST", rerun, nil).status, 201)
	equal(t, c.do("POST", rerun, nil).status, 403)
	checks := w.Checks(p.Head())
	equal(t, fmt.Sprint(checks[0].State, " ", checks[1].State, " ", checks[1].Attempt), "success queued 2")
}

func TestAMergeObeysTheRulesAndItsPin(t *testing.T) {
	w, p, c := withPull(t)
	w.Protect("main", sim.Rules{Checks: []string{"test"}, Approvals: 1, LinearHistory: true})
	merge := func(method, sha string) string {
		return c.do("PUT", "~/pulls/1/merge", object{"merge_method": method, "sha": sha}).at("message")
	}
	holds(t, merge("squash", p.Head()), `"test" is expected`)
	p.Check("test", "success")
	holds(t, merge("squash", p.Head()), "approving review")
	p.Review("rita", "approved", "")
	holds(t, merge("squash", w.SHA("main")), "Head branch was modified")
	holds(t, merge("merge", p.Head()), "not allowed")
	holds(t, merge("squash", p.Head()), "successfully merged")
	content, _ := w.File("main", "a.txt")
	equal(t, content, "one\ntwo\nthree\n")
}

func TestAnAcceptedMergeWaitsAndThenGoesThroughTheQueue(t *testing.T) {
	w, p, c := withPull(t)
	w.Protect("main", sim.Rules{Ruleset: true, Checks: []string{"test"}, MergeQueue: true})
	w.Configure(func(s *sim.Settings) { s.SlowMerges = true })
	p.Check("test", "success")
	ticket := "~/pulls/1/merge-async/" + c.do("PUT", "~/pulls/1/merge-async", object{"sha": p.Head()}).at("details.uuid")
	equal(t, c.do("PUT", "~/pulls/1/merge-async", nil).status, 409)
	w.CarryOut()
	equal(t, c.do("GET", ticket, nil).at("status"), "enqueued")
	equal(t, p.Info().State, "OPEN")
	w.Report(p.Info().Group, sim.Check{Name: "test", State: "success", Event: "merge_group"})
	w.CarryOut()
	equal(t, p.Info().State, "MERGED")
}

func TestDeletingABaseClosesThePullRequestAbove(t *testing.T) {
	w, p, _ := withPull(t)
	above := w.Open(sim.PullOptions{Base: p.Info().Branch})
	w.SetRef("dev", "refs/heads/"+p.Info().Branch, "")
	equal(t, above.Info().State, "CLOSED")
}

func TestAnArtifactIsCheckedKeptAndExpires(t *testing.T) {
	w, _, c := withPull(t)
	env := w.StartRun("main", "reviewloop", "schedule")
	runner := client{t, w, env["ACTIONS_RUNTIME_TOKEN"]}
	call := func(c client, method, size string) reply {
		return c.do("POST", "/twirp/github.actions.results.api.v1.ArtifactService/"+method,
			object{"workflow_run_backend_id": env["GITHUB_RUN_ID"], "name": "state", "size": size})
	}
	equal(t, call(c, "CreateArtifact", "").status, 401)
	runner.do("PUT", call(runner, "CreateArtifact", "").at("signed_upload_url"), []byte("zip"))
	equal(t, call(runner, "FinalizeArtifact", "4").status, 400)
	zip := "~/actions/artifacts/" + call(runner, "FinalizeArtifact", "3").at("artifact_id") + "/zip"
	equal(t, call(runner, "CreateArtifact", "").status, 409)
	equal(t, c.do("GET", "~/actions/artifacts?name=state", nil).at("artifacts.0.workflow_run.id"), env["GITHUB_RUN_ID"])
	equal(t, c.do("GET", c.do("GET", zip, nil).header.Get("Location"), nil).text, "zip")
	w.ExpireArtifacts()
	equal(t, c.do("GET", zip, nil).status, 410)
}
