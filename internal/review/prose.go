package review

import "strings"

// readProse reads ordinary language.
func readProse(d *document, lines []line) Reading {
	var said []string
	for _, l := range lines {
		if l.visible() && !l.quoted {
			said = append(said, l.lower)
		}
	}
	text := strings.Trim(strings.Join(said, " "), ".! ")
	switch {
	case text == "" && len(d.suggestions) == 0:
		return Reading{Label: Boilerplate, Why: "it says nothing"}
	case strings.Contains(text, "currently reviewing"):
		return Reading{Label: Boilerplate, Why: "a review is under way", Working: true}
	case text == "lgtm" || text == "lgtm, thanks" || text == "looks good" || text == "ship it":
		return Reading{Label: Approval, Why: "approving words"}
	case strings.HasPrefix(text, "nit:"):
		return d.asFinding(Minor, "marked as a nit")
	case strings.Contains(text, "`") || len(d.suggestions) > 0:
		return d.asFinding(Blocker, "it names code")
	}
	return Reading{Label: Ambiguous, Why: "its wording is not understood"}
}
