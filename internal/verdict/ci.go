package verdict

import (
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/words"
)

// Missing is the state of a required check that has not reported.
const Missing pr.CheckState = "missing"

// CI is the head's checks as the gate sees them.
type CI struct {
	// Checks holds the newest run that really ran of each check that counts, the required
	// ones that are missing, and the workflow runs that have no check to show yet.
	Checks []pr.Check
	// AfterReview are a reviewer's own required checks that have not passed. They hold the approval, but not the request.
	AfterReview []pr.Check
	// MergeGates are the required checks that ignore-checks names and that have not passed. They hold only the merge.
	MergeGates []pr.Check
	// LeftOut counts the checks that are ours, a reviewer's, skipped or ignored.
	LeftOut int

	// Absent is set if there is no check and that is not good enough. GraceEnds is when it will be, if ever.
	Absent    bool
	GraceEnds time.Time
	// Expected names the checks that the approval waits for until ExpectedUntil, although they have not appeared.
	Expected      []string
	ExpectedUntil time.Time
}

// In returns the checks in these states.
func (c *CI) In(states ...pr.CheckState) []pr.Check {
	return slices.DeleteFunc(slices.Clone(c.Checks), func(check pr.Check) bool { return !slices.Contains(states, check.State) })
}

// Green reports whether CI has passed.
func (c *CI) Green() bool {
	return !c.Absent && !slices.ContainsFunc(c.Checks, func(check pr.Check) bool { return !passes(check) })
}

func passes(check pr.Check) bool {
	return check.State == pr.Passed || check.State == pr.Skipped
}

// Names returns the checks' names, each once.
func Names(checks []pr.Check) []string {
	var names []string
	for _, check := range checks {
		if !slices.Contains(names, check.Name) {
			names = append(names, check.Name)
		}
	}
	return names
}

// checkRole is what a check holds.
type checkRole int

const (
	holdsNothing checkRole = iota
	holdsAll
	holdsApproval
	holdsMerge
)

// gate sorts the checks of one commit.
type gate struct {
	policy *policy.Policy
	rules  pr.Rules
	checks []pr.Check
	runs   map[int64]pr.Run
	// jobs holds the checks of each run.
	jobs map[int64][]pr.Check
}

func newGate(settings *policy.Policy, rules pr.Rules, on evidence.Checks) *gate {
	g := &gate{settings, rules, on.Checks, map[int64]pr.Run{}, map[int64][]pr.Check{}}
	for _, run := range on.Runs {
		g.runs[run.ID] = run
	}
	for _, check := range on.Checks {
		g.jobs[check.Run] = append(g.jobs[check.Run], check)
	}
	return g
}

// JudgeCI sorts the head's checks. What depends on time is left to [Judge].
func JudgeCI(pull *pr.PullRequest, settings *policy.Policy) CI {
	g := newGate(settings, pull.BaseRules, evidence.Checks{Checks: pull.Checks, Runs: pull.Runs})
	var ci CI
	add := func(check pr.Check) {
		switch role := g.roleOf(check); {
		case role == holdsAll:
			ci.Checks = append(ci.Checks, check)
		case role == holdsApproval && !passes(check):
			ci.AfterReview = append(ci.AfterReview, check)
		case role == holdsMerge && !passes(check):
			ci.MergeGates = append(ci.MergeGates, check)
		case check.ID != 0 || (check.IsStatus && check.Name != pr.StatusContext):
			ci.LeftOut++
		}
	}
	current := currentRuns(pull.Runs)
	newest := Newest(pull.Checks, pull.Runs)
	for _, check := range newest {
		add(g.inLightOf(check, current[workflowOf(g.runs[check.Run])]))
	}
	for _, run := range pull.Runs {
		if current[workflowOf(run)].ID == run.ID && runSaysMore(run, newest) {
			add(pr.Check{Name: run.Workflow, State: run.State, URL: run.URL, Run: run.ID})
		}
	}
	for _, name := range g.requirements() {
		if !slices.ContainsFunc(pull.Checks, func(c pr.Check) bool { return g.fulfils(c, name) }) {
			add(pr.Check{Name: name, State: Missing})
		}
	}
	return ci
}

// inLightOf amends a check's state by the current run of its workflow.
func (g *gate) inLightOf(check pr.Check, current pr.Run) pr.Check {
	replaced := check.Run != 0 && current.ID > check.Run
	switch {
	case replaced && current.State == pr.Running && check.State != pr.Passed:
		// That run may not have reached this job yet.
		check.State = pr.Running
	case passes(check) && g.mayYetRun(check):
		check.State = pr.Running
	case replaced && strings.Contains(check.Name, "${{") && g.gotPast(check, current):
		// A job that ended before its name was worked out never recurs under that name.
		check.State = pr.Skipped
	}
	return check
}

// gotPast reports whether a later run really ran, and did not leave a job under the same unfinished name.
func (g *gate) gotPast(check pr.Check, later pr.Run) bool {
	jobs := g.jobs[later.ID]
	ran := later.State == pr.Passed || (later.State == pr.Failed && len(jobs) > 0)
	return ran && !slices.ContainsFunc(jobs, func(c pr.Check) bool { return c.Name == check.Name })
}

// mayYetRun reports whether another run of a job's workflow has not reached that job, and is under way or never got going.
func (g *gate) mayYetRun(check pr.Check) bool {
	own := g.runs[check.Run]
	for _, run := range g.runs {
		alike := check.Run != 0 && run.Path == own.Path && run.Workflow == own.Workflow && !startedByWords(run)
		// On its own event, a result stands until a newer one comes.
		if !alike || passes(pr.Check{State: run.State}) || (check.State != pr.Skipped && run.Event == own.Event) {
			continue
		}
		jobs := g.jobs[run.ID]
		unstarted := check.State == pr.Skipped && g.required(check) && run.ID > own.ID && len(jobs) == 0
		if unstarted || (run.State == pr.Running && !slices.Contains(Names(jobs), check.Name)) {
			return true
		}
	}
	return false
}

func startedByWords(run pr.Run) bool {
	return slices.Contains([]string{"pull_request_review", "pull_request_review_comment", "issue_comment"}, run.Event)
}

type workflowKey struct{ path, name, event string }

func workflowOf(run pr.Run) workflowKey { return workflowKey{run.Path, run.Workflow, run.Event} }

// weight orders results: a skipped run replaces nothing, and a cancelled one replaces no result.
func weight(state pr.CheckState) int {
	return map[pr.CheckState]int{pr.Skipped: -2, pr.Cancelled: -1}[state]
}

// currentRuns returns the newest run of each workflow that really ran.
func currentRuns(runs []pr.Run) map[workflowKey]pr.Run {
	current := map[workflowKey]pr.Run{}
	for _, run := range runs {
		old, seen := current[workflowOf(run)]
		if !seen || weight(run.State) > weight(old.State) || (weight(run.State) == weight(old.State) && run.ID > old.ID) {
			current[workflowOf(run)] = run
		}
	}
	return current
}

// identity is what makes two runs the same check: its name, its app, and its workflow and event.
type identity struct {
	name, app string
	workflow  workflowKey
}

func workflowsOf(runs []pr.Run) map[int64]workflowKey {
	workflows := map[int64]workflowKey{}
	for _, run := range runs {
		workflows[run.ID] = workflowOf(run)
	}
	return workflows
}

func identify(check pr.Check, workflows map[int64]workflowKey) identity {
	id := identity{name: check.Name, workflow: workflows[check.Run]}
	if !check.IsStatus {
		id.app = check.By.String()
	}
	return id
}

// String returns a key that begins with the name and a line break.
func (id identity) String() string {
	return id.name + "\n" + words.Digest(6, id.app, id.workflow.path, id.workflow.name, id.workflow.event)
}

// Newest returns the newest run that really ran of each name, workflow and event. Start times can be missing, so IDs give the order.
func Newest(all []pr.Check, runs []pr.Run) []pr.Check {
	workflows := workflowsOf(runs)
	var kept []pr.Check
	place := map[identity]int{}
	for _, check := range all {
		id := identify(check, workflows)
		i, seen := place[id]
		if !seen {
			place[id], kept = len(kept), append(kept, check)
			continue
		}
		old := kept[i]
		newer := check.ID >= old.ID
		if check.Run != old.Run && newer != (check.Run > old.Run) {
			// An older run was slow or was started again. Either may be the newest, so the worse counts.
			newer = passes(old)
		}
		if weight(check.State) > weight(old.State) || (weight(check.State) == weight(old.State) && newer) {
			kept[i] = check
		}
	}
	return kept
}

// runSaysMore reports whether a workflow run is unfinished or unsuccessful while none of the checks shows that.
// Two of its jobs may share a name, so that the one which failed looks like an earlier attempt.
func runSaysMore(run pr.Run, checks []pr.Check) bool {
	ended := run.State == pr.Failed || run.State == pr.Cancelled
	return !passes(pr.Check{State: run.State}) && !slices.ContainsFunc(checks, func(c pr.Check) bool {
		return c.Run == run.ID && (c.State == run.State || (ended && c.State != pr.Passed && c.State != pr.Skipped))
	})
}

func (g *gate) requirements() []string {
	all := slices.Concat(g.rules.Checks, g.policy.RequiredChecks)
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(name string) bool { return name == pr.StatusContext })
}

// fulfils reports whether a check is the one that a requirement names. A branch's rules take no globs.
func (g *gate) fulfils(c pr.Check, required string) bool {
	if slices.Contains(g.rules.Checks, required) {
		return c.Name == required
	}
	return c.Name != pr.StatusContext && Matches(required, c.Name) && (strings.EqualFold(required, c.Name) || !g.isIgnored(c.Name))
}

func (g *gate) required(check pr.Check) bool {
	return slices.ContainsFunc(g.requirements(), func(name string) bool { return g.fulfils(check, name) })
}

func (g *gate) isOurs(check pr.Check, run pr.Run) bool {
	p := g.policy
	if check.IsStatus {
		return check.Name == pr.StatusContext
	} else if run.Path != "" {
		return run.Path == p.Workflow
	}
	return check.Run != 0 && (check.Run == p.RunID || (run.Workflow != "" && run.Workflow == p.WorkflowName))
}

// isOurJob reports whether a check of our workflow is the job that runs the loop, which cannot wait for itself.
// A job of a reusable workflow is named "caller / job".
func (g *gate) isOurJob(name string) bool {
	return slices.ContainsFunc(strings.Split(name, " / "), func(part string) bool { return strings.EqualFold(part, g.policy.Job) })
}

func (g *gate) roleOf(check pr.Check) checkRole {
	p, run := g.policy, g.runs[check.Run]
	reviewersOwn := g.isReviewers(check.Name) || (run.Workflow != "" && g.isReviewers(run.Workflow))
	// A run that has yet to show its jobs goes by its workflow's name, which says nothing of theirs.
	ignored := g.isIgnored(check.Name) && (check.ID != 0 || check.Run == 0 || check.State != pr.Running)
	// A glob that requires many checks yields to one that ignores some of them.
	byName := slices.Contains(g.rules.Checks, check.Name) || slices.ContainsFunc(p.RequiredChecks, func(name string) bool { return strings.EqualFold(name, check.Name) })
	switch required := g.required(check); {
	case g.isOurs(check, run) && (!required || check.ID == 0 || g.isOurJob(check.Name)):
		return holdsNothing
	case ignored && byName:
		return holdsMerge
	case ignored:
		return holdsNothing
	case required && reviewersOwn:
		return holdsApproval
	case required:
		return holdsAll
	case g.isBots(check), check.State == pr.Skipped, startedByWords(run):
		return holdsNothing
	case p.OnlyRequiredChecks && slices.ContainsFunc(g.requirements(), g.isCI):
		// A run that waits for a maintainer may be why a required check is missing.
		if check.ID == 0 && check.State == pr.ActionRequired && slices.ContainsFunc(g.requirements(), g.isMissing) {
			return holdsAll
		}
		return holdsNothing
	}
	return holdsAll
}

func (g *gate) isReviewers(name string) bool {
	return slices.ContainsFunc(g.policy.Reviewers, func(r policy.Reviewer) bool { return r.Preset != nil && r.Preset.OwnsCheck(name) })
}

// isBots reports whether a check is that of a review bot, in use or not. One job among others in a workflow may only share its name.
func (g *gate) isBots(check pr.Check) bool {
	hasBotsName := func(name string) bool {
		return name != "" && (g.isReviewers(name) || (g.policy.IsReviewBotCheck != nil && g.policy.IsReviewBotCheck(name)))
	}
	run := g.runs[check.Run]
	amongOthers := check.Run != 0 && slices.ContainsFunc(g.jobs[run.ID], func(job pr.Check) bool { return job.Name != check.Name })
	return hasBotsName(run.Workflow) || (hasBotsName(check.Name) && !amongOthers)
}

// isCI reports whether a requirement is more than our own job, a reviewer's own check or a gate on the merge.
func (g *gate) isCI(name string) bool {
	return !g.isReviewers(name) && !g.isIgnored(name) && !g.isOurJob(name)
}

func (g *gate) isIgnored(name string) bool {
	return slices.ContainsFunc(g.policy.IgnoreChecks, func(glob string) bool { return Matches(glob, name) })
}

func (g *gate) isMissing(name string) bool {
	return !slices.ContainsFunc(g.checks, func(c pr.Check) bool { return g.fulfils(c, name) })
}

// Matches compares a name with a name or a glob, in any letter case. A name is no path, so * crosses a slash.
func Matches(glob, name string) bool {
	flat := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), "/", "\x00") }
	matched, _ := doublestar.Match(flat(glob), flat(name))
	return matched || strings.EqualFold(glob, name)
}
