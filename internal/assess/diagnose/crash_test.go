package diagnose

import (
	"strings"
	"testing"
)

func TestWhyAContainerCrashed(t *testing.T) {
	const denied = "mkdir: cannot create directory '/data/x': Permission denied\n"
	cause := func(crash Crash) string {
		switch {
		case len(crash.Denials) > 0 && crash.Denials[0].Doubt == "":
			return "denial"
		case len(crash.Denials) > 0:
			return "perhaps a denial"
		case crash.OtherCause:
			return "other"
		case crash.Suspect:
			return "suspect"
		}
		return "none"
	}
	for want, logs := range map[string][]string{
		"denial": {
			denied,
			"db:5432: connection refused\n" + denied,
			denied + "[INFO] Worker exiting (pid: 7)\n[INFO] Shutting down: Master\n[INFO] Reason: Worker failed to boot.\n",
			denied + "Error starting ApplicationContext\n",
			denied + "ValueError: Unable to configure handler 'file'\n",
		},
		"perhaps a denial": {
			denied + "Starting the shop\npanic: assignment to entry in nil map\n",
			"WARNING " + denied + "Configuration:\nqueue: memory\n",
			denied + "WARN the collector: connection refused\n",
			denied + strings.Repeat("loading\n", 30),
		},
		"other":   {denied + "db:5432: connection refused\nbye\n", "KeyError: 'DATABASE_URL'\n", "    at main (app.js:1)\nError: Cannot find module 'pg'\n"},
		"suspect": {"check the permissions of the spool\nbye\n", "unexpected uid, giving up\n", "root is required\n"},
		"none": {
			"", "exit status 1\n", "WARN " + denied + "panic: index out of range\n", "ERROR: permission denied for table orders\n",
			"db:5432: connection refused\n" + strings.Repeat("served\n", 30),
		},
	} {
		for _, log := range logs {
			if crash := ReadCrash(log); cause(crash) != want {
				t.Errorf("%s\ngot %+v, want %s", log, crash, want)
			}
		}
	}
}
