package github

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/shurcooL/githubv4"

	"reviewloop/internal/pr"
)

// Observe reads a pull request: in one request, unless one of its lists is longer than a page.
//
// Past a limit it returns a TooLarge failure and with it a part of the pull request, good only
// for finding our status comment. If even the first reply is too large, there is no such part.
func (c *Client) Observe(ctx context.Context, number int) (*pr.PullRequest, error) {
	seen := c.observeAlone(ctx, number, pageSize)
	return seen.Pull, seen.Err
}

// lightPage is the size of a page once a full one has been too much for GitHub.
const lightPage = 20

// observeAlone reads one pull request in pages of this size, and again in light ones if that times out.
func (c *Client) observeAlone(ctx context.Context, number, size int) pr.Observation {
	call := c.self.reads(readPulls)
	seen, err := c.observeBatch(ctx, call, []int{number}, size)
	switch {
	case err == nil:
		return seen[0]
	case size != lightPage && call.timedOut(err):
		return c.observeAlone(ctx, number, lightPage)
	}
	return pr.Observation{Number: number, Err: err}
}

// ObserveMany reads pull requests, [BatchSize] to a request, and returns them in the order asked.
// What goes wrong with one is in its Observation. The error is for what goes wrong with all.
func (c *Client) ObserveMany(ctx context.Context, numbers []int) ([]pr.Observation, error) {
	var all []pr.Observation
	for batch := range slices.Chunk(numbers, BatchSize) {
		call := c.self.reads(readPulls)
		seen, err := c.observeBatch(ctx, call, batch, pageSize)
		if err != nil && call.overloaded(err) {
			seen, err = c.observeSingly(ctx, batch)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, seen...)
	}
	return all, nil
}

// observeSingly is for a batch that was too heavy: it reads each alone, in light pages. If the first few fail too, it is an outage after all.
func (c *Client) observeSingly(ctx context.Context, numbers []int) ([]pr.Observation, error) {
	const patience = 3
	var all []pr.Observation
	failed := 0
	for _, number := range numbers {
		seen := c.observeAlone(ctx, number, lightPage)
		if all = append(all, seen); pr.KindOf(seen.Err) == pr.Unavailable {
			failed++
		}
		if failed == len(all) && failed == min(patience, len(numbers)) {
			return nil, seen.Err
		}
	}
	return all, nil
}

const readPulls = "pull-requests: read"

// firstReply answers the document of batchShape.
type firstReply struct {
	Viewer     userNode
	Repository observedRepository `graphql:"repository(owner: $owner, name: $name)"`
	Pulls      map[string]*pullNode
}

// observedRepository is what an observation reads of the repository itself.
type observedRepository struct {
	repositoryNode
	defaultFiles
}

func (r observedRepository) valid() bool { return r.repositoryNode.valid() && r.defaultFiles.valid() }

func alias(index int) string { return "p" + strconv.Itoa(index) }

// aliased selects a field n times. Each alias is also the variable that takes the place of %s in the field.
func aliased[T any](n int, field string) reflect.Type {
	fields := make([]reflect.StructField, n)
	for i := range fields {
		tag := `graphql:"` + alias(i) + ": " + fmt.Sprintf(field, alias(i)) + `"`
		fields[i] = reflect.StructField{Name: "P" + strconv.Itoa(i), Type: reflect.TypeFor[T](), Tag: reflect.StructTag(tag)}
	}
	return reflect.StructOf(fields)
}

// batchShape is firstReply with a field in Pulls for each of n pull requests.
func batchShape(n int) reflect.Type {
	pulls := aliased[pullNode](n, "pullRequest(number: $%s)")
	fields := slices.Collect(reflect.TypeFor[firstReply]().Fields())
	fields[len(fields)-1] = reflect.StructField{Name: "Pulls", Type: pulls, Tag: `graphql:"pulls: repository(owner: $owner, name: $name)"`}
	return reflect.StructOf(fields)
}

func (c *Client) observeBatch(ctx context.Context, call *call, numbers []int, size int) ([]pr.Observation, error) {
	vars := c.askFirst(size)
	for i, number := range numbers {
		vars[alias(i)] = numberVariable(number)
	}
	var reply firstReply
	problems, err := c.queryInPart(ctx, call, batchShape(len(numbers)), &reply, vars)
	if err != nil {
		return nil, err
	}
	byAlias := groupByAlias(problems)
	if err := c.failureOf(call, byAlias[""]); err != nil {
		return nil, err
	}
	if reply.Viewer.Login == "" || !reply.Repository.valid() || call.date.IsZero() {
		return nil, call.malformed("the repository, the token's owner and the time")
	}
	seen := make([]pr.Observation, len(numbers))
	for i, number := range numbers {
		node, err := reply.Pulls[alias(i)], c.failureOf(call, byAlias[alias(i)])
		if err == nil && (node == nil || !node.valid() || node.Number != number) {
			err = call.malformed("the whole pull request")
		}
		seen[i] = pr.Observation{Number: number, Err: err}
		if err == nil {
			seen[i].Pull, seen[i].Err = c.complete(ctx, c.begin(call, reply.Viewer, reply.Repository, node), node, size, len(call.body)/len(numbers))
		}
	}
	return seen, nil
}

// askFirst returns the variables of an observation's first request, with pages of this size.
func (c *Client) askFirst(size int) variables {
	vars := c.inRepository()
	c.newPagedRead(size, 0).ask(vars)
	askDefaultFiles(vars, c.settingsPath)
	return vars
}

// begin returns a pull request as far as the first reply tells it, without its long lists.
func (c *Client) begin(call *call, viewer userNode, repository observedRepository, node *pullNode) *pr.PullRequest {
	p := node.pullRequest()
	p.Now, p.Viewer, p.Repository = call.date, c.self.setViewer(viewer), repository.repository()
	repository.fill(p)
	return p
}

// numberVariable turns a number that GraphQL cannot hold into one that names nothing, not into another's.
func numberVariable(number int) githubv4.Int {
	if number < 0 || number > math.MaxInt32 {
		return 0
	}
	return githubv4.Int(number)
}

// groupByAlias sorts problems by the pull request that they concern. Those of the whole request are under "".
func groupByAlias(problems []graphQLError) map[string][]graphQLError {
	groups := map[string][]graphQLError{}
	for _, p := range problems {
		var key string
		if len(p.Path) > 1 && p.Path[0] == "pulls" {
			key, _ = p.Path[1].(string)
		}
		groups[key] = append(groups[key], p)
	}
	return groups
}

// MergeBox reads whether the branch's rules allow the merge. It asks as the actor, since the answer depends on who would merge.
func (c *Client) MergeBox(ctx context.Context, number int) (pr.MergeState, error) {
	var q struct {
		Repository struct {
			PullRequest struct{ MergeStateStatus pr.MergeState } `graphql:"pullRequest(number: $number)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	call := c.actor.reads(readPulls)
	if err := c.query(ctx, call, &q, c.inRepository(variables{"number": numberVariable(number)})); err != nil {
		return "", err
	}
	if q.Repository.PullRequest.MergeStateStatus == "" {
		return "", call.malformed("the state of the merge")
	}
	return q.Repository.PullRequest.MergeStateStatus, nil
}

type labelAddition struct {
	Actor actorNode
	Label labelNode
}

// Editors reads who last added each label and who last changed the title, as far as the last hundred such edits show.
func (c *Client) Editors(ctx context.Context, number int) (pr.Editors, error) {
	var q struct {
		Repository struct {
			PullRequest struct {
				Number        int
				TimelineItems struct {
					Nodes []struct {
						typed
						labelAddition `graphql:"... on LabeledEvent"`
						// This fills the Actor above.
						Retitled struct{ Actor actorNode } `graphql:"... on RenamedTitleEvent" json:"-"`
					}
				} `graphql:"timelineItems(last: 100, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT])"`
			} `graphql:"pullRequest(number: $number)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	call := c.self.reads(readPulls)
	if err := c.query(ctx, call, &q, c.inRepository(variables{"number": numberVariable(number)})); err != nil {
		return pr.Editors{}, err
	}
	if q.Repository.PullRequest.Number != number {
		return pr.Editors{}, call.malformed("who set the labels and the title")
	}
	by := pr.Editors{OfLabel: map[string]pr.Account{}}
	for _, event := range q.Repository.PullRequest.TimelineItems.Nodes {
		if event.Typename == "LabeledEvent" {
			by.OfLabel[event.Label.Name] = event.Actor.account()
		} else {
			by.OfTitle = event.Actor.account()
		}
	}
	return by, nil
}
