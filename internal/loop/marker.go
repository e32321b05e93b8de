package loop

import (
	"strings"

	"reviewloop/internal/review"
)

// MarkerPrefix opens the hidden marker on everything that we post, triggers aside.
const MarkerPrefix = "<!-- reviewloop:"

// Kind says what one of our posts is. A reply in a thread has the [review.Action] as its kind.
type Kind string

// The kinds of top-level post.
const (
	KindNotice   Kind = "notice"   // A person is needed.
	KindAnswer   Kind = "answer"   // To a command.
	KindRound    Kind = "round"    // Replies to the findings that have no thread.
	KindMention  Kind = "mention"  // A task for an agent on GitHub.
	KindFindings Kind = "findings" // A review made outside GitHub.
	KindQuestion Kind = "question" // To a reviewer who takes no command.
	KindNit      Kind = "nit"      // One entry of the follow-up issue.
	KindFollowUp Kind = "follow-up"
)

// Marker lets a later tick recognise a post, so that it is made once.
type Marker struct {
	Kind Kind
	Key  string
}

func (m Marker) String() string { return MarkerPrefix + string(m.Kind) + " " + m.Key + " -->" }

// markerOf reads the marker on the first or the last line. One that is merely quoted stands elsewhere.
func markerOf(body string) (Marker, bool) {
	body = strings.TrimSpace(body)
	for _, line := range []string{body, body[strings.LastIndexByte(body, '\n')+1:]} {
		if rest, ok := strings.CutPrefix(line, MarkerPrefix); ok {
			kind, rest, _ := strings.Cut(rest, " ")
			key, _, _ := strings.Cut(rest, " ")
			return Marker{Kind(kind), key}, true
		}
	}
	return Marker{}, false
}

// action reads the kind of a reply.
func (m Marker) action() (review.Action, bool) {
	switch action := review.Action(m.Kind); action {
	case review.Fixed, review.Disputed, review.Unclear, review.Deferred:
		return action, true
	}
	return "", false
}
