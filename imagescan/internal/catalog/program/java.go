package program

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

func java(p *proc.Process) {
	options, main, args := javaCommand(p)
	if slices.Contains(options, "-version") || main == "" {
		return
	}
	for _, option := range options {
		scratchFile(p, value(jvmLogFile(option)), "[error][logging] Error opening log file '{path}': {error}")
	}
	if path.Ext(main) == ".jar" {
		readable(p, value(main), "Error: Unable to access jarfile {path}")
	}
	// A server's family sees the system properties first, and then its own arguments.
	server := p.Fork()
	server.Args = slices.Concat(p.Args[:1], slices.DeleteFunc(options, func(o string) bool { return !strings.HasPrefix(o, "-D") }), args)
	for _, f := range jvmServers() {
		if matches(f.mains, path.Base(main)) {
			server.Exe.Name = strings.ToLower(f.name)
			server.Application(f.start)
			return
		}
	}
	springBoot(server)
	evidence.General(p)
}

// javaCommand splits the command line at the main class or jar.
func javaCommand(p *proc.Process) (options []string, main string, args []string) {
	words := slices.Concat(conf.Words(p.Getenv("JAVA_TOOL_OPTIONS")), conf.Words(p.Getenv("JDK_JAVA_OPTIONS")), p.Args[1:])
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case value(word).Is("-jar", "-m", "--module"):
		case value(word).Is("-cp", "-classpath", "--class-path", "-p", "--module-path", "--add-opens", "--add-exports", "--add-modules"):
			i++
		case strings.HasPrefix(word, "-"), strings.HasPrefix(word, "@"), word == "", !proc.Known(word) && i+1 < len(words):
			options = append(options, word)
		default:
			return options, word, words[i+1:]
		}
	}
	return options, "", nil
}

// jvmLogFile returns the file of -Xlog:WHAT:[file=]FILE[:...] or -Xloggc:FILE, or "".
func jvmLogFile(option string) string {
	parts := strings.Split(option, ":")
	var output string
	switch parts[0] {
	case "-Xlog":
		output = strings.Trim(strings.TrimPrefix(operand(parts, 2), "file="), `"`)
	case "-Xloggc":
		output = operand(parts, 1)
	}
	return unless(value(output), "stdout", "stderr").Value()
}

// systemProperties reads the -Dname=value among arguments.
func systemProperties(args []string) (properties conf.Settings) {
	for _, arg := range args {
		if pair, ok := strings.CutPrefix(arg, "-D"); ok {
			name, text, _ := strings.Cut(pair, "=")
			properties = append(properties, conf.Setting{Name: name, Args: []string{text}})
		}
	}
	return properties
}

var embeddedDatabase = lazy.Regexp(`^jdbc:(?:h2|hsqldb|sqlite|derby):(?:file:)?([./~][^;?$]*)(?:[;?]|$)`)

// gradle keeps its own files, and those that it fetches, in the user's home.
func gradle(p *proc.Process) {
	flags, _ := getopt(p, "gradle-user-home|g=")
	home, use := flags.Last("gradle-user-home").Or(p.Getenv("GRADLE_USER_HOME")), model.UseScratch
	if home.Value() == "" {
		home, use = value(inHome(p, ".gradle")), model.UseHome
	}
	directory(p, home, use, "Could not create parent directory for lock file {path}")
}

// springBoot reads the settings that are outside the jar. Other frameworks use server.port too.
func springBoot(p *proc.Process) {
	properties := systemProperties(p.Args)
	flags, _ := goFlags(p, "")
	var config conf.Settings
	for _, dir := range []string{".", "config"} {
		documents, _ := reader{parse: conf.YAML}.loadAny(p, dir+"/application.yaml", dir+"/application.yml")
		plain, _ := reader{parse: conf.Properties}.loadAny(p, dir+"/application.properties")
		config = slices.Concat(config, documents, plain)
	}
	config = slices.Concat(config, variables(p, "", "."), properties, flags)
	if port := config.Last("server.port", "quarkus.http.port"); isNumber(port.Value()) {
		listen(p, port, "java.net.BindException: {error}")
	}
	const doubt = "it is only the application's settings that say it writes there"
	need(p, config.Last("logging.file.name"), touchAll, proc.Note{Use: model.UseScratch, Doubt: doubt})
	later(p, config.Last("logging.file.path"), model.UseScratch, "", doubt)
	for _, s := range config {
		if match := embeddedDatabase.FindStringSubmatch(s.Value()); match != nil && config.Last(s.Name).Value() == s.Value() {
			later(p, s.With(path.Dir(strings.Replace(match[1], "~", p.Getenv("HOME"), 1))), model.UseData, "", doubt)
		}
	}
	need(p, properties.Last("java.io.tmpdir").Or("/tmp"), func(p *proc.Process, dir string) error {
		if !p.Exists(dir) {
			return nil
		}
		return p.CreateIn(dir)
	}, proc.Note{
		Use: model.UseScratch, Log: "Unable to create tempDir. java.io.tmpdir is set to {path}",
		Doubt: "most Java servers need temporary files, and reading cannot tell whether this one does",
	})
}

// maven makes its local repository before anything else. The JVM takes
// user.home from /etc/passwd, where the runtime has put HOME.
func maven(p *proc.Process) {
	properties := systemProperties(slices.Concat(conf.Words(p.Getenv("JAVA_TOOL_OPTIONS")+" "+p.Getenv("MAVEN_OPTS")+" "+p.Getenv("MAVEN_ARGS")), p.Args))
	repository, use := properties.Last("maven.repo.local"), model.UseScratch
	if flags, _ := goFlags(p, "settings|s="); !repository.Set() {
		home := properties.Last("user.home")
		if user, err := p.LookupSelf(); !home.Set() {
			if home, use = value(user.Home), model.UseHome; err != nil {
				home = value("?")
			}
		}
		repository = below(home, ".m2/repository")
		text, _ := p.ReadFile(flags.Last("settings").Or(home.Value() + "/.m2/settings.xml").Value())
		if match := localRepository.FindStringSubmatch(text); match != nil {
			repository, use = value(bracedVariable.ReplaceAllString(match[1], proc.Unknown)), model.UseScratch
		}
	}
	const log = "[ERROR] Could not create local repository at {path} -> [Help 1]"
	need(p, repository, makeDirectory, proc.Note{Use: use, Log: log})
	if slices.ContainsFunc(p.Args, func(goal string) bool { return matches("compile test package verify install *:run", goal) }) {
		directory(p, value("target"), model.UseScratch, "[ERROR] Failed to execute goal: Cannot create output directory: {path}")
	}
	application(p, nil, evidence.General)
}

var localRepository = lazy.Regexp(`<localRepository>\s*([^<\s]+)`)
