package githubsim

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strings"
)

// This file gives things the shape that they have in REST replies and in webhooks.

func nodeID(kind string, id int64) string { return fmt.Sprint(kind, "_", id) }

func accountType(login string) string {
	switch {
	case isApp(login):
		return "Bot"
	case login == Owner:
		return "Organization"
	}
	return "User"
}

func userJSON(login string) object {
	return object{"login": login, "id": accountID(login), "node_id": nodeID(accountType(login), accountID(login)), "type": accountType(login)}
}

func appJSON(name string) object { return object{"id": appID(name), "slug": name, "name": name} }

// repositoryJSON describes our repository, or a fork for any other owner.
func (w *World) repositoryJSON(owner string) object {
	allows := func(method string) bool { return slices.Contains(w.settings.MergeMethods, method) }
	fullName := owner + "/" + Name
	return object{
		"id": accountID(fullName), "node_id": nodeID("Repository", accountID(fullName)),
		"name": Name, "full_name": fullName, "owner": userJSON(owner), "fork": owner != Owner, "private": w.settings.Private,
		"html_url": w.url + "/" + fullName, "clone_url": w.url + "/" + fullName + ".git", "default_branch": DefaultBranch,
		"allow_merge_commit": allows("merge"), "allow_squash_merge": allows("squash"), "allow_rebase_merge": allows("rebase"),
		"delete_branch_on_merge": w.settings.DeleteBranchOnMerge, "has_issues": true, "archived": false,
	}
}

func (w *World) postJSON(p *post) object {
	fields := object{
		"id": p.ID, "node_id": nodeID(p.kind, p.ID), "html_url": p.URL, "body": p.Body, "user": userJSON(p.Author),
		"author_association": w.association(p.Author), "created_at": p.CreatedAt, "updated_at": p.updated(),
	}
	switch t := p.thread; {
	case p.kind == kindComment:
		fields["issue_url"] = fmt.Sprintf("%s/repos/%s/issues/%d", w.url, Repository, p.on.number)
	case p.kind == kindReview:
		fields["state"], fields["commit_id"], fields["submitted_at"] = strings.ToLower(p.State), p.Commit, orNull(p.SubmittedAt)
		fields["body"] = orNull(p.Body)
	case t != nil:
		fields["path"], fields["line"], fields["start_line"] = t.origin.Path, orNull(t.line), orNull(t.startLine)
		fields["pull_request_review_id"], fields["original_commit_id"] = p.review.ID, t.commit
		if first := t.comments[0]; first != p {
			fields["in_reply_to_id"] = first.ID
		}
	}
	return fields
}

func (w *World) issueJSON(i *issue) object {
	fields := w.postJSON(i.post)
	fields["number"], fields["title"], fields["state"] = i.number, i.title, restState(i.state)
	fields["labels"] = each(i.labels, func(name string) object { return object{"name": name} })
	fields["comments"], fields["updated_at"], fields["closed_at"] = len(i.comments), i.updatedAt, orNull(i.closedAt)
	if i.pull != nil {
		fields["pull_request"] = object{"html_url": i.URL, "url": fmt.Sprintf("%s/repos/%s/pulls/%d", w.url, Repository, i.number)}
	}
	return fields
}

func restState(state string) string {
	if state == open {
		return "open"
	}
	return "closed"
}

func (p *Pull) json() object {
	side := func(owner, branch, sha string) object {
		return object{"label": owner + ":" + branch, "ref": branch, "sha": sha, "user": userJSON(owner), "repo": p.w.repositoryJSON(owner)}
	}
	fields := p.w.issueJSON(p.issue)
	delete(fields, "pull_request")
	fields["head"], fields["base"] = side(p.headOwner(), p.branch, p.head), side(Owner, p.base, p.baseAtPush)
	fields["draft"], fields["merged"], fields["merge_commit_sha"] = p.draft, p.issue.state == merged, orNull(p.merge.SHA)
	return fields
}

func statusJSON(s Status) object {
	return object{
		"id": s.ID, "context": s.Context, "state": s.State, "description": orNull(s.Description), "target_url": orNull(s.TargetURL),
		"creator": userJSON(s.By), "created_at": s.At, "updated_at": s.At,
	}
}

// pullsJSON lists the open pull requests on a commit. As on GitHub, it leaves out those from forks.
func (w *World) pullsJSON(sha string) []object {
	return each(only(w.openPulls(), func(p *Pull) bool { return p.head == sha && !p.fork }), func(p *Pull) object {
		return object{"id": p.ID(), "number": p.Number(), "head": object{"ref": p.branch, "sha": sha}, "base": object{"ref": p.base, "sha": p.baseAtPush}}
	})
}

func (w *World) suiteJSON(s *suite) object {
	status, conclusion := progress(s.state())
	return object{
		"id": s.id, "head_sha": s.sha, "head_branch": s.branch, "status": status, "conclusion": orNull(conclusion),
		"app": appJSON(s.app), "pull_requests": w.pullsJSON(s.sha), "created_at": s.createdAt, "updated_at": s.updatedAt,
	}
}

func (w *World) runJSON(s *suite) object {
	fields := w.suiteJSON(s)
	delete(fields, "app")
	fields["name"], fields["path"], fields["event"], fields["run_attempt"] = s.workflow, s.path, s.event, s.attempt
	fields["workflow_id"], fields["check_suite_id"], fields["html_url"] = workflowID(s.path), s.id, w.page("/actions/runs/%d", s.id)
	fields["repository"], fields["head_repository"], fields["actor"] = w.repositoryJSON(Owner), w.repositoryJSON(s.owner), userJSON(s.actor)
	return fields
}

func (w *World) checkJSON(c *checkRun) object {
	status, conclusion := progress(c.State)
	return object{
		"id": c.ID, "name": c.Name, "head_sha": c.suite.sha, "status": status, "conclusion": orNull(conclusion),
		"started_at": orNull(c.startedAt), "completed_at": orNull(c.completedAt), "html_url": w.checkURL(c), "details_url": w.checkURL(c),
		"app": appJSON(c.suite.app), "check_suite": w.suiteJSON(c.suite), "pull_requests": w.pullsJSON(c.suite.sha),
		"output": object{"title": orNull(c.Title), "summary": orNull(c.Summary), "text": orNull(c.Text)},
	}
}

func workflowID(file string) int64 { return int64(crc32.ChecksumIEEE([]byte(file))) }

func (w *World) workflowJSON(file, name string) object {
	return object{
		"id": workflowID(file), "name": name, "path": file, "state": cmp.Or(w.disabled[file], "active"),
		"html_url": w.page("/actions/workflows/%s", path.Base(file)),
	}
}

func refJSON(ref, sha string) object {
	return object{"ref": ref, "node_id": refID(ref), "object": object{"type": "commit", "sha": sha}}
}

func commitJSON(c *Commit) object {
	who := object{"name": c.Author, "email": c.Email, "date": c.Date}
	return object{
		"sha": c.SHA, "message": c.Message, "tree": object{"sha": c.Tree}, "author": who, "committer": who,
		"parents": each(c.Parents, func(sha string) object { return object{"sha": sha} }),
	}
}
