package review

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"reviewloop/internal/pr"
)

const (
	base = "1111111111111111111111111111111111111111"
	head = "abcdef0123456789abcdef0123456789abcdef01"
)

// step is one response in a preset's story. In its body a tilde stands for a backtick, and
// each finding is given by its title.
type step struct {
	on   Surface
	body string
	want Reading
}

func outage(kind OutageKind, wait time.Duration) Reading {
	return Reading{Label: Unavailable, Outage: Outage{Kind: kind, Wait: wait}}
}

func one(label Label, severity Severity, title string) Reading {
	return Reading{Label: label, Findings: []Finding{{Severity: severity, Body: title}}}
}

var atWork = Reading{Label: Boilerplate, Working: true}

func codexState(status string, findings string) string {
	return `<!-- codex-pull-request-review-summary -->
<!-- codex-review-state:v1 {"code_review":{"commit_sha":"` + head + `","has_any_findings":` + findings +
		`,"has_unresolved_findings":` + findings + `,"status":"` + status + `"},"security_review":{"commit_sha":"` + base + `","status":null}} -->`
}

var stories = map[string][]step{
	"codex": {
		{OnComment, codexState("running", "null"), Reading{Label: Boilerplate, Working: true, Commit: head}},
		{OnReview, "### 💡 Codex Review\n\nhttps://github.com/o/r/blob/" + head + "/kiln/fire.go#L8-L9\n**<sub>![P1 Badge](x)</sub> Stop the timer**\n\nIt runs on.\n\n" +
			"<details><summary>ℹ️ About Codex in GitHub</summary>\n\nA 👍 means none.\n</details>",
			Reading{Label: Feedback, Verdict: true, Findings: []Finding{{Severity: Blocker, Path: "kiln/fire.go", Line: 8, Body: "Stop the timer"}}}},
		{OnInline, "**![P3 Badge](x) Spell the unit out**\n\nUseful? React with 👍 / 👎.", one(Nit, Minor, "Spell the unit out")},
		{OnComment, codexState("completed", "true"), Reading{Label: Feedback, Verdict: true, Commit: head}},
		{OnComment, "You have reached your Codex usage limits. Try again in 2 hours.", outage(Quota, 2*time.Hour)},
		{OnComment, "To use Codex here, connect an account.", outage(Declined, 0)},
		{OnComment, "Codex Review: Didn't find any major issues. Neat.\n\n**Reviewed commit:** ~ABCDEF0123~", Reading{Label: Approval, Verdict: true, Commit: head[:10]}},
		{OnComment, codexState("completed", "false"), Reading{Label: Approval, Verdict: true, Commit: head}},
	},
	"coderabbit": {
		{OnComment, "<!-- This is an auto-generated comment: review in progress by coderabbit.ai -->", atWork},
		{OnReview, "**Actionable comments posted: 2**\n\n> [!CAUTION]\n> <details>\n> <summary>⚠️ Outside diff range comments (1)</summary><blockquote>\n>\n" +
			"> <details>\n> <summary>kiln/cool.go (1)</summary><blockquote>\n>\n> ~40-44~: _🟠 Major_\n>\n> **The door opens too early.**\n>\n> </blockquote></details>\n>\n> </blockquote></details>\n\n" +
			"<details>\n<summary>🧹 Nitpick comments (2)</summary>\n\n~a.go~ ~3~: **Sort these.**\n\n~b.go~ ~5~: **Shorten this.**\n\n</details>",
			Reading{Label: Feedback, Verdict: true, Announced: 2, Findings: []Finding{
				{Severity: Blocker, Path: "kiln/cool.go", Line: 40, Body: "The door opens too early."},
				{Severity: Minor, Path: "a.go", Line: 3, Body: "Sort these."},
				{Severity: Minor, Path: "b.go", Line: 5, Body: "Shorten this."},
			}}},
		{OnComment, "No actionable comments were generated.\n\n<!-- final_review_risk_start -->\n**Merge Risk:** _🟠 High_\n\nThe door opens too early.\n<!-- final_review_risk_end -->\n\n" +
			"<details>\n<summary>Pre-merge checks</summary>\n\nFine.\n</details>",
			Reading{Label: Feedback, Verdict: true, Findings: []Finding{{Severity: Blocker, Body: "The door opens too early."}}}},
		{OnInline, "_⚠️ Potential issue_ | _🟡 Minor_\n\n**Round first.**", one(Feedback, Blocker, "Round first.")},
		{OnComment, "> [!WARNING]\n> ## Rate limit exceeded\n>\n> Please wait **4 minutes and 10 seconds**.", outage(Quota, 250*time.Second)},
		{OnComment, "No actionable comments were generated in the recent review.\n\n<details>\n<summary>Commits</summary>\n\nReviewing files that changed between " +
			base + " and " + head + ".\n\n</details>\n\n## Walkthrough\n\n" + strings.Repeat("| **a** <br> ~b.go~ |\n", 100), Reading{Label: Approval, Verdict: true, Commit: head}},
	},
	"copilot": {
		{OnReview, "### 🟡 Changes recommended\n\n**Findings:** 1\n\n<details><summary>Open (1)</summary>\n\n- [Timer runs on](#discussion_r1)\n</details>",
			Reading{Label: Feedback, Verdict: true, Announced: 1}},
		{OnInline, "Is the glaze dry by now?", one(Feedback, Blocker, "Is the glaze dry by now?")},
		{OnReview, "### 🟢 Approval recommended\n\n<details>\n<summary>Previously missed (1)</summary>\n\n<details>\n<summary><img alt=\"Medium severity\"> Close the vent</summary>\n\n" +
			"~kiln/\u200bvent.go:92~\n\nIt stays open.\n</details>\n</details>",
			Reading{Label: Feedback, Verdict: true, Findings: []Finding{{Severity: Blocker, Path: "kiln/vent.go", Line: 92, Body: "Close the vent"}}}},
		{OnReview, "Copilot encountered an error and stopped.", outage(Broken, 0)},
		{OnReview, "### 🟢 Approval recommended\n\n**Findings:** None", Reading{Label: Approval, Verdict: true}},
	},
	"claude": {
		{OnComment, "Claude Code is working…", atWork},
		{OnInline, "🔴 The timer runs on.", one(Feedback, Blocker, "The timer runs on.")},
		{OnReview, "**No new blocking issues.**\n\n- 🟡 ~kiln.go:4~: a vague name.\n\n<!-- bhrv:01 -->",
			Reading{Label: Nit, Verdict: true, Findings: []Finding{{Severity: Minor, Path: "kiln.go", Line: 4, Body: "a vague name."}}}},
		{OnComment, "**Claude encountered an error**\n\nLGTM", outage(Broken, 0)},
		{OnComment, "**Claude finished @dev's task**\n\n---\nThe timer stops with the kiln.\n\nLGTM.", Reading{Label: Approval, Verdict: true}},
		{OnReview, "**Nothing blocking.**\n\n<!-- bhrv:02 -->", Reading{Label: Approval, Verdict: true}},
	},
	"gemini": {
		{OnReview, "## Summary of Changes\n\nI'm currently reviewing this pull request.", atWork},
		{OnReview, "## Code Review\n\nThe change looks good overall. I have one comment.", Reading{Label: Feedback, Verdict: true}},
		{OnInline, "![high](x)\n\nThe timer runs on.", one(Feedback, Blocker, "The timer runs on.")},
		{OnComment, "> [!WARNING]\n> You have reached your daily quota limit. Please wait up to 24 hours.", outage(Quota, 24*time.Hour)},
		{OnComment, "This edition has been sunset.", outage(Retired, 0)},
		{OnReview, "## Code Review\n\nThis stops the timer. I have no feedback to provide.", Reading{Label: Approval, Verdict: true}},
	},
	"cursor": {
		{OnReview, "<!-- BUGBOT_REVIEW -->\nBugbot has reviewed your changes and found 3 potential issues.", Reading{Label: Feedback, Verdict: true, Announced: 3}},
		{OnInline, "### Timer runs on\n\n**High Severity**\n\nIt is never stopped.", one(Feedback, Blocker, "Timer runs on")},
		{OnComment, "<h3>Bugbot couldn't run - usage limit reached</h3>", outage(Quota, 0)},
		{OnComment, "Bugbot reviewed your changes and found no new issues!", Reading{Label: Ambiguous}},
		{OnReview, "<!-- BUGBOT_REVIEW -->\n✅ Bugbot reviewed your changes and found no new issues!\n\n<sup>By Cursor Bugbot for commit " + head + ".</sup>",
			Reading{Label: Approval, Verdict: true, Commit: head}},
	},
	"greptile": {
		{OnComment, "<h2>Confidence Score: 3/5</h2>\n\n<h2>Findings</h2>\n\n1. <img alt=\"P1\"> [Timer runs on](https://github.com/o/r/pull/1#discussion_r7)",
			Reading{Label: Feedback, Verdict: true, Reserves: true, Objections: []string{"Confidence Score: 3/5"}}},
		{OnComment, "<!-- greptile_outside_diff -->\n\n<h3>Comments Outside Diff</h3>\n\n- <img alt=\"P1\"> **Old unit** ~log.go:20~\n\n  It is still in feet.",
			Reading{Label: Feedback, Verdict: true, Findings: []Finding{{Severity: Blocker, Path: "log.go", Line: 20, Body: "Old unit log.go:20"}}}},
		{OnComment, "Too many files changed for review.", outage(Declined, 0)},
		{OnComment, "<h2>Confidence Score: 5/5</h2>\n\n<sub>Last reviewed commit: [\"Stop it\"](https://github.com/o/r/commit/" + head + ")</sub>",
			Reading{Label: Approval, Verdict: true, Commit: head}},
	},
	"qodo": {
		{OnComment, "<h3>Qodo is busy working</h3>", atWork},
		{OnComment, "<h3>Code Review by Qodo</h3>\n\n<img alt=\"Action required\">\n\n<details>\n<summary>1. <s>Old</s> <code>✓ Resolved</code></summary>\n</details>\n\n" +
			"<details>\n<summary>2. Timer runs on</summary>\n\nStop it.\n</details>", Reading{Label: Feedback, Verdict: true, Findings: []Finding{{Severity: Blocker, Body: "Timer runs on"}}}},
		{OnComment, "<h3>Qodo reviews are paused.</h3>", outage(Declined, 0)},
		{OnComment, "<h3>Great, no issues found!</h3>\n\n<!-- https://github.com/o/r/commit/" + head + " -->\n\n<details><summary>Previous reviews</summary>\n\n" +
			"<code>🐞 Bugs (1)</code>\n\n<!-- https://github.com/o/r/commit/" + base + " -->\n</details>", Reading{Label: Approval, Verdict: true, Commit: head}},
	},
	"sourcery": {
		{OnReview, "Hey - I've found 1 issue, and left some high level feedback:\n\n- Share the two timers.\n\n***\n\nRate me.",
			Reading{Label: Feedback, Verdict: true, Announced: 1, Findings: []Finding{{Severity: Blocker, Body: "Share the two timers."}}}},
		{OnInline, "**nitpick (typo):** One l in kiln.", one(Nit, Minor, "One l in kiln.")},
		{OnReview, "Sorry @dev, your review budget is spent.", outage(Quota, 0)},
		{OnReview, "### Sourcery assessment\n\n**Approved.**", Reading{Label: Boilerplate, Cursory: true}},
		{OnReview, "Hey - I've reviewed your changes and they look great!", Reading{Label: Approval, Verdict: true}},
	},
	"cubic": {
		{OnReview, "**2 issues found** across 3 files\n\n<details><summary>Prompt for AI agents</summary>\n\nFix them.\n</details>", Reading{Label: Feedback, Verdict: true, Announced: 2}},
		{OnInline, "P1: The timer runs on.", one(Feedback, Blocker, "The timer runs on.")},
		{OnInline, "P3: Spell the unit out.", one(Nit, Minor, "Spell the unit out.")},
		{OnComment, "cubic command failed: Unknown error", outage(Broken, 0)},
		{OnReview, "**No issues found** across 1 file\n\n<!-- cubic:review-post:job_1:" + head + ":x -->", Reading{Label: Approval, Verdict: true, Commit: head}},
	},
	"devin": {
		{OnComment, "Starting Devin Review.", atWork},
		{OnReview, "**Devin Review** found 2 new potential issues.", Reading{Label: Feedback, Verdict: true, Announced: 2}},
		{OnInline, "<!-- devin-review-comment {} -->\n\n🔴 **The timer runs on**\n\nStop it.", one(Feedback, Blocker, "The timer runs on")},
		{OnInline, "📝 **Info: The vent is safe**", one(Nit, Minor, "The vent is safe")},
		{OnInline, "✅ **Resolved**: The timer is stopped.", Reading{Label: Boilerplate}},
		{OnReview, "## ✅ Devin Review: No Issues Found\n\nDevin Review analyzed this PR and found no potential bugs to report.", Reading{Label: Approval, Verdict: true}},
	},
	"ellipsis": {
		{OnReview, "> [!CAUTION]\n> **Changes requested ❌**\n> <details>\n> <summary>Reviewed everything up to " + base + " in 9 seconds.</summary>\n> </details>",
			Reading{Label: Feedback, Verdict: true, Commit: base, Reserves: true, Objections: []string{"Changes requested ❌"}}},
		{OnInline, "The timer is never stopped.", one(Feedback, Blocker, "The timer is never stopped.")},
		{OnReview, "> [!IMPORTANT]\n> **Looks good to me!  :+1:**\n> <details>\n> <summary>Reviewed " + head + " in 9 seconds.</summary>\n>\n" +
			"> <details>\n> <summary>1. <code>kiln.go:4</code></summary>\n>\n> - **Draft comment:** Please fix the crash.\n> </details>\n> </details>",
			Reading{Label: Approval, Verdict: true, Commit: head}},
	},
	"gitar": {
		{OnComment, "<kbd>Reviewing your code</kbd>", atWork},
		{OnComment, "<details open>\n<summary><b>Code Review</b> <kbd>⚠️ Changes requested</kbd></summary>\n\n<details>\n<summary>⚠️ <b>Bug:</b> The timer runs on</summary>\n\n" +
			"<kbd>📄 kiln.go:4-6</kbd>\n\nStop it.\n</details>\n</details>",
			Reading{Label: Feedback, Verdict: true, Findings: []Finding{{Severity: Blocker, Path: "kiln.go", Line: 4, Body: "The timer runs on"}}}},
		{OnInline, "💡 **Edge Case:** An empty kiln", one(Nit, Minor, "An empty kiln")},
		{OnComment, "<details>\n<summary><b>Code Review</b> <kbd>✅ Approved</kbd> <kbd>1 resolved / 1 findings</kbd></summary>\n\nStops the timer.\n\n" +
			"<details>\n<summary><kbd>✅ 1 resolved</kbd></summary>\n\nThe timer leaks.\n</details>\n</details>", Reading{Label: Approval, Verdict: true}},
	},
	"codeant": {
		{OnComment, "CodeAnt AI is reviewing your PR.", atWork},
		{OnInline, "**Suggestion:** The timer runs on.\n\n**Severity Level:** Major ⚠️", one(Feedback, Blocker, "The timer runs on.")},
		{OnComment, "## Nitpicks 🔍\n\n<table><tr><td>🔒 <strong>No security issues identified</strong></td></tr></table>", Reading{Label: Boilerplate}},
		{OnComment, "CodeAnt AI finished reviewing your PR.", Reading{Label: Boilerplate}},
	},
	"sandman": {
		{OnComment, "## Findings\n\n### Blocking\n- ~kiln.go:7~: the timer runs on.\n- No test.\n\n### Nit\n- A blank line.\n\n## Decision\n\n**CHANGES_REQUESTED**",
			Reading{Label: Feedback, Verdict: true, Findings: []Finding{
				{Severity: Blocker, Path: "kiln.go", Line: 7, Body: "the timer runs on."}, {Severity: Blocker, Body: "No test."}, {Severity: Minor, Body: "A blank line."},
			}}},
		{OnComment, "The review failed.", outage(Broken, 0)},
		{OnComment, "## Summary\n\n**APPROVED**\n\n## Decision\n\nUndecided.", Reading{Label: Ambiguous}},
		{OnComment, "## Decision\n\n**APPROVED**\n\n## Previous review progress\n\n- **Blocking**: the timer. Resolved.", Reading{Label: Approval, Verdict: true}},
	},
}

func TestEachPresetFromRequestToVerdict(t *testing.T) {
	for _, name := range builtIns.Names() {
		t.Run(name, func(t *testing.T) {
			if len(stories[name]) == 0 {
				t.Fatal("no story")
			}
			for i, s := range stories[name] {
				got := Classify(preset(name), s.on, strings.ReplaceAll(s.body, "~", "`"))
				for n := range got.Findings {
					got.Findings[n].Body = Title(got.Findings[n].Body)
				}
				if diff := cmp.Diff(s.want, got, cmpopts.IgnoreFields(Reading{}, "Why", "Summary", "Tone", "OnlyNew", "From"), cmpopts.IgnoreFields(Finding{}, "Level")); diff != "" || got.Why == "" {
					t.Errorf("step %d (%s):\n%s", i, got.Why, diff)
				}
			}
		})
	}
}

func TestAFoldedFindingKeepsItsCodeAndNothingOfItsNeighbours(t *testing.T) {
	finding := "`4`: **Stop it.**\n\n```go\nt.Stop()\n```"
	body := "> <details>\n> <summary>Outside diff range comments (1)</summary>\n>\n> " + strings.ReplaceAll(finding, "\n", "\n> ") + "\n>\n> </details>\n\nThe end."
	got := Classify(preset("coderabbit"), OnReview, body).Findings
	if diff := cmp.Diff([]Finding{{Severity: Blocker, Body: finding}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestChecks(t *testing.T) {
	const claude = "Claude Code Review"
	counts := func(normal string) string { return `<!-- bughunter-severity: {"normal": ` + normal + `, "nit": 0} -->` }
	for name, c := range map[string]struct {
		reviewer string
		check    pr.Check
		want     Label
	}{
		"someone else's":         {"claude", pr.Check{Name: "test", State: pr.Running}, ""},
		"running":                {"cursor", pr.Check{Name: "cursor bugbot", State: pr.Running}, Boilerplate},
		"green is no verdict":    {"coderabbit", pr.Check{Name: "CodeRabbit", State: pr.Passed, Title: "Review completed"}, ""},
		"clean":                  {"claude", pr.Check{Name: claude, State: pr.Passed, Title: "Code review found no issues", Text: counts("0")}, Approval},
		"clean without counts":   {"claude", pr.Check{Name: claude, State: pr.Passed, Title: "Code review found no issues"}, ""},
		"clean but cancelled":    {"claude", pr.Check{Name: claude, State: pr.Failed, Text: counts("0")}, ""},
		"neutral with a finding": {"claude", pr.Check{Name: claude, State: pr.Passed, Text: counts("2")}, Feedback},
		"timed out":              {"claude", pr.Check{Name: claude, State: pr.Passed, Title: "Code review timed out", Text: counts("0")}, Unavailable},
	} {
		got, ok := preset(c.reviewer).ReadCheck(c.check)
		if got.Label != c.want || ok != (c.want != "") || got.Working != (c.want == Boilerplate) {
			t.Errorf("%s: got %+v, %v; want %q", name, got, ok, c.want)
		}
	}
}

func TestReactionsMeanOnlyWhatThePresetSays(t *testing.T) {
	codex := preset("codex")
	if got := codex.ReadReaction(pr.ThumbsUp); got.Label != Approval || got.Verdict {
		t.Errorf("thumbs up: %+v", got)
	}
	if got := codex.ReadReaction(pr.Eyes); !got.Working {
		t.Errorf("eyes: %+v", got)
	}
	if got := preset("gemini").ReadReaction(pr.ThumbsUp); got.Label != Boilerplate || got.Working {
		t.Errorf("another bot's thumbs up: %+v", got)
	}
}

func TestAQuotaNoticeGivesItsTime(t *testing.T) {
	for notice, want := range map[string]Outage{
		"Next review available in: 41 minutes":      {Wait: 41 * time.Minute},
		"Ask again in about an hour.":               {Wait: time.Hour},
		"Wait 1 day, 2 hours and 30 min.":           {Wait: 26*time.Hour + 30*time.Minute},
		"Try again in 99999999999 days.":            {Wait: maxWait},
		"It resets on 2031-02-03 at 04:05 UTC.":     {Until: time.Date(2031, 2, 3, 4, 5, 0, 0, time.UTC)},
		"It resets at 2031-02-03T04:05:06+01:00.":   {Until: time.Date(2031, 2, 3, 3, 5, 6, 0, time.UTC)},
		"It resets on 2031-02-31.":                  {},
		"The plan allows for 5 reviews of 9 files.": {},
	} {
		want.Kind = Quota
		if got := Classify(preset("coderabbit"), OnComment, "## Review limit reached\n\n"+notice).Outage; !cmp.Equal(got, want) {
			t.Errorf("%q: got %+v, want %+v", notice, got, want)
		}
	}
}
