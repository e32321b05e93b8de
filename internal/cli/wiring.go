package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"reviewloop/internal/artifact"
	"reviewloop/internal/channel/headless"
	"reviewloop/internal/channel/oacp"
	"reviewloop/internal/fix"
	"reviewloop/internal/git"
	"reviewloop/internal/github"
	"reviewloop/internal/loop"
	"reviewloop/internal/report"
	"reviewloop/internal/review"
	"reviewloop/internal/secret"
	"reviewloop/internal/setup"
	"reviewloop/internal/store"
	"reviewloop/internal/tick"
)

// connection is a client, and the repository that it is for.
type connection struct {
	place
	client            *github.Client
	token, actorToken string
}

// tokens finds both tokens, and hides them from then on.
func (p *program) tokens(given values) (token, actorToken string) {
	token = strings.TrimSpace(cmp.Or(given["github-token"], p.getenv("GITHUB_TOKEN"), p.getenv("GH_TOKEN")))
	actorToken = strings.TrimSpace(cmp.Or(given["actor-token"], p.getenv("REVIEWLOOP_ACTOR_TOKEN"), token))
	p.secrets = secret.New(token, actorToken, p.getenv("ACTIONS_RUNTIME_TOKEN"))
	for _, each := range slices.Compact([]string{token, actorToken}) {
		p.runner.Mask(each)
	}
	return token, actorToken
}

func (p *program) connect(ctx context.Context, token, actorToken, repository string, ref pullRef) (*connection, error) {
	if token == "" {
		return nil, badInput("bad input github-token: it is empty; in a terminal, set GITHUB_TOKEN or GH_TOKEN")
	}
	at, err := p.locate(ctx, repository, ref)
	if err != nil {
		return nil, err
	}
	client, err := github.New(github.Config{
		APIURL: at.api, GraphQLURL: at.graphQL, Repository: at.repository, Token: token, ActorToken: actorToken, Transport: p.Transport,
	})
	if err != nil {
		return nil, badInput("%v", err)
	}
	return &connection{at, client, token, actorToken}, nil
}

func (c *connection) remote(token string) git.Remote {
	return git.Remote{URL: c.server + "/" + c.repository + ".git", Token: token}
}

// mode is what a run of the action is for.
type mode string

const (
	modeTick     mode = "tick"
	modeTask     mode = "fix-task"
	modeComplete mode = "fix-complete"
)

// settings is every input, read and checked.
type settings struct {
	given                      values
	policy                     *loop.Policy
	fixing                     fix.Config
	pull                       pullRef
	mode                       mode
	inArtifact, digest, dryRun bool
}

func (p *program) read(given values) (*settings, error) {
	in := &parser{given: given}
	s := &settings{
		given: given, policy: in.policy(), pull: in.pullRequest(),
		mode:       word(in, "mode", modeTick, modeTask, modeComplete),
		inArtifact: word(in, "state", "comment", "artifact") == "artifact",
		digest:     in.truth("digest"), dryRun: in.truth("dry-run"),
		fixing: fix.Config{
			Command: in.text("fix-command"), Verify: in.text("verify-command"), Instructions: in.text("fix-instructions"),
			Trailers:  strings.FieldsFunc(in.text("commit-trailers"), func(r rune) bool { return r == '\n' }),
			Protected: in.listOrNone("protected-paths"), MaxLines: in.number("max-fix-lines", 1), Dir: p.path(in.text("fix-dir")),
		},
	}
	s.policy.Workflow = p.workflow()
	if s.mode != modeTick && s.fixing.Dir == "" {
		in.fail("fix-dir", "mode %s needs it", s.mode)
	}
	for i := range s.policy.Fixers {
		fixer := &s.policy.Fixers[i]
		switch {
		case fixer.Method == loop.Run && s.fixing.Command == "":
			in.fail("fix-command", "the command fixer needs it")
		case fixer.Method == loop.Run && p.inImage():
			fixer.Unfit = outsideImage("`fix-command`")
		case fixer.Method == loop.Apply && s.fixing.Verify != "" && p.inImage():
			fixer.Unfit = outsideImage("`verify-command`")
		}
	}
	return s, in.err()
}

func (p *program) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

func (p *program) inImage() bool { return p.getenv("REVIEWLOOP_IN_IMAGE") == "true" }

func outsideImage(what string) string {
	return "Run `reviewloop tick` from a `run:` step, after the setup action: " + what + " cannot work in the action's image, which has no toolchain."
}

// maxKeptInput keeps a long input from crowding out the state. explain must then be given it as a flag.
const maxKeptInput = 8000

func (p *program) store(c *connection, s *settings) *store.Store {
	kept := s.given.shape()
	for name, value := range kept {
		if kept[name] = p.secrets.Redact(value); len(value) > maxKeptInput {
			delete(kept, name)
		}
	}
	return &store.Store{
		Comments: c.client, Inputs: kept, InArchive: s.inArtifact, Event: p.getenv("GITHUB_EVENT_NAME"), Ref: p.getenv("GITHUB_REF"),
		Archive: artifact.New(artifact.Config{Client: c.client, Workflow: p.workflow(), Getenv: p.getenv, Transport: p.Transport}),
	}
}

// assemble makes the runner. It does no I/O, so its errors are bad inputs that come before any write.
func (p *program) assemble(c *connection, s *settings) (*tick.Runner, *fix.Workshop, error) {
	config := s.fixing
	config.Remote, config.Logs, config.Secrets = c.remote(c.actorToken), c.client, p.secrets
	config.Environ, config.Progress = p.Environ, p.runner.Writer()
	workshop, err := fix.New(config)
	if err != nil {
		return nil, nil, badInput("bad input %v", err)
	}
	r := &tick.Runner{
		Policy: s.policy, GitHub: c.client, Store: p.store(c, s), Render: report.New(s.policy, p.secrets), Secrets: p.secrets,
		Workshop: workshop, Channels: map[string]tick.Channel{},
		Holder:   "run " + cmp.Or(p.getenv("GITHUB_RUN_ID"), "in a terminal"),
		OneToken: c.token == c.actorToken, DryRun: s.dryRun, Delivering: s.mode == modeComplete, Digest: s.digest,
	}
	for _, reviewer := range s.policy.Reviewers {
		if reviewer.Route != loop.ByChannel {
			continue
		}
		if r.Channels[reviewer.Name], err = p.channel(c, s, reviewer); err != nil {
			return nil, nil, badInput("bad input for reviewer %s: %v", reviewer.Name, err)
		}
	}
	return r, workshop, nil
}

func (p *program) channel(c *connection, s *settings, reviewer loop.Reviewer) (tick.Channel, error) {
	if agent, ok := strings.CutPrefix(reviewer.Name, oacpPrefix); ok {
		return oacp.New(oacp.Config{
			Dir: p.path(s.given["oacp-dir"]), Project: s.given["oacp-project"], Agent: s.given["oacp-agent"], Reviewer: agent,
			WorkDir: cmp.Or(p.Dir, "."), Getenv: p.getenv,
		})
	}
	channel, err := headless.New(headless.Config{
		Product: strings.TrimPrefix(reviewer.Name, headlessPrefix), Remote: c.remote(c.token),
		Environ: p.Environ, Secrets: p.secrets, Timeout: reviewer.Timeout, Progress: p.runner.Writer(),
	})
	if err == nil && p.inImage() {
		return confined{channel}, nil
	}
	return channel, err
}

// confined is a channel that needs a program which our image lacks.
type confined struct{ tick.Channel }

func (confined) Ready(context.Context) error {
	return &review.SetupError{Remedy: strings.TrimSuffix(outsideImage("a headless reviewer"), ".")}
}

// checkInputs says what a tick would refuse in these inputs.
func (p *program) checkInputs(given map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := inputNamed(name); !known {
			return fmt.Errorf("%s: there is no such input", name)
		}
	}
	s, err := p.read(collect(func(name string) string { return given[name] }))
	if err == nil {
		_, _, err = p.assemble(new(connection), s)
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "bad input "))
	}
	return nil
}

func (p *program) setupCommands() []*cli.Command {
	return setup.Commands(setup.Deps{
		Getenv: p.getenv, Dir: p.Dir, CheckInputs: p.checkInputs,
		Connect: func(ctx context.Context, repository, token string) (setup.GitHub, error) {
			p.tokens(nil)
			c, err := p.connect(ctx, token, token, repository, pullRef{})
			if err != nil {
				return nil, err
			}
			return c.client, nil
		},
	})
}
