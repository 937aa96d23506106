package account

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

const passwd = "root:x:0:0::/root:/bin/sh\n# a comment\nbroken\napp:x:100:101::/home/app:/bin/sh\nweb:x:1001:1001::/srv:/bin/sh\n"

func accounts(text string, mode model.Mode, owner uint32) *tree.Tree {
	files := tree.New()
	files.Put(PasswdFile, tree.Meta{Type: model.Regular, Mode: mode, UID: owner, Content: tree.Text(text)})
	files.Put(GroupFile, tree.Meta{Type: model.Regular, Mode: 0o644, Content: tree.Text("root:x:0:\nstaff:x:50:web,app\n")})
	return files
}

func TestIdentify(t *testing.T) {
	for _, tt := range []struct {
		user    string
		process model.Process
		want    string
	}{
		{"", model.Process{}, "{0 0 [0] root false /root}"},
		{"app:staff", model.Process{}, "{100 101 [50 101] app false /home/app}"},
		{"app", model.Process{StrictGroups: true, Groups: []int64{9}}, "{100 101 [9 101] app false /home/app}"},
		{"1001:0", model.Process{}, "{1001 1001 [50 1001] web false /srv}"},
		{"1002:5000", model.Process{}, "{1002 0 [0] 1002 true /}"},
		{"ghost", model.Process{UID: new(int64(7)), GID: new(int64(8))}, "{7 8 [8] 7 true /}"},
		{"7", model.Process{Env: []model.Variable{{Name: "HOME", Value: "/tmp"}}}, "{7 0 [0] 7 true /tmp}"},
		{"7", model.Process{Mounts: []model.Mount{{Path: "/etc/"}}}, "{7 0 [0]  false /}"},
	} {
		id, err := Identify(accounts(passwd, 0o644, 0), model.Config{User: tt.user}, tt.process)
		if got := fmt.Sprint(id); err != nil || got != tt.want {
			t.Errorf("USER %q: got %s, %v; want %s", tt.user, got, err, tt.want)
		}
	}
}

func TestUserThatIsNotThere(t *testing.T) {
	files := accounts(passwd, 0o644, 0)
	if _, err := Identify(files, model.Config{User: "ghost"}, model.Process{}); !errors.Is(err, ErrNoUser) {
		t.Errorf("got %v", err)
	}
	files.Update("/etc", func(meta *tree.Meta) { meta.Unlisted = &model.Origin{} })
	if _, err := Identify(files, model.Config{User: "ghost"}, model.Process{}); !errors.Is(err, ErrUnreadUser) {
		t.Errorf("after an installer: got %v", err)
	}
}

func TestInjection(t *testing.T) {
	for name, tt := range map[string]struct {
		files *tree.Tree
		found bool
	}{
		"usual":            {accounts(passwd, 0o644, 0), true},
		"group-writable":   {accounts(passwd, 0o664, 0), false},
		"its own":          {accounts(passwd, 0o644, 7), false},
		"its own, 0444":    {accounts(passwd, 0o444, 7), true},
		"empty":            {accounts("", 0o644, 0), false},
		"missing":          {tree.New(), false},
		"no final newline": {accounts(strings.TrimSpace(passwd), 0o644, 0), false},
	} {
		id, _ := Identify(tt.files, model.Config{User: "7"}, model.Process{})
		Inject(tt.files, id, nil)
		if _, found := Load(tt.files).UserByID(7); found != tt.found || (id.Name == "7") != tt.found {
			t.Errorf("%s: found = %v, name = %q", name, found, id.Name)
		}
	}
}
