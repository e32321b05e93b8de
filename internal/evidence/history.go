package evidence

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// origin is since when a claim has stood in its post, and the names that it has had, the oldest first.
type origin struct {
	At    int64    `json:"at"`
	Names []string `json:"names,omitempty"`
	// Respelt is set for an assent that may have been meant before the edit that made it plain.
	Respelt bool `json:"respelt,omitempty"`
}

// datedClaims returns what a post's own author last wrote in it, each claim with its date and its names.
func (r *reader) datedClaims(p *post, by *Author) []*claim {
	var claims []*claim
	if r.showsOthersEdit(p, by) {
		claims = r.despiteOthersEdits(p, by)
	} else {
		claims = r.dated(p, by, r.claimsIn(p, by, p.Body), p.EditedAt)
	}
	return append(claims, r.addedWords(p, by, claims)...)
}

// dated gives their dates and names to the claims of the revision that was made at some time.
func (r *reader) dated(p *post, by *Author, claims []*claim, made time.Time) []*claim {
	var origins []origin
	if !p.EditedAt.IsZero() && slices.ContainsFunc(claims, (*claim).dateMatters) {
		question := p.question("origins")
		for _, c := range claims {
			question = append(question, string(c.Kind), c.key, c.name)
		}
		if !made.Equal(p.EditedAt) {
			question = append(question, strconv.FormatInt(made.Unix(), 10))
		}
		origins = answer(r.Inquiry, question, func(f *fetcher) []origin {
			own := f.ownRevisions(p)
			for len(own) > 1 && (own[len(own)-1].Lost || own[len(own)-1].At.After(made)) {
				own = own[:len(own)-1]
			}
			return r.origins(p, by, claims, own)
		})
	}
	var raised time.Time
	for i, c := range claims {
		from := origin{At: c.unsureDate(p).Unix()}
		if len(origins) == len(claims) {
			from = origins[i]
		}
		if c.objectsInSummary() && made.Unix() > from.At {
			// A bot that renders its objection again may have reviewed again. That is enough to block, but not to approve.
			from.At, c.maySumUpNits = made.Unix(), false
		}
		c.settle(p, from)
		switch {
		case c.Kind == Raise:
			raised = pr.Later(raised, c.At.At)
		case c.maySumUpNits && p.hasThreads:
			// Its threads make the verdict, whenever the summary was written.
			c.At.At, c.madePlainAt = p.At, c.At.At
		case (c.Kind == Object || c.Kind == Nitpick) && !c.maySumUpNits:
			c.At.At = pr.Later(c.At.At, raised)
		}
	}
	return claims
}

func (c *claim) objectsInSummary() bool {
	return (c.Finding != nil && c.Finding.sumsUp) || (c.Kind.IsStatement() && !c.Kind.IsAssent() && c.Reading.Reserves)
}

func (c *claim) dateMatters() bool { return (c.Kind != Notice || c.wording != "") && !c.Formal }

// eases reports whether it is something that an edit can bring in to help the pull request along.
func (c *claim) eases() bool {
	return (c.Kind.IsAssent() && !c.Formal) || c.maySumUpNits || c.Kind == Answer || c.Kind == Mention || (c.Kind == Order && c.Command.Verb != Pause)
}

// unsureDate returns the date at which a claim approves least, for when the history does not show it.
func (c *claim) unsureDate(p *post) time.Time {
	if c.eases() || c.Formal {
		return p.At
	}
	return p.WrittenAt()
}

func (c *claim) settle(p *post, from origin) {
	c.At.At, c.respelt = pr.Later(p.At, time.Unix(from.At, 0).UTC()), from.Respelt
	if c.Formal {
		c.At.At = p.At
	}
	names := append(slices.Clone(from.Names), c.name)
	switch c.Kind {
	case Raise:
		if p.thread != nil {
			// No other comment can come by this id.
			own := threadID(p.ID)
			names = append([]string{own}, slices.DeleteFunc(names, func(name string) bool { return name == own })...)
		}
		c.Finding.IDs = slices.Compact(names)
	case Order:
		// A command that is edited out and in again is a new one.
		if c.Command.Key = names[0]; c.At.At.After(p.At) {
			c.Command.Key = words.Digest(10, names[0], strconv.FormatInt(from.At, 10))
		}
	}
}

// revisions returns all of a post's revisions up to the text that the observation shows, oldest first.
func (f *fetcher) revisions(p *post) []pr.Revision {
	version := Version{p.Node, p.EditedAt.Unix()}
	all := fetch(f, f.Revisions, version, Need{Topic: NeedRevisions, Version: version})
	// The history may have been read after a further edit, or may lag behind the last one.
	for len(all) > 0 && all[len(all)-1].At.After(p.EditedAt) {
		all = all[:len(all)-1]
	}
	if n := len(all); n == 0 || all[n-1].Lost || !all[n-1].At.Equal(p.EditedAt) || (!p.Tampered() && !sameText(all[n-1].Body, p.Body)) {
		return append(slices.Clone(all), pr.Revision{Lost: true}, pr.Revision{At: p.EditedAt, Editor: p.Editor, Body: p.Body})
	}
	return all
}

// ownRevisions returns the revisions that a post's author made, oldest first, and those that are lost. There is at least one.
func (f *fetcher) ownRevisions(p *post) []pr.Revision {
	own := []pr.Revision{{Lost: true}}
	for i, revision := range f.revisions(p) {
		byOther := p.isOthers(revision)
		if i == 0 && !byOther {
			own = nil
		}
		if !byOther && (revision.Lost || revision.Editor.Is(p.Author) || i == 0) {
			own = append(own, revision)
		}
	}
	return own
}

func (p *post) isOthers(revision pr.Revision) bool {
	return revision.Editor.Login != "" && !revision.Editor.Is(p.Author)
}

// question names a question about a post as it now stands.
func (p *post) question(what string) []string {
	return []string{what, string(p.surface), strconv.FormatInt(p.ID, 10), strconv.FormatInt(p.EditedAt.Unix(), 10)}
}

func sameText(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// origins follows each claim back through a post's revisions for as long as it stands in them.
func (r *reader) origins(p *post, by *Author, claims []*claim, revisions []pr.Revision) []origin {
	origins := make([]origin, len(claims))
	standing := slices.Clone(claims)
	for i := range origins {
		origins[i].At = revisions[len(revisions)-1].At.Unix()
	}
	for _, revision := range slices.Backward(revisions[:len(revisions)-1]) {
		if !slices.ContainsFunc(standing, func(c *claim) bool { return c != nil }) {
			break
		}
		var earlier []*claim
		if !revision.Lost {
			earlier = r.claimsIn(p, by, revision.Body)
		}
		for i, c := range standing {
			if c == nil {
				continue
			}
			standing[i] = r.forerunner(p, by, c, earlier)
			switch was := standing[i]; {
			case revision.Lost && c.unsureDate(p).Equal(p.At):
				origins[i].At = p.At.Unix()
			case was != nil && was.name != c.name:
				origins[i] = origin{At: revision.At.Unix(), Names: append([]string{was.name}, origins[i].Names...)}
			case was != nil:
				origins[i].At = revision.At.Unix()
			case c.Kind == Order && c.Command.isOfItsTime() && mayHaveMeant(c.Command.Verb, revision.Body):
				origins[i].At = p.At.Unix()
			case c.Kind.IsAssent() && !by.IsBot():
				origins[i].Respelt = slices.ContainsFunc(earlier, func(old *claim) bool {
					return old.Kind.IsStatement() && mayHaveAssented(old, c)
				})
			}
		}
	}
	return origins
}

// forerunner returns the claim of the revision before that c goes on from, or nil.
func (r *reader) forerunner(p *post, by *Author, c *claim, earlier []*claim) *claim {
	var alike *claim
	for _, was := range earlier {
		switch {
		case was.key != c.key:
		case c.maySumUpNits && (was.maySumUpNits || was.Kind == Approve):
			return was
		case was.Kind != c.Kind:
		case c.Kind == Raise && by.Preset != nil && was.named != c.named:
			// It is raised again, by a review of another commit.
		case was.wording == c.wording:
			return was
		case c.Kind == Raise && by.Preset != nil && was.name == c.name && c.Finding.Path == "" && !review.ShowOtherCode(was.Finding.Finding, c.Finding.Finding):
			// A preset renders its findings afresh, with other links and line numbers.
			return was
		case c.Kind.IsStatement() && !by.IsBot() && strings.Contains(c.wording, strings.TrimSpace(was.wording)) && was.Reading.Tone.Proposes == c.Reading.Tone.Proposes:
			// What was added has a date of its own: see [reader.addedWords].
			return was
		case alike == nil && r.onlyTouchedUp(was.wording, c.wording, c.Kind, p.surface):
			alike = was
		}
	}
	return alike
}
