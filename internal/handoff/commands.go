// Package handoff is the review loop on a person's own machine, with no pull
// request: commands that keep a review, its fixes and its re-reviews in a packet.
package handoff

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"
)

const runCommand = "run"

// retired are the commands of the protocol's first version.
const retired = "open pair prompts bind next wait complete append-eof append board summary finish report status gate resolve disarm blind-submit h1-probe"

// Commands gives the packet commands, and hidden ones for the retired names.
// Each prints one JSON object. A failure is a [cli.ExitCoder] with no message:
// 2 for a result that is not ok, 1 for a command that was refused.
func Commands() []*cli.Command {
	return system{environ: os.Environ, now: time.Now, beforeWrite: func() {}}.commands()
}

func (s system) commands() []*cli.Command {
	commands := []*cli.Command{
		s.command(runCommand, "Have a coding agent review the work tree", run, runFlags()...),
		s.command("fix-completion", "Record what was done about a packet's findings", fixCompletion,
			append(textFlags("body", "the Fix Completion"), packetFlag())...),
		s.command("close", "Accept a parked packet's concerns and archive it", closePacket,
			packetFlag(), flag("reason", "must be accept-concerns")),
		s.command("evidence", "Give the work tree's identity, to compare with a verdict's", attest, baseFlag(), pathsFlag()),
		s.command("consult", "Ask a coding agent for advice, with no packet or verdict", consult,
			append(textFlags("question", "the question"), flag("peer", "the `AGENT`: codex, claude or grok", "reviewer"))...),
		s.command("sessions", "List the reviewers' sessions, with commands to resume them", listSessions,
			flag("product", "only this `AGENT`")),
		{Name: "packet", Usage: "Keep a classic packet, which people and agents write by hand", Commands: s.classicCommands(), Action: unknownSubcommand},
	}
	for _, c := range commands {
		c.Category = "Local reviews"
	}
	for name := range strings.FieldsSeq(retired) {
		commands = append(commands, &cli.Command{Name: name, Hidden: true, SkipFlagParsing: true, Action: func(_ context.Context, cmd *cli.Command) error {
			return refuse(cmd, fmt.Errorf("the dual-window command %q was removed in auto-loop v2; use reviewloop run | fix-completion | close | consult", name))
		}})
	}
	return commands
}

func unknownSubcommand(_ context.Context, cmd *cli.Command) error {
	if !cmd.Args().Present() {
		return cli.ShowSubcommandHelp(cmd)
	}
	return refuse(cmd, fmt.Errorf("`packet` takes start, append or check, not %q", cmd.Args().First()))
}

func runFlags() []cli.Flag {
	return []cli.Flag{
		flag("reviewer", "the `AGENT`: codex (the default), claude or grok", "product-reviewer"),
		baseFlag(), pathsFlag(), packetFlag(), scopeFlag(), promptFlag(), deepFlag(),
		flag("rounds", "allow `N` reviews in all (3 by default), or +N more"),
		flag("completion", "`MODE` pass (the default) has concerns fixed, review parks them for a decision"),
		flag("goal", "`TEXT` that says what the change is for"),
		flag("fix-command", "a shell `COMMAND` that fixes the findings, so that the loop needs no person"),
		&cli.DurationFlag{Name: "fix-timeout", Usage: "how long the fix command may take each time", Value: time.Hour},
		&cli.BoolFlag{Name: "continue", Aliases: []string{"cont"}, Usage: "go on with --packet, or the branch's newest"},
		&cli.BoolFlag{Name: "intake", Usage: "start from a Review Intake, because you did not write the change"},
	}
}

func (s system) classicCommands() []*cli.Command {
	return []*cli.Command{
		s.command("start", "Start a classic packet, or find the one to continue", startClassic, append(
			append(textFlags("body", "the first stage"), textFlags("feedback", "the feedback to validate")...),
			flag("reason", "`WHY` it is classic: intake (the default), feedback_validation or manual_continuation"),
			&cli.BoolFlag{Name: "implementer", Usage: "you wrote the change, so the first stage may be a Review Handoff"},
			baseFlag(), pathsFlag(), scopeFlag(), promptFlag(), deepFlag())...),
		s.command("append", "Append the next stage to a classic packet", appendClassic,
			append(textFlags("body", "the stage"), packetFlag(), promptFlag())...),
		s.command("check", "Say whether a packet of either kind is sound", checkPacket, packetFlag()),
	}
}

func flag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases, Config: cli.StringConfig{TrimSpace: true}}
}

func textFlags(name, what string) []cli.Flag {
	return []cli.Flag{flag(name+"-file", "the `FILE` that holds "+what+", or - for standard input"), flag(name, what+" as `TEXT`")}
}

func packetFlag() cli.Flag { return flag("packet", "the packet's `PATH` or ID", "packet-path") }
func baseFlag() cli.Flag   { return flag("base", "the `REVISION` to compare with (HEAD by default)") }
func pathsFlag() cli.Flag {
	return flag("paths", "only these `PATHSPECS`, with commas between them", "path")
}
func scopeFlag() cli.Flag { return flag("scope", "a short `NAME` for a new packet", "scope-slug") }
func promptFlag() cli.Flag {
	return flag("prompt-id", "the `ID` of the source prompt to record, or none")
}
func deepFlag() cli.Flag {
	return &cli.BoolFlag{Name: "deep", Usage: "also review the design: assumptions, domain, coupling and sources"}
}

func (s system) command(name, usage string, action func(*workspace) error, flags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage,
		Flags:        append(flags, &cli.StringFlag{Name: "repo", Aliases: []string{"repo-root", "cwd"}, Value: ".", Usage: "any `DIRECTORY` of the work tree"}),
		OnUsageError: func(_ context.Context, cmd *cli.Command, err error, _ bool) error { return refuse(cmd, err) },
		Action: func(ctx context.Context, cmd *cli.Command) error {
			// An agent has a session of its own, so only we can pass an interrupt on to it.
			ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			w, err := s.enter(ctx, cmd)
			if err == nil {
				err = action(w)
			}
			return report(w, cmd, err)
		},
	}
}

// report prints what an action has not, and gives the exit status.
func report(w *workspace, cmd *cli.Command, err error) error {
	h, halted := errors.AsType[*halt](err)
	_, printed := err.(cli.ExitCoder) //nolint:errorlint // A wrapped one would be another program's exit status.
	_, unprintable := errors.AsType[*printError](err)
	switch {
	case err == nil || printed || unprintable:
		return err
	case halted && cmd.Name == runCommand:
		return w.print(h)
	}
	return refuse(cmd, err)
}

func refuse(cmd *cli.Command, err error) error {
	h, ok := errors.AsType[*halt](err)
	if !ok {
		h = &halt{Cause: err.Error()}
	}
	if encode(cmd.Root().Writer, h) != nil {
		return err
	}
	return cli.Exit("", 1)
}
