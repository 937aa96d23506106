package program

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

var sqlWrite = lazy.Regexp(`(?im)(^|;)\s*(create|insert|update|delete|drop|alter|replace|vacuum|\.import|\.restore)\b`)

// sqlite keeps its journal beside the database, so a change needs the directory too.
func sqlite(p *proc.Process) {
	flags, operands := goFlags(p, "cmd= init= separator= nullvalue= newline= vfs=")
	database := unless(value(operand(operands, 0)), ":memory:")
	if database.Value() == "" || strings.HasPrefix(database.Value(), "file:") {
		return
	}
	const log = "Error: stepping, attempt to write a readonly database (8)"
	statements := strings.Join(operands[1:], ";")
	if len(operands) == 1 {
		statements = p.Stdin.ReadAll()
	}
	note := proc.Note{Use: model.UseData, Log: log}
	switch {
	case flags.Has("readonly") || proc.Known(statements) && !strings.Contains(statements, ".read") && !sqlWrite.MatchString(statements):
		readable(p, database, `Error: unable to open database "{path}": unable to open database file`)
		return
	case !sqlWrite.MatchString(statements):
		note.Doubt = "reading cannot tell whether the statements change the database"
	}
	need(p, database, createBeside, note)
	need(p, database, (*proc.Process).Touch, note)
}
