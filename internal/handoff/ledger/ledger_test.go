package ledger

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"reviewloop/internal/handoff/packet"
)

const (
	header  = "| ID | Severity | Title | Evidence | Target files | Required fix | Acceptance check |\n|---|---|---|---|---|---|---|\n"
	blocker = "| F1 | blocking | A &#124; B | src/a.go:2 | src/a.go | Mend it | It runs |\n"
	concern = "| C1 | non-blocking | Terse | b.go:1 | b.go | Say more | It reads |\n"
	first   = header + blocker + concern + "\nVerdict: BLOCKED\n"
)

func again(verdict, newRows string, statuses ...string) string {
	text := "## Prior Findings Reassessment\n| ID | Status | Evidence |\n|---|---|---|\n"
	for _, s := range statuses {
		text += "| " + strings.Replace(s, " ", " | ", 1) + " | seen |\n"
	}
	return text + "## New Findings\n" + header + newRows + "## Regression Surface\nNone.\n## Verdict\n" + verdict
}

func take(t testing.TB, answers ...string) Ledger {
	t.Helper()
	var l Ledger
	for _, answer := range answers {
		var err error
		if l, _, err = l.Take(answer); err != nil {
			t.Fatalf("%v in:\n%s", err, answer)
		}
	}
	return l
}

func TestVariantsReadLikeTheCleanForm(t *testing.T) {
	second := again("PASS_WITH_CONCERNS", "", "F1 resolved", "C1 partially")
	want := take(t, first, second)
	if got := want.Open(); len(got) != 1 || got[0].ID != "C1" || want.Entries[0].Title != "A | B" {
		t.Fatalf("the clean form reads as %+v", want)
	}
	for name, r := range map[string]*strings.Replacer{
		"CRLF":            strings.NewReplacer("\n", "\r\n"),
		"blanks":          strings.NewReplacer("\n", "  \n", "|---", "| :--- "),
		"Chinese headers": strings.NewReplacer("Severity", "严重度", "Title", "标题", "Status | Evidence", "状态 | 复核证据", "Evidence", "证据", "Verdict: ", "Verdict："),
		"older headers":   strings.NewReplacer("| ID", "| Finding ID", "Severity", "sev", "Title", "Summary", "Target files", "files", "Required fix", "fix", "Status", "Result"),
		"letter case":     strings.NewReplacer("BLOCKED", "blocked", "resolved", "Resolved", "New Findings", "NEW FINDINGS"),
		"a bold label":    strings.NewReplacer("Verdict: ", "**Verdict**: "),
		"a bold colon":    strings.NewReplacer("Verdict: ", "**Verdict:** "),
		"a bold verdict":  strings.NewReplacer("Verdict: BLOCKED", "**Verdict: BLOCKED**", "PASS_WITH_CONCERNS", "`PASS_WITH_CONCERNS`"),
	} {
		if diff := cmp.Diff(want, take(t, "\ufeff"+r.Replace(first), "I looked.\n\n"+r.Replace(second))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestMalformedAnswersNameTheirFault(t *testing.T) {
	open := take(t, first)
	for _, c := range []struct {
		past          Ledger
		answer, cause string
		final         bool
	}{
		{answer: "Verdict: PASS", cause: "no findings table"},
		{answer: header, cause: "last line"},
		{answer: header + "Verdict: PASS\nThanks!", cause: "last line"},
		{answer: header + "Verdict: PASS if you fix it", cause: "last line"},
		{answer: header + "Verdict: BLOCKED\nVerdict: PASS", cause: "2 verdicts"},
		{answer: header + "**Verdict:** BLOCKED\nVerdict: PASS", cause: "2 verdicts"},
		{answer: "| ID | Title |\n|---|---|\nVerdict: PASS", cause: "lacks these columns"},
		{answer: header + blocker + "Verdict: PASS", cause: `"F1" is open`},
		{answer: header + "\n" + blocker + "Verdict: PASS", cause: "stands apart"},
		{answer: header + "\n" + header + blocker + "Verdict: PASS", cause: "second findings table"},
		{answer: header + concern + "Verdict: BLOCKED", cause: "no blocking finding"},
		{answer: strings.Replace(first, "&#124;", `\|`, 1), cause: "8 cells"},
		{answer: strings.Replace(first, "| blocking", "| P1", 1), cause: `not "P1"`},
		{answer: strings.Replace(first, "Mend it", "", 1), cause: "nothing under Required fix"},
		{answer: strings.Replace(first, "F1", "-", 1), cause: "no ID"},
		{answer: strings.Replace(first, "F1", "F\x001", 1), cause: "short name"},
		{answer: strings.Replace(first, "C1", "F1", 1), cause: "used twice", final: true},
		{answer: header + concern + "Verdict: PASS", cause: `"C1" is open`, final: true},
		{past: open, answer: header + "Verdict: PASS", cause: "New Findings"},
		{past: open, answer: again("PASS", "", "F1 resolved"), cause: `"C1" is not reassessed`},
		{past: open, answer: again("PASS", "", "F1 resolved", "C1 resolved", "F1 resolved"), cause: "twice"},
		{past: open, answer: again("PASS", "", "F1 resolved", "C1 resolved", "F9 resolved"), cause: "no such finding"},
		{past: open, answer: again("PASS", "", "F1 fixed", "C1 resolved"), cause: `not "fixed"`},
		{past: open, answer: again("PASS", "", "F1 partially", "C1 resolved"), cause: `"F1" is open`},
		{past: open, answer: again("BLOCKED", blocker, "F1 resolved", "C1 resolved"), cause: "used twice"},
		{past: open, answer: again("PASS_WITH_CONCERNS", strings.Replace(concern, "C1", "C2", 1), "F1 resolved", "C1 resolved"), cause: "only blocking"},
		{past: open, answer: strings.Replace(again("PASS", "", "F1 resolved", "C1 resolved"), "None.", "# Decision Closure", 1), cause: "no `# ` heading"},
	} {
		_, _, err := c.past.Take(c.answer)
		if fault, ok := errors.AsType[*MalformedError](err); !ok || !strings.Contains(fault.Reason, c.cause) || fault.Final != c.final {
			t.Errorf("want %q, got %#v for:\n%s", c.cause, err, c.answer)
		}
	}
}

func TestPlace(t *testing.T) {
	for _, c := range []struct {
		files, evidence, path string
		line                  int
	}{
		{"`./a.go`, b.go", "see b.go:3 and `a.go:12-14`", "a.go", 12},
		{"a.go:7", "obvious", "a.go", 7},
		{"../a.go", "../a.go:1", "", 0},
		{"/etc/a", "x", "", 0},
		{"—", "x", "", 0},
	} {
		if path, line := (Entry{Finding: Finding{TargetFiles: c.files, Evidence: c.evidence}}).Place(); path != c.path || line != c.line {
			t.Errorf("%+v: got %s:%d", c, path, line)
		}
	}
}

// An answer that is accepted agrees with what is open, and forgets no finding.
func FuzzTake(f *testing.F) {
	f.Add(first)
	f.Add(again("PASS", "", "F1 resolved", "C1 resolved"))
	ledgers := []Ledger{{}, take(f, first)}
	f.Fuzz(func(t *testing.T, answer string) {
		for _, past := range ledgers {
			l, _, err := past.Take(answer)
			if err != nil {
				continue
			}
			if l.Verdict.Clear() != (len(l.Open()) == 0) || (l.Verdict == packet.Block) != (len(l.Blockers()) > 0) || len(l.Entries) < len(past.Entries) {
				t.Fatalf("accepted %+v", l)
			}
			for _, e := range l.Entries {
				e.Place()
			}
		}
	})
}
