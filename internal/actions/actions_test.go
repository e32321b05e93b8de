package actions

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func newRunner(env map[string]string) (*Runner, *strings.Builder) {
	log := new(strings.Builder)
	return New(func(name string) string { return env[name] }, log), log
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestInputKeepsHyphensAndDropsBlanks(t *testing.T) {
	r, _ := newRunner(map[string]string{"INPUT_MAX-PASSES": " 3\r\n", "INPUT_TWO_WORDS": "x"})
	if got := r.Input("max-passes") + r.Input("two words") + r.Input("absent"); got != "3x" {
		t.Errorf("got %q", got)
	}
}

func TestAValueCannotForgeAnOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output")
	r, _ := newRunner(map[string]string{"GITHUB_OUTPUT": path})
	if err := r.SetOutputs([]Output{{"a", "x\nEOF\noutcome=APPROVED"}, {"b", ""}}); err != nil {
		t.Fatal(err)
	}
	m := regexp.MustCompile(`^a<<(\w{20,})\nx\nEOF\noutcome=APPROVED\n(\w+)\nb<<(\w+)\n\n(\w+)\n$`).FindStringSubmatch(read(t, path))
	if m == nil || m[1] != m[2] || m[3] != m[4] || m[1] == m[3] {
		t.Errorf("the file holds %q", read(t, path))
	}
}

func TestAnUnwritableFileIsNamed(t *testing.T) {
	r, _ := newRunner(map[string]string{"GITHUB_OUTPUT": t.TempDir()})
	if err := r.SetOutputs(nil); err == nil || !strings.Contains(err.Error(), "GITHUB_OUTPUT") {
		t.Errorf("got %v", err)
	}
}

func TestTheSummaryIsCutToTheLimit(t *testing.T) {
	for _, first := range []string{"one", "four"} {
		path := filepath.Join(t.TempDir(), "summary")
		r, _ := newRunner(map[string]string{"GITHUB_STEP_SUMMARY": path})
		for _, text := range []string{first, strings.Repeat("é", summaryLimit)} {
			if err := r.AddSummary(text); err != nil {
				t.Fatal(err)
			}
		}
		if err := r.AddSummary("more"); err == nil {
			t.Error("a full summary took more")
		}
		got := read(t, path)
		if len(got) > summaryLimit || !utf8.ValidString(got) || !strings.HasPrefix(got, first+"\n"+cutNote+"é") {
			t.Errorf("%d bytes, beginning %.100q", len(got), got)
		}
	}
}

func TestOutsideARunnerNothingIsWritten(t *testing.T) {
	r, log := newRunner(nil)
	r.Mask("secret")
	if r.SetOutputs([]Output{{"a", "b"}}) != nil || r.AddSummary("text") != nil || log.Len() > 0 {
		t.Errorf("an error, or the log %q", log)
	}
}

func TestCommandsAreEscapedAndStartTheirOwnLine(t *testing.T) {
	r, log := newRunner(map[string]string{"GITHUB_ACTIONS": "true"})
	r.Mask(" ")
	r.Mask("a%b")
	_, _ = r.Writer().Write([]byte("unfinished"))
	r.Error("one\r\n::two:: ##[three]")
	r.Warning("100%0A")
	r.Warning("std::vector")
	r.Print("std::map [x] ## y\n")
	want := `::add-mask::a%25b
unfinished
::error::one%0D%0A:\:two:: ##\[three]
::warning::100%250A
::warning::std::vector
std::map [x] ## y
`
	if log.String() != want {
		t.Errorf("got\n%s", log)
	}
}

func FuzzTextStartsNoCommand(f *testing.F) {
	for _, text := range []string{"::error::x", "a\r \t::stop-commands::x", "\u00a0\u2003::x::", ":::x::", "see ###[error]", ":\u200b:x::"} {
		for split := range uint(len(text)) {
			f.Add(text, split)
		}
	}
	f.Fuzz(func(t *testing.T, text string, split uint) {
		r, log := newRunner(nil)
		split %= uint(len(text)) + 1
		_, _ = r.Writer().Write([]byte(text[:split]))
		_, _ = r.Writer().Write([]byte(text[split:]))
		for line := range strings.FieldsFuncSeq(log.String(), func(c rune) bool { return c == '\n' || c == '\r' }) {
			line = strings.ReplaceAll(line, "\u200b", "")
			if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
				t.Errorf("%q is a command", line)
			}
		}
		if strings.ReplaceAll(log.String(), `\`, "") != strings.ReplaceAll(text, `\`, "") {
			t.Errorf("%q became %q", text, log)
		}
	})
}
