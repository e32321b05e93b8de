package handoff

import (
	"fmt"
	"regexp"

	"reviewloop/internal/handoff/packet"
)

// namedPrompt resolves the source prompt that --prompt-id names, or else the one that a text echoes.
func (w *workspace) namedPrompt(text string) (source packet.Provenance, named bool, err error) {
	id := w.flags.String("prompt-id")
	for _, m := range regexp.MustCompile("(?im)^[> \t]*Review-Prompt-ID:[ \t]*`?([^`\\s]+)").FindAllStringSubmatch(text, -1) {
		if w.flags.IsSet("prompt-id") {
			break
		}
		if id != "" && id != m[1] {
			return source, true, fmt.Errorf("the text names the source prompts %q and %q; choose one with --prompt-id", id, m[1])
		}
		id = m[1]
	}
	if id == "" || packet.Fold(id) == "none" {
		return source, id != "", nil
	}
	source, err = w.folder.Prompt(id)
	return source, true, err
}
