package program

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

const pipDenied = "ERROR: Could not install packages due to an OSError: [Errno {errno}] {error}: '{path}'"

// pip does without its cache when that cannot be written.
func pip(p *proc.Process) {
	flags, operands := getopt(p, "requirement|r= target|t= prefix= root= find-links|f= index-url|i= extra-index-url= "+
		"trusted-host= constraint|c= cache-dir= upgrade|U")
	flags = append(variables(p, "PIP_", "-"), flags...)
	if operand(operands, 0) != "install" {
		return
	}
	sites, isolated := sitePackages(p)
	target := flags.Last("target", "prefix", "root")
	if !target.Set() && !flags.Has("upgrade", "force-reinstall") && satisfied(p, sites, flags.All("requirement"), operands[1:]) {
		return
	}
	temporaryFiles(p, "FileNotFoundError: [Errno 2] No usable temporary directory found")
	use, site := model.UseScratch, operand(sites, 0)
	switch {
	case target.Set():
	case flags.Last("user").On(), !isolated && !p.IsRoot() && p.Allowed(site)&model.Write == 0:
		if target = value(p.Getenv("PYTHONUSERBASE")); target.Value() == "" {
			target, use = value(inHome(p, ".local")), model.UseHome
		}
	default:
		target, use = value(site), ""
	}
	if need(p, target, makeWritable, proc.Note{Use: use, Log: pipDenied}) {
		p.MarkUnknownWrites()
	}
}

// sitePackages lists the directories of installed packages, first the one that
// pip installs into, and reports whether they are a virtual environment's.
func sitePackages(p *proc.Process) (sites []string, isolated bool) {
	patterns := []string{"/usr/local/lib/python3*/*-packages", "/usr/lib*/python3*/*-packages"}
	called, _ := p.LookPath(p.Args[0])
	for _, file := range []string{p.Exe.Path, called} {
		if prefix := path.Dir(path.Dir(file)); !isolated && p.Exists(prefix+"/pyvenv.cfg") {
			patterns, isolated = []string{prefix + "/lib/python3*/site-packages"}, true
		}
	}
	for _, pattern := range patterns {
		found, _ := p.Glob(pattern)
		sites = append(sites, found...)
	}
	return sites, isolated
}

var distributionName = lazy.Regexp(`^\w[\w.-]*`)

// satisfied reports whether every package that is asked for is installed, in whatever version.
func satisfied(p *proc.Process, sites []string, files conf.Settings, wanted []string) bool {
	for _, file := range files {
		lines, ok := reader{parse: conf.Lines, log: "ERROR: Could not open requirements file: [Errno {errno}] {error}: '{path}'"}.load(p, file)
		if !ok {
			return true
		}
		for _, line := range lines {
			wanted = append(wanted, line.Name)
		}
	}
	normal := strings.NewReplacer("-", "_", ".", "_")
	installed := map[string]bool{}
	for _, site := range sites {
		names, _ := p.ReadDir(site)
		for _, name := range names {
			if distribution, _, _ := strings.Cut(name, "-"); strings.HasSuffix(name, "-info") {
				installed[strings.ToLower(normal.Replace(distribution))] = true
			}
		}
	}
	return !slices.ContainsFunc(wanted, func(requirement string) bool {
		return !installed[strings.ToLower(normal.Replace(distributionName.FindString(requirement)))]
	})
}
