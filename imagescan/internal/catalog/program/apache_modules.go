package program

import (
	"cmp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// apacheSwitch is Debian's a2enmod and its five kin, which keep links to the files that are enabled.
func apacheSwitch(p *proc.Process) {
	_, names := getopt(p, "")
	kind, enables := strings.CutPrefix(p.Name(), "a2en")
	kind = map[string]string{"mod": "mods", "site": "sites", "conf": "conf"}[strings.TrimPrefix(kind, "a2dis")]
	root := cmp.Or(p.Getenv("APACHE_CONFDIR"), "/etc/apache2") + "/" + kind
	for _, name := range names {
		for _, extension := range []string{".conf", ".load"} {
			file := "/" + strings.TrimSuffix(name, extension) + extension
			link := value(root + "-enabled" + file)
			switch _, err := p.Lstat(link.Value()); {
			case !enables && err == nil:
				need(p, link, (*proc.Process).Remove, proc.Note{Log: "Could not remove {path}: {error}"})
			case enables && err != nil && p.Exists(root+"-available"+file):
				need(p, link, func(p *proc.Process, name string) error { return p.Symlink(root+"-available"+file, name) }, proc.Note{Log: "Could not create {path}: {error}"})
			}
		}
	}
}
