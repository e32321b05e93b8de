package oacp

import (
	"fmt"
	"slices"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

type addressedBody struct {
	Commit    pr.SHA     `yaml:"commit_sha"`
	Head      pr.SHA     `yaml:"validated_head"`
	Round     int        `yaml:"round"`
	Summary   string     `yaml:"changes_summary"`
	Packet    string     `yaml:"findings_packet,omitempty"`
	Addressed []string   `yaml:"addressed_finding_ids"`
	Touched   []string   `yaml:"touched_files"`
	Responses []response `yaml:"responses,omitempty"`
	Direction string     `yaml:"human_direction,omitempty"`
}

type response struct {
	ID     string        `yaml:"id"`
	Action review.Action `yaml:"action"`
	Reply  string        `yaml:"reply,omitempty"`
}

func (p *post) sendAddressed(last *request, want review.Request) error {
	a := last.answer
	body := addressedBody{Commit: want.Head, Head: want.Head, Round: last.round, Direction: prose(want.Direction)}
	if a.Conclusion == review.Fail {
		body.Packet = string(a.body.Packet)
	}
	for _, name := range want.Touched {
		body.Touched = append(body.Touched, prose(name))
	}
	for _, h := range want.Handled {
		if h.Action == review.Fixed && !slices.Contains(body.Addressed, h.Ref) {
			body.Addressed = append(body.Addressed, h.Ref)
		}
		if h.Action != "" {
			body.Responses = append(body.Responses, response{h.Ref, h.Action, prose(h.Reply)})
		}
	}
	body.Summary = changes(a, want.Head, len(body.Addressed))
	if last.layer != want.Layer {
		body.Summary += " " + stackChanged
	}
	m := message{kind: kindAddressed, parent: a.letter.id, subject: fmt.Sprintf("Addressed round %d of PR %s", last.round, p.number)}
	return sendBody(p, p.markFor(string(kindAddressed), a.letter.id, string(want.Head)), m, body)
}

// changes explains both heads, and claims no fix that we did not make.
func changes(a *answer, head pr.SHA, fixed int) string {
	heads := fmt.Sprintf("You reviewed %s, and the head is now %s.", a.Head, head)
	switch a.Head {
	case "":
		heads = fmt.Sprintf("Your answer named no full validated_head, and the head is %s.", head)
	case head:
		heads = fmt.Sprintf("The head is still %s.", head)
	}
	switch {
	case len(a.Findings) == 0:
		return heads
	case fixed == 0 && a.Head != head:
		return heads + " No finding is known to be fixed; please check each again."
	}
	return fmt.Sprintf("%s Findings fixed: %d of %d.", heads, fixed, len(a.Findings))
}
