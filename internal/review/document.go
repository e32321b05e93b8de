package review

import (
	"bytes"
	"html"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

// document is a body as its reader sees it, line by line.
type document struct {
	source []byte
	lines  []line
	// suggestions holds the lines of each suggestion block outside quotes.
	suggestions [][]string
	// unclosed is set if a suggestion block has no closing fence.
	unclosed bool
	// cut is set if the body was too large to be read to its end.
	cut bool
}

type lineKind int

const (
	plainLine   lineKind = iota
	headingLine          // Its level is that of the heading.
	summaryLine          // The title of a folded block.
	hiddenLine           // An HTML comment, with its delimiters.
	codeLine             // A whole block of code, which no pattern sees.
)

// line is one line of text without its markup. Code spans keep their backticks, an image is its
// description in brackets, and what is struck through is left out.
type line struct {
	kind  lineKind
	level int
	text  string
	// lower is text as patterns see it, and links are the addresses that it points to.
	lower, links string
	// from is where its line of the source begins.
	from int
	// folds and lists count the folded blocks and the lists around it.
	folds, lists int
	// item is set if it opens a list item, and wraps if it goes on with the paragraph of the line before.
	item, wraps bool
	// suggests is set for a block of code that is a suggestion.
	suggests bool
	// bold is set if it opens with strong emphasis.
	bold bool
	// alert is set in one of GitHub's alerts, which are written as quotes.
	alert                      bool
	quoted, struck, tooComplex bool
}

func (l *line) visible() bool { return l.kind != hiddenLine && l.kind != codeLine }

// isQuotation reports whether the line is in a quote other than one of GitHub's alerts, and so holds someone else's words.
func (l *line) isQuotation() bool { return l.quoted && !l.alert }

// flattener turns a tree into a document. HTML tags open and close across the tree's nodes, so their depths are counted here.
type flattener struct {
	*tree
	doc         document
	next        line
	text, links []byte
	// at is the place in the source that has been reached, and lineStart the start of its line.
	at, lineStart int

	inAlert                                    bool
	quotes, lists, tooComplexBlocks            int
	folds, quoteTags, strikeTags, verbatimTags int
}

func readDocument(body string) *document {
	f := &flattener{tree: parse(body)}
	f.doc.source, f.doc.cut = f.source, f.cut
	f.doc.lines = make([]line, 0, bytes.Count(f.source, []byte("\n"))/2+1)
	_ = ast.Walk(f.root, f.visit) // The visitor never fails.
	f.flush()
	return &f.doc
}

func (f *flattener) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	step := -1
	if entering {
		step = 1
	}
	if node.Type() == ast.TypeInline {
		return f.span(node, entering), nil
	}
	f.flush()
	if f.tooComplex[node] {
		f.tooComplexBlocks += step
	}
	switch n := node.(type) {
	case *ast.Blockquote:
		f.quotes += step
		f.inAlert = f.inAlert && f.quotes > 0
	case *ast.List:
		f.lists += step
	case *ast.ListItem:
		f.next.item = entering
	case *ast.Heading:
		if f.next.kind = plainLine; entering {
			f.next.kind, f.next.level = headingLine, n.Level
		}
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		if entering {
			f.code(n)
		}
	case *ast.HTMLBlock:
		if entering && n.Lines().Len() > 0 {
			f.htmlBlock(n)
		}
	}
	return ast.WalkContinue, nil
}

func (f *flattener) span(node ast.Node, entering bool) ast.WalkStatus {
	if !entering {
		return ast.WalkContinue
	}
	switch n := node.(type) {
	case *ast.Text:
		f.advanceTo(n.Segment.Start)
		f.write(html.UnescapeString(string(util.UnescapePunctuations(n.Segment.Value(f.source)))))
		if n.SoftLineBreak() || n.HardLineBreak() {
			f.next.wraps = f.flush()
		}
	case *ast.CodeSpan:
		f.write("`" + strings.ReplaceAll(f.textOf(n), "`", "'") + "`")
		return ast.WalkSkipChildren
	case *ast.Image:
		f.write("[" + f.textOf(n) + "] ")
		return ast.WalkSkipChildren
	case *extast.Strikethrough:
		f.textOf(n)
		f.next.struck = true
		return ast.WalkSkipChildren
	case *ast.Emphasis:
		f.next.bold = f.next.bold || (n.Level == 2 && len(f.text) == 0)
	case *ast.Link:
		f.links = append(append(f.links, ' '), n.Destination...)
	case *ast.AutoLink:
		f.write(string(n.URL(f.source)))
	case *ast.RawHTML:
		f.html(string(n.Segments.Value(f.source)), n.Segments.At(0).Start)
	}
	return ast.WalkContinue
}

// textOf passes over a span and returns the text in it.
func (f *flattener) textOf(node ast.Node) string {
	var all []byte
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if t, ok := child.(*ast.Text); ok {
			f.advanceTo(t.Segment.Start)
			all = append(all, t.Segment.Value(f.source)...)
		}
	}
	return string(all)
}

func (f *flattener) code(node ast.Node) {
	lines := node.Lines()
	fence, fenced := node.(*ast.FencedCodeBlock)
	end := f.at
	if fenced && fence.Info != nil {
		f.advanceTo(fence.Info.Segment.Start)
		end = fence.Info.Segment.Stop + 1
	} else if lines.Len() > 0 {
		f.advanceTo(lines.At(0).Start)
	}
	suggests := fenced && f.quotes+f.quoteTags == 0 && string(fence.Language(f.source)) == "suggestion"
	if f.add(line{kind: codeLine, text: string(lines.Value(f.source)), suggests: suggests}); !suggests {
		return
	}
	suggestion := make([]string, lines.Len())
	for i := range suggestion {
		segment := lines.At(i)
		suggestion[i], end = strings.TrimSuffix(string(segment.Value(f.source)), "\n"), segment.Stop
	}
	rest := bytes.TrimLeft(f.source[min(end, len(f.source)):], " \t")
	f.doc.unclosed = f.doc.unclosed || !bytes.HasPrefix(rest, []byte("```")) && !bytes.HasPrefix(rest, []byte("~~~"))
	f.doc.suggestions = append(f.doc.suggestions, suggestion)
}

// advanceTo moves the position in the source forward, and tracks the start of its line.
func (f *flattener) advanceTo(at int) {
	if at = min(at, len(f.source)); at <= f.at {
		return
	}
	if i := bytes.LastIndexByte(f.source[f.at:at], '\n'); i >= 0 {
		f.lineStart = f.at + i + 1
	}
	f.at = at
}

func (f *flattener) write(s string) {
	switch {
	case f.strikeTags > 0:
		f.next.struck = true
	case len(f.text) > 0 || strings.TrimSpace(s) != "":
		f.text = append(f.text, s...)
	}
}

// flush ends the line being written, and reports whether there was one.
func (f *flattener) flush() bool {
	if len(f.text) == 0 && !f.next.struck {
		f.next.wraps = false
		return false
	}
	f.next.text, f.next.links = squeeze(string(f.text)), strings.ToLower(string(f.links))
	if f.verbatimTags > 0 {
		f.next = line{kind: codeLine, text: f.next.text}
	}
	f.add(f.next)
	f.next, f.text, f.links = line{}, f.text[:0], f.links[:0]
	return true
}

func (f *flattener) add(l line) {
	if len(f.doc.lines) == maxLines || f.folds > maxNesting {
		f.doc.cut = true
		return
	}
	l.lower, l.from = shortcodes.Replace(fold(l.text)), f.lineStart
	l.folds, l.lists = f.folds, f.lists
	l.quoted = f.quotes+f.quoteTags > 0 || (l.kind == hiddenLine && f.strikeTags > 0)
	l.tooComplex = f.tooComplexBlocks > 0 || (len(l.lower) > maxLine && l.visible())
	f.inAlert = f.inAlert || (f.quotes == 1 && strings.HasPrefix(l.lower, "[!"))
	l.alert = f.inAlert && f.quotes == 1
	f.doc.lines = append(f.doc.lines, l)
}

// squeeze turns each run of blanks into one space, and drops the characters that take no room.
func squeeze(s string) string {
	if isASCII(s) && !strings.ContainsAny(s, "\t\n\v\f\r") && !strings.Contains(s, "  ") {
		return strings.Trim(s, " ")
	}
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if r == '\ufe0f' || (r >= '\u00ad' && unicode.Is(unicode.Cf, r)) {
			return -1
		}
		return r
	}, s)), " ")
}

// shortcodes spells the emoji that bear on a verdict, as GitHub shows them.
var shortcodes = strings.NewReplacer(
	":+1:", "👍", ":thumbsup:", "👍", ":-1:", "👎", ":thumbsdown:", "👎", ":shipit:", "🚢", ":ship:", "🚢", ":white_check_mark:", "✅",
	":heavy_check_mark:", "✅", ":rocket:", "🚀", ":tada:", "🎉", ":100:", "💯", ":ok_hand:", "👌", ":clap:", "👏", ":pray:", "🙏",
	":heart:", "❤", ":smile:", "😄", ":slightly_smiling_face:", "🙂", ":sparkles:", "✨", ":raised_hands:", "🙌", ":fire:", "🔥", ":eyes:", "👀",
	":warning:", "⚠", ":x:", "❌", ":red_circle:", "🔴", ":rotating_light:", "🚨", ":no_entry:", "⛔", ":stop_sign:", "🛑", ":bulb:", "💡",
)

// fold returns text in lower case and with plain quotation marks.
func fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return strings.Map(func(r rune) rune {
		switch r {
		case '’', '‘', 'ʼ':
			return '\''
		case '“', '”', '„', '«', '»', '「', '」':
			return '"'
		}
		return unicode.ToLower(r)
	}, s)
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] > unicode.MaxASCII {
			return false
		}
	}
	return true
}

// withoutCode empties the code spans of a line.
func withoutCode(s string) string {
	if !strings.Contains(s, "`") {
		return s
	}
	parts := strings.Split(s, "`")
	for i := 1; i < len(parts)-1; i += 2 {
		parts[i] = ""
	}
	return strings.Join(parts, "`")
}

// Prose returns the lines of a body that are its author's own: those outside quotes, blocks of code and HTML
// comments. They come without markup, except that a code span keeps its backticks.
func Prose(body string) []string {
	var prose []string
	for _, l := range readDocument(body).lines {
		if l.visible() && !l.quoted && !l.tooComplex && l.text != "" {
			prose = append(prose, l.text)
		}
	}
	return prose
}

// Suggestion returns the lines of a body's suggestion block, if it has exactly one and closes it. No lines mean a deletion.
func Suggestion(body string) (lines []string, ok bool) {
	if !strings.Contains(body, "suggestion") {
		return nil, false
	}
	d := readDocument(body)
	if len(d.suggestions) != 1 || d.unclosed || d.cut {
		return nil, false
	}
	return d.suggestions[0], true
}

func anyLine(lines []line, test func(*line) bool) bool {
	for i := range lines {
		if test(&lines[i]) {
			return true
		}
	}
	return false
}

// after returns the place in the source where the line that follows this one begins.
func (d *document) after(l *line) int {
	i, _ := slices.BinarySearchFunc(d.lines, l.from+1, func(other line, from int) int { return other.from - from })
	if i == len(d.lines) {
		return len(d.source)
	}
	return d.lines[i].from
}
