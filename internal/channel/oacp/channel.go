// Package oacp asks a peer agent for reviews through an OACP file inbox. We are the author.
package oacp

import (
	"context"
	"errors"

	"reviewloop/internal/review"
)

// Config holds the inputs oacp-dir, oacp-project and oacp-agent, and the agent that reviewer names.
type Config struct {
	Dir, Project, Agent, Reviewer string
	WorkDir                       string
	Getenv                        func(string) string
}

// Channel is the exchange with one reviewer.
type Channel struct{ config Config }

// New checks the names. It reads no file.
func New(config Config) (*Channel, error) { return &Channel{config}, nil }

// Ready gives a *review.SetupError if a request could not reach the reviewer.
func (c *Channel) Ready(context.Context) error { return errors.ErrUnsupported }

// Send delivers a request once.
func (c *Channel) Send(context.Context, review.Request) (review.Receipt, error) {
	return review.Receipt{}, errors.ErrUnsupported
}

// Read gives the reviewer's answers and notes.
func (c *Channel) Read(context.Context, review.Conversation) (review.Mail, error) {
	return review.Mail{}, errors.ErrUnsupported
}

// Tell delivers news once.
func (c *Channel) Tell(context.Context, review.News) error { return errors.ErrUnsupported }
