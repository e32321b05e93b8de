package handoff

import (
	goflag "flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"reviewloop/internal/handoff/packet"
)

var writeSamples = goflag.Bool("write-samples", false, "write the samples of the current format that are missing; one that exists is never rewritten")

// A sample is a packets' folder as some version left it, and what every later version must be able to do with it.
var samples = map[string]struct {
	answers []string
	write   func(*story)
	open    func(*story)
}{
	"blocked": {
		[]string{blocks, again("BLOCKED", "", "F1 partially")},
		func(s *story) { s.complete(s.do("run", "--paths=a.txt", "--rounds=4")); s.do("run", "--continue") },
		func(s *story) {
			s.want(s.complete(s.want(s.do("packet", "check"), "problems=[]", "open=[F1]")), "exit=0")
			s.want(s.do("run", "--continue"), "status=archived", "round=3", "evidence.pathFilter=[a.txt]")
			s.holds(s.args(1), "resume\n"+sessionID)
		},
	},
	"killed": {
		[]string{blocks},
		func(s *story) {
			s.die(13, []string{"run"})
			must(0, os.RemoveAll(s.runtime(s.do("packet", "check"), ".auto-run.lock")))
		},
		func(s *story) {
			s.want(s.do("run", "--continue"), "status=blocked", "findings.0.title=Wrong case")
			s.wantCalls(0)
		},
	},
	"closed": {
		[]string{concerns},
		func(s *story) {
			s.do("close", "--reason=accept-concerns", "--packet", s.do("run", "--completion=review").text("packetId"))
		},
		func(s *story) {
			s.want(s.do("packet", "check", "--packet", s.do("sessions").text("sessions.0.packetId")), "problems=[]", "lastAnchor=decision_closure")
		},
	},
	"classic": {
		nil,
		func(s *story) {
			s.do("packet", "append", "--packet", s.do("packet", "start").text("packetId"), "--body", classicReview("- [P1] Wrong case", "BLOCKED")+classicHandoff)
		},
		func(s *story) {
			r := s.want(s.do("packet", "start", "--reason=manual_continuation"), "status=continued")
			s.want(s.do("packet", "append", "--packet", r.text("packetId"), "--body", classicFix), "next.stage=Re-review")
		},
	},
}

func TestFormat1SamplesOpen(t *testing.T) {
	t.Parallel()
	for name, sample := range samples {
		t.Run(name, func(t *testing.T) {
			s := tell(t, again("PASS", "", "F1 resolved"))
			for _, file := range must(txtar.ParseFile("testdata/format-1/" + name + ".txtar")).Files {
				put(s.path(file.Name), string(file.Data))
			}
			sample.open(s)
		})
	}
}

func TestEverySampleOfTheCurrentFormatExists(t *testing.T) {
	for name, sample := range samples {
		path := fmt.Sprintf("testdata/format-%d/%s.txtar", stateFormat, name)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			if !*writeSamples {
				t.Fatalf("%s is missing; run this test with -write-samples", path)
			}
			s := tell(t, sample.answers...)
			sample.write(s)
			files, archive := s.files(), new(txtar.Archive)
			for _, name := range slices.Sorted(maps.Keys(files)) {
				archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(strings.ReplaceAll(files[name], s.repo, "/repo"))})
			}
			put(path, string(txtar.Format(archive)))
		})
	}
}

// The shape in which the protocol's first tool leaves a packet: the older folder, Chinese headers, `paths`, and no identity.
const olderPacket = `---
packet_id: main/2025-07-01_10-00-auto-loop
branch: "main"
owner: someone
last_anchor: fix_handoff
lifecycle_state: blocked
loop: on
---

# Review Handoff

# Review Findings

## Findings

%s

## Verdict

BLOCKED

# Fix Handoff
`

func TestAnOlderToolsFilesGoOnAndKeepTheirKeys(t *testing.T) {
	t.Parallel()
	for name, findings := range map[string]string{
		"from the packet":  "| ID | 严重度 | 标题 | 证据 | Target files | Required fix | Acceptance check |\n|---|---|---|---|---|---|---|\n| 甲1 | [阻塞] | 大写 | a.txt:2 | a.txt | 改 | 查 |",
		"from the catalog": "- 甲1, in prose",
	} {
		t.Run(name, func(t *testing.T) {
			s := tell(t, again("PASS", "", "甲1 resolved"))
			text := fmt.Sprintf(olderPacket, findings)
			put(s.path("active/main/2025-07-01_10-00-auto-loop.md"), text)
			put(s.path("runtime/main/2025-07-01_10-00-auto-loop/"+stateFile), fmt.Sprintf(`{"packetHash": %q, "baseSha": %q, "reviewer": "claude", "round": 1,
				"lastVerdict": "BLOCKED", "findingIds": ["甲1"], "openBlocking": ["甲1"], "findingCatalog": {"甲1": {"blocking": true}},
				"paths": ["a.txt"], "pendingStage": null, "theirs": [1]}`, packet.Hash(text), shell(s.repo, "git rev-parse HEAD")))
			s.want(s.complete(s.do("packet", "check")), "exit=0")
			r := s.want(s.do("run", "--continue"), "status=archived", "round=2", "evidence.pathFilter=[a.txt]")
			s.holds(get(r.text("packetPath")), "branch: main\nowner: someone\n")
			s.want(decode(get(s.runtime(r, stateFile))), "theirs=[1]", "paths=[a.txt]", "evidenceRound2=true", "reviewer=claude")
		})
	}
}
