package setup

import (
	"fmt"
	"io"
	"strings"

	"reviewloop/internal/words"
)

// advise says what init wrote, and what is left for a person to do.
func (p *plan) advise(out io.Writer) {
	fmt.Fprintf(out, "Wrote %s.\n", p.path)
	if len(p.ci) > 0 {
		fmt.Fprintln(out, printable("The loop wakes at the end of "+words.List(each(p.wakers(), quoted))+"."))
	} else {
		fmt.Fprintln(out, "No workflow here checks pull requests, so the loop listens for CI outside Actions. Run init again if you add one.")
	}
	if gap := p.gap(); gap != "" {
		fmt.Fprintln(out, printable("It has `require-ci: false`, because "+gap+"."))
		fmt.Fprintln(out, "A head on which no check has started after 2 minutes counts as green.")
	}
	fmt.Fprintln(out, "\nLeft to do:")
	for i, task := range p.tasks() {
		fmt.Fprintf(out, "%2d. %s\n", i+1, strings.Join(each(task, printable), "\n    "))
	}
}

// tasks gives the lines of each thing that is left to do.
func (p *plan) tasks() [][]string {
	var tasks [][]string
	add := func(lines ...string) { tasks = append(tasks, lines) }
	if strings.HasPrefix(p.uses, placeholderOwner) {
		add("In the file, replace OWNER with the account that hosts the action. --uses does that for you.")
	}
	for _, rival := range p.rivals {
		add("Remove the loop from " + rival + ", or both would ask for reviews.")
	}
	if secret := tokenSource(p.actorToken()).secret; secret != "" {
		add(p.tokenTask(secret)...)
	}
	keys := map[string]bool{}
	for _, program := range append(p.headless(), programs[p.agent]) {
		if program.Secret != "" && !keys[program.Secret] {
			keys[program.Secret] = true
			add("Add the secret " + program.Secret + ", an API key: gh secret set " + program.Secret)
		}
	}
	for _, b := range p.inputs.bots() {
		add("See that " + b.name + " is set up to review this repository.")
	}
	if p.inputs.inArtifact() && !p.relaysAll {
		add("With `state: artifact`, a review waits for the sweep unless it is relayed.", relayForArtifacts)
	}
	if p.agent != "" {
		add("In the job `fix`, set up your toolchain, and put your own commands after `check` to format and test a fix.")
	}
	if p.onHost() {
		add("Before the step `tick`, install whatever its commands and reviewers need, or name a runner that has it.")
	}
	add("Commit the file, and push or merge it to the default branch.")
	add("Run `reviewloop doctor`.")
	return tasks
}

func (p *plan) tokenTask(secret string) []string {
	least := appToken
	var reasons []string
	for _, demand := range p.inputs.demands() {
		least = max(least, demand.least)
		reasons = append(reasons, "- "+demand.reason)
	}
	whose := "a user with write access"
	if least == appToken {
		whose += " (or use an app's)"
	}
	scopes := "Pull requests: read and write"
	if p.inputs.pushes() || p.inputs.merges() {
		scopes = "Contents and " + scopes
	}
	if p.inputs.asksTeam() {
		scopes += ", and the organization's Members: read"
	}
	lines := []string{
		"Add the secret " + secret + ": gh secret set " + secret,
		"It is a fine-grained token of " + whose + ", with " + scopes + ".",
	}
	if len(reasons) > 0 {
		lines = append(append(lines, "The loop needs it because:"), reasons...)
	}
	return lines
}
