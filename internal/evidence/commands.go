package evidence

import (
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// CommandWord opens every command.
const CommandWord = "/reviewloop"

// Verb is the word after [CommandWord].
type Verb string

// The verbs. Any other is a mistake, which gets an answer.
const (
	Pause          Verb = "pause"
	Resume         Verb = "resume"
	Retry          Verb = "retry"
	Status         Verb = "status"
	Waive          Verb = "waive"
	Dismiss        Verb = "dismiss"
	AcceptConcerns Verb = "accept-concerns"
	Merge          Verb = "merge"
	AnswerFinding  Verb = "answer"
)

// Verbs lists them all.
var Verbs = []Verb{Pause, Resume, Retry, Status, Waive, Dismiss, AcceptConcerns, Merge, AnswerFinding}

// Command is one line that opens with [CommandWord].
type Command struct {
	Verb Verb
	// Subject is the reviewer, finding or commit that it names, without punctuation, and Reason is the rest.
	Subject, Reason string
	// Key names it in the stored state.
	Key string
	// Denied is set if its author may not give it.
	Denied bool
}

// isOfItsTime reports whether it speaks of how things stood when it was given, and so must not move past what came after it.
func (c *Command) isOfItsTime() bool {
	return slices.Contains([]Verb{Merge, Waive, AcceptConcerns, Resume, Dismiss}, c.Verb)
}

// IdleMarker is that of our answer that the command could do nothing.
func (c *Command) IdleMarker() Marker { return Marker{AnswerPost, "idle-" + c.Key} }

// HasCommand reports whether a text may hold a command.
func HasCommand(body string) bool {
	return strings.Contains(body, "/") && strings.Contains(strings.ToLower(body), CommandWord)
}

// commandsIn returns the commands in a text, outside quotes and code, and what stands on their lines. An app gives none but an author's.
func (r *reader) commandsIn(p *post, by *Author, body string) []*claim {
	if !HasCommand(body) {
		return nil
	}
	var claims []*claim
	for _, line := range review.Prose(body) {
		fields := strings.Fields(strings.TrimPrefix(line, "\ufeff"))
		if len(fields) == 0 || !strings.EqualFold(fields[0], CommandWord) {
			continue
		}
		command := parseCommand(fields[1:])
		forAuthor := by.Is(r.pull.Author) && (command.Verb == Status || command.Verb == AnswerFinding)
		if claims = append(claims, r.besideCommand(p, by, command, fields[1:])...); by.App && !forAuthor {
			continue
		}
		command.Denied = !forAuthor && !r.CanWrite(by.Account, r.lastWrote[by.Account])
		key := string(command.Verb) + " " + strings.ToLower(command.Subject) + " " + strconv.FormatBool(command.Reason != "")
		name := words.Digest(10, strconv.FormatInt(p.ID, 10), strings.ToLower(strings.Join(fields[1:min(len(fields), 3)], " ")))
		claims = append(claims, &claim{Event: Event{Kind: Order, Command: command}, key: key, name: name})
		if command.Verb == AnswerFinding && !command.Denied && command.Reason != "" {
			answer := r.answerByCommand(command)
			answer.key += " " + key
			claims = append(claims, answer)
		}
	}
	return claims
}

func parseCommand(fields []string) *Command {
	command := new(Command)
	if len(fields) > 0 {
		command.Verb = Verb(strings.ToLower(strings.TrimRight(fields[0], ".!")))
	}
	if len(fields) > 1 && slices.Contains([]Verb{Waive, Dismiss, Merge, AnswerFinding}, command.Verb) {
		command.Subject = strings.Trim(fields[1], "#`:,.\u200b")
		if command.Verb == Dismiss || command.Verb == AnswerFinding {
			command.Reason = strings.Join(fields[2:], " ")
		}
	}
	return command
}

// answerByCommand reads `/reviewloop answer ID TEXT`. The text may open with an action and a colon, as in "fixed: …".
func (r *reader) answerByCommand(command *Command) *claim {
	answer := authorsAnswer(r.sources.Facts.Classify(nil, onInline, command.Reason), command.Reason, false)
	opening, _, _ := strings.Cut(strings.ToLower(command.Reason), ":")
	switch action := review.Action(opening); action {
	case review.Fixed:
		answer.Reply.Action, answer.Reply.SaysFixed = "", true
	case review.Disputed, review.Unclear, review.Deferred:
		answer.Reply.Action = action
	}
	answer.Reply.Finding, answer.key = strings.ToLower(command.Subject), string(answer.Reply.Action)
	return answer
}
