package oacp

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"reviewloop/internal/channel/oacp/oacptest"
	"reviewloop/internal/review"
)

type edit func(f *fixture, m oacptest.Message)

func inMessage(pairs ...string) edit {
	return func(_ *fixture, m oacptest.Message) { replace(m.Path, pairs...) }
}

func inPacket(pairs ...string) edit {
	return func(f *fixture, _ oacptest.Message) { replace(f.packet(), pairs...) }
}

func inBoth(change func(string) string) edit {
	return func(f *fixture, m oacptest.Message) { rewrite(m.Path, change); rewrite(f.packet(), change) }
}

func withKey(line string) edit { return inMessage("subject:", line+"\nsubject:") }

func inBody(line string) edit { return inMessage("body: |\n", "body: |\n  "+line+"\n") }

func linkOut(f *fixture, name string) {
	outside := filepath.Join(f.t.TempDir(), "outside.yaml")
	check(os.Rename(name, outside))
	check(os.Symlink(outside, name))
}

func pad(s string) string { return s + "#" + strings.Repeat("x", maxFile) + "\n" }

func answered(t *testing.T, lgtm bool) (*fixture, oacptest.Message) {
	f := newFixture(t)
	f.ask("k1", 1, headA)
	if lgtm {
		return f, must(f.LGTM(vagueName))
	}
	return f, must(f.Feedback(emptyCart))
}

func wantHeld(t *testing.T, lgtm bool, cases map[string]edit) {
	for words, spoil := range cases {
		t.Run(words, func(t *testing.T) {
			f, m := answered(t, lgtm)
			spoil(f, m)
			mail, inbox := f.read(), tree(f.Path("agents", us, "inbox"))
			equal(t, "answers", conclusions(mail), "")
			wantNote(t, mail, words)
			f.ask("k2", 1, headB)
			f.tell(f.news(review.Landed, "k2", headA))
			equal(t, "inbox at the end", tree(f.Path("agents", us, "inbox")), inbox)
		})
	}
}

func TestABadLGTMIsHeldWithItsReason(t *testing.T) {
	wantHeld(t, true, map[string]edit{
		"is not valid YAML (line":           withKey("a: [b"),
		"is empty":                          func(_ *fixture, m oacptest.Message) { check(os.Truncate(m.Path, 0)) },
		"is not UTF-8":                      inMessage("Scripted", "Script\xe9"),
		"a repeated key":                    withKey("from: scripted"),
		"more than one YAML document":       withKey("---"),
		`the key "in_reply_to"`:             withKey("in_reply_to: x"),
		"it has no priority":                inMessage("priority: P1\n", ""),
		"its type must be":                  inMessage("review_lgtm", "review_ok"),
		"its created_at_utc must be":        inMessage(":01Z", ":01.5Z"),
		"its turns must be":                 withKey("turns: -1"),
		"its body must be text":             inMessage("body: |", "body:"),
		"at most 20000 characters":          inBody("x: " + strings.Repeat("購", maxBody)),
		"larger than 1 MiB":                 func(_ *fixture, m oacptest.Message) { rewrite(m.Path, pad) },
		"it is a link":                      func(f *fixture, m oacptest.Message) { linkOut(f, m.Path) },
		"not a regular file":                func(_ *fixture, m oacptest.Message) { check(os.Remove(m.Path)); check(syscall.Mkfifo(m.Path, 0o644)) },
		"expired at 2026-01-05T09:00:30Z":   withKey("expires_at: 2026-01-05T09:00:30Z"),
		"its sender is stranger":            inMessage("from: scripted", "from: stranger"),
		"not addressed to reviewloop":       inMessage("to: reviewloop", "to: [ann, bob]"),
		"one to ten other agents":           inMessage("to: reviewloop", "to: [reviewloop, scripted]"),
		"about another pull request":        inMessage(`related_pr: "7"`, `related_pr: "8"`),
		"body names another pull request":   inBody("repo: acme/other"),
		"its conversation is not":           inMessage("conv-20260105", "conv-20260104"),
		"lacks the conversation_id":         inMessage("conversation_id:", "context_keys:"),
		"none of our requests":              inMessage("parent_message_id: ", "parent_message_id: x"),
		"for round 2":                       inMessage("round: 1", "round: 2"),
		"for round 3":                       inBody("review_round: 3"),
		"round is not a number":             inMessage("round: 1", "round: first"),
		"its body has a repeated key":       inBody("merge_ready: false"),
		"quality_gate_result is not pass":   inMessage("result: pass", "result: fail"),
		"merge_ready is not true":           inMessage("ready: true", "ready: false"),
		"blocking_count is not 0":           inBody("blocking_count: 1"),
		"nit 1 is neither P2 nor P3":        inMessage("tier: P3", "tier: P1"),
		"nit 2 is neither P2 nor P3":        inBody("follow_ups: [{tier: P0, summary: Data is lost}]"),
		"nit 1 has no summary":              inMessage("summary:", "title:"),
		"its conversation_id must be of th": inMessage("conv-20260105", "conv-2026"),
	})
}

func TestBadFeedbackIsHeldWithItsReason(t *testing.T) {
	wantHeld(t, false, map[string]edit{
		"it names no round":         inMessage("  round: 1\n", ""),
		"it has no blocking_count":  inMessage("blocking_count", "count"),
		"blocking_count of 2":       inMessage("blocking_count: 1", "blocking_count: 2"),
		"not a full commit name":    inMessage(string(headA), headA.Short()),
		"none is named":             inMessage("findings_packet", "packet"),
		"leaves the project":        inMessage("packets/findings/", "packets/../../shop/packets/findings/"),
		"its path leaves":           func(f *fixture, m oacptest.Message) { replace(m.Path, "packets/", f.Path("packets")+"/") },
		"not a .yaml file":          inMessage("_r1.yaml", "_r1.txt"),
		"no such file":              func(f *fixture, _ oacptest.Message) { check(os.Remove(f.packet())) },
		"it is a link":              func(f *fixture, _ oacptest.Message) { linkOut(f, f.packet()) },
		"is reached through one":    func(f *fixture, _ oacptest.Message) { linkOut(f, f.Path("packets")) },
		"larger than 1 MiB":         func(f *fixture, _ oacptest.Message) { rewrite(f.packet(), pad) },
		"is not valid YAML":         inPacket("round: 1", "round: [1"),
		"for round 2":               inPacket("round: 1", "round: 2"),
		"is for another head":       inPacket(string(headA), string(headC)),
		"is another reviewer's":     inPacket("reviewer: scripted", "reviewer: ann"),
		"none of P0 to P3":          inPacket("P1", "high"),
		"finding 2 has no id of it": inPacket("findings:\n", "findings:\n  - {id: F-001, severity: P3, status: fixed}\n"),
		"finding 1 says nothing":    inPacket("evidence", "a", "recommendation", "b"),
	})
}

func TestAnLGTMOfAnotherHeadIsStaleUntilBothMessagesAreSent(t *testing.T) {
	for head, words := range map[string]string{string(headC): "is for head ccccccc", headA.Short(): "no full validated_head", `""`: "no full validated_head"} {
		f, m := answered(t, true)
		replace(m.Path, string(headA), head)
		mail := f.read()
		if wantNote(t, mail, words); mail.Answers[0].Head == headA {
			t.Errorf("%s was read as the head", head)
		}
		f.ask("k2", 2, headA)
		equal(t, "delivered", f.kinds(peer, "inbox"), "request addressed request")
		equal(t, "archive", f.kinds(us, "inbox/archive"), "lgtm")
	}
}

func TestFeedbackOutweighsAnLGTMOnTheSameRequest(t *testing.T) {
	f, lgtm := answered(t, true)
	check(os.Remove(f.Path("agents", peer, "outbox", filepath.Base(lgtm.Path))))
	must(f.Feedback(emptyCart))
	equal(t, "answers", conclusions(f.read()), "k1:fail")
	check(os.Remove(f.packet()))
	equal(t, "answers when the feedback cannot be read", conclusions(f.read()), "")
}

func TestVariantsReadLikeTheCleanForm(t *testing.T) {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	both := map[string]edit{
		"review_round":       inMessage("  round:", "  review_round:"),
		"a quoted round":     inMessage("round: 1", `round: " 1"`),
		"an upper-case head": inMessage(string(headA), strings.ToUpper(string(headA))),
		"a null escalation":  inBody("escalation: null"),
		"unknown body keys":  inBody("task_id:\n  telemetry: {turns: 3}"),
		"telemetry":          withKey("model: m\nturns: 3\nest_cost_usd: 0.25"),
		"a broadcast":        inMessage("to: reviewloop", "to: [ann, reviewloop]"),
		"not yet expired":    withKey("expires_at: 2026-01-06T00:00:00Z"),
		"a copy in the archive": func(f *fixture, m oacptest.Message) {
			f.write("agents/reviewloop/inbox/archive/copy.yaml", string(must(os.ReadFile(m.Path))))
		},
		"other files": func(f *fixture, _ oacptest.Message) {
			for _, name := range []string{".gitkeep", "._a.yaml", ".a.yaml.tmp-1-abcdef", "notes.txt"} {
				f.write("agents/reviewloop/inbox/"+name, "?")
			}
		},
	}
	ofLGTM := map[string]edit{
		"CRLF":            inMessage("\n", "\r\n"),
		"byte order mark": func(_ *fixture, m oacptest.Message) { rewrite(m.Path, func(s string) string { return "\ufeff" + s }) },
		"letter case":     inMessage("pass", "PASS", "true", "True", "P3", "p3"),
		"no round":        inMessage("  round: 1\n", ""),
		"follow_ups":      inMessage("nits:", "follow_ups:"),
		"mirrored nits":   inBody("follow_ups: [" + vagueName.Summary + "]"),
		"no follow_ups":   inBody("follow_ups: none"),
	}
	ofFeedback := map[string]edit{
		"CRLF":             inBoth(crlf),
		"byte order mark":  inBoth(func(s string) string { return "\ufeff---\r\n" + crlf(s) + "\r\n" }),
		"no heads":         inBoth(strings.NewReplacer("validated_head", "a", "reviewed_head", "b").Replace),
		"letter case":      inPacket("P1", "p1", "open", "Open"),
		"an unmarked P1":   inPacket("blocking: true", "blocking: false"),
		"an unmarked P2":   inPacket("blocking: true", "area: code", "P1", "P2"),
		"a range of lines": inPacket("line: 12", "line: 12-14"),
		"a fixed finding":  inPacket("findings:\n", "findings:\n  - {id: F-009, severity: P0, status: fixed}\n"),
	}
	for lgtm, own := range map[bool]map[string]edit{true: ofLGTM, false: ofFeedback} {
		for _, variants := range []map[string]edit{both, own} {
			for name, vary := range variants {
				f, m := answered(t, lgtm)
				clean := f.read()
				vary(f, m)
				equal(t, m.Type+" with "+name, f.read(), clean)
				equal(t, "answers", len(clean.Answers), 1)
			}
		}
	}
}

func TestFailedValidationIsTheFindingWhenNothingElseBlocks(t *testing.T) {
	f := newFixture(t)
	f.ask("k1", 1, headA)
	must(f.Feedback())
	replace(f.packet(), "result: pass", "result: fail")
	equal(t, "findings", f.read().Answers[0].Findings, []review.Finding{
		{Ref: "QA-1", Severity: review.Blocker, Body: "The reviewer's validation did not pass (fail): true"},
	})
}

func TestAnAnswerThatWeActedOnDoesNotExpire(t *testing.T) {
	f, m := answered(t, false)
	withKey("expires_at: 2026-01-05T10:00:00Z")(f, m)
	f.ask("k2", 2, headB)
	f.about.Now = f.about.Now.Add(24 * time.Hour)
	equal(t, "answers", conclusions(f.read()), "k1:fail")
}

func TestTheReviewersClockIsKeptInBounds(t *testing.T) {
	for year, want := range map[string]time.Duration{"2020": -time.Minute, "2030": 0} {
		f, m := answered(t, true)
		replace(m.Path, "2026-01-05T", year+"-01-05T")
		equal(t, "time", f.read().Answers[0].At, f.about.Now.Add(want))
	}
}
