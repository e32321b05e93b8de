package github_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"reviewloop/internal/githubsim"
	"reviewloop/internal/pr"
)

func FuzzReplies(f *testing.F) {
	w := githubsim.New()
	p := w.Open(githubsim.PullOptions{})
	p.Check("test", "success")
	p.Comment("rita", "Why?")
	w.Intercept(func(_ githubsim.Request, proceed func() githubsim.Reply) githubsim.Reply {
		reply := proceed()
		f.Add(uint16(http.StatusOK), reply.Body)
		return reply
	})
	observe(f, connect(f, w, w), p)
	f.Add(uint16(http.StatusOK), []byte(`{"errors":[{"type":"FORBIDDEN","message":"No.","path":["pulls","p0",1,{}]}]}`))
	f.Add(uint16(http.StatusConflict), []byte(`{"message":"No.","status":"pending","details":{"uuid":"a"},"errors":["a",{"code":"b"}]}`))

	header := http.Header{"Date": {w.Now().UTC().Format(http.TimeFormat)}}
	f.Fuzz(func(t *testing.T, status uint16, body []byte) {
		c := connect(t, w, roundTripper(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: int(status), Header: header, Body: io.NopCloser(bytes.NewReader(body))}, nil
		}))
		got, err := c.Observe(t.Context(), p.Number())
		if err == nil && (got.Number != p.Number() || !got.Head.Full() || got.Base == "") {
			t.Errorf("a part passed for the whole: %+v", got)
		}
		_, mergeErr := c.Merge(t.Context(), pr.MergeOrder{Number: p.Number(), Head: pr.SHA(p.Head())})
		for _, err := range []error{err, mergeErr} {
			if err != nil && (pr.KindOf(err) == "" || strings.Contains(err.Error(), "\n")) {
				t.Errorf("got %#v", err)
			}
		}
	})
}
