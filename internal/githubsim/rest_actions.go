package githubsim

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxDescription is GitHub's limit on the characters of a status's description.
const maxDescription = 140

var actionRoutes = []route{
	{http.MethodPost, "~/statuses/*", "statuses", withBody(createStatus)},
	{http.MethodGet, "~/commits/**/statuses", "statuses:read", onCommit(listStatuses)},
	{http.MethodGet, "~/commits/**/status", "statuses:read", onCommit(getCombinedStatus)},
	{http.MethodGet, "~/commits/**/check-runs", "checks:read", onCommit(listCheckRuns)},
	{http.MethodGet, "~/check-runs/*", "checks:read", onCheck(func(c *call, run *checkRun) any { return c.w.checkJSON(run) })},
	{http.MethodGet, "~/check-runs/*/annotations", "checks:read", onCheck(listAnnotations)},
	{http.MethodGet, "~/actions/jobs/*", "actions:read", onCheck(func(c *call, run *checkRun) any { return c.w.jobJSON(run) })},
	{http.MethodGet, "~/actions/jobs/*/logs", "actions:read", onCheck(findLog)},
	{http.MethodGet, "~/actions/runs", "actions:read", func(c *call) any { return c.pagedRuns(c.w.runs) }},
	{http.MethodGet, "~/actions/runs/*", "actions:read", onRun(func(c *call, s *suite) any { return c.w.runJSON(s) })},
	{http.MethodGet, "~/actions/runs/*/jobs", "actions:read", onRun(func(c *call, s *suite) any { return paged(c, "jobs", s.jobs(), c.w.jobJSON) })},
	{http.MethodPost, "~/actions/runs/*/rerun", "actions", onRun(rerunJobs)},
	{http.MethodPost, "~/actions/runs/*/rerun-failed-jobs", "actions", onRun(rerunJobs)},
	{http.MethodGet, "~/actions/workflows", "actions:read", listWorkflows},
	{http.MethodGet, "~/actions/workflows/*", "actions:read", onWorkflow(func(c *call, file, name string) any { return c.w.workflowJSON(file, name) })},
	{http.MethodGet, "~/actions/workflows/*/runs", "actions:read", onWorkflow(listWorkflowRuns)},
	{http.MethodGet, "~/actions/artifacts", "actions:read", func(c *call) any { return listArtifacts(c, nil) }},
	{http.MethodGet, "~/actions/runs/*/artifacts", "actions:read", onRun(listArtifacts)},
	{http.MethodGet, "~/actions/artifacts/*/zip", "actions:read", findArtifact},
	{http.MethodDelete, "~/actions/artifacts/*", "actions", deleteArtifact},
}

func onCommit(serve func(*call, string) any) func(*call) any {
	return func(c *call) any {
		if sha := c.w.resolve(c.params[0]); sha != "" {
			return serve(c, sha)
		}
		return invalid("No commit found for SHA: %s", c.params[0])
	}
}

func onCheck(serve func(*call, *checkRun) any) func(*call) any {
	return func(c *call) any {
		if run := c.w.checks[c.id(0)]; run != nil {
			return serve(c, run)
		}
		return errNotFound
	}
}

func onRun(serve func(*call, *suite) any) func(*call) any {
	return func(c *call) any {
		if s := c.w.run(c.id(0)); s != nil {
			return serve(c, s)
		}
		return errNotFound
	}
}

func onWorkflow(serve func(c *call, file, name string) any) func(*call) any {
	return func(c *call) any {
		for file, name := range c.w.workflows() {
			if path.Base(file) == c.params[0] || workflowID(file) == c.id(0) {
				return serve(c, file, name)
			}
		}
		return errNotFound
	}
}

// run gives nil for an unknown workflow run.
func (w *World) run(id int64) *suite {
	if i, ok := slices.BinarySearchFunc(w.runs, id, func(s *suite, id int64) int { return cmp.Compare(s.id, id) }); ok {
		return w.runs[i]
	}
	return nil
}

type statusBody struct {
	Context, State, Description string
	TargetURL                   string `json:"target_url"`
}

func createStatus(c *call, b statusBody) any {
	sha := c.params[0]
	switch {
	case !c.w.git.is("commit", sha):
		return invalid("No commit found for SHA: %s", sha)
	case !slices.Contains(statusStates, b.State):
		return invalid("State is not included in the list")
	case utf8.RuneCountInString(b.Description) > maxDescription:
		return invalid("Description is too long (maximum is %d characters)", maxDescription)
	case strings.ContainsFunc(b.Description, func(r rune) bool { return utf8.RuneLen(r) == utf8.UTFMax }):
		return invalid("Description doesn't accept 4-byte Unicode")
	}
	s := Status{Context: cmp.Or(b.Context, "default"), State: b.State, Description: b.Description, TargetURL: b.TargetURL, By: c.login}
	return created(statusJSON(c.w.addStatus(sha, s)))
}

func listStatuses(c *call, sha string) any {
	return paged(c, "", newestFirst(c.w.statuses[sha]), statusJSON)
}

func getCombinedStatus(c *call, sha string) any {
	return paged(c, "statuses", c.w.statusesOn(sha), statusJSON)
}

func listCheckRuns(c *call, sha string) any {
	return paged(c, "check_runs", newestFirst(c.w.checksOn(sha)), c.w.checkJSON)
}

func listAnnotations(c *call, run *checkRun) any {
	return paged(c, "", run.Annotations, func(a Annotation) object {
		return object{"path": a.Path, "start_line": a.Line, "end_line": a.Line, "message": a.Message, "annotation_level": "failure"}
	})
}

// redirect sends a client to the storage, which takes no token.
func (w *World) redirect(kind string, id int64) Reply {
	return Reply{Status: http.StatusFound, Header: http.Header{"Location": {fmt.Sprintf("%s/storage/%s/%d", w.url, kind, id)}}}
}

func findLog(c *call, run *checkRun) any {
	if run.Run == 0 {
		return errNotFound
	}
	return c.w.redirect("logs", run.ID)
}

func (c *call) pagedRuns(runs []*suite) Reply {
	runs = only(runs, func(s *suite) bool {
		status, conclusion := progress(s.state())
		return c.wants("head_sha", s.sha) && c.wants("event", s.event) && c.wants("branch", s.branch) &&
			c.wants("check_suite_id", strconv.FormatInt(s.id, 10)) && (c.wants("status", status) || c.wants("status", conclusion))
	})
	return paged(c, "workflow_runs", newestFirst(runs), c.w.runJSON)
}

func listWorkflowRuns(c *call, file, _ string) any {
	return c.pagedRuns(only(c.w.runs, func(s *suite) bool { return s.path == file }))
}

func listWorkflows(c *call) any {
	names := c.w.workflows()
	return paged(c, "workflows", slices.Sorted(maps.Keys(names)), func(file string) object { return c.w.workflowJSON(file, names[file]) })
}

func rerunJobs(c *call, s *suite) any {
	if err := c.w.rerun(s, strings.HasSuffix(c.Path, "/rerun")); err != nil {
		return err
	}
	return created(object{})
}
