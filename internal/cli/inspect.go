package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/urfave/cli/v3"

	"reviewloop/internal/fix"
	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
	"reviewloop/internal/report"
	"reviewloop/internal/store"
	"reviewloop/internal/tick"
)

// This file has the two ways to run that only read: explain, and mode fix-task.

// inspection is a decision that nobody acts on.
type inspection struct {
	report.Tick
	runner   *tick.Runner
	workshop *fix.Workshop
}

// inspect decides about one pull request under the inputs that its loop last ran with, amended by those given.
func (p *program) inspect(ctx context.Context, given values, on target, token string) (*inspection, error) {
	in := &parser{given: given}
	ref := in.pullRequest()
	if err := in.err(); err != nil {
		return nil, err
	}
	if given.namesReviewer() {
		if _, err := p.read(given); err != nil {
			return nil, err
		}
	}
	c, err := p.connect(ctx, token, token, on.repository, ref)
	if err != nil {
		return nil, err
	}
	event, err := p.wake(ctx, c, ref, on)
	if err != nil {
		return nil, err
	} else if len(event.Numbers) != 1 {
		return nil, badInput("bad input pull-request: name one")
	}
	seen := pr.Observation{Number: event.Numbers[0]}
	if seen.Pull, seen.Err = c.client.Observe(ctx, seen.Number); seen.Pull == nil {
		return nil, fmt.Errorf("read #%d: %w", seen.Number, seen.Err)
	}
	if !store.KeptBy(seen.Pull, seen.Pull.Viewer) && store.KeptBy(seen.Pull, pr.Actions) {
		seen.Pull.Viewer = pr.Actions
	}
	s, err := p.recall(ctx, c, seen.Pull, given)
	if err != nil {
		return nil, err
	}
	found := new(inspection)
	if found.runner, found.workshop, err = p.assemble(c, s); err != nil {
		return nil, err
	}
	found.Tick, err = found.runner.Inspect(ctx, seen)
	return found, err
}

func (p *program) recall(ctx context.Context, c *connection, pull *pr.PullRequest, given values) (*settings, error) {
	slot, err := p.store(c, new(settings)).Load(ctx, pull)
	if err != nil {
		return nil, err
	}
	merged := values{}
	if slot.State != nil && !given.namesReviewer() {
		maps.Copy(merged, values(slot.State.Inputs).shape())
		// No fixer runs here, so the command that is not stored is not missed.
		merged["fix-command"] = "false"
	}
	if maps.Copy(merged, given); !merged.namesReviewer() {
		return nil, badInput("bad input reviewer: #%d has no state that says who reviews it, so give this or review-command", pull.Number)
	}
	return p.read(merged)
}

func (p *program) explainCommand() *cli.Command {
	return &cli.Command{
		Name:        "explain",
		Usage:       "show a pull request's timeline and why it stands where it does; writes nothing",
		ArgsUsage:   "[NUMBER | URL]",
		Description: "It uses the inputs that the loop last ran with. Flags amend them, to see what a change would do.",
		Flags: append([]cli.Flag{repoFlag(), &cli.BoolFlag{Name: "json", Usage: "print it as JSON"}}, flags(func(in input) bool {
			return in.traits&shaping != 0 || slices.Contains([]string{"pull-request", "oacp-dir", "oacp-project", "oacp-agent"}, in.name)
		})...),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			given, err := arguments(cmd)
			if err != nil {
				return err
			}
			token, _ := p.tokens(given)
			found, err := p.inspect(ctx, given, target{repository: cmd.String("repo")}, token)
			if err != nil {
				return err
			}
			explanation := found.runner.Render.Explain(&found.Tick)
			if cmd.Bool("json") {
				return json.NewEncoder(p.runner.Writer()).Encode(explanation)
			}
			p.runner.Print(explanation.String())
			return nil
		},
	}
}

// fixTask writes the task that is with the fix job into fix-dir.
func (p *program) fixTask(ctx context.Context, given values, on target, token string) error {
	found, err := p.inspect(ctx, given, on, token)
	run := report.Run{}
	if err == nil {
		d := found.Decision
		run = report.Run{Outcome: d.Outcome, Next: d.Next, Ticks: []report.Tick{found.Tick}}
		if d.Brief == nil || d.Brief.Task.Method != loop.Dispatch {
			run.Notes = []string{"No task is with the fix job any more, so `fix-dir` was left as it is."}
		} else if err = found.workshop.WriteTask(ctx, found.Pull, *d.Brief); err == nil {
			run.Ticks[0].Did = []string{"wrote the task `" + d.Brief.Task.Key + "`"}
		}
		run.Usage = found.runner.GitHub.Usage()
	}
	if pr.KindOf(err) == pr.Unavailable {
		run = report.Run{Outcome: loop.Unavailable, Next: "The task could not be written (" + loop.Quoted(err.Error()) + "); re-run this job."}
		return p.publish(report.New(new(loop.Policy), p.secrets), &run, on.json)
	} else if err != nil {
		return err
	}
	return p.publish(found.runner.Render, &run, on.json)
}
