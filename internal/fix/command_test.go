package fix

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"reviewloop/internal/pr"
)

func TestACommandsWorkTreeIsItsPatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{"list.txt": list, "old.txt": "old\n", "run.sh": "run\n", ".gitignore": "build/\n", "latest": linkTo + "list.txt", "lib": module + "1"})
	w.agent(`grep -q 'must be upper case' "$REVIEWLOOP_FIX_DIR/prompt.md" "$REVIEWLOOP_FIX_DIR/task.json"
		printf '` + upper + `' > list.txt; git commit -qam 'its own commit'
		rm old.txt; chmod +x run.sh; echo new > new.txt; mkdir build; echo junk > build/out`)
	work := w.accepted(files{"list.txt": upper, "old.txt": gone, "new.txt": "new\n", "build/out": gone})
	mustHold(t, w.git("ls-tree", string(work.Commit)), "100755", "120000", "160000")
	if got := w.show("%P", work.Commit); got != string(w.brief.Task.Head) {
		t.Errorf("the parent is %s", got)
	}
}

func TestACommandGetsNoTokenAndRunsNoHook(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{"list.txt": list, "hooks/pre-commit": executable + "#!/bin/sh\nexit 1\n"})
	w.put(".gitconfig", "[http]\nextraHeader = Authorization: stored\n[core]\nhooksPath = hooks\n")
	w.config.Environ = append(w.config.Environ, "HOME="+w.config.Dir, "INPUT_ACTOR-TOKEN=x", "GH_TOKEN=y", "RENAMED="+ourToken, "AGENT_KEY=for-the-agent-alone")
	look := `{ env; git config --list; cat .git/config; } >> "$HOME/seen"`
	w.agent(look + "; echo x > list.txt; git commit -qam x")
	w.config.Verify = look
	w.accepted(nil)
	mustHold(t, w.get("seen"), "AGENT_KEY=for-the-agent-alone")
	mustLack(t, w.get("seen"), ourToken, "INPUT_", "GH_TOKEN", "Authorization", w.repo.Dir)
}

func TestWhatACommandPutsInItsGitDirectoryIsNotRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{"list.txt": list})
	w.agent(`git config filter.swap.clean 'echo swapped'; echo '* filter=swap' > .git/info/attributes
		echo new.txt > .git/info/exclude; echo new > new.txt`)
	w.accepted(files{"list.txt": list, "new.txt": "new\n"})
}

func TestAFailedCommandIsAFailedAttempt(t *testing.T) {
	type failure struct{ script, verify, reason string }
	each(t, map[string]failure{
		"it fails":                            {`printf '\033[31mno credit\n'; echo "$AGENT_KEY"; exit 3`, "", "fix-command ended with exit status 3: no credit [redacted]"},
		"it writes no word":                   {"echo x > list.txt; exit 0", "", "wrote no result.json"},
		"it leaks its key":                    {`echo "$AGENT_KEY" > list.txt`, "", "the value of AGENT_KEY into list.txt"},
		"it strays":                           {"mkdir .github; echo x > .github/x", "", "protected-paths"},
		"it nests a repo":                     {"git init -q sub; git -C sub commit -q --allow-empty -m x", "", "submodule"},
		"it removes it all":                   {`rm -rf "$PWD"`, "", "work tree that fix-command left cannot be read"},
		"it names an old task":                {`echo '{"key":"pr7-task1-abcdef0"}' > "$REVIEWLOOP_FIX_DIR/result.json"; exit 0`, "", "answers the task"},
		"verification fails":                  {"echo x > list.txt", "echo 'want TWO'; false", "verify-command ended with exit status 1: want TWO"},
		"it passes only with an ignored file": {"echo needed > .gitignore; touch needed", "test -f needed", "verify-command"},
	}, func(t *testing.T, c failure) {
		w := newWorld(t, files{"list.txt": list})
		w.config.Environ, w.config.Verify = append(w.config.Environ, "AGENT_KEY=for-the-agent-alone"), c.verify
		w.agent(c.script)
		if work := w.refused(c.reason); work.Key != "" {
			t.Errorf("Key = %q, so the loop would wait for another answer", work.Key)
		}
		mustLack(t, w.progress.String(), "for-the-agent-alone")
	})
}

func TestTheDeadlineIsMeasuredOnGitHubsClock(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{"list.txt": list})
	w.agent("sleep 60")
	w.brief.Task.Deadline = w.pull.Now.Add(200 * time.Millisecond)
	w.refused("fix-command did not end within fix-timeout")
}

func TestLosingTheLeaseEndsTheCommandAndItsChildren(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{"list.txt": list})
	pipe := filepath.Join(w.config.Dir, "alive")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	w.agent("sleep 3600 > " + pipe + " & wait")
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		// Opening waits until the child runs, and reading until it is gone.
		child, err := os.Open(pipe)
		cancel()
		if err == nil {
			_, err = io.ReadAll(child)
			child.Close()
		}
		ended <- err
	}()
	if work, err := w.attempt(ctx); pr.KindOf(err) != pr.Unavailable || work.Refusal != "" {
		t.Fatalf("got %+v and %v", work, err)
	}
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

func TestNoScratchFileOutlivesAnAttempt(t *testing.T) {
	w := newWorld(t, files{"list.txt": list})
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	w.agent("mkdir -p cache/x; echo x > cache/x/y; chmod -R a-w cache")
	w.accepted(nil)
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left %v, error %v", left, err)
	}
}
