package packet

import (
	"strings"
	"testing"
	"time"
	"unicode"
)

const sample = "---\npacket_id: a/b\nnote: 'kept'\nlast_anchor: re_review\n---\n\n# Review Intake\n\n```sh\n# a comment\n```\n\n# Re-review (round 3)\n\n## Verdict\n\nPASS\n"

func TestVariantsReadLikeTheCleanForm(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, "\n", "  \n"), "\n" + sample} {
		p, err := Parse(text)
		if err != nil || p.Get("note") != "kept" || len(p.Stages()) != 2 || p.Last().Round() != 3 || p.CheckAnchor() != nil {
			t.Errorf("%q reads as %q, %v", text, p, err)
		}
	}
}

func TestSlug(t *testing.T) {
	for branch, want := range map[string]string{
		"main": "main--0d6e4079e367", "feat/Pay": "feat-pay--cf9327985b25", "功能": "branch--",
		Detached + strings.Repeat("a", 40): "detached-aaaaaaaaaaaa--", strings.Repeat("x", 47) + "/y": strings.Repeat("x", 47) + "--",
	} {
		if got := Slug(branch); !strings.HasPrefix(got, want) || got[len(got)-14:len(got)-12] != "--" {
			t.Errorf("Slug(%q) = %q, want it to begin %q", branch, got, want)
		}
	}
}

func TestAnIDStaysInItsFolder(t *testing.T) {
	for _, id := range []string{"", "a", "../a", "a/..", "./a", "/a", "a/b/c", `a\b/c`, "a/b\n"} {
		if _, err := ParseID(id); err == nil {
			t.Errorf("%q was accepted", id)
		}
	}
}

// Any text that reads as a packet takes exactly one more stage, or none, and keeps all that it had.
func FuzzParse(f *testing.F) {
	f.Add(sample, "## Scope\nall")
	f.Add("---\n---\n~~~", "# Another")
	f.Add("---\nmode: classic\n---\n# Fix Handoff\n## Validated findings to fix\n|ID|\n|---|\n|a|b|", "## Original Findings Snapshot\n|ID|\n|---|\n|a|")
	f.Fuzz(func(t *testing.T, text, body string) {
		p, err := Parse(text)
		if err != nil {
			return
		}
		p.Check()
		longer, err := p.Append(InProgress, time.Time{}, Stage{FixCompletion.Title(), Clean(body)})
		if err != nil {
			return
		}
		longer.Check()
		back, err := Parse(longer.String())
		if err != nil || back.CheckAnchor() != nil || back.Last().Anchor() != FixCompletion || len(back.Stages()) != len(p.Stages())+1 {
			t.Fatalf("%q does not read back: %v", longer, err)
		}
		if !strings.HasPrefix(back.body, strings.TrimRightFunc(p.body, unicode.IsSpace)) {
			t.Fatalf("%q lost part of %q", back.body, p.body)
		}
	})
}
