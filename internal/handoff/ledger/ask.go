package ledger

import "errors"

// Ask gets one round's review, with at most one request for a correction. The
// error is a *MalformedError, or else whatever say returned; corrected is set
// once an answer has come, so that a later failure is not taken for a false start.
func (l Ledger) Ask(b Brief, say func(prompt string) (string, error)) (next Ledger, r Review, corrected bool, err error) {
	prompt := l.Prompt(b)
	for {
		answer, err := say(prompt)
		if err != nil {
			return Ledger{}, Review{}, corrected, err
		}
		next, r, err = l.Take(answer)
		fault, bad := errors.AsType[*MalformedError](err)
		if !bad || fault.Final || corrected {
			return next, r, corrected, err
		}
		// The whole prompt goes again, since there may be no session to resume.
		corrected = true
		prompt += "\n\nCORRECTION: your last answer could not be used, because " + clip(fault.Reason) + ". Give the whole answer again, in the form above."
	}
}

// clip bounds a reason, which quotes the reviewer's cells.
func clip(reason string) string {
	runes := []rune(reason)
	return string(runes[:min(len(runes), 500)])
}
