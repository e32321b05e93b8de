package review

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words that stand for a kind of thing. No text can spell them, since "#" is never part of a word.
const (
	wordCode   = "#code"   // A code span, a path or an identifier.
	wordQuote  = "#quote"  // Text in quotation marks.
	wordWho    = "#who"    // A mention.
	wordLink   = "#link"   // An address, or a reference to an issue.
	wordNumber = "#n"      // A number.
	wordCommit = "#commit" // The name of a commit.
	wordOpen   = "#open"   // A box that is not ticked, or a sentence that trails off.
	wordFine   = "#fine"   // Words that sound bad and mean well, such as "no regressions".
)

// sentence is the words of one sentence, in lower case and without contractions, cut into clauses.
type sentence struct {
	clauses clauses
	// kinds holds the forms of each clause or part of one, and known those of all. unknown are the parts of no known form.
	kinds   []forms
	known   forms
	unknown clauses
	// rest keeps the result of unexplained, which few sentences need.
	rest clauses
	// line is the index of its line.
	line int
	// asks is set for a question, and introduces if it ends in a colon.
	asks, introduces bool
}

// splitter cuts text into sentences.
type splitter struct {
	done   []sentence
	next   sentence
	clause []string
}

// maxTokens is how many words and marks are read, and maxReportTokens how many of a bot's report. A longer text can ask for changes but cannot approve.
const maxTokens, maxReportTokens = 2000, 4000

// sentences returns what the author says in their own voice, and whether there was more than could be read.
func sentences(lines []line) (_ []sentence, cut bool) { return sentencesUpTo(maxTokens, lines) }

func sentencesUpTo(limit int, lines []line) (said []sentence, cut bool) {
	said, cut = splitSentences(limit, lines)
	for i := range said {
		said[i].classifyClauses()
	}
	return said, cut
}

// splitSentences only cuts the text into sentences and clauses.
func splitSentences(limit int, lines []line) (_ []sentence, cut bool) {
	var s splitter
	tokens := 0
	for i := range lines {
		l := &lines[i]
		if !l.visible() || l.isQuotation() || (l.alert && strings.HasPrefix(l.lower, "[!") && strings.HasSuffix(l.lower, "]")) {
			continue
		}
		// A line that was wrapped in mid-sentence goes on in lower case.
		if first, _ := utf8.DecodeRuneInString(l.text); !l.wraps || !unicode.IsLower(first) || strings.HasPrefix(l.lower, "nit") {
			s.endSentence()
		}
		if len(s.next.clauses)+len(s.clause) == 0 {
			s.next.line = i
		}
		for text := l.lower; text != ""; tokens++ {
			if tokens == limit {
				s.endSentence()
				return s.done, true
			}
			text = strings.TrimLeft(text[s.take(text, i):], " ")
		}
		s.next.introduces = strings.HasSuffix(l.lower, ":") || l.kind != plainLine
	}
	s.endSentence()
	return s.done, false
}

func (s *splitter) endClause() {
	if len(s.clause) > 0 {
		s.next.clauses, s.clause = append(s.next.clauses, s.clause), nil
	}
}

func (s *splitter) endSentence() {
	if s.endClause(); len(s.next.clauses) > 0 {
		s.done = append(s.done, s.next)
	}
	s.next = sentence{line: s.next.line}
}

func (s *splitter) add(words ...string) { s.clause = append(s.clause, words...) }

// take reads what the text begins with, and returns its length.
func (s *splitter) take(text string, line int) int {
	r, size := utf8.DecodeRuneInString(text)
	if word, n := token(text, len(s.clause) == 0); n > 0 {
		if word != "" {
			s.add(word)
		}
		return n
	}
	switch {
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		return s.word(text)
	case strings.ContainsRune("?？¿", r):
		if s.next.asks = true; len(s.next.clauses)+len(s.clause) == 0 {
			s.add("?")
		}
		fallthrough
	case strings.ContainsRune(".!。！", r):
		s.endSentence()
		s.next.line = line
	case strings.ContainsRune(",;:()[]—–-|、，：（）·", r):
		s.endClause()
	case strings.ContainsRune("*_'\"¡", r) || unicode.Is(unicode.Sk, r) || unicode.IsMark(r):
	case r == '&':
		s.add("and")
	case r != '👍' && r != '🚢' && unicode.Is(unicode.So, r):
		s.endClause()
		s.add(string(r))
		s.endClause()
	default:
		s.add(string(r))
	}
	return size
}

// token reads what is neither a plain word nor a plain mark.
func token(text string, opening bool) (word string, size int) {
	// A mark that is not closed within this many bytes is taken as it stands.
	const reach = 400
	closed := func(mark byte) int { return strings.IndexByte(clip(text[1:], reach), mark) + 2 }
	has := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	switch {
	case has("`") && closed('`') > 1:
		return wordCode, closed('`')
	case has(`"`) && closed('"') > 1:
		return wordQuote, closed('"')
	case has("'") && closed('\'') > 2:
		return wordQuote, closed('\'')
	case has("[ ]"), has("..."), has("…"):
		return wordOpen, 3
	case has("!") && opening && len(text) > 1 && text[1] >= 'a' && text[1] <= 'z':
		return "not", 1
	case has("[x]") && opening:
		return "", 3
	case has(":)"), has(";)"), has(":d") && (len(text) == 2 || text[2] == ' '):
		return "🙂", 2
	case has(":("), has(":/"):
		return "🙁", 2
	case has(":") && closed(':') > 2 && !strings.Contains(text[:closed(':')], " "):
		// The shortcode of an emoji that is not understood.
		return text[:closed(':')], closed(':')
	case has("+1"):
		return "👍", 2
	case has("-1") && opening:
		return "👎", 2
	case has("http://"), has("https://"), has("#") && len(text) > 1 && text[1] >= '0' && text[1] <= '9':
		address, _, _ := strings.Cut(text, " ")
		return wordLink, len(strings.TrimRight(address, ".,;:!?)"))
	case has("@") && wordEnd(text[1:]) > 0:
		if size = 1 + wordEnd(text[1:]); strings.HasSuffix(text[:size], "'s") {
			size -= 2
		}
		return wordWho, size
	}
	return "", 0
}

// wordEnd returns the length of the word at the start. Marks belong to it where a letter or a digit follows them.
func wordEnd(text string) int {
	end, wide := 0, false
	for i, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || (end > 0 && unicode.IsMark(r)):
			// Chinese and Japanese put no space before a Latin word.
			if end > 0 && wide != (r >= 0x3000) {
				return end
			}
			end, wide = i+utf8.RuneLen(r), r >= 0x3000
		case i != end || end == 0 || !strings.ContainsRune("'-_./", r):
			return end
		}
	}
	return end
}

var contractions = map[string][]string{
	"cannot": {"can", "not"}, "can't": {"can", "not"}, "cant": {"can", "not"}, "won't": {"will", "not"}, "wont": {"will", "not"},
	"dont": {"do", "not"}, "doesnt": {"does", "not"}, "didnt": {"did", "not"}, "isnt": {"is", "not"}, "havent": {"have", "not"},
	"let's": {"let", "us"}, "lets": {"let", "us"}, "e.g": {"example"}, "i.e": {"example"}, "n/a": {"none"},
	"w/o": {"without"}, "and/or": {"or"}, "p.s": {"also"}, "pls": {"please"}, "plz": {"please"},
}

var endings = [][2]string{{"n't", "not"}, {"'m", "am"}, {"'re", "are"}, {"'ve", "have"}, {"'ll", "will"}, {"'d", "would"}, {"'s", "is"}}

func (s *splitter) word(text string) int {
	size := wordEnd(text)
	word := text[:size]
	if full, ok := contractions[word]; ok {
		s.add(full...)
		if strings.Contains(word, ".") && strings.HasPrefix(text[size:], ".") {
			size++
		}
		return size
	}
	switch last := len(s.clause) - 1; {
	case word == "request" && last >= 0 && s.clause[last] == "pull":
		s.clause[last] = "pr"
	case strings.Trim(word, "0123456789./-") == "":
		s.add(wordNumber)
	case len(word) >= 7 && strings.Trim(word, "0123456789abcdef") == "" && strings.ContainsAny(word, "0123456789"):
		s.add(wordCommit)
	case strings.HasPrefix(text[size:], "()"):
		s.add(wordCode)
		size += 2
	case strings.ContainsAny(word, "_./"):
		s.add(wordCode)
	default:
		for _, ending := range endings {
			if stem, ok := strings.CutSuffix(word, ending[0]); ok {
				s.add(stem, ending[1])
				return size
			}
		}
		s.add(word)
	}
	return size
}
