// Package script tells a story to a simulated GitHub in lines of words. A line
// makes one thing happen, or prints one list:
//
//	open --title='Add a retry' retry.go='package retry\n'
//	check test success
//	review rita changes-requested 'One problem.' --inline='retry.go:1 Name it better.'
//	advance 5m
//	comments
//
// [Help] lists every line. A line is about the pull request that was opened
// last, or chosen by "use", unless it has the option --pull=N.
//
// In any word, \n, \r, \t and \\ are what they are in Go, and \0 is a NUL. {head} and {short}
// stand for the pull request's head, {previous} for the head before its last
// commit, {url} for its page, and {server} for the server. [Inline] lets a word
// come from a file.
//
// A POST is the newest comment, review or inline comment that holds the given
// text, or a post's id, or "pull" for the description. A REVISION is a branch, a
// full ref name, a commit, or "group" for the merge queue's commit. A FILE is
// PATH=CONTENT, PATH=@deleted, PATH=@executable:CONTENT or PATH=@link:TARGET.
package script

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"reviewloop/internal/githubsim"
)

// Script runs lines against one world. It is safe for concurrent use.
type Script struct {
	world *githubsim.World

	mu      sync.Mutex
	current int
	faults  []*fault
	delayed []func() githubsim.Reply
}

// New starts a script. The lines "fail", "lose" and "meanwhile" take over the world's hook.
func New(w *githubsim.World) *Script { return &Script{world: w} }

// verb is one kind of line.
type verb struct {
	// usage is the name, the words that it takes, and its options. It is also what a line is checked against.
	usage string
	about string
	run   func(*line)
}

func (v verb) name() string { return strings.Fields(v.usage)[0] }

func verbs() []verb {
	return slices.Concat(pullVerbs, talkVerbs, checkVerbs, settingVerbs, faultVerbs(), queryVerbs)
}

// Help lists every kind of line.
func Help() string {
	var text strings.Builder
	for _, v := range verbs() {
		fmt.Fprintf(&text, "%s\n    %s\n", v.usage, v.about)
	}
	return text.String()
}

// Do runs one line, and returns what it prints.
func (s *Script) Do(words ...string) (out string, err error) {
	if len(words) == 0 {
		return "", errors.New("the line is empty")
	}
	all := verbs()
	i := slices.IndexFunc(all, func(v verb) bool { return v.name() == words[0] })
	if i < 0 {
		return "", fmt.Errorf("there is no line %q", words[0])
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case githubsim.Misuse:
			err = fmt.Errorf("%s: %w", words[0], cause)
		default:
			panic(cause)
		}
	}()
	l := s.parse(all[i], words[1:])
	all[i].run(l)
	return l.out.String(), nil
}

// Current is the number of the pull request that lines are about, or zero before the first.
func (s *Script) Current() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

func (s *Script) use(number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = number
}

var fileWord = regexp.MustCompile(`(^|[= ])file:(\S+)$`)

// Inline replaces "file:NAME" at the end of a word by the content of that file.
func Inline(words []string, read func(name string) ([]byte, error)) ([]string, error) {
	words = slices.Clone(words)
	for i, word := range words {
		if at := fileWord.FindStringSubmatchIndex(word); at != nil {
			content, err := read(word[at[4]:])
			if err != nil {
				return nil, err
			}
			words[i] = word[:at[3]] + strings.ReplaceAll(string(content), `\`, `\\`)
		}
	}
	return words, nil
}
