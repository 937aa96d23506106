package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Exclusion leaves paths out of a scan. Its pattern reads as a line of a .gitignore does.
type Exclusion struct {
	Pattern string
	Dir     string // that it starts from, and is confined to; if empty, the working directory and each target
}

type exclusions []excluder

type excluder struct {
	pattern string
	rules   ignoreRules
}

func newExclusions(all []Exclusion, targets []string) (compiled exclusions) {
	for _, exclusion := range all {
		pattern, roots := filepath.ToSlash(exclusion.Pattern), []string{exclusion.Dir}
		switch {
		case exclusion.Dir == "" && (filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "../")):
			pattern, roots = absolute(pattern), []string{"/"}
		case exclusion.Dir == "":
			roots = append([]string{"."}, targets...)
		}
		if rest, anchored := strings.CutPrefix(pattern, "./"); anchored {
			pattern = "/" + rest
		}
		var rules ignoreRules
		for _, root := range roots {
			rules = rules.add(root, pattern)
		}
		compiled = append(compiled, excluder{exclusion.Pattern, rules})
	}
	return compiled
}

// match returns the pattern that leaves out a path or a directory above it, or "".
func (all exclusions) match(name string, isDir bool) string {
	for _, e := range all {
		for at, atDir := absolute(name), isDir; at != path.Dir(at); at, atDir = path.Dir(at), true {
			if e.rules.ignore(at, atDir) {
				return e.pattern
			}
		}
	}
	return ""
}

// Excludes reports whether any of the exclusions leaves out a path.
func Excludes(all []Exclusion, name string) bool {
	info, err := os.Stat(name)
	return newExclusions(all, nil).match(name, err == nil && info.IsDir()) != ""
}

// noteIncluded says where an exclusion does not hold. It only keeps a path from being judged
// by itself: leaving it out of what includes it would judge something that nobody deploys.
func (inv *Inventory) noteIncluded() {
	if len(inv.Coverage.Excluded) == 0 {
		return
	}
	includers := map[string]*Unit{} // by the real path of a file, and of each directory above it
	for _, unit := range inv.units {
		for _, name := range unit.uses {
			for ; includers[name] == nil; name = filepath.Dir(name) {
				includers[name] = unit
			}
		}
	}
	for i, excluded := range inv.Coverage.Excluded {
		inv.Coverage.Excluded[i].Paths = slices.DeleteFunc(excluded.Paths, func(name string) bool {
			unit := includers[document.RealPath(name)]
			if unit == nil {
				return false
			}
			inv.Notes = append(inv.Notes, result.Note{
				Source:  result.Source{File: name},
				Message: "the exclusion " + excluded.Pattern + " does not hold for what " + unit.Name + " includes; exclude that too, or add a waiver",
			})
			info, err := os.Stat(name)
			return err == nil && !info.IsDir() // the rest of a directory is still left out
		})
	}
}
