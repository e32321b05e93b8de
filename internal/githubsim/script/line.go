package script

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/githubsim"
)

// line is a line as it runs. Its methods reject a bad word as the world does, by a panic that [Script.Do] turns into an error.
type line struct {
	*Script
	words   []string
	options map[string][]string
	out     strings.Builder
}

func reject(format string, a ...any) { panic(githubsim.Misuse(fmt.Sprintf(format, a...))) }

func must(err error) {
	if err != nil {
		reject("%v", err)
	}
}

func (s *Script) parse(v verb, words []string) *line {
	l := &line{Script: s, options: map[string][]string{}}
	for i, word := range words {
		if word == "--" {
			l.words = append(l.words, words[i+1:]...)
			break
		}
		option, ok := strings.CutPrefix(word, "--")
		if !ok || strings.HasPrefix(option, "-") {
			l.words = append(l.words, word)
			continue
		}
		name, value, _ := strings.Cut(option, "=")
		if name != "pull" && !strings.Contains(v.usage, "[--"+name+"=") && !strings.Contains(v.usage, "[--"+name+"]") {
			reject("there is no option --%s in: %s", name, v.usage)
		}
		l.options[name] = append(l.options[name], value)
	}
	if least, most := v.arity(); len(l.words) < least || len(l.words) > most && !strings.Contains(v.usage, "...") {
		reject("the form is: %s", v.usage)
	}
	return l
}

func (v verb) arity() (least, most int) {
	for _, word := range strings.Fields(v.usage)[1:] {
		if !strings.HasPrefix(word, "[") {
			least++
		}
		if !strings.HasPrefix(word, "[--") {
			most++
		}
	}
	return least, most
}

func (l *line) expand(word string) string {
	pairs := []string{`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\0`, "\x00", "{server}", l.world.URL()}
	if l.pullNumber() != 0 && strings.Contains(word, "{") {
		p := l.pull()
		log := l.world.Log(p.Head())
		pairs = append(pairs, "{head}", p.Head(), "{short}", p.Head()[:7], "{previous}", log[min(1, len(log)-1)].SHA, "{url}", p.URL())
	}
	return strings.NewReplacer(pairs...).Replace(word)
}

func (l *line) expandAll(words []string) []string {
	var out []string
	for _, word := range words {
		out = append(out, l.expand(word))
	}
	return out
}

// word is "" past the end of the line.
func (l *line) word(i int) string {
	if i >= len(l.words) {
		return ""
	}
	return l.expand(l.words[i])
}

func (l *line) rest(from int) []string { return l.expandAll(l.words[from:]) }

func (l *line) has(option string) bool { return l.options[option] != nil }

// all returns each value of an option, and nil if it is absent.
func (l *line) all(option string) []string { return l.expandAll(l.options[option]) }

func (l *line) option(name string) string {
	if values := l.all(name); values != nil {
		return values[len(values)-1]
	}
	return ""
}

// number reads "" as zero.
func number(word string) int {
	n, err := strconv.Atoi(cmp.Or(word, "0"))
	if err != nil {
		reject("%q is not a number", word)
	}
	return n
}

func duration(word string) time.Duration {
	if days, ok := strings.CutSuffix(word, "d"); ok {
		return time.Duration(number(days)) * 24 * time.Hour
	}
	d, err := time.ParseDuration(word)
	must(err)
	return d
}

func (l *line) pullNumber() int {
	if values := l.options["pull"]; values != nil {
		return number(values[0])
	}
	return l.Current()
}

func (l *line) pull() *githubsim.Pull {
	if l.pullNumber() == 0 {
		reject("no pull request has been opened")
	}
	return l.world.Pull(l.pullNumber())
}

// by is who acts: the option --by, or else the author of the pull request.
func (l *line) by() string {
	if l.has("by") {
		return l.option("by")
	}
	return l.pull().Author()
}

// revision reads "" as the head.
func (l *line) revision(word string) string {
	switch word {
	case "":
		return l.pull().Head()
	case "group":
		return l.pull().Info().Group
	}
	return word
}

func (l *line) files(from int) githubsim.Files {
	files := githubsim.Files{}
	for _, word := range l.rest(from) {
		path, content, ok := strings.Cut(word, "=")
		if !ok {
			reject("%q is not PATH=CONTENT", word)
		}
		if content == "@deleted" {
			content = githubsim.Deleted
		} else if text, ok := strings.CutPrefix(content, "@executable:"); ok {
			content = githubsim.Executable(text)
		} else if target, ok := strings.CutPrefix(content, "@link:"); ok {
			content = githubsim.Symlink(target)
		}
		files[path] = content
	}
	return files
}

// post finds the post that a word names.
func (l *line) post(i int) githubsim.Post {
	p, word := l.pull(), l.word(i)
	if word == "pull" {
		return l.world.Issue(p.Number()).Post
	}
	posts := slices.Concat(p.Comments(), p.Reviews())
	for _, t := range p.Threads() {
		posts = append(posts, t.Comments...)
	}
	posts = slices.DeleteFunc(posts, func(p githubsim.Post) bool {
		return !strings.Contains(p.Body, word) && strconv.FormatInt(p.ID, 10) != word || l.has("of") && p.Author != l.option("of")
	})
	if len(posts) == 0 {
		reject("no post holds %q", word)
	}
	return slices.MaxFunc(posts, func(a, b githubsim.Post) int { return cmp.Compare(a.ID, b.ID) })
}

func (l *line) printf(format string, a ...any) { fmt.Fprintf(&l.out, format+"\n", a...) }
