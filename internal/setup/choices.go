package setup

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"
)

const (
	placeholderOwner = "OWNER/"
	placeholderUses  = placeholderOwner + "reviewloop@v1"
)

// choices is what the user wants of init.
type choices struct {
	uses   string
	inputs inputs
	agent  string // The coding agent of the fix job, if there is one.
}

// program is a coding agent or a headless reviewer.
type program struct {
	Package string // Its name in npm.
	// Secret holds its API key, which the program itself reads from Variable.
	Secret, Variable string
	// Sandboxed is set if it needs user namespaces to confine itself.
	Sandboxed bool
}

var programs = map[string]program{
	"claude": {"@anthropic-ai/claude-code", "ANTHROPIC_API_KEY", "ANTHROPIC_API_KEY", false},
	"codex":  {"@openai/codex", "OPENAI_API_KEY", "CODEX_API_KEY", true},
}

// agents are the programs that have a fix job in templates/. The first is the default.
var agents = []string{"claude", "codex"}

// The inputs that have a flag of their own.
var (
	listFlags = []string{"reviewer", "reviewer-logins", "fixer"}
	textFlags = []string{"review-command", "fix-mention", "fix-command"}
)

func choiceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "uses", Usage: "where the action is, as `OWNER/REPO@REF`", DefaultText: placeholderUses},
		&cli.StringSliceFlag{Name: "reviewer", Usage: "who reviews: a `LIST` of presets, @user, @org/team, headless:NAME or oacp:AGENT"},
		&cli.StringFlag{Name: "review-command", Usage: "the `COMMENT` that asks for a review", DefaultText: "the preset's"},
		&cli.StringSliceFlag{Name: "reviewer-logins", Usage: "the `LIST` of accounts that the reviewer answers from", DefaultText: "the preset's"},
		&cli.StringSliceFlag{Name: "fixer", Usage: "who fixes: a `LIST` of suggestions, job, mention and command, or none; claude or codex is a job with that agent", DefaultText: "suggestions"},
		&cli.StringFlag{Name: "fix-mention", Usage: "the `AGENT` that the mention fixer calls on, such as @claude"},
		&cli.StringFlag{Name: "fix-command", Usage: "the `COMMAND` that the command fixer runs"},
		&cli.BoolFlag{Name: "auto-merge", Usage: "merge a pull request once it is approved"},
		&cli.StringSliceFlag{Name: "with", Usage: "any other input of the action, as `NAME=VALUE`"},
		&cli.BoolFlag{Name: "force", Usage: "replace the workflow if it exists"},
		&cli.BoolFlag{Name: "dry-run", Usage: "print the workflow, and write nothing"},
	}
}

// asker puts a question and gives the answer, which is empty for the default.
type asker func(question string) string

// askOn asks on a terminal, and takes the default anywhere else.
func askOn(in io.Reader, out io.Writer) asker {
	if file, ok := in.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func(string) string { return "" }
	}
	lines := bufio.NewScanner(in)
	return func(question string) string {
		fmt.Fprintf(out, "%s\n> ", question)
		lines.Scan()
		return strings.TrimSpace(lines.Text())
	}
}

func readChoices(cmd *cli.Command, ask asker) (choices, error) {
	in, err := flagInputs(cmd)
	if err != nil {
		return choices{}, err
	}
	c := choices{uses: strings.TrimSpace(cmd.String("uses")), inputs: in}
	// Someone who has named the reviewer has read the flags, and has left the rest to the defaults.
	if in.text("reviewer") == "" && in.text("review-command") == "" {
		in["reviewer"] = ask("Who reviews? Any of " + strings.Join(in.presets().Names(), ", ") + ", @user or @org/team.")
		if in["reviewer"] == "" {
			return c, errors.New("name the reviewer with --reviewer, such as --reviewer codex or --reviewer @octocat, or give --review-command")
		}
		if in.text("fixer") == "" {
			in["fixer"] = ask("Who fixes? Any of suggestions, claude and codex, in order, or none. [suggestions]")
		}
		if c.uses == "" {
			c.uses = ask("Where is the action? [" + placeholderUses + "]")
		}
	}
	c.uses = cmp.Or(c.uses, placeholderUses)
	if err := c.chooseAgent(); err != nil {
		return c, err
	}
	for _, name := range listFlags {
		if !in.computed(name) {
			in[name] = strings.Join(in.list(name), ", ")
		}
	}
	return c, c.checkUses()
}

func flagInputs(cmd *cli.Command) (inputs, error) {
	in := inputs{}
	for _, setting := range cmd.StringSlice("with") {
		name, value, ok := strings.Cut(setting, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		switch {
		case !ok || !regexp.MustCompile(`^[a-z][a-z-]*$`).MatchString(name):
			return nil, errors.New("--with takes NAME=VALUE, such as --with nits=defer")
		case strings.HasSuffix(name, "-token") && !strings.HasPrefix(strings.TrimSpace(value), "${{"):
			return nil, fmt.Errorf("--with %s takes an expression such as '${{ secrets.NAME }}', because a token must never be in a file", name)
		case name == "mode" || name == "pull-request":
			return nil, fmt.Errorf("--with cannot set %s, which the workflow sets for itself", name)
		}
		in[name] = strings.TrimSpace(value)
	}
	for _, name := range listFlags {
		if cmd.IsSet(name) {
			in[name] = strings.Join(cmd.StringSlice(name), ",")
		}
	}
	for _, name := range textFlags {
		if cmd.IsSet(name) {
			in[name] = strings.TrimSpace(cmd.String(name))
		}
	}
	if cmd.Bool("auto-merge") {
		in["auto-merge"] = "true"
	}
	return in, nil
}

// chooseAgent turns an agent's name among the fixers into a job with that agent.
func (c *choices) chooseAgent() error {
	if c.inputs.computed("fixer") {
		return nil
	}
	var fixers []string
	for _, fixer := range c.inputs.list("fixer") {
		if fixer = strings.ToLower(fixer); slices.Contains(agents, fixer) {
			if c.agent != "" && c.agent != fixer {
				return fmt.Errorf("--fixer names both %s and %s, but the fix job has one agent", c.agent, fixer)
			}
			c.agent, fixer = fixer, "job"
		}
		if !slices.Contains(fixers, fixer) {
			fixers = append(fixers, fixer)
		}
	}
	if c.inputs["fixer"] = strings.Join(fixers, ","); c.inputs.fixesBy("job") {
		c.agent = cmp.Or(c.agent, agents[0])
	}
	return nil
}

func (c *choices) checkUses() error {
	switch {
	case !regexp.MustCompile(`^([\w.-]+/[\w./-]+@[\w./+-]+|\./[\w./-]*|docker://[\w./:@-]*\w)$`).MatchString(c.uses):
		return fmt.Errorf("--uses takes OWNER/REPO@REF, ./PATH or docker://IMAGE, not %q", c.uses)
	case c.local() && c.agent != "":
		return errors.New("--uses cannot be a path with a fix job, whose checkout is the pull request's; give OWNER/REPO@REF")
	case c.agent != "" && c.inputs.text("github-token") != "":
		return errors.New("--with github-token cannot go with a fix job, whose agent would get that token")
	case c.onHost() && c.inputs.inArtifact():
		return errors.New("--with state=artifact cannot go with these options, which run the binary: only an action can upload artifacts")
	case c.onHost() && isImage(c.uses):
		return errors.New("--uses cannot be an image with these options, which need the binary on the runner; give OWNER/REPO@REF")
	}
	return nil
}

func isImage(uses string) bool { return strings.HasPrefix(uses, "docker://") }

func (c *choices) local() bool { return strings.HasPrefix(c.uses, "./") }

// onHost reports whether the tick must run on the runner itself, beside other programs or an OACP workspace.
func (c *choices) onHost() bool {
	return c.inputs.needsHost() != "" || len(c.inputs.reviewersLike("oacp:")) > 0
}

// setupAction is the setup action that belongs to the chosen one.
func (c *choices) setupAction() string {
	action, ref, pinned := strings.Cut(c.uses, "@")
	if action = strings.TrimSuffix(action, "/") + "/setup"; pinned {
		return action + "@" + ref
	}
	return action
}

func (c *choices) headless() []program {
	var chosen []program
	for _, name := range c.inputs.reviewersLike("headless:") {
		if p, ok := programs[name]; ok && !slices.Contains(chosen, p) {
			chosen = append(chosen, p)
		}
	}
	return chosen
}
