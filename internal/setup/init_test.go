package setup

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestInitWritesTheExample(t *testing.T) {
	c := newCheckout(t, map[string]string{"ci.yml": plainCI})
	said, code := c.run("init", "--reviewer", "codex")
	if diff := cmp.Diff(example(t, "reviewloop.yml"), c.read("reviewloop.yml")); code != 0 || diff != "" {
		t.Errorf("exit %d; examples/reviewloop.yml and init differ:\n%s", code, diff)
	}
	wantAll(t, said, "replace OWNER", "gh secret set REVIEWLOOP_TOKEN", "default branch", "reviewloop doctor")
}

func TestInitWritesTheFixExamples(t *testing.T) {
	withoutHeader := func(text string) string { return regexp.MustCompile(`^(#.*\n)+`).ReplaceAllString(text, "") }
	for _, agent := range agents {
		c := newCheckout(t, map[string]string{"ci.yml": plainCI})
		if err := save(filepath.Join(c.deps.Dir, "Makefile"), "deps:\nformat: deps\n\tfmt\ntest :\r\n"); err != nil {
			t.Fatal(err)
		}
		c.run("init", "--reviewer", "codex", "--fixer", "suggestions,"+agent)
		if diff := cmp.Diff(withoutHeader(example(t, "fix-"+agent+".yml")), withoutHeader(c.read("reviewloop.yml"))); diff != "" {
			t.Errorf("examples/fix-%s.yml and init differ:\n%s", agent, diff)
		}
	}
}

func TestTheFixJobGetsNoTokenAndRunsNoMissingTarget(t *testing.T) {
	for _, reviewer := range []string{"codex", "headless:grok", "@maya"} {
		_, w := newCheckout(t, map[string]string{"ci.yml": plainCI}).init("--reviewer", reviewer, "--fixer", "codex", "--with", "nits=defer")
		agentsJob := &workflow{Jobs: map[string]job{"fix": w.Jobs["fix"]}}
		if got := agentsJob.secrets(); !slices.Equal(got, []string{"OPENAI_API_KEY"}) {
			t.Errorf("the agent's job reads %v", got)
		}
		var modes []string
		for _, s := range slices.Concat(w.Jobs["fix"].Steps, w.Jobs["complete"].Steps) {
			if in, ok := w.inputsOf(s); ok && in["nits"] == "defer" && in["reviewer"] == reviewer {
				modes = append(modes, in["mode"])
			}
			if strings.Contains(strings.ReplaceAll(s.Run, "# check make", ""), "make ") {
				t.Errorf("there is no Makefile for: %s", s.Run)
			}
		}
		if !slices.Equal(modes, []string{"fix-task", "fix-complete", "fix-complete"}) {
			t.Errorf("the steps with the chosen inputs are %v", modes)
		}
	}
}

func TestInitListsTheWorkflowsThatCheckPullRequests(t *testing.T) {
	const jobs = "\njobs: {a: {runs-on: x, steps: [{run: x}]}}\n"
	tests := []struct {
		name, file, text string
		want             string // The entry under workflow_run, if any.
		gap              bool
	}{
		{"a word", "a.yml", "name: A\non: pull_request", "A", false},
		{"a list", "a.yaml", "name: A\non: [push, workflow_dispatch]", "A", false},
		{"a map with empty events", "a.yml", "name: A\n'on':\n  pull_request:\n  workflow_dispatch: {}", "A", false},
		{"CRLF and a byte order mark", "a.yml", "\ufeff---\r\nname: A b \r\non:\r\n  - pull_request\r", "A b", false},
		{"no name", "unit tests.yaml", "on: push", ".github/workflows/unit tests.yaml", false},
		{"a number for a name", "a.yml", "name: 3.10\non: push", "3.10", false},
		{"a name like a pattern", "a.yml", `name: '!C++ [x64] *?'` + "\non: push", `\!C\+\+ \[x64\] \*\?`, false},
		{"a name like YAML", "a.yml", `name: '"Fast", it''s: #1 ✅'` + "\non: push", `"Fast", it's: #1 ✅`, false},
		{"a schedule beside it", "a.yml", "name: A\non:\n  schedule: [{cron: '0 0 * * *'}]\n  pull_request_target: {branches: main}", "A", false},
		{"every branch but one", "a.yml", "name: A\non: {push: {branches-ignore: [main], tags: [v1]}}", "A", false},
		{"every branch", "a.yml", "name: A\non: {push: {branches: ['**']}}", "A", false},
		{"paths", "a.yml", "name: A\non: {pull_request: {paths: ['src/**']}, push: {branches: [main]}}", "A", true},
		{"paths by an alias", "a.yml", "name: A\non:\n  push: {paths-ignore: &docs ['*.md']}\n  pull_request: {paths-ignore: *docs}", "A", true},
		{"paths on one event of two", "a.yml", "name: A\non: {pull_request: {paths: src}, push: }", "A", false},
		{"some branches", "a.yml", "name: A\non: {push: {branches: ['feature/*']}}", "A", true},
		{"a label", "a.yml", "name: A\non: {pull_request: {types: labeled}}", "A", true},
		{"the default branch", "a.yml", "name: A\non: {push: {branches: [main]}}", "", true},
		{"tags", "a.yml", "name: A\non: {push: {tags: ['v*']}}", "", true},
		{"closing", "a.yml", "name: A\non: {pull_request: {types: [closed]}}", "", true},
		{"a reusable workflow", "a.yml", "name: A\non: {workflow_call: {inputs: {paths: {type: string}}}}", "", true},
		{"not a workflow", "a.yml.off", "name: A\non: push", "", true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := newCheckout(t, map[string]string{test.file: test.text + jobs, "retired.yml": "# on: push\n"})
			said, w := c.init("--reviewer", "codex")
			if got := strings.Join(w.On["workflow_run"].Workflows, "|"); got != test.want {
				t.Errorf("workflow_run lists %q, want %q", got, test.want)
			}
			if w.On.has("status") != (test.want == "") {
				t.Errorf("listens for statuses: %v", w.On.has("status"))
			}
			if got := w.ticks()[0].inputs["require-ci"] == "false"; got != test.gap || strings.Contains(said, "require-ci") != test.gap {
				t.Errorf("require-ci is false: %v, want %v\n%s", got, test.gap, said)
			}
			if out, code := c.run("doctor", "--offline"); code != 0 {
				t.Errorf("doctor finds fault with it:\n%s", out)
			}
		})
	}
}

func TestOneWorkflowWithoutFiltersKeepsCIRequired(t *testing.T) {
	docs := strings.NewReplacer("CI", "Docs", "pull_request", "{pull_request: {paths: ['docs/**']}}").Replace(plainCI)
	_, w := newCheckout(t, map[string]string{"a.yml": plainCI, "b.yml": plainCI, "docs.yml": docs}).init("--reviewer", "codex")
	if got := w.On["workflow_run"].Workflows; !slices.Equal(got, scalars{"CI", "Docs"}) || w.ticks()[0].inputs["require-ci"] != "" {
		t.Errorf("lists %q with the inputs %v", got, w.ticks()[0].inputs)
	}
	said, _ := newCheckout(t, map[string]string{"docs.yml": docs}).init("--reviewer", "codex")
	wantAll(t, said, "path filters in .github/workflows/docs.yml")
}

func TestInitWritesWhatTheOptionsNeed(t *testing.T) {
	const secret = "${{ secrets.REVIEWLOOP_TOKEN }}"
	tests := []struct {
		args   []string
		inputs inputs
		grants permissions // Where they differ from the example's.
		said   string
	}{
		{
			args:   []string{"--reviewer", " Codex ,coderabbit", "--reviewer", "@maya", "--auto-merge"},
			inputs: inputs{"reviewer": "Codex, coderabbit, @maya", "auto-merge": "true", "actor-token": secret},
			said:   "coderabbit ignores requests from apps",
		},
		{
			args:   []string{"--reviewer", "@maya", "--fixer", "none", "--with", "nits=ask"},
			inputs: inputs{"reviewer": "@maya", "fixer": "none", "nits": "ask"},
			grants: permissions{"issues": ""},
		},
		{
			args:   []string{"--review-command", "/it's: #time", "--reviewer-logins", "own[bot]", "--with", "CI-Reruns = 1", "--with", "required-checks=a,b"},
			inputs: inputs{"review-command": "/it's: #time", "reviewer-logins": "own[bot]", "ci-reruns": "1", "required-checks": "a,b", "actor-token": secret},
			grants: permissions{"actions": "write"},
		},
		{
			args:   []string{"--reviewer", "copilot", "--fixer", "mention", "--fix-mention", "@claude", "--with", "actor-token=${{ secrets.PAT }}"},
			inputs: inputs{"reviewer": "copilot", "fixer": "mention", "fix-mention": "@claude", "actor-token": "${{ secrets.PAT }}"},
			said:   "gh secret set PAT",
		},
		{
			args:   []string{"--reviewer", "codex", "--fixer", "suggestions,job"},
			inputs: inputs{"reviewer": "codex", "fixer": "suggestions, job", "actor-token": secret},
			said:   "gh secret set ANTHROPIC_API_KEY",
		},
		{
			args:   []string{"--reviewer", "@acme/core", "--uses", "docker://registry.example/reviewloop:v1"},
			inputs: inputs{"reviewer": "@acme/core", "github-token": "${{ github.token }}", "actor-token": secret},
			said:   "Members: read",
		},
		{
			args:   []string{"--reviewer", "gemini", "--fixer", "Codex"},
			inputs: inputs{"reviewer": "gemini", "fixer": "job", "actor-token": secret},
			said:   "gh secret set OPENAI_API_KEY",
		},
		{
			args: []string{"--reviewer", "headless:claude", "--fixer", "command", "--fix-command", "make fix\nmake fmt"},
			inputs: inputs{
				"reviewer": "headless:claude", "fixer": "command", "fix-command": "make fix\nmake fmt",
				"github-token": "${{ github.token }}", "actor-token": secret,
			},
			said: "gh secret set ANTHROPIC_API_KEY",
		},
	}
	for _, test := range tests {
		t.Run(strings.Join(test.args, " "), func(t *testing.T) {
			c := newCheckout(t, map[string]string{"ci.yml": plainCI})
			said, w := c.init(test.args...)
			test.inputs["pull-request"] = "${{ inputs.pull-request }}"
			if diff := cmp.Diff(test.inputs, w.ticks()[0].inputs); diff != "" {
				t.Errorf("inputs:\n%s", diff)
			}
			grants := mustParse(t, example(t, "reviewloop.yml")).Jobs["tick"].Permissions
			maps.Copy(grants, test.grants)
			maps.DeleteFunc(grants, func(_, level string) bool { return level == "" })
			if diff := cmp.Diff(grants, w.Jobs["tick"].Permissions); diff != "" {
				t.Errorf("permissions:\n%s", diff)
			}
			if wantAll(t, said, test.said); test.inputs["actor-token"] == "" && strings.Contains(said, "secret") {
				t.Errorf("asks for a secret that nothing needs:\n%s", said)
			}
			if out, code := c.run("doctor", "--offline"); code != 0 || !strings.Contains(out, "0 warnings") {
				t.Errorf("doctor finds fault with it:\n%s", out)
			}
		})
	}
}

func TestInitWiresTheRelay(t *testing.T) {
	c := newCheckout(t, map[string]string{"ci.yml": plainCI, "relay.yml": example(t, "relay.yml")})
	_, w := c.init("--reviewer", "codex")
	if got := w.On["workflow_run"].Workflows; !slices.Equal(got, scalars{"CI", relayName}) || w.ticks()[0].inputs["ignore-checks"] != relayName {
		t.Errorf("lists %q with the inputs %v", got, w.ticks()[0].inputs)
	}
}

func TestInitStartsNoJobForEventsThatCanSaveNothingOrAreRelayed(t *testing.T) {
	forks := example(t, "relay.yml")
	everyone := strings.Replace(forks, "      github.event.pull_request.head.repo.full_name != github.repository &&\n", "", 1)
	for _, test := range []struct {
		relay, state string
		waits        bool
	}{{"", "artifact", true}, {forks, "artifact", true}, {everyone, "artifact", false}, {everyone, "comment", false}} {
		c := newCheckout(t, map[string]string{"ci.yml": plainCI, "relay.yml": test.relay})
		said, w := c.init("--reviewer", "codex", "--with", "state="+test.state)
		report, code := c.run("doctor", "--offline")
		if w.On.has("pull_request") || w.On.has("pull_request_review") || code != 0 ||
			strings.Contains(said, "waits for the sweep") != test.waits || strings.Contains(report, "0 warnings") == test.waits {
			t.Errorf("state: %s, and the events %v:\n%s\n%s", test.state, w.On, said, report)
		}
	}
}

func TestTheCommandFixerMayReadIssues(t *testing.T) {
	_, w := newCheckout(t, nil).init("--reviewer", "codex", "--fixer", "command", "--fix-command", "true", "--with", "nits=ask")
	if got := w.Jobs["tick"].Permissions["issues"]; got != "read" {
		t.Errorf("issues: %q", got)
	}
}

func TestInitChecksOutTheDefaultBranchForAnActionInTheRepository(t *testing.T) {
	_, w := newCheckout(t, map[string]string{"ci.yml": plainCI}).init("--reviewer", "codex", "--uses", "./tools/loop")
	steps := w.Jobs["tick"].Steps
	if steps[0].With["ref"] != "${{ github.event.repository.default_branch }}" || w.ticks()[0].step.Uses != "./tools/loop" {
		t.Errorf("steps: %+v", steps)
	}
}

func TestInitOverwritesOnlyWithForce(t *testing.T) {
	for _, name := range []string{"reviewloop.yml", "reviewloop.yaml"} {
		c := newCheckout(t, map[string]string{"ci.yml": plainCI, name: "mine: ["})
		if out, code := c.run("init", "--reviewer", "codex"); code != exitBadInput || !strings.Contains(out, "--force") {
			t.Errorf("exit %d: %s", code, out)
		}
		if out, code := c.run("init", "--reviewer", "codex", "--dry-run"); code != 0 || out != example(t, "reviewloop.yml") || c.read(name) != "mine: [" {
			t.Errorf("a dry run exits %d and leaves %q", code, c.read(name))
		}
		c.run("init", "--reviewer", "codex", "--force")
		if files, _ := readWorkflowFiles(c.deps.Dir); len(files) != 2 || c.read(name) != example(t, "reviewloop.yml") {
			t.Errorf("after --force: %v", files)
		}
	}
}

func TestInitFindsTheTopOfTheCheckout(t *testing.T) {
	c := newCheckout(t, map[string]string{"ci.yml": plainCI})
	below := *c
	below.deps.Dir = filepath.Join(c.deps.Dir, "src", "deep")
	if err := os.MkdirAll(below.deps.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	if out, _ := below.run("init", "--reviewer", "codex"); c.read("reviewloop.yml") != example(t, "reviewloop.yml") {
		t.Errorf("nothing at the top:\n%s", out)
	}
}

func TestInitRefusesBadInputAndWritesNothing(t *testing.T) {
	tests := []struct {
		args  string
		other string // A workflow beside CI.
		want  string
	}{
		{"", "", "--reviewer"}, // Standard input has an answer, but is no terminal.
		{"codex", "", "flags only"},
		{"--reviwer codex", "", "reviwer"},
		{"--reviewer codex --uses reviewloop", "", "--uses"},
		{"--reviewer codex --uses ./ --fixer job", "", "--uses"},
		{"--reviewer headless:codex --uses docker://example/reviewloop:v1", "", "--uses"},
		{"--reviewer headless:codex --with state=artifact", "", "only an action can upload"},
		{"--reviewer codex --fixer claude,codex", "", "one agent"},
		{"--reviewer codex --with nits", "", "NAME=VALUE"},
		{"--reviewer codex --with nits=sometimes", "", "nits"},
		{"--reviewer codex --with mode=fix-task", "", "mode"},
		{"--reviewer codex --with actor-token=hunter2", "", "never be in a file"},
		{"--reviewer codex", "on: push\n\tjobs:", "other.yml is not a valid workflow: line 2"},
		{"--reviewer codex", "jobs: {a: {}}", "other.yml is not a valid workflow: it has no `on`"},
		{"--reviewer codex", example(t, "reviewloop.yml"), "other.yml already runs reviewloop"},
	}
	for _, test := range tests {
		c := newCheckout(t, map[string]string{"ci.yml": plainCI, "other.yml": test.other})
		out, code := c.run(append([]string{"init"}, strings.Fields(test.args)...)...)
		if code != exitBadInput || !strings.Contains(out, test.want) || strings.Contains(out, "hunter2") || c.read("reviewloop.yml") != "" {
			t.Errorf("init %s exits %d, want a refusal that says %q:\n%s", test.args, code, test.want, out)
		}
	}
}

func TestAnswersBecomeChoices(t *testing.T) {
	answers := []string{"gemini, @maya", "suggestions, codex", ""}
	got, err := readChoices(initCommand(Deps{}), func(string) (answer string) {
		answer, answers = answers[0], answers[1:]
		return answer
	})
	if err != nil || got.uses != placeholderUses || got.agent != "codex" || got.inputs["reviewer"] != "gemini, @maya" || got.inputs["fixer"] != "suggestions, job" {
		t.Errorf("got %+v, %v", got, err)
	}
}
