package oacp_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"reviewloop/internal/channel/oacp/oacptest"
	"reviewloop/internal/githubsim"
)

// fixer changes the cart and reports the task's first finding as fixed.
const fixer = `echo '// Fixed.' >> private/cart.go
field() { sed -n "s/.*\"$1\": *\"\([^\"]*\)\".*/\1/p" "$REVIEWLOOP_FIX_DIR/task.json" | head -n 1; }
id=$(field id)
[ -z "$id" ] || finding=$(printf '{"id":"%s","action":"fixed","reply":"Guarded."}' "$id")
printf '{"key":"%s","summary":"Fix it","findings":[%s]}' "$(field key)" "$finding" > "$REVIEWLOOP_FIX_DIR/result.json"`

func TestFindingsGoThroughAFixerToDone(t *testing.T) {
	s := begin(t, inputs{"auto-merge": "true", "fixer": "command", "fix-command": fixer})
	s.tick("WAITING_REVIEW")
	must(s.Feedback(emptyCart))
	s.tick("WAITING_CI")
	s.wantMail("request", "feedback")
	s.pull.Check("test", "success")
	s.tick("WAITING_REVIEW")
	s.wantMail("request addressed request", "")
	s.equal("addressed", must(s.Received())[1].Fields, oacptest.Fields{
		Round: 1, Commit: s.pull.Head(), Addressed: []string{"F-001"}, Touched: []string{emptyCart.File},
	})
	must(s.LGTM())
	s.tick("MERGED")
	s.wantMail("request addressed request Done", "")
}

func TestAFixOfCIPausesTheOpenReviewBeforeItIsPushed(t *testing.T) {
	s := begin(t, inputs{"fixer": "command", "fix-command": fixer})
	s.tick("WAITING_REVIEW")
	first := s.newest()
	s.pull.Check("test", "failure")
	s.tick("WAITING_CI")
	s.pull.Check("test", "success")
	s.tick("WAITING_REVIEW")
	s.wantMail("request Pause request", "")
	s.equal("superseded", s.newest().Fields.Supersedes, first.ID)
}

// failRounds has the reviewer find something new in each round, and the author push a fix.
func (s *story) failRounds(n int) {
	for round := 1; round <= n; round++ {
		s.tick("WAITING_REVIEW")
		s.equal("round", s.newest().Fields.Round, round)
		must(s.Feedback(oacptest.Finding{File: fmt.Sprint("file", round), Evidence: fmt.Sprint("Fault number ", round)}))
		s.push()
	}
}

func TestTwoRoundsAndThreeAtMostUntilAPersonAllowsMore(t *testing.T) {
	for given, rounds := range map[string]int{"": 2, "3": 3, "10": 3} {
		t.Run("max-rounds="+given, func(t *testing.T) {
			s := begin(t, inputs{"max-rounds": given})
			s.failRounds(rounds)
			s.tick("BUDGET_EXHAUSTED")
			s.wantMail("request"+strings.Repeat(" addressed request", rounds-1), "feedback")
			s.equal("max_rounds", s.newest().Fields.MaxRounds, rounds)
			s.pull.Comment("maya", "/reviewloop retry")
			s.tick("WAITING_REVIEW")
			next := s.newest().Fields
			s.equal("round and direction", []any{next.Round, strings.Contains(next.Direction, "maya")}, []any{rounds + 1, true})
		})
	}
}

func TestLostStateDoesNotRefillTheRounds(t *testing.T) {
	s := begin(t, nil)
	s.failRounds(2)
	s.loseState()
	s.tick("BUDGET_EXHAUSTED")
	s.wantMail("request addressed request", "feedback")
}

func TestLostStateDoesNotAskTwice(t *testing.T) {
	s := begin(t, merging)
	s.tick("WAITING_REVIEW")
	s.loseState()
	s.tick("WAITING_REVIEW")
	must(s.LGTM())
	s.tick("MERGED")
	s.wantMail("request Done", "")
}

func TestLostStateKeepsTheLGTMOfTheLastRound(t *testing.T) {
	s := begin(t, merging)
	s.failRounds(1)
	s.tick("WAITING_REVIEW")
	must(s.LGTM())
	s.loseState()
	s.tick("MERGED")
	s.wantMail("request addressed request Done", "")
}

func TestAnEscalationWaitsForAPersonEvenAfterAPush(t *testing.T) {
	s := begin(t, merging)
	s.tick("WAITING_REVIEW")
	must(s.Escalate("reviewer_budget_exceeded"))
	s.tick("AWAITING_DECISION", "reviewer_budget_exceeded")
	s.push()
	s.tick("AWAITING_DECISION", "reviewer_budget_exceeded")
	s.wantMail("request", "feedback")
	s.equal("notices", s.comments("AWAITING_DECISION"), 1)
	s.pull.Comment("maya", "/reviewloop retry")
	s.tick("WAITING_REVIEW")
	s.wantMail("request addressed request", "feedback")
}

func TestAReopenedFindingStopsThePatching(t *testing.T) {
	s := begin(t, inputs{"max-rounds": "3"})
	for range 2 {
		s.tick("WAITING_REVIEW")
		must(s.Feedback(emptyCart))
		s.tick("WAITING_FIX")
		s.push()
	}
	s.tick("WAITING_REVIEW")
	must(s.Feedback(emptyCart))
	s.tick("AWAITING_DECISION", "F-001 reopened")
	s.wantMail("request addressed request addressed request", "feedback")
}

func TestAPushSupersedesAndALateLGTMApprovesNothing(t *testing.T) {
	s := begin(t, merging)
	s.tick("WAITING_REVIEW")
	first := s.newest()
	arrive := s.hide(must(s.LGTM()).Path)
	head := s.push()
	s.tick("WAITING_REVIEW")
	next := s.newest().Fields
	s.equal("replacement", []any{next.Supersedes, next.Round, next.Head}, []any{first.ID, 1, head})
	arrive()
	s.tick("WAITING_REVIEW")
	s.equal("the summary says why", strings.Contains(s.last.Summary, "superseded"), true)
	must(s.LGTM())
	s.tick("MERGED")
	s.wantMail("request request Done", "lgtm")
}

func TestSilenceTimesOutOnceAndALateLGTMCounts(t *testing.T) {
	s := begin(t, merging)
	s.tick("WAITING_REVIEW")
	s.github.Advance(time.Hour)
	s.tick("REVIEW_TIMEOUT")
	s.tick("REVIEW_TIMEOUT")
	s.wantMail("request Timeout", "")
	s.equal("notices", s.comments("REVIEW_TIMEOUT"), 1)
	must(s.LGTM())
	s.tick("MERGED")
}

func TestAnAnswerThatComesDuringTheTickCancelsTheTimeout(t *testing.T) {
	// The first write takes the lease, and the second stores the decision to time out.
	for _, write := range []int{1, 2} {
		t.Run(fmt.Sprint("at write ", write), func(t *testing.T) {
			s := begin(t, merging)
			s.tick("WAITING_REVIEW")
			s.github.Advance(time.Hour)
			s.github.Intercept(func(r githubsim.Request, proceed func() githubsim.Reply) githubsim.Reply {
				if r.Write {
					if write--; write == 0 {
						must(s.LGTM())
					}
				}
				return proceed()
			})
			s.tick("MERGED")
			s.wantMail("request Done", "")
			s.equal("notices", s.comments("REVIEW_TIMEOUT"), 0)
		})
	}
}

func TestAQuestionIsPutToAPersonOnceAndANotificationIsShown(t *testing.T) {
	s := begin(t, nil)
	s.tick("WAITING_REVIEW")
	must(s.Ask("May totals be negative? @claude", "See "+emptyCart.File))
	must(s.Notify("Still reading", emptyCart.Evidence))
	s.tick("WAITING_REVIEW")
	s.tick("WAITING_REVIEW")
	s.equal("comments with the question", s.comments("May totals be negative?"), 1)
	s.equal("the summary has the notification", strings.Contains(s.last.Summary, "Still reading"), true)
}

func TestAHeldAnswerIsExplainedAndNamedInTheTimeout(t *testing.T) {
	s := begin(t, merging)
	s.tick("WAITING_REVIEW")
	edit(must(s.LGTM()), "from: scripted", "from: stranger")
	s.tick("WAITING_REVIEW")
	s.equal("the summary says why", strings.Contains(s.last.Summary, "its sender is stranger"), true)
	s.github.Advance(time.Hour)
	s.tick("REVIEW_TIMEOUT", "its sender is stranger")
	s.wantMail("request Timeout", "lgtm")
}

func TestABrokenWorkspaceNeedsSetUpBeforeAndDuringAReview(t *testing.T) {
	s := begin(t, merging)
	restore := s.hide(s.Path())
	s.tick("NEEDS_SETUP", "oacp-project")
	restore()
	s.tick("WAITING_REVIEW")
	must(s.LGTM())
	config := s.Path("agents", oacptest.Author, "config.yaml")
	check(os.WriteFile(config, []byte("signing: ["), 0o644))
	s.tick("NEEDS_SETUP", "config.yaml")
	check(os.Remove(config))
	s.tick("MERGED")
}

// Each of GitHub's writes in the second round is lost, or carried out with its reply lost, along with the rest of the tick.
func TestATickThatDiesAtAnyWriteSendsEachMessageOnce(t *testing.T) {
	for at := range 10 {
		t.Run(fmt.Sprint(at), func(t *testing.T) {
			s := begin(t, merging)
			s.failRounds(1)
			writes, dead := 0, false
			s.github.Intercept(func(r githubsim.Request, proceed func() githubsim.Reply) githubsim.Reply {
				if r.Write && !dead {
					if dead, writes = writes == at/2, writes+1; dead && at%2 == 1 {
						proceed()
					}
				}
				if dead {
					return githubsim.Failure(401, "Bad credentials")
				}
				return proceed()
			})
			s.run()
			s.github.Intercept(nil)
			s.equal("the tick died", dead, true)
			s.github.Advance(6 * time.Minute)
			s.tick("WAITING_REVIEW")
			s.wantMail("request addressed request", "")
			must(s.LGTM())
			s.tick("MERGED")
		})
	}
}
