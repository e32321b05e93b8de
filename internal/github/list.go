package github

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"reviewloop/internal/pr"
)

type summaryNode struct {
	basics
	HeadRepositoryOwner userNode
	UpdatedAt, ClosedAt time.Time
	Commits             struct {
		Nodes []struct{ Commit ownStatusNode }
	} `graphql:"commits(last: 1)"`
	Comments struct {
		TotalCount int
		Nodes      []struct {
			Author                  actorNode
			CreatedAt, LastEditedAt time.Time
		}
	} `graphql:"comments(first: 30)"`
}

func (n summaryNode) whole() bool { return n.basics.whole() && n.Comments.Nodes != nil }

func (n summaryNode) summary(viewer pr.Account) pr.Summary {
	s := pr.Summary{
		ID: n.ID, Number: n.Number, State: n.State, Head: n.HeadRefOid, Branch: n.HeadRefName, Fork: *n.IsCrossRepository,
		HeadOwner: n.HeadRepositoryOwner.Login, Author: n.Author.account(), Draft: *n.IsDraft, Labels: n.labels(),
		UpdatedAt: instant(n.UpdatedAt), ClosedAt: instant(n.ClosedAt), Commented: n.Comments.TotalCount > len(n.Comments.Nodes),
	}
	if last := n.Commits.Nodes; len(last) == 1 && last[0].Commit.Oid == s.Head {
		s.Status = last[0].Commit.state()
	}
	for _, comment := range n.Comments.Nodes {
		if comment.Author.account().Is(viewer) {
			s.Commented = true
			s.CommentedAt = instant(slices.MaxFunc([]time.Time{s.CommentedAt, comment.CreatedAt, comment.LastEditedAt}, time.Time.Compare))
		}
	}
	return s
}

// summaries gives each pull request once, by number. Of two readings of one, the earlier in nodes stays.
func summaries(nodes []summaryNode, viewer pr.Account) []pr.Summary {
	all := convert(nodes, func(n summaryNode) pr.Summary { return n.summary(viewer) })
	slices.SortStableFunc(all, func(a, b pr.Summary) int { return cmp.Compare(a.Number, b.Number) })
	return slices.CompactFunc(all, func(a, b pr.Summary) bool { return a.Number == b.Number })
}

// List gives every open pull request, and the 30 merged ones that were last updated.
func (c *Client) List(ctx context.Context) (*pr.Listing, error) { return c.listing(ctx, nil) }

// WithBranch gives the open pull requests whose branch has this name, in this repository or in a fork.
func (c *Client) WithBranch(ctx context.Context, branch string) ([]pr.Summary, error) {
	if branch == "" {
		return nil, nil
	}
	listing, err := c.listing(ctx, new(githubv4.String(branch)))
	if err != nil {
		return nil, err
	}
	return listing.Pulls, nil
}

type listReply struct {
	Viewer     userNode
	Repository struct {
		// Paging by creation, the default, cannot lose one that is updated meanwhile.
		Open   *page[summaryNode] `graphql:"open: pullRequests(states: [OPEN], headRefName: $branch, first: $size, after: $open)"`
		Merged few[summaryNode]   `graphql:"merged: pullRequests(states: [MERGED], first: 30, orderBy: {field: UPDATED_AT, direction: DESC}) @include(if: $merged)"`
	} `graphql:"repository(owner: $owner, name: $name)"`
}

// listing reads the open pull requests of one branch, or those of all branches with the merged ones.
func (c *Client) listing(ctx context.Context, branch *githubv4.String) (*pr.Listing, error) {
	const fullPage, lightPage = 100, 25
	var (
		open    list[summaryNode]
		merged  []summaryNode
		listing pr.Listing
	)
	size := githubv4.Int(fullPage)
	if branch != nil {
		size = lightPage
	}
	for !open.ended {
		var q listReply
		call, withMerged := c.self.reads(readPulls), branch == nil && open.cursor == nil
		err := c.query(ctx, call, &q, c.inRepository(variables{
			"branch": branch, "size": size, "open": open.cursor, "merged": githubv4.Boolean(withMerged), "context": githubv4.String(pr.StatusContext),
		}))
		switch {
		case err != nil && size == fullPage && call.overloaded(err):
			size = lightPage
		case err != nil:
			return nil, err
		case q.Viewer.Login == "" || call.date.IsZero() || !open.add(q.Repository.Open) || (withMerged && !q.Repository.Merged.whole()):
			return nil, call.malformed("the list of pull requests")
		case listing.Now.IsZero():
			listing.Now, listing.Viewer, merged = call.date, c.self.recognise(q.Viewer), q.Repository.Merged.Nodes
		}
	}
	listing.Pulls = summaries(append(merged, open.nodes...), listing.Viewer)
	return &listing, nil
}

type headNode struct {
	ID         pr.NodeID
	HeadRefOid pr.SHA
}

func (n headNode) whole() bool { return n.ID != "" && n.HeadRefOid != "" }

type (
	headsReply struct {
		Viewer     userNode
		Repository struct {
			Open   *page[headNode] `graphql:"open: pullRequests(states: [OPEN], first: 100, after: $open)"`
			Object struct {
				associated `graphql:"... on Commit"`
			} `graphql:"object(oid: $head)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	associated struct {
		AssociatedPullRequests few[summaryNode] `graphql:"associatedPullRequests(first: 10)"`
	}
)

// WithHead gives the open pull requests whose head is this commit or, if there is none, the merged ones.
//
// A commit does not lead to a fork's pull request, so the heads of all are compared.
// The ones that it does lead to come in the same request, which usually saves a second.
func (c *Client) WithHead(ctx context.Context, head pr.SHA) ([]pr.Summary, error) {
	var (
		open list[headNode]
		q    headsReply
	)
	call := c.self.reads(readPulls)
	for !open.ended {
		q = headsReply{}
		vars := c.inRepository(variables{"open": open.cursor, "head": githubv4.GitObjectID(head), "context": githubv4.String(pr.StatusContext)})
		if err := c.query(ctx, call, &q, vars); err != nil {
			return nil, err
		}
		if q.Viewer.Login == "" || !open.add(q.Repository.Open) {
			return nil, call.malformed("the list of pull requests")
		}
	}
	var found []summaryNode
	var missing []githubv4.ID
	near := q.Repository.Object.AssociatedPullRequests.Nodes
	for _, n := range open.nodes {
		if n.HeadRefOid != head {
			continue
		}
		if i := slices.IndexFunc(near, func(s summaryNode) bool { return s.ID == n.ID && s.whole() }); i >= 0 {
			found = append(found, near[i])
		} else {
			missing = append(missing, string(n.ID))
		}
	}
	more, err := c.summariesByID(ctx, missing)
	if err != nil {
		return nil, err
	}
	if len(found)+len(more) == 0 {
		found = slices.DeleteFunc(near, func(n summaryNode) bool { return !n.whole() || n.HeadRefOid != head || n.State != pr.Merged })
	}
	return summaries(append(found, more...), c.self.recognise(q.Viewer)), nil
}

func (c *Client) summariesByID(ctx context.Context, ids []githubv4.ID) ([]summaryNode, error) {
	type anyNode struct {
		summaryNode `graphql:"... on PullRequest"`
	}
	var all []summaryNode
	for chunk := range slices.Chunk(ids, 100) {
		var q struct {
			Nodes []anyNode `graphql:"nodes(ids: $ids)"`
		}
		call := c.self.reads(readPulls)
		if err := c.query(ctx, call, &q, variables{"ids": chunk, "context": githubv4.String(pr.StatusContext)}); err != nil {
			return nil, err
		}
		if len(q.Nodes) != len(chunk) || !allWhole(q.Nodes) {
			return nil, call.malformed("the pull requests with that head")
		}
		all = append(all, convert(q.Nodes, func(n anyNode) summaryNode { return n.summaryNode })...)
	}
	return all, nil
}
