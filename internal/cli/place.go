package cli

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"reviewloop/internal/git"
)

// place is a repository and the addresses of its GitHub.
type place struct {
	api, graphQL, server string
	repository           string
}

// pullRef is a pull request as a person names it. Only a URL has a host and a repository.
type pullRef struct {
	host, repository string
	number           int
}

func (p *parser) pullRequest() (ref pullRef) {
	text := p.text("pull-request")
	if text == "" {
		return ref
	}
	digits := strings.TrimPrefix(text, "#")
	if u, err := url.Parse(text); err == nil && u.Host != "" {
		if parts := strings.Split(strings.Trim(u.Path, "/"), "/"); len(parts) >= 4 && strings.EqualFold(parts[2], "pull") {
			ref.host, ref.repository, digits = u.Host, parts[0]+"/"+parts[1], parts[3]
		}
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || n < 1 {
		p.fail("pull-request", "%q is not a number, #number or a pull request's URL", text)
	}
	ref.number = int(n)
	return ref
}

// locate finds the repository. The addresses come from the environment alone, so that no link can send a token elsewhere.
func (p *program) locate(ctx context.Context, repository string, ref pullRef) (place, error) {
	at := place{api: strings.TrimRight(cmp.Or(p.getenv("GITHUB_API_URL"), "https://api.github.com"), "/")}
	at.graphQL = cmp.Or(p.getenv("GITHUB_GRAPHQL_URL"), strings.TrimSuffix(at.api, "/v3")+"/graphql")
	at.server = strings.TrimRight(cmp.Or(p.getenv("GITHUB_SERVER_URL"), strings.Replace(strings.TrimSuffix(at.api, "/api/v3"), "://api.", "://", 1)), "/")

	own := cmp.Or(p.getenv("GITHUB_REPOSITORY"), p.getenv("GH_REPO"))
	if p.inActions() {
		repository = cmp.Or(repository, own)
	}
	if ref.repository != "" {
		if server, err := url.Parse(at.server); err != nil || !strings.EqualFold(server.Host, strings.TrimPrefix(ref.host, "www.")) {
			return at, badInput("bad input pull-request: it is on %s, not on %s; for another server set GITHUB_API_URL", ref.host, at.server)
		}
		if repository != "" && !strings.EqualFold(repository, ref.repository) {
			return at, badInput("bad input pull-request: it belongs to %s, not to %s", ref.repository, repository)
		}
	}
	if at.repository = cmp.Or(repository, ref.repository, own); at.repository == "" {
		remote, _ := p.checkout().Run(ctx, "remote", "get-url", "origin")
		at.repository = repositoryOf(remote)
	}
	if owner, name, _ := strings.Cut(at.repository, "/"); !isName(owner) || !isName(name) {
		return at, badInput("no repository is known: give --repo OWNER/NAME or a pull request's URL, or run this in a checkout whose origin is on GitHub")
	}
	return at, nil
}

func (p *program) checkout() git.Repo { return git.Repo{Dir: cmp.Or(p.Dir, ".")} }

// repositoryOf reads the last two parts of a remote's address, in the URL or the scp form.
func repositoryOf(remote string) string {
	parts := strings.FieldsFunc(strings.TrimSuffix(strings.TrimRight(remote, "/"), ".git"), func(r rune) bool { return r == '/' || r == ':' })
	if len(parts) < 3 {
		return ""
	}
	return strings.Join(parts[len(parts)-2:], "/")
}

// workflow is the file of the workflow that runs us.
func (p *program) workflow() string {
	const folder = ".github/workflows/"
	path, _, _ := strings.Cut(p.getenv("GITHUB_WORKFLOW_REF"), "@refs/")
	if _, file, ok := strings.Cut(path, "/"+folder); ok {
		file, _, _ = strings.Cut(file, "@")
		return folder + file
	}
	return folder + "reviewloop.yml"
}
