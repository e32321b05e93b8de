package config

import (
	"maps"
	"strconv"
	"strings"

	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Stored is the settings as the state keeps them. It is a stored format.
//
// Each effective setting stands under its name. Where a file had a part in them, "file" names it, "rules" lists the
// rules that matched, and the workflow's own inputs stand under "input:NAME". Otherwise the settings are the inputs.
// "for:NAME" lists the reviewers for whom a review command or logins were written, and "others" has a line for each
// reviewer whom only other rules or earlier settings name: the name, and then the logins. "other-fixers" lists the logins of such fixers.
type Stored map[string]string

const (
	fileKey, rulesKey        = "file", "rules"
	othersKey                = "others"
	otherFixersKey           = "other-fixers"
	inputPrefix, meantPrefix = "input:", "for:"
	// maxStored keeps a long setting from crowding out the state. A command that needs it must then be given it as a flag.
	maxStored = 8000
)

// Kept reports whether a setting is stored with the state: whether it shapes a loop, and means the same on any machine.
func (s Setting) Kept() bool {
	return s.Name == "config" || (s.Scope == InRules && s.Name != "oacp-dir")
}

// Stored returns the settings in the form that the state keeps. Each value passes through redact.
func (c *Config) Stored(redact func(string) string) Stored {
	stored := Stored{}
	keep := func(prefix string, values Values) {
		for name, value := range values {
			if s, _ := Lookup(name); s.Kept() && value.Text != "" && len(value.Text) <= maxStored {
				stored[prefix+name] = redact(value.Text)
			}
		}
	}
	keep("", c.Values)
	var others []string
	for _, r := range c.Policy.OtherReviewers {
		others = append(others, strings.Join(append([]string{r.Name}, r.Logins...), " "))
	}
	if text := strings.Join(others, "\n"); text != "" && len(text) <= maxStored {
		stored[othersKey] = text
	}
	if text := strings.Join(c.Policy.OtherFixers, "\n"); text != "" && len(text) <= maxStored {
		stored[otherFixersKey] = text
	}
	if c.File == "" {
		return stored
	}
	keep(inputPrefix, c.Inputs)
	stored[fileKey] = c.File
	if names := strings.Join(c.Policy.Rules, "\n"); names != "" && len(names) <= maxStored {
		stored[rulesKey] = redact(names)
	}
	for _, name := range reviewerOverrides {
		if meant := c.Values[name].meantFor; meant != nil {
			stored[meantPrefix+name] = strings.Join(meant, "\n")
		}
	}
	return stored
}

// FromFile reports whether a settings file had a part in them.
func (s Stored) FromFile() bool { return s[fileKey] != "" }

// Inputs returns the inputs of the run that stored them.
func (s Stored) Inputs() Values {
	if s.FromFile() {
		return s.values(inputPrefix)
	}
	return s.values("")
}

func (s Stored) values(prefix string) Values {
	return Collect(func(name string) string {
		if setting, _ := Lookup(name); setting.Kept() {
			return s[prefix+name]
		}
		return ""
	})
}

// Restore returns the effective settings, with other values laid over them. It reads no file.
func (s Stored) Restore(over Values) (*Config, error) {
	values := s.values("")
	for name, value := range values {
		if meant := s[meantPrefix+name]; meant != "" {
			value.meantFor = splitList(meant)
		}
		if s.FromFile() && s[inputPrefix+name] != value.Text {
			value.File = s[fileKey]
		}
		values[name] = value
	}
	p := &parser{Values: overlay(values, over), layered: s.FromFile()}
	presets := p.presets()
	c := p.config(presets)
	c.Policy.OtherReviewers = s.others(presets)
	c.Inputs, c.File = s.Inputs().With(over), s[fileKey]
	if s[otherFixersKey] != "" {
		c.Policy.OtherFixers = strings.Split(s[otherFixersKey], "\n")
	}
	if s[rulesKey] != "" {
		c.Policy.Rules = strings.Split(s[rulesKey], "\n")
	}
	return c, p.faults.orNil()
}

func (s Stored) others(presets *review.Presets) []policy.Reviewer {
	var others []policy.Reviewer
	for line := range strings.Lines(s[othersKey]) {
		name, logins, _ := strings.Cut(strings.TrimSpace(line), " ")
		// A name that is no preset is that of a reviewer who has only a command and logins.
		r, _ := new(parser).reviewer("reviewer", name, presets)
		if logins != "" {
			r.Logins = strings.Fields(logins)
		}
		others = append(others, r)
	}
	return others
}

// LeavesOut reports whether they leave out a pull request that has this author and these labels.
func (s Stored) LeavesOut(author pr.Account, labels []string) bool {
	return s != nil && s.values("").leaveOut(author, labels)
}

// SameInputs reports whether two runs were given the same settings, however they were spelled.
func (s Stored) SameInputs(other Stored) bool {
	return maps.Equal(s.Inputs().canonical(), other.Inputs().canonical())
}

// Equal reports whether both say the same, however they spell it.
func (s Stored) Equal(other Stored) bool {
	return maps.Equal(s, other) || (s[fileKey] == other[fileKey] && s[rulesKey] == other[rulesKey] && s[othersKey] == other[othersKey] &&
		s.SameInputs(other) && maps.Equal(s.values("").canonical(), other.values("").canonical()))
}

// canonical returns one spelling of each value, with the defaults.
func (v Values) canonical() map[string]string {
	all := map[string]string{}
	for _, s := range Settings {
		text := v.Text(s.Name)
		switch {
		case text == "":
		case s.Kind == List:
			text = strings.ToLower(strings.Join(v.List(s.Name), "\n"))
		case s.Kind == Toggle:
			text = strconv.FormatBool(v.On(s.Name))
		case s.Kind == Number:
			text = strconv.Itoa(v.number(s.Name))
		case s.Kind == Duration:
			text = v.duration(s.Name).String()
		case s.Kind == Choice:
			text = v.Word(s.Name)
		}
		all[s.Name] = text
	}
	return all
}
