package report

import (
	"fmt"
	"strings"
	"time"

	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
	"reviewloop/internal/words"
)

// Explanation is why a pull request stands where it does. Its JSON is what `explain --json` prints.
type Explanation struct {
	Version     int           `json:"version"`
	Number      int           `json:"number"`
	Head        pr.SHA        `json:"head"`
	Outcome     loop.Outcome  `json:"outcome"`
	Next        string        `json:"next_action"`
	NeedsPerson bool          `json:"needs_person"`
	Until       time.Time     `json:"until,omitzero"`
	Would       string        `json:"would,omitempty"` // What the next tick would do first.
	Timeline    []loop.Change `json:"timeline"`
	Rules       []loop.Step   `json:"rules"`
	Findings    []Item        `json:"findings"`
}

// Item is a finding in an Explanation.
type Item struct {
	ID     string `json:"id"`
	Blocks bool   `json:"blocks"`
	Title  string `json:"title"`
	URL    string `json:"url,omitempty"`
}

// Explain gives the explanation of a tick that only read.
func (r *Renderer) Explain(t *Tick) Explanation {
	d := &t.Decision
	e := Explanation{
		Version: 1, Number: t.Number, Head: t.Head(), Outcome: d.Outcome, Next: r.secrets.Redact(d.Next), NeedsPerson: d.NeedsPerson, Until: d.Until,
		Timeline: []loop.Change{}, Rules: []loop.Step{}, Findings: []Item{},
	}
	if d.Effect != nil {
		e.Would = Deed(d.Effect)
	}
	if t.State != nil {
		e.Timeline = append(e.Timeline, t.State.Log...)
	}
	for _, step := range d.Steps {
		e.Rules = append(e.Rules, loop.Step{Rule: step.Rule, Fact: r.secrets.Redact(step.Fact)})
	}
	for _, f := range d.Findings {
		e.Findings = append(e.Findings, Item{f.ID, f.Blocks(), words.OneLine(r.secrets.Redact(f.Title)), f.URL})
	}
	return e
}

// String lays it out for a terminal.
func (e Explanation) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "#%d at %s is %s. %s\n", e.Number, e.Head.Short(), e.Outcome, nextAction(&loop.Decision{Next: e.Next, Until: e.Until}))
	if e.Would != "" {
		fmt.Fprintf(&out, "A tick would now have %s.\n", e.Would)
	}
	section := func(title string, n int) {
		if n > 0 {
			fmt.Fprintf(&out, "\n%s\n", title)
		}
	}
	section("Timeline", len(e.Timeline))
	for _, change := range e.Timeline {
		fmt.Fprintf(&out, "  %s  %s  %s\n", loop.Clock(change.At), words.OneLine(change.Head), words.OneLine(string(change.Outcome)))
	}
	section("Rules, in the order tried", len(e.Rules))
	for i, step := range e.Rules {
		mark := "yes "
		if i == len(e.Rules)-1 {
			mark = "here"
		}
		fmt.Fprintf(&out, "  %s  %s\n        %s\n", mark, step.Rule, step.Fact)
	}
	section("Findings", len(e.Findings))
	for _, f := range e.Findings {
		fmt.Fprintf(&out, "  %s  %-6s  %s\n", f.ID, map[bool]string{true: "blocks"}[f.Blocks], f.Title)
	}
	return out.String()
}

// Deed says what an effect does, to follow "this tick" or "would have".
func Deed(effect loop.Effect) string {
	switch e := effect.(type) {
	case loop.Trigger, loop.RequestReview, loop.SendRequest:
		return "asked for a review"
	case loop.Tell:
		return "told the reviewer the news"
	case loop.Post:
		return "posted " + words.Count(len(e.Messages), "comment")
	case loop.React:
		return "acknowledged a command"
	case loop.ResolveThreads:
		return "resolved " + words.Count(len(e.Threads), "thread")
	case loop.Rerun:
		return "restarted the failed jobs"
	case loop.Attempt:
		return "tried a fix"
	case loop.Offer:
		return "handed a task to the fix job"
	case loop.Push:
		return "pushed `" + e.To.Short() + "`"
	case loop.DeleteRef:
		if branch, ok := strings.CutPrefix(e.Ref, "refs/heads/"); ok {
			return "deleted the branch " + code(branch)
		}
		return "tidied up"
	case loop.FileNits:
		return "filed " + words.Count(len(e.Message.Quotes), "nit")
	case loop.Share:
		return "updated the record of reviews"
	case loop.SetStatus:
		return "set the commit status to " + string(e.State)
	case loop.Merge:
		return "ordered the merge"
	case loop.Dequeue:
		return "left the merge queue"
	case loop.UpdateBranch:
		return "updated the branch"
	}
	return effect.Key()
}
