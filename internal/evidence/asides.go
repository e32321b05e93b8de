package evidence

import (
	"slices"
	"strings"

	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// This file reads the words that go with a request or a command. They answer no request and approve nothing.
// But they hold, lift a hold, raise findings and take back their writer's assent as they would alone.

// lineRole is what the words on a command's own line are for.
type lineRole int

const (
	// asProse is for a command that takes no words.
	asProse lineRole = iota
	// asDirection tells a reviewer what to look at, so a request there is no finding.
	asDirection
	// asReason speaks of one finding or one reviewer, so a fault or a denial there is theirs.
	asReason
)

// besideTrigger returns what a request says besides.
func (r *reader) besideTrigger(p *post, by *Author, body string) []*claim {
	first, below, _ := strings.Cut(strings.TrimSpace(body), "\n")
	below = review.WithoutCommands(below, nil)
	claims := slices.DeleteFunc(r.statementIn(p, by, below), func(c *claim) bool {
		isPersonal := !by.IsBot() && below != "" && slices.Contains([]Kind{Object, Nitpick, Unclear}, c.Kind)
		return (c.Kind == Release && !c.isOutrightGoAhead()) || (c.Kind.IsStatement() && !isPersonal)
	})
	if !slices.ContainsFunc(claims, func(c *claim) bool { return c.Kind.IsStatement() }) {
		claims = append(claims, r.asideIn(p, by, below, asProse)...)
	}
	return append(r.onOwnLine(p, by, r.afterTrigger(first), asDirection), claims...)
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
	// What was taken for the subject may be the first word of a hold.
	claims := r.holdIn(p, by, strings.Join(fields, " "))
	if command.Subject != "" {
		fields = fields[1:]
	}
	role, held := asProse, len(claims) > 0
	if command.Reason != "" || command.Verb == Waive {
		role = asReason
	}
	for _, c := range r.onOwnLine(p, by, strings.Join(fields, " "), role) {
		if c.Kind != Hold || !held {
			claims = append(claims, c)
		}
	}
	if held && command.Verb == Pause {
		claims[0].Finding.ExplainsPause = true
	}
	return claims
}

// onOwnLine returns what the words on a command's own line say.
func (r *reader) onOwnLine(p *post, by *Author, text string, role lineRole) []*claim {
	var findings []*claim
	reading := r.sources.Facts.Classify(nil, p.surface, text)
	if (role == asProse || reading.Tone.Persists) && text != "" && !by.OnlyAuthor && !by.App {
		findings = r.findingsIn(p, by, reading, text)
	}
	onMerge := slices.DeleteFunc(r.wordOnMerge(p, by, r.sources.Facts.Classify(by.Preset, p.surface, text), text), func(c *claim) bool {
		return c.Kind != Hold && (role != asProse || !c.isOutrightGoAhead())
	})
	return slices.Concat(findings, onMerge, r.asideIn(p, by, text, role))
}

// isOutrightGoAhead tells "OK to merge" from a "go ahead", which beside a command may be about that.
func (c *claim) isOutrightGoAhead() bool {
	return c.Kind == Release && c.Reading.Tone.Releases && c.Reading.Tone.OfWhole
}

// asideIn returns an Aside if a person's words are more than small talk.
func (r *reader) asideIn(p *post, by *Author, text string, role lineRole) []*claim {
	reading := r.sources.Facts.Classify(nil, p.surface, text)
	tone := reading.Tone
	doubts := tone.Retracts || reading.HasReservations()
	if role == asReason {
		// Only its first sentence is surely about that.
		_, rest, _ := strings.Cut(text, ". ")
		more := r.sources.Facts.Classify(nil, p.surface, rest)
		doubts = tone.Persists || (tone.Retracts && tone.OfWhole) || more.Label == review.Feedback || more.Tone.Retracts
	}
	harmless := (tone.SmallTalk && !tone.Proposes) || (role == asReason && (tone.Withdraws || tone.Agrees))
	if strings.TrimSpace(text) == "" || harmless || (by.App && (!by.OnlyAuthor || !doubts)) {
		return nil
	}
	return []*claim{{Event: Event{Kind: Aside, Reading: reading, Doubts: doubts, Text: text}, wording: text}}
}

func (r *reader) holdIn(p *post, by *Author, text string) []*claim {
	onMerge := r.wordOnMerge(p, by, r.sources.Facts.Classify(by.Preset, p.surface, text), text)
	return slices.DeleteFunc(onMerge, func(c *claim) bool { return c.Kind != Hold })
}
