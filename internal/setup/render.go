package setup

import (
	"cmp"
	"embed"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"reviewloop/internal/pr"
)

// sweepCron is hourly, and off the full hour, when GitHub drops the most scheduled runs.
const sweepCron = "17 * * * *"

//go:embed templates
var templates embed.FS

// placeholders are words by which a preset's comment shows that its review is still under way.
var placeholders = map[string]string{
	"codex":      "**Running**",
	"coderabbit": "Currently processing new changes",
}

// page is what the templates read. Each string is ready to stand in the workflow as it is.
type page struct {
	Workflows  string
	ExternalCI bool
	Gap        bool
	PullEvents bool // Whether a pull request's own events start a tick.
	Cron       string

	Commands     []string
	Bots         string
	Placeholders []string

	Grants   []grant
	Local    bool
	Setup    string
	Programs []program
	Tick     call

	Agent                string
	FixTask, FixComplete call
	Apps                 []string
	Make                 map[string]bool
}

// call is a step that runs reviewloop: the action, or else the binary.
type call struct {
	Uses     string
	Settings []setting
}

// Allowed is the value by which an agent's action accepts a run that these apps or the reviewers woke.
func (pg page) Allowed(suffix string, others ...string) string {
	names := each(pg.Apps, func(login string) string { return pr.ParseAccount(login).Login + suffix })
	return scalar(strings.Join(append(names, others...), ","))
}

type setting struct{ Name, Value, Why string }

func (p *plan) render() (string, error) {
	t, err := template.New("tick.yml.tmpl").Delims("<%", "%>").ParseFS(templates, "templates/*")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, p.page())
	return text.String(), err
}

func (p *plan) page() page {
	pg := page{
		ExternalCI: len(p.ci) == 0, Gap: p.inputs.off("require-ci"), Cron: quoted(sweepCron),
		PullEvents: !p.inputs.inArtifact() && !p.relaysAll,
		Bots:       p.botList(), Grants: p.inputs.grants(),
		Local: p.local(), Tick: p.call(inputs{"pull-request": "${{ inputs.pull-request }}"}),
		Agent: p.agent, Apps: p.inputs.apps(), Make: p.targets,
		FixTask: p.call(fixInputs("fix-task")), FixComplete: p.call(fixInputs("fix-complete")),
	}
	if wakers := p.wakers(); len(wakers) > 0 {
		pg.Workflows = "[" + strings.Join(each(wakers, quoted), ", ") + "]"
	}
	if p.onHost() {
		pg.Setup, pg.Programs = p.setupAction(), p.headless()
	}
	commands := []string{p.inputs.text("review-command")}
	for _, b := range p.inputs.bots() {
		commands = append(commands, b.command)
		if words, ok := placeholders[b.name]; ok {
			pg.Placeholders = append(pg.Placeholders, literal(words))
		}
	}
	slices.Sort(commands)
	for _, command := range slices.Compact(commands) {
		if wakesNobody(command) {
			pg.Commands = append(pg.Commands, literal(command))
		}
	}
	return pg
}

// wakesNobody reports whether the `if:` may turn away comments that begin with a review command.
// It must fit in a string there, and must not be the beginning of one of our own commands.
func wakesNobody(command string) bool {
	ours := "/reviewloop"
	fits := printable(command) == command && !strings.Contains(command, "${{") && !strings.Contains(command, "}}")
	return fits && !strings.HasPrefix(ours, strings.ToLower(command))
}

// botList gives the apps whose comments start a tick, as the inside of a JSON list in an expression's string.
// It has those of every preset, so that a change of reviewer needs no other edit.
func (p *plan) botList() string {
	everyone := inputs{"reviewer": strings.Join(inputs{}.presets().Names(), ",")}
	logins := slices.Concat(everyone.commenters(), p.inputs.commenters())
	slices.Sort(logins)
	var lines []string
	for line := range slices.Chunk(each(slices.Compact(logins), quoted), 3) {
		lines = append(lines, strings.ReplaceAll(strings.Join(line, ", "), "'", "''"))
	}
	return strings.Join(lines, ",\n            ")
}

func fixInputs(mode string) inputs {
	return inputs{"mode": mode, "fix-dir": "reviewloop-fix", "pull-request": "${{ matrix.task.pr }}"}
}

// call gives a step that has the chosen inputs and its own. No secret enters the agent's job through it.
func (p *plan) call(own inputs) call {
	in := maps.Clone(p.inputs)
	maps.Copy(in, own)
	trusted := own["mode"] != "fix-task"
	if in["actor-token"] = ""; trusted {
		in["actor-token"] = p.actorToken()
	}
	// Only action.yml gives the token a default.
	if p.onHost() || isImage(p.uses) {
		in["github-token"] = cmp.Or(in["github-token"], "${{ github.token }}")
	}
	if !p.onHost() {
		return call{p.uses, p.settings(in)}
	}
	c := call{Settings: p.settings(in)}
	for i, s := range c.Settings {
		c.Settings[i].Name = "INPUT_" + strings.ToUpper(s.Name)
	}
	for _, program := range p.headless() {
		if trusted {
			c.Settings = append(c.Settings, setting{Name: program.Variable, Value: "${{ secrets." + program.Secret + " }}"})
		}
	}
	return c
}

// settings orders inputs for a reader: what the step does, who reviews, the other choices, then the tokens.
func (p *plan) settings(in inputs) []setting {
	order := []string{"reviewer", "review-command", "reviewer-logins", "fixer", "*", "github-token", "actor-token", "pull-request"}
	if in["mode"] != "" {
		order = append([]string{"mode", "fix-dir", "pull-request"}, order...)
	}
	place := func(name string) int {
		if !slices.Contains(order, name) {
			name = "*"
		}
		return slices.Index(order, name)
	}
	var settings []setting
	for _, name := range slices.SortedFunc(maps.Keys(in), func(a, b string) int { return cmp.Or(place(a)-place(b), cmp.Compare(a, b)) }) {
		s := setting{Name: name, Value: scalar(in[name])}
		if gap := p.gap(); name == "require-ci" && gap != "" {
			s.Why = printable("Because " + gap + ".")
		}
		if in[name] != "" {
			settings = append(settings, s)
		}
	}
	return settings
}

// gap says why the workflow has `require-ci: false`, unless it was only asked for.
func (p *plan) gap() string {
	if !p.inputs.off("require-ci") {
		return ""
	}
	return p.ci.gap()
}

// actorToken is the value of actor-token, which is empty where the workflow's own token does everything.
func (p *plan) actorToken() string {
	if p.inputs.text("actor-token") != "" || len(p.inputs.demands()) == 0 {
		return p.inputs.text("actor-token")
	}
	return "${{ secrets." + actorSecret + " }}"
}

// quoted is text as a YAML string, whose escapes include Go's.
func quoted(text string) string { return strconv.Quote(text) }

// scalar is text as a YAML value, without quotes where they would only be in the way.
func scalar(text string) string {
	plain := regexp.MustCompile(`^([a-z][\w@/,:.\[\] -]*[\w\]]|[1-9]\d*[a-z]?|\$\{\{ [\w.-]+ \}\})$`)
	if plain.MatchString(text) && !strings.Contains(text, ": ") && text != "null" {
		return text
	}
	return quoted(text)
}

// literal is text as a string in an expression.
func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func each(items []string, change func(string) string) []string {
	changed := make([]string, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
