package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	rest "github.com/google/go-github/v62/github"

	"reviewloop/internal/pr"
	"reviewloop/internal/words"
)

// SetStatus writes our own commit status. The description is cut to what GitHub takes.
func (c *Client) SetStatus(ctx context.Context, sha pr.SHA, state pr.StatusState, description, targetURL string) error {
	status := &rest.RepoStatus{Context: new(pr.StatusContext), State: new(string(state)), Description: new(statusDescription(description))}
	if targetURL != "" {
		status.TargetURL = &targetURL
	}
	call := c.self.writes("statuses: write")
	_, err := obtain(ctx, c, call, "the new status", hasID, func(ctx context.Context) (*rest.RepoStatus, *rest.Response, error) {
		return call.rest.Repositories.CreateStatus(ctx, c.owner, c.name, string(sha), status)
	})
	return call.hidden(err)
}

// statusDescription fits text to GitHub's rule: 140 characters, none of which takes four bytes.
func statusDescription(text string) string {
	const limit = 140
	runes := []rune(strings.Map(func(r rune) rune {
		if r > 0xFFFF {
			return -1
		}
		return r
	}, text))
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	return string(runes)
}

// RerunFailed starts the failed jobs of a workflow run again.
func (c *Client) RerunFailed(ctx context.Context, run int64) error {
	call := c.self.writes("actions: write")
	err := c.start(ctx, call, http.StatusCreated, func(ctx context.Context) error {
		_, err := call.rest.Actions.RerunFailedJobsByID(ctx, c.owner, c.name, run)
		return err
	})
	// GitHub also answers 403 for a run that is still going or too old.
	if err != nil && !words.Mentions(err.Error(), "not accessible", "permission", "rights") {
		return call.recast(err, pr.Forbidden, pr.Refused)
	}
	return err
}

// logCut begins a log of which only the end was kept.
const logCut = "[earlier lines left out]\n"

// JobLog gives the last [MaxLog] bytes of a job's log. A check that is not a job of GitHub Actions has none.
func (c *Client) JobLog(ctx context.Context, check pr.Check) (string, error) {
	if check.IsStatus || check.Run == 0 {
		return "", nil
	}
	call := c.self.reads(readActions)
	var end tail
	err := c.download(ctx, call, func(ctx context.Context) (*url.URL, *rest.Response, error) {
		return call.rest.Actions.GetWorkflowJobLogs(ctx, c.owner, c.name, check.ID, 0)
	}, func(log io.Reader) error {
		_, err := io.Copy(&end, log)
		return err
	})
	if err != nil {
		return "", err
	}
	return end.text(), nil
}

// A tail keeps the end of what is written to it.
type tail struct {
	kept    []byte
	written int
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.written += len(p)
	if len(t.kept) > 2*MaxLog {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-MaxLog:]...)
	}
	return len(p), nil
}

func (t *tail) text() string {
	if t.written <= MaxLog {
		return strings.ToValidUTF8(strings.TrimPrefix(string(t.kept), "\uFEFF"), "?")
	}
	end := t.kept[len(t.kept)-MaxLog+len(logCut):]
	// Half a line could hold half a secret, which nobody would recognise.
	if _, lines, _ := bytes.Cut(end, []byte("\n")); len(lines) > 0 {
		end = lines
	}
	return logCut + strings.ToValidUTF8(string(end), "?")
}
