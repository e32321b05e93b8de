package review

import (
	"strings"
	"testing"
)

// unreadParts are clean verdicts with a part, marked @@, that their preset does not read as prose.
var unreadParts = []sample{
	{reviewer: "claude", body: "**Claude finished @ana's task**\n\n### Review\n\n- [x] Read the diff. @@\n\nNo issues found."},
	{reviewer: "claude", body: "No issues found.\n\n<details><summary>Extended reasoning...</summary>\n\n@@\n\n</details>"},
	{reviewer: "copilot", body: "Copilot reviewed 2 out of 2 changed files in this pull request and generated no comments.\n\n" +
		"<details><summary>Show a summary per file</summary>\n\n| File | Description |\n|---|---|\n| kiln.go | @@ |\n\n</details>"},
	{reviewer: "greptile", body: "### Confidence Score: 5/5\n\n### Important Files Changed\n\n| kiln.go | @@ |"},
	{reviewer: "coderabbit", body: "No actionable comments were generated.\n\n```\nok kiln\n@@\n```"},
	{reviewer: "coderabbit", body: "No actionable comments were generated.\n\n<pre>\n@@\n</pre>"},
	{reviewer: "coderabbit", body: "No actionable comments were generated.\n\n<!-- @@ -->"},
	{reviewer: "sandman", body: "## Decision\n\n**APPROVED**\n\n## Previous review progress\n\n- @@"},
	{reviewer: "ellipsis", body: "Looks good to me! Reviewed everything up to 1a2b3c4 in 9 seconds.\n\n<details><summary>1. kiln.go:4</summary>\n\n@@\n\n</details>"},
	{body: "LGTM. Nit: a typo in the comment.\n\n```suggestion\n// @@\n```"},
}

func TestAnOutrightStatementCountsInEveryPart(t *testing.T) {
	for statement, vetoes := range map[string]bool{
		"Do not merge this yet.":                                   true,
		"The vent stays shut, which must be fixed before merging.": true,
		"Adds a vent; restore the guard before merging.":           true,
		"It touches the burner, so I am not approving it.":         true,
		"The vent: still blocking.":                                true,
		"Nine files were skipped.":                                 true,
		"Adds a check that blocks the merge.":                      false,
		"Sorts the two lists before merging them.":                 false,
		"Nothing needs to be fixed before merging.":                false,
		"Adds the `do not merge` label to drafts.":                 false,
		"The read is still blocking on the socket.":                false,
	} {
		for _, part := range unreadParts {
			body := strings.Replace(part.body, "@@", statement, 1)
			if got := Classify(preset(part.reviewer), OnReview, body); (got.Label == Approval) == vetoes || (vetoes && got.Summary) {
				t.Errorf("%s (%s): %s %q", got.Label, got.Why, part.reviewer, body)
			}
		}
	}
}

func TestAnOutrightStatementLeavesNitsNoFinishedReview(t *testing.T) {
	const nits = "<details><summary>Nitpick comments (1)</summary>\n\n`4`: **Rename it.**\n\n</details>\n\n<details><summary>Additional comments (1)</summary>\n\n"
	for remark, finished := range map[string]bool{"The vent looks right.": true, "The vent must be fixed first.": false} {
		if got := Classify(preset("coderabbit"), OnReview, nits+remark); got.Label != Nit || got.Verdict != finished || got.Summary != finished {
			t.Errorf("%q: %+v", remark, got)
		}
	}
}

func TestASettledFindingVetoesNothing(t *testing.T) {
	const old = "</summary>\n\nThe vent must be fixed before merging.\n\n</details>"
	for reviewer, body := range map[string]string{
		"copilot": "### Approval recommended\n\n<details><summary>Resolved since last review (1)" + old,
		"gitar":   "<b>Code Review</b> <kbd>Approved</kbd>\n\n<details><summary><kbd>1 resolved</kbd>" + old,
		"qodo":    "### Great, no issues found!\n\n<details><summary>Previous review results" + old,
	} {
		if got := Classify(preset(reviewer), OnComment, body); got.Label != Approval {
			t.Errorf("%s: %s (%s)", reviewer, got.Label, got.Why)
		}
	}
}

func TestAnyBotThatReadLessThanHalfDoesNotApprove(t *testing.T) {
	for note, cursory := range map[string]bool{
		"It reviews up to 50 files at a time, taken from the 300 changed.": true,
		"Analyzed 3 of 40 files.":                   true,
		"Analyzed 30 of 40 files.":                  false,
		"Reviewed 3 files with a total of 90 lines": false,
	} {
		got := Classify(preset("cubic"), OnReview, "No issues found\n\n<details><summary>Architecture diagram</summary>\n\n"+note)
		if got.Cursory != cursory || (got.Label == Approval) == cursory {
			t.Errorf("%q: %+v", note, got)
		}
	}
}

func TestAVerdictAgainstTheChangeObjectsWithoutAFinding(t *testing.T) {
	for name, body := range map[string]string{
		"copilot":  "<!-- ccr-overview-v2 -->\n### 🟡 Changes recommended\n\n**Findings:** None",
		"ellipsis": "Changes requested ❌\n\nReviewed everything up to abc1234 in 2 minutes.",
		"gitar":    "Code Review `🚫 Blocked`",
		"sandman":  "Decision: CHANGES_REQUESTED",
	} {
		if got := Classify(preset(name), OnReview, body); len(got.Objections) == 0 {
			t.Errorf("%s: %q raises no objection", name, body)
		}
	}
}
