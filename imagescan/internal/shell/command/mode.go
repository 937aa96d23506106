package command

import (
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// ModeChange gives a file's new mode from its old one.
type ModeChange func(old model.Mode, dir bool) model.Mode

var (
	modeClause = lazy.Regexp(`^([ugoa]*)((?:[-+=](?:[ugo]|[rwxXst]*))+)$`)
	modeAction = lazy.Regexp(`[-+=][^-+=]*`)

	whoBits        = map[rune]model.Mode{'u': 0o4700, 'g': 0o2070, 'o': 0o1007, 'a': 0o7777}
	permissionBits = map[rune]model.Mode{'r': 0o444, 'w': 0o222, 'x': 0o111, 's': 0o6000, 't': 0o1000}
)

// ParseMode reads a mode as chmod does. The umask limits a clause that names nobody.
func ParseMode(text string, umask model.Mode) (ModeChange, bool) {
	if n, err := strconv.ParseUint(text, 8, 12); err == nil {
		return func(old model.Mode, dir bool) model.Mode {
			if dir && len(text) < 5 { // GNU chmod keeps these bits of a directory
				return model.Mode(n) | old&(model.Setuid|model.Setgid)
			}
			return model.Mode(n)
		}, true
	}
	var clauses [][]string
	for clause := range strings.SplitSeq(text, ",") {
		parts := modeClause.FindStringSubmatch(clause)
		if parts == nil {
			return nil, false
		}
		clauses = append(clauses, parts)
	}
	return func(mode model.Mode, dir bool) model.Mode {
		for _, clause := range clauses {
			for _, action := range modeAction.FindAllString(clause[2], -1) {
				mode = applyMode(mode, dir, clause[1], action, umask)
			}
		}
		return mode
	}, true
}

func applyMode(mode model.Mode, dir bool, who, action string, umask model.Mode) model.Mode {
	var affected, bits model.Mode
	for _, letter := range who {
		affected |= whoBits[letter]
	}
	for _, letter := range action[1:] {
		bits |= permissionBits[letter]
		if i := strings.IndexRune("ogu", letter); i >= 0 {
			bits |= (mode >> (3 * i) & 7) * 0o111
		}
		if letter == 'X' && (dir || mode&0o111 != 0) {
			bits |= 0o111
		}
	}
	if who == "" {
		affected, bits = 0o7777, bits&^umask
	}
	switch bits &= affected; action[0] {
	case '+':
		return mode | bits
	case '-':
		return mode &^ bits
	}
	if dir {
		affected &^= model.Setuid | model.Setgid
	}
	return mode&^affected | bits
}
