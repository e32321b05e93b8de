package setup

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// inputs are the action's inputs as a workflow gives them, by their names in lower case.
type inputs map[string]string

// computed reports whether only a run can tell an input's value.
func (in inputs) computed(name string) bool { return strings.Contains(in[name], "${{") }

// known gives the inputs with the computed ones left empty, and whether the others make sense without those.
func (in inputs) known() (known inputs, complete bool) {
	known = maps.Clone(in)
	for name := range in {
		if in.computed(name) {
			known[name] = ""
		}
	}
	dependedOn := []string{"reviewer", "review-command", "reviewer-presets", "fixer", "fix-mention", "fix-command", "oacp-dir", "oacp-project"}
	return known, !slices.ContainsFunc(dependedOn, in.computed)
}

func (in inputs) text(name string) string { return strings.TrimSpace(in[name]) }

func (in inputs) word(name string) string { return strings.ToLower(in.text(name)) }

// list gives the entries of a list, or none if it is computed.
func (in inputs) list(name string) []string {
	if in.computed(name) {
		return nil
	}
	var entries []string
	for entry := range strings.FieldsFuncSeq(in[name], func(c rune) bool { return c == ',' || c == '\n' }) {
		if entry = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(entry), "- ")); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (in inputs) on(name string) bool {
	return slices.Contains([]string{"true", "yes", "on"}, in.word(name))
}

func (in inputs) off(name string) bool {
	return slices.Contains([]string{"false", "no", "off"}, in.word(name))
}

func (in inputs) merges() bool { return in.on("auto-merge") }

func (in inputs) inArtifact() bool { return in.word("state") == "artifact" }

func (in inputs) fixesBy(fixer string) bool {
	fixers := in.list("fixer")
	if in.text("fixer") == "" {
		fixers = []string{"suggestions"}
	}
	return slices.ContainsFunc(fixers, func(f string) bool { return strings.EqualFold(f, fixer) })
}

func (in inputs) pushes() bool {
	return in.fixesBy("suggestions") || in.fixesBy("job") || in.fixesBy("command")
}

// reviewersLike gives the reviewers whose names begin with prefix, without it.
func (in inputs) reviewersLike(prefix string) []string {
	var names []string
	for _, name := range in.list("reviewer") {
		if rest, ok := strings.CutPrefix(strings.ToLower(name), prefix); ok {
			names = append(names, rest)
		}
	}
	return names
}

func (in inputs) asksTeam() bool {
	return slices.ContainsFunc(in.reviewersLike("@"), func(name string) bool { return strings.Contains(name, "/") })
}

// needsHost names the input that cannot work in the action's image, which has no toolchain, if there is one.
func (in inputs) needsHost() string {
	switch {
	case in.fixesBy("command"):
		return "fixer: command"
	case in.text("verify-command") != "":
		return "verify-command"
	case len(in.reviewersLike("headless:")) > 0:
		return "a headless reviewer"
	}
	return ""
}

// bot is a reviewer that has a preset, with what the inputs say in the preset's place.
type bot struct {
	name    string
	command string
	logins  []string
	preset  *review.Preset
}

var builtInPresets = sync.OnceValues(func() (*review.Presets, error) { return review.LoadPresets("") })

// presets gives none if reviewer-presets is faulty, which the check of the inputs reports.
func (in inputs) presets() *review.Presets {
	presets, err := builtInPresets()
	if own := in.text("reviewer-presets"); own != "" && !in.computed("reviewer-presets") {
		presets, err = review.LoadPresets(own)
	}
	if err != nil {
		return new(review.Presets)
	}
	return presets
}

func (in inputs) bots() []bot {
	presets := in.presets()
	var bots []bot
	for _, name := range in.reviewersLike("") {
		if preset, ok := presets.Get(name); ok {
			bots = append(bots, bot{name, preset.Command, preset.Logins, preset})
		}
	}
	if len(bots) == 1 && in.text("review-command") != "" {
		bots[0].command = in.text("review-command")
	}
	if len(bots) == 1 && in.text("reviewer-logins") != "" {
		bots[0].logins = in.list("reviewer-logins")
	}
	return bots
}

// apps gives the logins of the apps that review.
func (in inputs) apps() []string { return in.appsAmong(in.bots()) }

// commenters gives those of the apps whose comments can change a decision. One that takes no command only writes reviews.
func (in inputs) commenters() []string {
	return in.appsAmong(slices.DeleteFunc(in.bots(), func(b bot) bool { return b.command == "" }))
}

func (in inputs) appsAmong(bots []bot) []string {
	logins := in.list("reviewer-logins")
	for _, b := range bots {
		logins = append(logins, b.logins...)
	}
	logins = slices.DeleteFunc(logins, func(login string) bool { return !pr.ParseAccount(login).App })
	slices.Sort(logins)
	return slices.Compact(logins)
}

// grant is a permission of the workflow's own token.
type grant struct {
	Scope, Level string
	For          string
}

func (g grant) String() string { return g.Scope + ": " + g.Level }

// grants gives the least permissions with which a tick does all that the inputs ask.
func (in inputs) grants() []grant {
	grants := []grant{
		{"actions", "read", "Workflow runs and their logs"},
		{"checks", "read", "The results of CI"},
		{"contents", "write", "The lease that keeps two ticks apart, and resolving threads"},
	}
	if reruns := in.text("ci-reruns"); strings.Trim(reruns, "0") != "" && !in.computed("ci-reruns") {
		grants[0] = grant{"actions", "write", "Workflow runs, their logs, and re-running failed jobs"}
	}
	switch defers, digest := in.word("nits") != "ask", in.on("digest"); {
	case defers && digest:
		grants = append(grants, grant{"issues", "write", "The digest, and the follow-up issue for deferred nits"})
	case defers:
		grants = append(grants, grant{"issues", "write", "The follow-up issue for deferred nits"})
	case digest:
		grants = append(grants, grant{"issues", "write", "The digest"})
	case in.fixesBy("command"):
		grants = append(grants, grant{"issues", "read", "The acceptance criteria in a fixer's task"})
	}
	return append(grants,
		grant{"pull-requests", "write", "The status comment, notices and replies"},
		grant{"statuses", "write", "The `reviewloop` commit status"})
}

// standing ranks tokens by how much of GitHub and its apps heeds them.
type standing int

const (
	workflowToken standing = iota
	appToken
	userToken
)

func (s standing) String() string {
	return [...]string{"the workflow's own token", "an app's token", "a user's token"}[s]
}

// demand is a reason why the actor's token must have some standing.
type demand struct {
	least  standing
	reason string
}

// demands lists what the inputs ask of the actor's token.
func (in inputs) demands() []demand {
	var demands []demand
	for _, b := range in.bots() {
		switch b.preset.Obeys {
		case review.ObeysUsers:
			demands = append(demands, demand{userToken, b.name + " ignores requests from apps and workflows"})
		case review.ObeysApps:
			demands = append(demands, demand{appToken, b.name + " ignores requests made with the workflow's own token"})
		}
	}
	if in.asksTeam() {
		demands = append(demands, demand{appToken, "the workflow's own token cannot read a team"})
	}
	if in.fixesBy("mention") {
		demands = append(demands, demand{appToken, "a mention made with the workflow's own token starts no agent"})
	}
	if in.pushes() {
		demands = append(demands, demand{appToken, "a push with the workflow's own token starts no CI, so no fix would be pushed"})
	}
	if in.merges() {
		demands = append(demands, demand{appToken, "a merge with the workflow's own token starts no CI, on the base branch or in a merge queue"})
	}
	return demands
}
