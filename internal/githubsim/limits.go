package githubsim

import (
	"fmt"
	"net/http"
	"time"
)

type budgetKey struct{ login, resource string }

// budget is an account's use of one resource in the present hour, which starts with its first use.
type budget struct {
	used  int
	reset time.Time
}

// Spend uses up part of an account's rate limit for the resource core or graphql, as other workflows would.
func (w *World) Spend(login, resource string, amount int) {
	defer w.lock()()
	w.budget(login, oneOf("resource", resource, "core", "graphql")).used += amount
}

func (w *World) budget(login, resource string) *budget {
	key := budgetKey{login, resource}
	if b := w.budgets[key]; b == nil || !w.now.Before(b.reset) {
		w.budgets[key] = &budget{reset: w.now.Add(time.Hour)}
	}
	return w.budgets[key]
}

// metered serves a request if anything is left to pay for it, and adds the rate limit's headers.
func (c *call) metered(resource string, cost int, serve func() Reply) Reply {
	b, limit := c.w.budget(c.login, resource), c.w.settings.RateLimit
	var reply Reply
	if b.used < limit {
		b.used += cost
		reply = serve()
	} else if message := fmt.Sprintf("API rate limit exceeded for user ID %d.", accountID(c.login)); resource == "graphql" {
		reply = jsonReply(http.StatusOK, object{"errors": []object{{"type": "RATE_LIMITED", "message": message}}})
	} else {
		reply = Failure(http.StatusForbidden, message)
	}
	if reply.Header == nil {
		reply.Header = http.Header{}
	}
	for name, value := range (object{"Limit": limit, "Used": b.used, "Remaining": max(0, limit-b.used), "Reset": b.reset.Unix(), "Resource": resource}) {
		reply.Header.Set("X-Ratelimit-"+name, fmt.Sprint(value))
	}
	return reply
}
