package verdict

import (
	"slices"
	"strings"

	"reviewloop/internal/evidence"
	"reviewloop/internal/review"
)

// This file says which findings a dismiss command covers.

// dismissal is a dismiss command and the finding that it names.
type dismissal struct {
	order *evidence.Event
	// meant is nil for a finding from outside GitHub that a later answer has replaced.
	meant       *Finding
	fingerprint string
}

func (j *judge) dismissals(all []*Finding, orders []*evidence.Event) []dismissal {
	var found []dismissal
	for _, order := range orders {
		// A comment that was edited into another finding keeps its id, but is not what was dismissed.
		meant := slices.DeleteFunc(slices.Clone(all), func(f *Finding) bool {
			return !f.IsCalled(order.Command.Subject) || (f.Raised.After(order) && !f.idTellsAll()) || j.inheritedID(f, order.Command.Subject)
		})
		// A post that says the same thing twice has one id for both. Two posts share one only by chance.
		for _, f := range meant {
			if f.Raised.SharesPost(meant[0].Raised) || f == meant[0] {
				found = append(found, dismissal{order, f, f.Fingerprint()})
			}
		}
		if known := j.memory.ChannelFingerprints[order.Command.Subject]; len(meant) == 0 && known != "" {
			found = append(found, dismissal{order: order, fingerprint: known})
		}
	}
	return found
}

// inheritedID reports whether a reply has come by its thread's id only because the reply that was dismissed under it is deleted.
func (j *judge) inheritedID(f *Finding, id string) bool {
	meant, known := j.memory.DismissedReplies[strings.ToLower(id)]
	return known && f.Raised.Source.IsReply && f.Raised.Source.ID != meant
}

// covers reports whether a finding is the one that was dismissed, a twin in the same place, or the same words raised later.
func (d dismissal) covers(f *Finding) bool {
	switch meant := d.meant; {
	case meant == nil:
		return f.Raised.Source.Medium == evidence.InChannel && f.Fingerprint() == d.fingerprint
	case f == meant:
		return true
	case f.Path != meant.Path, f.IsHold(), meant.IsHold(), f.Vague, f.Severity == review.Blocker && meant.Severity != review.Blocker:
		return false
	case f.IsLaterObjection() && f.Thread() != meant.Thread(), f.allWordsCount() && (f.Raised.By != meant.Raised.By || f.Raised.Finding.Persists):
		// "Still broken" means something else in each thread, from each person and each time.
		return false
	}
	return d.isTwinOf(f) || d.isRaisedAgainBy(f)
}

// isTwinOf reports whether a finding says the same of the very same line. A preset may word it anew in another review, but a person's like words can name another fault.
func (d dismissal) isTwinOf(f *Finding) bool {
	meant := d.meant
	alike := !f.allWordsCount() && f.Thread() != meant.Thread() && !f.Raised.SharesPost(meant.Raised) && f.Raised.By == meant.Raised.By && review.Same(meant.Finding, f.Finding)
	return f.Line == meant.Line && !f.isOutdated() && (alike || d.isRepeatedBy(f))
}

// isRaisedAgainBy reports whether its author has repeated the dismissed finding since the command.
// A bot does so word for word wherever the code has gone. A person can say the same few words of many places.
func (d dismissal) isRaisedAgainBy(f *Finding) bool {
	meant := d.meant
	near := !f.isOutdated() && f.IsBeside(meant)
	if meant.isOutdated() && f.Thread() != nil {
		near = review.LinesApart(f.Thread().LastLine, meant.Thread().LastLine) <= review.NearLines
	}
	// While the dismissed thread stands on its lines, the same words on a later commit are about new code.
	mayBeSameCode := meant.isOutdated() || f.Raised.Commits.Are(meant.Raised.Commits.Newest)
	anywhere := meant.Thread() == nil || (mayBeSameCode && (f.Raised.By.IsBot() || review.Same(meant.Finding, f.Finding)))
	return f.Raised.After(d.order) && f.Raised.By == meant.Raised.By && d.isRepeatedBy(f) && (near || anywhere)
}

func (f *Finding) isOutdated() bool { return f.Thread() != nil && f.Thread().Outdated }

// isRepeatedBy reports whether a finding has the words of the one that was dismissed.
func (d dismissal) isRepeatedBy(f *Finding) bool {
	switch meant := d.meant; {
	case f.Fingerprint() != d.fingerprint:
		return false
	case f.allWordsCount():
		return slices.Equal(wordsAndSigns(f.Body), wordsAndSigns(meant.Body))
	default:
		// Lines move from one commit to the next.
		sameCommit := f.Raised.Commits.MayBe(meant.Raised.Commits.Newest)
		return !review.ShowOtherCode(f.Finding, meant.Finding) && (!sameCommit || !review.NameOtherLines(f.Finding, meant.Finding))
	}
}

// wordsAndSigns returns a text without its letter case, its spacing and the punctuation that ends a word.
func wordsAndSigns(text string) []string {
	all := strings.Fields(strings.ToLower(text))
	for i := range all {
		all[i] = strings.TrimRight(all[i], ".,;:!?")
	}
	return all
}

// idTellsAll reports whether a finding would get another id if it were edited to say something else.
func (f *Finding) idTellsAll() bool {
	return f.Thread() == nil && !f.IsHold() && !f.allWordsCount() && !review.ShowsCode(f.Finding)
}

// allWordsCount reports whether it is a post without a vendor's layout. Its id and fingerprint leave out
// quotes, code and line numbers, which may then be all that says what it is about.
func (f *Finding) allWordsCount() bool {
	return f.Raised.By.Preset == nil && f.Raised.Source.Medium == evidence.InPost
}
