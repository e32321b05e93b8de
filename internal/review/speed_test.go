package review

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

// shapes are bodies made by repeating one piece: ordinary ones, and those on which Markdown parsers are known to be slow.
var shapes = []struct{ name, reviewer, head, piece string }{
	{"prose", "", "", "I read the parser and the tests, and the change to `load` makes sense. Thanks for the fix.\n\n"},
	{"one line", "", "", "looks good and "},
	{"one word", "", "", "a"},
	{"short lines", "coderabbit", "", "a\n"},
	{"paragraphs", "claude", "", "a\n\n"},
	{"nitpicks", "coderabbit", "<details>\n<summary>Nitpick comments (9)</summary>\n\n", "`a.go` `12`: **Rename it.** The name says little of what it holds, and is used far from here.\n\n"},
	{"titles", "sandman", "", "### Nit\n- a\n"},
	{"badges", "codex", "", "![P1 Badge](x) "},
	{"clues", "gemini", "", "i have no feedback review comments has been "},
	{"summary", "gemini", "## Code Review\n\n", "This pull request adds a package to the tree and the tool.\n\n"},
	{"clean verdict", "gemini", "I have no feedback to provide.\n\n", "This pull request adds a package to the tree and the tool.\n\n"},
	{"table", "greptile", "", "| `a/b.go` | **Adds** a [link](x) |\n"},
	{"nested quotes", "", "", "> "},
	{"nested lists", "", "", "- "},
	{"nested folds", "qodo", "", "<details><summary>1. a</summary>"},
	{"brackets", "", "", "["},
	{"open links", "", "", "[a]("},
	{"open links in blocks", "", "", strings.Repeat("[a](", 190) + "\n\n"},
	{"emphasis", "", "", "*a_ "},
	{"emphasis in blocks", "", "", strings.Repeat("*a_ ", 95) + "\n\n"},
	{"backticks", "", "", "`a``"},
	{"open comments", "", "a ", "<!--"},
	{"open tags", "", "<div>", "<a "},
	{"definitions", "", "", "[a]: b\n"},
	{"entities", "", "", "&a"},
	{"quotation marks", "", "", ":'"},
}

// BenchmarkClassify shows the time for a body of GitHub's greatest length, and that a quarter of it takes a quarter of the time.
func BenchmarkClassify(b *testing.B) {
	for _, shape := range shapes {
		for _, size := range []int{16 << 10, 64 << 10} {
			body := shape.head + strings.Repeat(shape.piece, size/len(shape.piece))
			b.Run(fmt.Sprintf("%s/%dKB", shape.name, size>>10), func(b *testing.B) {
				start := cpuTime(b)
				for b.Loop() {
					Classify(preset(shape.reviewer), OnReview, body)
				}
				b.ReportMetric((cpuTime(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
			})
		}
	}
}

// cpuTime holds on a busy machine, where the time on the clock does not.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkShortComment(b *testing.B) {
	for b.Loop() {
		Classify(nil, OnComment, "Checked the parser and the new tests. Looks good, thanks!")
	}
}

func BenchmarkLoadOnePreset(b *testing.B) {
	for b.Loop() {
		all, _ := LoadPresets("")
		p, _ := all.Get("coderabbit")
		Classify(p, OnReview, "**Actionable comments posted: 0**")
	}
}
