package cli

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"
)

func runClassify(t *testing.T, input string, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	root := &cli.Command{
		Commands: []*cli.Command{classifyCommand()}, Reader: strings.NewReader(input), Writer: &out,
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
	}
	err := root.Run(t.Context(), append([]string{"reviewloop", "classify"}, args...))
	return out.String(), err
}

func TestClassifyPrintsOneLineForEachResponse(t *testing.T) {
	input := "\ufeff" + `{"id":7,"reviewer":"human","login":"rita","surface":"Comment","body":"LGTM"}` + "\r\n\r\n" +
		`{"reviewer":"Codex","body":"You have reached your Codex usage limits. Wait 2 minutes."}` + "\n" +
		`{"surface":"inline","body":"nit: a <b>"}` + "\n" +
		`{"body":"` + strings.Repeat("a", 300_000) + `"}` + "\n" +
		`{"body":null}`
	out, err := runClassify(t, input)
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	want := []string{`{"id":7,"label":"approval"`, `"outage":"quota","wait_seconds":120}`, `"findings":["nit: a"]`, `"label":"ambiguous"`, `"label":"boilerplate"`}
	if err != nil || len(lines) != len(want) {
		t.Fatalf("%v\n%s", err, out)
	}
	for i := range want {
		if !strings.Contains(lines[i], want[i]) {
			t.Errorf("line %d = %s, want %s in it", i+1, lines[i], want[i])
		}
	}
}

func TestClassifyUsesTheUsersPresets(t *testing.T) {
	out, err := runClassify(t, `{"reviewer":"codex","body":"Spotless."}`, "--reviewer-presets", "codex: {wording: {clean: ^spotless}}")
	if err != nil || !strings.Contains(out, `"label":"approval"`) {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestClassifyNamesBadInput(t *testing.T) {
	for _, c := range []struct {
		input string
		args  []string
		want  string
	}{
		{"{\"body\":\"\"}\n\nLGTM", nil, "line 3: not JSON"},
		{`["LGTM"]`, nil, "line 1: not a JSON object"},
		{`{"text":"LGTM"}`, nil, `line 1: "body" is missing`},
		{`{"body":3}`, nil, `line 1: "body" is missing, or is not a string`},
		{`{"body":"","reviewer":3}`, nil, `line 1: "reviewer" must be a string`},
		{`{"body":"","surface":"wall"}`, nil, `line 1: "surface" is "wall"`},
		{"", []string{"--reviewer-presets", "codex:\n  obeys: cats"}, "reviewer-presets: line 2"},
		{"", []string{"responses.jsonl"}, "classify takes no arguments"},
	} {
		_, err := runClassify(t, c.input, c.args...)
		var exit cli.ExitCoder
		if !errors.As(err, &exit) || exit.ExitCode() != 2 || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q %q: got %v, want %s…", c.input, c.args, err, c.want)
		}
	}
}
