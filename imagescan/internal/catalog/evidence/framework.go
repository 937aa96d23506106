package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// frameworks are known by files in the working directory, and write below it as they serve.
var frameworks = []struct{ name, files, writes, unlessSet string }{
	{"Laravel", "artisan bootstrap/app.php", "storage/logs storage/framework/views storage/framework/sessions bootstrap/cache", "LARAVEL_STORAGE_PATH"},
	{"Symfony", "bin/console config/bundles.php", "var/cache", "APP_CACHE_DIR"},
	{"Rails", "config/environment.rb config/application.rb", "tmp/cache", ""},
}

// Hosted is General for the code that a server runs in its own workers, as with
// PHP. On other clusters those become the named user, if the server starts as root.
func Hosted(p *proc.Process, user string, roots ...string) {
	p.Blind(model.BlindProgram, "what the code that "+p.Name()+" serves does is not known")
	judgeFramework(p)
	worker := p.AsImageUser()
	if worker == nil {
		return
	}
	if account, listed := p.Accounts().User(user); worker.IsRoot() && listed {
		worker.Become(account.UID, account.GID, nil)
	}
	if worker.IsRoot() || worker.UID() == p.UID() {
		return
	}
	for _, root := range slices.Compact(append(roots, p.Dir())) {
		if entry, err := p.Stat(root); err == nil && entry.Path != "/" {
			judgeSetAside(p, worker, entry.Path, true)
		}
	}
}

// judgeFramework doubts an application that cannot write where its framework keeps its state.
func judgeFramework(p *proc.Process) {
	owner := p.AsImageUser()
	for _, f := range frameworks {
		marks := strings.Fields(f.files)
		if owner == nil || !p.Exists(marks[0]) || !p.Exists(marks[1]) || p.Getenv(f.unlessSet) != "" {
			continue
		}
		for dir := range strings.FieldsSeq(f.writes) {
			if dir = path.Join(p.Dir(), dir); owner.IsRoot() || fill(owner, dir) == nil || p.MountedReadOnly(dir) {
				doubtIfDenied(p, fill(p, dir), model.UseScratch, f.name+" writes there unless it is told otherwise")
			}
		}
	}
}
