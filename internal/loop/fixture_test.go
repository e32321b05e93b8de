package loop_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/loop"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/report"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
)

var (
	start = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

	robin, rita, maya, dev = pr.Account{Login: "robin"}, pr.Account{Login: "rita"}, pr.Account{Login: "maya"}, pr.Account{Login: "dev"}
	stranger, codex        = pr.Account{Login: "stranger"}, pr.Account{Login: "chatgpt-codex-connector", App: true}
)

func sha(n int) pr.SHA {
	return pr.SHA(strings.Repeat(fmt.Sprintf("%x", n%15+1), 36) + fmt.Sprintf("%04x", n))
}

// original is a.go as the pull request opens with it. Every thread is on its first line.
const original = "one\ntwo\nthree"

// fixture is a pull request as plain data, and just enough of a tick to carry out decisions on it.
type fixture struct {
	// policy is in force, and stored is the one that was last stored with the state.
	policy, stored *policy.Policy
	pull           *pr.PullRequest
	state          *state.State
	shared         state.Shared
	// actor owns actor-token, and team is the members of every team.
	actor pr.Account
	team  []pr.Account
	// effects are those of the last tick.
	effects []loop.Effect
	serial  int64
	// files holds each commit's files, all of which the pull request adds, and history every commit that it has had.
	files   map[pr.SHA]map[string]string
	history map[pr.SHA]pr.Commit
	checks  map[pr.SHA][]pr.Check
	// revisions holds the history of the posts that were edited, and lost the accounts that cannot write.
	revisions map[pr.NodeID][]pr.Revision
	lost      []pr.Account
	// fetched counts the facts that the last tick asked for.
	fetched int
}

// newFixture gives a green pull request that nobody has been asked about.
func newFixture() *fixture {
	first := pr.Commit{SHA: sha(1), Parents: []pr.SHA{sha(0)}, Author: dev, CommittedAt: start, CheckedAt: start}
	return &fixture{
		actor: robin, lost: []pr.Account{stranger}, revisions: map[pr.NodeID][]pr.Revision{}, checks: map[pr.SHA][]pr.Check{},
		files: map[pr.SHA]map[string]string{first.SHA: {"a.go": original}}, history: map[pr.SHA]pr.Commit{first.SHA: first},
		policy: &policy.Policy{
			Reviewers: []policy.Reviewer{{Name: "reviewer", Route: policy.ByComment, Command: "/review", Timeout: 30 * time.Minute}},
			Workflow:  ".github/workflows/reviewloop.yml", RequireCI: true, CITimeout: time.Hour, OtherAppTimeout: 30 * time.Minute, FixTimeout: time.Hour,
			MaxPasses: 10, MaxReviews: 25, MaxRounds: 10, Resolve: policy.ResolveBots, Nits: policy.FixNits, MaxFixLines: 100, MergeMethod: pr.Squash,
		},
		pull: &pr.PullRequest{
			Now: start, Viewer: pr.Actions, Number: 7, Author: dev, State: pr.Open, CreatedAt: start, Commits: []pr.Commit{first}, CommitCount: 1,
			Repository: pr.Repository{Name: "acme/widgets", DefaultBranch: "main", Methods: []pr.MergeMethod{pr.Squash, pr.MergeCommit}},
			Head:       sha(1), HeadTree: sha(101), Branch: "change", BranchTip: sha(1), Base: "main", BaseTip: sha(0),
			Mergeable: pr.NoConflict, MergeState: pr.Clean,
			Checks: []pr.Check{{ID: 1, Name: "test", State: pr.Passed, StartedAt: start}},
		},
	}
}

func (f *fixture) usePreset(names ...string) {
	presets, _ := review.LoadPresets("")
	f.policy.Reviewers = nil
	for _, name := range names {
		p, _ := presets.Get(name)
		r := policy.Reviewer{Name: name, Route: policy.ByComment, Command: p.Command, Logins: p.Logins, Preset: p, Timeout: 30 * time.Minute}
		if p.Command == "" {
			r.Route, r.Target.Account = policy.ByReviewRequest, pr.ParseAccount(p.Logins[0])
		}
		f.policy.Reviewers = append(f.policy.Reviewers, r)
	}
}

// useRequests makes a person or a team the reviewer.
func (f *fixture) useRequests(target pr.Reviewer) {
	f.policy.Reviewers = []policy.Reviewer{{Name: "@" + target.Account.Login + target.Team, Route: policy.ByReviewRequest, Target: target, Timeout: 72 * time.Hour}}
}

func (f *fixture) advance(d time.Duration) { f.pull.Now = f.pull.Now.Add(d) }

func (f *fixture) post(by pr.Account, body string) pr.Post {
	f.serial++
	f.advance(time.Second)
	return pr.Post{ID: f.serial, Node: pr.NodeID(fmt.Sprint("post", f.serial)), URL: fmt.Sprint("https://example.test/", f.serial), Author: by, Body: body, At: f.pull.Now}
}

func (f *fixture) comment(by pr.Account, body string) *pr.Comment {
	f.pull.Comments = append(f.pull.Comments, pr.Comment{Post: f.post(by, body)})
	return &f.pull.Comments[len(f.pull.Comments)-1]
}

// review submits a review, with a thread for each further text.
func (f *fixture) review(by pr.Account, state pr.ReviewState, body string, inline ...string) *pr.Review {
	r := pr.Review{Post: f.post(by, body), State: state, Commit: f.pull.Head}
	for _, text := range inline {
		c := pr.Inline{Post: f.post(by, text), Review: r.ID}
		c.At = r.At
		f.pull.Threads = append(f.pull.Threads, pr.Thread{ID: pr.NodeID(fmt.Sprint(c.ID)), Path: "a.go", Line: 1, LastLine: 1, Commit: f.pull.Head, Comments: []pr.Inline{c}})
	}
	f.pull.Reviews = append(f.pull.Reviews, r)
	return &f.pull.Reviews[len(f.pull.Reviews)-1]
}

// push adds a commit that has nothing to do with a.go.
func (f *fixture) push() { f.commit(dev, fmt.Sprint("other", f.serial, ".txt"), "more") }

// commit pushes one file, and CI passes.
func (f *fixture) commit(by pr.Account, path, content string) {
	f.serial++
	f.advance(time.Second)
	c := pr.Commit{SHA: sha(int(f.serial) + 1), Parents: []pr.SHA{f.pull.Head}, Author: by, CommittedAt: f.pull.Now, CheckedAt: f.pull.Now}
	f.history[c.SHA], f.files[c.SHA] = c, maps.Clone(f.files[f.pull.Head])
	f.files[c.SHA][path] = content
	f.moveTo(c.SHA)
}

func (f *fixture) moveTo(head pr.SHA) {
	p := f.pull
	f.checks[p.Head] = p.Checks
	p.Head, p.BranchTip, p.HeadTree, p.Commits, p.Status = head, head, "tree"+head[30:], f.ancestry(head), ""
	p.CommitCount, p.Checks = len(p.Commits), []pr.Check{{ID: f.serial, Name: "test", State: pr.Passed, StartedAt: f.history[head].CheckedAt}}
	for i := range p.Threads {
		t := &p.Threads[i]
		t.Outdated = strings.Split(f.files[head]["a.go"], "\n")[0] != strings.Split(f.files[t.Commit]["a.go"], "\n")[0]
	}
}

func (f *fixture) ancestry(commit pr.SHA) []pr.Commit {
	c, ok := f.history[commit]
	if !ok {
		return nil
	}
	return append(f.ancestry(c.Parents[0]), c)
}

func (f *fixture) forcePush(to pr.SHA) {
	f.advance(time.Second)
	f.pull.Events = append(f.pull.Events, pr.Event{Kind: pr.ForcePushed, At: f.pull.Now, By: dev, Before: f.pull.Head, After: to})
	f.moveTo(to)
}

// squash rewrites the branch as one commit with the same files.
func (f *fixture) squash() {
	f.serial++
	f.advance(time.Second)
	c := pr.Commit{SHA: sha(int(f.serial) + 1), Parents: []pr.SHA{sha(0)}, Author: dev, CommittedAt: f.pull.Now, CheckedAt: f.pull.Now.Add(time.Second)}
	f.history[c.SHA], f.files[c.SHA] = c, f.files[f.pull.Head]
	f.forcePush(c.SHA)
}

func (f *fixture) diff(span pr.Range) *pr.Diff {
	diff := &pr.Diff{MergeBase: sha(0)}
	for _, c := range f.ancestry(span.To) {
		if !slices.ContainsFunc(f.ancestry(span.From), func(other pr.Commit) bool { return other.SHA == c.SHA }) {
			diff.Commits = append(diff.Commits, c)
		}
	}
	for path, content := range f.files[span.To] {
		if lines := strings.Count(content, "\n") + 1; f.files[span.From][path] != content {
			patch := fmt.Sprintf("@@ -0,0 +1,%d @@\n+%s", lines, strings.ReplaceAll(content, "\n", "\n+"))
			diff.Files = append(diff.Files, pr.File{Path: path, Blob: pr.SHA(content), Patch: patch, Lines: lines})
		}
	}
	return diff
}

func (f *fixture) edit(p *pr.Post, by pr.Account, body string) {
	if f.advance(time.Second); p.EditedAt.IsZero() {
		f.revisions[p.Node] = []pr.Revision{{At: p.At, Editor: p.Author, Body: p.Body}}
	}
	p.Body, p.EditedAt, p.Editor = body, f.pull.Now, by
	f.revisions[p.Node] = append(f.revisions[p.Node], pr.Revision{At: p.EditedAt, Editor: by, Body: body})
}

// holding returns the post that holds some words.
func (f *fixture) holding(words string) *pr.Post {
	for i := range f.pull.Threads {
		for j, c := range f.pull.Threads[i].Comments {
			if strings.Contains(c.Body, words) {
				return &f.pull.Threads[i].Comments[j].Post
			}
		}
	}
	return &f.pull.Comments[slices.IndexFunc(f.pull.Comments, func(c pr.Comment) bool { return strings.Contains(c.Body, words) })].Post
}

func (f *fixture) event(kind pr.EventKind) {
	f.advance(time.Second)
	f.pull.Events = append(f.pull.Events, pr.Event{Kind: kind, At: f.pull.Now, Before: f.pull.Head, After: f.pull.Head})
}

func (f *fixture) next(d loop.Decision) string { return report.Sentence(d.Reason, f.pull) }

// decide answers every need, and gives the first whole decision.
func (f *fixture) decide(facts *loop.Facts) loop.Decision {
	for {
		d := loop.Decide(f.policy, f.state, facts)
		if len(d.Needs) == 0 {
			return d
		}
		for _, need := range d.Needs {
			switch f.fetched++; need.Topic {
			case evidence.NeedDiff:
				facts.Diffs[need.Range] = f.diff(need.Range)
			case evidence.NeedEntries:
				facts.Entries[need] = pr.Tree{}
			case evidence.NeedRevisions:
				facts.Revisions[need.Version] = f.revisions[need.Version.Node]
			case evidence.NeedChecks:
				facts.Checks[need.Commit] = evidence.Checks{Checks: f.checks[need.Commit]}
			case evidence.NeedFirstStatus:
				facts.FirstStatus[need.Commit] = time.Time{}
			case loop.NeedReadable:
				facts.Readable[need.Name] = true
			case loop.NeedEditors:
				facts.Editors = &pr.Editors{}
			case loop.NeedMergeBox:
				facts.MergeBox = &f.pull.MergeState
			case evidence.NeedActor:
				facts.Actor = &f.actor
			case evidence.NeedTeam:
				facts.Teams[need.Name] = evidence.Team{Members: f.team}
			case evidence.NeedWriter:
				facts.Writers[need.Account] = !slices.Contains(f.lost, need.Account)
			case loop.NeedShared:
				facts.Shared = &f.shared
			case loop.NeedSiblings:
				facts.Siblings = new(pr.StatusState)
			case loop.NeedNeighbours:
				facts.Neighbours = new(pr.Neighbours)
			case loop.NeedBase:
				facts.Base = new(pr.BaseHealth)
			default:
				panic("the fixture cannot tell " + need.Topic)
			}
		}
	}
}

// tick decides and acts until nothing is due. Effects that it does not model are taken as sent and not yet seen.
func (f *fixture) tick() loop.Decision {
	facts := loop.NewFacts(f.pull)
	if f.stored != nil && !reflect.DeepEqual(f.stored, f.policy) {
		facts.FormerPolicy = f.stored
	}
	for f.effects, f.fetched = nil, 0; len(f.effects) < 50; facts.Refresh(f.pull) {
		d := f.decide(facts)
		if d.State != nil {
			f.state, f.stored = d.State, new(*f.policy)
		}
		if d.Effect == nil {
			return d
		}
		f.effects = append(f.effects, d.Effect)
		facts.Record(d.Effect, loop.Result{})
		switch e := d.Effect.(type) {
		case loop.Trigger:
			f.comment(robin, strings.TrimSpace(e.Command+"\n\n"+report.Sentence(e.Message.Text, f.pull)))
		case loop.RequestReview:
			f.advance(time.Second)
			f.pull.Events = append(f.pull.Events, pr.Event{Kind: pr.ReviewRequested, At: f.pull.Now, By: robin, Reviewer: e.Target})
		case loop.Post:
			for _, m := range e.Messages {
				f.comment(pr.Actions, m.Marker.String()+"\n"+report.Sentence(m.Text, f.pull))
			}
		case loop.Share:
			f.shared = e.Record
		case loop.SetStatus:
			f.pull.Status, f.pull.StatusText = e.State, loop.StatusTag(f.pull.Number, e.Outcome)
		case loop.ResolveThreads:
			for i := range f.pull.Threads {
				if t := &f.pull.Threads[i]; slices.Contains(e.Threads, t.ID) {
					t.Resolved, t.ResolvedBy = true, pr.Actions
				}
			}
		}
	}
	panic(fmt.Sprintf("the tick does not end: %#v", f.effects[len(f.effects)-1]))
}

// made gives the last tick's effects of one type.
func made[T loop.Effect](f *fixture) (some []T) {
	for _, effect := range f.effects {
		if e, ok := effect.(T); ok {
			some = append(some, e)
		}
	}
	return some
}
