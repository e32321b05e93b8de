package script_test

import (
	"net/http"
	"strings"
	"testing"

	"reviewloop/internal/githubsim"
	"reviewloop/internal/githubsim/script"
)

// play runs lines whose words are parted by "|", and gives what the last one printed.
func play(s *script.Script, lines ...string) (out string, err error) {
	for _, line := range lines {
		if out, err = s.Do(strings.Split(line, "|")...); err != nil {
			break
		}
	}
	return out, err
}

func TestLinesChangeWhatIsPrinted(t *testing.T) {
	for want, lines := range map[string][]string{
		"rita: Two\\nlines [EYES dev]\n":       {`comment|rita|One\nlines`, "edit|One|rita|Two|--replace=One", "react|lines|dev|eyes", "comments"},
		"a.txt:2 resolved\n  rita: Hm\n":       {"inline|rita|a.txt:1-2|Hm", "resolve|Hm|dev", "threads"},
		"a.txt outdated\n  rita: Not so\n":     {"review|rita|commented|--inline=a.txt:1 Not so", "push|a.txt=@deleted", "threads"},
		"rita DISMISSED: Fine\n":               {"review|rita|approved|Fine", "dismiss|Fine|maya", "reviews"},
		"test failure attempt=1\n":             {"check|test|queued", "check|test|failure", "checks"},
		"ci success: /acme/widgets/pull/1\n":   {"status|ci|success|{url}", "statuses"},
		"100755\n":                             {"push|run=@executable:x", "merge|maya", "file|run|main|--mode"},
		"2026-03-04T09:00:01Z\n":               {"advance|2d", "now"},
		"dev: first\n":                         {"open", "comment|dev|first|--pull=1", "comment|dev|second", "use|1", "comments"},
		"issue_comment created helper[bot]\n":  {"clear", "comment|helper[bot]|--|--hello", "webhooks"},
		"#2 CLOSED maya: Slow\nMake it fast\n": {"open-issue|maya|Slow|Make it fast", "open|--closes=2", "merge|maya", "issues"},
	} {
		got, err := play(script.New(githubsim.NewAt("")), append([]string{`open|a.txt=one\ntwo\n`}, lines...)...)
		if got != want || err != nil {
			t.Errorf("%q printed %q, %v; want %q", lines, got, err, want)
		}
	}
}

func TestABadLineSaysWhy(t *testing.T) {
	for line, want := range map[string]string{
		"dance":               `no line "dance"`,
		"comment|rita":        "the form is: comment WHO TEXT",
		"close|now":           "the form is",
		"push|--force":        "no option --force",
		"push|a.txt":          "not PATH=CONTENT",
		"check|test|green":    `check state "green"`,
		"edit|nothing|dev|x":  `no post holds "nothing"`,
		"advance|soon":        "invalid duration",
		"comments|--pull=7":   "no pull request 7",
		"fail|comments|12345": "not an HTTP status",
	} {
		if _, err := play(script.New(githubsim.New()), "open", line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", line, err, want)
		}
	}
}

func TestFaultsTakeRequestsInTurn(t *testing.T) {
	w := githubsim.New()
	s := script.New(w)
	if _, err := play(s, "open", "fail|comments|502|--times=1", "lose|comments", "meanwhile|comments|--|comment|rita|Between"); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"Refused", "Lost", "Late"} {
		r, _ := http.NewRequest(http.MethodPost, w.URL()+"/repos/acme/widgets/issues/1/comments", strings.NewReader(`{"body":"`+text+`"}`))
		r.Header.Set("Authorization", "Bearer "+w.Token("dev"))
		if reply, err := w.RoundTrip(r); err == nil {
			reply.Body.Close()
		}
	}
	if got, err := play(s, "heal", "comments"); got != "dev: Lost\nrita: Between\ndev: Late\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := play(s, "lose|never", "heal"); err == nil {
		t.Error("a fault that never happened went unnoticed")
	}
}

func TestAFileArrivesWithItsBackslashes(t *testing.T) {
	const source = `print("a\n")` + "\n"
	words, err := script.Inline([]string{"open", "a.py=file:a.py"}, func(string) ([]byte, error) { return []byte(source), nil })
	if err != nil {
		t.Fatal(err)
	}
	if got, err := play(script.New(githubsim.New()), strings.Join(words, "|"), "file|a.py"); got != source {
		t.Errorf("got %q, %v", got, err)
	}
}
