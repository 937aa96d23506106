package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sccfit/sccfit/internal/cli"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

func TestMain(m *testing.M) {
	run := func() { os.Exit(cli.Main()) }
	testscript.Main(m, map[string]func(){"oc-sccfit": run, "kubectl-sccfit": run})
}

// TestScripts drives the real entry point with the scripts in testdata/script.
// $REPO is the checkout, and $PLUGIN_DIR holds only the plugin. Beside testscript's own commands there are:
//
//	sccfit STATUS ARG...   run the plugin, which must exit with STATUS
//	image FILE DIR         write the image that FILE describes (see testimage.Parse) as a layout
//	valid-report FILE      check FILE, or stdout, against the published JSON Schema
//	valid-sarif FILE       check it against SARIF's schema and GitHub's rules
//	valid-junit FILE       check that it is JUnit XML that adds up
//	resave FROM TO HOW...  copy a file, with each OLD=>NEW replaced, or as crlf, cr, bom, utf16le or utf16be
//	pack DIR FILE          write what DIR holds as a .tgz
//	paste-waivers FROM TO  write a config file of the waivers that a report suggests
//	keeps-fields OLD NEW   check that the JSON in NEW has every field of OLD, and its values outside the gate's objections
//	unmark FILE            drop a UTF-16 file's byte order mark
func TestScripts(t *testing.T) {
	params := scriptParams()
	params.Dir = "testdata/script"
	testscript.Run(t, params)
}

func scriptParams() testscript.Params {
	return testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Setenv("PLUGIN_DIR", filepath.SplitList(env.Getenv("PATH"))[0])
			env.Setenv("NEXT_YEAR", time.Now().AddDate(1, 0, 0).Format(time.DateOnly))
			env.Setenv("REPO", checkout.Path())
			env.Setenv("CONTAINERS_REGISTRIES_CONF", os.DevNull)
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"sccfit": runPlugin, "image": writeImage, "valid-report": checkSchema,
			"valid-sarif": fileCheck(checkSARIF), "valid-junit": fileCheck(checkJUnit), "resave": resave, "pack": pack,
			"paste-waivers": pasteWaivers, "keeps-fields": keepsFields, "unmark": unmark, "follow-plan": followPlan, "repeat-manifest": repeatManifest,
		},
	}
}

func runPlugin(ts *testscript.TestScript, negated bool, arguments []string) {
	if negated || len(arguments) == 0 {
		ts.Fatalf("usage: sccfit STATUS ARG...")
	}
	status := 0
	err := ts.Exec("oc-sccfit", arguments[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != arguments[0] {
		ts.Fatalf("exit status %d, want %s", status, arguments[0])
	}
}

func writeImage(ts *testscript.TestScript, negated bool, arguments []string) {
	if negated || len(arguments) != 2 {
		ts.Fatalf("usage: image FILE DIR")
	}
	image, err := testimage.Parse(ts.ReadFile(arguments[0]))
	ts.Check(err)
	ts.Check(image.WriteLayout(ts.MkAbs(arguments[1])))
}
