package review

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
)

func (f *flattener) htmlBlock(n *ast.HTMLBlock) {
	raw := n.Lines().Value(f.source)
	if n.HasClosure() {
		raw = append(raw, n.ClosureLine.Value(f.source)...)
	}
	f.html(string(raw), n.Lines().At(0).Start)
}

// html reads a piece of raw HTML that begins at a place in the source.
func (f *flattener) html(raw string, start int) {
	lastTagEnd := strings.LastIndexByte(raw, '>')
	for at := 0; at < len(raw); {
		f.reach(start + at)
		rest := raw[at:]
		switch {
		case strings.HasPrefix(rest, "<!--"):
			comment, _, _ := strings.Cut(rest[len("<!--"):], "-->")
			f.add(line{kind: hiddenLine, text: "<!-- " + squeeze(comment) + " -->"})
			at += len(comment) + len("<!---->")
		case at < lastTagEnd && opensTag(rest):
			end := strings.IndexByte(rest, '>')
			f.tag(rest[1:end])
			at += end + 1
		case rest[0] == '\n':
			f.flush()
			at++
		default:
			end := strings.IndexAny(rest[1:], "<\n") + 1
			if end == 0 {
				end = len(rest)
			}
			f.write(html.UnescapeString(strings.ReplaceAll(rest[:end], "**", "")))
			at += end
		}
	}
}

func opensTag(s string) bool {
	name := strings.TrimPrefix(s[1:], "/")
	return s[0] == '<' && name != "" && name[0]|0x20 >= 'a' && name[0]|0x20 <= 'z'
}

// tag applies what stands between the angle brackets of a tag.
func (f *flattener) tag(inner string) {
	name, closing := strings.CutPrefix(inner, "/")
	if end := strings.IndexAny(name, " \t\n/"); end >= 0 {
		name = name[:end]
	}
	nest := func(depth *int) {
		if !closing {
			*depth++
		} else if *depth > 0 {
			*depth--
		}
	}
	switch name = strings.ToLower(name); name {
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
		nest(&f.fixed)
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
		f.spanTag(name, inner, closing)
	}
}

func (f *flattener) spanTag(name, inner string, closing bool) {
	switch name {
	case "code", "tt", "kbd", "samp":
		f.write("`")
	case "b", "strong":
		f.next.bold = f.next.bold || (!closing && len(f.text) == 0)
	case "img":
		if alt := attribute(inner, "alt"); alt != "" {
			f.write("[" + alt + "] ")
		}
	case "a":
		f.links = append(append(f.links, ' '), attribute(inner, "href")...)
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

func attribute(tag, name string) string {
	_, value, _ := strings.Cut(tag, " "+name+"=")
	end := " "
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		end, value = value[:1], value[1:]
	}
	value, _, _ = strings.Cut(value, end)
	return html.UnescapeString(value)
}
