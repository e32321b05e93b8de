package cli

import (
	"slices"
	"strings"
	"time"

	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

const (
	leastReviewTimeout = 240 * time.Second
	personTimeout      = 3 * 24 * time.Hour

	headlessPrefix = "headless:"
	oacpPrefix     = "oacp:"
)

// reviewers reads reviewer, and the two inputs that amend it or stand in for it.
func (p *parser) reviewers(presets *review.Presets) []loop.Reviewer {
	var all []loop.Reviewer
	for _, name := range p.list("reviewer") {
		r, ok := p.reviewer(name, presets)
		if ok && !slices.ContainsFunc(all, func(other loop.Reviewer) bool { return strings.EqualFold(other.Name, r.Name) }) {
			all = append(all, r)
		}
	}
	command, logins := p.text("review-command"), p.logins("reviewer-logins")
	switch {
	case len(p.list("reviewer")) > 0:
		p.amend(all, command, logins)
	case command == "":
		p.fail("review-command", "this or reviewer is required, as in `reviewer: codex`")
	case len(logins) > 0:
		all = []loop.Reviewer{{Name: strings.ToLower(logins[0]), Route: loop.ByComment, Command: command, Logins: logins, Timeout: loop.DefaultReviewTimeout}}
	default:
		all = []loop.Reviewer{{Name: "reviewer", Route: loop.ByComment, Command: command, Timeout: loop.DefaultReviewTimeout}}
	}
	if first, _, _ := strings.Cut(strings.ToLower(command), " "); first == "/reviewloop" || strings.Contains(command, "<!--") {
		p.fail("review-command", "it cannot be one of our own commands, or hold an HTML comment")
	}
	if p.text("review-timeout") != "" {
		timeout := p.duration("review-timeout", leastReviewTimeout)
		for i := range all {
			all[i].Timeout = timeout
		}
	}
	return all
}

func (p *parser) reviewer(name string, presets *review.Presets) (loop.Reviewer, bool) {
	r := loop.Reviewer{Name: strings.ToLower(name), Timeout: loop.DefaultReviewTimeout}
	kind, rest, outside := strings.Cut(name, ":")
	kind, rest = strings.ToLower(strings.TrimSpace(kind))+":", strings.TrimSpace(rest)
	switch preset, isPreset := presets.Get(name); {
	case outside && kind == headlessPrefix:
		r.Name, r.Route, r.Channel = kind+strings.ToLower(rest), loop.ByChannel, loop.Channel{RunsCode: true}
	case outside && kind == oacpPrefix:
		// An agent's name is a folder's, in which case matters.
		r.Name, r.Route, r.Channel = kind+rest, loop.ByChannel, loop.Channel{Inbox: true}
	case strings.HasPrefix(name, "@"):
		return p.person(r, name[1:])
	case !isPreset:
		p.fail("reviewer", "%q is not a preset (%s), @user, @org/team, headless:PRODUCT or oacp:AGENT", name, strings.Join(presets.Names(), ", "))
		return r, false
	default:
		r.Preset, r.Route, r.Command, r.Aliases, r.Logins = preset, loop.ByComment, preset.Command, preset.Aliases, preset.Logins
		if preset.RequestLogin != "" {
			r.Route, r.Target.Account = loop.ByReviewRequest, pr.ParseAccount(preset.RequestLogin)
		}
	}
	return r, true
}

func (p *parser) person(r loop.Reviewer, name string) (loop.Reviewer, bool) {
	r.Route = loop.ByReviewRequest
	switch org, team, isTeam := strings.Cut(name, "/"); {
	case isTeam && isName(org) && isName(team):
		r.Target.Team = name
	case !isTeam && isName(pr.ParseAccount(name).Login):
		r.Target.Account = pr.ParseAccount(name)
	default:
		p.fail("reviewer", "%q is neither @user nor @org/team", "@"+name)
		return r, false
	}
	if !r.Target.Account.App {
		r.Timeout = personTimeout
	}
	return r, true
}

// amend gives a command or logins to the one reviewer for whom they can be meant.
func (p *parser) amend(all []loop.Reviewer, command string, logins []string) {
	var meant []*loop.Reviewer
	for i := range all {
		if r := &all[i]; r.Route == loop.ByComment || (len(all) == 1 && r.Route == loop.ByReviewRequest) {
			meant = append(meant, r)
		}
	}
	for _, name := range []string{"review-command", "reviewer-logins"} {
		if p.text(name) != "" && len(meant) != 1 && len(all) > 0 {
			p.fail(name, "it needs exactly one reviewer who is asked by a comment; reviewer-presets can set it for each of several")
		}
	}
	if len(meant) != 1 {
		return
	}
	r := meant[0]
	if command != "" {
		// The reviewer still obeys its usual command, so the guard must know that too.
		r.Route, r.Command, r.Aliases = loop.ByComment, command, append(slices.Clone(r.Aliases), r.Command)
	}
	if len(logins) > 0 {
		r.Logins = logins
	}
}
