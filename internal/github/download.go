package github

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	rest "github.com/google/go-github/v62/github"

	"reviewloop/internal/pr"
)

// download has locate ask the API for a signed address, and passes what is there to read. No token goes to that address.
func (c *Client) download(ctx context.Context, call *call, locate func(context.Context) (*url.URL, *rest.Response, error), read func(io.Reader) error) error {
	safe := func(u *url.URL) bool {
		return u != nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == c.api.Scheme)
	}
	address, err := obtain(ctx, c, call, "an address to download from", safe, locate)
	if err != nil {
		return err
	}
	call.status = 0
	if err := c.fetch(ctx, address, read); err != nil {
		return c.redacted(call.explain(err))
	}
	return nil
}

func (c *Client) fetch(ctx context.Context, address *url.URL, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := (&http.Client{Transport: c.network}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return read(response.Body)
	case http.StatusNotFound, http.StatusGone:
		return failure(pr.NotFound, "GitHub no longer has the file")
	}
	return fmt.Errorf("its storage gave status %d", response.StatusCode)
}
