package proc

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"
)

// A capture keeps the end of what is written to a pipe. The pipe is ours and
// not os/exec's, whose Wait would also wait for every child that holds it.
type capture struct {
	reader, writer *os.File
	drained        chan struct{}
	limit          int
	kept           []byte
}

func newCapture(limit int) (*capture, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("open a pipe: %w", err)
	}
	c := &capture{reader: reader, writer: writer, drained: make(chan struct{}), limit: limit}
	go func() {
		defer close(c.drained)
		_, _ = io.Copy(c, reader) // It fails only at the deadline that finish sets.
	}()
	return c, nil
}

// Write keeps one byte more than the limit, which tells finish whether the cut falls between lines.
func (c *capture) Write(p []byte) (int, error) {
	c.kept = append(c.kept, p...)
	if len(c.kept)/2 > c.limit {
		c.kept = append(c.kept[:0], c.kept[len(c.kept)-c.limit-1:]...)
	}
	return len(p), nil
}

// finish reads until the last writer is gone or the deadline has passed.
func (c *capture) finish(deadline time.Time) (kept []byte, truncated bool) {
	c.writer.Close()
	_ = c.reader.SetReadDeadline(deadline) // Pipes take deadlines on every system that we build for.
	<-c.drained
	c.reader.Close()
	if len(c.kept) <= c.limit {
		return c.kept, false
	}
	_, lines, _ := bytes.Cut(c.kept[len(c.kept)-c.limit-1:], []byte("\n"))
	return lines, true
}
