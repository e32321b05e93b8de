package review

import "testing"

func TestEveryBuiltInPresetLoads(t *testing.T) {
	all, err := LoadPresets("")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range all.Names() {
		if p, _ := all.Get(name); p.Name != name {
			t.Errorf("the file %s holds the preset %s", name, p.Name)
		}
	}
}
