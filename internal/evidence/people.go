package evidence

import (
	"slices"
	"time"

	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Author is an account and its role on this pull request. All events of one account share one Author.
type Author struct {
	pr.Account
	// Reviewers names the named reviewers that it speaks for, and Preset is that of the first who has one.
	Reviewers []string
	Preset    *review.Preset
	// Trusted is set if its words count on every surface. An app's reviews and inline comments count without it.
	Trusted bool
	// OnlyBlocks is set if its words count only because of a rule that does not apply, or of earlier settings.
	OnlyBlocks bool
	// OnlyAuthor is set for the pull request's author, unless that is also its reviewer.
	OnlyAuthor bool
	IsActor    bool
	// IsFixer is set for the agent that we mention.
	IsFixer bool
}

// IsBot reports whether it is an app, or a user's account through which a preset answers.
func (a *Author) IsBot() bool { return a.App || a.Preset != nil }

// IsHeard reports whether what it says next can count, and so settle what it has said.
func (a *Author) IsHeard() bool { return a.Trusted || a.App || a.OnlyAuthor }

// Panel is everyone whose approval this pull request needs.
type Panel struct {
	Reviewers []policy.Reviewer
	// Finals are the final reviewers. Groups lists their names: one of each group must approve.
	// A group is empty if nobody is left who could.
	Finals []policy.Reviewer
	Groups [][]string
}

// All returns the reviewers and then the final reviewers.
func (p Panel) All() []policy.Reviewer { return slices.Concat(p.Reviewers, p.Finals) }

// panelOf adds the final reviewers and the code owners to the policy's reviewers, leaving out the author.
func panelOf(q *Inquiry, settings *policy.Policy) Panel {
	panel := Panel{Reviewers: settings.Reviewers}
	join := func(candidates []policy.Reviewer) (group []string) {
		for _, r := range candidates {
			if isOnly(q, r.Target, q.pull.Author) {
				continue
			}
			if group = append(group, r.Name); !slices.ContainsFunc(panel.All(), func(other policy.Reviewer) bool { return other.Name == r.Name }) {
				panel.Finals = append(panel.Finals, r)
			}
		}
		return group
	}
	for _, name := range join(settings.FinalReviewers) {
		panel.Groups = append(panel.Groups, []string{name})
	}
	if settings.CodeOwners {
		for _, owners := range ownersOfChange(q.pull) {
			// To GitHub, someone without write access owns nothing.
			able := slices.DeleteFunc(asReviewers(owners, settings.FinalTimeout), func(r policy.Reviewer) bool {
				return r.Target.Team == "" && !isOnly(q, r.Target, q.pull.Author) && !q.CanWrite(r.Target.Account, time.Time{})
			})
			panel.Groups = append(panel.Groups, join(able))
		}
	}
	if len(panel.Groups) == 0 && (settings.CodeOwners || len(settings.FinalReviewers) > 0) {
		panel.Groups = [][]string{nil}
	}
	return panel
}

// isOnly reports whether a reviewer is one account, or a team with no other member.
func isOnly(q *Inquiry, target pr.Reviewer, who pr.Account) bool {
	if target.Team == "" {
		return target.Account.Is(who)
	}
	members := q.Team(target.Team).Members
	return len(members) == 1 && members[0].Is(who)
}

// author resolves an account's role, once.
func (r *reader) author(who pr.Account) *Author {
	if known := r.authors[who]; known != nil {
		return known
	}
	a := &Author{Account: who, IsActor: who.Is(r.actor)}
	r.authors[who] = a
	current, onPanel := false, false
	for i, reviewer := range slices.Concat(r.panel.All(), r.policy.OtherReviewers) {
		if r.speaksFor(&reviewer, who) {
			current, onPanel = current || i < len(r.panel.Reviewers), onPanel || i < len(r.panel.All())
			if a.Reviewers = append(a.Reviewers, reviewer.Name); a.Preset == nil {
				a.Preset = reviewer.Preset
			}
		}
	}
	// A preset may answer under other logins than its own.
	a.IsFixer = r.isFixer(who) || (a.Preset != nil && slices.ContainsFunc(a.Preset.Logins, func(login string) bool { return slices.Contains(r.fixerLogins, login) }))
	a.OnlyAuthor = who.Is(r.pull.Author) && !current && (r.policy.NamesReviewers() || len(r.policy.Reviewers) == 0 || !a.IsActor)
	switch {
	case r.policy.TrustAnyone, onPanel:
		a.Trusted = true
	case who.Is(pr.Actions):
		// Every workflow shares this login, so it is not "the actor's own" even when it acts for us.
	default:
		// The author's words count for little, so their access is looked up only where it matters.
		a.Trusted = a.IsActor || (!a.OnlyAuthor && r.CanWrite(who, r.lastWrote[who]))
	}
	a.OnlyBlocks = !a.Trusted && (len(a.Reviewers) > 0 || r.admitted[who])
	a.Trusted = a.Trusted || len(a.Reviewers) > 0
	return a
}

// speaksFor reports whether an account is, or belongs to, a named reviewer.
func (r *reader) speaksFor(reviewer *policy.Reviewer, who pr.Account) bool {
	switch {
	case slices.ContainsFunc(reviewer.Logins, who.Matches), who.Is(reviewer.Target.Account):
		return true
	case reviewer.AnswersAsActor():
		return who.Is(r.actor)
	case reviewer.Target.Team != "":
		// Belonging to the team does not name the author.
		return !who.App && !who.Is(r.pull.Author) && slices.ContainsFunc(r.Team(reviewer.Target.Team).Members, who.Is)
	}
	return false
}

// mayAsk reports whether an account's request for a review has any effect.
func (r *reader) mayAsk(by *Author) bool {
	return (by.Trusted && !by.OnlyBlocks) || by.Is(r.pull.Viewer) || (by.OnlyAuthor && r.CanWrite(by.Account, r.lastWrote[by.Account]))
}
