package github

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"reviewloop/internal/pr"
)

// A meter counts requests and follows the rate limits that replies report.
type meter struct {
	mu               sync.Mutex
	requests, writes int
	now              time.Time
	left             map[budget]float64
}

// A budget is one rate limit: each token has one for REST and one for GraphQL.
type budget struct{ token, resource string }

func (m *meter) sent(write bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests++
	if write {
		m.writes++
	}
}

func (m *meter) received(token string, date time.Time, header http.Header) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if date.After(m.now) {
		m.now = date
	}
	limit, _ := strconv.Atoi(header.Get("X-Ratelimit-Limit"))
	remaining, err := strconv.Atoi(header.Get("X-Ratelimit-Remaining"))
	if err != nil || limit <= 0 {
		return
	}
	if m.left == nil {
		m.left = map[budget]float64{}
	}
	m.left[budget{token, header.Get("X-Ratelimit-Resource")}] = max(0, float64(remaining)/float64(limit))
}

func (m *meter) usage() pr.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	usage := pr.Usage{Requests: m.requests, Writes: m.writes, Headroom: 1, Now: m.now}
	for _, share := range m.left {
		usage.Headroom = min(usage.Headroom, share)
	}
	return usage
}
