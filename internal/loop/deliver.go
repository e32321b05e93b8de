package loop

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"reviewloop/internal/pr"
)

const (
	// patience is how long a write may take to show before it is sent again.
	patience = 2 * time.Minute
	maxTries = 3
)

// deliver makes an observable effect happen once. Callers use it only while
// the effect is not to be seen; v says what the loop is doing meanwhile, and
// what names the write.
func (d *decider) deliver(v *ruling, what string, effect Effect) *ruling {
	key, left := effect.Key(), 0
	if batch, ok := effect.(Post); ok {
		left = len(batch.Messages)
	}
	if failure := d.failure(key); failure != nil {
		d.forget(key)
		return d.refused(what, failure)
	}
	intent := d.intent(key)
	if intent.Tries > 0 && d.now.Before(intent.At.Add(patience)) {
		v.wake = intent.At.Add(patience)
		return v
	}
	if left < intent.Left {
		intent.Tries = 0
	}
	if intent.Tries >= maxTries {
		return d.stop(DeliveryUnknown, "GitHub shows no sign of %s after %d tries; look, then comment `/reviewloop retry`.", what, maxTries).about(key)
	}
	d.forget(key)
	d.state.Intents = newest(append(d.state.Intents, Intent{key, d.now, intent.Tries + 1, left}), keptIntents)
	return v.doing(effect)
}

// refused explains a write that GitHub declined. A later tick tries it again.
func (d *decider) refused(what string, failure *pr.Failure) *ruling {
	if failure.Kind == pr.Unavailable {
		return going(Unavailable, "GitHub failed during %s (%s); a later tick goes on.", what, Quoted(failure.Reason))
	}
	return d.needsSetup("%s", Remedy(what, failure))
}

// Remedy tells a person what to do about something that GitHub refused.
func Remedy(what string, failure *pr.Failure) string {
	token := cmp.Or(failure.Token, "github-token")
	if failure.Kind == pr.Forbidden && failure.Permission != "" {
		return fmt.Sprintf("Give `%s` the permission `%s`: GitHub refused %s (%s).", token, failure.Permission, what, Quoted(failure.Reason))
	}
	return fmt.Sprintf("GitHub refused %s (%s); check the inputs and what `%s` may do.", what, Quoted(failure.Reason), token)
}

func (d *decider) intent(key string) Intent {
	if i := slices.IndexFunc(d.state.Intents, func(each Intent) bool { return each.Key == key }); i >= 0 {
		return d.state.Intents[i]
	}
	return Intent{}
}

func (d *decider) forget(key string) {
	d.state.Intents = slices.DeleteFunc(d.state.Intents, func(each Intent) bool { return each.Key == key })
}

// tried reports whether this tick has made the effect, with or without success.
func (d *decider) tried(key string) bool {
	_, ok := d.facts.Results[key]
	return ok
}

func (d *decider) failure(key string) *pr.Failure { return d.facts.Results[key].Failure }

// say posts one top-level comment unless it has been posted before. It gives nil once it has.
func (d *decider) say(v *ruling, what string, m Message) *ruling {
	key := m.Marker.Key
	if slices.Contains(d.state.Said, key) {
		return nil
	}
	if d.conversation().posted[m.Marker] || (d.tried(key) && d.failure(key) == nil) {
		d.said(key)
		return nil
	}
	return d.deliver(v, what, Post{ID(key), []Message{m}})
}

func (d *decider) said(key string) {
	d.state.Said = newest(append(d.state.Said, key), keptKeys)
}
