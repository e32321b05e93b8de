package handoff

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"reviewloop/internal/handoff/agent"
	"reviewloop/internal/handoff/evidence"
	"reviewloop/internal/handoff/folder"
	"reviewloop/internal/handoff/ledger"
	"reviewloop/internal/handoff/packet"
)

const (
	stopFile    = "STOP"
	retryAdvice = "nothing was retried, and no round was used. To ask again, use run --continue"
)

// review takes one round from the frozen diff to its stage in the packet.
func (j *job) review(o options) error {
	if first := j.packet.Last().Anchor(); j.ledger.Rounds == 0 && (len(j.packet.Stages()) != 1 || first != packet.ReviewHandoff && first != packet.ReviewIntake) {
		return errors.New("the first review needs a packet with exactly one stage, # Review Handoff or # Review Intake")
	}
	p, err := o.label(j.packet.Packet)
	if err != nil {
		return err
	}
	if err := j.gather(o); err != nil {
		return err
	}
	frozen := *j.state.Frozen
	next, said, err := j.ledger.Ask(ledger.Brief{
		Base: frozen.BaseSHA, DiffPath: j.state.EvidencePath, RecordPath: j.folder.Path(j.packet.File()), Paths: frozen.CoveredPaths, Deep: isDeep(p),
	}, j.conversation(o))
	if fault, ok := errors.AsType[*ledger.MalformedError](err); ok {
		return halted(malformedAnswer, "the reviewer's answer cannot be used, because %s; %s", ledger.Clip(fault.Reason, 500), retryAdvice)
	}
	if err != nil {
		return err
	}
	if _, err := j.thaw(frozen.Digest); err != nil {
		return err
	}
	return j.record(p, next, said)
}

// record appends a review.
func (j *job) record(p packet.Packet, next ledger.Ledger, said ledger.Review) error {
	s, lifecycle := j.state, packet.Blocked
	switch {
	case next.Verdict.Clear():
		lifecycle = packet.Archived
	case next.Verdict == packet.WithConcerns && s.Completion == parkConcerns:
		lifecycle = packet.Awaiting
	}
	s.Evidence, s.RoundsBudget = s.Frozen, j.journal.Budget
	p, err := p.With(
		packet.Field{Key: "base_sha", Value: s.BaseSHA}, packet.Field{Key: "reviewer", Value: s.Reviewer},
		packet.Field{Key: "round", Value: strconv.Itoa(next.Rounds)}, packet.Field{Key: "mode", Value: "auto"},
		packet.Field{Key: "completion", Value: s.Completion},
	).Append(lifecycle, j.now(), reviewStages(next.Rounds, said, lifecycle, s.Reviewer, *s.Frozen)...)
	if err != nil {
		return err
	}
	return j.commit(p, next, s, true)
}

// conversation gives what ledger.Ask talks to. An answer is in the journal
// before anything else happens, and one that is there is not asked for again.
func (j *job) conversation(o options) func(string) (string, error) {
	reviewer := agent.Agent{
		Product: agent.Product(j.state.Reviewer), Dir: j.repo.Root, Environ: j.environ(),
		Watch: j.watch(o.timeout, folder.Runtime(j.packet.ID, stopFile)), Session: j.journal.Session,
	}
	if last := j.session(j.packet.ID); reviewer.Session == "" && j.ledger.Rounds > 0 && last.Product == reviewer.Product {
		reviewer.Session = last.ID
	}
	turn := -1
	return func(prompt string) (string, error) {
		var err error
		if turn++; turn == len(j.journal.Answers) {
			err = j.hear(&reviewer, prompt)
		}
		// The session of a reviewer that failed is the way to learn what became of the request.
		if failure := j.keepSession(reviewer); err != nil || failure != nil {
			return "", errors.Join(err, failure)
		}
		return j.journal.Answers[turn], j.unchanged()
	}
}

func (j *job) hear(reviewer *agent.Agent, prompt string) error {
	j.journal.Waiting, j.state.RoundStartHash = "reviewer", new(j.packet.Hash)
	if err := j.save(); err != nil {
		return err
	}
	answer, err := reviewer.Say(j.ctx, prompt)
	if err != nil {
		h := undelivered(err, retryAdvice)
		h.NotSubmitted = h.NotSubmitted && len(j.journal.Answers) == 0
		return h
	}
	j.journal.Waiting, j.journal.Session, j.journal.Answers = "", reviewer.Session, append(j.journal.Answers, answer)
	return j.save()
}

func undelivered(err error, advice string) *halt {
	if errors.Is(err, agent.ErrStopped) {
		err = fmt.Errorf("%w, which stays until you remove it", err)
	}
	h := halted(deliveryUnknown, "%v; %s", err, advice)
	_, h.NotSubmitted = errors.AsType[*agent.NotStartedError](err)
	return h
}

func (j *job) diffFile() string {
	return folder.Runtime(j.packet.ID, fmt.Sprintf("evidence/round-%d.diff", j.ledger.Rounds+1))
}

// gather makes sure that the round has a frozen diff. A retried round keeps its own, unless it is given other paths.
func (j *job) gather(o options) error {
	round, filter := j.ledger.Rounds+1, j.state.filter()
	digest, frozen := j.state.frozenDigest(round)
	if o.filter != nil && !slices.Equal(o.filter, filter) {
		filter, frozen = o.filter, false
	}
	var kept string
	if frozen = frozen && j.folder.Exists(j.diffFile()); frozen {
		var err error
		kept, err = j.thaw(digest)
		if ours := j.state.Frozen; err != nil || ofRound(ours, round) != nil && ours.Digest == digest {
			j.state.EvidencePath = j.folder.Path(j.diffFile())
			return err
		}
	}
	now, err := j.repo.Capture(j.ctx, j.state.BaseSHA, filter)
	if err != nil {
		return err
	}
	if frozen { // By another tool, which did not note the paths that it covers.
		now.Diff, now.Digest = kept, packet.Hash(kept)
	}
	return j.freeze(now)
}

// ofRound gives an identity only if it is that round's.
func ofRound(id *evidence.Identity, round int) *evidence.Identity {
	if id == nil || id.SourceRound == nil || *id.SourceRound != round {
		return nil
	}
	return id
}

func (j *job) freeze(now evidence.Snapshot) error {
	j.journal.Answers = nil
	if err := j.folder.Write(j.diffFile(), now.Diff); err != nil {
		return err
	}
	j.state.setFrozen(j.ledger.Rounds+1, now.Identity)
	j.state.EvidencePath, j.state.LineCount = j.folder.Path(j.diffFile()), now.ChangedLines()
	return j.save()
}

// thaw reads the round's diff back, and holds it to its digest if one is known.
func (j *job) thaw(digest string) (string, error) {
	diff, err := j.folder.Read(j.diffFile())
	if errors.Is(err, fs.ErrNotExist) || err == nil && digest != "" && packet.Hash(diff) != digest {
		return "", halted(evidenceEdited, "%s was changed after it was frozen, so nothing was written; delete it to freeze the round anew", j.folder.Path(j.diffFile()))
	}
	return diff, err
}
