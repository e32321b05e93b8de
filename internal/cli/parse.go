package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// longest bounds every duration, far inside what arithmetic on times can hold.
const longest = 366 * 24 * time.Hour

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// parser reads inputs, and collects what is wrong with them so that one run names every fault.
type parser struct {
	given  values
	faults []string
}

func (p *parser) fail(name, format string, args ...any) {
	p.faults = append(p.faults, name+": "+fmt.Sprintf(format, args...))
}

func (p *parser) err() error {
	if len(p.faults) == 0 {
		return nil
	}
	return badInput("bad input %s", strings.Join(p.faults, "; and "))
}

func (p *parser) text(name string) string {
	in, _ := inputNamed(name)
	return cmp.Or(p.given[name], in.fallback)
}

func (p *parser) lower(name string) string { return strings.ToLower(p.text(name)) }

func (p *parser) off(name string) bool {
	return slices.Contains([]string{"off", "false", "none"}, p.lower(name))
}

func word[T ~string](p *parser, name string, choices ...T) T {
	value := T(p.lower(name))
	if !slices.Contains(choices, value) {
		p.fail(name, "%q is not one of %v", p.text(name), choices)
	}
	return value
}

func (p *parser) truth(name string) bool {
	value, ok := truths[p.lower(name)]
	if !ok {
		p.fail(name, "%q is neither true nor false", p.text(name))
	}
	return value
}

func (p *parser) number(name string, least int) int {
	const most = 1_000_000
	n, err := strconv.Atoi(p.text(name))
	if err != nil || n < least || n > most {
		p.fail(name, "%q is not a whole number from %d to %d", p.text(name), least, most)
	}
	return n
}

func (p *parser) duration(name string, least time.Duration) time.Duration {
	d, ok := parseDuration(p.text(name))
	switch {
	case !ok:
		p.fail(name, "%q is not a time of up to a year, in seconds or as in 30m, 2h or 3d", p.text(name))
	case d < least:
		p.fail(name, "%q is less than the least, which is %.0f s", p.text(name), least.Seconds())
	}
	return d
}

func parseDuration(text string) (time.Duration, bool) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if strings.Trim(text, "0123456789") == "" {
		text += "s"
	}
	var total time.Duration
	if days, rest, found := strings.Cut(text, "d"); found {
		hours, err := time.ParseDuration(days + "h")
		if err != nil || hours > longest || strings.Trim(days, "0123456789.") != "" {
			return 0, false
		}
		total, text = 24*hours, cmp.Or(rest, "0")
	}
	d, err := time.ParseDuration(text)
	total += min(d, 2*longest)
	return total.Truncate(time.Second), err == nil && d >= 0 && total <= longest
}

// list splits at newlines and at commas, except those inside a matrix job's "(linux, 1.26)" or a glob's "{a,b}".
func (p *parser) list(name string) []string {
	var items []string
	for line := range strings.Lines(p.text(name)) {
		depth := 0
		for _, item := range strings.FieldsFunc(line, func(r rune) bool {
			switch r {
			case '(', '{':
				depth++
			case ')', '}':
				depth = max(0, depth-1)
			}
			return r == ',' && depth == 0
		}) {
			// A block of YAML is often written as if it were a sequence.
			if item = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(item), "- ")); item != "" && !slices.Contains(items, item) {
				items = append(items, item)
			}
		}
	}
	return items
}

// listOrNone is a list that the word none clears.
func (p *parser) listOrNone(name string) []string {
	if p.lower(name) == "none" {
		return nil
	}
	return p.list(name)
}
