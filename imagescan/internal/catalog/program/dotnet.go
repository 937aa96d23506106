package program

import (
	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// dotnet runs an application's library with no need of its own. The SDK's commands first set up a home.
func dotnet(p *proc.Process) {
	command := value(operand(p.Args, 1))
	if command.Is("run", "build", "restore", "test", "publish", "watch", "new", "tool", "ef", "dev-certs", "user-secrets") {
		const log = "System.UnauthorizedAccessException: Access to the path '{path}' is denied."
		home, use := userDirectory(p, "DOTNET_CLI_HOME", "", ".dotnet")
		need(p, home, makeDirectory, proc.Note{Use: use, Log: log})
	}
	evidence.General(p)
}
