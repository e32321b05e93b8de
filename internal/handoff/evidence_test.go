package handoff

import (
	"path/filepath"
	"testing"
)

func TestTheDigestMatchesTheFormatsVectors(t *testing.T) {
	s := tell(t)
	s.repo = t.TempDir()
	shell(s.repo, `git init -q -b main . && mkdir src
		printf 'one\ntwo\n\n' >src/a.txt; printf 'old\n' >gone.txt; git add -A; git commit -qm base
		printf 'one\nTWO\n\n' >src/a.txt; rm gone.txt; printf 'new  \n' >src/b.txt; printf note >z.txt`)
	s.want(s.do("evidence"), "evidence.baseSha=dc0b1f992bbdb57ad2de3eaa084687174cd0d6fd", "evidence.pathFilter=<nil>",
		"evidence.digest=6a2ade9615139dbde65699b204555931dc60e26c2922257a87745acf32d280bc", "evidence.coveredPaths=[gone.txt src/a.txt src/b.txt z.txt]")
	s.want(s.do("evidence", "--paths=src"), "evidence.digest=e68c205b62d9cbffbc58ab72eb1aba6e01faea5da0d02a5d01a2b9266f836c13")
	shell(s.repo, "ln -s src/a.txt link")
	s.want(s.do("evidence", "--base", "dc0b1f9"), "evidence.digest=44aa8c33caa046bb147f71e085e8bef02ac6ffa6f4c59aa668f745766eb73f0c")
	if files := s.files(); len(files) > 0 {
		t.Errorf("evidence wrote %v", files)
	}
}

func TestEvidenceOfAwkwardFiles(t *testing.T) {
	s := tell(t, passes)
	put(filepath.Join(s.script, "ignore"), ".env\n")
	put(filepath.Join(s.script, "config"), "[core]\nexcludesFile="+filepath.Join(s.script, "ignore")+"\n[color]\nui=always\n")
	s.environ = append(s.environ, "GIT_CONFIG_GLOBAL="+filepath.Join(s.script, "config"))
	shell(s.repo, `echo old >:odd; echo old >é; git add -- ./:odd é; git commit -qm odd; echo colon >:odd; echo accent >é
		echo private >.env; echo dash >./-; printf 'x\342\202y\377\377\n' >bytes; : >😀; : >～; ln -s '<"a\>' link; git init -q nested`)
	r := s.want(s.do("run"), "evidence.coveredPaths=[- :odd a.txt bytes link nested/ é 😀 ～]")
	s.holds(get(s.runtime(r, "evidence/round-1.diff")), "\n+colon\n", "\n+accent\n", `+++ "b/\303\251"`, "\n+dash\n", "\n+x\ufffdy\ufffd\ufffd\n", "target-bytes 5\n"+`"<\"a\\>"`)
}
