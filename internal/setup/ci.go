package setup

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"reviewloop/internal/words"
)

// relayName is the name of the workflow, and of the job, in examples/relay.yml.
const relayName = "reviewloop relay"

const relayForArtifacts = "Copy examples/relay.yml without the first line of its `if:`, and run `reviewloop init` again with --force, which wires it."

// reach is how surely a workflow puts checks on the head of a pull request.
type reach int

const (
	never      reach = iota
	sometimes        // On some branches or occasions, such as a label.
	unlessPath       // On every head, unless a path filter holds it back.
	always
)

func (w *workflow) reach() reach {
	best := never
	for event, f := range w.On {
		r := never
		switch event {
		case "pull_request", "pull_request_target":
			r = f.pullReach()
		case "push":
			r = f.pushReach()
		}
		if r == always && len(f.Paths)+len(f.PathsIgnore) > 0 {
			r = unlessPath
		}
		best = max(best, r)
	}
	return best
}

func (f filters) pullReach() reach {
	switch {
	case len(f.Types) == 0 || slices.Contains(f.Types, "synchronize"):
		return always
	case slices.Equal(f.Types, scalars{"closed"}):
		return never
	}
	return sometimes
}

// pushReach takes branches that are named in full, such as main, for those that pull requests merge into.
func (f filters) pushReach() reach {
	pattern := func(branch string) bool {
		return strings.ContainsAny(branch, "*?+[") && !strings.HasPrefix(branch, "!")
	}
	switch {
	case slices.Contains(f.Branches, "**"):
		return always
	case slices.ContainsFunc(f.Branches, pattern):
		return sometimes
	case len(f.Branches) > 0, slices.Contains(f.BranchesIgnore, "**"):
		return never
	case len(f.BranchesIgnore) == 0 && len(f.Tags)+len(f.TagsIgnore) > 0:
		return never
	}
	return always
}

// ci is the workflows that put checks on pull requests, other than the loop's own.
type ci []*workflow

func findCI(workflows []*workflow) ci {
	return slices.DeleteFunc(slices.Clone(workflows), func(w *workflow) bool {
		return w.reach() == never || w.title() == relayName || len(w.ticks()) > 0
	})
}

// gap says why a head may get no check at all, or is empty if every head gets one.
func (c ci) gap() string {
	var filtered []string
	for _, w := range c {
		switch w.reach() {
		case always:
			return ""
		case unlessPath:
			filtered = append(filtered, w.path)
		}
	}
	if len(filtered) == 0 {
		return "no workflow runs on every push to a pull request"
	}
	return "path filters in " + words.List(filtered) + " can leave a head without checks"
}

func hasRelay(workflows []*workflow) bool {
	return slices.ContainsFunc(workflows, func(w *workflow) bool { return w.title() == relayName })
}

// relaysAll reports whether the relay passes on the events of every pull request, and not only of forks.
func relaysAll(workflows []*workflow) bool {
	return slices.ContainsFunc(workflows, func(w *workflow) bool {
		return w.title() == relayName && !slices.ContainsFunc(slices.Collect(maps.Values(w.Jobs)), func(j job) bool { return strings.Contains(j.If, "head.repo.") })
	})
}

// asPattern gives the entry of workflow_run.workflows that matches a name. GitHub reads entries as filter patterns.
func asPattern(name string) string {
	var pattern strings.Builder
	for i, c := range name {
		if strings.ContainsRune(`\*?+[]`, c) || (c == '!' && i == 0) {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(c)
	}
	return pattern.String()
}

// patternMatches reports whether a filter pattern matches a name. In one,
// ? and + repeat the character before them, as in a regular expression.
func patternMatches(pattern, name string) bool {
	var expression strings.Builder
	escaped, inClass := false, false
	for _, c := range strings.ReplaceAll(pattern, "**", "*") {
		switch {
		case !escaped && c == '\\':
			escaped = true
			continue
		case !escaped && c == '*':
			expression.WriteString(".*")
		case !escaped && (inClass || strings.ContainsRune("?+[", c)):
			expression.WriteRune(c)
			inClass = c == '[' || (inClass && c != ']')
		default:
			expression.WriteString(regexp.QuoteMeta(string(c)))
		}
		escaped = false
	}
	matched, err := regexp.MatchString("^"+expression.String()+"$", name)
	return err == nil && matched
}

// selects reports whether a list of patterns takes a name. The last that matches decides, and ! negates.
func selects(patterns []string, name string) bool {
	for _, pattern := range slices.Backward(patterns) {
		if pattern, negated := strings.CutPrefix(pattern, "!"); patternMatches(pattern, name) {
			return !negated
		}
	}
	return false
}
