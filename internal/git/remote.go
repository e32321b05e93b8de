package git

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/secret"
)

// Remote is a repository on GitHub. The heads of its forks' pull requests can be fetched from it too.
type Remote struct {
	URL   string // Without credentials.
	Token string
}

// String leaves the token out.
func (r Remote) String() string { return r.URL }

// recentHistory is the depth at which most branches meet their base.
const recentHistory = 100

// Fetch gets these commits without their history, unless they are here already.
// A failure to reach the remote is a [pr.Failure].
func (s *Scratch) Fetch(ctx context.Context, commits ...pr.SHA) error {
	missing := slices.DeleteFunc(slices.Clone(commits), func(commit pr.SHA) bool {
		_, err := s.Run(ctx, "cat-file", "-e", "--end-of-options", string(commit)+"^{commit}")
		return err == nil && commit.Full()
	})
	if len(missing) == 0 {
		return nil
	}
	return s.fetch(ctx, 1, missing...)
}

// FetchHistory gets two commits with enough history for git to find their true merge base.
// A failure to reach the remote is a [pr.Failure].
func (s *Scratch) FetchHistory(ctx context.Context, head, base pr.SHA) error {
	for _, depth := range []int{recentHistory, math.MaxInt32} {
		if s.meet(ctx, head, base) {
			break
		}
		if err := s.fetch(ctx, depth, head, base); err != nil {
			return err
		}
	}
	return nil
}

// meet reports whether more history could not change the merge base: there is
// just one, and neither side's own commits run into the end of what was fetched.
func (s *Scratch) meet(ctx context.Context, head, base pr.SHA) bool {
	if !head.Full() || !base.Full() {
		return false
	}
	bases, err := s.Run(ctx, "merge-base", "--all", string(head), string(base))
	if err != nil || strings.Contains(bases, "\n") {
		return false
	}
	ends, err := s.Run(ctx, "rev-list", "--max-parents=0", string(head+"..."+base))
	return err == nil && ends == ""
}

func (s *Scratch) fetch(ctx context.Context, depth int, commits ...pr.SHA) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--depth=" + strconv.Itoa(depth), "--", s.remote.URL}
	for _, commit := range commits {
		if !commit.Full() {
			return fmt.Errorf("fetch %q: not the full name of a commit", commit)
		}
		// With a ref for it, the next fetch tells the server that we have this commit.
		args = append(args, fmt.Sprintf("%s:refs/fetched/%[1]s", commit))
	}
	_, err := s.call(ctx, args...)
	if failed, ok := errors.AsType[*Error](err); ok {
		return fetchFailure(failed.Stderr)
	}
	return err
}

// Publish creates ref on the remote, without force, and deletes the other refs
// in its folder, which must lie under refs/reviewloop/. Repeating it changes
// nothing. A failure to reach the remote, or its refusal, is a [pr.Failure].
func (s *Scratch) Publish(ctx context.Context, ref string, commit pr.SHA) error {
	folder := path.Dir(ref)
	if !strings.HasPrefix(folder, "refs/reviewloop/") || !commit.Full() {
		return fmt.Errorf("publish %q as %q: want a commit, and a ref in a folder under refs/reviewloop/", commit, ref)
	}
	if _, err := s.Run(ctx, "update-ref", ref, string(commit)); err != nil {
		return err
	}
	// Left here, the ref would be pushed again beside the next one.
	defer func() { _, _ = s.Run(context.WithoutCancel(ctx), "update-ref", "-d", ref) }()

	report, err := s.call(ctx, "push", "--porcelain", "--prune", "--", s.remote.URL, folder+"/*:"+folder+"/*")
	if failed, ok := errors.AsType[*Error](err); ok {
		return pushFailure(ref, report, failed.Stderr)
	}
	return err
}

// call runs a command that talks to the remote. The token is in the environment of that one command.
func (s *Scratch) call(ctx context.Context, args ...string) (string, error) {
	call := Call{Args: args, settings: []setting{
		{"http.followRedirects", "false"}, // After a redirect, git would send the header to the new host.
		{"http.lowSpeedLimit", "1"},
		{"http.lowSpeedTime", "60"},
	}}
	if s.remote.Token != "" {
		login := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + s.remote.Token))
		// The header is for this address alone, whatever a setting such as insteadOf makes of it.
		call.settings = append(call.settings, setting{"http." + s.remote.URL + ".extraHeader", "Authorization: Basic " + login})
	}
	out, err := s.Do(ctx, call)
	secrets := secret.New(s.remote.Token)
	if failed, ok := errors.AsType[*Error](err); ok {
		failed.Stderr = secrets.Redact(failed.Stderr)
	} else if err != nil && ctx.Err() != nil {
		err = &pr.Failure{Kind: pr.Unavailable, Reason: fmt.Sprintf("git %s did not finish: %v", args[0], context.Cause(ctx))}
	}
	return secrets.Redact(string(out)), err
}
