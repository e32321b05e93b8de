package setup

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"reviewloop/internal/words"
)

// grade is how a check came out. It is printed as it stands.
type grade string

const (
	title   grade = "" // Not a check, but the heading of those that follow.
	passed  grade = "ok"
	skipped grade = "skip"
	warning grade = "warn"
	fault   grade = "FAULT"
)

type finding struct {
	grade        grade
	text, remedy string
}

// report is what doctor has found so far.
type report struct{ findings []finding }

func (r *report) add(g grade, text, remedy string) {
	r.findings = append(r.findings, finding{g, text, remedy})
}

// fault records something that stalls the loop, or keeps doctor from telling.
func (r *report) fault(text, remedy string) { r.add(fault, text, remedy) }

// warn records something that may be meant.
func (r *report) warn(text, remedy string) { r.add(warning, text, remedy) }

func (r *report) skip(what, why string) { r.add(skipped, what+": not checked.", why) }

func (r *report) heading(text string) { r.add(title, text, "") }

// check records that claim holds, unless examine has something to say.
func (r *report) check(claim string, examine func()) {
	before := len(r.findings)
	if examine(); len(r.findings) == before {
		r.add(passed, claim, "")
	}
}

func (r *report) count(g grade) (n int) {
	for _, f := range r.findings {
		if f.grade == g {
			n++
		}
	}
	return n
}

func (r *report) print(out io.Writer) {
	for _, f := range r.findings {
		if f.grade == title {
			fmt.Fprintln(out, printable(f.text))
			continue
		}
		fmt.Fprintf(out, "  %-5s  %s\n", f.grade, printable(f.text))
		if f.remedy != "" {
			fmt.Fprintf(out, "         %s\n", printable(f.remedy))
		}
	}
	fmt.Fprintf(out, "\n%s, %s, %d not checked.\n", words.Count(r.count(fault), "fault"), words.Count(r.count(warning), "warning"), r.count(skipped))
}

// printable keeps a name from a file, or a word from GitHub, from steering the terminal.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}
