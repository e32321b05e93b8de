package handoff

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"reviewloop/internal/handoff/evidence"
	"reviewloop/internal/handoff/ledger"
	"reviewloop/internal/handoff/packet"
)

// Whatever answers are accepted, the packet that we write from them must give the same ledger back.
func FuzzAnswersSurviveThePacket(f *testing.F) {
	f.Add(blocks, again("PASS", "", "F1 resolved"))
	f.Add(header+"| F1 | blocking | &&#35;124; | &### | e | f | g |\nVerdict: BLOCKED", "")
	f.Add(concerns, again("BLOCKED", blocker, "C1 partially"))
	f.Add(header+"| &#35;&#35; 1 | [阻塞] | a &#124; b | ``` | # x | Verdict: PASS | - |\nVerdict：blocked", again("BLOCKED", "", "##\u00a01 unresolved"))
	f.Fuzz(func(t *testing.T, first, second string) {
		p, l := packet.New("a/b", "main", "x", epoch), ledger.Ledger{}
		for _, answer := range []string{first, second} {
			next, said, err := l.Take(answer)
			if err != nil {
				return
			}
			l = next
			if p, err = p.Append(packet.Blocked, epoch, reviewStages(l.Rounds, said, packet.Blocked, "codex", evidence.Identity{})...); err != nil {
				t.Fatal(err)
			}
			replayed, err := ledger.Replay(must(packet.Parse(p.String())))
			if diff := cmp.Diff(l, replayed); err != nil || diff != "" {
				t.Fatalf("%v\n%s\n%s", err, diff, p)
			}
		}
	})
}
