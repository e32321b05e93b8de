package tick

import (
	"context"
	"errors"

	"reviewloop/internal/config"
	"reviewloop/internal/evidence"
	"reviewloop/internal/loop"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/verdict"
)

// Settings lets each pull request have settings of its own. A Runner without it keeps the policy that it was given.
type Settings struct {
	*config.Resolver
	// Apply sets everything in the runner that depends on the settings: its policy, renderer, fixer and channels.
	Apply func(*Runner, *config.Config) error
	// Workflow is the file of the workflow that runs the loop. It is empty in a terminal.
	Workflow string
	// Current is the settings of the pull request in hand, or of the last one.
	Current *config.Config
}

// configure applies the settings of the pull request that was just observed, and checks that its loop is ours.
func (t *tick) configure(ctx context.Context) (err error) {
	if t.Settings == nil || t.facts.StaleSettings {
		return nil
	}
	if t.settings, err = t.Settings.For(ctx, t.facts.Pull, history{t}); err != nil {
		return t.fallBackOnStored(err)
	}
	if err := t.applySettings(t.settings); err != nil {
		return err
	}
	if err := t.succeedStored(); err != nil || t.onlyReads {
		return err
	}
	if err := t.checkOwner(ctx); err != nil {
		return err
	}
	// The step that brings a job's answer may have fewer inputs than the ticks, which is no change of settings.
	if stored := ownerIn(t.slot, t.facts.Pull.Viewer).Settings; t.Delivering && stored != nil && !stored.SameInputs(t.Store.Inputs) {
		t.facts.OtherInputs, t.Store.Inputs = true, stored
	}
	return nil
}

// succeedStored takes over what must outlive the settings that were last stored. A part that cannot be restored is left out.
func (t *tick) succeedStored() error {
	stored := ownerIn(t.slot, t.facts.Pull.Viewer).Settings
	if t.facts.FormerPolicy = nil; stored == nil || stored.Equal(t.Store.Inputs) {
		return nil
	}
	former, _ := stored.Restore(nil)
	t.settings = t.settings.Succeeding(former.Policy)
	err := t.applySettings(t.settings)
	if !stored.Equal(t.Store.Inputs) {
		t.facts.FormerPolicy = former.Policy
	}
	return err
}

// fallBackOnStored lets a tick whose settings cannot be had go on with those that it last stored, but only to take
// back a success that they no longer support. The failure is returned at once if there can be none, and else after that.
func (t *tick) fallBackOnStored(failure error) error {
	stored, p := t.slot.State, t.facts.Pull
	if stored == nil || stored.Inputs == nil || stored.Owner != t.Settings.Workflow || t.onlyReads || (p.Status != pr.StatusSuccess && !p.Queued) {
		return failure
	}
	settings, err := config.Stored(stored.Inputs).Restore(nil)
	if err != nil || t.applySettings(settings) != nil {
		return failure
	}
	t.settings, t.fetchFailure, t.facts.StaleSettings = settings, failure, true
	return nil
}

func (r *Runner) applySettings(settings *config.Config) error {
	if settings == nil || settings == r.Settings.Current {
		return nil
	}
	r.Settings.Current = settings
	return r.Settings.Apply(r, settings)
}

// coverage applies the settings that hold for the whole repository, and returns a test for the listed pull requests that they cover.
func (r *Runner) coverage(ctx context.Context, listing *pr.Listing) (func(pr.Summary) config.Coverage, error) {
	if r.Settings == nil {
		rules := r.Policy
		return func(p pr.Summary) config.Coverage {
			taken := rules.Excludes(p.Author, p.Labels) == policy.Included
			return config.Coverage{Maybe: taken, ByLabel: rules.Label != ""}
		}, nil
	}
	stack, err := r.Settings.Stack(ctx, listing.Settings)
	if err != nil {
		return nil, err
	}
	return stack.Covers, r.applySettings(stack.Base)
}

// badSettings reports whether a person must mend the inputs or the settings file before any pull request can be judged.
func badSettings(err error) bool {
	_, bad := errors.AsType[config.Error](err)
	return bad
}

// history answers what the rules ask about a pull request's past.
type history struct{ *tick }

// Rounds counts the earlier heads on which the record shows findings.
func (h history) Rounds(ctx context.Context, settings *config.Config) (rounds int, err error) {
	sources := evidence.Sources{Facts: h.facts.Facts}
	if h.slot.State != nil {
		sources.Cache = h.slot.State.Cache
	}
	err = h.runWithFacts(ctx, func() []loop.Need {
		record := evidence.Read(h.facts.Pull, settings.Policy, sources)
		rounds = verdict.Rounds(record)
		return record.Lookups.Missing
	})
	return rounds, err
}

// CleanMerge reports whether a commit brings in the base and leaves the pull request's own change as it was.
func (h history) CleanMerge(ctx context.Context, commit pr.Commit) (clean bool, err error) {
	err = h.runWithFacts(ctx, func() []loop.Need {
		q := evidence.NewInquiry(h.facts.Pull, evidence.Sources{Facts: h.facts.Facts})
		clean = len(commit.Parents) == 2 && q.InBase(commit.Parents[1]) && q.SameChange(commit.Parents[0], commit.SHA)
		return q.Missing
	})
	return clean, err
}
