package secret_test

import (
	"strings"
	"testing"

	"reviewloop/internal/secret"
)

func FuzzRedact(f *testing.F) {
	f.Add("-----BEGIN PRIVATE "+"KEY-----\n", "\n-----END PRIVATE KEY-----")
	f.Add("ghp_"+strings.Repeat("a", 29), "an-opaque-")
	const ours = "an-opaque-token"
	foreign, scanner := "ghp_"+strings.Repeat("Z", 36), secret.New(ours)
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, token := range []string{ours, foreign} {
			text := before + token + after
			if _, found := scanner.Find(text); !found || strings.Contains(scanner.Redact(text), token) {
				t.Errorf("%q became %q", text, scanner.Redact(text))
			}
		}
	})
}
