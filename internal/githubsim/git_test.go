package githubsim_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sim "reviewloop/internal/githubsim"
)

func TestRealGitClonesAndPushes(t *testing.T) {
	w, err := sim.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	p := w.Open(sim.PullOptions{Branch: "topic", Files: sim.Files{"bin/run": sim.Executable("#!/bin/sh\n"), "bin.txt": "x\n"}})
	dir := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "user.name=dev", "-c", "user.email=dev@example.com"}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
		out, _ := cmd.CombinedOutput()
		return strings.TrimSpace(string(out))
	}
	remote := func(login string) string {
		return strings.Replace(w.URL(), "://", "://x:"+w.Token(login)+"@", 1) + "/" + sim.Repository + ".git"
	}
	equal(t, git("clone", "-q", "-b", "topic", remote("stranger"), "."), "")
	equal(t, git("rev-parse", "HEAD")+git("fsck", "--strict", "--no-progress"), p.Head())

	if err := os.WriteFile(filepath.Join(dir, "bin.txt"), []byte("y\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	git("commit", "-qam", "Change")
	holds(t, git("push", remote("stranger"), "topic"), "403")
	w.Protect("main", sim.Rules{Approvals: 1})
	holds(t, git("push", remote("dev"), "topic:main"), "Protected branch")
	equal(t, git("push", "-q", remote("dev"), "topic"), "")
	equal(t, p.Head(), git("rev-parse", "HEAD"))
	equal(t, len(w.Log("main")), 1)
	content, _ := w.File("topic", "bin.txt")
	equal(t, content, "y\n")
}

func TestOnlyChangesToTheSameLinesConflict(t *testing.T) {
	w := sim.New()
	w.Commit("maya", "main", "Add", sim.Files{"a": "1\n2\n3\n4\n5\n"})
	p := w.Open(sim.PullOptions{Files: sim.Files{"a": "one\n2\n3\n4\n5\n"}})
	w.Commit("maya", "main", "End", sim.Files{"a": "1\n2\n3\n4\nfive\n"})
	equal(t, p.UpdateBranch("dev"), nil)
	content, _ := w.File(p.Head(), "a")
	equal(t, content, "one\n2\n3\n4\nfive\n")
	w.Commit("maya", "main", "Start", sim.Files{"a": "uno\n2\n3\n4\nfive\n"})
	equal(t, p.Info().Mergeable, "CONFLICTING")
}
