package evidence

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file reads back what the loop itself has posted.

// ownClaims reads one of our posts: what we did about findings, or that we gave a task to an agent.
func ownClaims(marker Marker, body string) []*claim {
	if marker.Kind == MentionPost {
		return []*claim{{Event: Event{Kind: Mention}}}
	}
	var claims []*claim
	// Each reply runs from its marker to the next. Quoted text cannot hold one, since we break those up.
	for part := range strings.SplitSeq(body, MarkerPrefix) {
		m, _ := parseMarker(MarkerPrefix + part)
		if action := review.Action(m.Kind); slices.Contains([]review.Action{review.Fixed, review.Disputed, review.Unclear, review.Deferred}, action) {
			_, text, _ := strings.Cut(part, "-->")
			reply := &Reply{Action: action, Finding: m.Key[strings.LastIndexByte(m.Key, '-')+1:], Ours: true}
			if action == review.Fixed {
				reply.Fix = fixIn(text)
			}
			claims = append(claims, &claim{Event: Event{Kind: Answer, Reply: reply, Text: strings.TrimSpace(text)}, key: m.String()})
		}
	}
	if marker.Kind == RoundPost && len(claims) == 0 {
		return unmarkedReplies(body)
	}
	return claims
}

// holdAddedByHand returns the hold that a person, under whose name we post, has edited into one of our posts. We edit only the status comment.
func (r *reader) holdAddedByHand(p *post, by *Author, body string) []*claim {
	if p.EditedAt.IsZero() || by.App || isState(body) {
		return nil
	}
	return r.holdIn(p, by, body)
}

// fixIn returns the commit that the first line of our reply names, after the finding's title if it has one.
func fixIn(reply string) pr.SHA {
	const lead = "Fixed in "
	line, _, _ := strings.Cut(strings.TrimSpace(reply), "\n")
	if i := strings.LastIndex(line, lead); i >= 0 {
		if name, _, _ := strings.Cut(line[i+len(lead):], "."); pr.SHA(name).Full() {
			return pr.SHA(name)
		}
	}
	return ""
}

// unmarkedReplies reads a round's comment as the first release wrote it, which names each finding only by its post.
// So a post's findings are fixed only if none of them was disputed. A deferral touches nits alone.
func unmarkedReplies(body string) []*claim {
	var claims []*claim
	disputed := map[string]bool{}
	for line := range strings.Lines(body) {
		heading, link, linked := strings.Cut(line, " ([source](")
		reply := &Reply{Action: review.Fixed, Fix: fixIn(heading), Ours: true}
		switch reply.Post, _, _ = strings.Cut(link, ")"); {
		case !linked || !strings.HasPrefix(heading, "`"):
			continue
		case strings.Contains(heading, "`: Deferred"):
			reply.Action, reply.Fix = review.Deferred, ""
		case strings.Contains(heading, "`: Not changed") || reply.Fix == "":
			disputed[reply.Post] = true
			continue
		}
		claims = append(claims, &claim{Event: Event{Kind: Answer, Reply: reply}, key: reply.Post})
	}
	return slices.DeleteFunc(claims, func(c *claim) bool { return c.Reply.Action == review.Fixed && disputed[c.Reply.Post] })
}
