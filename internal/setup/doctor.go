package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/urfave/cli/v3"

	"reviewloop/internal/pr"
)

func doctorCommand(deps Deps) *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "find what would make the loop stall in this repository",
		Description: "Reads the workflows of the checkout, and the repository with the token in GITHUB_TOKEN or GH_TOKEN.\n" +
			"If " + actorVariable + " is set, it also checks whose token that is.\n" +
			"Exits 0 if it finds no fault, 1 if it finds one or cannot read the repository, and 2 for a bad flag.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "repo", Usage: "the repository, as `OWNER/NAME`", DefaultText: "the checkout's"},
			&cli.BoolFlag{Name: "offline", Usage: "check the files only, and ask GitHub nothing"},
			&cli.BoolFlag{Name: "probe", Usage: "also try the lease on a scratch ref, which is the only write"},
		},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if cmd.Bool("offline") && cmd.Bool("probe") {
				return badInput(errors.New("--probe writes to GitHub, so it cannot go with --offline"))
			}
			if repo := cmd.String("repo"); repo != "" && !regexp.MustCompile(`^[\w.-]+/[\w.-]+$`).MatchString(repo) {
				return badInput(errors.New("--repo takes OWNER/NAME"))
			}
			d := &doctor{deps: deps, repository: cmd.String("repo"), offline: cmd.Bool("offline"), probe: cmd.Bool("probe")}
			if err := d.examine(ctx); err != nil {
				return err
			}
			d.print(cmd.Root().Writer)
			if d.count(fault) > 0 {
				return cli.Exit("", exitFault)
			}
			return nil
		},
	}
}

// doctor is one examination of a repository.
type doctor struct {
	deps           Deps
	repository     string
	offline, probe bool

	report
	workflows []*workflow
	// The rest is set only once the repository has been read.
	github    GitHub
	repo      pr.Inspection
	published map[string]string // The workflow files of the default branch. Nil if they could not be read.
}

func (d *doctor) examine(ctx context.Context) error {
	root, err := checkoutRoot(d.deps.Dir)
	if err != nil {
		return err
	}
	files, err := readWorkflowFiles(root)
	if err != nil {
		return err
	}
	if d.offline {
		d.skip("GitHub", "Nothing was asked of it, because of --offline.")
	} else {
		d.connect(ctx)
	}
	if len(files) == 0 {
		files = d.published
	}
	for _, t := range d.findTicks(files) {
		d.examineTick(ctx, t)
	}
	if d.probe && d.github != nil {
		d.check("The lease works on a scratch ref.", func() { d.probeLease(ctx) })
	}
	return nil
}

func (d *doctor) connect(ctx context.Context) {
	const orOffline = ", or pass --offline to check the files only."
	token := cmp.Or(d.deps.Getenv("GITHUB_TOKEN"), d.deps.Getenv("GH_TOKEN"))
	if token == "" {
		d.fault("There is no token, so the repository was not checked.", "Run `GH_TOKEN=$(gh auth token) reviewloop doctor`"+orOffline)
		return
	}
	github, err := d.deps.Connect(ctx, d.repository, token)
	if err == nil {
		d.repo, err = github.Inspect(ctx)
	}
	if err != nil {
		remedy := "Name it with --repo OWNER/NAME, and use a token that can read it"
		switch pr.KindOf(err) {
		case pr.Unauthorized:
			remedy = "Put a valid token in GITHUB_TOKEN or GH_TOKEN"
		case pr.Unavailable:
			remedy = "Try again later"
		}
		d.fault(fmt.Sprintf("The repository could not be read: %v.", err), remedy+orOffline)
		return
	}
	d.github = github
	if d.published, err = github.WorkflowFiles(ctx, d.repo.DefaultBranch); err != nil {
		d.unread("The default branch's workflows", err)
	}
}

func (d *doctor) findTicks(files map[string]string) []tick {
	var broken []error
	d.workflows, broken = parseWorkflows(files)
	for _, err := range broken {
		d.fault(err.Error()+".", "Mend the file. GitHub runs no workflow that it cannot read.")
	}
	var ticks []tick
	for _, w := range d.workflows {
		ticks = append(ticks, w.ticks()...)
	}
	if len(ticks) == 0 && len(broken) == 0 {
		d.fault("No workflow in "+workflowDir+" runs reviewloop.", "Run `reviewloop init`.")
	}
	return ticks
}

func (d *doctor) examineTick(ctx context.Context, t tick) {
	d.heading(fmt.Sprintf("%s, job %s", t.workflow.path, t.jobID))
	d.check("The step can run, and its inputs are valid.", func() { d.checkStep(t); d.checkFixJob(t) })
	d.check("The end of CI wakes the loop.", func() { d.checkWorkflowRun(t); d.checkGap(t) })
	d.check("Answers, commands and the sweep wake the loop.", func() { d.checkEvents(t); d.checkCondition(t); d.checkRelay(t) })
	d.check("No run cancels another.", func() { d.checkConcurrency(t) })
	d.check("The job has the permissions that it needs.", func() { d.checkPermissions(t) })
	d.check("The actor's token suits the reviewers and fixers.", func() { d.checkActor(ctx, t) })
	if d.github == nil {
		return
	}
	if d.published != nil {
		d.check("The workflow is on "+d.repo.DefaultBranch+" and enabled.", func() { d.checkPublished(ctx, t) })
	}
	d.check("The secrets that it names exist.", func() { d.checkSecrets(ctx, t) })
	d.check("The reviewers are known in "+d.repo.Name+".", func() { d.checkBots(ctx, t); d.checkPeople(ctx, t) })
	d.check("The repository's rules let the loop finish.", func() { d.checkMergeMethod(t); d.checkRules(t) })
}

// unread reports a check that GitHub did not answer. A token that may not ask is usual; an outage leaves the verdict open.
func (d *doctor) unread(what string, err error) {
	if pr.KindOf(err) == pr.Unavailable {
		d.fault(fmt.Sprintf("%s could not be read: %v.", what, err), "Try again later.")
		return
	}
	d.skip(what, fmt.Sprintf("This token cannot read that (%v).", err))
}
