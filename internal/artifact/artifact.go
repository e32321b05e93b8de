// Package artifact keeps numbered copies of each pull request's state in workflow artifacts. To it the state is opaque bytes.
//
// An artifact cannot be changed, a run can use a name only once, and GitHub finds
// artifacts by their exact name alone. So there are two kinds:
//
//	reviewloop-state-<pull request>-<sequence>  one copy
//	reviewloop-state-<pull request>             a signpost: this run has uploaded copies
//
// The newest signpost leads to a run, and that run's list to its highest copy. Asking for the
// next number by name then finds any copy that a run which began earlier has added since.
//
// Every error is a [*pr.Failure].
package artifact

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"

	"reviewloop/internal/pr"
)

// Client reads artifacts through GitHub's REST API.
type Client interface {
	ArtifactsNamed(ctx context.Context, name string) ([]pr.Artifact, error)
	ArtifactsOfRun(ctx context.Context, run int64) ([]pr.Artifact, error)
	WorkflowRun(ctx context.Context, id int64) (pr.Run, error)
	DownloadArtifact(ctx context.Context, id int64, limit int) ([]byte, error)
}

// Config is what an Archive needs.
type Config struct {
	Client Client
	// Workflow is the file whose runs are trusted. By default it is the one that init writes.
	Workflow  string
	Getenv    func(string) string // By default [os.Getenv].
	Transport http.RoundTripper   // For uploads. By default [http.DefaultTransport].
}

// Stored is the newest trusted copy of a pull request's state.
type Stored struct {
	Found    bool
	Sequence int
	Data     []byte
	// Damaged says why the copy cannot be read. Data is then empty: an older copy never stands in.
	Damaged string
}

// Archive reads and uploads copies. It is safe for concurrent use.
//
// It remembers what it has read and uploaded, and afterwards asks only for later copies. Make one for each tick.
type Archive struct {
	client   Client
	workflow string
	getenv   func(string) string
	http     *http.Client

	mu            sync.Mutex
	defaultBranch string // As the latest pull request gave it.
	known         map[int]Stored
	signposted    map[int]bool
	runs          map[int64]pr.Run
}

// New makes an Archive. It sends no request.
func New(config Config) *Archive {
	if config.Getenv == nil {
		config.Getenv = os.Getenv
	}
	return &Archive{
		client:   config.Client,
		workflow: cmp.Or(config.Workflow, ".github/workflows/reviewloop.yml"),
		getenv:   config.Getenv,
		http: &http.Client{
			Transport: config.Transport, Timeout: uploadTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		known: map[int]Stored{}, signposted: map[int]bool{}, runs: map[int64]pr.Run{},
	}
}

func signpostName(number int) string { return "reviewloop-state-" + strconv.Itoa(number) }

func copyName(number, sequence int) string {
	return signpostName(number) + "-" + strconv.Itoa(sequence)
}

// sequenceOf reads the sequence number in the name of a pull request's copy.
func sequenceOf(number int, name string) (sequence int, ok bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(name, signpostName(number)+"-"), 10, 31)
	return int(n), err == nil && name == copyName(number, int(n))
}

func failure(kind pr.FailureKind, format string, args ...any) error {
	return &pr.Failure{Kind: kind, Reason: fmt.Sprintf(format, args...)}
}
