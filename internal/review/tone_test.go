package review

import "testing"

func TestTone(t *testing.T) {
	for name, c := range map[string]struct {
		is      func(Tone) bool
		yes, no []string
	}{
		"doubts": {
			func(t Tone) bool { return t.Doubts },
			[]string{
				"Hmm, wait. Scratch that.", "I take that back", "Not sure this is right", "This took production down.", "Revoking my approval.", "I spoke too soon.",
				"Approved by mistake.", "That was meant for another PR.", "Something feels off to me.", "Is this the right branch?", "👎", "~~LGTM~~", "まだです。",
				"Actually, wait. `up()` drops a column. Please revert it.", "/lgtm cancel", "I want to take another look.",
			},
			[]string{"I will base my own branch on this one.", "Much better", "Thanks!", "LGTM", "Please add a changelog entry.", "nit: sort these", "No concerns.", "The support team asked for this."},
		},
		"holds": {
			func(t Tone) bool { return t.Holds },
			[]string{
				"Wait, do not merge this yet.", "Please don't merge", "Do not merge, I found a bug.", "hold off on merging", "DNM", "/hold", "NACK", "DO NOT MERGE until legal has replied",
				"This should not be merged before the release.", "Let's not merge this today.", "Putting this on hold.", "LGTM, but don't merge it yet", "Please hold off for now.", "**Do not merge** 🛑",
				"Let's wait with this until Monday.", "Please wait for my review.",
				"Please don't auto-merge this", "Please do not automerge this", "Do not squash-merge this yet", "Please do not squash and merge yet", "Only merge after #12 is deployed",
				"Merge only after #12 is deployed", "Code freeze, no merges until Monday", "Merging this now will break prod, please wait", "Do not even think about merging this",
				"I don't think we should merge this yet.", "I don't want this merged before the release.", "This has to wait until Monday.", "Please don't hit the merge button.", "Avoid merging this today.",
				"Please wait for QA sign-off before merging this.", "Wait for #12 before merging", "Blocked on #12", "Holding this until #12 lands", "Before merging, please wait for legal.",
				"Let's wait until the migration has run before we merge.", "This needs a security sign-off before it goes in.",
				"Do not merge at this time", "Please do not merge in its current state", "Don't merge over the weekend", "Don't merge my PR yet", "I wouldn't merge this yet",
				"We're not merging this until Monday", "This is not mergeable yet", "This must be merged after #12", "Do not merge these changes.", "Do not merge the migration yet.",
				"I don't think this is ready to merge.", "I'm not comfortable merging this.", "Approved pending QA.", "LGTM once #12 lands.",
				"I'd prefer not to merge this today.", "It is too risky to merge.", "I'm against merging this.", "Please leave the merge to me.", "Can we hold off on this?",
				"Can we wait until Monday to merge?", "Could you not merge this yet?", "Let's park this for now.", "#12 needs to be merged first.",
			},
			[]string{
				"> Do not merge\n\nWhy?", "`do not merge`", "```\n/hold\n```", "Please fix `load` before merging.", "Don't merge these two functions.", "Don't merge this with the other loop.",
				"/hold cancel", "/unhold", "The map does not hold it.", `I removed the "do not merge" label.`, "No need to hold off.", "Git can't merge these files.", "I can't merge this, I lack permission.", "No longer on hold.",
				"Please wait for the lock here.", "Don't hesitate to merge.", "Don't forget to merge main.", "No reason not to merge.", "The code freeze is over.", "Only merge the keys that are set.", "Avoid merging the two maps.",
				"No need to wait for me before merging.", "Wait for the lock before merging the maps.", "No longer blocked on #12.", "The reader is blocked on the lock.",
				"It does not merge the maps.", "This will not merge cleanly.", "Anything else before merging?", "Nothing to do before merging.", "Feel free to merge once CI is green.",
				"Merge when ready.", "I will merge once Maya approves.", "Why is this not merged yet?", "There are no merge conflicts.", "Why not merge it?",
				"I can't wait to merge this", "I am not allowed to merge, can you?", "Tested before merging, all good.", "LGTM pending CI.", "Don't wait for me to merge.", "We do not ship the test files.",
			},
		},
		"persists": {
			func(t Tone) bool { return t.Persists },
			[]string{"I can still reproduce it.", "I still see it", "Still getting the same error.", "It still reproduces for me."},
			[]string{"Still LGTM", "The tests still pass.", "I can no longer reproduce it.", "We still get the same result."},
		},
		"aimless": {
			func(t Tone) bool { return t.Aimless },
			[]string{"Here too", "And here.", "Here as well", "Again", "Oops", "No need"},
			[]string{"Nice", "Thanks!", "👍", "Good catch", "Makes sense", "Nice here too", "LGTM", "This is fixed now."},
		},
		"defends": {
			func(t Tone) bool { return t.Defends },
			[]string{"Works as intended.", "This is correct", "I tested it, it works", "I checked, no issues.", "Yes, I tested it locally."},
			[]string{"Works now.", "Fixed, the tests pass.", "Thanks!", "You're right, that works."},
		},
		"lets be": {
			func(t Tone) bool { return t.LetsBe },
			[]string{"Leave it as is.", "You can ignore that"},
			[]string{"Never mind, I misread the code. The line is right as it is!", "False positive, leave it as is."},
		},
		"releases": {
			func(t Tone) bool { return t.Releases },
			[]string{"OK to merge.", "go ahead", "/unhold", "/hold cancel", "ready to merge now", "Legal signed it off, go ahead.", "Lifting my hold.", "The bug was on my side. OK to merge."},
			[]string{
				"OK to merge once CI passes.", "OK to merge?", "Not OK to merge.", "Go ahead and rewrite it.", "> OK to merge", "Fix `load`, then go ahead.", "Next Monday, go ahead.",
				"OK to merge. Just kidding.", "Thanks!", "If Maya agrees, go ahead.", "Go ahead and review.", "Go ahead and merge the other PR.",
			},
		},
		"acknowledges": {
			func(t Tone) bool { return t.Acknowledges },
			[]string{"Good catch, will fix.", "Thanks!", "Done", "Fixed in abc1234", "Addressed", "👍", "You're right, thanks.", "Fixed in `abc1234`: it now closes the file."},
			[]string{"The caller closes it.", "Good catch, but the caller closes it.", "Won't fix.", "Thanks, this is intended.", "Done?", "The parser folds case itself."},
		},
		"withdraws": {
			func(t Tone) bool { return t.Withdraws },
			[]string{"Never mind, I misread the code. The line is right as it is.", "You're right, ignore this", "My mistake: it is closed by the caller.", "You're right, I withdraw the comment."},
			[]string{"Good point", "OK", "You're right.", "Never mind the name, fix the leak.", "My mistake, I meant the other loop.", "Withdrawn if you add a test."},
		},
		"proposes": {
			func(t Tone) bool { return t.Proposes },
			[]string{"On it.", "A nil check is coming in the next commit.", "Adding a nil check.", "My plan is to return early.", "Fixed locally, pushing after lunch.", "Shall I guard it?", "Will do", "Shall I add a check before merging?"},
			[]string{"The caller closes it.", "Fixed in abc1234", "Thanks!", "We already check this in `load`.", "It can't be nil here.", "Won't fix.", "I will not change this.", "Can I merge now?", "I will do it in a follow-up."},
		},
		"admits": {
			func(t Tone) bool { return t.Admits },
			[]string{"You are right, it needs a guard.", "Yes, that is a real bug.", "Good catch", "Done", "I forgot that case."},
			[]string{"The caller closes it.", "Thanks!", "This is intended.", "Won't fix: it is intended.", "There is nothing to fix here.", "The line is right as it is."},
		},
		"agrees": {
			func(t Tone) bool { return t.Agrees },
			[]string{"Good point", "Makes sense", "OK", "You're right, it is closed by the caller."},
			[]string{"OK, but it still leaks.", "Makes sense?", "Thanks.", "Good point. The admin path is different."},
		},
	} {
		for _, surface := range []Surface{OnComment, OnInline} {
			for want, bodies := range map[bool][]string{true: c.yes, false: c.no} {
				for _, body := range bodies {
					if got := Classify(nil, surface, body); c.is(got.Tone) != want {
						t.Errorf("%s, %s: %q is %s, %+v", name, surface, body, got.Label, got.Tone)
					}
				}
			}
		}
	}
}

func TestWhichTonesHaveAFinding(t *testing.T) {
	for body, want := range map[string]int{
		"Wait, do not merge this yet.": 0, "Do not merge, I found a bug.": 0, "/hold": 0, "Please don't merge": 0, "hold off on merging": 0,
		"I will base my own branch on this one.": 0, "Much better": 0, "Never mind, I misread the code. The line is right as it is.": 0,
		"Do not merge. Close the file in `load()`.": 1, "Still broken: the file is never closed on the error path.": 1,
	} {
		for _, surface := range []Surface{OnComment, OnInline} {
			if got := Classify(nil, surface, body); len(got.Findings) != want {
				t.Errorf("%s: %q is %s with %d findings", surface, body, got.Label, len(got.Findings))
			}
		}
	}
}

func TestAVerdictLineCountsForAnyone(t *testing.T) {
	for _, p := range []*Preset{nil, preset("codex"), preset("claude")} {
		if got := Classify(p, OnComment, "I read it on the train.\n\n"+VerdictLine(head)); got.Label != Approval || !got.Verdict || got.Commit != head {
			t.Errorf("approved: %+v", got)
		}
		if got := Classify(p, OnComment, "Verdict: changes requested for "+string(head)+"\n\nThe kiln runs hot."); got.Label != Feedback || !got.Verdict || got.Commit != head || len(got.Findings) != 1 {
			t.Errorf("changes requested: %+v", got)
		}
	}
	if got := Classify(nil, OnComment, "Verdict: approved"); got.Label != Approval || got.Verdict {
		t.Errorf("without a commit: %+v", got)
	}
	line := VerdictLine(head)
	for _, body := range []string{
		"> " + line, "`" + line + "`", "```\n" + line + "\n```", line + " once CI passes", line + "\n\nOnly if Maya agrees.", line + "\n\nClose the file in `load()`.",
		line + "\n\nDo not merge yet.", line + "\nVerdict: changes requested for " + string(head), "Write this: " + line,
	} {
		if got := Classify(nil, OnComment, body); got.Label == Approval {
			t.Errorf("approved %q", body)
		}
	}
}

func TestWithoutCommands(t *testing.T) {
	for body, want := range map[string]string{
		"LGTM\r\n/reviewloop merge\r\nThanks":                             "LGTM\nThanks",
		"Fine.\n\n---\n_To get another pass, reply with `/owl check`._":   "Fine.\n\n---\n",
		"Fine.\n\n<sub>Comment `/owl check` to re-run this review.</sub>": "Fine.\n\n",
		"> /reviewloop merge\n\n```\n/reviewloop merge\n```":              "> /reviewloop merge\n\n```\n/reviewloop merge\n```",
		"Fix the leak, then reply with `/owl check`.":                     "Fix the leak, then reply with `/owl check`.",
		"/reviewloop merge<br>It leaks.":                                  "/reviewloop merge<br>It leaks.",
		"/owl check":                                                      "/owl check",
	} {
		if got := WithoutCommands(body, []string{"/owl check", ""}); got != want {
			t.Errorf("%q: got %q", body, got)
		}
	}
}

func TestEveryPresetsChecksAreKnownWithoutLoadingIt(t *testing.T) {
	all, err := LoadPresets("owl: {command: /owl, logins: owl, checks: [Owl Review]}")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range all.Names() {
		p, _ := all.Get(name)
		for _, check := range p.Checks {
			if !all.OwnsCheck(" " + check) {
				t.Errorf("%s: %q is not owned", name, check)
			}
		}
	}
	if !all.OwnsCheck("running copilot code review") || all.OwnsCheck("test") || all.OwnsCheck("") {
		t.Error("Copilot's workflow is a reviewer's check, and the project's own are not")
	}
}
