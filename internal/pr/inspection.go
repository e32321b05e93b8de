package pr

// Inspection is how a repository is set up, as far as the loop depends on it.
type Inspection struct {
	Repository
	Public bool
	// Rules and QueueInUse are those of the default branch.
	Rules      Rules
	QueueInUse bool
}

// Attendance says who took part in the pull requests that changed most recently.
type Attendance struct {
	Pulls    int // How many were read.
	Accounts []Account
}

// WorkflowState says whether GitHub runs a workflow.
type WorkflowState string

// The states with a meaning of their own. In any other, someone or something switched the workflow off.
const (
	WorkflowActive WorkflowState = "active"
	WorkflowIdle   WorkflowState = "disabled_inactivity"
)
