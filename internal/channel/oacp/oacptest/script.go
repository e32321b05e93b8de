package oacptest

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Finding is one entry of a findings packet. ID is numbered if empty, and Severity is P1.
type Finding struct {
	ID             string `yaml:"id"`
	Severity       string `yaml:"severity"`
	File           string `yaml:"file"`
	Line           int    `yaml:"line,omitempty"`
	Evidence       string `yaml:"evidence"`
	Recommendation string `yaml:"recommendation"`
	Fingerprint    string `yaml:"fingerprint,omitempty"`
}

// Nit is what an LGTM defers. ID is numbered if empty, Tier is P3, and Owner is the author.
type Nit struct {
	ID         string `yaml:"nit_id"`
	Tier       string `yaml:"tier"`
	Summary    string `yaml:"summary"`
	Owner      string `yaml:"owner"`
	NextAction string `yaml:"next_action"`
}

type mapping = map[string]any

// Feedback answers the open request with a findings packet. Findings of P0 and P1 block.
func (w *Workspace) Feedback(findings ...Finding) (Message, error) { return w.feedback("", findings) }

// Escalate answers the open request by asking for a person: "max_rounds_exceeded" or "reviewer_budget_exceeded".
func (w *Workspace) Escalate(reason string) (Message, error) { return w.feedback(reason, nil) }

func (w *Workspace) feedback(escalation string, findings []Finding) (Message, error) {
	request, err := w.Open()
	if err != nil {
		return Message{}, err
	}
	round, head := request.Fields.Round, request.Fields.Head
	id := fmt.Sprintf("%s_pr%s-%d_%s_r%d", strings.ReplaceAll(request.Created[:10], "-", ""), request.PR, w.sent, Reviewer, round)
	packet := "packets/findings/" + id + ".yaml"
	entries, blocking := complete(findings)
	err = os.WriteFile(w.Path(packet), marshal(mapping{
		"packet_id": id, "reviewer": Reviewer, "round": round, "created_at_utc": request.Created, "reviewed_head": head,
		"summary":       mapping{"verdict": "fail", "blocking_count": blocking, "non_blocking_count": len(findings) - blocking},
		"findings":      entries,
		"qa_validation": mapping{"commands_run": []mapping{{"command": "true", "result": "pass"}}},
	}), 0o644)
	if err != nil {
		return Message{}, err
	}
	body := mapping{
		"findings_packet": packet, "round": round, "blocking_count": blocking, "validated_head": head,
		"quality_gate_result": "fail", "merge_ready": false, "nits": []Nit{},
	}
	if escalation != "" {
		body["escalation"] = escalation
	}
	return w.Reply(request, "review_feedback", "Scripted feedback on PR "+request.PR, string(marshal(body)))
}

type entry struct {
	Finding  `yaml:",inline"`
	Blocking bool   `yaml:"blocking"`
	Status   string `yaml:"status"`
}

func complete(findings []Finding) (entries []entry, blocking int) {
	for i, f := range findings {
		f.ID, f.Severity = cmp.Or(f.ID, fmt.Sprintf("F-%03d", i+1)), cmp.Or(f.Severity, "P1")
		blocks := f.Severity == "P0" || f.Severity == "P1"
		if blocks {
			blocking++
		}
		entries = append(entries, entry{f, blocks, "open"})
	}
	return entries, blocking
}

// LGTM passes the head that the open request declares.
func (w *Workspace) LGTM(nits ...Nit) (Message, error) {
	request, err := w.Open()
	if err != nil {
		return Message{}, err
	}
	listed := []Nit{}
	for i, n := range nits {
		n.ID, n.Tier, n.Owner = cmp.Or(n.ID, fmt.Sprintf("NIT-%03d", i+1)), cmp.Or(n.Tier, "P3"), cmp.Or(n.Owner, Author)
		listed = append(listed, n)
	}
	// A script has no account on GitHub.
	withheld := []string{}
	for _, effect := range request.Fields.SideEffects {
		if strings.Contains(effect, "github") {
			withheld = append(withheld, effect)
		}
	}
	return w.Reply(request, "review_lgtm", "Scripted LGTM on PR "+request.PR, string(marshal(mapping{
		"quality_gate_result": "pass", "merge_ready": true, "round": request.Fields.Round,
		"validated_head": request.Fields.Head, "withheld_side_effects": withheld, "nits": listed,
	})))
}

// Ask puts a question about the open request, which stays open.
func (w *Workspace) Ask(subject, text string) (Message, error) {
	return w.remark("question", subject, text)
}

// Notify sends a notification about the open request, which stays open.
func (w *Workspace) Notify(subject, text string) (Message, error) {
	return w.remark("notification", subject, text)
}

func (w *Workspace) remark(kind, subject, text string) (Message, error) {
	request, err := w.Open()
	if err != nil {
		return Message{}, err
	}
	return w.Reply(request, kind, subject, text)
}

// marshal indents by two spaces, as OACP wants. It is given only values that can be encoded.
func marshal[T Message | mapping](value T) []byte {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return out.Bytes()
}
