package evidence

import (
	"slices"
	"strings"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// This file hears the words that a person adds to a post. What the post said keeps its date, since a later one could ease
// something. The added words get their own, since an earlier one would hide them behind their writer's later assent.

// addition is the last edit of one sort that brought in more than small talk. Its JSON is stored.
type addition struct {
	At     int64 `json:"at"`
	Doubts bool  `json:"doubts,omitempty"`
}

// addedWords returns an Aside for the last words, and for the last doubt, that edits have added to a post.
func (r *reader) addedWords(p *post, by *Author, dated []*claim) []*claim {
	i := slices.IndexFunc(dated, func(c *claim) bool { return c.Kind.IsStatement() })
	if p.EditedAt.IsZero() || by.IsBot() || i < 0 {
		return nil
	}
	statement := dated[i]
	if statement.Reading.Tone.SmallTalk || (statement.Kind.IsAssent() && !statement.Formal) {
		return nil
	}
	var asides []*claim
	for _, added := range answer(r.Inquiry, p.question("additions"), func(f *fetcher) []addition { return r.additions(p, f.ownRevisions(p)) }) {
		// A statement that dates from that edit or a later one speaks for those words itself, unless it is the author's.
		if at := time.Unix(added.At, 0).UTC(); by.OnlyAuthor || at.After(statement.At.At) {
			asides = append(asides, &claim{Event: Event{Kind: Aside, At: Position{At: at}, Reading: statement.Reading, Doubts: added.Doubts, Text: statement.Text}})
		}
	}
	return asides
}

// additions goes back through a post's revisions to the last that added words, and the last that added a doubt.
// Where a revision is lost, all of the next may be new.
func (r *reader) additions(p *post, revisions []pr.Revision) []addition {
	var found []addition
	for i := len(revisions) - 1; i > 0; i-- {
		before, after := revisions[i-1].Body, revisions[i].Body
		_, text := edited(before, after)
		reading := r.sources.Facts.Classify(nil, p.surface, review.WithoutCommands(text, nil))
		tone := reading.Tone
		harmless := text == "" || tone.SmallTalk || tone.Releases || reading.Label == review.Approval || (p.reply && (tone.Agrees || tone.Acknowledges))
		if harmless || onlyMendsTypo(before, after) {
			continue
		}
		doubts := tone.Retracts || tone.Persists || tone.DoubtsWithoutHolding()
		if len(found) == 0 || doubts {
			found = append(found, addition{revisions[i].At.Unix(), doubts})
		}
		if doubts {
			break
		}
	}
	return found
}

// edited returns what an edit took out and what it put in: all between the words with which both texts begin and end, with its lines.
func edited(before, after string) (removed, added string) {
	same := func(a, b []int) bool { return strings.EqualFold(before[a[0]:a[1]], after[b[0]:b[1]]) }
	was, is := withoutCommonEnds(wordSpan().FindAllStringIndex(before, -1), wordSpan().FindAllStringIndex(after, -1), same)
	if len(was) > 0 {
		removed = before[was[0][0]:was[len(was)-1][1]]
	}
	if len(is) > 0 {
		added = after[is[0][0]:is[len(is)-1][1]]
	}
	return removed, added
}

// withoutCommonEnds returns what is left of two lists between the beginning and the end that they share.
func withoutCommonEnds[T any](a, b []T, same func(a, b T) bool) ([]T, []T) {
	for len(a) > 0 && len(b) > 0 && same(a[0], b[0]) {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && same(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

var wordSpan = words.LazyRegexp(`\S+`)
