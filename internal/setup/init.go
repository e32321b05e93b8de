package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/urfave/cli/v3"
)

const workflowPath = workflowDir + "/reviewloop.yml"

func initCommand(deps Deps) *cli.Command {
	return &cli.Command{
		Name:  "init",
		Usage: "write " + workflowPath + " for this repository",
		Description: "Reads the checkout's workflows, writes one that runs the loop, and says what is left to do.\n" +
			"On a terminal, without a reviewer, it asks. It needs no token and no network.",
		Flags:                     choiceFlags(),
		DisableSliceFlagSeparator: true,
		Action: func(_ context.Context, cmd *cli.Command) error {
			p, err := makePlan(deps, cmd)
			if err != nil {
				return badInput(err)
			}
			text, err := p.render()
			if err != nil {
				return err
			}
			if cmd.Bool("dry-run") {
				_, err = fmt.Fprint(cmd.Root().Writer, text)
				return err
			}
			if err := save(filepath.Join(p.root, p.path), text); err != nil {
				return cli.Exit(fmt.Errorf("write %s: %w", p.path, err), exitFault)
			}
			p.advise(cmd.Root().Writer)
			return nil
		},
	}
}

// plan is the workflow that init will write.
type plan struct {
	choices
	root, path string
	ci         ci
	// relay is set if there is one, and relaysAll if it is not for forks alone.
	relay, relaysAll bool
	// targets has those of fixTargets that the repository's Makefile defines.
	targets map[string]bool
	// rivals are the other files that already run the loop.
	rivals []string
}

func makePlan(deps Deps, cmd *cli.Command) (*plan, error) {
	p := &plan{path: workflowPath}
	var err error
	if p.root, err = checkoutRoot(deps.Dir); err != nil {
		return nil, err
	}
	if err := p.survey(cmd.Bool("force") || cmd.Bool("dry-run")); err != nil {
		return nil, err
	}
	if p.choices, err = readChoices(cmd, askOn(cmd.Root().Reader, cmd.Root().ErrWriter)); err != nil {
		return nil, err
	}
	if _, chosen := p.inputs["require-ci"]; !chosen && p.ci.gap() != "" {
		p.inputs["require-ci"] = "false"
	}
	p.targets = makeTargets(p.root)
	if p.relay {
		p.inputs["ignore-checks"] = strings.Join(append(p.inputs.list("ignore-checks"), relayName), ", ")
	}
	if in, complete := p.inputs.known(); complete {
		err = deps.CheckInputs(in)
	}
	return p, err
}

// survey reads the repository's workflows, other than the one that init is about to replace.
func (p *plan) survey(replace bool) error {
	files, err := readWorkflowFiles(p.root)
	if err != nil {
		return err
	}
	for _, own := range []string{workflowPath, strings.TrimSuffix(workflowPath, ".yml") + ".yaml"} {
		if _, exists := files[own]; !exists {
			continue
		}
		if !replace {
			return fmt.Errorf("%s exists; pass --force to replace it, or --dry-run to see what would", own)
		}
		p.path = own
		delete(files, own)
		break
	}
	workflows, broken := parseWorkflows(files)
	if len(broken) > 0 {
		return fmt.Errorf("%w\nMend that first: init must know which workflows check pull requests", errors.Join(broken...))
	}
	p.ci, p.relay, p.relaysAll = findCI(workflows), hasRelay(workflows), relaysAll(workflows)
	for _, w := range workflows {
		if len(w.ticks()) > 0 {
			p.rivals = append(p.rivals, w.path)
		}
	}
	if len(p.rivals) > 0 && !replace {
		return fmt.Errorf("%s already runs reviewloop; pass --force to write a second workflow", p.rivals[0])
	}
	return nil
}

// fixTargets are the targets by which a fix job installs dependencies, formats and tests.
var fixTargets = []string{"deps", "format", "test"}

func makeTargets(root string) map[string]bool {
	makefile, _ := os.ReadFile(filepath.Join(root, "Makefile")) // Without one, there are none.
	targets := map[string]bool{}
	for _, target := range fixTargets {
		targets[target] = regexp.MustCompile(`(?m)^` + target + ` *:([^=]|$)`).Match(makefile)
	}
	return targets
}

// wakers gives the entries of workflow_run.workflows.
func (p *plan) wakers() []string {
	var patterns []string
	for _, w := range p.ci {
		if pattern := asPattern(w.title()); !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	if p.relay {
		patterns = append(patterns, relayName)
	}
	return patterns
}

func save(file, text string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(file, []byte(text), 0o644)
}
