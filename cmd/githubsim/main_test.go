package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"
)

func TestDoTalksToARunningServer(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, []string{"serve"}, nil, stdout)
		stdout.Close()
	}()
	url, _ := bufio.NewReader(printed).ReadString('\n')
	getenv := func(string) string { return strings.TrimSpace(url) }

	var out strings.Builder
	for _, line := range []string{"do open", "do comment rita Hello", "do comments"} {
		if err := run(ctx, strings.Fields(line), getenv, &out); err != nil {
			t.Fatal(err)
		}
	}
	if out.String() != "rita: Hello\n" {
		t.Errorf("printed %q", out.String())
	}
	if err := run(ctx, []string{"do", "use", "2"}, getenv, &out); err == nil || err.Error() != "use: there is no pull request 2" {
		t.Errorf("a bad line gave %v", err)
	}
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
