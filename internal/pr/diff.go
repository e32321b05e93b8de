package pr

import (
	"strings"
	"time"
)

// Commit is one commit of a pull request.
type Commit struct {
	SHA     SHA
	Parents []SHA
	// Author is whoever the commit names. It is zero if a third party signed it, so that with Signed it is proof.
	Author Account
	// Signed is set if GitHub verified its signature.
	Signed bool
	// CommittedAt comes from the committer's machine. It cannot have been pushed before then.
	CommittedAt time.Time
	// CheckedAt is when its first check suite was made, or its oldest status that still shows was set. Zero if it has neither.
	CheckedAt time.Time
}

// CheckedBy reports whether a check shows that it had been pushed by a moment.
func (c Commit) CheckedBy(t time.Time) bool { return !c.CheckedAt.IsZero() && !c.CheckedAt.After(t) }

// File is one file that a diff changes.
type File struct {
	Path string
	// OldPath is set for a renamed file, if it is known. Renamed is set either way.
	OldPath string
	Renamed bool
	Removed bool
	// Blob is its contents after the change, and Patch the hunks of a unified diff. GitHub gives no patch for a large or binary file.
	Blob  SHA
	Patch string
	// Lines counts those added and removed.
	Lines int
}

// Diff is what one commit changes since its merge base with another.
type Diff struct {
	MergeBase SHA
	// Commits are those that the other lacks, oldest first, without CheckedAt.
	Commits []Commit
	Files   []File
	// Cut is set when files or commits are missing from the lists. If GitHub no longer has the commit, all are.
	Cut bool
}

// Range names a Diff: what To changes since its merge base with From.
type Range struct{ From, To SHA }

// Tree holds "MODE BLOB" for those of the paths asked for that a commit has. It is nil if GitHub no longer has the commit.
type Tree map[string]string

// LinkMode is the mode of a symbolic link.
const LinkMode = "120000"

// Mode returns a path's mode in octal, or "".
func (t Tree) Mode(path string) string {
	mode, _, _ := strings.Cut(t[path], " ")
	return mode
}

// Blob returns a path's contents, or "".
func (t Tree) Blob(path string) SHA {
	_, blob, _ := strings.Cut(t[path], " ")
	return SHA(blob)
}

// IsConflictMarker reports whether a line opens or closes a conflict, or its common part.
// The row of equals signs between the two sides is not among them, since it is also a heading's underline.
func IsConflictMarker(line string) bool {
	word, _, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
	return word == "<<<<<<<" || word == ">>>>>>>" || word == "|||||||"
}

// TextFile is a file that was asked for by its path. The zero TextFile does not exist.
type TextFile struct {
	Exists bool
	// TooLarge is set for one that is past the reader's limit, or is not text. Then Text is empty.
	TooLarge bool
	Text     string
}

// Draft is a commit for GitHub to make and sign.
type Draft struct {
	Parent  SHA
	Message string
	Written map[string]string // The whole contents of each new or changed file, by its path.
	Deleted []string
	// Tree is what the commit must hold.
	Tree SHA
	// Ref is where it is then kept, under refs/reviewloop/.
	Ref string
}
