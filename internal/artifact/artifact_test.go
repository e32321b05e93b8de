package artifact_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"reviewloop/internal/artifact"
	"reviewloop/internal/artifact/artifacttest"
	"reviewloop/internal/github"
	"reviewloop/internal/githubsim"
	"reviewloop/internal/pr"
)

var pull = &pr.PullRequest{Number: 7, Repository: pr.Repository{DefaultBranch: "main"}}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// A stage is the strict fake in front of the simulator.
type stage struct {
	*testing.T
	*artifacttest.Server
	world   *githubsim.World
	url     string
	network http.RoundTripper
}

func newStage(t *testing.T) *stage {
	w := githubsim.New()
	fake := artifacttest.New(w.URL(), w.Now)
	return &stage{t, fake, w, w.URL(), fake.Transport(w)}
}

// A tick is one process in a run.
type tick struct {
	*artifact.Archive
	t      *testing.T
	client *github.Client
}

func (s *stage) tickIn(env map[string]string) tick {
	client, err := github.New(github.Config{APIURL: s.url, Repository: githubsim.Repository, Token: s.world.Token(githubsim.Actions), Transport: s.network})
	if err != nil {
		s.Fatal(err)
	}
	return tick{artifact.New(artifact.Config{Client: client, Getenv: func(name string) string { return env[name] }, Transport: s.network}), s.T, client}
}

func (s *stage) tick() tick { return s.tickIn(s.StartRun(artifacttest.Run{})) }

func state(sequence int) []byte { return fmt.Appendf(nil, "state %d\x00\xff", sequence) }

func intact(sequence int) artifact.Stored {
	return artifact.Stored{Found: true, Sequence: sequence, Data: state(sequence)}
}

func (k tick) saves(sequences ...int) {
	k.t.Helper()
	for _, sequence := range sequences {
		if err := k.Upload(k.t.Context(), pull.Number, sequence, state(sequence)); err != nil {
			k.t.Fatal(err)
		}
	}
}

func (k tick) finds(want artifact.Stored) {
	k.t.Helper()
	got, err := k.Newest(k.t.Context(), pull)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		k.t.Errorf("error %v, and (-want +got):\n%s", err, diff)
	}
}

func (k tick) spent(want int) {
	k.t.Helper()
	if got := k.client.Usage().Requests; got != want {
		k.t.Errorf("it took %d requests, not %d", got, want)
	}
}

func fails(t *testing.T, err error, kind pr.FailureKind, words string) {
	t.Helper()
	if pr.KindOf(err) != kind || !strings.Contains(err.Error(), words) {
		t.Errorf("got %#v, want %s with %q", err, kind, words)
	}
}

func zipped(files ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		file, _ := archive.Create(files[i])
		_, _ = io.WriteString(file, files[i+1])
	}
	_ = archive.Close()
	return out.Bytes()
}

// copyAndSignpost is what a run leaves that uploads one copy.
func copyAndSignpost(sequence int, zip []byte) map[string][]byte {
	return map[string][]byte{"reviewloop-state-7": zipped("state", ""), fmt.Sprint("reviewloop-state-7-", sequence): zip}
}

func TestTheNewestIsFoundCheaplyAmongThousands(t *testing.T) {
	s := newStage(t)
	none := s.tick()
	none.finds(artifact.Stored{})
	none.spent(1)
	s.tick().saves(7, 8)
	last := s.tick()
	last.saves(9, 10, 11)
	if err := last.Upload(t.Context(), 77, 50, state(50)); err != nil {
		t.Fatal(err)
	}
	for n := range 3000 {
		s.Plant(artifacttest.Run{Workflow: ".github/workflows/ci.yml"}, map[string][]byte{fmt.Sprint("build-", n): nil})
	}
	next := s.tick()
	next.finds(intact(11))
	next.spent(5)
	next.finds(intact(11))
	next.spent(6)
}

func TestItWorksOverASocket(t *testing.T) {
	s := newStage(t)
	server := httptest.NewUnstartedServer(nil)
	s.url = "http://" + server.Listener.Addr().String()
	s.Server = artifacttest.New(s.url, s.world.Now)
	server.Config.Handler = s.Handler(s.world)
	server.Start()
	defer server.Close()
	s.url, s.network = s.url+"/api/v3", server.Client().Transport
	s.tick().saves(1, 2)
	reader := s.tick()
	reader.finds(intact(2))
	if actor, err := reader.client.Actor(t.Context()); actor != pr.Actions {
		t.Errorf("the simulator behind it gave %v and %v", actor, err)
	}
}

func TestARunThatBeganEarlierCanHoldTheNewest(t *testing.T) {
	s := newStage(t)
	long := s.StartRun(artifacttest.Run{Event: "workflow_run"})
	first := s.tickIn(long)
	first.saves(1)
	s.tick().saves(2)
	first.finds(intact(2))
	s.tickIn(long).saves(3, 4) // A later job of the first run.
	s.tick().finds(intact(4))
	fails(t, s.tickIn(long).Upload(t.Context(), pull.Number, 4, nil), pr.Stale, "already exists")
}

func TestALongHistoryIsPaged(t *testing.T) {
	s := newStage(t)
	for n := range 130 {
		s.tick().saves(2 * n)
	}
	s.tick().finds(intact(258))
}

func TestOnlyOurWorkflowOnTheDefaultBranchCounts(t *testing.T) {
	for _, run := range []artifacttest.Run{
		{Event: "pull_request", Fork: true}, {Event: "workflow_run", Fork: true}, {Event: "pull_request", Branch: "topic"}, {Event: "pull_request"},
		{Event: "pull_request_review"}, {Event: "pull_request_target"}, {Event: "merge_group"}, {Event: "workflow_dispatch", Branch: "topic"},
		{Event: "push", Branch: "topic"}, {Workflow: ".github/workflows/ci.yml"}, {Workflow: ".github/workflows/reviewloop.yml@refs/x.yml"},
	} {
		t.Run(fmt.Sprint(run), func(t *testing.T) {
			s := newStage(t)
			s.Plant(run, copyAndSignpost(99, zipped("state", "forged")))
			s.tick().finds(artifact.Stored{})
			s.tick().saves(1)
			s.Plant(run, copyAndSignpost(2, zipped("state", "forged")))
			s.tick().finds(intact(1))
			s.tick().saves(2)
			s.Plant(run, copyAndSignpost(2, []byte("not a zip")))
			s.tick().finds(intact(2))
		})
	}
}

func TestAForksArtifactsCostNoRequest(t *testing.T) {
	s := newStage(t)
	s.tick().saves(1)
	for range 50 {
		s.Plant(artifacttest.Run{Event: "pull_request", Fork: true}, copyAndSignpost(2, nil))
	}
	k := s.tick()
	k.finds(intact(1))
	k.spent(5)
}

func TestARunUploadsExactlyIfItWouldBeBelieved(t *testing.T) {
	for run, want := range map[artifacttest.Run]bool{
		{Event: "issue_comment"}: true, {Event: "status"}: true, {Event: "workflow_dispatch"}: true,
		{Event: "workflow_dispatch", Branch: "topic"}: false, {Event: "pull_request_review"}: false, {Event: "merge_group"}: false,
	} {
		s := newStage(t)
		env := s.StartRun(run)
		if got := artifact.Trusted(run.Event, env["GITHUB_REF"], "main"); got != want {
			t.Errorf("Trusted gives %t for %v", got, run)
		}
		k := s.tickIn(env)
		k.finds(artifact.Stored{})
		if want {
			k.saves(1)
			s.tick().finds(intact(1))
		} else if fails(t, k.Upload(t.Context(), pull.Number, 1, nil), pr.Forbidden, run.Event); len(s.Names()) > 0 {
			t.Errorf("%v uploaded %v", run, s.Names())
		}
	}
}

func TestAnOlderCopyNeverStandsInForADamagedOne(t *testing.T) {
	const newest = "reviewloop-state-7-2"
	planted := func(zip []byte) func(*stage) {
		return func(s *stage) { s.Plant(artifacttest.Run{}, copyAndSignpost(2, zip)) }
	}
	for name, c := range map[string]struct {
		harm   func(*stage)
		damage string
	}{
		"expired":     {func(s *stage) { s.Expire(newest) }, "it has expired"},
		"all expired": {func(s *stage) { s.Expire("") }, "it has expired"},
		"cut short":   {func(s *stage) { s.Damage(newest) }, "it does not match its digest"},
		"deleted":     {func(s *stage) { s.Delete(newest) }, "it was deleted"},
		"no run":      {func(s *stage) { s.ForgetRuns(newest) }, "the run that uploaded it is gone"},
		"no zip":      {planted([]byte("text")), "it is not an intact zip file"},
		"other file":  {planted(zipped("../state", "x")), "its zip file does not hold exactly one state"},
		"two files":   {planted(zipped("state", "x", "state", "y")), "its zip file does not hold exactly one state"},
		"bomb":        {planted(zipped("state", strings.Repeat("x", artifact.MaxData+1))), "it is larger than 4 MiB"},
		"huge":        {planted(make([]byte, 2*artifact.MaxData)), "it is larger than 4 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.tick().saves(1)
			s.tick().saves(2)
			c.harm(s)
			k := s.tick()
			k.finds(artifact.Stored{Found: true, Sequence: 2, Damaged: c.damage})
			k.saves(3)
			s.tick().finds(intact(3))
		})
	}
}

// breaking fails the nth request from now on, before or after it has been carried out, and reports whether it came to that.
func (s *stage) breaking(nth int, applied bool) (restore func() (reached bool)) {
	next, seen := s.network, 0
	s.network = roundTripper(func(r *http.Request) (*http.Response, error) {
		if seen++; seen != nth {
			return next.RoundTrip(r)
		}
		if applied {
			if response, err := next.RoundTrip(r); err == nil {
				response.Body.Close()
			}
		}
		return nil, errors.New("connection reset")
	})
	return func() bool {
		s.network = next
		return seen >= nth
	}
}

func TestAFaultAtAnyStepOfAnUploadLeavesTheOldOrTheNew(t *testing.T) {
	const steps, finalize = 8, 4
	for _, applied := range []bool{false, true} {
		for nth := 1; nth <= steps; nth++ {
			s := newStage(t)
			s.tick().saves(1)
			restore := s.breaking(nth, applied)
			err := s.tick().Upload(t.Context(), pull.Number, 2, state(2))
			restore()
			if fails(t, err, pr.Unavailable, "connection reset"); strings.Contains(err.Error(), "sig=") {
				t.Errorf("the signed address shows: %v", err)
			}
			newest := 1
			if nth > finalize || (nth == finalize && applied) {
				newest = 2
			}
			k := s.tick()
			k.finds(intact(newest))
			k.saves(newest + 1)
			s.tick().finds(intact(newest + 1))
		}
	}
}

func TestAFaultAtAnyStepOfASearchIsNeitherAbsenceNorDamage(t *testing.T) {
	s := newStage(t)
	long := s.tick()
	long.saves(1)
	s.tick().saves(2)
	long.saves(3)
	for nth := 1; ; nth++ {
		restore := s.breaking(nth, false)
		got, err := s.tick().Newest(t.Context(), pull)
		if !restore() {
			if nth < 8 || !cmp.Equal(got, intact(3)) {
				t.Errorf("after %d requests: %+v", nth-1, got)
			}
			return
		}
		fails(t, err, pr.Unavailable, "connection reset")
	}
}

func TestUploadSaysWhatIsWrongWithTheRunner(t *testing.T) {
	s := newStage(t)
	for _, c := range []struct{ variable, value, words string }{
		{"ACTIONS_RUNTIME_TOKEN", "", "state: comment"},
		{"ACTIONS_RESULTS_URL", "", "state: comment"},
		{"ACTIONS_RUNTIME_TOKEN", "opaque", "does not allow uploads"},
		{"ACTIONS_RUNTIME_TOKEN", "e30.e30.e30", "does not allow uploads"},
		{"ACTIONS_RUNTIME_TOKEN", s.StartRun(artifacttest.Run{})["ACTIONS_RUNTIME_TOKEN"] + "x", "invalid token"},
	} {
		env := s.StartRun(artifacttest.Run{})
		env[c.variable] = c.value
		fails(t, s.tickIn(env).Upload(t.Context(), pull.Number, 1, nil), pr.Forbidden, c.words)
	}
	fails(t, s.tick().Upload(t.Context(), pull.Number, 1, make([]byte, artifact.MaxData+1)), pr.TooLarge, "4 MiB")
}

func TestUploadNeverShowsOrForwardsTheToken(t *testing.T) {
	for status, kind := range map[int]pr.FailureKind{http.StatusOK: pr.Unavailable, http.StatusTemporaryRedirect: pr.Unavailable, http.StatusForbidden: pr.Forbidden} {
		s, requests := newStage(t), 0
		s.network = roundTripper(func(r *http.Request) (*http.Response, error) {
			requests++
			body := fmt.Sprintf(`{"msg":"no %s"}`, r.Header.Get("Authorization"))
			return &http.Response{StatusCode: status, Header: http.Header{"Location": {"/elsewhere"}}, Body: io.NopCloser(strings.NewReader(body))}, nil
		})
		if fails(t, s.tick().Upload(t.Context(), pull.Number, 1, nil), kind, "no Bearer [redacted]"); requests != 1 {
			t.Errorf("%d requests after status %d", requests, status)
		}
	}
}
