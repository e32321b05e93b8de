package fix

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
)

// The limits on what a task quotes.
const (
	// MaxLogBytes bounds the excerpt of one check's log, and MaxTextBytes a finding, a remark or an issue.
	MaxLogBytes  = 32 << 10
	MaxTextBytes = 16 << 10
	// MaxSectionBytes is shared by all the logs, and likewise by all the findings, their remarks, and the issues.
	MaxSectionBytes = 128 << 10
	// MaxRemarks is how many of the newest remarks on a finding are quoted.
	MaxRemarks = 6

	minBytesEach = 512
	maxNameBytes = 300
	maxTaskBytes = 8 << 20
)

// Task is task.json, version 1. Its lists are never null.
type Task struct {
	Version     int           `json:"version"`
	Key         string        `json:"key"`
	PR          int           `json:"pr"`
	Title       string        `json:"title"`
	Head        pr.SHA        `json:"head"`
	Base        pr.SHA        `json:"base"`
	Cause       state.Cause   `json:"cause"`
	Findings    []taskFinding `json:"findings"`
	Checks      []taskCheck   `json:"checks"`
	Conflicts   []string      `json:"conflicts"`
	Issues      []taskIssue   `json:"issues"`
	LastFailure string        `json:"last_failure,omitempty"`
}

type taskFinding struct {
	ID       string          `json:"id"`
	Severity review.Severity `json:"severity"`
	Path     string          `json:"path"`
	Line     int             `json:"line"`
	Body     string          `json:"body"`
	URL      string          `json:"url"`
	Reviewer string          `json:"reviewer"`
	History  []taskRemark    `json:"history,omitempty"`
}

type taskRemark struct {
	By   string `json:"by"`
	Body string `json:"body"`
}

type taskCheck struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	Log  string `json:"log"`
}

type taskIssue struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Body   string `json:"body"`
}

// WriteTask writes prompt.md and task.json into fix-dir, and removes the
// answer to another task if one lies there. It writes nothing to GitHub.
// An error from GitHub is a [pr.Failure].
func (f *Fixer) WriteTask(ctx context.Context, p *pr.PullRequest, brief loop.Brief) error {
	if f.config.Dir == "" {
		return errNoDir
	}
	a := &attempt{Fixer: f, pull: p, Brief: brief}
	defer a.close()
	if err := a.findConflicts(ctx); err != nil {
		return err
	}
	if err := prepareDir(f.config.Dir, brief.Task.Key); err != nil {
		return fmt.Errorf("fix-dir: %w", err)
	}
	return a.writeTask(ctx, f.config.Dir)
}

func prepareDir(dir, key string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(dir, 0o755); err != nil || os.Geteuid() != 0 {
			return err
		}
		// A container action runs as root, and the agent's step as the runner's user.
		return os.Chmod(dir, 0o777)
	}
	if taskKeyIn(dir) == key {
		return nil
	}
	for _, name := range []string{resultFile, patchFile} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// taskKeyIn returns the key in a directory's task.json, or nothing if that cannot be read.
func taskKeyIn(dir string) string {
	var t Task
	if data, err := readFile(dir, taskFile, maxTaskBytes); err != nil || json.Unmarshal(data, &t) != nil {
		return ""
	}
	return t.Key
}

// Describe returns what [Fixer.WriteTask] would put in task.json. It writes nothing.
func (f *Fixer) Describe(ctx context.Context, p *pr.PullRequest, brief loop.Brief) (Task, error) {
	a := &attempt{Fixer: f, pull: p, Brief: brief}
	defer a.close()
	if err := a.findConflicts(ctx); err != nil {
		return Task{}, err
	}
	return a.task(ctx)
}

func (a *attempt) findConflicts(ctx context.Context) error {
	if !a.isMerge() {
		return nil
	} else if err := a.open(ctx); err != nil {
		return fmt.Errorf("list the conflicts: %w", err)
	}
	return nil
}

func (a *attempt) task(ctx context.Context) (Task, error) {
	issues, err := a.issues(ctx)
	if err != nil {
		return Task{}, err
	}
	return Task{
		Version: 1, Key: a.Task.Key, PR: a.pull.Number, Title: a.excerpt(a.pull.Title, maxNameBytes),
		Head: a.Task.Head, Base: a.Task.Base, Cause: a.Task.Cause,
		Findings: a.findings(), Checks: a.checks(ctx), Conflicts: append([]string{}, a.conflicts...), Issues: issues,
		LastFailure: a.excerpt(a.LastFailure, MaxTextBytes),
	}, nil
}

func (a *attempt) writeTask(ctx context.Context, dir string) error {
	t, err := a.task(ctx)
	if err != nil {
		return err
	}
	prompt, err := a.prompt(t)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(t); err != nil {
		return err
	}
	// The task comes last, so that a workflow can take it as the sign that both are there.
	if err := renameio.WriteFile(filepath.Join(dir, promptFile), prompt, 0o644); err != nil {
		return fmt.Errorf("write %s: %w", promptFile, err)
	}
	if err := renameio.WriteFile(filepath.Join(dir, taskFile), encoded.Bytes(), 0o644); err != nil {
		return fmt.Errorf("write %s: %w", taskFile, err)
	}
	return nil
}

// bytesEach returns how many bytes each of n texts may have, so that together they fit in one section.
func bytesEach(limit, n int) int { return max(minBytesEach, min(limit, MaxSectionBytes/max(1, n))) }

func (a *attempt) findings() []taskFinding {
	remarks := 0
	for _, f := range a.Findings {
		remarks += len(quotedRemarks(f))
	}
	all := []taskFinding{}
	for _, f := range a.Findings {
		one := taskFinding{
			ID: f.ID, Severity: f.Severity, Path: f.Path, Line: f.Line, URL: f.URL, Reviewer: f.Reviewer,
			Body: a.excerpt(f.Body, bytesEach(MaxTextBytes, len(a.Findings))),
		}
		for _, remark := range quotedRemarks(f) {
			one.History = append(one.History, taskRemark{remark.By, a.excerpt(strings.TrimSpace(remark.Text), bytesEach(MaxTextBytes, remarks))})
		}
		all = append(all, one)
	}
	return all
}

// quotedRemarks returns the newest remarks on a finding, and the older ones that are findings too.
func quotedRemarks(f *verdict.Finding) []verdict.Remark {
	newest := max(0, len(f.History)-MaxRemarks)
	older := slices.DeleteFunc(slices.Clone(f.History[:newest]), func(remark verdict.Remark) bool { return !remark.IsFinding })
	return append(older, f.History[newest:]...)
}

// checks returns the failed checks with their logs. A log that cannot be read is no error: the fixer can still run the tests.
func (a *attempt) checks(ctx context.Context) []taskCheck {
	all := []taskCheck{}
	for _, check := range a.Checks {
		log, err := a.config.GitHub.JobLog(ctx, check)
		// Only a job of GitHub Actions has a whole log. Another check's annotations go with what it reports.
		if check.Run == 0 || strings.TrimSpace(log) == "" {
			log = strings.TrimSpace(strings.Join([]string{check.Title, check.Summary, check.Text, log}, "\n"))
		}
		if err != nil {
			log = fmt.Sprintf("(The log could not be read: %v)\n%s", err, log)
		}
		log = failingPart(a.config.Secrets.Redact(stripTimestamps(stripControl(log))), bytesEach(MaxLogBytes, len(a.Checks)))
		all = append(all, taskCheck{a.excerpt(check.Name, maxNameBytes), a.excerpt(check.URL, MaxTextBytes), log})
	}
	return all
}
