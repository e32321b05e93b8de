package verdict

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
)

// This file says what resolving a thread, and opening it again, does to its findings.

// resolved reports whether its thread was resolved by someone who may, and who knew of it. Our own resolving closes nothing.
func (j *judge) resolved(f *Finding) bool {
	t := f.Thread()
	if t == nil || !t.Resolved || j.mayBeOurResolving(f) {
		return false
	}
	late := f.IsLaterObjection() || (len(j.memory.SeenLate) > 0 && slices.Contains(j.memory.SeenLate, f.RevisionKey()))
	knew := !late || slices.Contains(j.memory.SeenOpen, f.RevisionKey())
	for _, e := range j.byThread[t] {
		// What the objector goes on to say may well be more of the objection. They close it by withdrawing it.
		if knew || !e.By.Is(t.ResolvedBy) || e.By == f.Raised.By || !e.After(f.Raised) || e.Source.PostedAt.Before(f.Raised.At.At) {
			continue
		}
		knew = pushesBack(e)
	}
	return knew && j.mayResolve(t.ResolvedBy, f)
}

// mayBeOurResolving reports whether the loop may have resolved its thread, also under an earlier token.
// In a thread that resolve-threads leaves alone, it was the person whose token we use.
func (j *judge) mayBeOurResolving(f *Finding) bool {
	resolver := f.Thread().ResolvedBy
	if f.By.App || j.policy.Resolve == policy.ResolveAll {
		return resolver.Is(j.pull.Viewer) || j.record.HasKeptLoop(resolver)
	}
	return resolver.Is(j.pull.Viewer) && (resolver.App || f.Thread().Comments[0].Author.App)
}

func (j *judge) mayResolve(who pr.Account, f *Finding) bool {
	return who.Is(f.By) || (!j.record.IsFixer(who) && j.CanWrite(who, f.Raised.At.At))
}

// unresolved reports whether its thread was opened again, and nobody who may has resolved it since.
func (j *judge) unresolved(f *Finding) bool {
	switch t := f.Thread(); {
	case t == nil:
		return false
	case t.Resolved:
		return slices.Contains(j.memory.SeenUnresolved, ThreadKey(t)) && !j.mayBeOurResolving(f) && !j.mayResolve(t.ResolvedBy, f)
	default:
		return slices.Contains(j.memory.SeenResolved, ThreadKey(t))
	}
}

// pushesBack reports whether a reply to an objection is more than an acknowledgement, and does not side with it.
func pushesBack(reply *evidence.Event) bool {
	if reply.Reading == nil || grantsFinding(reply) {
		return false
	}
	tone := reply.Reading.Tone
	if reply.Kind == evidence.Answer {
		return reply.Reply.Action != "" && !tone.Holds
	}
	return saysMore(reply) && !tone.Acknowledges && !tone.Agrees && reply.Kind != evidence.Object && !tone.Doubts
}
