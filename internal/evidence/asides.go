package evidence

import (
	"slices"
	"strings"

	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// This file reads the words that go with a request or a command. Those on its own line direct the reviewer or give
// a reason, so a request there is no finding. But they can hold, and can take back their writer's assent as any words can.

// besideTrigger returns what a request says besides. What is below its first line counts, unless it assents.
func (r *reader) besideTrigger(p *post, by *Author, body string) []*claim {
	first, below, _ := strings.Cut(strings.TrimSpace(body), "\n")
	below = review.WithoutCommands(below, nil)
	objections := slices.DeleteFunc(r.statementIn(p, by, below), func(c *claim) bool {
		isPersonal := !by.IsBot() && below != "" && slices.Contains([]Kind{Object, Nitpick, Unclear}, c.Kind)
		return c.Kind != Raise && c.Kind != Doubt && !isPersonal
	})
	var remainder []*claim
	if !slices.ContainsFunc(objections, func(c *claim) bool { return c.Kind.IsStatement() }) {
		remainder = r.asideIn(p, by, below)
	}
	first = r.afterTrigger(first)
	holds := r.holdIn(p, by, review.WithoutCommands(body, nil))
	if len(holds) == 0 {
		holds = r.holdIn(p, by, first)
	}
	return slices.Concat(r.standingFaultIn(p, by, first), r.asideIn(p, by, first), remainder, holds, objections)
}

// afterTrigger returns what follows the review command that opens a line.
func (r *reader) afterTrigger(line string) string {
	length := 0
	for _, command := range r.policy.Commands() {
		if words.OpensWith(line, command) {
			length = max(length, len(strings.Fields(command)))
		}
	}
	fields := strings.Fields(line)
	return strings.Join(fields[min(length, len(fields)):], " ")
}

// besideCommand returns what the words after [CommandWord] say besides the command.
func (r *reader) besideCommand(p *post, by *Author, command *Command, fields []string) []*claim {
	if slices.Contains(Verbs, command.Verb) {
		fields = fields[1:]
	}
	holds := r.holdIn(p, by, strings.Join(fields, " "))
	for _, hold := range holds {
		hold.Finding.ExplainsPause = command.Verb == Pause
	}
	if command.Subject != "" {
		fields = fields[1:]
	}
	text := strings.Join(fields, " ")
	asides := r.asideIn(p, by, text)
	if command.Reason == "" {
		return slices.Concat(r.standingFaultIn(p, by, text), holds, asides)
	} else if len(asides) == 0 {
		return holds
	}
	// A reason, such as "I disagree", is about that finding, unless it asks for a change or speaks of the whole.
	reading := r.sources.Facts.Classify(nil, p.surface, text)
	if asides[0].Doubts = reading.Tone.Retracts && reading.Tone.OfWhole; !asides[0].Doubts && reading.Label != review.Feedback {
		return holds
	}
	return append(holds, asides...)
}

// asideIn returns an Aside if a person's words are more than small talk. A hold speaks for itself.
func (r *reader) asideIn(p *post, by *Author, text string) []*claim {
	if by.App || strings.TrimSpace(text) == "" {
		return nil
	}
	tone := r.sources.Facts.Classify(nil, p.surface, text).Tone
	if tone.SmallTalk || tone.Holds || (by.IsBot() && !tone.Retracts && !tone.Insists) {
		return nil
	}
	return []*claim{{Event: Event{Kind: Aside, Doubts: tone.Doubts || tone.Insists, Text: text}, wording: text}}
}

// standingFaultIn returns a finding if a person's words on a command's line say that a fault is still there.
func (r *reader) standingFaultIn(p *post, by *Author, text string) []*claim {
	if reading := r.sources.Facts.Classify(nil, p.surface, text); reading.Tone.Persists && !by.App && !by.OnlyAuthor {
		return r.findingsIn(p, by, reading, text)
	}
	return nil
}

func (r *reader) holdIn(p *post, by *Author, text string) []*claim {
	onMerge := r.wordOnMerge(p, by, r.sources.Facts.Classify(by.Preset, p.surface, text), text)
	return slices.DeleteFunc(onMerge, func(c *claim) bool { return c.Kind != Hold })
}
