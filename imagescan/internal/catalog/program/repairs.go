package program

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// dropLines offers to delete the lines of those settings that are in files.
func dropLines(p *proc.Process, summary string, settings ...conf.Setting) []model.Repair {
	repair := model.Repair{Summary: summary}
	for _, s := range settings {
		if s.Step.File == "" {
			continue
		}
		change, ok := editLine(p, s.Step, func(string) string { return "" })
		if !ok {
			return nil
		}
		repair.Changes = append(repair.Changes, change)
	}
	if len(repair.Changes) == 0 {
		return nil
	}
	return []model.Repair{repair}
}

var userFlag = lazy.Regexp(` +(--user[= ]|--group[= ]|-u ?)["']?[\w${}.-]+["']?`)

// dropUserFlag offers to take -u or --user off the line of a script that led to a denial.
func dropUserFlag(p *proc.Process, err error) []model.Repair {
	denial := proc.Cause(err)
	if denial == nil || len(denial.Fault.Steps) == 0 {
		return nil
	}
	step := denial.Fault.Steps[len(denial.Fault.Steps)-1]
	command := userFlag.ReplaceAllString(step.Text, "")
	change, ok := editLine(p, step, func(line string) string {
		before, after, found := strings.Cut(line, p.Name())
		if !found {
			return line
		}
		return before + p.Name() + userFlag.ReplaceAllString(after, "")
	})
	// A step without a file may be in the shell form of the image's command.
	for _, script := range slices.Concat(p.Config().Entrypoint, p.Config().Cmd) {
		if step.File == "" && command != step.Text && strings.Contains(script, step.Text) {
			edited := strings.Replace(script, step.Text, command, 1)
			change, ok = model.Change{Op: model.OpReplaceScript, Value: script, Line: 1, Old: script + "\n", New: edited + "\n"}, true
		}
	}
	if flag := userArguments(p.Args); !ok && step.File == "" && flag != nil {
		change, ok = model.ReplaceArguments(flag, nil), true
	}
	if !ok {
		return nil
	}
	return []model.Repair{{Summary: "run " + p.Name() + " as the user that the container starts as", Changes: []model.Change{change}}}
}

// userArguments returns the flag that names a user, with its value.
func userArguments(args []string) []string {
	for i := range args {
		for _, flag := range [][]string{args[i : i+1], args[i:min(i+2, len(args))]} {
			if text := " " + strings.Join(flag, " "); userFlag.FindString(text) == text {
				return flag
			}
		}
	}
	return nil
}

// editLine rewrites the line of a step, with those that continue it. It fails
// where the file is not the image's, or nothing would change.
func editLine(p *proc.Process, step model.Step, edit func(string) string) (model.Change, bool) {
	step = p.Source(step)
	found, err := p.Files().Resolve(step.File, tree.Lookup{})
	if step.Line == 0 || err != nil || p.Mounted(found.Path) {
		return model.Change{}, false
	}
	text, err := found.Node.Read()
	lines := strings.SplitAfter(string(text), "\n")
	if err != nil || step.Line > len(lines) {
		return model.Change{}, false
	}
	end := step.Line
	for end < len(lines) && strings.HasSuffix(lines[end-1], "\\\n") {
		end++
	}
	old := strings.TrimSuffix(strings.Join(lines[step.Line-1:end], ""), "\n") + "\n"
	change := model.Change{Op: model.OpReplaceLines, Path: found.Path, Line: step.Line, Old: old, New: edit(old)}
	return change, proc.Known(old) && change.New != old
}

// setEnv offers to set variables, given as names and values in turn.
func setEnv(summary string, namesAndValues ...string) []model.Repair {
	repair := model.Repair{Summary: summary}
	for i := 0; i+1 < len(namesAndValues); i += 2 {
		repair.Changes = append(repair.Changes, model.Change{Op: model.OpSetEnv, Name: namesAndValues[i], Value: namesAndValues[i+1]})
	}
	return []model.Repair{repair}
}

// shareTree offers group 0 the whole of a directory that holds closed entries.
func shareTree(p *proc.Process, dir string, use model.Use) []model.Repair {
	if dir == "" || use == model.UseHome {
		return nil
	}
	found, err := p.Files().Resolve(p.Abs(dir), tree.Lookup{})
	if closed, _ := firstClosed(p, dir); err != nil || closed == "" || p.Mounted(found.Path) {
		return nil
	}
	share := model.Change{Op: model.OpShare, Path: found.Path, Access: model.Read | model.Write | model.Execute, Recursive: true}
	return []model.Repair{{Summary: "give group 0 " + found.Path + " and all that it holds", Changes: []model.Change{share}}}
}
