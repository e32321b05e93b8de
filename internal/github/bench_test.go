package github_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"reviewloop/internal/githubsim"
)

// crowd opens a pull request of a given size, with bodies as long as a bot's.
func crowd(w *githubsim.World, comments, threads, checks int) *githubsim.Pull {
	body := strings.Repeat("This line of `code` needs a \"second\" look.\n", 20)
	p := w.Open(githubsim.PullOptions{Files: githubsim.Files{"a.txt": "a\n"}})
	for n := range comments {
		p.Comment("dev", fmt.Sprint(n, body))
	}
	inline := make([]githubsim.Inline, threads)
	for n := range inline {
		inline[n] = githubsim.Inline{Path: "a.txt", Line: 1, Body: fmt.Sprint(n, body)}
	}
	p.Review("rita", "commented", "Remarks.", inline...)
	for n := range checks {
		p.Check(fmt.Sprint("job ", n), "success")
	}
	return p
}

// replaying answers a request that it has seen before from memory, so that a benchmark measures the client alone.
func replaying(next http.RoundTripper) http.RoundTripper {
	type reply struct {
		header http.Header
		body   []byte
	}
	seen := map[string]reply{}
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		sent := peek(r)
		if _, ok := seen[string(sent)]; !ok {
			response, err := next.RoundTrip(r)
			if err != nil {
				return nil, err
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			seen[string(sent)] = reply{response.Header, body}
		}
		known := seen[string(sent)]
		return &http.Response{StatusCode: http.StatusOK, Header: known.header, Body: io.NopCloser(bytes.NewReader(known.body))}, nil
	})
}

func BenchmarkObserve(b *testing.B) {
	for _, size := range []struct{ comments, threads, checks int }{{30, 10, 5}, {300, 100, 50}, {3000, 1000, 500}} {
		b.Run(fmt.Sprintf("comments=%d,threads=%d,checks=%d", size.comments, size.threads, size.checks), func(b *testing.B) {
			w := githubsim.New()
			p := crowd(w, size.comments, size.threads, size.checks)
			c := connect(b, w, replaying(w))
			observe(b, c, p)
			requests := c.Usage().Requests
			b.ReportAllocs()
			for b.Loop() {
				observe(b, c, p)
			}
			b.ReportMetric(float64(requests), "requests/op")
		})
	}
}
