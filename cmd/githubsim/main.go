// Command githubsim serves a simulated GitHub on loopback, and tells a running one what happens.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"reviewloop/internal/githubsim"
	"reviewloop/internal/githubsim/script"
)

const usage = `Usage:
  githubsim serve [PORT]   Serve acme/widgets on 127.0.0.1, and print the address. The port is a free one unless given.
  githubsim do WORD...     Run one line against the server at $GITHUBSIM_URL, or else at $GITHUB_SERVER_URL.

Lines:
`

// linePath takes a line as a JSON list of words. No request of GitHub's has this path.
const linePath = "/_githubsim/do"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Getenv, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "githubsim:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, getenv func(string) string, stdout io.Writer) error {
	switch {
	case len(args) == 0 || args[0] == "help" || args[0] == "--help" || args[0] == "-h":
		_, err := io.WriteString(stdout, usage+script.Help())
		return err
	case args[0] == "serve" && len(args) <= 2:
		return serve(ctx, cmp.Or(strings.Join(args[1:], ""), "0"), stdout)
	case args[0] == "do":
		return do(ctx, cmp.Or(getenv("GITHUBSIM_URL"), getenv("GITHUB_SERVER_URL")), args[1:], stdout)
	}
	return fmt.Errorf("%q is not a command; see githubsim help", strings.Join(args, " "))
}

func serve(ctx context.Context, port string, stdout io.Writer) error {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return err
	}
	world := githubsim.NewAt("http://" + listener.Addr().String())
	server := &http.Server{Handler: withLines(world), ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	fmt.Fprintln(stdout, world.URL())
	if err = server.Serve(listener); errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	return errors.Join(err, world.Close())
}

func withLines(world *githubsim.World) http.Handler {
	story := script.New(world)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != linePath {
			world.ServeHTTP(w, r)
			return
		}
		var words []string
		var out string
		err := json.NewDecoder(r.Body).Decode(&words)
		if err == nil {
			out, err = story.Do(words...)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, out)
	})
}

func do(ctx context.Context, url string, words []string, stdout io.Writer) error {
	if url == "" {
		return errors.New("set GITHUBSIM_URL to the address that githubsim serve printed")
	} else if _, err := strconv.Atoi(strings.TrimPrefix(url, "http://127.0.0.1:")); err != nil {
		return fmt.Errorf("%s is not the address of a simulator, which is http://127.0.0.1:PORT", url)
	}
	words, err := script.Inline(words, os.ReadFile)
	if err != nil {
		return err
	}
	body, err := json.Marshal(words)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+linePath, bytes.NewReader(body))
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(reply.Body) // A part of the reason is better than none.
		return errors.New(strings.TrimSpace(string(reason)))
	}
	_, err = io.Copy(stdout, reply.Body)
	return err
}
