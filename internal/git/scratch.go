package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"reviewloop/internal/pr"
)

// verbatim outranks every .gitattributes: files keep their bytes, and no driver has a say in a diff or a merge.
const verbatim = "* -text -filter -ident !eol !working-tree-encoding !diff !merge !conflict-marker-size\n"

// Scratch is a bare repository in the temporary directory that holds commits
// of one remote. Nothing in it names the remote or its token.
type Scratch struct {
	Repo
	remote Remote
	root   string
}

// NewScratch makes an empty Scratch. The caller closes it.
func NewScratch(ctx context.Context, remote Remote) (*Scratch, error) {
	root, err := os.MkdirTemp("", "reviewloop-")
	if err == nil {
		root, err = filepath.Abs(root)
	}
	if err != nil {
		return nil, fmt.Errorf("make a scratch repository: %w", err)
	}
	s := &Scratch{Repo: Repo{Dir: filepath.Join(root, "store.git")}, remote: remote, root: root}
	if err := create(ctx, s.Dir, "--bare", s.Dir); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func create(ctx context.Context, gitDir string, args ...string) error {
	if err := os.MkdirAll(filepath.Join(gitDir, "info"), 0o755); err != nil {
		return err
	}
	args = append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, args...)
	if _, err := (Repo{Dir: filepath.Dir(gitDir)}).Run(ctx, args...); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "info", "attributes"), []byte(verbatim), 0o644)
}

// Close removes the repository with its clones and temporary directories.
func (s *Scratch) Close() error {
	if os.RemoveAll(s.root) == nil {
		return nil
	}
	// Build tools leave read-only directories behind. The second removal reports whatever this cannot mend.
	_ = filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(s.root)
}

// TempDir makes a directory that lies outside every clone and lasts until Close.
func (s *Scratch) TempDir(purpose string) (string, error) { return os.MkdirTemp(s.root, purpose+"-") }

// Clone checks a commit out, detached, in a repository that lasts until Close.
// It holds a copy of all that was fetched, has no remote, and shares no file
// with s, so it can be handed to a program that we do not trust.
func (s *Scratch) Clone(ctx context.Context, commit pr.SHA) (Repo, error) {
	dir, err := s.TempDir("clone")
	if err != nil {
		return Repo{}, err
	}
	gitDir := filepath.Join(dir, ".git")
	if err := create(ctx, gitDir, dir); err != nil {
		return Repo{}, err
	}
	if err := os.CopyFS(filepath.Join(gitDir, "objects"), os.DirFS(filepath.Join(s.Dir, "objects"))); err != nil {
		return Repo{}, err
	}
	boundary, err := s.boundary()
	if err == nil && boundary != "" {
		err = os.WriteFile(filepath.Join(gitDir, "shallow"), []byte(boundary), 0o644)
	}
	if err != nil {
		return Repo{}, err
	}
	clone := Repo{Dir: dir}
	_, err = clone.Run(ctx, "checkout", "--quiet", "--detach", string(commit), "--")
	return clone, err
}

// boundary lists, one to a line, the commits whose parents were not fetched.
func (s *Scratch) boundary() (string, error) {
	list, err := os.ReadFile(filepath.Join(s.Dir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(list), err
}
