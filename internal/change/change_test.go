package change

import (
	"crypto/sha1"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reviewloop/internal/pr"
)

// tree maps a path to its contents, with a line for each word. A mode other than the usual one comes first, before a colon.
type tree map[string]string

func (t tree) with(path, words string) tree {
	next := maps.Clone(t)
	next[path] = words
	return next
}

func (t tree) entry(path string) (mode, text string) {
	mode, words, special := strings.Cut(t[path], ":")
	if !special {
		mode, words = "100644", t[path]
	}
	text = strings.Join(append(strings.Fields(words), ""), "\n")
	if mode == pr.LinkMode {
		return mode, words
	}
	return mode, text
}

type snapshot struct {
	parent, base pr.SHA
	files        tree
}

// history holds whole files, of which git makes the diffs.
type history map[pr.SHA]snapshot

func (h history) diff(t testing.TB, span pr.Range) *pr.Diff {
	to, known := h[span.To]
	if !known {
		return &pr.Diff{Cut: true}
	}
	diff := &pr.Diff{MergeBase: to.base, Commits: []pr.Commit{{SHA: span.To, Parents: []pr.SHA{to.parent}}}}
	if to.base == "" || to.parent == span.From {
		diff.MergeBase = span.From
	}
	from, dir := h[diff.MergeBase].files, t.TempDir()
	for _, path := range slices.Sorted(maps.Keys(to.files)) {
		if from[path] == to.files[path] {
			continue
		}
		_, before := from.entry(path)
		_, after := to.files.entry(path)
		for name, text := range map[string]string{"a": before, "b": after} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		// git exits with 1 when the files differ.
		out, _ := exec.CommandContext(t.Context(), "git", "-C", dir, "diff", "--no-index", "--no-color", "--no-ext-diff", "-U3", "a", "b").Output()
		file := pr.File{Path: path, Blob: pr.SHA(fmt.Sprintf("%x", sha1.Sum([]byte(after))))}
		if i := strings.Index(string(out), "@@ "); i >= 0 {
			file.Patch = string(out[i:])
		} else if before != after {
			t.Fatalf("git gave no patch for %s: %s", path, out)
		}
		diff.Files = append(diff.Files, file)
	}
	return diff
}

// gitSource serves a history, and runs git once for each diff.
type gitSource struct {
	t testing.TB
	history
	diffs map[pr.Range]*pr.Diff
}

func (s gitSource) Diff(from, to pr.SHA) *pr.Diff {
	commits := pr.Range{From: from, To: to}
	if s.diffs[commits] == nil {
		s.diffs[commits] = s.diff(s.t, commits)
	}
	return s.diffs[commits]
}

func (s gitSource) Entries(commit pr.SHA, paths []string) pr.Tree {
	entries := pr.Tree{}
	for _, path := range paths {
		mode, _ := s.history[commit].files.entry(path)
		entries[path] = mode + " blob"
	}
	return entries
}

func (h history) reader(t testing.TB, head pr.SHA) Reader {
	return Reader{&pr.PullRequest{Head: head, BaseTip: "tip"}, gitSource{t, h, map[pr.Range]*pr.Diff{}}}
}

var (
	oldBase = tree{"a.go": "a b c d e f g h i j k l m n", "b.go": "x y z"}
	// The base has since added two lines above the pull request's change, and changed another file.
	newBase = tree{"a.go": "top1 top2 a b c d e f g h i j k l m n", "b.go": "x Y z"}
	// The pull request adds BUG as line 8, and other as line 15.
	opened  = oldBase.with("a.go", "a b c d e f g BUG h i j k l m other n")
	updated = newBase.with("a.go", "top1 top2 a b c d e f g BUG h i j k l m other n")
	onBug   = Place{Path: "a.go", Anchor: "opened", First: 8, Last: 8}
)

func historyWith(commits history) history {
	commits["old"], commits["tip"] = snapshot{files: oldBase}, snapshot{files: newBase}
	commits["opened"] = snapshot{"old", "old", opened}
	return commits
}

func TestWhatCountsAsAChangeToAFindingsPlace(t *testing.T) {
	for _, c := range []struct {
		name  string
		place Place
		head  snapshot
		want  Comparison
	}{
		{"its line is rewritten", onBug, snapshot{"opened", "old", opened.with("a.go", "a b c d e f g good h i j k l m other n")}, Differs},
		{"its line is removed", onBug, snapshot{"opened", "old", opened.with("a.go", "a b c d e f g h i j k l m other n")}, Differs},
		{"another line of the file", onBug, snapshot{"opened", "old", opened.with("a.go", "a b c d e f g BUG h i j k l m new n")}, Same},
		{"lines above it move it down", onBug, snapshot{"opened", "old", opened.with("a.go", "1 2 3 a b c d e f g BUG h i j k l m other n")}, Same},
		{"the base is merged", onBug, snapshot{"opened", "tip", updated}, Same},
		{"a line of context is rewritten", Place{Path: "a.go", Anchor: "opened", First: 7, Last: 7},
			snapshot{"opened", "old", opened.with("a.go", "a b c d e f G BUG h i j k l m other n")}, Differs},
		{"a line of context leaves the diff unchanged", Place{Path: "a.go", Anchor: "opened", First: 7, Last: 7},
			snapshot{"opened", "old", opened.with("a.go", "a b c d e f g h i j k l m other n")}, Same},
		{"a line that no hunk showed is rewritten", Place{Path: "a.go", Anchor: "opened", First: 2, Last: 2},
			snapshot{"opened", "old", opened.with("a.go", "a B c d e f g BUG h i j k l m other n")}, Differs},
		{"a line that no hunk shows is left alone", Place{Path: "a.go", Anchor: "opened", First: 2, Last: 2},
			snapshot{"opened", "old", opened.with("a.go", "a b c d e f g good h i j k l m other n")}, Same},
		{"its line moves", onBug, snapshot{"opened", "old", opened.with("a.go", "a BUG b c d e f g h i j k l m other n")}, Same},
		{"its line is removed on the new base", onBug, snapshot{"opened", "tip", updated.with("a.go", "top1 top2 a b c d e f g h i j k l m other n")}, Differs},
		{"a line of the base is removed", Place{Path: "a.go", Anchor: "opened", First: 7, Last: 7, OldSide: true},
			snapshot{"opened", "old", opened.with("a.go", "a b c d e f BUG h i j k l m other n")}, Differs},
		{"a line of the base is left alone", Place{Path: "a.go", Anchor: "opened", First: 8, Last: 8, OldSide: true},
			snapshot{"opened", "old", opened.with("a.go", "a b c d e f g good h i j k l m other n")}, Same},
		{"its file", Place{Path: "a.go"}, snapshot{"opened", "old", opened.with("a.go", "a b c d e f g BUG h i j k l m new n")}, Differs},
		{"another file", Place{Path: "a.go"}, snapshot{"opened", "old", opened.with("b.go", "x")}, Same},
		{"only the base changed its file", Place{Path: "b.go"}, snapshot{"opened", "tip", updated}, Same},
		{"anything", Place{}, snapshot{"opened", "old", opened.with("b.go", "x")}, Differs},
		{"nothing but the base", Place{}, snapshot{"opened", "tip", updated}, Same},
		{"an empty commit", Place{}, snapshot{"opened", "old", opened}, Same},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := historyWith(history{"head": c.head})
			if got := h.reader(t, "head").Compare(c.place, "opened", "head"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAnOutdatedThreadIsAboutWhatReplacedItsLines(t *testing.T) {
	// The first try also took the line above.
	tried := opened.with("a.go", "a b c d e f try1 try2 h i j k l m other n")
	for words, want := range map[string]Comparison{
		"a b c d e f try1 good h i j k l m other n":       Differs,
		"a b c d e f try1 guard try2 h i j k l m other n": Differs,
		"a b c d e f try1 try2 H i j k l m other n":       Same,
		"a b c d e f try1 try2 h i j k l m new n":         Same,
	} {
		h := historyWith(history{"tried": {"opened", "old", tried}, "head": {"tried", "old", tried.with("a.go", words)}})
		if got := h.reader(t, "head").Compare(onBug, "tried", "head"); got != want {
			t.Errorf("%s: got %q", words, got)
		}
	}
}

func TestOnlyANewLineShowsAChangeWhereTheBaseHasEditedToo(t *testing.T) {
	base := oldBase.with("a.go", "a b c d e f G h i j k l m n")
	for words, want := range map[string]Comparison{
		"a b c d e f G BUG h i j k l m other n":  Same,
		"a b c d e f G h i j k l m other n":      Unknown,
		"a b c d e f G h i j k l m new n":        Unknown,
		"a b c d e f G good h i j k l m other n": Differs,
	} {
		h := historyWith(history{"later": {files: base}, "head": {"opened", "later", base.with("a.go", words)}})
		if got := h.reader(t, "head").Compare(onBug, "opened", "head"); got != want {
			t.Errorf("%s: got %q", words, got)
		}
	}
}

func TestAPushThatNoFixerMayMake(t *testing.T) {
	for words, refused := range map[string]bool{"a good b": false, "a ======= b": false, "a <<<<<<< b": true, "a ||||||| b": true, "120000:../secrets": true} {
		h := historyWith(history{"head": {"opened", "old", opened.with("c.go", words)}})
		if got := h.reader(t, "head").Footprint("opened", "head"); (got.Refused == "c.go") != refused {
			t.Errorf("%s: got %+v", words, got)
		}
	}
}

func TestAMergeOfABaseThatIsTooLargeToRead(t *testing.T) {
	for name, c := range map[string]struct {
		head    tree
		refused string
	}{
		"it keeps to the pull request's files": {updated.with("a.go", updated["a.go"]+" more"), ""},
		"it changes another":                   {updated.with("b.go", oldBase["b.go"]), "b.go"},
	} {
		r := historyWith(history{"head": {"opened", "tip", c.head}}).reader(t, "head")
		r.Source.(gitSource).diffs[pr.Range{From: "old", To: "tip"}] = &pr.Diff{MergeBase: "old", Cut: true}
		if got := r.Footprint("opened", "head").Refused; got != c.refused {
			t.Errorf("%s: refused %q", name, got)
		}
	}
}

func TestACommitThatIsGoneProvesNothing(t *testing.T) {
	h := historyWith(history{})
	for _, place := range []Place{onBug, {Path: "a.go"}, {}} {
		if got := h.reader(t, "opened").Compare(place, "gone", "opened"); got != Unknown {
			t.Errorf("%v: got %q", place, got)
		}
	}
	if r := h.reader(t, "opened"); r.SameChange("gone", "opened") || r.FixStands(onBug, "opened", "gone") {
		t.Error("it proved something")
	}
}

func TestTheSameChangeOnANewBase(t *testing.T) {
	for _, c := range []struct {
		name string
		head tree
		want bool
	}{
		{"a clean merge", updated, true},
		{"a line is slipped in", updated.with("a.go", "top1 top2 a b c d e f g BUG h i j k l m other n evil"), false},
		{"the same line stands elsewhere", updated.with("a.go", "top1 top2 a b c d e BUG f g h i j k l m other n"), false},
		{"the base's lines are dropped", updated.with("a.go", opened["a.go"]), false},
		{"the base's other file is taken back", updated.with("b.go", oldBase["b.go"]), false},
		{"a file is added", updated.with("c.go", "evil"), false},
		{"its file becomes a program", updated.with("a.go", "100755:"+updated["a.go"]), false},
		{"another file becomes a program", updated.with("b.go", "100755:"+updated["b.go"]), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := historyWith(history{"head": {"opened", "tip", c.head}})
			if got := h.reader(t, "head").SameChange("opened", "head"); got != c.want {
				t.Errorf("got %v", got)
			}
		})
	}
}
