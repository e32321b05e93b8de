package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
	"reviewloop/internal/words"
)

// summaryRows bounds each table of the job summary.
const summaryRows = 200

// Summary gives the job summary.
func (r *Renderer) Summary(run *Run) string {
	var p page
	if t := run.Only(); t != nil {
		r.summariseTick(&p, t)
	} else {
		summariseSweep(&p, run)
	}
	notes(&p, run.Notes)
	spent := fmt.Sprintf("This run spent %s, %d of them to write.", words.Count(run.Usage.Requests, "request"), run.Usage.Writes)
	if run.DryRun {
		spent = "This was a dry run. " + spent
	}
	p.add("<sub>%s</sub>", spent)
	return r.secrets.Redact(p.String())
}

// Counts gives the responses in the window as the job summary always shows them.
func Counts(c loop.Counts) string {
	return fmt.Sprintf("top=%d reviews=%d inline=%d", c.Top, c.Reviews, c.Inline)
}

func (t *Tick) name() string {
	if t.Pull == nil {
		return fmt.Sprintf("#%d", t.Number)
	}
	return link(fmt.Sprintf("#%d", t.Number), t.Pull.URL)
}

func (r *Renderer) summariseTick(p *page, t *Tick) {
	d := &t.Decision
	p.add("## %s %s", t.name(), headline(d))
	p.add("**Next:** %s", nextAction(d))
	if t.State != nil && t.Pull != nil {
		r.overview(p, t.Pull, d)
	}
	p.add("Responses: `%s`", Counts(d.Counts))
	if len(t.Did) > 0 {
		p.add("This tick %s.", strings.Join(t.Did, ", "))
	}
	notes(p, d.Notes)
	findings(p, d.Findings, summaryRows)
	responses(p, d.Responses)
	p.fold(checksTitle(&d.CI), func(p *page) { checks(p, d.CI.Checks) })
	if t.State != nil {
		p.fold("Timeline", func(p *page) { timeline(p, t.State.Log) })
	}
	p.fold("How this was decided", func(p *page) {
		var rows [][]string
		for _, step := range d.Steps {
			rows = append(rows, []string{step.Rule, step.Fact})
		}
		p.table([]string{"Rule", "What settled it"}, rows, summaryRows)
	})
}

func notes(p *page, all []string) {
	for _, note := range all[:min(len(all), summaryRows)] {
		p.add("> [!NOTE]\n> %s", note)
	}
}

func responses(p *page, all []loop.Response) {
	var read, ignored [][]string
	for _, r := range slices.Backward(all) {
		what := string(r.Surface)
		if r.Formal == pr.Approved || r.Formal == pr.ChangesRequested {
			what += ", " + strings.ToLower(strings.ReplaceAll(string(r.Formal), "_", " "))
		}
		cells := []string{link(what, r.URL), code(r.By.String()), loop.Clock(r.At), cmp.Or(r.Ignored, string(r.Label), "it has none")}
		if r.Ignored == "" {
			read = append(read, cells)
		} else {
			ignored = append(ignored, cells)
		}
	}
	p.table([]string{"Response", "By", "When", "Its words read as"}, read, summaryRows)
	p.table([]string{"Ignored", "By", "When", "Why"}, ignored, summaryRows)
}

func checksTitle(ci *loop.CI) string {
	title := words.Count(len(ci.Checks), "check")
	if ci.LeftOut > 0 {
		title += fmt.Sprintf(", and %d left out as ours, a reviewer's, skipped or ignored", ci.LeftOut)
	}
	return title
}

// checks lists first those that hold the loop.
func checks(p *page, all []pr.Check) {
	var holding, passed [][]string
	for _, c := range all {
		cells := []string{link(code(c.Name), c.URL), string(c.State)}
		if c.State == pr.Passed || c.State == pr.Skipped {
			passed = append(passed, cells)
		} else {
			holding = append(holding, cells)
		}
	}
	p.table([]string{"Check", "State"}, append(holding, passed...), summaryRows)
}

// timeline draws the outcomes that the loop went through, a section for each head.
func timeline(p *page, log []loop.Change) {
	if len(log) == 0 {
		return
	}
	word := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r == '_' || ('0' <= r && r <= '9') || ('a' <= r|0x20 && r|0x20 <= 'z') {
				return r
			}
			return -1
		}, text)
	}
	lines := []string{"timeline"}
	for i, change := range log {
		if i == 0 || change.Head != log[i-1].Head {
			lines = append(lines, "  section "+word(change.Head))
		}
		// Mermaid takes a colon for the end of the period, and wraps only at a blank.
		lines = append(lines, fmt.Sprintf("    %s : %s", change.At.UTC().Format("Jan 2 15h04"), strings.ReplaceAll(word(string(change.Outcome)), "_", " ")))
	}
	p.add("```mermaid\n%s\n```", strings.Join(lines, "\n"))
}

func summariseSweep(p *page, run *Run) {
	var total loop.Counts
	var rows [][]string
	for _, t := range byNeed(run.Ticks) {
		d := &t.Decision
		total.Top, total.Reviews, total.Inline = total.Top+d.Counts.Top, total.Reviews+d.Counts.Reviews, total.Inline+d.Counts.Inline
		rows = append(rows, []string{t.name(), icon(d) + " `" + string(d.Outcome) + "`", nextAction(d), strings.Join(t.Did, ", ")})
	}
	p.add("## %s · `%s`", titles[run.Outcome], run.Outcome)
	p.add("**Next:** %s", run.Next)
	p.table([]string{"Pull request", "Outcome", "Next", "This run"}, rows, 5*summaryRows)
	p.add("Responses: `%s`", Counts(total))
	var all []string
	for _, t := range run.Ticks {
		for _, note := range t.Decision.Notes {
			if !slices.Contains(all, note) {
				all = append(all, note)
			}
		}
	}
	notes(p, all)
}

// byNeed puts first the pull requests that need a person, and last those that are done.
func byNeed(ticks []Tick) []Tick {
	rank := func(t Tick) int {
		switch {
		case t.Decision.NeedsPerson:
			return 0
		case t.Decision.Outcome.Done() || t.Decision.Outcome == loop.Skipped:
			return 2
		}
		return 1
	}
	return slices.SortedFunc(slices.Values(ticks), func(a, b Tick) int { return cmp.Or(rank(a)-rank(b), a.Number-b.Number) })
}
