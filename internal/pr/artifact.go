package pr

import "time"

// Artifact is a file that a workflow run uploaded, as a listing describes it.
type Artifact struct {
	ID        int64
	Name      string
	Digest    string // "sha256:" and the hash of its zip, if GitHub states one.
	Expired   bool
	CreatedAt time.Time

	Run    int64  // The ID of the run that uploaded it.
	Branch string // That run's branch.
	Fork   bool   // That branch is not known to be in this repository.
}
