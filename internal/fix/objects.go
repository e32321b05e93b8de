package fix

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"reviewloop/internal/git"
	"reviewloop/internal/pr"
)

// An objectStore reads and writes git's objects, with no work tree.
type objectStore struct{ *git.Scratch }

// A mode is the kind of a tree's entry.
type mode string

const (
	absent    mode = "000000"
	regular   mode = "100644"
	symlink   mode = pr.LinkMode
	submodule mode = "160000"
)

// An entry is what a tree holds at one path.
type entry struct {
	mode mode
	blob pr.SHA
}

func (e entry) isFile() bool { return strings.HasPrefix(string(e.mode), "100") }

// A change is one path that differs between two trees. A rename is two changes.
type change struct {
	path          string
	before, after entry
}

// records splits output that was made with -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func (s objectStore) objectID(ctx context.Context, call git.Call) (pr.SHA, error) {
	out, err := s.Do(ctx, call)
	return pr.SHA(bytes.TrimSpace(out)), err
}

func (s objectStore) treeOf(ctx context.Context, commit pr.SHA) (pr.SHA, error) {
	return s.objectID(ctx, git.Call{Args: []string{"rev-parse", "--verify", string(commit) + "^{tree}"}})
}

func (s objectStore) entries(ctx context.Context, tree pr.SHA) (map[string]entry, error) {
	out, err := s.Run(ctx, "ls-tree", "-r", "-z", string(tree))
	all := map[string]entry{}
	for _, record := range records(out) {
		about, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			all[path] = entry{mode(fields[0]), pr.SHA(fields[2])}
		}
	}
	return all, err
}

func (s objectStore) changes(ctx context.Context, from, to pr.SHA) ([]change, error) {
	out, err := s.Run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", string(from), string(to))
	var all []change
	for list := records(out); len(list) >= 2; list = list[2:] {
		if f := strings.Fields(strings.TrimPrefix(list[0], ":")); len(f) == 5 {
			all = append(all, change{list[1], entry{mode(f[0]), pr.SHA(f[2])}, entry{mode(f[1]), pr.SHA(f[3])}})
		}
	}
	return all, err
}

// changedLines counts added and removed lines. A file that only moves costs none.
func (s objectStore) changedLines(ctx context.Context, from, to pr.SHA) (int, error) {
	out, err := s.Run(ctx, "diff-tree", "-r", "--numstat", "--find-renames", string(from), string(to))
	total := 0
	for line := range strings.Lines(out) {
		var added, removed int
		_, _ = fmt.Sscan(line, &added, &removed) // A binary file has dashes there.
		total += added + removed
	}
	return total, err
}

// readBlobs returns the contents of the entries that are files or links, by blob. Others read as empty.
func (s objectStore) readBlobs(ctx context.Context, entries ...entry) (map[pr.SHA]string, error) {
	var names []byte
	for _, e := range entries {
		if e.isFile() || e.mode == symlink {
			names = append(names, e.blob+"\n"...)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	sizes, err := s.Do(ctx, git.Call{Args: []string{"cat-file", "--batch-check=%(objectname) %(objectsize)"}, Stdin: names})
	if err != nil {
		return nil, err
	}
	type blob struct {
		name pr.SHA
		size int
	}
	var blobs []blob
	total := 0
	for line := range strings.Lines(string(sizes)) {
		name, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		size, err := strconv.Atoi(digits)
		if err != nil {
			return nil, fmt.Errorf("read %s: %s", name, digits)
		}
		blobs, total = append(blobs, blob{pr.SHA(name), size}), total+size
	}
	if total > MaxTouchedBytes {
		return nil, refuse("the files that the change touches hold more than %s, before and after together", mebibytes(MaxTouchedBytes))
	}
	out, err := s.Do(ctx, git.Call{Args: []string{"cat-file", "--batch=-"}, Stdin: names})
	if err != nil {
		return nil, err
	}
	contents := map[pr.SHA]string{}
	for _, b := range blobs {
		out = out[len("-\n"):]
		contents[b.name], out = string(out[:b.size]), out[b.size+len("\n"):]
	}
	return contents, nil
}

func (s objectStore) writeBlob(ctx context.Context, contents string) (pr.SHA, error) {
	return s.objectID(ctx, git.Call{Args: []string{"hash-object", "-w", "--stdin"}, Stdin: []byte(contents)})
}

// editTree loads a tree into a temporary index, runs a git command on that index, and returns the resulting tree.
// It runs git in the given directory, and never reads a repository that lies there.
func (s objectStore) editTree(ctx context.Context, from pr.SHA, dir string, call git.Call) (pr.SHA, error) {
	temp, err := s.TempDir("index")
	if err != nil {
		return "", err
	}
	env := []string{"GIT_DIR=" + s.Dir, "GIT_INDEX_FILE=" + filepath.Join(temp, "index")}
	if _, err := s.Do(ctx, git.Call{Args: []string{"read-tree", string(from)}, Env: env}); err != nil {
		return "", err
	}
	call.Env = append(call.Env, env...)
	if _, err := (git.Repo{Dir: dir}).Do(ctx, call); err != nil {
		return "", err
	}
	return s.objectID(ctx, git.Call{Args: []string{"write-tree"}, Env: env})
}

// treeWith returns the tree with the changes applied.
func (s objectStore) treeWith(ctx context.Context, tree pr.SHA, changes []change) (pr.SHA, error) {
	if len(changes) == 0 {
		return tree, nil
	}
	var list []byte
	for _, c := range changes {
		list = fmt.Appendf(list, "%s %s\t%s\x00", c.after.mode, c.after.blob, c.path)
	}
	return s.editTree(ctx, tree, s.Dir, git.Call{Args: []string{"update-index", "-z", "--index-info"}, Stdin: list})
}

// merge returns git's own merge, in which the conflicting files hold markers.
func (s objectStore) merge(ctx context.Context, head, base pr.SHA) (tree pr.SHA, conflicts []string, err error) {
	out, err := s.Run(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(head), string(base))
	if list := records(out); len(list) > 0 && (err == nil || git.Exited(err, 1)) {
		return pr.SHA(list[0]), list[1:], nil
	}
	if _, apart := s.Run(ctx, "merge-base", string(head), string(base)); git.Exited(apart, 1) {
		return "", nil, refuse("the branch and its base share no history")
	}
	return "", nil, fmt.Errorf("merge %s into %s: %w", base.Short(), head.Short(), err)
}
