package githubsim

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

var pullRoutes = []route{
	{http.MethodGet, "~/pulls/*", "pull-requests:read", onPull(getPull)},
	{http.MethodPost, "~/pulls/*/comments/*/replies", "", onPull(func(c *call, p *Pull, b postBody) any { return createReply(c, p, c.id(1), b.text()) })},
	{http.MethodPost, "~/pulls/*/requested_reviewers", "pull-requests", onPull(requestReviewers)},
	{http.MethodDelete, "~/pulls/*/requested_reviewers", "pull-requests", onPull(withdrawReviewers)},
	{http.MethodPut, "~/pulls/*/merge", "contents", onPull(mergeNow)},
	{http.MethodPut, "~/pulls/*/merge-async", "contents", onPull(mergeLater)},
	{http.MethodGet, "~/pulls/*/merge-async/*", "", onPull(getTicket)},
	{http.MethodPut, "~/pulls/*/update-branch", "contents", onPull(updatePullBranch)},
}

func onPull[T any](serve func(*call, *Pull, T) any) func(*call) any {
	return withBody(func(c *call, body T) any {
		p := c.w.pull(int(c.id(0)))
		if p == nil {
			return errNotFound
		}
		return serve(c, p, body)
	})
}

func getPull(_ *call, p *Pull, _ struct{}) any {
	fields := p.json()
	fields["mergeable"], fields["mergeable_state"] = nil, strings.ToLower(p.mergeState())
	if state := p.mergeability(); state != "UNKNOWN" {
		fields["mergeable"] = state == "MERGEABLE"
	}
	return fields
}

func (c *call) visible(posts []*post) []*post {
	return only(posts, func(p *post) bool { return p.visibleTo(c.login) })
}

func createReply(c *call, p *Pull, to int64, body string) any {
	first := c.w.posts[to]
	if err := c.mayPost(p.issue, body); err != nil {
		return err
	} else if first == nil || first.thread == nil || first.on != p.issue {
		return refuse(http.StatusNotFound, "Parent comment not found")
	} else if first.thread.comments[0] != first {
		return invalid("Replies to replies are not supported")
	}
	return created(c.w.postJSON(first.thread.reply(c.login, body)))
}

type reviewersBody struct {
	Reviewers []string
	Teams     []string `json:"team_reviewers"`
}

func (b reviewersBody) names() []string {
	return append(slices.Clone(b.Reviewers), each(b.Teams, teamName)...)
}

func teamName(slug string) string { return Owner + "/" + strings.TrimPrefix(slug, Owner+"/") }

// askReviewers requests all of the reviews or none.
func (c *call) askReviewers(p *Pull, names []string) error {
	for _, name := range names {
		team, isTeam := strings.CutPrefix(name, Owner+"/")
		_, teamExists := c.w.teams[team]
		_, collaborates := c.w.roles[strings.ToLower(name)]
		switch {
		case name == p.issue.Author:
			return invalid("Review cannot be requested from pull request author.")
		case isTeam && !teamExists, !isTeam && !collaborates && name != copilot:
			return invalid("Reviews may only be requested from collaborators. One or more of the users or teams you specified is not a collaborator of the %s repository.", Repository)
		}
	}
	for _, name := range names {
		p.requestReview(c.login, name)
	}
	return nil
}

func requestReviewers(c *call, p *Pull, b reviewersBody) any {
	if err := c.askReviewers(p, b.names()); err != nil {
		return err
	}
	return created(p.json())
}

func withdrawReviewers(c *call, p *Pull, b reviewersBody) any {
	for _, name := range b.names() {
		if slices.Contains(p.awaited, name) {
			p.awaited = without(p.awaited, name)
			p.record("ReviewRequestRemovedEvent", c.login, object{"requestedReviewer": reviewerNode(name)})
		}
	}
	return p.json()
}

type mergeBody struct {
	SHA          string
	Method       string `json:"merge_method"`
	Action       string `json:"merge_action"`
	ExpectedHead string `json:"expected_head_sha"`
}

func mergeNow(c *call, p *Pull, b mergeBody) any {
	if err := p.mergeByRules(c.login, cmp.Or(b.Method, "merge"), b.SHA); err != nil {
		return err
	}
	return object{"sha": p.merge.SHA, "merged": true, "message": "Pull Request successfully merged"}
}

func mergeLater(c *call, p *Pull, b mergeBody) any {
	w := c.w
	t := &ticket{pull: p, by: c.login, sha: cmp.Or(b.SHA, p.head), method: cmp.Or(b.Method, "merge"), action: cmp.Or(b.Action, "default")}
	waiting := slices.IndexFunc(w.tickets, func(t *ticket) bool { return t.pull == p && t.status == "pending" })
	switch {
	case w.settings.OldServer:
		return errNotFound
	case p.issue.state == merged:
		return t.as("merged", "Pull request was merged.")
	case p.queued != nil:
		return t.as("enqueued", "Pull request is in the merge queue.")
	case p.issue.state == closed || p.draft:
		return jsonReply(http.StatusBadRequest, t.as("failed", "Pull request is closed or a draft."))
	case waiting >= 0:
		return jsonReply(http.StatusConflict, w.tickets[waiting].json())
	}
	t.uuid, w.tickets = fmt.Sprintf("00000000-0000-4000-8000-%012x", w.nextID()), append(w.tickets, t)
	reply := jsonReply(http.StatusAccepted, t.as("pending", "Merge request enqueued."))
	if !w.settings.SlowMerges {
		t.carryOut()
	}
	return reply
}

func (t *ticket) as(status, message string) object {
	t.status, t.message = status, message
	return t.json()
}

func (t *ticket) json() object {
	details := object{"message": t.message}
	switch t.status {
	case "pending":
		details["uuid"], details["merge_method"], details["merge_action"], details["expected_head_sha"] = t.uuid, t.method, t.action, t.sha
	case "merged":
		details["sha"] = t.pull.merge.SHA
	}
	return object{"status": t.status, "details": details}
}

func getTicket(c *call, p *Pull, _ struct{}) any {
	for _, t := range c.w.tickets {
		if t.pull == p && t.uuid == c.params[1] {
			return t.json()
		}
	}
	return errNotFound
}

func updatePullBranch(c *call, p *Pull, b mergeBody) any {
	if p.fork {
		return refuse(http.StatusForbidden, "user doesn't have permission to update head repository")
	} else if b.ExpectedHead != "" && b.ExpectedHead != p.head {
		return invalid("expected head sha didn't match current head ref.")
	} else if err := p.updateBranch(c.login); err != nil {
		return err
	}
	return jsonReply(http.StatusAccepted, object{"message": "Updating pull request branch.", "url": p.URL()})
}
