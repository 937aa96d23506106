package proc

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// runtimeName is the actor before the container's first program runs.
const runtimeName = "the runtime"

// Machine is a container that is ready to start. It is not safe for concurrent use.
type Machine struct {
	image    *tree.Tree // as it was built
	files    *tree.Tree // with mounts
	config   model.Config
	accounts account.Table
	catalog  Catalog
	texts    map[*tree.Node]string

	owner *model.Identity // the image's own user, once it is asked for

	identity     model.Identity
	creds        credentials
	argv         []string
	env          map[string]string
	dir          string
	portFloor    int
	readOnlyRoot bool
	mounts       []mount
	volumes      Volumes

	origin   *model.Origin // the RUN line, in a build
	guessing bool          // the build user's IDs are not known
}

// NewMachine creates a container as CRI-O does. Its error is one of account.Identify.
func NewMachine(image *tree.Tree, config model.Config, process model.Process, volumes Volumes, catalog Catalog) (*Machine, error) {
	id, err := account.Identify(image, config, process)
	if err != nil {
		return nil, err
	}
	m := &Machine{
		image: image, files: image.Fork(), config: config, catalog: catalog, texts: map[*tree.Node]string{},
		identity: id, creds: newCredentials(id, process.Capabilities, process.NoNewPrivileges),
		argv: Argv(config, process), portFloor: process.PortFloor, readOnlyRoot: process.ReadOnlyRoot, volumes: volumes,
	}
	m.setEnv(config.Env, process.Env)
	m.files.Update("/", func(root *tree.Meta) { // the overlay's root, whatever the layers say
		root.Mode, root.UID, root.GID, root.Unsettled, root.Origin = 0o555, 0, 0, false, nil
	})
	account.Inject(m.files, id, process.Mounts)
	m.accounts = account.Load(image)
	for _, name := range config.Volumes {
		m.makeDir(path.Join("/", name), m.creds.uid, m.creds.gid)
	}
	dir := path.Join("/", cmp.Or(process.WorkingDir, config.WorkingDir))
	m.makeDir(dir, 0, 0)
	m.mountSystem(process.Privileged)
	m.mountPodFiles()
	m.mountVolumes(process.Mounts, volumes)
	m.makeDir(dir, 0, 0)
	m.dir = m.resolve(dir).Path
	return m, nil
}

// Argv is the command that a container runs.
func Argv(config model.Config, process model.Process) []string {
	switch {
	case len(process.Command) > 0:
		return slices.Concat(process.Command, process.Args)
	case len(process.Args) > 0:
		return slices.Concat(config.Entrypoint, process.Args)
	}
	return slices.Concat(config.Entrypoint, config.Cmd)
}

func (m *Machine) imageUser() (model.Identity, error) {
	if m.owner == nil {
		id, err := account.Builder(m.image, m.config.User)
		if err != nil {
			return id, err
		}
		m.owner = &id
	}
	return *m.owner, nil
}

func (m *Machine) setEnv(image []string, pod []model.Variable) {
	m.env = map[string]string{"PATH": DefaultPath, "HOME": m.identity.Home, "HOSTNAME": Unknown}
	if m.origin == nil {
		m.env["KUBERNETES_SERVICE_HOST"], m.env["KUBERNETES_SERVICE_PORT"] = Unknown, "443"
	}
	for _, pair := range image {
		name, value, _ := strings.Cut(pair, "=")
		m.env[name] = value
	}
	for _, v := range pod {
		if m.env[v.Name] = v.Value; v.Unknown {
			m.env[v.Name] = Unknown
		}
	}
}

// Process returns the container's first process before it runs anything, with
// the capabilities that an ordinary program would have. It is for looking round.
func (m *Machine) Process() *Process {
	p := m.newRun(nil, nil).process()
	p.creds = p.creds.afterExec(tree.Meta{})
	return p
}

// Describe gives the entry at a resolved path, with its owner's name.
func (p *Process) Describe(entry Entry) model.File { return *p.describe(entry.Path, entry.Node) }
