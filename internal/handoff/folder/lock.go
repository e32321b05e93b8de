package folder

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"reviewloop/internal/handoff/packet"
)

const (
	lockName  = ".auto-run.lock"
	ownerName = lockName + "/owner"
	// ownerGrace is how long a lock's maker has to write its name into it.
	ownerGrace = 2 * time.Second
)

// Lock takes a packet's lock, or one that its owner died holding.
func (f Folder) Lock(id packet.ID) (unlock func() error, err error) {
	lock, owner := Runtime(id, lockName), Runtime(id, ownerName)
	// The format's lock cannot be reclaimed in one step, so two of us take turns at it.
	var turn *os.File
	err = f.change(lock, func(string) error {
		if turn, err = os.Open(f.Path(Runtime(id, ""))); err != nil {
			return err
		}
		return syscall.Flock(int(turn.Fd()), syscall.LOCK_EX)
	})
	defer turn.Close()
	if err != nil {
		return nil, err
	}
	if err = f.mkdir(lock); errors.Is(err, fs.ErrExist) {
		err = f.checkAbandoned(id)
	}
	if err != nil {
		return nil, err
	}
	mine := fmt.Sprintf("%s\n%d\n", rand.Text(), os.Getpid())
	return func() error {
		if now, err := f.Read(owner); err != nil || now != mine {
			return err
		}
		return f.Remove(lock)
	}, f.Write(owner, mine)
}

func (f Folder) checkAbandoned(id packet.ID) error {
	text, _ := f.Read(Runtime(id, ownerName)) // One that cannot be read names nobody.
	_, second, _ := strings.Cut(text, "\n")
	path := f.Path(Runtime(id, lockName))
	if pid, _ := strconv.Atoi(strings.TrimSpace(second)); pid > 0 {
		if err := syscall.Kill(pid, 0); err == nil || errors.Is(err, syscall.EPERM) {
			return fmt.Errorf("packet lock held by pid %d; wait for it, or remove %s if that process is no review", pid, path)
		}
		return nil
	}
	info, err := os.Lstat(path)
	if err != nil || time.Since(info.ModTime()) < ownerGrace {
		return errors.New("packet lock held by a process that is just starting or ending; try again in 2 seconds")
	}
	return nil
}
