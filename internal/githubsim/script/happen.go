package script

import (
	"cmp"
	"fmt"
	"strings"

	"reviewloop/internal/githubsim"
)

var pullVerbs = []verb{
	{"open [FILE...] [--by=WHO] [--title=TEXT] [--body=TEXT] [--branch=NAME] [--base=NAME] [--label=NAME] [--closes=N] [--draft] [--fork]", "Opens a pull request, by dev unless told.", open},
	{"use NUMBER", "Makes the lines that follow be about this pull request.", func(l *line) { l.use(l.world.Pull(number(l.word(0))).Number()) }},
	{"push [FILE...] [--by=WHO] [--message=TEXT] [--amend]", "Adds a commit to the pull request, or amends its last one with force.", push},
	{"force-push REVISION [--by=WHO]", "Points the pull request's branch at a revision.", func(l *line) { l.pull().ForcePush(l.by(), l.word(0)) }},
	{"revert REVISION [--by=WHO]", "Adds a commit that puts every file back as a revision had it.", func(l *line) { l.pull().Revert(l.by(), l.word(0)) }},
	{"merge-base [FILE...] [--by=WHO]", "Merges the base into the pull request, with these changes on top.", func(l *line) { l.pull().MergeBase(l.by(), l.files(0)) }},
	{"rebase [--by=WHO]", "Makes the pull request one commit on the tip of its base.", func(l *line) { l.pull().Rebase(l.by()) }},
	{"sign [REVISION]", "Has GitHub verify the signature of a commit, the head unless told.", func(l *line) { l.world.Sign(l.revision(l.word(0))) }},
	{"commit-elsewhere REPOSITORY FILE...", "Changes the files of another repository, which the workflow's own token cannot see.", func(l *line) {
		l.world.CommitElsewhere(l.word(0), l.files(1))
	}},
	{"commit BRANCH FILE... [--by=WHO] [--message=TEXT]", "Adds a commit to any branch, by maya unless told.", func(l *line) {
		l.world.Commit(cmp.Or(l.option("by"), "maya"), l.word(0), cmp.Or(l.option("message"), "Update"), l.files(1))
	}},
	{"ref NAME [REVISION]", "Sets a full ref name, or deletes it.", func(l *line) { l.world.SetRef("maya", l.word(0), l.word(1)) }},
	{"retarget BASE [--by=WHO]", "Changes the base branch.", func(l *line) { l.pull().Retarget(l.by(), l.word(0)) }},
	{"draft [--by=WHO]", "Makes the pull request a draft.", func(l *line) { l.pull().SetDraft(l.by(), true) }},
	{"ready [--by=WHO]", "Makes it ready for review.", func(l *line) { l.pull().SetDraft(l.by(), false) }},
	{"label NAME [--by=WHO]", "Puts a label on.", func(l *line) { l.pull().SetLabel(l.by(), l.word(0), true) }},
	{"unlabel NAME [--by=WHO]", "Takes a label off.", func(l *line) { l.pull().SetLabel(l.by(), l.word(0), false) }},
	{"close [--by=WHO]", "Closes the pull request.", func(l *line) { l.world.SetOpen(l.pullNumber(), l.by(), false) }},
	{"reopen [--by=WHO]", "Reopens it.", func(l *line) { l.world.SetOpen(l.pullNumber(), l.by(), true) }},
	{"mergeable [STATE]", "Has GitHub report mergeable, conflicting or unknown, or the truth again.", func(l *line) { l.pull().SetMergeable(l.word(0)) }},
	{"merge WHO [METHOD]", "Merges, whatever the rules say.", func(l *line) { must(l.pull().Merge(l.word(0), cmp.Or(l.word(1), "squash"))) }},
	{"enqueue WHO", "Puts the pull request in the merge queue.", func(l *line) { must(l.pull().Enqueue(l.word(0))) }},
	{"dequeue REASON", "Has the merge queue throw it out.", func(l *line) { l.pull().Dequeue(l.word(0)) }},
	{"stack NUMBER...", "Makes a native stack, the lowest first.", stack},
	{"carry-out", "Lets GitHub finish pending merges and work through the merge queue.", func(l *line) { l.world.CarryOut() }},
	{"open-issue WHO TITLE [TEXT]", "Opens an issue.", func(l *line) { l.world.OpenIssue(l.word(0), l.word(1), l.word(2)) }},
	{"edit-issue NUMBER WHO TEXT", "Replaces an issue's text.", func(l *line) { l.world.Edit(l.world.Issue(number(l.word(0))).ID, l.word(1), l.word(2)) }},
	{"retitle NUMBER WHO TITLE", "Changes the title of an issue or a pull request.", func(l *line) { l.world.Retitle(number(l.word(0)), l.word(1), l.word(2)) }},
	{"close-issue NUMBER WHO", "Closes an issue.", func(l *line) { l.world.SetOpen(number(l.word(0)), l.word(1), false) }},
}

var talkVerbs = []verb{
	{"comment WHO TEXT", "Adds a top-level comment.", func(l *line) { l.pull().Comment(l.word(0), l.word(1)) }},
	{"review WHO STATE [TEXT] [--inline=PLACE+TEXT] [--on=REVISION]", "Reviews as approved, changes-requested, commented or pending. Each --inline is a PLACE, a blank and a text.", review},
	{"inline WHO PLACE TEXT", "Opens a thread. A PLACE is PATH, PATH:LINE, PATH:FIRST-LAST, or PATH:L7 for line 7 of the base.", func(l *line) {
		l.pull().Review(l.word(0), "commented", "", inline(l.word(1), l.word(2)))
	}},
	{"reply POST WHO TEXT [--of=WHO]", "Answers in a thread. Here and below, --of names the post's author.", func(l *line) { l.world.Reply(l.post(0).ID, l.word(1), l.word(2)) }},
	{"submit POST STATE [--of=WHO]", "Publishes a pending review.", func(l *line) { l.world.Submit(l.post(0).ID, l.word(1)) }},
	{"dismiss POST WHO [--of=WHO]", "Dismisses a review.", func(l *line) { l.world.Dismiss(l.post(0).ID, l.word(1)) }},
	{"edit POST WHO TEXT [--replace=TEXT] [--of=WHO]", "Replaces a post's text, or only the part given.", edit},
	{"delete-revision POST WHO INDEX [--of=WHO]", "Removes an earlier text from a post's history. The first is 0.", func(l *line) {
		l.world.DeleteRevision(l.post(0).ID, l.word(1), number(l.word(2)))
	}},
	{"repost POST WHO [--of=WHO]", "Copies a post into a new comment.", func(l *line) { l.pull().Comment(l.word(1), l.post(0).Body) }},
	{"delete POST WHO [--of=WHO]", "Deletes a comment, or a review with its inline comments.", func(l *line) { l.world.Delete(l.post(0).ID, l.word(1)) }},
	{"minimize POST [--of=WHO]", "Hides a post.", func(l *line) { l.world.Minimize(l.post(0).ID) }},
	{"react POST WHO EMOJI [--of=WHO]", "Adds a reaction, such as +1 or eyes.", func(l *line) { l.world.React(l.post(0).ID, l.word(1), l.word(2)) }},
	{"unreact POST WHO EMOJI [--of=WHO]", "Takes a reaction back.", func(l *line) { l.world.Unreact(l.post(0).ID, l.word(1), l.word(2)) }},
	{"resolve POST WHO [--of=WHO]", "Resolves a thread.", func(l *line) { l.world.Resolve(l.post(0).ID, l.word(1)) }},
	{"unresolve POST [--of=WHO]", "Opens a thread again.", func(l *line) { l.world.Resolve(l.post(0).ID, "") }},
	{"request REVIEWER [--by=WHO]", "Asks an account, or a team as acme/NAME, for a review.", func(l *line) { l.pull().RequestReview(l.by(), l.word(0)) }},
}

var checkVerbs = []verb{
	{"check NAME STATE [--on=REVISION] [--workflow=NAME] [--event=NAME] [--app=NAME] [--new] [--log=TEXT] [--annotation=TEXT] [--title=TEXT] [--summary=TEXT] [--text=TEXT]",
		"Reports a check run, in the workflow CI unless told. With --new it is in a new run.", func(l *line) { report(l, l.word(0), l.word(1)) }},
	{"run STATE [--on=REVISION] [--workflow=NAME] [--event=NAME] [--new]", "Reports a workflow run that has no jobs.", func(l *line) { report(l, "", l.word(0)) }},
	{"status CONTEXT STATE [TEXT] [--on=REVISION] [--by=WHO]", "Sets a commit status.", func(l *line) {
		l.world.SetStatus(l.revision(l.option("on")), githubsim.Status{Context: l.word(0), State: l.word(1), Description: l.word(2), By: l.option("by")})
	}},
	{"workflow PATH STATE", "Makes a workflow active, disabled-manually or disabled-inactivity.", func(l *line) { l.world.SetWorkflowState(l.word(0), l.word(1)) }},
	{"expire-artifacts", "Ends the retention of every artifact.", func(l *line) { l.world.ExpireArtifacts() }},
}

var settingVerbs = []verb{
	{"advance DURATION", "Moves the clock on, by such as 90s, 30m or 3d.", func(l *line) { l.world.Advance(duration(l.word(0))) }},
	{"role WHO ROLE", "Makes a user admin, maintain, write, triage, read or none.", func(l *line) { l.world.SetRole(l.word(0), l.word(1)) }},
	{"team NAME [WHO...]", "Makes a team.", func(l *line) { l.world.SetTeam(l.word(0), l.rest(1)...) }},
	{"protect BRANCH [--ruleset] [--check=NAME] [--approvals=N] [--method=NAME] [--up-to-date] [--dismiss-stale] [--resolved-threads] [--signatures] [--linear] [--queue]",
		"Replaces a branch's protection, or its ruleset.", protect},
	{"settings [--method=NAME] [--rate-limit=N] [--delete-branches] [--private] [--old-server] [--slow-merges] [--frozen-clock]",
		"Changes the settings that are named. A switch is turned off by =false.", settings},
	{"secret NAME", "Gives the repository a secret.", func(l *line) {
		name := l.word(0)
		l.world.Configure(func(s *githubsim.Settings) { s.Secrets = append(s.Secrets, name) })
	}},
	{"spend WHO RESOURCE AMOUNT", "Uses up part of the rate limit core or graphql.", func(l *line) { l.world.Spend(l.word(0), l.word(1), number(l.word(2))) }},
	{"clear", "Forgets the requests and the webhooks so far.", func(l *line) { l.world.ClearLogs() }},
}

func open(l *line) {
	o := githubsim.PullOptions{
		Author: l.option("by"), Title: l.option("title"), Body: l.option("body"), Files: l.files(0), Branch: l.option("branch"),
		Base: l.option("base"), Draft: l.has("draft"), Fork: l.has("fork"), Labels: l.all("label"),
	}
	for _, issue := range l.all("closes") {
		o.Closes = append(o.Closes, number(issue))
	}
	l.use(l.world.Open(o).Number())
}

func push(l *line) {
	p, files := l.pull(), l.files(0)
	if len(files) == 0 {
		files[fmt.Sprintf("update-%d.txt", p.Number())] = "After " + p.Head() + "\n"
	}
	if l.has("amend") {
		p.Amend(l.by(), files)
	} else {
		p.PushAs(l.by(), cmp.Or(l.option("message"), "Update"), files)
	}
}

func stack(l *line) {
	var pulls []*githubsim.Pull
	for _, word := range l.rest(0) {
		pulls = append(pulls, l.world.Pull(number(word)))
	}
	l.world.Stack(pulls...)
}

func review(l *line) {
	var comments []githubsim.Inline
	for _, value := range l.all("inline") {
		place, text, _ := strings.Cut(value, " ")
		comments = append(comments, inline(place, text))
	}
	l.pull().ReviewAt(l.revision(l.option("on")), l.word(0), l.word(1), l.word(2), comments...)
}

func inline(place, text string) githubsim.Inline {
	path, lines, _ := strings.Cut(place, ":")
	if old, ok := strings.CutPrefix(lines, "L"); ok {
		return githubsim.Inline{Path: path, Line: number(old), Left: true, Body: text}
	}
	if first, last, ok := strings.Cut(lines, "-"); ok {
		return githubsim.Inline{Path: path, StartLine: number(first), Line: number(last), Body: text}
	}
	return githubsim.Inline{Path: path, Line: number(lines), Body: text}
}

func edit(l *line) {
	post, text := l.post(0), l.word(2)
	if part := l.option("replace"); part != "" {
		if !strings.Contains(post.Body, part) {
			reject("the post does not hold %q", part)
		}
		text = strings.Replace(post.Body, part, text, 1)
	}
	l.world.Edit(post.ID, l.word(1), text)
}

func report(l *line, name, state string) {
	l.world.Report(l.revision(l.option("on")), githubsim.Check{
		Name: name, State: state, Workflow: l.option("workflow"), Event: l.option("event"), App: l.option("app"), NewRun: l.has("new"),
		Log: l.option("log"), Annotation: l.option("annotation"), Title: l.option("title"), Summary: l.option("summary"), Text: l.option("text"),
	})
}

func protect(l *line) {
	l.world.Protect(l.word(0), githubsim.Rules{
		Ruleset: l.has("ruleset"), Checks: l.all("check"), Approvals: number(l.option("approvals")), Methods: l.all("method"),
		UpToDate: l.has("up-to-date"), DismissStale: l.has("dismiss-stale"), ResolvedThreads: l.has("resolved-threads"),
		LinearHistory: l.has("linear"), MergeQueue: l.has("queue"), Signatures: l.has("signatures"),
	})
}

func settings(l *line) {
	methods, limit := l.all("method"), number(l.option("rate-limit"))
	l.world.Configure(func(s *githubsim.Settings) {
		if s.RateLimit = cmp.Or(limit, s.RateLimit); methods != nil {
			s.MergeMethods = methods
		}
		switches := map[string]*bool{
			"delete-branches": &s.DeleteBranchOnMerge, "private": &s.Private, "old-server": &s.OldServer,
			"slow-merges": &s.SlowMerges, "frozen-clock": &s.FrozenClock,
		}
		for name, setting := range switches {
			if l.has(name) {
				*setting = l.options[name][0] != "false"
			}
		}
	})
}
