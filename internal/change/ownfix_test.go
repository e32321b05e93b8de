package change

import "testing"

func TestAFixStandsUntilItsLinesAreBack(t *testing.T) {
	fixed := opened.with("a.go", "a b c d e f g good h i j k l m better n")
	for _, c := range []struct {
		name string
		head snapshot
		want bool
	}{
		{"an unrelated push", snapshot{"fix", "old", fixed.with("b.go", "x")}, true},
		{"a squash onto the new base", snapshot{"tip", "tip", newBase.with("a.go", "top1 top2 a b c d e f g good h i j k l m better n")}, true},
		{"the fix is reworded", snapshot{"fix", "old", fixed.with("a.go", "a b c d e f g best h i j k l m better n")}, true},
		{"the same commit's other fix is undone", snapshot{"fix", "old", fixed.with("a.go", "a b c d e f g good h i j k l m other n")}, true},
		{"a revert", snapshot{"fix", "old", opened}, false},
		{"only this fix is undone", snapshot{"fix", "old", fixed.with("a.go", "a b c d e f g BUG h i j k l m better n")}, false},
		{"a rebase that drops it", snapshot{"tip", "tip", updated}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := historyWith(history{"fix": {"opened", "old", fixed}, "head": c.head})
			if got := h.reader(t, "head").FixStands(onBug, "opened", "fix"); got != c.want {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestEachPartOfAFixAwayFromItsPlaceMustBeIntact(t *testing.T) {
	fixed := opened.with("a.go", "a guard } b c d e f g BUG h i j K L m other n")
	for words, want := range map[string]bool{
		"a guard } b c d e f g BUG h i j K L m new n":      true,
		"a guard } more B c d e f g BUG h i j K L m new n": true,
		"a guard } b c d e f g BUG h i j K L2 m new n":     true,
		"a guard } b c d e f g BUG h i j K L l m new n":    false,
		"a B c d e f g BUG h i j K L m other n":            false,
		"a } b c d e f g BUG h i j K L m new n":            false,
		"a guard } b c d e f g BUG h i j K l m new n":      false,
	} {
		h := historyWith(history{"fix": {"opened", "old", fixed}, "head": {"fix", "old", fixed.with("a.go", words)}})
		if got := h.reader(t, "head").FixStands(onBug, "opened", "fix"); got != want {
			t.Errorf("%s: got %v", words, got)
		}
	}
}

func TestAFixThatReordersLinesFallsToARevert(t *testing.T) {
	const above, below = "a b ifq ret } c ", " x y z"
	for name, c := range map[string]struct {
		bug, fixed string
		place      Place
	}{
		"swap, thread in another file":  {"use lock", "lock use", Place{Path: "g", Anchor: "bug", First: 1, Last: 1}},
		"swap, thread on use":           {"use lock", "lock use", Place{Path: "f", Anchor: "bug", First: 7, Last: 7}},
		"swap, thread on lock":          {"use lock", "lock use", Place{Path: "f", Anchor: "bug", First: 8, Last: 8}},
		"guard, thread in another file": {"use log ifp ret }", "ifp ret } use log", Place{Path: "g", Anchor: "bug", First: 1, Last: 1}},
		"guard, thread on use":          {"use log ifp ret }", "ifp ret } use log", Place{Path: "f", Anchor: "bug", First: 7, Last: 7}},
		"guard, top-level finding":      {"use log ifp ret }", "ifp ret } use log", Place{}},
	} {
		t.Run(name, func(t *testing.T) {
			bug := tree{"f": above + c.bug + below, "g": "call"}
			h := history{
				"base": {files: tree{}},
				"bug":  {"base", "base", bug},
				"fix":  {"bug", "base", bug.with("f", above+c.fixed+below)},
				"back": {"fix", "base", bug},
			}
			if !h.reader(t, "fix").FixStands(c.place, "bug", "fix") {
				t.Error("the fix does not stand in its own commit")
			}
			if h.reader(t, "back").FixStands(c.place, "bug", "fix") {
				t.Error("the fix stands although the head's files are those before it")
			}
		})
	}
}

func TestAFixThatPutsTheBaseBackStandsAfterAnotherPush(t *testing.T) {
	wrong := oldBase.with("b.go", "x WRONG z")
	h := historyWith(history{
		"wrong": {"old", "old", wrong}, "fix": {"wrong", "old", oldBase}, "head": {"fix", "old", oldBase.with("c.go", "new")},
	})
	if !h.reader(t, "head").FixStands(Place{}, "wrong", "fix") {
		t.Error("it does not stand")
	}
}
