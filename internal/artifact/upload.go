package artifact

import (
	"context"
	"fmt"
	"slices"

	"reviewloop/internal/pr"
)

// Upload adds a copy to the running workflow. Once it returns nil, any later tick finds the copy.
//
// Call Newest first, as it learns the default branch.
// It is Forbidden where the runner offers no upload or where this run's artifacts would
// not be trusted: the reason then says what to do. A number that this run has used is Stale.
func (a *Archive) Upload(ctx context.Context, number, sequence int, data []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(data) > MaxData {
		return failure(pr.TooLarge, "its state is larger than %d MiB", MaxData>>20)
	}
	service, err := a.resultsService()
	if err != nil {
		return err
	}
	if event := a.getenv("GITHUB_EVENT_NAME"); event != "" && !Trusted(event, a.getenv("GITHUB_REF"), a.defaultBranch) {
		return failure(pr.Forbidden, "this %s run does not use the default branch's workflow, so `state: artifact` cannot be written from it", event)
	}
	if err := service.upload(ctx, copyName(number, sequence), data); err != nil {
		return err
	}
	if !a.signposted[number] {
		note := fmt.Appendf(nil, "This run holds reviewloop's state for pull request %d.\n", number)
		// An earlier step or job of this run may have put the signpost up already.
		if err := service.upload(ctx, signpostName(number), note); err != nil && pr.KindOf(err) != pr.Stale {
			return err
		}
		a.signposted[number] = true
	}
	if sequence >= a.known[number].Sequence {
		a.known[number] = Stored{Found: true, Sequence: sequence, Data: slices.Clone(data)}
	}
	return nil
}
