package artifact

import (
	"bytes"
	"encoding/base64"
	"testing"
)

func FuzzUnzip(f *testing.F) {
	for _, data := range []string{"", `{"version":1}`, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\x00\xff"} {
		zipped, _ := zipUp([]byte(data))
		f.Add(zipped)
		f.Add(zipped[:len(zipped)-5])
	}
	f.Fuzz(func(t *testing.T, zipped []byte) {
		if data, err := unzip(zipped); len(data) > MaxData || (err != nil && data != nil) {
			t.Errorf("got %d bytes and %v", len(data), err)
		}
	})
}

func TestNoFlippedBitChangesTheData(t *testing.T) {
	want := []byte(`{"version":1,"sequence":12,"approved":false}`)
	zipped, err := zipUp(want)
	if got, _ := unzip(zipped); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %q and %v", got, err)
	}
	for bit := range 8 * len(zipped) {
		flipped := bytes.Clone(zipped)
		flipped[bit/8] ^= 1 << (bit % 8)
		if got, err := unzip(flipped); err == nil && !bytes.Equal(got, want) {
			t.Errorf("bit %d gives %q", bit, got)
		}
	}
}

func FuzzRuntimeToken(f *testing.F) {
	f.Add(`{"scp":"Actions.Other Actions.Results:run:job"}`)
	f.Fuzz(func(t *testing.T, claims string) {
		for _, token := range []string{claims, "a." + base64.URLEncoding.EncodeToString([]byte(claims)) + ".c"} {
			if ids, ok := jobOf(token); ok != (ids.Run != "" && ids.Job != "") {
				t.Errorf("got %+v and %v", ids, ok)
			}
		}
	})
}
