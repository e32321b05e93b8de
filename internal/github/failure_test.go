package github_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"reviewloop/internal/github"
	"reviewloop/internal/githubsim"
	"reviewloop/internal/pr"
)

// A use is a call of one method, with the permission that a write needs.
type use struct {
	writes string
	call   func(context.Context, *github.Client) error
}

// uses has every method that sends a request, by name.
func uses(p *pr.PullRequest) map[string]use {
	type (
		X = context.Context
		C = *github.Client
	)
	const pulls, contents = "pull-requests: write", "contents: write"
	n, comment, job := p.Number, p.Comments[0].ID, p.Checks[0]
	return map[string]use{
		"Actor":       {"", func(x X, c C) error { return errorOf(c.Actor(x)) }},
		"Observe":     {"", func(x X, c C) error { return errorOf(c.Observe(x, n)) }},
		"ObserveMany": {"", func(x X, c C) error { return errorOf(c.ObserveMany(x, []int{n, n})) }},
		"List":        {"", func(x X, c C) error { return errorOf(c.List(x)) }},
		"WithHead":    {"", func(x X, c C) error { return errorOf(c.WithHead(x, p.Head)) }},
		"ObserveHead": {"", func(x X, c C) error { _, _, err := c.ObserveHead(x, p.Head, p.Branch); return err }},
		"WithBranch":  {"", func(x X, c C) error { return errorOf(c.WithBranch(x, p.Branch)) }},
		"CanWrite":    {"", func(x X, c C) error { return errorOf(c.CanWrite(x, rita)) }},
		"Writers":     {"", func(x X, c C) error { return errorOf(c.Writers(x, []pr.Account{rita})) }},
		"Revisions":   {"", func(x X, c C) error { return errorOf(c.Revisions(x, []pr.NodeID{p.Comments[0].Node})) }},
		"Entries":     {"", func(x X, c C) error { return errorOf(c.Entries(x, p.Head, []string{"README.md"})) }},
		"FileAt":      {"", func(x X, c C) error { return errorOf(c.FileAt(x, "", "", "README.md", false)) }},
		"Checks":      {"", func(x X, c C) error { _, _, err := c.Checks(x, p.Head); return err }},
		"AllFiles":    {"", func(x X, c C) error { _, _, err := c.AllFiles(x, n); return err }},
		"Diff":        {"", func(x X, c C) error { return errorOf(c.Diff(x, pr.Range{From: p.BaseTip, To: p.Head})) }},
		"FirstStatus": {"", func(x X, c C) error { return errorOf(c.FirstStatus(x, p.Head)) }},
		"Readable":    {"", func(x X, c C) error { return errorOf(c.Readable(x, job)) }},
		"Sign": {contents, func(x X, c C) error {
			return errorOf(c.Sign(x, p, pr.Draft{Parent: p.Head, Message: "Nothing", Tree: p.HeadTree, Ref: "refs/reviewloop/fixes/1/a"}))
		}},
		"LastEndings":      {"", func(x X, c C) error { return errorOf(c.LastEndings(x, 1)) }},
		"Statuses":         {"", func(x X, c C) error { return errorOf(c.Statuses(x, p.Head)) }},
		"Endings":          {"", func(x X, c C) error { return errorOf(c.Endings(x, []int{n})) }},
		"SideCommits":      {"", func(x X, c C) error { return errorOf(c.SideCommits(x, p.Base, []pr.SHA{p.Head})) }},
		"Blobs":            {"", func(x X, c C) error { return errorOf(c.Blobs(x, []pr.Location{{Commit: p.Head, Path: "README.md"}})) }},
		"Insiders":         {"", func(x X, c C) error { return errorOf(c.Insiders(x, []pr.NodeID{p.ID})) }},
		"MergeBox":         {"", func(x X, c C) error { return errorOf(c.MergeBox(x, n)) }},
		"Editors":          {"", func(x X, c C) error { return errorOf(c.Editors(x, n)) }},
		"TeamMembers":      {"", func(x X, c C) error { return errorOf(c.TeamMembers(x, "acme/core")) }},
		"BaseHealth":       {"", func(x X, c C) error { return errorOf(c.BaseHealth(x, p)) }},
		"Neighbours":       {"", func(x X, c C) error { return errorOf(c.Neighbours(x, p)) }},
		"ClosingIssues":    {"", func(x X, c C) error { return errorOf(c.ClosingIssues(x, n)) }},
		"OwnIssues":        {"", func(x X, c C) error { return errorOf(c.OwnIssues(x)) }},
		"JobLog":           {"", func(x X, c C) error { return errorOf(c.JobLog(x, job)) }},
		"AskMergeability":  {"", func(x X, c C) error { return c.AskMergeability(x, n) }},
		"Descends":         {"", func(x X, c C) error { return errorOf(c.Descends(x, p.BaseTip, p.Head)) }},
		"Status":           {"", func(x X, c C) error { return errorOf(c.Status(x, p.Head)) }},
		"ReadRecord":       {"", func(x X, c C) error { return errorOf(c.ReadRecord(x, "locks/1")) }},
		"Records":          {"", func(x X, c C) error { return errorOf(c.Records(x, "locks/")) }},
		"MergeProgress":    {"", func(x X, c C) error { return errorOf(c.MergeProgress(x, n, "ticket")) }},
		"ArtifactsNamed":   {"", func(x X, c C) error { return errorOf(c.ArtifactsNamed(x, "name")) }},
		"ArtifactsOfRun":   {"", func(x X, c C) error { return errorOf(c.ArtifactsOfRun(x, job.Run)) }},
		"WorkflowRun":      {"", func(x X, c C) error { return errorOf(c.WorkflowRun(x, job.Run)) }},
		"DownloadArtifact": {"", func(x X, c C) error { return errorOf(c.DownloadArtifact(x, 1, 100)) }},
		"Comment":          {pulls, func(x X, c C) error { return errorOf(c.Comment(x, n, "Text.")) }},
		"CommentAsActor":   {pulls, func(x X, c C) error { return errorOf(c.CommentAsActor(x, n, "Text.")) }},
		"EditComment":      {pulls, func(x X, c C) error { return c.EditComment(x, comment, "Text.") }},
		"React":            {pulls, func(x X, c C) error { return c.React(x, comment, pr.Eyes) }},
		"Reply":            {pulls, func(x X, c C) error { return c.Reply(x, n, p.Threads[0].Comments[0].ID, "Text.") }},
		"RequestReview":    {pulls, func(x X, c C) error { return c.RequestReview(x, p, pr.Reviewer{Account: rita}) }},
		"ReplyAll": {pulls, func(x X, c C) error {
			return errorOf(c.ReplyAll(x, slices.Repeat([]pr.Reply{{Thread: p.Threads[0].ID, Body: "Text."}}, 2)))
		}},
		"ResolveThreads": {contents, func(x X, c C) error { return c.ResolveThreads(x, []pr.NodeID{p.Threads[0].ID}) }},
		"SetStatus":      {"statuses: write", func(x X, c C) error { return c.SetStatus(x, p.Head, pr.StatusPending, "Text.", "") }},
		"RerunFailed":    {"actions: write", func(x X, c C) error { return c.RerunFailed(x, job.Run) }},
		"Dispatch":       {"actions: write", func(x X, c C) error { return c.Dispatch(x, "wake.yml", "main", nil) }},
		"AddLabel":       {pulls, func(x X, c C) error { return c.AddLabel(x, n, "stuck") }},
		"RemoveLabel":    {pulls, func(x X, c C) error { return c.RemoveLabel(x, n, "stuck") }},
		"CreateIssue":    {"issues: write", func(x X, c C) error { return errorOf(c.CreateIssue(x, "Title", "Text.")) }},
		"EditIssue":      {"issues: write", func(x X, c C) error { return c.EditIssue(x, n, "Text.") }},
		"SwapRecord":     {contents, func(x X, c C) error { return errorOf(c.SwapRecord(x, p, "locks/1", "", "Text.")) }},
		"DeleteRecord":   {contents, func(x X, c C) error { return c.DeleteRecord(x, p, "locks/1", p.Head) }},
		"TryPush":        {contents, func(x X, c C) error { return c.TryPush(x, p) }},
		"MoveBranch":     {contents, func(x X, c C) error { return c.MoveBranch(x, p, p.Head, p.BaseTip) }},
		"DeleteRef":      {contents, func(x X, c C) error { return c.DeleteRef(x, p, "refs/heads/scratch", p.Head) }},
		"UpdateBranch":   {contents, func(x X, c C) error { return c.UpdateBranch(x, p) }},
		"Dequeue":        {contents, func(x X, c C) error { return c.Dequeue(x, p) }},
		"Merge": {contents, func(x X, c C) error {
			return errorOf(c.Merge(x, pr.MergeOrder{Pull: p.ID, Number: n, Head: p.Head, Queue: true}))
		}},
	}
}

func TestUsesHasEveryMethod(t *testing.T) {
	w, _, c := setUp(t)
	all := uses(observe(t, c, crowd(w, 1, 1, 1)))
	notOfATick := []string{"Usage", "Pause", "Inspect", "WorkflowFiles", "WorkflowState", "SecretNames", "Attendance", "ProbeLease", "CommitAt", "HeldRunActors", "WaitTimer"}
	for method := range reflect.TypeOf(c).Methods() {
		if _, ok := all[method.Name]; !ok && !slices.Contains(notOfATick, method.Name) {
			t.Errorf("uses lacks %s", method.Name)
		}
	}
}

func TestEveryMethodTakesABadReplyForAnOutageAndWritesOnce(t *testing.T) {
	w, _, c := setUp(t)
	all := uses(observe(t, c, crowd(w, 1, 1, 1)))
	for _, reply := range []githubsim.Reply{
		{Drop: true}, githubsim.Failure(http.StatusInternalServerError, "Server Error"), githubsim.Failure(http.StatusTooManyRequests, "Slow down"),
		{Status: http.StatusForbidden, Body: []byte("<html>A proxy</html>")},
		okReply(""), okReply("{}"), okReply("null"), okReply("[7]"), okReply(`{"data":{}}`), okReply(`{"data":{"reposi`), okReply("<html>Sign in</html>"),
	} {
		always(w, reply)
		for name, use := range all {
			w.ClearLogs()
			err := use.call(t.Context(), connect(t, w, w))
			if _, plain := err.(*pr.Failure); !plain || pr.KindOf(err) != pr.Unavailable || len(w.Writes()) > 1 { //nolint:errorlint // The error itself must be the Failure.
				t.Errorf("%s after %d %q: %#v and %d writes", name, reply.Status, reply.Body, err, len(w.Writes()))
			}
		}
	}
}

func TestA404ThatIsNotGitHubsIsNeverAnAbsence(t *testing.T) {
	w, p, c := setUp(t)
	always(w, githubsim.Reply{Status: http.StatusNotFound, Body: []byte("<html>A proxy</html>")})
	fails(t, errorOf(c.ReadRecord(t.Context(), "locks/1")), pr.Unavailable)
	fails(t, errorOf(c.CanWrite(t.Context(), rita)), pr.Unavailable)
	// A wrong address must stop the first tick, and not pass for an outage that never ends.
	fails(t, errorOf(c.Observe(t.Context(), p.Number())), pr.UnknownRepository)
}

func TestEveryWriteNamesItsPermissionAndToken(t *testing.T) {
	w, _, c := setUp(t)
	asActor := []string{"CommentAsActor", "RequestReview", "MoveBranch", "Sign", "TryPush", "DeleteRef", "UpdateBranch", "Merge", "Dequeue"}
	for name, use := range uses(observe(t, c, crowd(w, 1, 1, 1))) {
		if use.writes != "" {
			t.Run(name, func(t *testing.T) {
				f := fails(t, use.call(t.Context(), connect(t, w, w, "all")), pr.Forbidden)
				token := map[bool]string{false: "github-token", true: "actor-token"}[slices.Contains(asActor, name)]
				same(t, "failure", []string{f.Permission, f.Token}, []string{use.writes, token})
			})
		}
	}
}

func TestRateLimitsSayWhenTheyEnd(t *testing.T) {
	w, p, _ := setUp(t)
	now := w.Now()
	spent := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Limit": {"1000"}, "X-Ratelimit-Reset": {fmt.Sprint(now.Add(time.Hour).Unix())}}
	for _, c := range []struct {
		status int
		header http.Header
		body   string
		wait   time.Duration
	}{
		{429, http.Header{"Retry-After": {"90"}}, `{"message":"Too many requests"}`, 90 * time.Second},
		{503, http.Header{"Retry-After": {now.Add(5 * time.Minute).Format(http.TimeFormat)}}, "", 5 * time.Minute},
		{403, nil, `{"message":"You have exceeded a secondary rate limit."}`, time.Minute},
		{403, spent, `{"message":"API rate limit exceeded"}`, time.Hour},
		{422, nil, `{"message":"Validation Failed","errors":[{"message":"was submitted too quickly"}]}`, time.Minute},
		{200, spent, `{"errors":[{"type":"RATE_LIMITED","message":"Spent."}]}`, time.Hour},
		{200, nil, `{"errors":[{"type":"FORBIDDEN","message":"No."},{"type":"RATE_LIMIT","message":"Spent."}]}`, time.Minute},
	} {
		always(w, githubsim.Reply{Status: c.status, Header: c.header.Clone(), Body: []byte(c.body)})
		same(t, c.body, fails(t, errorOf(connect(t, w, w).Observe(t.Context(), p.Number())), pr.Unavailable).RetryAt, now.Add(c.wait))
	}
}

func TestHeadroomIsTheSmallestShareLeft(t *testing.T) {
	w, p, c := setUp(t)
	same(t, "at first", c.Usage(), pr.Usage{Headroom: 1})
	w.Spend(githubsim.Actions, "core", 3749)
	succeeds(t, c.AskMergeability(t.Context(), p.Number()))
	observe(t, c, p)
	same(t, "headroom", c.Usage().Headroom, 0.25)
}

const ownToken, actorToken = "opaque.token-of-the-workflow", "opaque.token-of-the-actor"

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func clientOf(t *testing.T, server *httptest.Server) *github.Client {
	return must(github.New(github.Config{APIURL: server.URL, Repository: "acme/widgets", Token: ownToken, ActorToken: actorToken, Transport: server.Client().Transport}))(t)
}

func TestARejectedTokenIsNamedAndNeverShown(t *testing.T) {
	for status, kind := range map[int]pr.FailureKind{http.StatusUnauthorized: pr.Unauthorized, http.StatusOK: pr.Unavailable} {
		c := clientOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"message":"Bad:\n%[1]s","errors":[{"message":"%[1]s"}]}`, strings.Repeat(r.Header.Get("Authorization"), 100))
		}))
		for name, err := range map[string]error{"github-token": errorOf(c.List(t.Context())), "actor-token": errorOf(c.Actor(t.Context()))} {
			if f := fails(t, err, kind); f.Token != name || strings.Contains(f.Reason, "opaque") || strings.Contains(f.Reason, "\n") || len(f.Reason) > 600 {
				t.Errorf("for %s: %#v", name, f)
			}
		}
	}
}

func TestNetHTTPRepeatsAQueryButNoWriteOnAReusedConnection(t *testing.T) {
	w, _, c := setUp(t)
	for name, use := range uses(observe(t, c, crowd(w, 1, 1, 1))) {
		if use.writes == "" && name != "List" {
			continue
		}
		var arrived atomic.Int32
		c := clientOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				fmt.Fprint(w, `{"number":1}`)
				return
			}
			arrived.Add(1)
			_, _ = io.Copy(io.Discard, r.Body)
			panic(http.ErrAbortHandler)
		}))
		succeeds(t, c.AskMergeability(t.Context(), 1))
		fails(t, use.call(t.Context(), c), pr.Unavailable)
		same(t, name, arrived.Load(), map[bool]int32{true: 2, false: 1}[use.writes == ""])
	}
}

func TestTheTokenStaysWithItsHost(t *testing.T) {
	var reached, authorized atomic.Int32
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		reached.Add(1)
		authorized.Add(int32(len(r.Header.Values("Authorization"))))
		fmt.Fprint(w, "the log")
	})
	for _, status := range []int{http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect} {
		c := clientOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL+"/log?sig=private", status)
		}))
		fails(t, c.AskMergeability(t.Context(), 1), pr.Unavailable)
		fails(t, errorOf(c.List(t.Context())), pr.Unavailable)
		fails(t, errorOf(c.Comment(t.Context(), 1, "Text.")), pr.Unavailable)
		log, _ := c.JobLog(t.Context(), pr.Check{ID: 1, Run: 1})
		same(t, "log", log, map[int]string{http.StatusFound: "the log"}[status])
	}
	same(t, "requests and tokens at the other host", []int32{reached.Load(), authorized.Load()}, []int32{1, 0})
}

func TestAFailedDownloadDoesNotShowItsSignedAddress(t *testing.T) {
	storage := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	c := clientOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, storage.URL+"/log?sig=private", http.StatusFound)
	}))
	if f := fails(t, errorOf(c.JobLog(t.Context(), pr.Check{ID: 1, Run: 1})), pr.Unavailable); strings.Contains(f.Reason, "private") {
		t.Error(f.Reason)
	}
}

func TestARenamedRepositoryIsFollowedButAWriteNeverBecomesARead(t *testing.T) {
	c := clientOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/renamed" {
			http.Redirect(w, r, "/renamed", http.StatusMovedPermanently)
			return
		}
		fmt.Fprint(w, `{"id":1,"permission":"write"}`)
	}))
	same(t, "read", must(c.CanWrite(t.Context(), rita))(t), true)
	fails(t, c.EditComment(t.Context(), 1, "Text."), pr.Unavailable)
}

func TestEveryRequestHasADeadline(t *testing.T) {
	w, _, c := setUp(t)
	for name, use := range uses(observe(t, c, crowd(w, 1, 1, 1))) {
		err := use.call(t.Context(), connect(t, w, roundTripper(func(r *http.Request) (*http.Response, error) {
			if deadline, ok := r.Context().Deadline(); !ok || time.Until(deadline) > time.Minute {
				t.Errorf("%s has no near deadline", name)
			}
			return nil, context.DeadlineExceeded
		})))
		fails(t, err, pr.Unavailable)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnEndlessReplyIsCutOff(t *testing.T) {
	c := connect(t, githubsim.New(), roundTripper(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(endless{})}, nil
	}))
	fails(t, errorOf(c.Observe(t.Context(), 1)), pr.TooLarge)
}

func TestNewRejectsABadConfiguration(t *testing.T) {
	for _, c := range []struct {
		config github.Config
		kind   pr.FailureKind
	}{
		{github.Config{Repository: "widgets", Token: ownToken}, pr.UnknownRepository},
		{github.Config{Repository: "acme/..", Token: ownToken}, pr.UnknownRepository},
		{github.Config{Repository: "acme/widgets/pulls", Token: ownToken}, pr.UnknownRepository},
		{github.Config{Repository: "acme/widgets", Token: ownToken, APIURL: "localhost"}, pr.UnknownRepository},
		{github.Config{Repository: "acme/widgets", Token: ownToken, GraphQLURL: "http://x:" + ownToken + "@localhost"}, pr.UnknownRepository},
		{github.Config{Repository: "acme/widgets"}, pr.Unauthorized},
		{github.Config{Repository: "acme/widgets", Token: ownToken, ActorToken: ownToken + "\n" + ownToken}, pr.Unauthorized},
	} {
		if f := fails(t, errorOf(github.New(c.config)), c.kind); strings.Contains(f.Reason, ownToken) {
			t.Error(f.Reason)
		}
	}
}
