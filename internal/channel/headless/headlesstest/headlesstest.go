// Package headlesstest gives the demo and the tests a scripted reviewer that stands in for codex.
package headlesstest

import (
	"bytes"
	_ "embed" // For the script.
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

//go:embed codex.sh
var script []byte

// InstallCodex writes a `codex` program into dir, which the caller puts on
// the PATH of the channel's Environ, before the system's own folders. While
// file, a path in the repository, holds the text flaw, the program reports the
// blocking finding F1 on that line; once it does not, the program passes.
func InstallCodex(dir, file, flaw string) error {
	if file == "" || flaw == "" || strings.Contains(file+flaw, "\n") {
		return errors.New("the scripted reviewer needs a file and a flaw, each on one line")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// A child forked while the script is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "codex.flaw"), []byte(file+"\n"+flaw+"\n"), 0o644),
		os.WriteFile(filepath.Join(dir, "codex"), script, 0o755),
	)
}

// Reviews counts the times that the program in dir has run.
func Reviews(dir string) int {
	calls, _ := os.ReadFile(filepath.Join(dir, "codex.calls")) // There is none before the first run.
	return bytes.Count(calls, []byte("\n"))
}
