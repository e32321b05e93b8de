package script

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"reviewloop/internal/githubsim"
)

var queryVerbs = []verb{
	{"pull", "Prints the pull request's state, one NAME=VALUE a line.", printPull},
	{"comments", "Prints each top-level comment on one line, as WHO: TEXT, with any reactions in brackets.", func(l *line) { l.printPosts("", l.pull().Comments()) }},
	{"reviews", "Prints each review as WHO STATE: TEXT.", func(l *line) { l.printPosts("", l.pull().Reviews()) }},
	{"threads", "Prints each thread as PLACE open, resolved or outdated, and its comments below it.", printThreads},
	{"body POST [--of=WHO]", "Prints a post as it is.", func(l *line) { l.printf("%s", l.post(0).Body) }},
	{"issues", "Prints each issue as #N STATE WHO: TITLE, and its text and comments below it.", printIssues},
	{"statuses [REVISION]", "Prints every commit status ever set, as CONTEXT STATE: TEXT.", func(l *line) {
		for _, s := range l.world.Statuses(l.revision(l.word(0))) {
			l.printf("%s %s: %s", s.Context, s.State, s.Description)
		}
	}},
	{"checks [REVISION]", "Prints each check run as NAME STATE attempt=N.", func(l *line) {
		for _, c := range l.world.Checks(l.revision(l.word(0))) {
			l.printf("%s %s attempt=%d", c.Name, c.State, c.Attempt)
		}
	}},
	{"commits [REVISION]", "Prints the first parents, newest first, as SHA parents=N AUTHOR: MESSAGE.", func(l *line) {
		for _, c := range l.world.Log(l.revision(l.word(0))) {
			l.printf("%.7s parents=%d %s: %s", c.SHA, len(c.Parents), c.Author, oneLine(c.Message))
		}
	}},
	{"file PATH [REVISION] [--mode]", "Prints a file, or its mode.", printFile},
	{"sha [REVISION]", "Prints a commit's name.", func(l *line) { l.printf("%s", l.world.Log(l.revision(l.word(0)))[0].SHA) }},
	{"refs", "Prints the name of every ref.", func(l *line) { l.printLines(slices.Sorted(maps.Keys(l.world.Refs()))) }},
	{"artifacts", "Prints the name of every artifact.", func(l *line) { l.printLines(l.world.Artifacts()) }},
	{"requests", "Prints each request since the last clear, as WHO METHOD PATH and its status.", func(l *line) { l.printRequests(l.world.Requests()) }},
	{"writes", "Prints those that tried to change something.", func(l *line) { l.printRequests(l.world.Writes()) }},
	{"webhooks", "Prints each event since the last clear, as NAME ACTION WHO.", func(l *line) {
		for _, h := range l.world.Webhooks() {
			l.printf("%s %s %s", h.Name, cmp.Or(h.Action, "-"), h.Sender)
		}
	}},
	{"event NAME [ACTION]", "Prints the payload of an event about the pull request as it is now.", func(l *line) {
		l.printf("%s", l.world.Event(l.word(0), l.word(1), l.pullNumber()).Payload())
	}},
	{"gaps", "Prints what clients asked for that is not modelled.", func(l *line) { l.printLines(l.world.Gaps()) }},
	{"now", "Prints the server's time.", func(l *line) { l.printf("%s", l.world.Now().Format(time.RFC3339)) }},
	{"token WHO [DENIED...]", "Prints a token, less some scopes such as contents, checks:read or all.", func(l *line) {
		l.printf("%s", l.world.Token(l.word(0), l.rest(1)...))
	}},
	{"env", "Prints the variables that name the server and the repository.", func(l *line) {
		env := l.world.Env()
		for _, name := range slices.Sorted(maps.Keys(env)) {
			l.printf("%s=%s", name, env[name])
		}
	}},
}

func oneLine(text string) string { return strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(text) }

func (l *line) printLines(lines []string) {
	for _, text := range lines {
		l.printf("%s", text)
	}
}

func printPull(l *line) {
	p := l.pull()
	info := p.Info()
	l.printf("number=%d\nstate=%s\nhead=%s\nbranch=%s\nbase=%s", p.Number(), info.State, info.Head, info.Branch, info.Base)
	l.printf("mergeable=%s\nmerge-state=%s\nawaited=%s", info.Mergeable, info.MergeState, strings.Join(info.Awaited, ","))
	l.printf("queued=%t\nmerged-by=%s\nmethod=%s", info.Group != "", info.Merge.By, info.Merge.Method)
}

func (l *line) printPosts(indent string, posts []githubsim.Post) {
	for _, p := range posts {
		text := strings.TrimSpace(p.Author+" "+p.State) + ": " + oneLine(p.Body)
		for _, r := range p.Reactions {
			text += fmt.Sprintf(" [%s %s]", r.Emoji, r.By)
		}
		l.printf("%s%s", indent, text)
	}
}

func printThreads(l *line) {
	for _, t := range l.pull().Threads() {
		state := "open"
		if t.ResolvedBy != "" {
			state = "resolved"
		} else if t.Outdated {
			state = "outdated"
		}
		l.printf("%s %s", strings.TrimSuffix(fmt.Sprint(t.Path, ":", t.Line), ":0"), state)
		l.printPosts("  ", t.Comments)
	}
}

func printIssues(l *line) {
	for _, i := range l.world.Issues() {
		l.printf("#%d %s %s: %s\n%s", i.Number, i.State, i.Author, i.Title, i.Body)
		l.printPosts("  ", i.Comments)
	}
}

func printFile(l *line) {
	content, mode := l.world.File(l.revision(l.word(1)), l.word(0))
	if mode == "" {
		reject("there is no file %s", l.word(0))
	} else if l.has("mode") {
		content = mode + "\n"
	}
	l.out.WriteString(content)
}

func (l *line) printRequests(requests []githubsim.Request) {
	for _, r := range requests {
		l.printf("%s %s %d", cmp.Or(r.User, "-"), r, r.Status)
	}
}
