package oacp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// kind is a message's type.
type kind string

const (
	kindRequest      kind = "review_request"
	kindFeedback     kind = "review_feedback"
	kindAddressed    kind = "review_addressed"
	kindLGTM         kind = "review_lgtm"
	kindQuestion     kind = "question"
	kindNotification kind = "notification"
)

func (k kind) known() bool {
	return slices.Contains([]kind{
		kindRequest, kindFeedback, kindAddressed, kindLGTM, kindQuestion, kindNotification,
		"task_request", "follow_up", "handoff", "handoff_complete", "brainstorm_request", "brainstorm_followup",
	}, k)
}

func (k kind) answers() bool { return k == kindFeedback || k == kindLGTM }

// The limits of an envelope, in characters and agents.
const (
	maxLine       = 200
	maxBody       = 20_000
	maxRecipients = 10
)

const (
	timeLayout  = "2006-01-02T15:04:05Z"
	stampLayout = "20060102150405"
)

// message is a valid envelope.
type message struct {
	id, from             string
	to                   []string
	kind                 kind
	created, expires     time.Time
	pr                   string
	conversation, parent string
	subject, body        string
}

// A field is one scalar key of the envelope, and what its value must be if there is one.
type field struct {
	key       string
	required  bool
	valid     func(string) bool
	want      string
	telemetry bool
}

func envelopeFields() []field {
	upTo := func(limit int) func(string) bool {
		return func(s string) bool { return utf8.RuneCountInString(s) <= limit }
	}
	whole := func(s string) bool { return only(s, digits) }
	const short, aTime, aCount, aNumber = "at most 200 characters", "a time such as 2026-01-05T09:00:00Z", "a whole number", "a number"
	return []field{
		{key: "id", required: true, valid: upTo(maxLine), want: short},
		{key: "from", required: true, valid: isAgent, want: "an agent's name"},
		{key: "type", required: true, valid: func(s string) bool { return kind(s).known() }, want: "a type that OACP has"},
		{key: "priority", required: true, valid: isPriority, want: "P0, P1, P2 or P3"},
		{key: "created_at_utc", required: true, valid: isTime, want: aTime},
		{key: "subject", required: true, valid: upTo(maxLine), want: short},
		{key: "body", required: true, valid: upTo(maxBody), want: "at most 20000 characters"},
		{key: "expires_at", valid: isTime, want: aTime},
		{key: "conversation_id", valid: isConversation, want: "of the form conv-20260105-agent-1"},
		{key: "parent_message_id", valid: upTo(maxLine), want: short},
		{key: "related_pr", valid: whole, want: aCount},
		{key: "channel", valid: func(s string) bool { return len(s) <= 64 && only(s, letters+digits+"_-") }, want: "a name"},
		{key: "autonomy_hint", valid: func(s string) bool { return s == "auto_proceed" }, want: "auto_proceed"},
		{key: "related_packet"}, {key: "context_keys"}, {key: "auth"},
		{key: "model", telemetry: true},
		{key: "turns", telemetry: true, valid: whole, want: aCount},
		{key: "input_tokens", telemetry: true, valid: whole, want: aCount},
		{key: "output_tokens", telemetry: true, valid: whole, want: aCount},
		{key: "wall_time_s", telemetry: true, valid: isAmount, want: aNumber},
		{key: "est_cost_usd", telemetry: true, valid: isAmount, want: aNumber},
	}
}

// parseMessage checks an envelope by OACP's rules. It does not look into the body.
func parseMessage(data []byte) (message, error) {
	nodes, err := decode[map[string]yaml.Node](data)
	if err != nil {
		return message{}, fmt.Errorf("it %w", err)
	}
	values := map[string]string{}
	for _, f := range envelopeFields() {
		node, present := nodes[f.key]
		delete(nodes, f.key)
		value, k := strings.TrimSpace(node.Value), kind(values["type"])
		switch {
		case present && node.Kind != yaml.ScalarNode:
			return message{}, fmt.Errorf("its %s must be text, not nested YAML", f.key)
		case value == "" && f.required:
			return message{}, fmt.Errorf("it has no %s", f.key)
		case value != "" && f.valid != nil && !f.valid(value):
			return message{}, fmt.Errorf("its %s must be %s", f.key, f.want)
		case present && f.telemetry && !k.answers() && k != kindAddressed:
			return message{}, fmt.Errorf("a %s cannot have %s", k, f.key)
		}
		values[f.key] = value
	}
	m := message{
		id: values["id"], from: values["from"], kind: kind(values["type"]), pr: values["related_pr"],
		conversation: values["conversation_id"], parent: values["parent_message_id"], subject: values["subject"], body: values["body"],
	}
	m.created, _ = time.Parse(timeLayout, values["created_at_utc"])
	m.expires, _ = time.Parse(timeLayout, values["expires_at"])
	if m.to, err = recipients(nodes["to"], m.from); err != nil {
		return message{}, err
	}
	if delete(nodes, "to"); len(nodes) > 0 {
		return message{}, fmt.Errorf("it has the key %q, which OACP does not allow", clip(slices.Min(slices.Collect(maps.Keys(nodes))), 40))
	}
	return m, nil
}

func recipients(node yaml.Node, from string) ([]string, error) {
	nodes, listed := []*yaml.Node{&node}, node.Kind == yaml.SequenceNode
	if listed {
		nodes = node.Content
	}
	var names []string
	for _, n := range nodes {
		if name := strings.TrimSpace(n.Value); n.Kind == yaml.ScalarNode && isAgent(name) && (!listed || name != from) {
			names = append(names, name)
		}
	}
	if len(names) == 0 || len(names) != len(nodes) || len(names) > maxRecipients {
		return nil, errors.New(`its "to" must name from one to ten other agents`)
	}
	return names, nil
}

func isAgent(s string) bool { return len(s) <= 64 && only(s, nameChars) && only(s[:1], letters+digits) }

func isPriority(s string) bool { return len(s) == 2 && s[0] == 'P' && only(s[1:], "0123") }

func isTime(s string) bool {
	t, err := time.Parse(timeLayout, s)
	return err == nil && t.Format(timeLayout) == s
}

func isAmount(s string) bool {
	n, err := strconv.ParseFloat(s, 64)
	return err == nil && n >= 0 && !math.IsInf(n, 0)
}

func isConversation(s string) bool {
	rest, prefixed := strings.CutPrefix(s, "conv-")
	date, rest, _ := strings.Cut(rest, "-")
	cut := max(0, strings.LastIndexByte(rest, '-'))
	agent, sequence := rest[:cut], strings.TrimPrefix(rest[cut:], "-")
	return prefixed && len(date) == 8 && only(date, digits) &&
		len(agent) <= 64 && only(agent, nameChars) && len(sequence) <= 6 && only(sequence, digits)
}

// render writes one of our messages in the order and with the indent that OACP's line parser needs.
func (m message) render() []byte {
	var out bytes.Buffer
	line := func(key, value string) {
		if value == "" {
			return
		}
		if !only(value, nameChars) || !only(value[:1], letters) || isReserved(value) {
			value = strconv.Quote(value)
		}
		fmt.Fprintf(&out, "%s: %s\n", key, value)
	}
	line("id", m.id)
	line("from", m.from)
	line("to", m.to[0])
	line("type", string(m.kind))
	line("priority", cmp.Or(map[kind]string{kindNotification: "P2"}[m.kind], "P1"))
	line("created_at_utc", m.created.Format(timeLayout))
	line("related_pr", m.pr)
	line("conversation_id", m.conversation)
	line("parent_message_id", m.parent)
	line("subject", m.subject)
	out.WriteString("body: |\n")
	for row := range strings.Lines(m.body) {
		out.WriteString("  " + row)
	}
	return out.Bytes()
}

// isReserved reports whether YAML 1.1 reads a bare word as something other than text.
func isReserved(word string) bool {
	return slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(word))
}
