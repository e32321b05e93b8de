package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reviewloop/internal/handoff/packet"
)

// Area is where a packet is kept.
type Area string

// The areas.
const (
	Active  Area = "active"
	Archive Area = "archive"
)

// File names a packet's file.
func (a Area) File(id packet.ID) string { return path.Join(string(a), string(id)+".md") }

// Runtime names a file that belongs to a packet and stays put when it is archived.
func Runtime(id packet.ID, name string) string { return path.Join("runtime", string(id), name) }

// Stored is a packet as it was last read or written.
type Stored struct {
	packet.Packet
	ID   packet.ID
	Area Area
	// Hash is of the file's exact bytes.
	Hash string
}

// File names the packet's file.
func (s Stored) File() string { return s.Area.File(s.ID) }

// Identify reads a packet's ID, or its path: absolute, or from the top of the work tree or the current directory.
func (f Folder) Identify(given string) (packet.ID, error) {
	if id, err := packet.ParseID(given); err == nil && (f.Exists(Active.File(id)) || f.Exists(Archive.File(id))) {
		return id, nil
	}
	full := given
	if _, err := os.Stat(filepath.Dir(filepath.Join(f.Repo, given))); err == nil && !filepath.IsAbs(given) {
		full = filepath.Join(f.Repo, given)
	}
	full, err := filepath.Abs(full)
	if err != nil {
		return "", err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(full))
	if err != nil {
		return "", fmt.Errorf("there is no packet %s", given)
	}
	for _, area := range []Area{Active, Archive} {
		if name, ok := strings.CutSuffix(filepath.Base(full), ".md"); ok && filepath.Dir(dir) == f.Path(string(area)) {
			return packet.ParseID(filepath.Base(dir) + "/" + name)
		}
	}
	return "", fmt.Errorf("%s is outside %s/{active,archive}/<branch>/ or no .md file, so it is no packet of this repository", given, f.Path(""))
}

// Text gives a packet's area and exact text, without judging it.
func (f Folder) Text(id packet.ID) (Area, string, error) {
	area := Active
	if !f.Exists(Active.File(id)) {
		area = Archive
	}
	text, err := f.Read(area.File(id))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no packet %s", id)
	}
	return area, text, err
}

// Load reads a packet, which must be where its own packet_id says.
func (f Folder) Load(id packet.ID) (Stored, error) {
	area, text, err := f.Text(id)
	if err != nil {
		return Stored{}, err
	}
	p, err := packet.Parse(text)
	if err == nil && p.Get("packet_id") != string(id) {
		err = fmt.Errorf("packet_id is %q, but the file's place makes it %q", p.Get("packet_id"), id)
	}
	if err != nil {
		return Stored{}, fmt.Errorf("%s: %w", f.Path(area.File(id)), err)
	}
	return Stored{p, id, area, packet.Hash(text)}, nil
}

// IDs lists the files in the branch's folders of these areas, newest first.
// The older kind of folder may be shared with another branch.
func (f Folder) IDs(branch string, areas ...Area) ([]packet.ID, error) {
	var ids []packet.ID
	for _, area := range areas {
		for _, slug := range []string{packet.Slug(branch), packet.LegacySlug(branch)} {
			entries, err := f.List(path.Join(string(area), slug))
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				name, markdown := strings.CutSuffix(entry.Name(), ".md")
				if id, err := packet.ParseID(slug + "/" + name); err == nil && markdown {
					ids = append(ids, id)
				}
			}
		}
	}
	slices.SortStableFunc(ids, func(a, b packet.ID) int { return cmp.Compare(path.Base(string(b)), path.Base(string(a))) })
	return ids, nil
}

// Reserve takes a name that no packet has or had.
func (f Folder) Reserve(branch, scope string, now time.Time) (packet.ID, error) {
	for attempt := 1; ; attempt++ {
		id := packet.NewID(branch, scope, now, attempt)
		if f.Exists(Active.File(id)) || f.Exists(Archive.File(id)) || f.Exists(Runtime(id, "")) {
			continue
		}
		if err := f.mkdir(Runtime(id, "")); !errors.Is(err, fs.ErrExist) || !f.Exists(Runtime(id, "")) {
			return id, err
		}
	}
}

// Save writes an active packet, and archives it if its lifecycle has ended.
func (f Folder) Save(id packet.ID, p packet.Packet) (Stored, error) {
	s := Stored{p, id, Active, packet.Hash(p.String())}
	if err := f.Write(s.File(), p.String()); err != nil {
		return Stored{}, err
	}
	return f.Shelve(s)
}

// Shelve moves a packet whose lifecycle has ended to the archive, and leaves any other alone.
func (f Folder) Shelve(s Stored) (Stored, error) {
	if s.Area == Archive || s.Lifecycle() != packet.Archived {
		return s, nil
	}
	from := f.Path(s.File())
	if s.Area = Archive; f.Exists(s.File()) {
		return Stored{}, fmt.Errorf("%s is finished, but %s is in its way; move one of them", from, f.Path(s.File()))
	}
	return s, f.change(s.File(), func(to string) error { return os.Rename(from, to) })
}
