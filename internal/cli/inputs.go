package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// input is an input of the action, and the flag of the same name.
type input struct {
	name, fallback, usage string
	traits                trait
}

type trait int

const (
	// shaping inputs make the policy. They are stored with the state, for explain.
	shaping trait = 1 << iota
	// A toggle is true or false, and as a flag needs no value.
	toggle
)

var inputs = []input{
	{"github-token", "", "reads, and writes the status comment, the commit status and the lease (better: $GITHUB_TOKEN or $GH_TOKEN)", 0},
	{"actor-token", "", "asks for reviews, pushes and merges (better: $REVIEWLOOP_ACTOR_TOKEN)", 0},
	{"reviewer", "", "presets, @user, @org/team, headless:PRODUCT or oacp:AGENT", shaping},
	{"review-command", "", "the comment that asks for a review", shaping},
	{"reviewer-logins", "", "the accounts that the reviewer answers from", shaping},
	{"reviewer-presets", "", "presets of your own, as YAML", shaping},
	{"quorum", "all", "all or any of the reviewers must approve", shaping},
	{"trust", "writers", "whose words count: writers or anyone", shaping},
	{"pull-request", "", "a number, #number or URL", 0},
	{"label", "", "take only pull requests with this label", shaping},
	{"skip-label", "", "leave out pull requests with this label", shaping},
	{"ignore-authors", "dependabot[bot], renovate[bot]", "leave out their pull requests; none clears the list", shaping},
	{"settle-time", "0", "ask only once the head has stood this long", shaping},
	{"require-ci", "true", "with false, a head without checks is green after 2 minutes", shaping | toggle},
	{"required-checks", "", "names or globs of checks that must report", shaping},
	{"ignore-checks", "", "names or globs of checks to leave out", shaping},
	{"ci-timeout", "60m", "how long to wait for CI", shaping},
	{"review-timeout", "", "how long to wait for a review (default: 30m, or 3d for a person or a team)", shaping},
	{"fix-timeout", "60m", "how long to wait for a fixer", shaping},
	{"max-passes", "10", "requests to one reviewer on one head", shaping},
	{"max-rounds", "", "fix tasks on one pull request (default: 10, 3 with a headless reviewer, 2 with OACP)", shaping},
	{"max-reviews", "25", "requests to one reviewer on one pull request", shaping},
	{"daily-reviews", "off", "requests in the whole repository in 24 hours", shaping},
	{"review-retries", "0", "how often to ask a silent reviewer again, per head", shaping},
	{"ci-reruns", "0", "how often to re-run failed jobs before a fix, per head", shaping},
	{"fixer", "suggestions", "suggestions, job, mention and command, in the order to try; or none", shaping},
	{"fix-mention", "", "the agent that the mention fixer calls on, such as @claude", shaping},
	{"fix-command", "", "the shell command of the command fixer", 0},
	{"verify-command", "", "a shell command that must pass before a fix is pushed", 0},
	{"fix-instructions", "", "text added to the fixer's prompt", 0},
	{"commit-trailers", "", "lines added to the loop's commits", 0},
	{"protected-paths", ".github/**", "globs of files that no fixer may change", 0},
	{"max-fix-lines", "2000", "the most lines that one fix may change", 0},
	{"resolve-threads", "bots", "whose threads to resolve once fixed: bots, all or none", shaping},
	{"nits", "fix", "fix, defer or ask", shaping},
	{"quiet-period", "off", "silence this long after a re-review request ends the loop", shaping},
	{"auto-merge", "false", "merge once approved", shaping | toggle},
	{"merge-method", "squash", "squash, merge or rebase", shaping},
	{"delete-branch", "true", "delete the branch after merging it", shaping | toggle},
	{"digest", "false", "have the sweep keep an issue that lists every live pull request", toggle},
	{"state", "comment", "where the state is kept: comment or artifact", 0},
	{"dry-run", "false", "decide and report, but write nothing to GitHub", toggle},
	{"mode", "tick", "tick, fix-task or fix-complete", 0},
	{"fix-dir", "", "where fix-task writes the task and fix-complete finds the answer", 0},
	{"oacp-dir", "", "the root of the OACP workspace", 0},
	{"oacp-project", "", "the project in the OACP workspace", 0},
	{"oacp-agent", "", "the agent name that the loop has there", 0},
}

func inputNamed(name string) (input, bool) {
	i := slices.IndexFunc(inputs, func(in input) bool { return in.name == name })
	if i < 0 {
		return input{}, false
	}
	return inputs[i], true
}

// values holds the inputs that were given, by name. An empty one was not given.
type values map[string]string

func collect(get func(name string) string) values {
	given := values{}
	for _, in := range inputs {
		value := strings.TrimPrefix(strings.TrimSpace(get(in.name)), "\ufeff")
		if value = strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n")); value != "" {
			given[in.name] = value
		}
	}
	return given
}

// shape gives those that make the policy.
func (v values) shape() values {
	shape := maps.Clone(v)
	maps.DeleteFunc(shape, func(name, _ string) bool {
		in, _ := inputNamed(name)
		return in.traits&shaping == 0
	})
	return shape
}

func (v values) namesReviewer() bool { return v["reviewer"] != "" || v["review-command"] != "" }

func flags(wanted func(input) bool) []cli.Flag {
	var all []cli.Flag
	for _, in := range inputs {
		switch {
		case !wanted(in):
		case in.traits&toggle != 0:
			all = append(all, &cli.BoolFlag{Name: in.name, Usage: in.usage, Value: in.fallback == "true", DefaultText: in.fallback})
		default:
			all = append(all, &cli.StringFlag{Name: in.name, Usage: in.usage, DefaultText: in.fallback})
		}
	}
	return all
}

func flagValues(cmd *cli.Command) values {
	return collect(func(name string) string {
		switch in, _ := inputNamed(name); {
		case !cmd.IsSet(name):
			return ""
		case in.traits&toggle == 0:
			return cmd.String(name)
		case cmd.Bool(name):
			return "true"
		}
		return "false"
	})
}

// joinSwitches lets a toggle take its value as any other flag does, as in "--require-ci false".
func joinSwitches(args []string) []string {
	var joined []string
	for i := 0; i < len(args); i++ {
		name, value, inline := strings.Cut(args[i], "=")
		if !inline && i+1 < len(args) {
			value = args[i+1]
		}
		in, _ := inputNamed(strings.TrimPrefix(name, "--"))
		on, isTruth := truths[strings.ToLower(strings.TrimSpace(value))]
		if in.traits&toggle == 0 || !strings.HasPrefix(name, "--") || !isTruth {
			joined = append(joined, args[i])
			continue
		}
		joined = append(joined, name+map[bool]string{true: "=true", false: "=false"}[on])
		if !inline {
			i++
		}
	}
	return joined
}
