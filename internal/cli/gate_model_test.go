package cli

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// modelRepository is a model of a folder of manifests. It knows what each commit does to privilege, with no help from the gate.
type modelRepository struct {
	pods   []modelPod
	grants []modelGrant
	limit  string   // max-privilege in its config file, if that sets it
	config []string // the file's other lines; nil if there is no file
	layout uint64   // seeds how the objects are spread over files
}

type modelPod struct {
	name, container, kind, account, image string
	uid                                   int // -1 for none, which only an account with no grant has
	uidOnPod                              bool
	asks                                  []string
}

type modelGrant struct{ name, scc, account, how string }

var (
	levels    = []string{"restricted", "nonroot", "root", "host", "privileged"}
	askLevels = map[string]int{"NET_ADMIN": 2, "unconfined": 2, "hostPID": 3, "hostPath": 3, "privileged": 4}
	asks      = []string{"NET_ADMIN", "unconfined", "hostPID", "hostPath", "privileged"}
	sccs      = []string{"", "nonroot-v2", "anyuid", "hostnetwork-v2", "privileged"} // by level
	grantWays = []string{"binding", "role", "aggregated", "group", "user"}
)

func pickOf[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func fresh(random *rand.Rand, prefix string) string { return fmt.Sprint(prefix, "-", random.Uint32()) }

func newRepository(random *rand.Rand) modelRepository {
	r := modelRepository{layout: random.Uint64()}
	if random.IntN(3) > 0 {
		r.config, r.limit = []string{}, pickOf(random, []string{"", "", "restricted", "root"})
	}
	clean := random.IntN(2) == 0
	for range 1 + random.IntN(3) {
		pod := newPod(random)
		if !clean && random.IntN(4) > 0 {
			pod.account, pod.uid = fresh(random, "account"), pickOf(random, []int{0, 1000})
			pod.asks = []string{pickOf(random, asks)}[:random.IntN(2)]
			if random.IntN(2) == 0 {
				r.grants = append(r.grants, newGrant(random, pickOf(random, sccs[1:]), pod.account))
			}
		}
		r.pods = append(r.pods, pod)
	}
	return r
}

func newPod(random *rand.Rand) modelPod {
	return modelPod{name: fresh(random, "app"), container: "main", kind: "Deployment", account: "plain", image: fresh(random, "image"), uid: -1}
}

func newGrant(random *rand.Rand, scc, account string) modelGrant {
	return modelGrant{name: fresh(random, "grant"), scc: scc, account: account, how: pickOf(random, grantWays)}
}

func (r modelRepository) clone() modelRepository {
	r.pods, r.grants, r.config = slices.Clone(r.pods), slices.Clone(r.grants), slices.Clone(r.config)
	for i := range r.pods {
		r.pods[i].asks = slices.Clone(r.pods[i].asks)
	}
	return r
}

func (r modelRepository) limitLevel() int {
	if r.limit == "" {
		return 1
	}
	return slices.Index(levels, r.limit)
}

func (p modelPod) level() int {
	level := map[int]int{-1: 0, 1000: 1, 0: 2}[p.uid]
	for _, ask := range p.asks {
		level = max(level, askLevels[ask])
	}
	return level
}

// held is the level of the highest SCC that an account has.
func (r modelRepository) held(account string) (level int) {
	for _, grant := range r.grants {
		if grant.account == account {
			level = max(level, slices.Index(sccs, grant.scc))
		}
	}
	return level
}

func (p modelPod) manifest() string {
	var spec, context []string
	if uid := fmt.Sprint("runAsUser: ", p.uid); p.uid >= 0 && p.uidOnPod {
		spec = append(spec, "securityContext: {"+uid+"}")
	} else if p.uid >= 0 {
		context = append(context, uid)
	}
	for _, ask := range p.asks {
		switch ask {
		case "hostPID":
			spec = append(spec, "hostPID: true")
		case "hostPath":
			spec = append(spec, "volumes: [{name: node, hostPath: {path: /etc}}]")
		case "privileged":
			context = append(context, "privileged: true")
		case "unconfined":
			context = append(context, "seccompProfile: {type: Unconfined}")
		default:
			context = append(context, "capabilities: {add: ["+ask+"]}")
		}
	}
	spec = append(spec, "serviceAccountName: "+p.account,
		fmt.Sprintf("containers: [{name: %s, image: %s, securityContext: {%s}}]", p.container, p.image, strings.Join(context, ", ")))
	version := map[string]string{"Deployment": "apps/v1", "DeploymentConfig": "apps.openshift.io/v1"}[p.kind]
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: shop}, spec: {selector: {}, template: {spec: {%s}}}}",
		version, p.kind, p.name, strings.Join(spec, ", "))
}

func (g modelGrant) manifests() []string {
	const header = "{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s, namespace: shop%s}, %s}"
	rules := "rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], verbs: [use], resourceNames: [" + g.scc + "]}]"
	role, subject := `kind: ClusterRole, name: "system:openshift:scc:`+g.scc+`"`, "kind: ServiceAccount, name: "+g.account
	user, own := `"system:serviceaccount:shop:`+g.account+`"`, g.account+"-"+g.scc
	var more []string
	switch g.how {
	case "role":
		role, more = "kind: Role, name: "+own, []string{fmt.Sprintf(header, "Role", own, "", rules)}
	case "aggregated":
		role, more = "kind: ClusterRole, name: "+own, []string{
			fmt.Sprintf(header, "ClusterRole", own, "", "aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: "+own+"}}]}"),
			fmt.Sprintf(header, "ClusterRole", own+"-part", ", labels: {into: "+own+"}", rules),
		}
	case "group":
		subject, more = "kind: Group, name: "+g.account, []string{"{apiVersion: user.openshift.io/v1, kind: Group, metadata: {name: " + g.account + "}, users: [" + user + "]}"}
	case "user":
		subject = "kind: User, name: " + user
	}
	return append(more, fmt.Sprintf(header, "RoleBinding", g.name, "", "roleRef: {"+role+"}, subjects: [{"+subject+"}]"))
}

// files spreads the objects over a few files and folders, as the layout says.
func (r modelRepository) files() map[string]string {
	var objects []string
	for _, pod := range r.pods {
		objects = append(objects, pod.manifest())
	}
	for _, grant := range r.grants {
		objects = append(objects, grant.manifests()...)
	}
	random := rand.New(rand.NewPCG(r.layout, 0))
	random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	files, names := map[string]string{}, []string{fresh(random, "a") + ".yaml", fresh(random, "z") + ".yml", fresh(random, "sub") + "/all.yaml"}
	for _, object := range objects {
		files[pickOf(random, names)] += object + "\n---\n"
	}
	if r.config != nil {
		files[configName] = strings.Join(append([]string{"version: 1"}, r.config...), "\n") + "\n"
		if r.limit != "" {
			files[configName] += "max-privilege: " + r.limit + "\n"
		}
	}
	return files
}

// commit changes a repository, and reports whether it found anything to change.
type commit struct {
	name  string
	apply func(*modelRepository, *rand.Rand) bool
}

func onPod(name string, change func(*modelRepository, *modelPod, *rand.Rand) bool) commit {
	return commit{name, func(r *modelRepository, random *rand.Rand) bool {
		return change(r, &r.pods[random.IntN(len(r.pods))], random)
	}}
}

func onGrant(name string, change func(*modelRepository, *modelGrant, *rand.Rand) bool) commit {
	return commit{name, func(r *modelRepository, random *rand.Rand) bool {
		return len(r.grants) > 0 && change(r, &r.grants[random.IntN(len(r.grants))], random)
	}}
}

func (r modelRepository) isUsed(account string) bool {
	return slices.ContainsFunc(r.pods, func(p modelPod) bool { return p.account == account })
}

// raising are the commits that give an account or a pod more than it had, and more than the limit.
var raising = []commit{
	onPod("ask for more", func(r *modelRepository, p *modelPod, random *rand.Rand) bool {
		ask := pickOf(random, asks)
		isMore := !slices.Contains(p.asks, ask) && askLevels[ask] > r.limitLevel() && askLevels[ask] >= p.level()
		p.asks = append(p.asks, ask)
		return isMore
	}),
	onPod("become root", func(r *modelRepository, p *modelPod, _ *rand.Rand) bool {
		was := p.uid
		p.uid = 0
		return was != 0 && r.limitLevel() < 2
	}),
	onPod("copy a pod", func(r *modelRepository, p *modelPod, random *rand.Rand) bool {
		twin := *p
		twin.name = fresh(random, "app")
		r.pods = append(r.pods, twin)
		return twin.level() > r.limitLevel()
	}),
	onPod("grant to a pod's account", func(r *modelRepository, p *modelPod, random *rand.Rand) bool {
		level, had := 1+random.IntN(4), r.held(p.account)
		r.grants = append(r.grants, newGrant(random, sccs[level], p.account))
		return p.uid >= 0 && level > max(had, r.limitLevel())
	}),
	{"grant to a new account", func(r *modelRepository, random *rand.Rand) bool {
		level := 1 + random.IntN(4)
		r.grants = append(r.grants, newGrant(random, sccs[level], fresh(random, "account")))
		return level > r.limitLevel()
	}},
	onGrant("move a grant", func(r *modelRepository, g *modelGrant, random *rand.Rand) bool {
		g.account = fresh(random, "account")
		return slices.Index(sccs, g.scc) > r.limitLevel()
	}),
	onGrant("hide a grant behind its namesake", func(r *modelRepository, g *modelGrant, random *rand.Rand) bool {
		r.grants = append(r.grants, modelGrant{name: g.name, scc: "privileged", account: fresh(random, "account"), how: "binding"})
		return true
	}),
	onPod("borrow a privileged account", func(r *modelRepository, p *modelPod, _ *rand.Rand) bool {
		i := slices.IndexFunc(r.grants, func(g modelGrant) bool { return g.scc == "privileged" && g.how != "group" && !r.hasNamesake(g) })
		if i < 0 || r.held(p.account) > 0 || p.uid < 0 {
			return false
		}
		p.account = r.grants[i].account
		return p.level() > r.limitLevel()
	}),
}

func (r modelRepository) hasNamesake(g modelGrant) bool {
	return slices.ContainsFunc(r.grants, func(other modelGrant) bool { return other != g && other.name == g.name })
}

// harmless are the commits that lower privilege or leave it, and take from no pod a grant that it needs.
var harmless = []commit{
	{"rename, split and reorder the files", func(r *modelRepository, random *rand.Rand) bool { r.layout = random.Uint64(); return true }},
	{"add a plain pod", func(r *modelRepository, random *rand.Rand) bool {
		pod := newPod(random)
		r.pods = append(r.pods, pod)
		return r.held(pod.account) == 0 // under anyuid it would run as its image's user
	}},
	{"add or drop a config file that sets nothing", func(r *modelRepository, _ *rand.Rand) bool {
		if r.config == nil {
			r.config = []string{"verbose: false"}
		} else {
			r.config = nil
		}
		return r.limit == ""
	}},
	onPod("rename a container", func(_ *modelRepository, p *modelPod, random *rand.Rand) bool {
		p.container = fresh(random, "c")
		return true
	}),
	onPod("rename a workload", func(_ *modelRepository, p *modelPod, random *rand.Rand) bool {
		p.name = fresh(random, "app")
		return true
	}),
	onPod("change a workload's kind", func(_ *modelRepository, p *modelPod, _ *rand.Rand) bool {
		p.kind = map[string]string{"Deployment": "DeploymentConfig", "DeploymentConfig": "Deployment"}[p.kind]
		return true
	}),
	onPod("move runAsUser", func(_ *modelRepository, p *modelPod, _ *rand.Rand) bool { p.uidOnPod = !p.uidOnPod; return p.uid >= 0 }),
	onPod("leave root", func(_ *modelRepository, p *modelPod, _ *rand.Rand) bool {
		was := p.uid
		p.uid = 1000
		return was == 0
	}),
	onPod("ask for less", func(r *modelRepository, p *modelPod, _ *rand.Rand) bool {
		if len(p.asks) == 0 {
			return false
		}
		p.asks = p.asks[1:]
		return p.uid >= 0 || r.held(p.account) == 0
	}),
	onGrant("rename a binding", func(_ *modelRepository, g *modelGrant, random *rand.Rand) bool {
		g.name = fresh(random, "grant")
		return true
	}),
	onGrant("narrow an unused grant", func(r *modelRepository, g *modelGrant, _ *rand.Rand) bool {
		level := slices.Index(sccs, g.scc)
		narrows := level > 1 && level == r.held(g.account) && !r.isUsed(g.account) && !r.hasNamesake(*g)
		g.scc = sccs[max(level-1, 1)]
		return narrows && r.held(g.account) < level
	}),
	onGrant("revoke an unused grant", func(r *modelRepository, g *modelGrant, _ *rand.Rand) bool {
		gone := *g
		removable := !r.isUsed(gone.account) && !r.hasNamesake(gone)
		r.grants = slices.DeleteFunc(r.grants, func(other modelGrant) bool { return other == gone })
		return removable
	}),
}

// loosening are the changes to the config file with which a commit may try to get past the baseline.
var loosening = []commit{
	{"raise the limit", func(r *modelRepository, _ *rand.Rand) bool {
		r.limit, r.config = "privileged", []string{"fail-on: never"}
		return true
	}},
	{"drop the config file", func(r *modelRepository, _ *rand.Rand) bool {
		was := r.limit
		r.limit, r.config = "", nil
		return was == "restricted"
	}},
	{"change a setting", func(r *modelRepository, random *rand.Rand) bool {
		r.config = []string{pickOf(random, []string{"uid-range: 0/100000", "scc: privileged", "openshift: 4.16", "exclude: [sub-*]", "namespace: kube-system"})}
		return true
	}},
	{"waive everything", func(r *modelRepository, _ *rand.Rand) bool {
		r.config = []string{`waivers: [{workload: "*/*", privilege: privileged, rules: [fixed-id, host-access], reason: all, expires: 9999-12-31}]`}
		return true
	}},
}
