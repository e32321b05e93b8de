package setup

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// tick is a step of a workflow that runs the loop.
type tick struct {
	workflow *workflow
	jobID    string
	job      job
	step     step
	inputs   inputs
}

// ticks finds the steps that run the loop, as the action or as the binary. The two ends of a fix job are not ticks.
func (w *workflow) ticks() []tick {
	var found []tick
	for _, id := range slices.Sorted(maps.Keys(w.Jobs)) {
		for _, s := range w.Jobs[id].Steps {
			if in, ok := w.inputsOf(s); ok && (in.word("mode") == "" || in.word("mode") == "tick") {
				found = append(found, tick{w, id, w.Jobs[id], s, in})
			}
		}
	}
	return found
}

// inputsOf gives the inputs with which a step runs reviewloop, if it does.
func (w *workflow) inputsOf(s step) (inputs, bool) {
	if s.Uses == "" {
		return commandInputs(s)
	}
	in := inputs{}
	for name, value := range s.With {
		in[strings.ToLower(name)] = value
	}
	action, _, _ := strings.Cut(path.Base(strings.Split(s.Uses, "@")[0]), ":")
	// A copy of the action may go by any name.
	copied := strings.HasPrefix(path.Base(w.path), "reviewloop.") && (in.text("reviewer") != "" || in.text("review-command") != "")
	return in, strings.EqualFold(action, "reviewloop") || copied
}

// commandInputs reads the inputs of the binary from the step's variables and from the flags of `reviewloop tick`.
func commandInputs(s step) (inputs, bool) {
	call := regexp.MustCompile(`(?m)^\s*reviewloop(\s+tick\b.*)?\s*$`).FindStringSubmatch(strings.ReplaceAll(s.Run, "\\\n", " "))
	if call == nil {
		return nil, false
	}
	env := s.env()
	in := inputs{}
	for name, value := range env {
		if name, ok := strings.CutPrefix(name, "INPUT_"); ok {
			in[strings.ToLower(name)] = value
		}
	}
	for name, token := range map[string]string{"github-token": cmp.Or(env["GITHUB_TOKEN"], env["GH_TOKEN"]), "actor-token": env[actorVariable]} {
		if in[name] == "" && token != "" {
			in[name] = token
		}
	}
	flag := regexp.MustCompile(`--([a-z-]+)(?:[= ]\s*(?:"([^"]*)"|'([^']*)'|([^\s-]\S*)))?`)
	for _, m := range flag.FindAllStringSubmatch(call[1], -1) {
		switch value := m[2] + m[3] + m[4]; {
		case m[0] == "--"+m[1]:
			in[m[1]] = "true"
		case strings.HasPrefix(value, "$") && m[3] == "":
			in[m[1]] = "${{ env." + strings.Trim(value, "${}") + " }}"
		default:
			in[m[1]] = value
		}
	}
	for _, noInput := range []string{"repo", "sweep", "json"} {
		delete(in, noInput)
	}
	return in, true
}

// inImage reports whether the step is the container action.
func (t tick) inImage() bool { return t.step.Uses != "" }

// permissions is what the workflow's own token may do in this job.
func (t tick) permissions() permissions {
	if t.job.Permissions != nil {
		return t.job.Permissions
	}
	return t.workflow.Permissions
}
