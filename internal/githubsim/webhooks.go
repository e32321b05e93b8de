package githubsim

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"
)

// Webhook is an event as a workflow gets it.
type Webhook struct {
	Name   string
	Action string // Empty for push, status, schedule and workflow_dispatch.
	Sender string
	At     time.Time
	Pull   int // The number of the pull request, for the events whose names begin with pull_request.

	fields object
}

// Payload is the content of the file at GITHUB_EVENT_PATH.
func (h Webhook) Payload() []byte {
	payload := object{"sender": userJSON(h.Sender)}
	if h.Action != "" {
		payload["action"] = h.Action
	}
	maps.Copy(payload, h.fields)
	return jsonReply(0, payload).Body
}

// Webhooks lists the events that could have started a workflow since the logs were cleared.
// What the default token does starts none. A pull request with a conflict fires
// pull_request_target only, and the checks of Actions fire workflow_run only.
func (w *World) Webhooks() []Webhook {
	defer w.lock()()
	return slices.Clone(w.webhooks)
}

// Event makes an event about the present state of a pull request, without
// logging it. It is about the newest comment, review, run or status where it
// needs one, and about one that no API lists if there is none. The action may
// be empty for the usual one. The number may be zero for schedule and
// workflow_dispatch, and that of an issue for issue_comment.
func (w *World) Event(name, action string, number int) Webhook {
	defer w.lock()()
	usual, ok := usualActions[name]
	if !ok {
		oneOf("event", name, slices.Sorted(maps.Keys(usualActions))...)
	}
	sender, fields := w.describe(name, number)
	return w.webhook(name, cmp.Or(action, usual), sender, fields)
}

var usualActions = map[string]string{
	"check_run": "completed", "check_suite": "completed", "issue_comment": "created", "merge_group": "checks_requested",
	"pull_request": "synchronize", "pull_request_target": "synchronize", "pull_request_review": "submitted",
	"pull_request_review_comment": "created", "schedule": "", "status": "", "workflow_dispatch": "", "workflow_run": "completed",
}

func (w *World) describe(name string, number int) (sender string, fields object) {
	switch name {
	case "schedule":
		return "maya", object{"schedule": "*/15 * * * *"}
	case "workflow_dispatch":
		inputs := object{}
		if number != 0 {
			inputs["pull-request"] = strconv.Itoa(number)
		}
		return "maya", object{"ref": heads + DefaultBranch, "workflow": workflowDir + "reviewloop.yml", "inputs": inputs}
	case "issue_comment":
		i := w.mustIssue(number)
		return w.describePost(lastOr(i.comments, unlisted(kindComment, i)))
	}
	p := w.pull(number)
	if p == nil {
		panic(misuse("there is no pull request %d", number))
	}
	switch name {
	case "pull_request", "pull_request_target":
		return p.issue.Author, p.payload()
	case "pull_request_review":
		return w.describePost(lastOr(p.reviews, unlisted(kindReview, p.issue)))
	case "pull_request_review_comment":
		newest := unlisted(kindInline, p.issue)
		for _, t := range p.threads {
			if c := t.comments[len(t.comments)-1]; c.ID > newest.ID {
				newest = c
			}
		}
		return w.describePost(newest)
	case "merge_group":
		if p.queued == nil {
			panic(misuse("pull request %d is not in the merge queue", number))
		}
		return p.queued.by, p.groupPayload()
	}
	return w.describeChecks(name, p)
}

func (w *World) describeChecks(name string, p *Pull) (sender string, fields object) {
	s := &suite{
		id: 1, sha: p.head, app: slug(Actions), workflow: "CI", path: w.workflowPath("CI"), event: "pull_request",
		branch: p.branch, owner: p.headOwner(), actor: p.issue.Author, attempt: 1, jobless: "success", createdAt: w.now, updatedAt: w.now,
	}
	s = lastOr(only(w.suites[p.head], func(s *suite) bool { return name != "workflow_run" || s.workflow != "" }), s)
	switch name {
	case "workflow_run":
		return s.actor, w.runPayload(s)
	case "check_suite":
		return s.actor, object{"check_suite": w.suiteJSON(s)}
	case "check_run":
		return s.actor, object{"check_run": w.checkJSON(lastOr(s.history, &checkRun{Check: Check{ID: 1, Name: "test", State: "success"}, suite: s}))}
	}
	status := lastOr(w.statuses[p.head], Status{ID: 1, Context: "ci", State: "success", By: "ci[bot]", At: w.now})
	return status.By, w.statusPayload(p.head, status)
}

func lastOr[T any](list []T, otherwise T) T {
	if len(list) == 0 {
		return otherwise
	}
	return list[len(list)-1]
}

func unlisted(kind string, on *issue) *post {
	return &post{Post: Post{ID: 1, URL: on.URL, Author: "rita", Body: "Noted.", State: commented, CreatedAt: on.updatedAt}, kind: kind, on: on}
}

func (w *World) describePost(p *post) (sender string, fields object) {
	switch p.kind {
	case kindComment:
		fields = object{"comment": w.postJSON(p), "issue": w.issueJSON(p.on)}
	case kindReview:
		fields = object{"review": w.postJSON(p), "pull_request": p.on.pull.json()}
	case kindInline:
		fields = object{"comment": w.postJSON(p), "pull_request": p.on.pull.json()}
	default:
		fields = object{"issue": w.issueJSON(p.on)}
	}
	return cmp.Or(p.Editor, p.Author), fields
}

func (w *World) webhook(name, action, sender string, fields object) Webhook {
	fields["repository"] = w.repositoryJSON(Owner)
	pull, _ := fields["pull_request"].(object)
	number, _ := pull["number"].(int)
	return Webhook{name, action, sender, w.now, number, fields}
}

// fire logs an event, unless the default token caused it.
func (w *World) fire(name, action, sender string, fields object) {
	if sender != Actions {
		w.fireAlways(name, action, sender, fields)
	}
}

func (w *World) fireAlways(name, action, sender string, fields object) {
	w.webhooks = append(w.webhooks, w.webhook(name, action, sender, fields))
}

var postEvents = map[string]string{
	kindIssue: "issues", kindComment: "issue_comment", kindReview: "pull_request_review", kindInline: "pull_request_review_comment",
}

func (w *World) firePost(p *post, action, sender string) {
	if p.kind == kindPull {
		p.on.pull.fire(action, sender, nil)
	} else if sender != Actions && p.visibleTo("") {
		_, fields := w.describePost(p)
		w.fire(postEvents[p.kind], action, sender, fields)
	}
}

// fire notes that the pull request changed, and logs the events for it.
func (p *Pull) fire(action, sender string, extra object) {
	p.issue.updatedAt = p.w.now
	fields := p.payload()
	maps.Copy(fields, extra)
	if p.mergeability() != "CONFLICTING" {
		p.w.fire("pull_request", action, sender, fields)
	}
	p.w.fire("pull_request_target", action, sender, fields)
}

func (p *Pull) payload() object { return object{"number": p.Number(), "pull_request": p.json()} }

func (p *Pull) groupPayload() object {
	q := p.queued
	return object{"merge_group": object{"head_sha": q.group, "head_ref": heads + q.branch, "base_sha": q.base, "base_ref": heads + p.base}}
}

func (w *World) runPayload(s *suite) object {
	return object{"workflow_run": w.runJSON(s), "workflow": w.workflowJSON(s.path, s.workflow)}
}

func (w *World) statusPayload(sha string, s Status) object {
	fields, branches := statusJSON(s), []object{}
	for _, ref := range w.refsBelow(heads) {
		if w.refs[ref] == sha {
			branches = append(branches, object{"name": ref[len(heads):], "commit": object{"sha": sha}})
		}
	}
	delete(fields, "creator")
	maps.Copy(fields, object{"sha": sha, "name": Repository, "commit": object{"sha": sha}, "branches": branches})
	return fields
}
