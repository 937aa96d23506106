package program

import (
	"cmp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// apacheSwitch is Debian's a2enmod and its five kin. They keep links to the files
// that are enabled, and a record of each change.
func apacheSwitch(p *proc.Process) {
	_, names := getopt(p, "")
	kind, enables := strings.CutPrefix(p.Name(), "a2en")
	kind = strings.TrimPrefix(kind, "a2dis")
	root := cmp.Or(p.Getenv("APACHE_CONFDIR"), "/etc/apache2") + "/" + map[string]string{"mod": "mods", "site": "sites", "conf": "conf"}[kind]
	record := cmp.Or(p.Getenv("APACHE_STATE_DIRECTORY"), "/var/lib/apache2") + "/" + strings.Replace(kind, "mod", "module", 1)
	for _, name := range names {
		for _, extension := range []string{".conf", ".load"} {
			file := "/" + strings.TrimSuffix(name, extension) + extension
			link, target := value(root+"-enabled"+file), root+"-available"+file
			switch _, err := p.Lstat(link.Value()); {
			case !enables && err == nil:
				need(p, link, (*proc.Process).Remove, proc.Note{Log: "Could not remove {path}: {error}"})
				directory(p, value(record+"/disabled_by_admin"), "", "mkdir {path}: {error}")
			case enables && err != nil && p.Exists(target):
				need(p, link, func(p *proc.Process, name string) error { return p.Symlink(target, name) }, proc.Note{Log: "Could not create {path}: {error}"})
				directory(p, value(record+"/enabled_by_admin"), "", "mkdir {path}: {error}")
			}
		}
	}
}
