package tick

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
)

// sharedRecord names the record that the pull requests of a repository share.
const sharedRecord = "shared"

type factReader interface {
	Actor(ctx context.Context) (pr.Account, error)
	CanWrite(ctx context.Context, who pr.Account) (bool, error)
	Writers(ctx context.Context, accounts []pr.Account) (map[pr.Account]bool, error)
	Revisions(ctx context.Context, posts []pr.NodeID) (map[pr.NodeID][]pr.Revision, error)
	Diff(ctx context.Context, span pr.Range) (*pr.Diff, error)
	Entries(ctx context.Context, commit pr.SHA, paths []string) (pr.Tree, error)
	FirstStatus(ctx context.Context, sha pr.SHA) (time.Time, error)
	Checks(ctx context.Context, sha pr.SHA) ([]pr.Check, []pr.Run, error)
	Readable(ctx context.Context, check pr.Check) (bool, error)
	MergeBox(ctx context.Context, number int) (pr.MergeState, error)
	Editors(ctx context.Context, number int) (pr.Editors, error)
	TeamMembers(ctx context.Context, team string) ([]pr.Account, error)
	BaseHealth(ctx context.Context, p *pr.PullRequest) (*pr.BaseHealth, error)
	Neighbours(ctx context.Context, p *pr.PullRequest) (*pr.Neighbours, error)
	Descends(ctx context.Context, ancestor, head pr.SHA) (bool, error)
	MergeProgress(ctx context.Context, number int, ticket string) (pr.MergeProgress, error)
	WithHead(ctx context.Context, head pr.SHA) ([]int, error)
}

// runWithFacts fetches what a pure step needs, and runs it again, until it needs nothing. It stops at an error: a fact is never guessed.
func (t *tick) runWithFacts(ctx context.Context, step func() []loop.Need) error {
	fetched := map[loop.Need]bool{}
	for needs := step(); len(needs) > 0; needs = step() {
		if i := slices.IndexFunc(needs, func(need loop.Need) bool { return fetched[need] }); i >= 0 {
			return errors.New("the fact " + string(needs[i].Topic) + " was fetched and is still unknown")
		} else if err := t.fetchWriters(ctx, needs); err != nil {
			return err
		} else if err := t.fetchRevisions(ctx, needs); err != nil {
			return err
		}
		for _, need := range needs {
			if fetched[need] {
				continue
			} else if err := t.fetch(ctx, need); err != nil {
				return err
			}
			fetched[need] = true
		}
	}
	return nil
}

// fetchWriters looks up all the permissions at once. Reviews are read last, so going backwards puts their authors first.
func (t *tick) fetchWriters(ctx context.Context, needs []loop.Need) error {
	var accounts []pr.Account
	for _, need := range slices.Backward(needs) {
		if need.Topic == evidence.NeedWriter && !slices.Contains(accounts, need.Account) {
			accounts = append(accounts, need.Account)
		}
	}
	if len(accounts) == 0 {
		return nil
	}
	found, err := t.GitHub.Writers(ctx, accounts)
	if err == nil {
		for _, who := range accounts {
			t.facts.Writers[who] = found[who]
		}
	}
	return err
}

func (t *tick) fetchRevisions(ctx context.Context, needs []loop.Need) error {
	needs = slices.DeleteFunc(slices.Clone(needs), func(need loop.Need) bool { return need.Topic != evidence.NeedRevisions })
	var posts []pr.NodeID
	for _, need := range needs {
		posts = append(posts, need.Version.Node)
	}
	if len(posts) == 0 {
		return nil
	}
	found, err := t.GitHub.Revisions(ctx, slices.Compact(posts))
	if err == nil {
		for _, need := range needs {
			t.facts.Revisions[need.Version] = found[need.Version.Node]
		}
	}
	return err
}

// storeIn returns a function that stores a fact under a key, unless fetching it failed.
func storeIn[K comparable, V any](facts map[K]V, key K) func(V, error) error {
	return func(value V, err error) error {
		if err == nil {
			facts[key] = value
		}
		return err
	}
}

// fetch adds one fact, of those that are not fetched in a batch.
func (t *tick) fetch(ctx context.Context, need loop.Need) (err error) {
	f, p := t.facts, t.facts.Pull
	switch need.Topic {
	case evidence.NeedActor:
		if t.actor == nil {
			t.actor, err = pointerTo(t.GitHub.Actor(ctx))
		}
		f.Actor = t.actor
	case evidence.NeedDiff:
		err = storeIn(f.Diffs, need.Range)(t.GitHub.Diff(ctx, need.Range))
	case evidence.NeedEntries:
		err = storeIn(f.Entries, need)(t.GitHub.Entries(ctx, need.Commit, strings.Split(need.Name, "\x00")))
	case evidence.NeedFirstStatus:
		err = storeIn(f.FirstStatus, need.Commit)(t.GitHub.FirstStatus(ctx, need.Commit))
	case evidence.NeedChecks:
		checks, runs, failure := t.GitHub.Checks(ctx, need.Commit)
		err = storeIn(f.Checks, need.Commit)(evidence.Checks{Checks: checks, Runs: runs}, failure)
	case loop.NeedReadable:
		err = t.fetchReadable(ctx, need.Name)
	case loop.NeedEditors:
		f.Editors, err = pointerTo(t.GitHub.Editors(ctx, t.number))
	case loop.NeedMergeBox:
		f.MergeBox, err = pointerTo(t.GitHub.MergeBox(ctx, t.number))
	case loop.NeedQueueStatus:
		f.QueueStatus, err = pointerTo(t.GitHub.Status(ctx, need.Commit))
	case evidence.NeedTeam:
		err = t.fetchTeam(ctx, need.Name)
	case loop.NeedUnready:
		f.Unready[need.Name], err = setupProblem(t.Channels[need.Name].Ready(ctx))
	case loop.NeedMail:
		err = t.fetchMail(ctx, need)
	case loop.NeedShared:
		err = t.fetchShared(ctx)
	case loop.NeedBase:
		f.Base, err = t.GitHub.BaseHealth(ctx, p)
	case loop.NeedNeighbours:
		f.Neighbours, err = t.GitHub.Neighbours(ctx, p)
	case loop.NeedFollowUp:
		f.FollowUp, err = pointerTo(t.followUp(ctx))
	case loop.NeedLanded:
		f.Landed, err = pointerTo(t.GitHub.Descends(ctx, need.Commit, p.Head))
	case loop.NeedProgress:
		if f.Progress, err = pointerTo(t.GitHub.MergeProgress(ctx, t.number, need.Name)); pr.KindOf(err) == pr.NotFound {
			// GitHub forgets a ticket after a day.
			f.Progress, err = new(pr.MergeProgress), nil
		}
	case loop.NeedSiblings:
		f.Siblings, err = pointerTo(t.siblings(ctx))
	}
	return err
}

func pointerTo[T any](value T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return &value, nil
}

func setupProblem(err error) (string, error) {
	if problem, ok := errors.AsType[*review.SetupError](err); ok {
		return problem.Remedy, nil
	}
	return "", err
}

// fetchReadable finds whether a failed check has anything for a fixer to read. A workflow run that has no check has not.
func (t *tick) fetchReadable(ctx context.Context, key string) error {
	checks := t.facts.Pull.Checks
	if i := slices.IndexFunc(checks, func(c pr.Check) bool { return loop.CheckKey(c) == key }); i >= 0 {
		return storeIn(t.facts.Readable, key)(t.GitHub.Readable(ctx, checks[i]))
	}
	t.facts.Readable[key] = false
	return nil
}

func (t *tick) fetchTeam(ctx context.Context, name string) error {
	members, err := t.GitHub.TeamMembers(ctx, name)
	switch kind := pr.KindOf(err); {
	case kind == pr.Forbidden || kind == pr.NotFound:
		t.facts.Teams[name] = evidence.Team{Problem: err.Error()}
	case err != nil:
		return err
	default:
		t.facts.Teams[name] = evidence.Team{Members: members}
	}
	return nil
}

func (t *tick) fetchMail(ctx context.Context, need loop.Need) error {
	p := t.facts.Pull
	mail, err := t.Channels[need.Name].Read(ctx, review.Conversation{Repository: p.Repository.Name, Number: p.Number, Now: p.Now, Memo: need.Memo})
	problem, err := setupProblem(err)
	if problem != "" {
		t.facts.Unready[need.Name] = problem
	}
	if err == nil {
		t.facts.Mail[need.Name] = mail
	}
	return err
}

// fetchShared reads the shared record. One that is unreadable starts afresh, since it only spares reviews.
func (t *tick) fetchShared(ctx context.Context) error {
	record, err := t.GitHub.ReadRecord(ctx, sharedRecord)
	if err != nil && pr.KindOf(err) != pr.Forbidden {
		return err
	}
	var shared state.Shared
	if json.Unmarshal([]byte(record.Text), &shared) != nil {
		shared = state.Shared{Version: shared.Version}
	}
	t.facts.Shared, t.shared = &shared, record.Version
	return nil
}

func (t *tick) followUp(ctx context.Context) (pr.Issue, error) {
	own, err := t.GitHub.OwnIssues(ctx)
	for _, issue := range own {
		if strings.HasPrefix(issue.Body, loop.FollowUpMarker(t.number).String()) {
			return issue, nil
		}
	}
	return pr.Issue{}, err
}

// wantedStatus returns the status that a pull request calls for. Our settings do not apply to another workflow's, so there it goes by what that last stored.
func (t *tick) wantedStatus() pr.StatusState {
	p, stored := t.facts.Pull, t.slot.State
	if t.Settings == nil || stored == nil || p.Draft {
		return t.decision.Status
	}
	owner := ownerIn(t.slot, p.Viewer)
	foreign := owner.Workflow != "" && owner.Workflow != t.Settings.Workflow && !owner.gone(p) && !owner.Settings.LeavesOut(p.Author, p.Labels)
	if foreign && (stored.Head.SHA != p.Head || !stored.Outcome().Done()) {
		return loop.WorseStatus(t.decision.Status, pr.StatusPending)
	}
	return t.decision.Status
}

// siblings returns the worst status that another open pull request wants for this head.
func (t *tick) siblings(ctx context.Context) (worst pr.StatusState, err error) {
	// The read before a success comes a moment after the one that called for it, and need not search again.
	if t.skipSiblings || (t.unsharedHead == t.facts.Pull.Head && t.GitHub.Usage().Now.Sub(t.unsharedAt) <= maxObservationAge) {
		return "", nil
	}
	pulls, err := t.GitHub.WithHead(ctx, t.facts.Pull.Head)
	if err != nil {
		return "", err
	}
	pulls = slices.DeleteFunc(pulls, func(number int) bool { return number == t.number })
	if len(pulls) == 0 {
		t.unsharedHead, t.unsharedAt = t.facts.Pull.Head, t.GitHub.Usage().Now
	}
	for _, number := range pulls {
		other := t.newTick(number)
		other.skipSiblings, other.onlyReads = true, true
		if err := other.observeAndDecide(ctx); err != nil {
			return "", fmt.Errorf("read #%d, which has the same head: %w", number, err)
		}
		worst = loop.WorseStatus(worst, other.wantedStatus())
	}
	return worst, t.applySettings(t.settings)
}
