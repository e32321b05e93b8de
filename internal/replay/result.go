package replay

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"reviewloop/internal/change"
	"reviewloop/internal/config"
	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/report"
	"reviewloop/internal/review"
	"reviewloop/internal/secret"
	"reviewloop/internal/verdict"
	"reviewloop/internal/words"
)

// Report is what the settings would have made of a history. Its JSON is public.
type Report struct {
	Version    int      `json:"version"`
	Repository string   `json:"repository"`
	Pulls      []Result `json:"pull_requests"`
	Unread     []Unread `json:"not_read"`
	Bots       []Bot    `json:"bots"`
	Cost       Cost     `json:"cost"`
	// Notes say what the history cannot show.
	Notes []string `json:"notes"`
}

// Verdict is what the settings make of a pull request.
type Verdict string

// The verdicts.
const (
	Approved Verdict = "approved"
	// Blocked is for an open blocker, and for anything else that holds a pull request whose review has passed, such as red CI.
	Blocked Verdict = "blocked"
	// Unreviewed is for one that nothing blocks and that lacks an approval, or that the settings leave out.
	Unreviewed Verdict = "unreviewed"
)

// Result is one pull request at its end.
type Result struct {
	Number  int     `json:"number"`
	Title   string  `json:"title"`
	URL     string  `json:"url"`
	Merged  bool    `json:"merged"`
	Verdict Verdict `json:"verdict"`
	// Reasons say what would have held it.
	Reasons []string `json:"reasons"`
	// LeftOut names the setting that leaves it out, if one does.
	LeftOut policy.Exclusion `json:"left_out,omitempty"`
	Rules   []string         `json:"rules,omitempty"`
	// Findings are the open ones, without the nits that would have been Deferred.
	Findings []report.OpenFinding `json:"findings"`
	Deferred int                  `json:"deferred"`
	// Unrecognised holds the address of each response that was not understood.
	Unrecognised []string `json:"unrecognised"`
	// Incomplete is set if facts were not read that might change its verdict or findings.
	Incomplete bool `json:"incomplete,omitempty"`

	// blockers are its open blockers and standing change requests, and unclear its unrecognised responses.
	blockers, unclear []excerpt
	// byResolving is set if a blocker is closed only by its resolved thread, and unsure if more facts might change the verdict itself.
	byResolving, unsure bool
}

// excerpt is a post in one line of other people's text.
type excerpt struct{ by, text, url string }

// Judge returns what the settings would have made of each pull request at its end. The report holds no secret that the scanner finds.
func Judge(ctx context.Context, h *History, settings Settings, secrets secret.Scanner) (*Report, error) {
	if name := settings.Inputs.Path(); name != "" && name != h.SettingsPath && settings.Local == nil {
		return nil, config.Error{{Setting: "config", Problem: fmt.Sprintf("the saved file does not hold %q; give a local copy as --config-file", name)}}
	}
	all := &Report{Version: 1, Repository: h.Repository, Pulls: []Result{}, Unread: append([]Unread{}, h.Unread...)}
	e, bots := settings.evaluator(h, h), botTally{}
	for _, p := range h.Pulls {
		result := Result{
			Number: p.Seen.Number, Title: words.OneLine(secrets.Redact(p.Seen.Title)), URL: p.Seen.URL, Merged: p.Seen.State == pr.Merged,
			Verdict: Unreviewed, Reasons: []string{}, Findings: []report.OpenFinding{}, Unrecognised: []string{},
		}
		ev, err := e.evaluate(ctx, p)
		if clash, ok := errors.AsType[*config.ClashError](err); ok {
			result.Reasons = []string{"its rules do not go together: " + clash.Error()}
		} else if err != nil {
			return nil, err
		} else if result.LeftOut = ev.policy.Excludes(ev.atEnd.Author, ev.atEnd.Labels); result.LeftOut != policy.Included {
			result.Reasons = []string{"left out by " + string(result.LeftOut)}
		} else {
			ev.describe(&result, secrets)
			bots.add(ev)
			all.Cost.add(ev)
		}
		for i, reason := range result.Reasons {
			result.Reasons[i] = words.OneLine(secrets.Redact(reason))
		}
		all.Pulls = append(all.Pulls, result)
	}
	all.Bots, all.Notes = bots.list(), notes(h, all.Pulls)
	return all, nil
}

func (ev *evaluation) describe(result *Result, secrets secret.Scanner) {
	v := ev.verdict
	title := func(text string) string { return words.OneLine(review.Title(secrets.Redact(text))) }
	if _, ok := v.Approval(); ok {
		result.Verdict = Approved
	} else if result.Reasons = ev.reasons(); v.Blocked() || v.Reviewed() {
		result.Verdict = Blocked
	}
	result.Rules, result.Deferred, result.Incomplete = ev.policy.Rules, len(ev.deferred), len(ev.decisiveNeeds()) > 0
	result.unsure = result.Incomplete && !ev.isSurelyBlocked()
	for _, f := range v.Findings {
		if f.Blocks() || f.IsOpenNit() {
			result.Findings = append(result.Findings, report.OpenFinding{
				ID: f.ID, Severity: f.Severity, Level: f.Level, Path: f.Path, Line: f.Line, Title: title(f.Body), URL: f.URL, Reviewer: f.Reviewer,
			})
		}
		if f.Blocks() {
			result.blockers = append(result.blockers, excerpt{f.Reviewer, placeOf(f) + title(f.Body), f.URL})
		}
		result.byResolving = result.byResolving || (f.Severity == review.Blocker && f.ClosedBy == verdict.Resolved && ev.changed[f.Raised] != change.Differs)
	}
	for _, e := range v.ChangeRequests {
		result.blockers = append(result.blockers, excerpt{nameOf(e.By), "requested changes", e.Source.URL})
	}
	for _, e := range ev.record.Of(evidence.Unclear) {
		if ev.isUnrecognised(e) {
			result.Unrecognised = append(result.Unrecognised, e.Source.URL)
			result.unclear = append(result.unclear, excerpt{nameOf(e.By), title(e.Text), e.Source.URL})
		}
	}
}

func placeOf(f *verdict.Finding) string {
	switch {
	case f.Path == "":
		return ""
	case f.Line == 0:
		return path.Base(f.Path) + ": "
	}
	return fmt.Sprintf("%s:%d: ", path.Base(f.Path), f.Line)
}

// nameOf returns the reviewer that an account speaks for, else its login.
func nameOf(by *evidence.Author) string {
	if len(by.Reviewers) > 0 {
		return by.Reviewers[0]
	}
	return by.String()
}

// isUnrecognised reports whether unclear words are a bot's or a reviewer's answer that was not understood at all.
// What people say in threads is talk among themselves.
func (ev *evaluation) isUnrecognised(e *evidence.Event) bool {
	tone := e.Reading.Tone
	understood := e.Reading.Cursory || tone.SmallTalk || tone.Agrees || tone.Acknowledges || tone.Withdraws || tone.Holds || tone.Releases
	answers := e.Source.Thread == nil && slices.ContainsFunc(ev.verdict.Standings, func(s *verdict.Standing) bool { return s.IsAnsweredBy(e.By) })
	return !understood && (e.By.IsBot() || answers)
}
