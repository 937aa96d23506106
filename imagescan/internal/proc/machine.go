package proc

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// RuntimeName is the actor before the container's first program runs.
const RuntimeName = "the runtime"

// Machine is a container that is ready to start. It is not safe for concurrent use.
type Machine struct {
	kernel.Namespace
	image    *tree.Tree // as it was built
	config   model.Config
	accounts account.Table
	catalog  Catalog
	texts    map[*tree.Node]string

	owner *model.Identity // the image's own user, once it is asked for

	Identity  model.Identity
	creds     kernel.Credentials
	Argv      []string
	Env       map[string]string // to be read through Reads
	Reads     *Reads            // nil in a build
	dir       string
	portFloor int
	moreEnv   bool

	origin   *model.Origin // the RUN line, in a build
	guessing bool          // the build user's IDs are not known
}

// NewMachine creates a container as CRI-O does. Its error is one of account.Identify.
func NewMachine(image *tree.Tree, config model.Config, process model.Process, volumes kernel.Volumes, catalog Catalog) (*Machine, error) {
	id, err := account.Identify(image, config, process)
	if err != nil {
		return nil, err
	}
	m := &Machine{
		Namespace: kernel.Namespace{Files: image.Fork(), ReadOnlyRoot: process.ReadOnlyRoot},
		image:     image, config: config, catalog: catalog, texts: map[*tree.Node]string{},
		Identity: id, creds: kernel.NewCredentials(id, process.Capabilities, process.NoNewPrivileges),
		Argv: Argv(config, process), portFloor: process.PortFloor, moreEnv: process.MoreEnv,
		Reads: NewReads(),
	}
	m.Files.Update("/", func(root *tree.Meta) { // the overlay's root, whatever the layers say
		root.Mode, root.UID, root.GID, root.Unsettled, root.Origin = 0o555, 0, 0, false, nil
	})
	account.Inject(m.Files, id, process.Mounts)
	m.accounts = account.Load(image)
	for _, name := range config.Volumes {
		m.MakeDir(path.Join("/", name), m.creds.UID, m.creds.GID)
	}
	dir := path.Join("/", cmp.Or(process.WorkingDir, config.WorkingDir))
	m.MakeDir(dir, 0, 0)
	m.MountSystem(m.creds, process.Privileged)
	m.MountPod(process, volumes, Unknown+"\n")
	m.MakeDir(dir, 0, 0)
	m.dir = m.Resolve(dir).Path
	m.setEnv(m.home(), config.Env, process.Env)
	if Known(m.Env["HOME"]) {
		m.Identity.Home = m.Env["HOME"]
	}
	return m, nil
}

// home is HOME where nothing sets it. The runtime looks it up after the mounts are made.
func (m *Machine) home() string {
	if mount := m.MountAt(m.Resolve(account.PasswdFile).Path); mount == nil || mount.Volume == "" {
		return m.Identity.Home
	}
	if text, err := m.Files.ReadFile(account.PasswdFile); err != nil || !Known(string(text)) {
		return Unknown
	}
	user, _ := account.Load(m.Files).UserByID(m.creds.UID)
	return cmp.Or(user.Home, "/")
}

// builderCapabilities are what Docker and Buildah give a RUN line.
var builderCapabilities = strings.Fields(`AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD
	NET_BIND_SERVICE NET_RAW SETFCAP SETGID SETPCAP SETUID SYS_CHROOT`)

// nobody stands in for a user whose UID is not known.
const nobody = 65534

// NewBuilder creates the container of a RUN line.
func NewBuilder(image *tree.Tree, config model.Config, argv []string, origin *model.Origin, catalog Catalog) *Machine {
	id, err := account.Builder(image, config.User)
	m := &Machine{
		Namespace: kernel.Namespace{Files: image.Fork()}, image: image, config: config, catalog: catalog, texts: map[*tree.Node]string{},
		Identity: id, creds: kernel.NewCredentials(id, builderCapabilities, false), guessing: err != nil,
		accounts: account.Load(image), Argv: argv, origin: origin,
	}
	if err != nil {
		m.Identity.Home, m.creds.UID = Unknown, nobody
	}
	m.setEnv(m.Identity.Home, config.Env, nil)
	m.MountSystem(m.creds, false)
	dir := path.Join("/", config.WorkingDir)
	m.MakeDir(dir, 0, 0)
	m.dir = m.Resolve(dir).Path
	return m
}

// As returns the container as Docker would start it for another user.
func (m *Machine) As(id model.Identity) *Machine {
	other := *m
	other.Identity, other.creds, other.Env = id, kernel.NewCredentials(id, builderCapabilities, false), maps.Clone(m.Env)
	if m.Env["HOME"] == m.Identity.Home {
		other.Env["HOME"] = id.Home
	}
	return &other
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

// Config is the configuration of the image.
func (m *Machine) Config() model.Config { return m.config }

// ImageUser is who the image's own USER is.
func (m *Machine) ImageUser() (model.Identity, error) {
	if m.owner == nil {
		id, err := account.Builder(m.image, m.config.User)
		if err != nil {
			return id, err
		}
		m.owner = &id
	}
	return *m.owner, nil
}

func (m *Machine) setEnv(home string, image []string, pod []model.Variable) {
	m.Env = map[string]string{"PATH": DefaultPath, "HOME": home, "HOSTNAME": Unknown}
	if m.origin == nil {
		m.Env["KUBERNETES_SERVICE_HOST"], m.Env["KUBERNETES_SERVICE_PORT"] = Unknown, "443"
	}
	for _, pair := range image {
		name, value, _ := strings.Cut(pair, "=")
		m.Env[name] = value
	}
	for name := range m.Env { // a pod that leaves one of these alone has a value for it all the same
		m.Reads.name(name)
	}
	maps.Copy(m.Env, PodVariables(pod))
}

// Process returns the container's first process before it runs anything, with
// the capabilities that an ordinary program would have. It is for looking round.
func (m *Machine) Process() *Process {
	p := m.newRun(nil, nil).process()
	p.creds = p.creds.AfterExec(tree.Meta{})
	return p
}

// Describe gives the entry at a resolved path, with its owner's name.
func (p *Process) Describe(entry Entry) model.File { return *p.describe(entry.Path, entry.Node) }
