package histories

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"reviewloop/internal/config"
	"reviewloop/internal/evidence"
	"reviewloop/internal/loop"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/report"
	"reviewloop/internal/secret"
	"reviewloop/internal/state"
)

// This file is the smallest shell that the deciding core can run in: it fetches from a memory, and writes to it.

// The same few policies and texts come up again and again, and parsing them would take most of the time.
var (
	policies = map[string]*policy.Policy{}
	classify = evidence.NewFacts().Classify
)

func policyOf(s settings) *policy.Policy {
	// A fixer needs git.
	s.fixer, s.fork = "", false
	key := s.String()
	if policies[key] == nil {
		policies[key] = must(config.Load(context.Background(), must(config.NewInputs(s.inputs())), pr.TextFile{}, nil)).Base.Policy
	}
	return policies[key]
}

// maxDecisions is more than any tick needs.
const maxDecisions = 200

func (m *memory) tick() (r result) {
	defer func() {
		if cause := recover(); cause != nil {
			r = result{crash: fmt.Sprint("panic: ", cause), log: string(debug.Stack())}
		}
	}()
	facts := loop.NewFacts(m.observe())
	facts.Classify = classify
	var stored *state.State
	if m.stored != nil {
		var err error
		if stored, err = state.Decode(m.stored, m.pull.Number); err != nil {
			facts.Damage = &state.Damage{Reason: err.Error(), At: m.storedAt}
		}
	}
	for range maxDecisions {
		d := loop.Decide(m.policy, stored, facts)
		for _, need := range d.Needs {
			m.fetch(need, facts)
		}
		if len(d.Needs) > 0 {
			continue
		}
		if d.State != nil {
			stored, facts.Damage = d.State, nil
		}
		if d.Effect == nil {
			if stored != nil {
				m.stored = stored.Encode()
			}
			return m.conclude(&d, r)
		}
		m.perform(d.Effect, &r)
		facts.Record(d.Effect, loop.Result{})
		facts.Refresh(m.observe())
	}
	return result{crash: "the tick does not end"}
}

func (m *memory) conclude(d *loop.Decision, r result) result {
	r.outcome, r.success, r.merged = string(d.Outcome), m.observe().Status == pr.StatusSuccess, m.pull.State == pr.Merged
	for _, f := range d.OpenFindings() {
		r.findings = append(r.findings, listedFinding{ID: f.ID, Severity: string(f.Severity), URL: f.URL})
	}
	for _, who := range m.pull.Awaited {
		r.asked = append(r.asked, account(who.Account.String()))
	}
	return r
}

func (m *memory) fetch(need loop.Need, f *loop.Facts) {
	switch need.Topic {
	case evidence.NeedActor:
		f.Actor = new(actor.parsed())
	case evidence.NeedWriter:
		who := account(need.Account.String())
		f.Writers[need.Account] = who == actor || m.r.writes(who)
	case evidence.NeedRevisions:
		f.Revisions[need.Version] = m.revisions[need.Version.Node]
	case evidence.NeedDiff:
		f.Diffs[need.Range] = m.git.diff(need.Range)
	case evidence.NeedEntries:
		f.Entries[need] = m.git.entries(need.Commit, strings.Split(need.Name, "\x00"))
	case evidence.NeedFirstStatus:
		f.FirstStatus[need.Commit] = slices.Concat(m.statuses[need.Commit], []ownStatus{{}})[0].at
	case evidence.NeedChecks:
		f.Checks[need.Commit] = evidence.Checks{Checks: m.checks[need.Commit], Runs: m.runs[need.Commit]}
	case loop.NeedShared:
		f.Shared = new(m.shared)
	case loop.NeedBase:
		f.Base = &pr.BaseHealth{Behind: !m.git.commits[m.pull.Head].ancestry[m.pull.BaseTip]}
	case loop.NeedNeighbours:
		f.Neighbours = new(pr.Neighbours)
	case loop.NeedFollowUp:
		f.FollowUp = new(m.followUp)
	case loop.NeedEditors:
		f.Editors = &pr.Editors{}
	case loop.NeedMergeBox:
		f.MergeBox = new(pr.Clean)
	case loop.NeedSiblings:
		f.Siblings = new(pr.StatusState)
	default:
		panic(fmt.Sprintf("no history should need %+v", need))
	}
}

func (m *memory) perform(effect loop.Effect, r *result) {
	p, render := &m.pull, report.New(m.policy, secret.Scanner{})
	switch e := effect.(type) {
	case loop.Trigger:
		r.takeComment(m.addComment(actor.parsed(), render.Trigger(p, e)).Body)
	case loop.RequestReview:
		if !slices.ContainsFunc(p.Awaited, e.Target.Is) {
			p.Awaited = append(p.Awaited, e.Target)
			m.addEvent(pr.Event{Kind: pr.ReviewRequested, By: actor.parsed(), Reviewer: e.Target})
		}
	case loop.Post:
		for _, message := range e.Messages {
			if body := render.Message(p, message); message.Thread != 0 {
				m.addReply(message.Thread, p.Viewer, body)
			} else {
				r.takeComment(m.addComment(p.Viewer, body).Body)
			}
		}
	case loop.React:
		if i := slices.IndexFunc(p.Comments, func(c pr.Comment) bool { return c.ID == e.Comment }); i >= 0 {
			p.Comments[i].Reactions = append(p.Comments[i].Reactions, pr.Reaction{Emoji: e.Emoji, By: p.Viewer, At: p.Now})
		}
	case loop.ResolveThreads:
		for i, t := range p.Threads {
			if slices.Contains(e.Threads, t.ID) && !t.Resolved {
				p.Threads[i].Resolved, p.Threads[i].ResolvedBy, r.resolved = true, p.Viewer, append(r.resolved, m.threads[t.ID])
			}
		}
	case loop.FileNits:
		m.followUp = pr.Issue{Number: 2, Open: true, Body: render.FollowUp(p, e.Issue.Body, e.Message)}
	case loop.Share:
		m.shared = e.Record
	case loop.SetStatus:
		m.statuses[e.Commit] = append(m.statuses[e.Commit], ownStatus{e.State, string(e.Outcome), p.Now})
		r.newSuccess = r.newSuccess || e.State == pr.StatusSuccess
	case loop.Merge:
		if e.Order().Head == p.Head {
			p.State, p.ClosedAt, p.Merge = pr.Merged, p.Now, &pr.Merge{Commit: hash("merge"), By: actor.parsed(), At: p.Now}
		}
	case loop.DeleteRef:
		p.BranchTip = ""
	case loop.SaveOnly, loop.Rerun:
	default:
		panic(fmt.Sprintf("no history should lead to %T", effect))
	}
}
