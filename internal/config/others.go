package config

import (
	"slices"

	"reviewloop/internal/policy"
)

// This file keeps track of the reviewers and fixers that only other rules, or earlier settings, name.

// Succeeding returns a copy of the settings for a pull request that had others before. Whoever has been
// its reviewer is read as one for as long as it is open, so that their findings keep their meaning.
func (c *Config) Succeeding(former *policy.Policy) *Config {
	next := *c
	next.Policy = new(*c.Policy)
	addOthers(next.Policy, former)
	return &next
}

// addOthers adds to a policy's others whom another policy names and it does not.
func addOthers(own, other *policy.Policy) {
	for _, r := range slices.Concat(other.Reviewers, other.FinalReviewers, other.OtherReviewers) {
		if r.Named() && indexOf(slices.Concat(own.Reviewers, own.FinalReviewers, own.OtherReviewers), r.Name) < 0 {
			own.OtherReviewers = append(slices.Clip(own.OtherReviewers), r)
		}
	}
	for _, login := range slices.Concat(other.FixerLogins(), other.OtherFixers) {
		if !slices.Contains(slices.Concat(own.FixerLogins(), own.OtherFixers), login) {
			own.OtherFixers = append(slices.Clip(own.OtherFixers), login)
		}
	}
}
