package remedy

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// imageChanges gathers the steps' changes by image. Each step's were found on the
// image as the earlier steps left it; those returned all speak of the original.
func imageChanges(steps []step) map[string][]model.Change {
	byImage := map[string][]model.Change{}
	for _, s := range steps {
		earlier := slices.Clone(byImage[s.image])
		for _, change := range s.changes {
			byImage[s.image] = merge(byImage[s.image], earlier, change)
		}
	}
	return byImage
}

// merge adds a change to a list, of which the change has seen those in earlier.
func merge(changes, earlier []model.Change, change model.Change) []model.Change {
	switch change.Op {
	case model.OpReplaceLines:
		change = renumber(change, earlier)
	case model.OpReplaceScript:
		change = wholeScript(change, earlier)
	}
	i := slices.IndexFunc(changes, func(old model.Change) bool {
		return old.Op == change.Op && old.Path == change.Path && old.Name == change.Name && old.Line == change.Line &&
			(old.Op != model.OpReplaceScript || old.Value == change.Value) && (old.Op != model.OpReplaceArguments || old.Old == change.Old)
	})
	if i < 0 {
		return append(changes, change)
	}
	change.Access |= changes[i].Access
	change.Recursive = change.Recursive || changes[i].Recursive
	changes[i] = change
	return changes
}

// renumber turns a line of the edited file into a line of the original. An edit
// within an earlier one's new text becomes a new version of that one.
func renumber(change model.Change, earlier []model.Change) model.Change {
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(old model.Change) bool { return old.Op != change.Op || old.Path != change.Path })
	slices.SortFunc(earlier, func(a, b model.Change) int { return a.Line - b.Line })
	for _, old := range earlier {
		added := strings.Count(old.New, "\n")
		switch within := change.Line - old.Line; {
		case within < 0:
			return change
		case within < added:
			if edited, ok := (model.Change{Line: within + 1, Old: change.Old, New: change.New}).ReplaceLines(old.New); ok {
				old.New = edited
				return old
			}
			return change
		}
		change.Line -= added - strings.Count(old.Old, "\n")
	}
	return change
}

// wholeScript turns an edit to an inline script into a replacement of the whole original.
func wholeScript(change model.Change, earlier []model.Change) model.Change {
	edited, _ := model.EditCommand([]string{change.Value}, []model.Change{change})
	original := change.Value
	for _, old := range earlier {
		if old.Op == change.Op && old.New == change.Value+"\n" {
			original = old.Value
		}
	}
	return model.Change{Op: change.Op, Value: original, Line: 1, Old: original + "\n", New: edited[0] + "\n"}
}
