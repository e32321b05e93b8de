// Package review says what a reviewer's words mean. It uses no network, file, environment or clock.
package review

import (
	"slices"
	"time"
)

// Label is what a response amounts to.
type Label string

// The labels. Wording that is not understood is Ambiguous.
const (
	Approval    Label = "approval"
	Feedback    Label = "feedback"
	Nit         Label = "nit"
	Ambiguous   Label = "ambiguous"
	Boilerplate Label = "boilerplate"
	Unavailable Label = "unavailable"
)

// Surface is where on a pull request a response stands.
type Surface string

// The three surfaces.
const (
	OnComment Surface = "comment"
	OnReview  Surface = "review"
	OnInline  Surface = "inline"
)

// Reading is what one response says, judged from its text alone.
type Reading struct {
	Label Label
	// Why names the rule or the words that settled the label. It holds none of the response's own text.
	Why string
	// Verdict is set when a preset recognised its reviewer's own, finished
	// wording, as opposed to ordinary language.
	Verdict bool
	// Cursory is set for a quick check that the reviewer itself does not call a
	// review. It approves nothing, even inside a formal approval.
	Cursory bool
	// Working is set for a placeholder which says that a review is under way.
	Working bool
	// Summary is set, whatever the label, for a body in the preset's own form of a finished
	// review that names no problem, doubt, outage or work under way.
	Summary bool
	// Commit is the commit that the text says was reviewed, in lower case and perhaps abbreviated.
	Commit string
	// Findings are those that live in this text and have no thread of their own.
	// Feedback or a nit in ordinary language, and any inline one, is one finding.
	// A summary that only introduces inline comments has none.
	Findings []Finding
	// Reserves is set for a preset's verdict that says more against the change than that it has comments, or that it read too little. Objections are its lines
	// that name a fault or refuse the merge. They may only sum up the findings in its threads, so they are not among the Findings.
	Reserves   bool
	Objections []string
	// Announced is how many inline comments a summary says that it comes with.
	Announced int
	// Outage is set when Label is Unavailable.
	Outage Outage
	// OnlyNew is set for a verdict that says "no new …", and From is the commit at which it says that its range starts.
	OnlyNew bool
	From    string
	// Refused is set when the reviewer declines to repeat a review, which its preset's second command overrides.
	Refused bool
	Tone    Tone
}

// Tone is what a text does besides giving a verdict. It is read whatever the label.
type Tone struct {
	// SmallTalk is set if every clause is of a known form that says nothing against the change, such as thanks.
	SmallTalk bool
	// Aimless is set for small talk that shows no contentment either, such as "Here too", and Defends for that which says that the code is right.
	Aimless, Defends bool
	// Nods is set for small talk such as "OK" or "👍", which may answer anything.
	Nods bool
	// Doubts is set if it doubts, objects or takes something back.
	Doubts bool
	// Insists is set if it reports a fault, sets a condition or presses a request, and does not merely suggest.
	Insists bool
	// Requests is set if it asks for a change, and does not only point at the code or tell of a past fault.
	Requests bool
	// Rejects is set if it asks for changes and names none, as "Changes requested" does.
	Rejects bool
	// Retracts is set if it says outright that it takes something back.
	Retracts bool
	// Broken is set if it says that the change does not work, however vaguely, and Persists if that a fault is still there.
	Broken, Persists bool
	// Proposes is set if it asks any other question or speaks of work to come, and Admits if it grants a fault or speaks of its fix.
	Proposes, Admits bool
	// Postpones is set if its writer will answer later, Invites if it asks for a review, and AsksYesOrNo if it has such a question.
	Postpones, Invites, AsksYesOrNo bool
	// Hesitates is set if it has a word of doubt, and does not just ask something or name a fault.
	Hesitates bool
	// Adds is set if it marks a further point, as "also" and "nit" do.
	Adds bool
	// DeniesFault is set if anything in it can be read as saying that the code is right, or will not be changed.
	DeniesFault bool
	// Finishes is set if it says that something has been done, or asks for a verdict.
	Finishes bool
	// OfWhole is set if it speaks of the merge, an approval or a hold, and so not only of one point.
	OfWhole bool
	// Excepts is set if it leaves something out, as "LGTM apart from that" does.
	Excepts bool
	// BeforeMerge is set if it says that something is to happen before the merge.
	BeforeMerge bool
	// Holds is set for a word not to merge, and Releases for a go-ahead.
	Holds, Releases bool
	// Acknowledges is set if it only thanks, agrees, or says that something is or will be fixed.
	Acknowledges bool
	// Withdraws is set if it gives up its author's finding, and Agrees if it only accepts what was said before it.
	Withdraws, Agrees bool
	// Outargued is set for agreement such as "Fair enough", which shows by itself that it follows a denial.
	Outargued bool
	// LetsBe is set for a withdrawal such as "Leave it as is", which can be said of a side issue too.
	LetsBe bool
}

// rejecting adds a verdict against the change, which also takes an earlier approval back.
func (t Tone) rejecting() Tone {
	t.Doubts, t.Insists, t.Rejects = true, true, true
	return t
}

// DoubtsWithoutHolding reports whether it doubts, and is no word not to merge, which counts in its own way.
func (t Tone) DoubtsWithoutHolding() bool { return t.Doubts && !t.Holds }

// HasReservations reports whether a text names a fault, sets a condition or doubts. A bare word not to merge does none of these.
func (r *Reading) HasReservations() bool {
	tone := r.Tone
	return tone.Insists || tone.Broken || tone.DoubtsWithoutHolding() || (tone.Doubts && r.Label == Feedback)
}

// OutageKind says whether asking again can help.
type OutageKind string

// The kinds of outage.
const (
	Quota    OutageKind = "quota"    // It holds for the whole repository, for a time.
	Broken   OutageKind = "broken"   // This one review failed.
	Declined OutageKind = "declined" // It will not review this pull request, or not for this account.
	Retired  OutageKind = "retired"
)

// Outage is a reviewer's notice that it cannot review.
type Outage struct {
	Kind OutageKind
	// Wait is how long after the notice, or Until when, it says to try again. Both may be zero.
	Wait  time.Duration
	Until time.Time
}

// Severity says whether a finding holds the approval.
type Severity string

// The severities.
const (
	Blocker Severity = "blocker"
	Minor   Severity = "nit"
)

// Level is how severe its reviewer calls a finding. It is empty if the reviewer does not say.
type Level string

// The levels.
const (
	Critical Level = "critical"
	High     Level = "high"
	Medium   Level = "medium"
	Low      Level = "low"
)

// Levels lists the levels, the most severe first.
var Levels = []Level{Critical, High, Medium, Low}

// Below reports whether both levels are stated and l is the milder.
func (l Level) Below(other Level) bool {
	return other != "" && slices.Index(Levels, l) > slices.Index(Levels, other)
}

// Finding is one thing that a reviewer wants changed.
type Finding struct {
	// Ref is the reviewer's own name for it, such as "F-001", if it has one.
	Ref      string   `json:"ref,omitempty"`
	Severity Severity `json:"severity"`
	Level    Level    `json:"level,omitempty"`
	Path     string   `json:"path,omitempty"`
	Line     int      `json:"line,omitempty"`
	// Body is the finding as written, in Markdown.
	Body string `json:"body"`
	// Owner and NextAction are what the reviewer proposes if it is deferred.
	Owner      string `json:"owner,omitempty"`
	NextAction string `json:"next_action,omitempty"`
}

// Action is what a fixer did about a finding.
type Action string

// The actions.
const (
	Fixed    Action = "fixed"
	Disputed Action = "disputed"
	Unclear  Action = "unclear"
	Deferred Action = "deferred"
)
