package loop

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

const commandWord = "/reviewloop"

// Usage lists the commands, in Markdown.
const Usage = "The commands are `/reviewloop pause`, `resume`, `retry`, `status`, `waive <reviewer>`, " +
	"`dismiss <finding> <reason>`, `accept-concerns` and `merge <sha>`."

// order is one command of a maintainer.
type order struct {
	*pr.Comment
	key  string
	verb string
	args []string
}

// obeyCommands applies each new command, in the order written. Commands are
// read from the history because events get lost.
func (d *decider) obeyCommands() {
	orders := d.orders()
	var obeyed []string
	for _, o := range orders {
		obeyed = append(obeyed, o.key)
		if slices.Contains(d.state.Obeyed, o.key) {
			continue
		}
		// With the state lost, our reaction shows what was done before.
		acknowledged := slices.ContainsFunc(o.Reactions, func(r pr.Reaction) bool {
			return r.By.Is(d.pull.Viewer) && !r.At.Before(o.WrittenAt())
		})
		if acknowledged && (o.verb == "retry" || o.verb == "status") {
			if broken := d.state.Broken; o.verb == "retry" && broken != nil && d.facts.Damage == nil && d.stored == nil && !o.WrittenAt().Before(broken.At) {
				d.state.Broken = nil
			}
			continue
		}
		owed := Owed{Comment: o.ID, Key: "answer-" + o.key, Emoji: pr.ThumbsUp, Status: o.verb == "status"}
		if owed.Text = d.obey(o); owed.Text != "" {
			owed.Emoji = pr.Confused
		}
		if !acknowledged {
			d.state.Owed = newest(append(d.state.Owed, owed), keptIntents)
		}
	}
	// Later rules gather the findings again, once the dismissals and the requests are known.
	d.gathered = false
	d.dropWithdrawn(orders)
	// A key stays even if its comment is hidden for a while, as when its author's access lapses.
	d.state.Obeyed = newest(distinct(append(d.state.Obeyed, obeyed...)), max(keptKeys, len(obeyed)))
}

// dropWithdrawn forgets a command that eases the approval once it is no longer to be read: stored state never approves.
func (d *decider) dropWithdrawn(orders []order) {
	h := d.head
	gone := func(by, verb string, about func(string) bool) bool {
		return !slices.ContainsFunc(orders, func(o order) bool {
			return o.verb == verb && o.Author.String() == by && !o.WrittenAt().Before(h.Floor) && (about == nil || (len(o.args) > 0 && about(o.args[0])))
		})
	}
	if h.Forced != nil && gone(h.Forced.Name, "merge", d.meansHead) {
		h.Forced = nil
	}
	if h.Accepted != "" && gone(h.Accepted, "accept-concerns", nil) {
		h.Accepted = ""
	}
	for _, r := range d.policy.Reviewers {
		if by := h.Waived[r.Name]; by != "" && gone(by, "waive", r.answersTo) {
			delete(h.Waived, r.Name)
		}
	}
}

func (d *decider) meansHead(word string) bool { return d.pull.Head.NamedBy(strings.Trim(word, "`.")) }

func (d *decider) orders() []order {
	var orders []order
	for i := range d.pull.Comments {
		c := &d.pull.Comments[i]
		if !strings.Contains(c.Body, "/") || !strings.Contains(strings.ToLower(c.Body), commandWord) || c.Tampered() {
			continue
		}
		if _, ours := d.ours(c.Post); ours || d.isTrigger(c.Body) {
			continue
		}
		for _, line := range review.Prose(c.Body) {
			words := strings.Fields(strings.TrimPrefix(line, "\ufeff"))
			if len(words) == 0 || !strings.EqualFold(words[0], commandWord) || !d.canWrite(c.Author, c.WrittenAt()) {
				continue
			}
			o := order{Comment: c, key: digest(10, strconv.FormatInt(c.ID, 10), strings.ToLower(strings.Join(words[1:min(len(words), 3)], " ")))}
			if len(words) > 1 {
				o.verb, o.args = strings.ToLower(strings.TrimRight(words[1], ".!")), words[2:]
			}
			orders = append(orders, o)
		}
	}
	slices.SortStableFunc(orders, func(a, b order) int { return a.WrittenAt().Compare(b.WrittenAt()) })
	return orders
}

// obey applies a command, or says what is wrong with it.
func (d *decider) obey(o order) string {
	switch o.verb {
	case "pause":
		d.state.PausedBy = o.Author.String()
	case "resume":
		d.state.PausedBy = ""
	case "status":
	case "retry":
		d.retry(o)
	case "waive":
		return d.waive(o)
	case "dismiss":
		return d.dismiss(o)
	case "accept-concerns":
		if lapsed := d.lapsed(o); lapsed != "" {
			return lapsed
		}
		d.head.Accepted = o.Author.String()
	case "merge":
		return d.force(o)
	default:
		return "That is not a command. " + Usage
	}
	return ""
}

// lapsed refuses a command that may have been meant for an earlier head or base.
func (d *decider) lapsed(o order) string {
	if o.WrittenAt().Before(d.head.Since) {
		return fmt.Sprintf("That was said before %s became the head, so it has lapsed; say it again if it still holds.", d.short())
	}
	return ""
}

// retry clears every stop and budget. A reviewer whose approval is not what the loop stopped on is not asked again.
func (d *decider) retry(o order) {
	s, h := d.state, d.head
	if s.Broken != nil && o.WrittenAt().Before(s.Broken.At) {
		return
	}
	afresh := s.Broken != nil || s.Outcome() == Approved || s.Outcome() == Quiet
	s.Retries++
	s.Direction = fmt.Sprintf("%s allowed further rounds on %s (%s)", o.Author, Clock(o.WrittenAt()), o.URL)
	s.Broken, s.Rounds, s.CIAttempts, s.BroughtIn, s.Prints, s.Trees, s.Intents = nil, 0, nil, false, nil, nil, nil
	h.Unsettled, h.Reruns, h.Misses, h.Declined, h.Unmerged, h.Stop = never, nil, nil, nil, "", nil
	if !d.pull.Queued {
		h.Landing = Landing{Orders: h.Landing.Orders, Event: h.Landing.Event}
	}
	if s.Task != nil && s.Task.Work == nil && s.Task.Method != Run {
		s.Task = nil
	}
	if afresh {
		h.Floor = later(h.Floor, o.WrittenAt())
	}
	for _, r := range d.policy.Reviewers {
		seat, turn := entry(&s.Seats, r.Name), entry(&h.Turns, r.Name)
		if r.Channel.Inbox {
			// The inbox remembers answers that a lost state does not.
			seat.Answers = max(seat.Answers, len(d.mail(d.sit(&r)).Answers))
		}
		seat.Requests, seat.Spent, seat.HeldUntil = 0, seat.Answers, never
		turn.Passes, turn.Asked, turn.Stop, turn.Again = 0, nil, nil, true
		if afresh {
			turn.Request = nil
		}
		if r.Route == ByChannel && !r.Channel.Inbox {
			seat.Asking = nil
		}
		for _, trigger := range d.conversation().triggers {
			if trigger.ID < o.ID && seat.Asking == nil {
				seat.Trigger = max(seat.Trigger, trigger.ID)
			}
		}
	}
}

func (d *decider) waive(o order) string {
	var all []string
	for _, r := range d.policy.Reviewers {
		all = append(all, r.Name)
		if len(o.args) == 0 || !r.answersTo(o.args[0]) {
			continue
		}
		if lapsed := d.lapsed(o); lapsed != "" {
			return lapsed
		}
		put(&d.head.Waived, r.Name, o.Author.String())
		d.record(Entry{"waived", Link{r.Name, o.URL}, o.Author.String(), "for " + d.pull.Head.Short()})
		return ""
	}
	return "The form is `/reviewloop waive <reviewer>`, and the reviewers are " + list(all) + "."
}

// answersTo reports whether a maintainer means this reviewer.
func (r *Reviewer) answersTo(word string) bool {
	bare := func(name string) string { return pr.ParseAccount(strings.Trim(name, "@`.,\u200b")).Login }
	return slices.ContainsFunc(append([]string{r.Name}, r.Logins...), func(name string) bool {
		return strings.EqualFold(bare(name), bare(word))
	})
}

func (d *decider) dismiss(o order) string {
	const form = "The form is `/reviewloop dismiss <finding> <reason>`, with a finding's id from the status comment."
	if len(o.args) < 2 {
		return form
	}
	id := strings.Trim(o.args[0], "#`:,")
	meant := d.found(func(f *Finding) bool { return strings.EqualFold(f.ID, id) || (f.thread != nil && f.URL == id) })
	if len(meant) == 0 {
		return "No open finding has the id " + code(id) + ". " + form
	}
	f := meant[0]
	d.state.Dismissals = newest(append(d.state.Dismissals, Dismissal{f.ID, f.fingerprint(), o.WrittenAt()}), keptPrints)
	d.record(Entry{"dismissed", f.link(), o.Author.String(), words.Clip(strings.Join(o.args[1:], " "), 160)})
	entry(&d.state.Tallies, f.Reviewer).Dismissed++
	d.passBack(f.Reviewer, review.Handled{Ref: f.Ref, Action: review.Disputed, Reply: "A maintainer dismissed it: " + strings.Join(o.args[1:], " ")})
	return ""
}

func (d *decider) force(o order) string {
	switch {
	case len(o.args) == 0 || !d.meansHead(o.args[0]):
		return fmt.Sprintf("The form is `/reviewloop merge <sha>`, with at least seven digits of the head, which is now %s.", d.short())
	case o.WrittenAt().Before(d.head.Floor):
		return "The head or the base has changed since that was said, so it has lapsed; say it again if it still holds."
	}
	d.head.Forced = &Link{o.Author.String(), o.URL}
	d.head.Landing.Stop, d.head.Landing.Ejections = nil, 0
	return ""
}

func (d *decider) record(e Entry) {
	d.state.Receipt = newest(append(d.state.Receipt, e), keptReceipt)
}

// link names a finding on the pull request, without the words of a private one.
func (f *Finding) link() Link {
	if f.Private {
		return Link{Name: f.ID}
	}
	return Link{f.ID + " " + words.Clip(f.Title, 60), f.URL}
}

// acknowledge gives the next reaction or answer that a command is owed.
func (d *decider) acknowledge(v *ruling) Effect {
	var left []Owed
	var next Effect
	for _, owed := range d.state.Owed {
		if d.comment(owed.Comment) == nil {
			continue
		}
		if key := "react-" + owed.Key; owed.Emoji != "" && d.tried(key) {
			owed.Emoji = ""
		} else if owed.Emoji != "" && next == nil {
			next = React{ID(key), owed.Comment, owed.Emoji}
		}
		text := owed.Text
		if owed.Status {
			text = fmt.Sprintf("**%s** on %s. %s", v.outcome, d.short(), v.next)
		}
		if text != "" && next == nil {
			wait := d.say(&ruling{}, "an answer", Message{Marker: Marker{KindAnswer, owed.Key}, Text: text})
			if wait == nil || wait.person {
				owed.Text, owed.Status = "", false
			} else {
				next = wait.effect
			}
		}
		if owed.Emoji != "" || owed.Text != "" || owed.Status {
			left = append(left, owed)
		}
	}
	d.state.Owed = left
	return next
}
