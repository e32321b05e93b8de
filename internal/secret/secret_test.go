package secret_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"reviewloop/internal/secret"
)

// The samples are joined here, so that no scanner takes this file for a leak.
func digits(n int) string { return strings.Repeat("A1", n)[:n] }

const begin = "-----BEGIN "

var key = begin + "OPENSSH PRIVATE KEY-----\n" + digits(64) + "\n-----END OPENSSH PRIVATE KEY-----"

func TestEachFormIsFoundAndRedactedWhole(t *testing.T) {
	for kind, samples := range map[string][]string{
		secret.GitHubToken: {
			"ghp_" + digits(36), "gho_" + digits(36), "ghu_" + digits(36), "ghr_" + digits(76), "ghs_" + digits(36),
			"ghs_" + digits(12) + "." + digits(40) + "." + digits(40), "github_pat_" + digits(22) + "_" + digits(59),
		},
		"a private key": {
			key, strings.ReplaceAll(key, "\n", "\r\n"), strings.ReplaceAll(key, "\n", `\n`), strings.ReplaceAll(key, "\n", ""),
			begin + "PGP PRIVATE KEY BLOCK-----\n\n" + digits(64), "AGE-SECRET-KEY-1" + digits(58),
			"PuTTY-User-Key-File-" + "3: ssh-rsa\nPrivate-Lines: 1\n" + digits(64),
		},
		"an Anthropic key":  {"sk-ant-api03-" + digits(90)},
		"an OpenAI key":     {"sk-proj-" + digits(90), "sk-" + digits(20) + "T3BlbkFJ" + digits(20)},
		"an xAI key":        {"xai-" + digits(80)},
		"an AWS access key": {"AKIA" + digits(16)},
		"a Slack token":     {"xoxb-" + "1234567-" + digits(24)},
		"a GitLab token":    {"glpat-" + digits(20)},
		"an npm token":      {"npm_" + digits(36)},
		"a PyPI token":      {"pypi-AgE" + digits(60)},
		"a Stripe key":      {"sk_live_" + digits(24)},
	} {
		for _, sample := range samples {
			text := `value = "` + sample + `";`
			if got, found := (secret.Scanner{}).Find(text); !found || got != kind {
				t.Errorf("Find(%q) = %q, want %q", text, got, kind)
			}
			if got := (secret.Scanner{}).Redact(text); got != `value = "[redacted]";` {
				t.Errorf("Redact(%q) = %q", text, got)
			}
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	s := secret.New("", "x", " \n")
	for _, text := range []string{
		"", "x marks the spot", "tokens begin with ghp_ or github_pat_", "task-proj-" + digits(50), strings.Repeat("0a", 20),
		`if strings.HasPrefix(s, "` + begin + `PRIVATE KEY-----") {`, begin + "PUBLIC KEY-----\n" + digits(64), begin + "CERTIFICATE-----\n" + digits(64),
	} {
		if kind, found := s.Find(text); found || s.Redact(text) != text {
			t.Errorf("%q is taken for %s", text, kind)
		}
	}
}

func TestOurOwnTokenIsKnownPlainAndInBase64(t *testing.T) {
	const token = "an-opaque-token"
	s := secret.New(" " + token + "\n")
	if got := s.Redact(token + token + " and " + token); got != "[redacted][redacted] and [redacted]" {
		t.Errorf("got %q", got)
	}
	for _, prefix := range []string{"", "a", "ab", "x-access-token:"} {
		if !s.HoldsGitHubToken(base64.StdEncoding.EncodeToString([]byte(prefix + token + "rest"))) {
			t.Errorf("not found after %q", prefix)
		}
	}
}

func TestOverlappingSecretsLeaveNoPart(t *testing.T) {
	if got := secret.New("12345678-ghp_A1").Redact("<12345678-ghp_" + digits(36) + ">"); got != "<[redacted]>" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyANewSecretCountsInAnEdit(t *testing.T) {
	var s secret.Scanner
	if kind, found := s.FindNew("# For tests.\n"+key, "other", key); found {
		t.Errorf("the old key is taken for %s", kind)
	}
	if _, found := s.FindNew(key+"\n"+strings.ReplaceAll(key, "A1", "B2"), key); !found {
		t.Error("a second key hides behind the first")
	}
}

func TestVariablesNamedLikeSecretsAreKnown(t *testing.T) {
	plain := secret.New("an-opaque-token")
	s := plain.WithEnviron([]string{"AGENT_API_KEY=the-agents-own-key", "DB_PASSWORD=postgres", "KEY_FILE=/a/long/path/to/a/file", "MONKEY=a-long-enough-value"})
	if kind, _ := s.Find("the-agents-own-key"); kind != "the value of AGENT_API_KEY" || s.HoldsGitHubToken("the-agents-own-key") {
		t.Errorf("it is taken for %q", kind)
	}
	const harmless = " postgres /a/long/path/to/a/file a-long-enough-value"
	if got := s.Redact("an-opaque-token" + harmless); got != secret.Mask+harmless {
		t.Errorf("got %q", got)
	}
	if _, found := plain.Find("the-agents-own-key"); found {
		t.Error("the first Scanner changed")
	}
}
