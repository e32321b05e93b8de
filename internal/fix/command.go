package fix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reviewloop/internal/git"
	"reviewloop/internal/pr"
	"reviewloop/internal/proc"
	"reviewloop/internal/words"
)

const (
	// shownOutput is how many bytes of a command's output go to the log, and quotedOutput how many into a refusal.
	shownOutput  = 64 << 10
	quotedOutput = 300
)

var errOverdue = errors.New("fix-timeout has passed")

// runCommand has fix-command answer the task in a clone of its own.
func (b *bench) runCommand(ctx context.Context) (proposal, error) {
	if err := b.open(ctx); err != nil {
		return proposal{}, err
	}
	clone, err := b.workplace(ctx)
	if err != nil {
		return proposal{}, err
	}
	dir, err := b.TempDir("task")
	if err != nil {
		return proposal{}, err
	}
	if err := b.writeTask(ctx, dir); err != nil {
		return proposal{}, err
	}
	if err := b.shell(ctx, "fix-command", b.config.Command, clone, "REVIEWLOOP_FIX_DIR="+dir); err != nil {
		return proposal{}, err
	}
	made, err := b.readResult(dir)
	if refused, ok := errors.AsType[*refusal](err); ok {
		refused.key = "" // Whatever it names, this is the answer to this task.
	}
	if err != nil {
		return proposal{}, err
	}
	tree, err := b.edit(ctx, b.start, clone.Dir, git.Call{Args: []string{"add", "--all"}, Env: []string{"GIT_WORK_TREE=" + clone.Dir}})
	if err != nil {
		return proposal{}, refuse("the work tree that fix-command left cannot be read: %v", err)
	}
	return b.reconcile(ctx, made, tree)
}

// workplace gives a clone at the head, with the merge begun if the task is a conflict.
func (b *bench) workplace(ctx context.Context) (git.Repo, error) {
	if !b.merges() {
		return b.Clone(ctx, b.Task.Head)
	}
	// No agent is paid for a resolution that is sure to be refused.
	s, err := b.survey(ctx)
	if err == nil {
		err = b.checkConflictPaths(s)
	}
	if err != nil {
		return git.Repo{}, err
	}
	clone, err := b.Clone(ctx, b.Task.Head)
	if err != nil {
		return git.Repo{}, err
	}
	_, err = clone.Do(ctx, git.Call{Args: []string{"merge", "--no-commit", "--no-ff", string(b.Task.Base)}, Env: b.identity()})
	if git.Exited(err, 1) {
		err = nil
	}
	return clone, err
}

// verify runs verify-command on a fresh checkout, so that it judges exactly what would be pushed.
func (b *bench) verify(ctx context.Context, commit pr.SHA) error {
	if strings.TrimSpace(b.config.Verify) == "" {
		return nil
	}
	clone, err := b.Clone(ctx, commit)
	if err != nil {
		return err
	}
	return b.shell(ctx, "verify-command", b.config.Verify, clone)
}

// shell runs the command of an input until the task's deadline.
func (b *bench) shell(ctx context.Context, input, script string, clone git.Repo, env ...string) error {
	settings, err := b.gitSettings()
	if err != nil {
		return err
	}
	env = append(proc.Environ(b.config.Environ, b.config.Secrets), env...)
	env = append(env, "PWD="+clone.Dir, "GIT_CONFIG_GLOBAL="+settings, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0")
	limited, cancel := context.WithDeadlineCause(ctx, b.deadline, errOverdue)
	defer cancel()

	fmt.Fprintf(b.config.Progress, "Running %s for #%d at %s.\n", input, b.pull.Number, b.Task.Head.Short())
	out, err := proc.Run(limited, proc.Command{Args: proc.Shell(script), Dir: clone.Dir, Env: append(env, b.identity()...), Combined: true})
	said := strings.TrimSpace(b.config.Secrets.Redact(plain(string(out.Stdout))))
	if said != "" {
		fmt.Fprintln(b.config.Progress, ending(said, shownOutput))
		said = ": " + ending(words.OneLine(said), quotedOutput)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s was stopped: %w", input, context.Cause(ctx))
	case errors.Is(err, errOverdue):
		return refuse("%s did not end within fix-timeout", input)
	}
	return refuse("%s ended with %v%s", input, errors.Unwrap(err), said)
}

// gitSettings writes the file that stands in for the user's git configuration, which may hold credentials and hooks.
func (b *bench) gitSettings() (string, error) {
	dir, err := b.TempDir("settings")
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, "gitconfig")
	return name, os.WriteFile(name, []byte("[core]\n\thooksPath = "+os.DevNull+"\n"), 0o644)
}
