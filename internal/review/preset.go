package review

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"reviewloop/internal/pr"
)

// Obeys says whose requests a reviewer follows.
type Obeys string

// Whom a reviewer can obey.
const (
	ObeysAnyone Obeys = "anyone"
	ObeysApps   Obeys = "apps"  // Any token but the workflow's default one.
	ObeysUsers  Obeys = "users" // Only a person's token.
)

// Preset is what we know of one review bot. It is not changed once loaded.
type Preset struct {
	Name string
	// Command is the comment that asks it, and Aliases are others that do too.
	Command string
	Aliases []string
	// SecondCommand asks again when it has refused Command.
	SecondCommand string
	// RequestLogin, in the REST spelling, is set if it is asked by review request.
	RequestLogin string
	// Logins are its accounts, written "name[bot]".
	Logins []string
	// AnswersAsActor is set if it answers from the account that asked.
	AnswersAsActor bool
	Obeys          Obeys
	// Checks names its own checks and commit statuses.
	Checks []string
	// Streams is set if it posts inline comments one by one before it has finished.
	Streams bool

	// freeProse is set if its ordinary language can approve, and onlyFindings if every inline comment is a finding.
	freeProse, onlyFindings bool
	// writesInAlerts is set if GitHub's alerts, which are written as quotes, hold its own verdict.
	writesInAlerts        bool
	reactions             map[pr.Emoji]meaning
	wording, checkWording wording
}

// meaning is what a wording says. Each is a key in a preset's file.
type meaning string

// What settles a response. The kinds of outage are meanings too.
const (
	meansStale     meaning = "stale"
	meansRefused   meaning = "refused"
	meansNotice    meaning = "notice"
	meansWorking   meaning = "working"
	meansFindings  meaning = "findings"
	meansConcern   meaning = "concern"
	meansScore     meaning = "low-score"
	meansDoubt     meaning = "doubt"
	meansClean     meaning = "clean"
	meansPaused    meaning = "paused"
	meansCursory   meaning = "cursory"
	meansWithdrawn meaning = "withdrawn"
	meansResolved  meaning = "resolved"
	meansChat      meaning = "chat"
	meansAside     meaning = "aside"
)

// What a review says of itself.
const (
	meansSummary meaning = "summary"
	meansCommit  meaning = "commit"
	meansFrom    meaning = "from-commit"
	meansOnlyNew meaning = "only-new"
	meansUnfit   meaning = "unfit"
	meansRead    meaning = "files-read"
	meansSkipped meaning = "files-skipped"
)

// The parts of a layout. The levels are meanings too.
const (
	meansTemplate meaning = "template"
	meansTrimming meaning = "trimmings"
	meansIgnored  meaning = "ignored-sections"
	meansNoise    meaning = "ignored-lines"
	meansBlockers meaning = "finding-sections"
	meansNits     meaning = "nit-sections"
	meansItem     meaning = "item"
	meansSettled  meaning = "settled"
	meansBlocker  meaning = "blocker"
	meansNit      meaning = "nit"
)

var meanings = []meaning{
	meaning(Retired), meaning(Quota), meaning(Declined), meaning(Broken),
	meansStale, meansRefused, meansNotice, meansWorking, meansFindings, meansConcern, meansScore, meansDoubt,
	meansClean, meansPaused, meansCursory, meansWithdrawn, meansResolved, meansChat, meansAside,
	meansSummary, meansCommit, meansFrom, meansOnlyNew, meansUnfit, meansRead, meansSkipped,
	meansTemplate, meansTrimming, meansIgnored, meansNoise, meansBlockers, meansNits, meansItem, meansSettled, meansBlocker, meansNit,
	meaning(Critical), meaning(High), meaning(Medium), meaning(Low),
}

type wording map[meaning]rules

// writesReports reports whether the bot writes its reviews in free prose. One that answers from a person's account is read like a person.
func (p *Preset) writesReports() bool { return p.freeProse && !p.AnswersAsActor }

// OwnsCheck reports whether a check or commit status of this name is the reviewer's own.
func (p *Preset) OwnsCheck(name string) bool {
	return slices.ContainsFunc(p.Checks, func(own string) bool { return strings.EqualFold(own, strings.TrimSpace(name)) })
}

//go:embed presets/*.yml
var presetFiles embed.FS

// Presets holds the built-in presets and the user's. A built-in one is read when it is first asked for.
type Presets struct {
	byName map[string]func() *Preset
	// checks returns the names of all presets' checks, in lower case.
	checks func() map[string]bool
}

// LoadPresets returns the built-in presets, extended and amended by the user's YAML, which may be empty.
// An error names the line at fault.
func LoadPresets(userYAML string) (*Presets, error) {
	files, err := presetFiles.ReadDir("presets")
	if err != nil {
		return nil, fmt.Errorf("list the built-in presets: %w", err)
	}
	all := &Presets{byName: map[string]func() *Preset{}}
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".yml")
		all.byName[name] = sync.OnceValue(func() *Preset { return builtIn(name) })
	}
	own, err := readPresets(userYAML, all.Get)
	if err != nil {
		return nil, err
	}
	for _, p := range own {
		all.byName[p.Name] = func() *Preset { return p }
	}
	all.checks = sync.OnceValue(func() map[string]bool { return checkNames(all.Names(), own) })
	return all, nil
}

// checkNames lists the checks of the named presets. Of a built-in one it parses only the line that names them, to be quick.
func checkNames(names []string, own []*Preset) map[string]bool {
	checks := map[string]bool{}
	for _, name := range names {
		var listed []string
		if i := slices.IndexFunc(own, func(p *Preset) bool { return p.Name == name }); i >= 0 {
			listed = own[i].Checks
		} else if _, rest, ok := strings.Cut(builtInSource(name), "\n  checks: ["); ok {
			list, _, _ := strings.Cut(rest, "]")
			listed = strings.Split(list, ", ")
		}
		for _, check := range listed {
			checks[strings.ToLower(check)] = true
		}
	}
	return checks
}

// OwnsCheck reports whether a check, commit status or workflow of this name belongs to any preset, in use or not.
func (ps *Presets) OwnsCheck(name string) bool {
	return ps.checks()[strings.ToLower(strings.TrimSpace(name))]
}

func builtInSource(name string) string {
	data, err := presetFiles.ReadFile("presets/" + name + ".yml")
	if err != nil {
		panic(err)
	}
	return string(data)
}

// builtIn reads an embedded preset. A fault in one is a fault of the program, which its tests rule out.
func builtIn(name string) *Preset {
	read, err := readPresets(builtInSource(name), func(string) (*Preset, bool) { return nil, false })
	if err != nil {
		panic(fmt.Errorf("built-in preset %s: %w", name, err))
	}
	return read[0]
}

// Get finds a preset by its name, in any letter case.
func (ps *Presets) Get(name string) (*Preset, bool) {
	load, ok := ps.byName[strings.ToLower(strings.TrimSpace(name))]
	if !ok {
		return nil, false
	}
	return load(), true
}

// Names lists the presets in alphabetical order.
func (ps *Presets) Names() []string { return slices.Sorted(maps.Keys(ps.byName)) }
