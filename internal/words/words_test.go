package words_test

import (
	"testing"

	"reviewloop/internal/words"
)

func TestASpanIsOneShortLineThatNothingCloses(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\n\x00 b": "`a b`", "a`b": "`a'b`", " \t": "", "12345678": "`12345678`", "123456789": "`12345…`", "ééééé": "`éé…`",
	} {
		if got := words.Span(text, 8); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
