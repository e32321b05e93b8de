package oacp

import (
	"fmt"
	"os"
	"testing"

	"reviewloop/internal/git"
)

func (f *fixture) bindTo(remotes ...string) {
	checkout := git.Repo{Dir: f.t.TempDir()}
	must(checkout.Run(f.t.Context(), "init"))
	for i, url := range remotes {
		must(checkout.Run(f.t.Context(), "remote", "add", fmt.Sprint("r", i), url))
	}
	check(os.WriteFile(f.Path("workspace.json"), fmt.Appendf(nil, `{"repo_path": %q}`, checkout.Dir), 0o644))
}

func TestAProjectServesTheRepositoryOfItsCheckout(t *testing.T) {
	for _, remotes := range [][]string{
		nil, {"https://example.com/acme/shop"}, {"git@example.com:Acme/Shop.git"}, {"https://example.com/fork/shop", "ssh://git@example.com:22/acme/shop.git/"},
	} {
		f := newFixture(t)
		f.bindTo(remotes...)
		f.ask("k1", 1, headA)
		f.bindTo("https://example.com/acme/renamed")
		f.ask("k2", 1, headB)
		equal(t, "requests", len(must(f.Received())), 2)
	}
}

func TestNothingIsSentIntoTheProjectOfAnotherRepository(t *testing.T) {
	for _, remote := range []string{"https://example.com/acme/shop-two", "git@example.com:notacme/shop.git"} {
		f := newFixture(t)
		f.bindTo(remote)
		_, err := f.channel.Send(t.Context(), f.request("k1", 1, headA))
		wantSetup(t, err, "no remote of that checkout is acme/shop")
		equal(t, "requests", len(must(f.Received())), 0)
	}
}
