package setup

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"reviewloop/internal/github"
	"reviewloop/internal/githubsim"
)

// clinic is a repository in which the loop is set up without a fault.
type clinic struct {
	*checkout
	world *world
	// unpushed keeps the checkout's workflows off the default branch.
	unpushed bool
	// unused leaves it without the pull request on which the reviewer has answered.
	unused bool
}

func newClinic(t *testing.T) *clinic {
	t.Helper()
	c := &clinic{checkout: newCheckout(t, map[string]string{"ci.yml": plainCI}), world: githubsim.New()}
	c.env["GH_TOKEN"], c.env[actorVariable] = c.world.Token("maya"), c.world.Token("robin")
	c.deps.Connect = func(_ context.Context, repository, token string) (GitHub, error) {
		return github.New(github.Config{APIURL: c.world.URL(), Repository: cmp.Or(repository, githubsim.Repository), Token: token, Transport: c.world})
	}
	c.storeSecret(actorSecret)
	c.init("--reviewer", "codex", "--auto-merge")
	return c
}

func (c *clinic) storeSecret(name string) {
	c.world.Configure(func(s *githubsim.Settings) { s.Secrets = []string{name} })
}

// refuse answers the requests that hold some text with a status.
func (c *clinic) refuse(text string, status int) {
	c.world.Intercept(func(r githubsim.Request, proceed func() githubsim.Reply) githubsim.Reply {
		if strings.Contains(r.Path+r.Query, text) {
			return githubsim.Failure(status, http.StatusText(status))
		}
		return proceed()
	})
}

func (c *clinic) push() {
	files, err := readWorkflowFiles(c.deps.Dir)
	if err != nil {
		c.t.Fatal(err)
	}
	c.world.Commit("maya", githubsim.DefaultBranch, "Add the loop", files)
}

func (c *clinic) doctor(args ...string) (string, int) {
	c.t.Helper()
	if !c.unpushed {
		c.push()
	}
	if !c.unused {
		c.world.Open(githubsim.PullOptions{}).Comment(codex, "Codex Review: Didn't find any major issues.")
	}
	out, code := c.run(append([]string{"doctor"}, args...)...)
	if writes := c.world.Writes(); len(writes) > 0 && !slices.Contains(args, "--probe") {
		c.t.Errorf("doctor wrote: %v", writes)
	}
	if gaps := c.world.Gaps(); len(gaps) > 0 {
		c.t.Errorf("the simulator lacks %v", gaps)
	}
	if strings.Contains(out, "ghp_") || strings.Contains(out, "ghs_") {
		c.t.Errorf("a token shows:\n%s", out)
	}
	return out, code
}

func TestDoctorAcceptsWhatInitWrote(t *testing.T) {
	if out, code := newClinic(t).doctor(); code != 0 || !strings.HasSuffix(out, "0 faults, 0 warnings, 0 not checked.\n") {
		t.Errorf("exit %d:\n%s", code, out)
	}
}

func TestDoctorAcceptsEachExample(t *testing.T) {
	for _, name := range exampleNames(t) {
		text := strings.ReplaceAll(example(t, name), placeholderOwner, "acme/")
		if len(mustParse(t, text).ticks()) == 0 {
			continue
		}
		if out, code := newCheckout(t, map[string]string{"ci.yml": plainCI, name: text}).run("doctor", "--offline"); code != 0 {
			t.Errorf("examples/%s:\n%s", name, out)
		}
	}
}

func edit(old, replacement string) func(*clinic) {
	return func(c *clinic) { c.edit(old, replacement) }
}

func addInput(line string) func(*clinic) {
	return edit("reviewer: codex", "reviewer: codex\n          "+line)
}

func protect(rules githubsim.Rules) func(*clinic) {
	return func(c *clinic) { c.world.Protect(githubsim.DefaultBranch, rules) }
}

func all(changes ...func(*clinic)) func(*clinic) {
	return func(c *clinic) {
		for _, change := range changes {
			change(c)
		}
	}
}

type ailment struct {
	name            string
	cause           func(*clinic)
	finding, remedy string
}

const actorLine = "          actor-token: ${{ secrets.REVIEWLOOP_TOKEN }}\n"

var useImage = edit("acme/reviewloop@v1", "docker://registry.example/acme/reviewloop:v1")

var suggestionsOff = all(addInput("fixer: none"), edit("auto-merge: true", "auto-merge: false"))

var faults = []ailment{
	{"no workflow", func(c *clinic) { c.write("reviewloop.yml", "") }, "No workflow", "reviewloop init"},
	{"bad YAML", edit("jobs:", "jobs: ["), "reviewloop.yml is not a valid workflow: line", "Mend the file"},
	{"the placeholder", edit("acme/reviewloop", "OWNER/reviewloop"), "still says OWNER", "account that hosts"},
	{"a runner without Docker", edit("ubuntu-latest", "ubuntu-slim"), "cannot run a container", "ubuntu-latest"},
	{"a command in the image", addInput("verify-command: make"), "no toolchain", "setup action"},
	{"artifacts from a run step", func(c *clinic) {
		c.write("relay.yml", "name: "+relayName+"\non: pull_request_review\n")
		c.init("--force", "--reviewer", "codex", "--with", "verify-command=make")
		c.edit("INPUT_VERIFY-COMMAND: make", "INPUT_STATE: artifact")
	}, "cannot upload artifacts", "state: comment"},
	{"a bad input", addInput("nits: sometimes"), `"sometimes"`, "Mend the input"},
	{"a misspelt input", addInput("actor_token: ${{ github.token }}"), "actor_token", "Mend the input"},
	{"an image without a token", useImage, "gets no token", "github.token"},
	{"a job fixer without its jobs", addInput("fixer: job"), "fix-complete", "--fixer job"},

	{"a name that matches nothing", edit(`["CI"]`, `["CI", "Build"]`), `"Build" under`, "Remove it"},
	{"a file for a name", edit(`["CI"]`, `["CI", "ci.yml"]`), "matches no workflow", `Write "CI"`},
	{"a name that reads as a pattern", func(c *clinic) {
		c.write("ci.yml", strings.Replace(plainCI, "CI", "CI [x64]", 1))
		c.edit(`["CI"]`, `["CI*", "CI [x64]"]`)
	}, "matches no workflow", `Write "CI \\[x64\\]"`},
	{"no names", edit(`workflows: ["CI"]`, ""), "rejects the whole file", "`name:`"},
	{"our own name", edit(`["CI"]`, `["*"]`), "own name", "by name"},
	{"a new CI workflow", func(c *clinic) { c.write("lint.yaml", strings.Replace(plainCI, "CI", "Lint", 1)) }, "lint.yaml checks pull requests", `Add "Lint"`},
	{"the wrong end of a run", edit("[completed]", "[requested]"), "when a run ends", "completed"},
	{"a filter on runs", edit("[completed]", "[completed]\n    branches: [main]"), "has `branches`", "Remove"},
	{"path filters", func(c *clinic) {
		c.write("ci.yml", strings.Replace(plainCI, "pull_request", "{pull_request: {paths: [src]}}", 1))
	}, "path filters in .github/workflows/ci.yml", "require-ci: false"},
	{"a relay that wakes nothing", all(addRelay, addInput("ignore-checks: reviewloop relay")), "wakes nothing", `"reviewloop relay"`},
	{"a relay taken for CI", all(addRelay, edit(`["CI"]`, `["CI", "reviewloop relay"]`)), "taken for CI", "ignore-checks"},

	{"no comments", edit("  issue_comment:\n    types: [created, edited]\n", ""), "`issue_comment` is missing", "under `on`"},
	{"no edits", edit("[created, edited]", "[created]"), "lacks the type `edited`", "Add `edited`"},
	{"no reviews", edit("  pull_request_review:\n    types: [submitted, dismissed]\n", ""), "`pull_request_review` is missing", "under `on`"},
	{"no schedule", edit("  schedule:\n    - cron:", "  #"), "no `schedule`", "cron"},
	{"no merge_group", all(edit("  merge_group:\n", ""), protect(githubsim.Rules{MergeQueue: true, Checks: []string{"reviewloop"}})), "`merge_group` is missing", "under `on`"},
	{"a bot that the condition turns away", edit(`"`+codex+`", `, ""), "turns away the comments of " + codex, "list of bots"},
	{"cancelling", edit("cancel-in-progress: false", "cancel-in-progress: true"), "kills a tick", "false"},

	{"a missing permission", edit("statuses: write", ""), "`statuses: write`", "Add `statuses: write`"},
	{"a weak permission", edit("contents: write", "contents: read"), "`contents: write`", "Add `contents: write`"},
	{"a permission for an option", addInput("ci-reruns: 2"), "`actions: write`", "Add `actions: write`"},
	{"no permissions", all(edit("permissions: {}", ""), edit("    permissions:", "    env:")), "no `permissions`", "`pull-requests: write`"},

	{"a token that the reviewer ignores", all(suggestionsOff, edit(actorLine, "")), "workflow's own token, but codex ignores", "a user's token"},
	{"the same by its secret", all(suggestionsOff, edit("REVIEWLOOP_TOKEN", "GITHUB_TOKEN")), "workflow's own token, but codex ignores", "a user's token"},
	{"an app's token from a step", edit("secrets.REVIEWLOOP_TOKEN", "steps.app.outputs.token"), "an app's token, but codex ignores", "a user's token"},
	{"an app's token in the secret", func(c *clinic) { c.env[actorVariable] = c.world.Token("helper[bot]") }, "an app's token, but codex ignores", "a user's token"},
	{"a token that starts no CI", all(edit("reviewer: codex", `reviewer: "@rita"`), edit("auto-merge: true", ""), edit(actorLine, "")), "starts no CI", "actor-token"},
	{"an expired token", func(c *clinic) { c.env[actorVariable] = "ghp_expired" }, "does not work", "Make a new one"},
	{"a reader's token", func(c *clinic) { c.env[actorVariable] = c.world.Token("stranger") }, "stranger, who owns", "write access"},
	{"a missing secret", func(c *clinic) { c.storeSecret("OTHER") }, "REVIEWLOOP_TOKEN does not exist", "gh secret set REVIEWLOOP_TOKEN"},

	{"not on the default branch", func(c *clinic) { c.unpushed = true }, "not on the default branch", "merge it to main"},
	{"disabled when idle", func(c *clinic) { c.world.SetWorkflowState(workflowPath, "disabled_inactivity") }, "60 days", "gh workflow enable reviewloop.yml"},
	{"disabled by hand", func(c *clinic) { c.world.SetWorkflowState(workflowPath, "disabled_manually") }, "is disabled", "gh workflow enable reviewloop.yml"},
	{"Actions switched off", func(c *clinic) { c.refuse("/actions/workflows/", http.StatusNotFound) }, "does not list", "Allow Actions"},
	{"a reviewer never seen, but a user of its name", func(c *clinic) {
		c.edit("reviewer: codex", "reviewer: codex, coderabbit")
		c.world.Open(githubsim.PullOptions{}).Comment("coderabbitai", "Hello.")
	}, "coderabbit (coderabbitai[bot]) was never seen", "`@coderabbitai review`"},
	{"a method that the settings forbid", func(c *clinic) {
		c.world.Configure(func(s *githubsim.Settings) { s.MergeMethods = []string{"merge", "rebase"} })
	}, "squash is not allowed", "to merge or rebase"},
	{"a method that a ruleset forbids", protect(githubsim.Rules{Ruleset: true, Methods: []string{"rebase"}}), "squash is not allowed", "to rebase,"},
	{"a method against linear history", all(addInput("merge-method: Merge"), protect(githubsim.Rules{LinearHistory: true})), "merge is not allowed", "to squash or rebase"},
	{"no method", protect(githubsim.Rules{Ruleset: true, Methods: []string{"merge"}, LinearHistory: true}), "No merge method", "Allow one"},
	{"our job as a required check", protect(githubsim.Rules{Checks: []string{"reviewloop tick"}}), "which is this job", "commit status"},

	{"no token", func(c *clinic) { delete(c.env, "GH_TOKEN") }, "no token", "--offline"},
	{"a rejected token", func(c *clinic) { c.env["GITHUB_TOKEN"] = "ghp_expired" }, "could not be read", "valid token"},
	{"an outage", func(c *clinic) { c.refuse("/graphql", http.StatusBadGateway) }, "could not be read", "again later"},
	{"an outage halfway", func(c *clinic) { c.refuse("reviews(", http.StatusBadGateway) }, "could not be read", "again later"},
}

func addRelay(c *clinic) { c.write("relay.yml", example(c.t, "relay.yml")) }

var warnings = []ailment{
	{"no pull_request", edit("  pull_request:\n    types:", "  #"), "a draft that becomes ready", "ready_for_review"},
	{"an event that the condition lacks", edit("  merge_group:\n", "  merge_group:\n  repository_dispatch:\n"), "`repository_dispatch`", "github.event_name =="},
	{"artifacts without the relay", addInput("state: artifact"), "can save nothing", "relay.yml"},
	{"no pull request to judge by", func(c *clinic) { c.unused = true }, "no pull request yet", "`@codex review`"},
	{"a labeller", func(c *clinic) { c.write("l.yml", "on: {pull_request: {types: labeled}}") }, "l.yml can check", ".github/workflows/l.yml"},
	{"pull_request_target in public", all(edit("  pull_request:\n", "  pull_request_target:\n"), edit("== 'pull_request' ", "== 'pull_request_target' ")), "GitHub blocks", "relay"},
	{"a person without access", edit("reviewer: codex", `reviewer: "@stranger"`), "stranger has no write access", "Check the login"},
	{"an edit that is not pushed", func(c *clinic) { c.push(); c.unpushed = true; addInput("nits: defer")(c) }, "differs on main", "Push or merge"},
}

func TestDoctorFindsEachFaultAndNothingElse(t *testing.T) {
	diagnose(t, faults, fault, exitFault, "1 fault, 0 warnings")
}

func TestDoctorWarnsOfWhatMayBeMeant(t *testing.T) {
	diagnose(t, warnings, warning, 0, "0 faults, 1 warning,")
}

func diagnose(t *testing.T, ailments []ailment, g grade, exit int, total string) {
	for _, a := range ailments {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			c := newClinic(t)
			a.cause(c)
			out, code := c.doctor()
			_, rest, _ := strings.Cut(out, "  "+string(g)+" ")
			finding, rest, _ := strings.Cut(rest, "\n")
			remedy, _, _ := strings.Cut(rest, "\n")
			if code != exit || !strings.Contains(out, total) || !strings.Contains(finding, a.finding) || !strings.Contains(remedy, a.remedy) {
				t.Errorf("exit %d, want %d with %q and %q:\n%s", code, exit, a.finding, a.remedy, out)
			}
		})
	}
}

func TestDoctorAcceptsOtherWaysToWriteIt(t *testing.T) {
	variants := map[string]func(*clinic){
		"CRLF in the checkout":          func(c *clinic) { c.push(); c.unpushed = true; c.edit("\n", "\r\n") },
		"write-all on the workflow":     all(edit("permissions: {}", "permissions: write-all"), edit("    permissions:", "    env:")),
		"a wildcard that leaves us out": edit(`["CI"]`, `["*", "!reviewloop"]`),
		"events without types":          edit("    types: [created, edited]\n", ""),
		"a reviewer from a variable":    edit("reviewer: codex", "reviewer: ${{ vars.REVIEWER }}"),
		"a user's token for everything": edit("actor-token", "github-token"),
		"a released image":              all(useImage, addInput("github-token: ${{ github.token }}")),
		"a token that may not see all":  func(c *clinic) { c.refuse("/actions/", http.StatusForbidden) },
		"a person's repository":         func(c *clinic) { c.refuse("organization-secrets", http.StatusUnprocessableEntity) },
		"no copy of the actor's token":  func(c *clinic) { delete(c.env, actorVariable) },
		"a method that is never used":   all(edit("auto-merge: true", "auto-merge: false"), protect(githubsim.Rules{Ruleset: true, Methods: []string{"rebase"}})),
		"a queue that picks the method": protect(githubsim.Rules{Ruleset: true, MergeQueue: true, Methods: []string{"rebase"}}),
		"a reviewer seen only in review": func(c *clinic) {
			c.edit("reviewer: codex", "reviewer: Gemini")
			c.world.Open(githubsim.PullOptions{}).Review("gemini-code-assist[bot]", "commented", "Fine.")
		},
		"no checkout": func(c *clinic) { c.push(); c.unpushed = true; c.deps.Dir = c.t.TempDir() },
	}
	for name, change := range variants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newClinic(t)
			change(c)
			if out, code := c.doctor(); code != 0 || !strings.Contains(out, "0 faults, 0 warnings") {
				t.Errorf("exit %d:\n%s", code, out)
			}
		})
	}
}

func TestDoctorReadsTheFlagsOfTheBinary(t *testing.T) {
	in, ok := commandInputs(step{Run: "make tools\nreviewloop tick --reviewer 'codex, @maya' --auto-merge \\\n  --json --repo a/b --nits=ask --actor-token \"$PAT\"\n"})
	if !ok || in["reviewer"] != "codex, @maya" || !in.merges() || in["nits"] != "ask" || len(in) != 4 || in.actor().standing != userToken {
		t.Errorf("got %v, %v", in, ok)
	}
	if in, ok := commandInputs(step{Run: "reviewloop doctor"}); ok {
		t.Errorf("doctor is taken for a tick with %v", in)
	}
}

func TestTheProbeTriesTheLeaseAndLeavesNoRef(t *testing.T) {
	c := newClinic(t)
	out, code := c.doctor("--probe")
	if code != 0 || !strings.Contains(out, "The lease works") || len(c.world.Writes()) == 0 {
		t.Errorf("exit %d after %v:\n%s", code, c.world.Writes(), out)
	}
	for ref := range c.world.Refs() {
		if strings.HasPrefix(ref, "refs/reviewloop/") {
			t.Errorf("%s is left", ref)
		}
	}
}

func TestTheProbeFindsALeaseThatDoesNotWork(t *testing.T) {
	c := newClinic(t)
	c.env["GH_TOKEN"] = c.world.Token("maya", "contents")
	if out, code := c.doctor("--probe"); code != exitFault || !strings.Contains(out, "`contents: write`") {
		t.Errorf("without the permission, exit %d:\n%s", code, out)
	}
	c = newClinic(t)
	c.world.Intercept(func(r githubsim.Request, proceed func() githubsim.Reply) githubsim.Reply {
		if slices.Contains(r.Mutations, "updateRefs") {
			return githubsim.Reply{Status: http.StatusOK, Header: http.Header{}, Body: []byte(`{"data":{"updateRefs":{"clientMutationId":null}}}`)}
		}
		return proceed()
	})
	if out, code := c.doctor("--probe"); code != exitFault || !strings.Contains(out, "second writer") {
		t.Errorf("where every swap wins, exit %d:\n%s", code, out)
	}
}

func TestDoctorRefusesBadFlags(t *testing.T) {
	for _, args := range []string{"--probe --offline", "--repo widgets", "--prob", "now"} {
		if out, code := newCheckout(t, nil).run(append([]string{"doctor"}, strings.Fields(args)...)...); code != exitBadInput {
			t.Errorf("doctor %s exits %d:\n%s", args, code, out)
		}
	}
}
