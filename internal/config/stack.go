package config

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/review"
)

// FileReader reads the file that a settings file extends.
type FileReader interface {
	FileAt(ctx context.Context, repository, ref, path string, asActor bool) (pr.TextFile, error)
}

// Stack is the inputs and the settings files, checked.
type Stack struct {
	// Base holds where no rule matches. Variants holds the settings under each rule by itself.
	Base     *Config
	Variants []*Config

	inputs Values
	files  []*file
	rules  []rule
	// values is the files' own keys and the inputs, laid over each other.
	values Values
	// presets is by the text of reviewer-presets.
	presets map[string]*review.Presets
}

// Load returns the stack of the inputs, the settings file and the file that it extends.
// A fault in any of them is an [Error], and any other error is the reader's.
func Load(ctx context.Context, inputs Values, text pr.TextFile, reader FileReader) (*Stack, error) {
	name := inputs.Path()
	if !text.Exists && name != "" && name != DefaultPath {
		return nil, Error{{Setting: "config", Problem: fmt.Sprintf("the default branch has no file %.200q", name)}}
	} else if !text.Exists || name == "" {
		return newStack(inputs, nil)
	}
	return loadFile(ctx, inputs, name, text, reader)
}

func loadFile(ctx context.Context, inputs Values, name string, text pr.TextFile, reader FileReader) (*Stack, error) {
	own, faults := parseFile(name, text)
	if faults != nil {
		return nil, faults
	} else if own.extends.repository == "" {
		return newStack(inputs, []*file{own})
	}
	shared, err := own.extends.read(ctx, reader)
	if err != nil {
		return nil, err
	}
	return newStack(inputs, []*file{shared, own})
}

func (r reference) read(ctx context.Context, reader FileReader) (*file, error) {
	text, err := reader.FileAt(ctx, r.repository, "", r.path, true)
	if err != nil && pr.KindOf(err) != pr.Forbidden {
		return nil, fmt.Errorf("read %s: %w", r, err)
	} else if !text.Exists {
		return nil, Error{{Setting: "extends", Origin: r.at, Problem: r.String() + " does not exist, or actor-token cannot read it"}}
	}
	f, faults := parseFile(r.String(), text)
	if f.extends.repository != "" {
		faults.add(Fault{Setting: "extends", Origin: f.extends.at, Problem: "a file that is extended cannot extend another"})
	}
	return f, faults.orNil()
}

// newStack checks every value, also one that a later layer replaces, and each rule together with the base.
func newStack(inputs Values, files []*file) (*Stack, error) {
	s := &Stack{inputs: inputs, files: files, presets: map[string]*review.Presets{}}
	for _, f := range files {
		s.values, s.rules = overlay(s.values, f.values), append(s.rules, f.rules...)
	}
	s.values = overlay(s.values, inputs)

	var faults Error
	for _, f := range files {
		_, found := s.parse(s.values.With(f.values), true)
		faults.add(found...)
	}
	var found Error
	s.Base, found = s.parse(s.values, false)
	if faults.add(found...); faults != nil {
		return nil, faults
	}
	for _, r := range s.rules {
		variant, found := s.apply([]rule{r})
		s.Variants = append(s.Variants, variant)
		faults.add(found...)
	}
	if faults != nil {
		return nil, faults
	}
	return s, nil
}

// overlay lays one layer over those before it. A review command or logins stay with the reviewer that they were
// written for: a layer that changes reviewer does not hand them to another.
func overlay(under, over Values) Values {
	merged := under.With(over)
	reviewer, changes := over["reviewer"]
	if !changes && over.Text("review-command") != "" && saysNone(under) {
		delete(merged, "reviewer")
	}
	for _, name := range reviewerOverrides {
		value, inherited := under[name]
		if _, own := over[name]; own || !inherited || !changes || reviewer.Text == "" {
			continue
		}
		switch before := under.List("reviewer"); {
		case saysNone(over) || (before == nil && reviewer.Rule != ""):
			delete(merged, name)
		case value.meantFor == nil:
			value.meantFor = before
			merged[name] = value
		}
	}
	return merged
}

// apply returns the settings under these rules. Each adds to the final reviewers. "none" takes away those that no rule added.
func (s *Stack) apply(rules []rule) (*Config, Error) {
	const final = "final-reviewer"
	values := s.values
	general, added := values.List(final), []string(nil)
	var names []string
	for _, r := range rules {
		values, names = overlay(values, r.with), append(names, r.name)
		value, sets := r.with[final]
		if !sets {
			continue
		}
		if added = append(added, r.with.List(final)...); r.with.List(final) == nil {
			general = nil
		}
		value.Text = strings.Join(slices.Concat(general, added), "\n")
		values[final] = value
	}
	c, faults := s.parse(values, false)
	c.Policy.Rules = names
	return c, faults
}

func (s *Stack) parse(values Values, partial bool) (*Config, Error) {
	p := &parser{Values: values, partial: partial}
	p.layered = len(s.rules) > 0 || values["reviewer"].File != values["optional-reviewers"].File
	presets := s.presets[p.Text("reviewer-presets")]
	if presets == nil {
		presets = p.presets()
		s.presets[p.Text("reviewer-presets")] = presets
	}
	c := p.config(presets)
	c.Inputs = s.inputs
	if len(s.files) > 0 {
		c.File = s.files[len(s.files)-1].name
	}
	return c, p.faults
}

// ClashError says that the rules which match one pull request are sound each by itself, but not together.
type ClashError struct{ Faults Error }

func (e *ClashError) Error() string { return e.Faults.Error() }

// For returns the settings of one pull request. Its only error is a [ClashError].
func (s *Stack) For(subject Subject) (*Config, error) {
	var rules []rule
	var notes []reason.Reason
	for _, r := range s.matching(&subject) {
		if r.trustsAuthor() && !subject.OwnCommits {
			r.with = r.with.With(nil)
			delete(r.with, "reviewer")
			notes = append(notes, reason.ForeignCommits.For(r.name))
		}
		rules = append(rules, r)
	}
	c, faults := s.apply(rules)
	if faults != nil {
		return nil, &ClashError{faults}
	}
	c.Notes = notes
	for _, other := range append([]*Config{s.Base}, s.Variants...) {
		addOthers(c.Policy, other.Policy)
	}
	return c, nil
}

func (s *Stack) matching(subject *Subject) []rule {
	return slices.DeleteFunc(slices.Clone(s.rules), func(r rule) bool { return !r.when.holds(subject) })
}

// trustsAuthor reports whether it lifts the review because of who opened the pull request. Others may push to that branch too.
func (r rule) trustsAuthor() bool { return r.when.authors != nil && saysNone(r.with) }
