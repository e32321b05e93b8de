package review

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSuggestion(t *testing.T) {
	for body, want := range map[string][]string{
		"Try:\n```suggestion\n\tone \n\n  two\n```\nThanks":           {"\tone ", "", "  two"},
		"```suggestion\r\none\r\ntwo\r\n```\r\n":                      {"one", "two"},
		"```suggestion\n```":                                          {},
		"```suggestion\n\n```":                                        {""},
		"````suggestion\n```go\nx\n```\n````":                         {"```go", "x", "```"},
		"~~~ suggestion\n<b>&amp;\\*\n~~~":                            {`<b>&amp;\*`},
		"- Try:\n  ```suggestion\n    one\n  ```":                     {"  one"},
		"<details>\n\n```suggestion\none\n```\n\n</details>":          {"one"},
		"> ```suggestion\n> old\n> ```\n\n```suggestion\nnew\n```":    {"new"},
		"```suggestion\none\n```\n```suggestion\ntwo\n```":            nil,
		"```suggestion\ncut short":                                    nil,
		"````suggestion\ncut short\n```":                              nil,
		"````md\n```suggestion\none\n```\n````":                       nil,
		"<!--\n```suggestion\none\n```\n-->":                          nil,
		"    ```suggestion\n    one\n    ```":                         nil,
		"```suggestions\none\n```":                                    nil,
		"```suggestion\none\n```" + strings.Repeat("\n", maxLines+99): nil,
	} {
		if got, ok := Suggestion(body); ok != (want != nil) || !slices.Equal(got, want) {
			t.Errorf("%.80q: got %q, %v; want %q", body, got, ok, want)
		}
	}
}

func FuzzSuggestion(f *testing.F) {
	f.Add("one\n\ttwo")
	f.Add("```\n> <!--")
	f.Fuzz(func(t *testing.T, code string) {
		Suggestion(code)
		if strings.Contains(code, "\r") || len(code) > 2000 {
			t.Skip()
		}
		fence := strings.Repeat("`", strings.Count(code, "`")+3)
		if got, ok := Suggestion(fence + "suggestion\n" + code + "\n" + fence); !ok || strings.Join(got, "\n") != code {
			t.Errorf("%q came back as %q, %v", code, got, ok)
		}
	})
}

func TestProseHasOnlyTheAuthorsOwnLines(t *testing.T) {
	for body, want := range map[string][]string{
		"\ufeff /Reviewloop  Resume\r\nthanks\r\n":         {"/Reviewloop Resume", "thanks"},
		"/reviewloop waive owl[bot]":                       {"/reviewloop waive owl[bot]"},
		"`/reviewloop pause`":                              {"`/reviewloop pause`"},
		"<code>/reviewloop pause</code>":                   {"`/reviewloop pause`"},
		"Say `this\n/reviewloop pause` to it":              {"Say `this /reviewloop pause` to it"},
		"> /reviewloop pause\n/reviewloop retry\n\nNo.":    {"No."},
		"```\n/reviewloop pause\n```\n\n    /reviewloop a": nil,
		"<!--\n/reviewloop pause\n-->":                     nil,
		"<pre>\n/reviewloop pause\n</pre>":                 nil,
		"<blockquote>\n\n/reviewloop pause\n</blockquote>": nil,
		"~~/reviewloop pause~~":                            nil,
	} {
		if got := Prose(body); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestTitle(t *testing.T) {
	for body, want := range map[string]string{
		"> old words\n\nClose `f` **first**.\nIt leaks.":       "Close f first.",
		"_⚠️ Potential issue_ | _🟠 Major_\n\n**Round first.**": "Round first.",
		"nit: `.env` is listed twice":                          ".env is listed twice",
		"Major version bumps need a note":                      "Major version bumps need a note",
		"a\x1b[31m\u202eb":                                     "a[31mb",
		"```suggestion\nx\n```":                                "Suggested change",
		"<!-- -->":                                             "Untitled finding",
		"This first sentence is long enough. " + strings.Repeat("And more ", 20): "This first sentence is long enough.",
		strings.Repeat("é", 300): strings.Repeat("é", 99) + "…",
		"_🎯 Functional Correctness_ | _🟡 Minor_ | _⚡ Quick win_\n\n<details>\n<summary>🧩 Analysis chain</summary>\n\nScript executed:\n\n</details>\n\n**Round first.**": "Round first.",
	} {
		if got := Title(body); got != want || utf8.RuneCountInString(got) > maxTitle {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestFingerprintOutlivesMovesAndBadges(t *testing.T) {
	first := Finding{Path: "a.go", Line: 4, Body: "**![P1 Badge](x) Stop the timer**\n\nOn line 4 `t` runs on.\n\nUseful? React with 👍 / 👎.\n<!-- id:1 -->"}
	again := Finding{Path: "a.go", Line: 9, Severity: Minor, Body: "**![P2 Badge](y) Stop the timer**\r\n\r\nOn line 9  `t` runs on\r\n<!-- id:2 -->"}
	if Fingerprint(first) != Fingerprint(again) {
		t.Error("the same finding has two fingerprints")
	}
	seen := map[string]bool{Fingerprint(first): true}
	for _, other := range []Finding{
		{Path: "b.go", Body: first.Body}, {Path: "a.go", Body: strings.Replace(first.Body, "`t`", "`u`", 1)},
		{Body: "Use `<`."}, {Body: "Use `<=`."}, {Body: "Wait 5 s."}, {Body: "Wait 6 s."}, {Body: "```\na\n```"}, {Body: "```\nb\n```"},
	} {
		if seen[Fingerprint(other)] {
			t.Errorf("%+v shares a fingerprint", other)
		}
		seen[Fingerprint(other)] = true
	}
}

func TestSame(t *testing.T) {
	const leak = "The response body is never closed when `decode` fails, so the connection leaks."
	at := func(line int, body string) Finding { return Finding{Path: "a.go", Line: line, Body: body} }
	for name, c := range map[string]struct {
		a, b Finding
		want bool
	}{
		"two bots":          {at(4, "![high](x)\n\n"+leak), at(5, "🔴 When `decode` fails the response body is not closed and the connection leaks."), true},
		"raised again":      {at(4, leak), at(90, leak), true},
		"one suggestion":    {at(4, "A\n```suggestion\nx\n```"), at(4, "B\n```suggestion\nx\n```"), true},
		"two suggestions":   {at(4, leak+"\n```suggestion\nx\n```"), at(4, leak+"\n```suggestion\ny\n```"), false},
		"another file":      {at(4, leak), Finding{Path: "b.go", Line: 4, Body: leak}, false},
		"another point":     {at(4, leak), at(4, "The response status is never checked before `decode` runs."), false},
		"another name":      {at(4, leak), at(5, strings.Replace(leak, "decode", "verify", 1)), false},
		"alike but far off": {at(4, leak), at(90, "Note: "+leak+" Again."), false},
		"few words":         {at(4, "Same here."), at(6, "Same here."), false},
	} {
		if Same(c.a, c.b) != c.want || Same(c.b, c.a) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}
