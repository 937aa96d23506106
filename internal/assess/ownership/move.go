package ownership

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
)

// GuardPrefix starts the name of the init container that stops a pod while data is still in the place that a Move leaves.
const GuardPrefix = "check-data"

// Move is a variable that names one directory, and comes to name another.
type Move struct {
	Container, Variable string
	From, To            string
	Volume              string // the lasting volume that holds From; empty if none does
	within              string // From, as a path in that volume, or below subPathExpr
	subPathExpr         string // of the mount that holds From
}

// Moves returns the directories that an edit points the containers away from. HOME is not among them.
func Moves(before, after *facts.Pod) []Move {
	var moves []Move
	for _, was := range before.Containers {
		if now := after.Container(was.Name); now != nil {
			moves = append(moves, movesOf(after, now, environment(was))...)
		}
	}
	return moves
}

// guardedMoves are those of an edit that has been made already, which left its guard in the pod.
func guardedMoves(pod *facts.Pod) []Move {
	var moves []Move
	for _, c := range pod.Containers {
		for _, move := range movesOf(pod, c, imageEnvironment(c)) {
			if slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool { return isGuard(c) && c.Mounts(move.Volume) }) {
				moves = append(moves, move)
			}
		}
	}
	return moves
}

func isGuard(c *facts.Container) bool { return c.Init && strings.HasPrefix(c.Name, GuardPrefix) }

func movesOf(pod *facts.Pod, c *facts.Container, earlier map[string]string) []Move {
	var moves []Move
	for name, to := range environment(c) {
		from := earlier[name]
		if name == "HOME" || !path.IsAbs(from) || !path.IsAbs(to) || path.Clean(from) == path.Clean(to) {
			continue
		}
		move := Move{Container: c.Name, Variable: name, From: path.Clean(from), To: path.Clean(to)}
		if volume, within, ok := pod.Stored(c, move.From); ok {
			move.Volume, move.within = volume, within
			for _, mount := range c.VolumeMounts {
				if top := path.Clean(mount.MountPath); mount.Name == volume && mount.SubPathExpr != "" && model.Within(move.From, top) {
					move.subPathExpr, move.within = mount.SubPathExpr, path.Join("/", strings.TrimPrefix(move.From, top))
				}
			}
		}
		moves = append(moves, move)
	}
	slices.SortFunc(moves, func(a, b Move) int { return strings.Compare(a.Variable, b.Variable) })
	return moves
}

// plainPath matches the paths that a shell takes as they are.
var plainPath = lazy.Regexp(`^/[\w./@+-]*$`)

// IntoSubdirectory reports whether the data goes one level down, which is the move that can be guarded and carried out.
func (m Move) IntoSubdirectory() bool {
	return m.Volume != "" && path.Dir(m.To) == m.From && plainPath.MatchString(m.To) && plainPath.MatchString(m.within)
}

func imageEnvironment(c *facts.Container) map[string]string {
	values := map[string]string{}
	if c.Model != nil {
		for _, pair := range c.Model.Config().Env {
			name, value, _ := strings.Cut(pair, "=")
			values[name] = value
		}
	}
	return values
}

func environment(c *facts.Container) map[string]string {
	values := imageEnvironment(c)
	for _, variable := range c.Process.Env {
		values[variable.Name] = variable.Value
	}
	return values
}
