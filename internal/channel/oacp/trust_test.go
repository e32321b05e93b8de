package oacp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reviewloop/internal/channel/oacp/oacptest"
	"reviewloop/internal/review"
)

func TestEachModeTreatsEachSignature(t *testing.T) {
	good, old, unknown, ann := testKey(peer, "good"), testKey(peer, "old"), testKey(peer, "unknown"), testKey("ann", "1")
	borrowed := ann
	borrowed.Agent = peer
	for name, c := range map[string]struct {
		keys  []key
		after []string
		want  outcome
	}{
		"pinned":          {keys: []key{good}, want: verified},
		"one of several":  {keys: []key{ann, old, unknown, good}, want: verified},
		"unsigned":        {want: unsigned},
		"unknown key":     {keys: []key{unknown}, want: untrusted},
		"revoked key":     {keys: []key{old}, want: revoked},
		"another agent":   {keys: []key{ann}, want: invalid},
		"a borrowed key":  {keys: []key{borrowed}, want: invalid},
		"edited":          {keys: []key{good}, after: []string{"Rename it", "Keep it"}, want: invalid},
		"saved with CRLF": {keys: []key{good}, after: []string{"\n", "\r\n"}, want: invalid},
	} {
		for _, m := range []mode{off, warn, enforce} {
			t.Run(name+" "+string(m), func(t *testing.T) {
				f, lgtm := answered(t, true)
				f.configure(us, "verify_mode: "+string(m))
				f.pin(us, pinned(good, "active"), pinned(old, "revoked"), pinned(ann, "active"))
				if c.keys != nil {
					signFile(lgtm.Path, c.keys...)
				}
				if c.after != nil {
					replace(lgtm.Path, c.after...)
				}
				mail, held := f.read(), m == enforce && c.want != verified
				equal(t, "held", len(mail.Answers) == 0, held)
				if m == off || c.want == verified {
					equal(t, "notes", mail.Notes, []review.Note(nil))
				} else {
					wantNote(t, mail, string(c.want))
				}
				f.tell(f.news(review.TimedOut, "k1", headA))
				copies := must(filepath.Glob(f.Path("agents", us, "dead_letter", "*")))
				if equal(t, "copied", len(copies) == 1, held); held {
					equal(t, "copy", []any{must(os.Stat(copies[0])).Mode(), must(os.ReadFile(copies[0]))}, []any{os.FileMode(0o600), must(os.ReadFile(lgtm.Path))})
				}
			})
		}
	}
}

func TestASignatureGrantsNothing(t *testing.T) {
	f, lgtm := answered(t, true)
	ann := testKey("ann", "1")
	f.configure(us, "verify_mode: enforce")
	f.pin(us, pinned(ann, "active"))
	replace(lgtm.Path, "from: scripted", "from: ann")
	signFile(lgtm.Path, ann)
	equal(t, "answers", conclusions(f.read()), "")
	wantNote(t, f.read(), "its sender is ann")
}

func TestAnUnknownModeIsOffAndSaysSo(t *testing.T) {
	f, _ := answered(t, true)
	f.configure(us, "verify_mode: enforced")
	equal(t, "answers", conclusions(f.read()), "k1:pass")
	wantNote(t, f.read(), "no signature is checked")
}

func TestWeSignWithEveryKeyOrTheNamedOne(t *testing.T) {
	first, second := testKey(us, "1"), testKey(us, "2")
	for settings, want := range map[string][]outcome{
		"sign_messages: true": {verified, verified}, "sign_messages: true, kid: '" + second.Kid + "'": {untrusted, verified}, "": {unsigned, unsigned},
	} {
		f := newFixture(t)
		f.store(first)
		f.store(second)
		f.configure(us, settings)
		f.ask("k1", 1, headA)
		for i, k := range []key{first, second} {
			found, _ := verify(must(os.ReadFile(f.last().Path)), []pin{pinned(k, "active")})
			equal(t, settings, found, want[i])
		}
	}
}

func TestAFaultySetUpIsNamedAndNothingIsWritten(t *testing.T) {
	k := testKey(us, "1")
	for words, spoil := range map[string]func(*fixture){
		"oacp init shop":        func(f *fixture) { check(os.RemoveAll(f.Path())) },
		"set oacp-project":      func(f *fixture) { f.channel.config.Project = "" },
		"set oacp-dir":          func(f *fixture) { f.channel.config.Dir = "" },
		`the name "scripted"`:   func(f *fixture) { check(os.RemoveAll(f.Path("agents", peer))) },
		`the name "reviewloop"`: func(f *fixture) { check(os.RemoveAll(f.Path("agents", us))) },
		"it is a link":          func(f *fixture) { linkOut(f, f.Path("agents", peer, "inbox")) },
		"mend the outbox":       func(f *fixture) { linkOut(f, f.Path("agents", us, "outbox")) },
		"mend the config.yaml":  func(f *fixture) { f.configure(us, "sign_messages: maybe") },
		"oacp key gen":          func(f *fixture) { f.configure(us, "sign_messages: true") },
		"others can reach it":   func(f *fixture) { f.configure(us, "sign_messages: true"); check(os.Chmod(f.store(k), 0o640)) },
		"one Ed25519 key":       func(f *fixture) { f.configure(us, "sign_messages: true"); replace(f.store(k), k.Seed, k.X) },
		"hold every answer":     func(f *fixture) { f.configure(us, "verify_mode: Enforce") },
		"hold every request":    func(f *fixture) { f.configure(peer, "verify_mode: enforce"); f.pin(peer, pinned(k, "active")) },
		"matches its kid": func(f *fixture) {
			f.configure(us, "verify_mode: enforce")
			f.pin(us, pin{peer, "other", k.publicKey, "active"})
		},
	} {
		t.Run(words, func(t *testing.T) {
			f := newFixture(t)
			spoil(f)
			before := f.files()
			wantSetup(t, f.channel.Ready(t.Context()), words)
			_, err := f.channel.Send(t.Context(), f.request("k1", 1, headA))
			wantSetup(t, err, words)
			equal(t, "files", f.files(), before)
			equal(t, "names a path", strings.Contains(err.Error(), f.Dir), false)
		})
	}
}

func TestADamagedOutboxStopsASecondSend(t *testing.T) {
	f := newFixture(t)
	f.ask("k1", 1, headA)
	check(os.Truncate(must(f.Messages(us, "outbox"))[0].Path, 20))
	_, err := f.channel.Send(t.Context(), f.request("k1", 1, headA))
	wantSetup(t, err, "restore or remove")
	equal(t, "delivered", f.kinds(peer, "inbox"), "request")
}

func TestNewNamesTheBadInput(t *testing.T) {
	for _, c := range []struct {
		config Config
		input  string
	}{
		{Config{}, "reviewer:"}, {Config{Reviewer: "../bob"}, "reviewer:"}, {Config{Reviewer: "bob", Agent: ".a"}, "oacp-agent:"},
		{Config{Reviewer: "bob", Agent: "Bob"}, "oacp-agent:"}, {Config{Reviewer: "bob", Project: "a/b"}, "oacp-project:"},
		{Config{Reviewer: "bob", Project: ".."}, "oacp-project:"},
	} {
		if _, err := New(c.config); err == nil || !strings.HasPrefix(err.Error(), c.input) {
			t.Errorf("New(%+v) = %v, want an error about %s", c.config, err, c.input)
		}
	}
}

func TestTheWorkspaceIsFoundAsOACPFindsIt(t *testing.T) {
	top := must(filepath.EvalSymlinks(t.TempDir()))
	home, checkout := filepath.Join(top, "home"), filepath.Join(top, "checkout")
	marker := filepath.Join(checkout, ".oacp")
	for _, folder := range []string{".git", "src"} {
		check(os.MkdirAll(filepath.Join(checkout, folder), 0o755))
	}
	check(os.Symlink(must(oacptest.New(home)).Path("workspace.json"), marker))
	find := func(dir, project, variable string) (string, error) {
		env := map[string]string{"HOME": "/home/ann", "OACP_HOME": variable}
		home, project, err := locate(Config{Dir: dir, Project: project, WorkDir: filepath.Join(checkout, "src"), Getenv: func(k string) string { return env[k] }})
		return home + " " + project, err
	}
	equal(t, "input", must(find("../x", "p", "/env")), checkout+"/x p")
	equal(t, "tilde", must(find("~/x", "p", "")), "/home/ann/x p")
	equal(t, "variable", must(find("", "p", "/env")), "/env p")
	equal(t, "link", must(find("", "", "")), home+" shop")
	_, err := find(home, "other", "")
	wantSetup(t, err, "to which this checkout is bound")

	check(os.Remove(marker))
	check(os.Symlink(must(oacptest.New(filepath.Join(checkout, "brought"))).Path("workspace.json"), marker))
	equal(t, "a home that came with the checkout", must(find("", "p", "")), "/home/ann/oacp p")
}
