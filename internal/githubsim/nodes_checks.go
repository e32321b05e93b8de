package githubsim

import (
	"cmp"
	"slices"
	"strings"
)

// appID is GitHub's own number for Actions, and one of ours for any other app.
func appID(name string) int64 {
	if name == slug(Actions) {
		return 15368
	}
	return accountID(name) >> 1
}

// report is a check run or a commit status.
type report struct {
	id    int64
	state string
	node  func() object
}

// rollupNode is null until something has reported on the commit.
func (c *call) rollupNode(sha string) any {
	if err := cmp.Or(c.need("checks:read"), c.need("statuses:read")); err != nil {
		return err
	}
	var all []report
	for _, run := range c.w.checksOn(sha) {
		all = append(all, report{run.ID, run.State, func() object { return c.checkNode(run) }})
	}
	for _, s := range c.w.statusesOn(sha) {
		all = append(all, report{s.ID, s.State, func() object { return c.statusNode(s) }})
	}
	if len(all) == 0 {
		return nil
	}
	slices.SortFunc(all, func(a, b report) int { return cmp.Compare(a.id, b.id) })
	return object{
		"__typename": "StatusCheckRollup", "id": "StatusCheckRollup_" + sha,
		"state": worst(each(all, func(r report) string { return r.state })),
		"contexts": func(a args) any {
			return connection(a, all, func(r report) int64 { return r.id }, func(r report) object { return r.node() })
		},
	}
}

func worst(states []string) string {
	switch unpassed := only(states, func(state string) bool { return !passes(state) }); {
	case slices.ContainsFunc(unpassed, finished):
		return "FAILURE"
	case len(unpassed) > 0:
		return "PENDING"
	}
	return "SUCCESS"
}

func (c *call) combinedNode(sha string) object {
	statuses := c.w.statusesOn(sha)
	if len(statuses) == 0 {
		return nil
	}
	return object{
		"__typename": "Status", "state": worst(each(statuses, func(s Status) string { return s.State })),
		"contexts": lazy(func() []object { return each(statuses, c.statusNode) }),
		"context": func(a args) any {
			name := a.text("name")
			if i := slices.IndexFunc(statuses, func(s Status) bool { return s.Context == name }); i >= 0 {
				return c.statusNode(statuses[i])
			}
			return nil
		},
	}
}

func (c *call) isRequired(name string) resolver {
	return func(a args) any {
		p := c.w.pull(a.number("pullRequestNumber"))
		return p != nil && slices.Contains(p.rules().Checks, name)
	}
}

func (c *call) statusNode(s Status) object {
	return object{
		"__typename": "StatusContext", "id": nodeID("StatusContext", s.ID), "context": s.Context, "state": strings.ToUpper(s.State),
		"description": orNull(s.Description), "targetUrl": orNull(s.TargetURL), "creator": actorNode(s.By), "createdAt": s.At,
		"isRequired": c.isRequired(s.Context),
	}
}

func progressNode(kind string, id int64, state string) object {
	status, conclusion := progress(state)
	return object{"__typename": kind, "id": nodeID(kind, id), "databaseId": id, "status": strings.ToUpper(status), "conclusion": orNull(strings.ToUpper(conclusion))}
}

func (c *call) checkNode(run *checkRun) object {
	node, url := progressNode("CheckRun", run.ID, run.State), c.w.checkURL(run)
	node["name"], node["url"], node["detailsUrl"], node["permalink"] = run.Name, url, url, url
	node["title"], node["summary"], node["text"] = orNull(run.Title), orNull(run.Summary), orNull(run.Text)
	node["startedAt"], node["completedAt"], node["isRequired"] = orNull(run.startedAt), orNull(run.completedAt), c.isRequired(run.Name)
	node["checkSuite"] = lazy(func() object { return c.suiteNode(run.suite) })
	return node
}

func (c *call) suiteNode(s *suite) object {
	node := progressNode("CheckSuite", s.id, s.state())
	node["createdAt"], node["updatedAt"], node["workflowRun"] = s.createdAt, s.updatedAt, nil
	node["app"] = object{"__typename": "App", "slug": s.app, "name": s.app, "databaseId": appID(s.app)}
	node["checkRuns"] = func(a args) any {
		return connection(a, s.jobs(), func(run *checkRun) int64 { return run.ID }, c.checkNode)
	}
	if s.workflow != "" {
		node["workflowRun"] = c.gated("actions:read", lazy(func() object {
			return object{
				"__typename": "WorkflowRun", "id": nodeID("WorkflowRun", s.id), "databaseId": s.id, "event": s.event, "runAttempt": s.attempt,
				"url": c.w.page("/actions/runs/%d", s.id), "createdAt": s.createdAt, "updatedAt": s.updatedAt,
				"workflow": object{"__typename": "Workflow", "name": s.workflow, "databaseId": workflowID(s.path)},
				"file":     object{"__typename": "WorkflowRunFile", "path": s.path},
			}
		}))
	}
	return node
}
