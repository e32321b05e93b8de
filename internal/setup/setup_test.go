package setup

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rhysd/actionlint"
	"github.com/urfave/cli/v3"
)

const plainCI = `name: CI
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: make test
`

// checkout is a directory in which a test runs the commands.
type checkout struct {
	t    *testing.T
	deps Deps
	env  map[string]string
}

func newCheckout(t *testing.T, workflows map[string]string) *checkout {
	t.Helper()
	c := &checkout{t: t, env: map[string]string{}}
	c.deps = Deps{
		Dir:    t.TempDir(),
		Getenv: func(name string) string { return c.env[name] },
		CheckInputs: func(in map[string]string) error {
			if _, given := in["actor_token"]; given {
				return errors.New("actor_token: there is no such input")
			}
			if in["nits"] == "sometimes" {
				return errors.New(`nits: "sometimes" is not fix, defer or ask`)
			}
			return nil
		},
	}
	if err := os.Mkdir(filepath.Join(c.deps.Dir, ".git"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range workflows {
		c.write(name, text)
	}
	return c
}

func (c *checkout) write(name, text string) {
	c.t.Helper()
	if err := save(filepath.Join(c.deps.Dir, workflowDir, name), text); err != nil {
		c.t.Fatal(err)
	}
}

func (c *checkout) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(c.deps.Dir, workflowDir, name))
	return string(text)
}

// edit changes the workflow that init wrote.
func (c *checkout) edit(old, replacement string) {
	c.t.Helper()
	text := c.read("reviewloop.yml")
	if !strings.Contains(text, old) {
		c.t.Fatalf("the workflow has no %q:\n%s", old, text)
	}
	c.write("reviewloop.yml", strings.ReplaceAll(text, old, replacement))
}

// run gives all that a command printed, with its error, and its exit code.
func (c *checkout) run(args ...string) (string, int) {
	c.t.Helper()
	var out bytes.Buffer
	root := &cli.Command{
		Name: "reviewloop", Commands: Commands(c.deps), Reader: strings.NewReader("codex\n"), Writer: &out, ErrWriter: &out,
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
	}
	err := root.Run(c.t.Context(), append([]string{"reviewloop"}, args...))
	if err == nil {
		return out.String(), 0
	}
	var exit cli.ExitCoder
	if !errors.As(err, &exit) {
		c.t.Fatalf("%v has no exit code", err)
	}
	return out.String() + err.Error(), exit.ExitCode()
}

// init runs init, which must succeed and write a workflow that actionlint accepts.
func (c *checkout) init(args ...string) (said string, written *workflow) {
	c.t.Helper()
	said, code := c.run(append([]string{"init", "--uses", "acme/reviewloop@v1"}, args...)...)
	if code != 0 {
		c.t.Fatalf("init exits %d:\n%s", code, said)
	}
	text := c.read("reviewloop.yml")
	linter, err := actionlint.NewLinter(io.Discard, &actionlint.LinterOptions{})
	if err != nil {
		c.t.Fatal(err)
	}
	if faults, err := linter.Lint("reviewloop.yml", []byte(text), nil); err != nil || len(faults) > 0 {
		c.t.Fatalf("actionlint: %v %v\n%s", err, faults, text)
	}
	return said, mustParse(c.t, text)
}

func mustParse(t *testing.T, text string) *workflow {
	t.Helper()
	workflows, broken := parseWorkflows(map[string]string{workflowPath: text})
	if len(workflows) != 1 {
		t.Fatalf("%v\n%s", broken, text)
	}
	return workflows[0]
}

func example(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "examples", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func exampleNames(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join("..", "..", "examples", "*.yml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	return each(files, filepath.Base)
}
