package setup

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"reviewloop/internal/words"
)

// This file has the checks that need nothing but the workflow files.

func (d *doctor) checkStep(t tick) {
	uses := slices.ContainsFunc(t.job.Steps, func(s step) bool { return strings.HasPrefix(s.Uses, placeholderOwner) })
	if uses {
		d.fault("`uses:` still says "+placeholderOwner+"reviewloop.", "Write the account that hosts the action in the place of OWNER.")
	}
	if runner := t.job.RunsOn.Value; t.inImage() && (runner == "ubuntu-slim" || strings.HasPrefix(runner, "macos") || strings.HasPrefix(runner, "windows")) {
		d.fault(runner+" cannot run a container action.", "Use `runs-on: ubuntu-latest`.")
	}
	if isImage(t.step.Uses) && t.inputs.text("github-token") == "" {
		d.fault("An image that is used directly gets no token.", "Add `github-token: ${{ github.token }}`.")
	}
	if what := t.inputs.needsHost(); what != "" && t.inImage() {
		d.fault("The action's image has no toolchain for "+what+".", "Install the binary with the setup action and run that. `reviewloop init` writes such a job.")
	}
	if t.inputs.inArtifact() && !t.inImage() {
		d.fault("A `run:` step cannot upload artifacts, so it could not keep its state.", "Set `state: comment`, or use the action.")
	}
	if known, complete := t.inputs.known(); !complete {
		d.skip("The inputs", "Only a run knows who reviews or fixes.")
	} else if err := d.deps.CheckInputs(known); err != nil {
		d.fault(fmt.Sprintf("Every tick would refuse its inputs: %v.", err), "Mend the input. action.yml describes each one.")
	}
}

func (d *doctor) checkFixJob(t tick) {
	if !t.inputs.fixesBy("job") {
		return
	}
	for _, w := range d.workflows {
		for _, j := range w.Jobs {
			for _, s := range j.Steps {
				if in, _ := w.inputsOf(s); in.word("mode") == "fix-complete" {
					return
				}
			}
		}
	}
	d.fault("`fixer` has job, but no step has `mode: fix-complete`, so every fix would time out.", "Add the fix jobs: `reviewloop init --fixer job --force` writes them.")
}

func (d *doctor) checkWorkflowRun(t tick) {
	on, listed := t.workflow.On["workflow_run"]
	if listed && len(on.Workflows) == 0 {
		d.fault("`workflow_run` has no `workflows`, so GitHub rejects the whole file.", "List the `name:` of each workflow that checks pull requests.")
		return
	}
	for _, pattern := range on.Workflows {
		d.checkPattern(t, pattern)
	}
	if len(on.Types) > 0 && !slices.Contains(on.Types, "completed") {
		d.fault("`workflow_run` does not fire when a run ends.", "Set its `types: [completed]`.")
	}
	if len(on.Branches) > 0 && !slices.Contains(on.Branches, "**") {
		d.fault("`workflow_run` has `branches`, which names a run's own branch and not a pull request's base.", "Remove that filter.")
	}
	if listed && selects(on.Workflows, t.workflow.title()) {
		d.fault("`workflow_run` matches this workflow's own name, so a tick can wake another.", "List the other workflows by name, and give this one a name of its own.")
	}
	for _, w := range findCI(d.workflows) {
		if selects(on.Workflows, w.title()) {
			continue
		}
		remedy := fmt.Sprintf("Add %s to `on.workflow_run.workflows`.", quoted(asPattern(w.title())))
		if w.reach() == sometimes || t.inputs.ignoresChecksOf(w) {
			d.warn(w.path+" can check a pull request, and its end does not wake the loop.", remedy)
		} else {
			d.fault(w.path+" checks pull requests, but its end does not wake the loop, which waits for the sweep.", remedy)
		}
	}
}

// ignoresChecksOf reports whether ignore-checks names each job of a workflow.
func (in inputs) ignoresChecksOf(w *workflow) bool {
	for id, j := range w.Jobs {
		if !slices.ContainsFunc(in.list("ignore-checks"), func(glob string) bool { return patternMatches(glob, j.checkName(id)) }) {
			return false
		}
	}
	return len(w.Jobs) > 0
}

func (d *doctor) checkPattern(t tick, pattern string) {
	if strings.HasPrefix(pattern, "!") || slices.ContainsFunc(d.workflows, func(w *workflow) bool { return patternMatches(pattern, w.title()) }) {
		return
	}
	remedy := "Remove it, or write the `name:` of a workflow. One without a name goes by its path."
	for _, w := range d.workflows {
		file := strings.TrimPrefix(w.path, workflowDir+"/")
		stem, _, _ := strings.Cut(file, ".")
		meant := func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(pattern)) }
		if w != t.workflow && slices.ContainsFunc([]string{w.title(), w.path, file, stem}, meant) {
			remedy = fmt.Sprintf("Write %s, which matches %s.", quoted(asPattern(w.title())), w.path)
		}
	}
	d.fault(fmt.Sprintf("%s under `workflow_run` matches no workflow.", quoted(pattern)), remedy)
}

func (d *doctor) checkGap(t tick) {
	ci := findCI(d.workflows)
	external := t.workflow.On.has("check_suite") || t.workflow.On.has("status")
	if gap := ci.gap(); gap != "" && !external && !t.inputs.off("require-ci") && !t.inputs.computed("require-ci") {
		d.fault("A pull request can wait for CI that never starts: "+gap+".",
			"Set `require-ci: false`. For CI outside Actions, add the event `check_suite` or `status` instead.")
	}
}

func (d *doctor) checkRelay(t tick) {
	if t.inputs.inArtifact() && !relaysAll(d.workflows) {
		d.warn("With `state: artifact`, a review's own event can save nothing, so the review waits for the sweep.", relayForArtifacts)
	}
	if hasRelay(d.workflows) && !selects(t.workflow.On["workflow_run"].Workflows, relayName) {
		d.fault("The relay for forks wakes nothing.", "Add "+quoted(relayName)+" to `on.workflow_run.workflows`.")
	}
	if hasRelay(d.workflows) && !slices.Contains(t.inputs.list("ignore-checks"), relayName) {
		d.fault("The relay for forks would be taken for CI.", "Add `"+relayName+"` to `ignore-checks`.")
	}
}

func (d *doctor) checkEvents(t tick) {
	type wake struct{ event, action, loss string }
	wants := []wake{{"issue_comment", "created", "a reviewer's comment or a /reviewloop command"}}
	// A pull request's own events are of no use where they can save nothing, or where the relay brings them.
	direct := !t.inputs.inArtifact() && !relaysAll(d.workflows)
	if direct {
		wants = append(wants, wake{"pull_request_review", "submitted", "a review"})
	}
	if len(t.inputs.bots()) > 0 {
		wants = append(wants, wake{"issue_comment", "edited", "a verdict that a bot edits into its comment"})
	}
	for _, want := range wants {
		switch on, ok := t.workflow.On[want.event]; {
		case !ok && want.action != "edited":
			d.fault(fmt.Sprintf("The event `%s` is missing, so %s waits for the sweep.", want.event, want.loss), fmt.Sprintf("Add `%s:` under `on`.", want.event))
		case len(on.Types) > 0 && !slices.Contains(on.Types, want.action):
			d.fault(fmt.Sprintf("`%s` lacks the type `%s`, so %s waits for the sweep.", want.event, want.action, want.loss), fmt.Sprintf("Add `%s` to its `types`.", want.action))
		}
	}
	if len(t.workflow.On["schedule"].crons) == 0 {
		d.fault("There is no `schedule`, and no event fires for a deadline, a reaction or a resolved thread.", "Add `schedule: [{cron: "+quoted(sweepCron)+"}]` under `on`.")
	}
	if direct && !t.workflow.On.has("pull_request") && !t.workflow.On.has("pull_request_target") {
		d.warn("The event `pull_request` is missing, so a draft that becomes ready waits for the sweep.", "Add `pull_request: {types: [ready_for_review, reopened, closed]}` under `on`.")
	}
}

// checkCondition looks for what is easily forgotten in an `if:` that lists events and bots, as ours does.
func (d *doctor) checkCondition(t tick) {
	condition := strings.ToLower(t.job.If)
	if strings.Contains(condition, "github.event_name == ") && !strings.Contains(condition, "github.event_name != ") {
		for _, event := range slices.Sorted(maps.Keys(t.workflow.On)) {
			if !strings.Contains(condition, event) {
				d.warn(fmt.Sprintf("The job's `if:` does not name the event `%s`.", event), fmt.Sprintf("Add `github.event_name == '%s' ||` to it, or the event may start no tick.", event))
			}
		}
	}
	if !strings.Contains(condition, "[bot]\"") {
		return
	}
	for _, login := range t.inputs.commenters() {
		if !strings.Contains(condition, strings.ToLower(login)) {
			d.fault("The job's `if:` turns away the comments of "+login+".", "Add "+quoted(login)+" to the list of bots in it.")
		}
	}
}

func (d *doctor) checkConcurrency(t tick) {
	if strings.EqualFold(t.job.Concurrency.Cancel, "true") || strings.EqualFold(t.workflow.Concurrency.Cancel, "true") {
		d.fault("With `cancel-in-progress`, a new event kills a tick that holds the lease.", "Set `cancel-in-progress: false`.")
	}
}

func (d *doctor) checkPermissions(t tick) {
	if tokenSource(t.inputs.text("github-token")).standing != workflowToken {
		d.skip("The permissions", "`github-token` is not the workflow's own, so they are set where that token was made.")
		return
	}
	var all []string
	for _, g := range t.inputs.grants() {
		all = append(all, "`"+g.String()+"`")
		if t.permissions() != nil && !t.permissions().allow(g) {
			d.fault(fmt.Sprintf("The job lacks the permission `%s`. %s cannot do without it.", g, g.For), fmt.Sprintf("Add `%s` to the job's `permissions`.", g))
		}
	}
	if t.permissions() == nil {
		d.fault("The job sets no `permissions`, and a repository's default is to read only.", "Give it "+words.List(all)+".")
	}
}
