package mirror

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"github.com/sccfit/sccfit/internal/input"
)

const systemConf = "/etc/containers/registries.conf"

// Load reads registries.conf, from the usual places if conf is empty, and files
// of mirror sets.
func Load(conf string, mirrorSets []string) (*Rules, error) {
	rules := &Rules{aliases: map[string]string{}}
	for _, file := range confFiles(conf) {
		if err := rules.addConf(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	for _, file := range mirrorSets {
		if err := rules.addSets(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return rules, nil
}

// confFiles lists the files to read. Later ones override earlier ones.
func confFiles(conf string) []string {
	if conf = cmp.Or(conf, os.Getenv("CONTAINERS_REGISTRIES_CONF")); conf != "" {
		return append([]string{conf}, dropIns(conf)...)
	}
	var own []string
	if home, err := os.UserHomeDir(); err == nil {
		conf = filepath.Join(home, ".config", "containers", "registries.conf")
		if own = dropIns(conf); exists(conf) {
			return append([]string{conf}, own...)
		}
	}
	if exists(systemConf) {
		return slices.Concat([]string{systemConf}, dropIns(systemConf), own)
	}
	return append(dropIns(systemConf), own...)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func dropIns(conf string) (files []string) {
	entries, _ := os.ReadDir(conf + ".d") // most machines have none
	for _, entry := range entries {
		if !entry.IsDir() && strings.HasSuffix(entry.Name(), ".conf") {
			files = append(files, filepath.Join(conf+".d", entry.Name()))
		}
	}
	return files
}

type confFile struct {
	Search   *[]string `toml:"unqualified-search-registries"`
	Aliases  map[string]string
	Helpers  []string `toml:"credential-helpers"`
	Registry []rule
	// Registries is the first version of the format.
	Registries struct{ Search, Insecure, Block struct{ Registries []string } }
}

func (r *Rules) addConf(file string) error {
	text, err := input.ReadText(file)
	if err != nil {
		return err
	}
	var conf confFile
	if _, err := toml.Decode(text, &conf); err != nil {
		return err
	}
	if conf.Search != nil {
		r.search = *conf.Search
	}
	if conf.Helpers != nil {
		r.Helpers = slices.DeleteFunc(conf.Helpers, func(name string) bool { return name == "containers-auth.json" })
	}
	maps.Copy(r.aliases, conf.Aliases)
	for _, next := range conf.Registry {
		next.Location = strings.TrimRight(next.Location, "/")
		next.Prefix = cmp.Or(strings.TrimRight(next.Prefix, "/"), next.Location)
		if next.Prefix == "" {
			return errors.New("a [[registry]] has neither prefix nor location")
		}
		for i, m := range next.Mirrors {
			if !slices.Contains([]string{"", "all", "digest-only", "tag-only"}, m.PullFrom) {
				return fmt.Errorf("pull-from-mirror is %q; it must be all, digest-only or tag-only", m.PullFrom)
			}
			next.Mirrors[i].Location = strings.TrimRight(m.Location, "/")
		}
		*ruleFor(&r.registries, next.Prefix) = next
	}
	old := conf.Registries
	r.search = append(r.search, old.Search.Registries...)
	for _, prefix := range old.Insecure.Registries {
		ruleFor(&r.registries, prefix).Insecure = true
	}
	for _, prefix := range old.Block.Registries {
		ruleFor(&r.registries, prefix).Blocked = true
	}
	return nil
}

// ruleFor returns the rule with just that prefix, adding it if need be.
func ruleFor(rules *[]rule, prefix string) *rule {
	i := slices.IndexFunc(*rules, func(r rule) bool { return r.Prefix == prefix })
	if i < 0 {
		i, *rules = len(*rules), append(*rules, rule{Prefix: prefix})
	}
	return &(*rules)[i]
}

// mirrorSet is any of the three kinds, or a List of them.
type mirrorSet struct {
	Items []mirrorSet
	Spec  struct {
		Digest []setEntry `yaml:"imageDigestMirrors"`
		Tag    []setEntry `yaml:"imageTagMirrors"`
		Policy []setEntry `yaml:"repositoryDigestMirrors"`
	}
}

type setEntry struct {
	Source       string
	Mirrors      []string
	SourcePolicy string `yaml:"mirrorSourcePolicy"`
}

func (r *Rules) addSets(file string) error {
	text, err := input.ReadText(file)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // the caller names the file
	}
	entries := 0
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var set mirrorSet
		switch err := documents.Decode(&set); {
		case errors.Is(err, io.EOF) && entries == 0:
			return errors.New("it holds no ImageDigestMirrorSet, ImageTagMirrorSet or ImageContentSourcePolicy with a mirror")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		for _, item := range append(set.Items, set) {
			entries += merge(&r.byDigest, item.Spec.Digest) + merge(&r.byDigest, item.Spec.Policy) + merge(&r.byTag, item.Spec.Tag)
		}
	}
}

// AddClusterSets adds the lists of mirror sets that an API server has sent. A pod that names a tag is
// read by the digest that it runs, which is in the tag's mirror.
func (r *Rules) AddClusterSets(lists [][]byte) error {
	for _, list := range lists {
		var sets mirrorSet
		if err := yaml.Unmarshal(list, &sets); err != nil {
			return fmt.Errorf("the cluster's mirror sets: %w", err)
		}
		for _, item := range sets.Items {
			merge(&r.byDigest, slices.Concat(item.Spec.Digest, item.Spec.Policy, item.Spec.Tag))
			merge(&r.byTag, item.Spec.Tag)
		}
	}
	return nil
}

// merge adds entries to rules, and returns how many had a mirror.
func merge(rules *[]rule, entries []setEntry) (n int) {
	for _, entry := range entries {
		if entry.Source == "" || len(entry.Mirrors) == 0 {
			continue
		}
		merged := ruleFor(rules, entry.Source)
		merged.Blocked = merged.Blocked || entry.SourcePolicy == "NeverContactSource"
		for _, location := range entry.Mirrors {
			merged.Mirrors = append(merged.Mirrors, replica{Location: location})
		}
		n++
	}
	return n
}
