package loop_test

import (
	"fmt"
	"strings"
	"time"

	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

var (
	start = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

	robin, rita, maya, dev = pr.Account{Login: "robin"}, pr.Account{Login: "rita"}, pr.Account{Login: "maya"}, pr.Account{Login: "dev"}
	stranger, codex        = pr.Account{Login: "stranger"}, pr.Account{Login: "chatgpt-codex-connector", App: true}
)

func sha(n int) pr.SHA {
	return pr.SHA(strings.Repeat(fmt.Sprintf("%x", n%15+1), 36) + fmt.Sprintf("%04x", n))
}

// fixture is a pull request as plain data, and just enough of a tick to carry out decisions on it.
type fixture struct {
	policy *loop.Policy
	pull   *pr.PullRequest
	state  *loop.State
	shared loop.Shared
	// actor owns actor-token, and team is the members of every team.
	actor pr.Account
	team  []pr.Account
	// effects are those of the last tick.
	effects []loop.Effect
	serial  int64
}

// newFixture gives a green pull request that nobody has been asked about.
func newFixture() *fixture {
	return &fixture{
		actor: robin,
		policy: &loop.Policy{
			Reviewers: []loop.Reviewer{{Name: "reviewer", Route: loop.ByComment, Command: "/review", Timeout: 30 * time.Minute}},
			Workflow:  ".github/workflows/reviewloop.yml", RequireCI: true, CITimeout: time.Hour, FixTimeout: time.Hour,
			MaxPasses: 10, MaxReviews: 25, MaxRounds: 10, Resolve: loop.ResolveBots, Nits: loop.FixNits, MergeMethod: pr.Squash,
		},
		pull: &pr.PullRequest{
			Now: start, Viewer: pr.Actions, Number: 7, Author: dev, State: pr.Open,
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
		r := loop.Reviewer{Name: name, Route: loop.ByComment, Command: p.Command, Logins: p.Logins, Preset: p, Timeout: 30 * time.Minute}
		if p.Command == "" {
			r.Route, r.Target.Account = loop.ByReviewRequest, pr.ParseAccount(p.Logins[0])
		}
		f.policy.Reviewers = append(f.policy.Reviewers, r)
	}
}

// useRequests makes a person or a team the reviewer.
func (f *fixture) useRequests(target pr.Reviewer) {
	f.policy.Reviewers = []loop.Reviewer{{Name: "@" + target.Account.Login + target.Team, Route: loop.ByReviewRequest, Target: target, Timeout: 72 * time.Hour}}
}

func (f *fixture) advance(d time.Duration) { f.pull.Now = f.pull.Now.Add(d) }

func (f *fixture) post(by pr.Account, body string) pr.Post {
	f.serial++
	f.advance(time.Second)
	return pr.Post{ID: f.serial, URL: fmt.Sprint("https://example.test/", f.serial), Author: by, Body: body, At: f.pull.Now}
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
		f.pull.Threads = append(f.pull.Threads, pr.Thread{ID: pr.NodeID(fmt.Sprint(c.ID)), Path: "a.go", Line: 1, Commit: f.pull.Head, Comments: []pr.Inline{c}})
	}
	f.pull.Reviews = append(f.pull.Reviews, r)
	return &f.pull.Reviews[len(f.pull.Reviews)-1]
}

func (f *fixture) push() {
	f.serial++
	f.advance(time.Second)
	n := int(f.serial) + 1
	f.pull.Head, f.pull.BranchTip, f.pull.HeadTree = sha(n), sha(n), sha(n+100)
	f.pull.Checks = []pr.Check{{ID: f.serial, Name: "test", State: pr.Passed, StartedAt: f.pull.Now}}
}

func (f *fixture) event(kind pr.EventKind) {
	f.advance(time.Second)
	f.pull.Events = append(f.pull.Events, pr.Event{Kind: kind, At: f.pull.Now})
}

// decide answers every need, and gives the first whole decision.
func (f *fixture) decide(facts *loop.Facts) loop.Decision {
	for {
		d := loop.Decide(f.policy, f.state, facts)
		if len(d.Needs) == 0 {
			return d
		}
		for _, need := range d.Needs {
			switch need.Topic {
			case loop.NeedActor:
				facts.Actor = &f.actor
			case loop.NeedTeam:
				facts.Teams[need.Name] = loop.Team{Members: f.team}
			case loop.NeedWriter:
				facts.Writers[need.Account] = need.Account != stranger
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
	for f.effects = nil; len(f.effects) < 50; facts.Refresh(f.pull) {
		d := f.decide(facts)
		if d.State != nil {
			f.state = d.State
		}
		if d.Effect == nil {
			return d
		}
		f.effects, facts.Results[d.Effect.Key()] = append(f.effects, d.Effect), loop.Result{}
		switch e := d.Effect.(type) {
		case loop.Trigger:
			f.comment(robin, strings.TrimSpace(e.Command+"\n\n"+e.Plea.Text))
		case loop.RequestReview:
			f.advance(time.Second)
			f.pull.Events = append(f.pull.Events, pr.Event{Kind: pr.ReviewRequested, At: f.pull.Now, By: robin, Reviewer: e.Target})
		case loop.Post:
			for _, m := range e.Messages {
				f.comment(pr.Actions, m.Marker.String()+"\n"+m.Text)
			}
		case loop.Share:
			f.shared = e.Record
		case loop.SetStatus:
			state := map[pr.StatusState]pr.CheckState{pr.StatusSuccess: pr.Passed, pr.StatusFailure: pr.Failed, pr.StatusPending: pr.Running}[e.State]
			f.pull.Checks = append([]pr.Check{{Name: pr.StatusContext, IsStatus: true, State: state}}, f.others()...)
		}
	}
	panic(fmt.Sprintf("the tick does not end: %#v", f.effects[len(f.effects)-1]))
}

// others gives the checks other than our status.
func (f *fixture) others() (checks []pr.Check) {
	for _, c := range f.pull.Checks {
		if c.Name != pr.StatusContext {
			checks = append(checks, c)
		}
	}
	return checks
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
