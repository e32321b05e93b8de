package oacp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"reviewloop/internal/review"
)

var errKilled = errors.New("killed")

// faulty ends the call at one write: before it, or "during" or "after" it. A rename that is cut short has not happened.
type faulty struct {
	writes, at int
	when       string
	before     func(write int)
}

func (d *faulty) step(whole, half func() error) error {
	if d.writes++; d.before != nil {
		d.before(d.writes)
	}
	switch {
	case d.writes != d.at:
		return whole()
	case d.when == "during":
		check(half())
	case d.when == "after":
		check(whole())
	}
	return errKilled
}

func (d *faulty) write(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	return d.step(func() error { return root.WriteFile(name, data, mode) }, func() error { return root.WriteFile(name, data[:len(data)/2], mode) })
}

func (d *faulty) rename(root *os.Root, from, to string) error {
	return d.step(func() error { return root.Rename(from, to) }, func() error { return nil })
}

// playThrough holds a whole signed conversation and repeats any call that is killed. After every call the
// reviewer takes its mail out of the inbox, as OACP 0.4 does, so that a second delivery would show.
func playThrough(t *testing.T, d *faulty) (taken []string, f *fixture) {
	f = newFixture(t)
	f.channel.disk = d
	ours, theirs := testKey(us, "1"), testKey(peer, "1")
	f.store(ours)
	f.pin(us, pinned(theirs, "active"))
	f.configure(us, "sign_messages: true, verify_mode: enforce")
	desk := map[string][]byte{}
	call := func(do func() error) {
		for err := errKilled; err != nil; f.about.Now = f.about.Now.Add(time.Minute) {
			if err = do(); !errors.Is(err, errKilled) {
				check(err)
			}
			for _, m := range must(f.Received()) {
				desk[m.Path] = must(os.ReadFile(m.Path))
				found, _ := verify(desk[m.Path], []pin{pinned(ours, "active")})
				taken = append(taken, m.Subject+" "+string(found))
				check(os.Remove(m.Path))
			}
			if archived := f.kinds(us, "inbox/archive"); (archived != "" && len(taken) < 5) || (strings.Contains(archived, "lgtm") && len(taken) < 7) {
				t.Errorf("archived %q after only %q", archived, taken)
			}
		}
	}
	answer := func(script func()) {
		for name, data := range desk {
			check(os.WriteFile(name, data, 0o644))
		}
		script()
		for name := range desk {
			check(os.Remove(name))
		}
	}
	// The memo is never kept, as if each kill took the loop's state with it.
	send := func(r review.Request) {
		call(func() error { r.Now = f.about.Now; _, err := f.channel.Send(t.Context(), r); return err })
	}
	tell := func(n review.News) { call(func() error { n.Now = f.about.Now; return f.channel.Tell(t.Context(), n) }) }

	send(f.request("k1", 1, headA))
	answer(func() {
		must(f.LGTM())
		check(os.RemoveAll(f.Path("agents", peer, "outbox")))
		check(os.Mkdir(f.Path("agents", peer, "outbox"), 0o755))
	})
	tell(f.news(review.Pushing, "k1", headA))
	send(f.request("k2", 1, headB))
	answer(func() { signFile(must(f.Feedback(emptyCart)).Path, theirs) })
	send(f.request("k3", 2, headC))
	tell(f.news(review.TimedOut, "k3", headC))
	answer(func() { signFile(must(f.LGTM()).Path, theirs) })
	tell(f.news(review.Parked, "k3", headC))
	tell(f.news(review.Landed, "k3", headC))
	return taken, f
}

func TestAKillAtAnyWriteLosesAndRepeatsNothing(t *testing.T) {
	want := []string{
		"Review PR 7, round 1", "Pause: PR 7 is about to change", "Review PR 7, round 1", "Addressed round 1 of PR 7",
		"Review PR 7, round 2", "Timeout: review of PR 7", "Parked: PR 7", "Done: PR 7 merged",
	}
	for i := range want {
		want[i] += " verified"
	}
	counter := new(faulty)
	playThrough(t, counter)
	equal(t, "writes for eight messages, two archivals and a dead letter", counter.writes, 8*4+2+2)
	for at := 1; at <= counter.writes; at++ {
		for _, when := range []string{"during", "after"} {
			t.Run(fmt.Sprint(when, at), func(t *testing.T) {
				t.Parallel()
				taken, f := playThrough(t, &faulty{at: at, when: when})
				equal(t, "delivered", taken, want)
				equal(t, "outbox", len(must(f.Messages(us, "outbox"))), len(want))
				equal(t, "answers", conclusions(f.read()), "k2:fail k3:pass")
				equal(t, "archive", f.kinds(us, "inbox/archive"), "feedback lgtm")
				equal(t, "dead letters", len(tree(f.Path("agents", us, "dead_letter"))), 1)
				for name := range f.files() {
					if filepath.Ext(name) == ".tmp" {
						t.Errorf("%s is left behind", name)
					}
				}
			})
		}
	}
}

func TestARecordedRequestIsDeliveredBeforeItsReplacement(t *testing.T) {
	f := newFixture(t)
	f.channel.disk = &faulty{at: 4}
	if _, err := f.channel.Send(t.Context(), f.request("k1", 1, headA)); !errors.Is(err, errKilled) {
		t.Fatal(err)
	}
	f.ask("k2", 1, headB)
	var ids []string
	for _, m := range must(f.Received()) {
		ids = append(ids, m.ID)
	}
	equal(t, "the superseded request arrived", slices.Contains(ids, must(f.Open()).Fields.Supersedes), true)
}
