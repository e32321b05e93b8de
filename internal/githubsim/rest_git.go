package githubsim

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

var gitRoutes = []route{
	{http.MethodGet, "~/git/ref/**", "contents:read", getRef},
	{http.MethodGet, "~/git/matching-refs/**", "contents:read", listRefs},
	{http.MethodPost, "~/git/refs", "contents", withBody(createRef)},
	{http.MethodPatch, "~/git/refs/**", "contents", withBody(updateRef)},
	{http.MethodDelete, "~/git/refs/**", "contents", withBody(updateRef)},
	{http.MethodGet, "~/git/commits/*", "contents:read", getGitCommit},
	{http.MethodPost, "~/git/commits", "contents", withBody(createCommit)},
	{http.MethodPost, "~/git/trees", "contents", withBody(createTree)},
	{http.MethodPost, "~/git/blobs", "contents", withBody(createBlob)},
	{http.MethodGet, "~/contents/**", "contents:read", getContents},
	{http.MethodGet, "~/compare/**", "contents:read", compareCommits},
	{http.MethodGet, "~/rules/branches/**", "", listRules},
	{http.MethodGet, "~/branches/**", "contents:read", getBranch},
}

// refsBelow lists the refs that have a prefix, in order.
func (w *World) refsBelow(prefix string) []string {
	return only(slices.Sorted(maps.Keys(w.refs)), func(ref string) bool { return strings.HasPrefix(ref, prefix) })
}

func getRef(c *call) any {
	ref := "refs/" + c.params[0]
	if c.w.refs[ref] == "" {
		return errNotFound
	}
	return refJSON(ref, c.w.refs[ref])
}

func listRefs(c *call) any {
	return each(c.w.refsBelow("refs/"+c.params[0]), func(ref string) object { return refJSON(ref, c.w.refs[ref]) })
}

type refBody struct {
	Ref, SHA string
	Force    bool
}

func createRef(c *call, b refBody) any {
	if c.w.refs[b.Ref] != "" {
		return invalid("Reference already exists")
	} else if err := c.w.allowMove(c.grant, b.Ref, cmp.Or(b.SHA, zeroSHA), false); err != nil {
		return err
	}
	c.w.moveRef(c.login, b.Ref, b.SHA)
	return created(refJSON(b.Ref, b.SHA))
}

// updateRef moves or deletes a ref. As on GitHub, only a branch is kept from being overwritten without force.
func updateRef(c *call, b refBody) any {
	ref, sha := "refs/"+c.params[0], ""
	if c.Method != http.MethodDelete {
		sha = cmp.Or(b.SHA, zeroSHA)
	}
	if c.w.refs[ref] == "" {
		return invalid("Reference does not exist")
	} else if err := c.w.allowMove(c.grant, ref, sha, b.Force || !strings.HasPrefix(ref, heads)); err != nil {
		return err
	}
	if c.w.moveRef(c.login, ref, sha); sha == "" {
		return noContent()
	}
	return refJSON(ref, sha)
}

func getGitCommit(c *call) any {
	if commit := c.w.git.commit(c.params[0]); commit != nil {
		return commitJSON(commit)
	}
	return errNotFound
}

type commitBody struct {
	Message, Tree string
	Parents       []string
	Author        struct {
		Name, Email string
		Date        time.Time
	}
}

func createCommit(c *call, b commitBody) any {
	git := c.w.git
	if !git.is("tree", b.Tree) {
		return invalid("Tree SHA does not exist")
	} else if slices.ContainsFunc(b.Parents, func(sha string) bool { return !git.is("commit", sha) }) {
		return invalid("Parent SHA does not exist or is not a commit object")
	}
	commit := c.w.newCommit(c.login, b.Message, b.Tree, b.Parents...)
	commit.Author, commit.Email, commit.Date = cmp.Or(b.Author.Name, commit.Author), cmp.Or(b.Author.Email, commit.Email), cmp.Or(b.Author.Date, commit.Date)
	return created(commitJSON(git.commit(git.putCommit(commit))))
}

type treeBody struct {
	Base string `json:"base_tree"`
	Tree []struct {
		Path, Mode, SHA string
		Content         *string
	}
}

func createTree(c *call, b treeBody) any {
	git := c.w.git
	if b.Base != "" && !git.is("tree", b.Base) && !git.is("commit", b.Base) {
		return invalid("base_tree is not a valid tree oid")
	}
	files := maps.Clone(git.files(b.Base))
	for _, e := range b.Tree {
		switch {
		case e.Content != nil:
			files[e.Path] = entry{e.Mode, git.put("blob", []byte(*e.Content))}
		case e.SHA == "":
			delete(files, e.Path)
		case git.is("blob", e.SHA):
			files[e.Path] = entry{e.Mode, e.SHA}
		default:
			return invalid("tree.sha %s is not a valid blob", e.SHA)
		}
	}
	if len(b.Tree) == 0 || !files.valid() {
		return invalid("Invalid tree info")
	}
	return created(object{"sha": git.putTree(files)})
}

func createBlob(c *call, b struct{ Content, Encoding string }) any {
	data := []byte(b.Content)
	if b.Encoding == "base64" {
		var err error
		if data, err = base64.StdEncoding.DecodeString(b.Content); err != nil {
			return invalid("content is not valid Base64")
		}
	}
	return created(object{"sha": c.w.git.put("blob", data)})
}

func getContents(c *call) any {
	git, name := c.w.git, strings.Trim(c.params[0], "/")
	commit := c.w.resolve(cmp.Or(c.option("ref"), DefaultBranch))
	found := git.lookup(commit, name)
	describe := func(name string, e entry) object {
		kind := map[string]string{modeTree: "dir", "120000": "symlink"}[e.mode]
		return object{"type": cmp.Or(kind, "file"), "name": path.Base(name), "path": name, "sha": e.sha, "size": len(git.all[e.sha].data)}
	}
	if commit == "" || found == (entry{}) {
		return errNotFound
	} else if found.mode == modeTree {
		level := git.entries(found.sha)
		return each(slices.Sorted(maps.Keys(level)), func(inner string) object { return describe(name+"/"+inner, level[inner]) })
	}
	fields := describe(name, found)
	fields["encoding"], fields["content"] = "base64", git.all[found.sha].data
	return fields
}

// comparison counts the commits that only the head has, and those that only the base has.
func (w *World) comparison(base, head string) (status string, ahead, behind int) {
	ahead, behind = len(w.git.history(head, base)), len(w.git.history(base, head))
	return []string{"identical", "ahead", "behind", "diverged"}[min(ahead, 1)+2*min(behind, 1)], ahead, behind
}

func compareCommits(c *call) any {
	w := c.w
	from, to, _ := strings.Cut(c.params[0], "...")
	base, head := w.resolve(from), w.resolve(to)
	if base == "" || head == "" {
		return errNotFound
	}
	fork := w.git.mergeBase(head, base)
	if fork == "" {
		return refuse(http.StatusNotFound, "No common ancestor between %s and %s.", from, to)
	}
	status, ahead, behind := w.comparison(base, head)
	listed := func(sha string) object { return object{"sha": sha, "commit": commitJSON(w.git.commit(sha))} }
	return object{
		"status": status, "ahead_by": ahead, "behind_by": behind, "total_commits": ahead, "base_commit": listed(base),
		"merge_base_commit": listed(fork), "commits": each(w.git.history(head, base), listed), "files": w.filesJSON(fork, head),
	}
}

func (w *World) filesJSON(from, to string) []object {
	return each(w.git.changed(from, to), func(name string) object {
		before, after, status := w.git.files(from)[name].sha, w.git.files(to)[name].sha, "modified"
		if before == "" {
			status = "added"
		} else if after == "" {
			status = "removed"
		}
		return object{"filename": name, "status": status, "sha": cmp.Or(after, before), "patch": string(w.git.hunks(before, after))}
	})
}

func getBranch(c *call) any {
	name := c.params[0]
	sha := c.w.refs[heads+name]
	if sha == "" {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	_, protected := c.w.rulesOf(name)
	return object{"name": name, "commit": object{"sha": sha}, "protected": protected}
}

func listRules(c *call) any { return paged(c, "", c.w.rulesetJSON(c.params[0]), same) }

// rulesetJSON lists the rules of a branch's ruleset. Its protection is not among them.
func (w *World) rulesetJSON(branch string) []object {
	r, ok := w.rules[ruleKey{branch, true}]
	var rules []object
	add := func(when bool, kind string, parameters object) {
		if when {
			rules = append(rules, object{"type": kind, "parameters": parameters, "ruleset_id": 1, "ruleset_source_type": "Repository", "ruleset_source": Repository})
		}
	}
	methods := r.Methods
	if methods == nil {
		methods = mergeMethods
	}
	add(ok, "deletion", nil)
	add(ok, "non_fast_forward", nil)
	add(r.LinearHistory, "required_linear_history", nil)
	add(r.MergeQueue, "merge_queue", object{"merge_method": strings.ToUpper(methods[0])})
	add(len(r.Checks) > 0 || r.UpToDate, "required_status_checks", object{
		"strict_required_status_checks_policy": r.UpToDate,
		"required_status_checks":               each(r.Checks, func(name string) object { return object{"context": name} }),
	})
	add(r.Approvals > 0 || r.Methods != nil || r.ResolvedThreads || r.DismissStale, "pull_request", object{
		"required_approving_review_count": r.Approvals, "allowed_merge_methods": methods,
		"dismiss_stale_reviews_on_push": r.DismissStale, "required_review_thread_resolution": r.ResolvedThreads,
	})
	return rules
}
