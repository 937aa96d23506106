package source

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// accountSpellings are the ways in which one string names a service account and its namespace.
var accountSpellings = []struct {
	sign    string // in every match, and far quicker to look for
	pattern *lazy.Pattern
}{
	{"system:serviceaccount:", spelled(`system:serviceaccount:NAMESPACE:NAME`)},           // Kubernetes, and the clouds that trust its tokens
	{"/sa/", spelled(`\bns/NAMESPACE/sa/NAME`)},                                           // SPIFFE, Istio
	{".svc.id.goog[", spelled(`\.svc\.id\.goog\[NAMESPACE/NAME`)},                         // GKE
	{".serviceaccount.identity.", spelled(`NAME\.NAMESPACE\.serviceaccount\.identity\.`)}, // Linkerd
}

func spelled(form string) *lazy.Pattern {
	return lazy.Regexp(strings.NewReplacer(
		"NAMESPACE", `(?P<namespace>[a-z0-9-]+|\*)`, "NAME", `(?P<name>[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?)`).Replace(form))
}

// accountKey matches a field that holds the names of service accounts, however it is punctuated.
var accountKey = lazy.Regexp(`(?i)service[-_.]?accounts?[-_.]?(names?|refs?)?$`)

// addMentions records the service accounts that an object names. Bindings and SCCs are read as
// policy, and a workload's own account is no mention.
func (inv *Inventory) addMentions(o object) {
	if isPolicy(o) || o.is("Secret", "") || o.kind == "CustomResourceDefinition" || o.kind == "Template" || o.node.Get("items") != nil {
		return
	}
	var accounts []workload.Key
	isWorkload := o.isWorkload()
	o.node.Walk(func(node *document.Node) {
		accounts = append(accounts, accountsInText(node.Value)...)
		if node.Kind == document.Mapping && !isWorkload && node.Get("containers") == nil {
			accounts = append(accounts, accountsInFields(node, o.key().Namespace)...)
		}
	})
	for _, account := range accounts {
		if account.Namespace == "*" {
			account.Namespace = ""
		}
		inv.Mentions = append(inv.Mentions, workload.Mention{Account: account, By: o.String()})
	}
}

func accountsInText(text string) (accounts []workload.Key) {
	for _, s := range accountSpellings {
		if !strings.Contains(text, s.sign) {
			continue
		}
		for _, match := range s.pattern.FindAllStringSubmatch(text, -1) {
			accounts = append(accounts, workload.Key{Namespace: match[s.pattern.SubexpIndex("namespace")], Name: match[s.pattern.SubexpIndex("name")]})
		}
	}
	return accounts
}

// accountsInFields returns those that a mapping refers to, in an object of the namespace home.
func accountsInFields(mapping *document.Node, home string) (accounts []workload.Key) {
	add := func(name string, beside *document.Node) {
		if name != "" {
			accounts = append(accounts, accountBeside(name, beside, home))
		}
	}
	if mapping.Text("kind") == "ServiceAccount" {
		add(mapping.Text("name"), mapping)
	}
	for _, field := range mapping.All() {
		// With this, an operator is only told to run its own pods as usual.
		if !accountKey.MatchString(field.Key) || field.Key == "serviceAccountName" && field.Value == "default" {
			continue
		}
		items := []*document.Node{field}
		if field.Kind == document.List {
			items = field.All()
		}
		for _, item := range items {
			if item.Kind == document.String {
				add(item.Value, mapping)
			}
			add(item.Text("name"), item)
			for _, name := range item.All("names") {
				add(name.Value, mapping)
			}
		}
	}
	return accounts
}

// accountBeside finds the namespace of an account from the fields beside its name. If they leave
// it open it may be any, but every namespace has a default, so that one is the object's own.
func accountBeside(name string, fields *document.Node, home string) workload.Key {
	if namespace, name, ok := strings.Cut(name, "/"); ok {
		return workload.Key{Namespace: namespace, Name: name}
	}
	namespace := fields.Text("namespace")
	selectsNamespaces := slices.ContainsFunc(fields.All(), func(field *document.Node) bool { return strings.Contains(strings.ToLower(field.Key), "namespace") })
	if name == "default" && !selectsNamespaces {
		namespace = home
	}
	return workload.Key{Namespace: namespace, Name: name}
}

// AllObjects returns the objects of every unit, whichever workloads they are deployed with.
func (inv *Inventory) AllObjects() *workload.Scope {
	all := &workload.Scope{}
	for _, unit := range inv.units {
		all.AddObjects(&unit.objects.Scope)
	}
	return all
}
