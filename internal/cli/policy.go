package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

const (
	defaultRounds = 10
	// The packet protocol gives a headless reviewer three rounds, and OACP two, or three at most.
	headlessRounds, oacpRounds, oacpLimit = 3, 2, 3
)

// policy reads the inputs that shape the loop.
func (p *parser) policy() *loop.Policy {
	policy := &loop.Policy{
		AnyQuorum:   word(p, "quorum", "all", "any") == "any",
		TrustAnyone: word(p, "trust", "writers", "anyone") == "anyone",

		Label: p.text("label"), SkipLabel: p.text("skip-label"), IgnoreAuthors: p.logins("ignore-authors"),

		RequireCI: p.truth("require-ci"), RequiredChecks: p.globs("required-checks"), IgnoreChecks: p.globs("ignore-checks"),
		CITimeout: p.duration("ci-timeout", time.Second), CIReruns: p.number("ci-reruns", 0),

		SettleTime: p.duration("settle-time", 0), ReviewRetries: p.number("review-retries", 0),
		MaxPasses: p.number("max-passes", 1), MaxReviews: p.number("max-reviews", 1),

		FixTimeout: p.duration("fix-timeout", time.Second),
		Resolve:    word(p, "resolve-threads", loop.ResolveBots, loop.ResolveAll, loop.ResolveNone),
		Nits:       word(p, "nits", loop.FixNits, loop.DeferNits, loop.AskNits),

		AutoMerge: p.truth("auto-merge"), DeleteBranch: p.truth("delete-branch"),
		MergeMethod: word(p, "merge-method", pr.Squash, pr.MergeCommit, pr.Rebase),
	}
	if !p.off("quiet-period") {
		policy.QuietPeriod = p.duration("quiet-period", 0)
	}
	if !p.off("daily-reviews") {
		policy.DailyReviews = p.number("daily-reviews", 0)
	}
	if policy.Label != "" && strings.EqualFold(policy.Label, policy.SkipLabel) {
		p.fail("skip-label", "it is the same as label, so every pull request would be left out")
	}
	presets, err := review.LoadPresets(p.text("reviewer-presets"))
	if err != nil {
		p.fail("reviewer-presets", "%v", err)
		return policy
	}
	policy.Reviewers, policy.Fixers = p.reviewers(presets), p.fixers(presets)
	p.budgetRounds(policy)
	return policy
}

func (p *parser) budgetRounds(policy *loop.Policy) {
	policy.MaxRounds = defaultRounds
	for _, r := range policy.Reviewers {
		switch {
		case r.Channel.Inbox:
			policy.MaxRounds = min(policy.MaxRounds, oacpRounds)
		case r.Route == loop.ByChannel:
			policy.MaxRounds = min(policy.MaxRounds, headlessRounds)
		}
	}
	if p.text("max-rounds") != "" {
		policy.MaxRounds = p.number("max-rounds", 0)
	}
	for i := range policy.Reviewers {
		if channel := &policy.Reviewers[i].Channel; channel.Inbox {
			channel.MaxAnswers = max(1, min(policy.MaxRounds, oacpLimit))
		}
	}
}

func (p *parser) globs(name string) []string {
	globs := p.list(name)
	for _, glob := range globs {
		// Without a star it may be a name that merely has a bracket in it.
		if strings.Contains(glob, "*") && !doublestar.ValidatePattern(glob) {
			p.fail(name, "%q is not a valid glob", glob)
		}
	}
	return globs
}

func (p *parser) logins(name string) []string {
	logins := p.listOrNone(name)
	for i, login := range logins {
		if logins[i] = strings.TrimPrefix(login, "@"); !isName(pr.ParseAccount(logins[i]).Login) {
			p.fail(name, "%q is not a login", login)
		}
	}
	return logins
}

// isName reports whether text can be a login, a team's slug or a repository's name.
func isName(text string) bool {
	return strings.Trim(text, ".") != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

func (p *parser) fixers(presets *review.Presets) []loop.Fixer {
	var fixers []loop.Fixer
	for _, name := range p.listOrNone("fixer") {
		fixer := loop.Fixer{Method: loop.Method(strings.ToLower(name))}
		switch fixer.Method {
		case loop.Apply, loop.Dispatch, loop.Run:
		case loop.Mention:
			fixer.Handle, fixer.Logins = p.text("fix-mention"), nil
			if fixer.Handle == "" || strings.Contains(fixer.Handle, "\n") {
				p.fail("fix-mention", "the mention fixer needs one line that calls on its agent, such as @claude")
				continue
			}
			agent := strings.TrimLeft(strings.Fields(fixer.Handle)[0], "@/")
			if preset, ok := presets.Get(agent); ok {
				fixer.Logins = slices.Clone(preset.Logins)
			}
			fixer.Logins = append(fixer.Logins, agent)
		default:
			p.fail("fixer", "%q is not one of suggestions, job, mention and command, or none alone", name)
		}
		if !slices.ContainsFunc(fixers, func(f loop.Fixer) bool { return f.Method == fixer.Method }) {
			fixers = append(fixers, fixer)
		}
	}
	return fixers
}
