package review

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/net/html"
)

func (f *flattener) htmlBlock(n *ast.HTMLBlock) {
	raw := n.Lines().Value(f.source)
	if n.HasClosure() {
		raw = append(raw, n.ClosureLine.Value(f.source)...)
	}
	f.html(string(raw), n.Lines().At(0).Start)
}

// html reads a piece of raw HTML that begins at a place in the source.
func (f *flattener) html(raw string, at int) {
	tokens := html.NewTokenizer(strings.NewReader(raw))
	for kind := html.TextToken; kind != html.ErrorToken; {
		kind = tokens.Next()
		source := string(tokens.Raw())
		f.advanceTo(at)
		switch {
		case kind == html.StartTagToken || kind == html.SelfClosingTagToken || kind == html.EndTagToken:
			// GitHub shows what stands in a tag such as <title> like any other text.
			tokens.NextIsNotRawText()
			f.tag(tokens.Token())
		case strings.HasPrefix(source, "<!--"):
			comment := strings.TrimSuffix(source[len("<!--"):], "-->")
			f.add(line{kind: hiddenLine, text: "<!-- " + squeeze(comment) + " -->"})
		default:
			f.htmlText(source, at)
		}
		at += len(source)
	}
}

// htmlText writes the text between tags, line by line.
func (f *flattener) htmlText(source string, at int) {
	for row := range strings.Lines(source) {
		f.advanceTo(at)
		text, ends := strings.CutSuffix(row, "\n")
		f.write(html.UnescapeString(strings.ReplaceAll(text, "**", "")))
		if at += len(row); ends {
			f.flush()
		}
	}
}

// tag applies a tag to the line being written.
func (f *flattener) tag(tag html.Token) {
	name, closing := tag.Data, tag.Type == html.EndTagToken
	nest := func(depth *int) {
		if !closing {
			*depth++
		} else if *depth > 0 {
			*depth--
		}
	}
	switch name {
	case "details":
		f.flush()
		nest(&f.folds)
	case "blockquote", "q":
		f.flush()
		// Bots indent the inside of a folded block with this tag.
		if f.folds == 0 {
			nest(&f.quoteTags)
		}
	case "pre", "script", "style", "textarea":
		f.flush()
		// A body that opens with <pre> is a notice in a box. As a quote, it can tell of an outage but approves nothing.
		if name == "pre" && f.verbatimTags == 0 && (closing || len(f.doc.lines) == 0) {
			nest(&f.quoteTags)
		} else {
			nest(&f.verbatimTags)
		}
	case "s", "del", "strike":
		nest(&f.strikeTags)
	case "summary":
		f.title(summaryLine, 0, closing)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		f.title(headingLine, int(name[1]-'0'), closing)
	case "br", "p", "div", "tr", "td", "th", "table", "hr", "ul", "ol", "li":
		f.flush()
		f.next.item = f.next.item || (name == "li" && !closing)
	default:
		f.spanTag(tag)
	}
}

func (f *flattener) spanTag(tag html.Token) {
	switch tag.Data {
	case "code", "tt", "kbd", "samp":
		f.write("`")
	case "b", "strong":
		f.next.bold = f.next.bold || (tag.Type != html.EndTagToken && len(f.text) == 0)
	case "img":
		if alt := attribute(tag, "alt"); alt != "" {
			f.write("[" + alt + "] ")
		}
	case "a":
		f.links = append(append(f.links, ' '), attribute(tag, "href")...)
	}
}

func (f *flattener) title(kind lineKind, level int, closing bool) {
	if f.next.kind == summaryLine && kind == headingLine {
		return
	}
	f.flush()
	if f.next.kind, f.next.level = kind, level; closing {
		f.next.kind = plainLine
	}
}

func attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
