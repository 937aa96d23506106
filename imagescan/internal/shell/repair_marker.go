package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/quote"
)

// firstRunDir takes what start-up makes in / or /etc when it finds it missing. Like
// those directories, and unlike a mounted /tmp, it is new at each restart.
const firstRunDir = "/var/lib/first-run"

// behindLink leaves a dangling link in the place of what a fault could not make. A
// test still finds that missing, and whatever uses it later still finds it.
func behindLink(fault model.Fault) (target string, repair model.Repair) {
	first, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(fault.Path, fault.Blocker.Path), "/"), "/")
	name := path.Join(fault.Blocker.Path, first)
	target = path.Join(firstRunDir, strings.ReplaceAll(name[1:], "/", "-"))
	return target, model.Repair{
		Summary: "keep " + name + " in " + firstRunDir + ", behind a link",
		Changes: []model.Change{{Op: model.OpMakeDir, Path: firstRunDir}, {Op: model.OpMakeLink, Path: name, Value: target}},
	}
}

// followsLinks matches the ways of making a file that go through a dangling link. cp and mv do not.
var followsLinks = lazy.Regexp(`\b(touch|tee)\s|[^2&]>`)

// moveMarker cures a file that is tested for and then written. The script stays as it is.
func moveMarker(fault model.Fault) []model.Repair {
	if !inEtc(fault) || !fault.Marker || fault.Directory || fault.Blocker.Path != path.Dir(fault.Path) ||
		len(fault.Steps) == 0 || !followsLinks.MatchString(fault.Steps[len(fault.Steps)-1].Text) {
		return nil
	}
	_, repair := behindLink(fault)
	return []model.Repair{repair}
}

// mkdirBehindLink is the same for a directory, whose mkdir has to make the link's target first.
func (at site) mkdirBehindLink(fault model.Fault) *edit {
	target, repair := behindLink(fault)
	name := at.stmt.Cmd.(*syntax.CallExpr).Args[0]
	end := name.End()
	if i := slices.Index(at.words(), "-p"); i == 1 {
		end = at.stmt.Cmd.(*syntax.CallExpr).Args[i].End()
	}
	made := at.replace(name.Pos(), end, at.words()[0]+" -p "+quote.Word(target), repair.Summary)
	made.needs = repair.Changes
	return made
}
