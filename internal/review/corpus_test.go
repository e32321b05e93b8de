package review

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sample is one model-labelled response. In a file, each begins with a line "=== LABEL REVIEWER SURFACE".
// One that fits on that line follows a colon there, with "\n" for a line break. "LABEL~OTHER" records a
// known miss, which may never be an approval.
type sample struct {
	label, missed Label
	reviewer      string
	surface       Surface
	body          string
}

func readSamples(t testing.TB, path string) []sample {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var samples []sample
	for _, entry := range strings.Split("\n"+string(data), "\n=== ")[1:] {
		head, body, _ := strings.Cut(entry, "\n")
		if short, text, ok := strings.Cut(head, ": "); ok {
			head, body = short, strings.ReplaceAll(text, `\n`, "\n")
		}
		fields := append(strings.Fields(head), "", "")
		label, missed, _ := strings.Cut(fields[0], "~")
		s := sample{Label(label), Label(missed), fields[1], Surface(fields[2]), body}
		if s.surface == "" {
			s.surface = OnComment
		}
		samples = append(samples, s)
	}
	return samples
}

func corpus(t testing.TB) map[string][]sample {
	t.Helper()
	paths, _ := filepath.Glob("testdata/responses/*.txt")
	if len(paths) == 0 {
		t.Fatal("no responses")
	}
	all := map[string][]sample{}
	for _, path := range paths {
		all[filepath.Base(path)] = readSamples(t, path)
	}
	return all
}

var builtIns, _ = LoadPresets("")

func preset(name string) *Preset {
	p, _ := builtIns.Get(name)
	return p
}

func TestCorpus(t *testing.T) {
	for name, samples := range corpus(t) {
		t.Run(name, func(t *testing.T) {
			right, approved := 0, 0
			for _, s := range samples {
				got := Classify(preset(s.reviewer), s.surface, s.body)
				if got.Label == s.label {
					right++
					continue
				}
				if got.Label == Approval {
					approved++
				} else if got.Label == s.missed {
					continue
				}
				t.Errorf("%s, not %s (%s): %s %.300q", got.Label, s.label, got.Why, s.reviewer, s.body)
			}
			t.Logf("%d of %d right, %d wrongly approved", right, len(samples), approved)
		})
	}
}
