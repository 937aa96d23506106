package traffic

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/sccfit/sccfit/internal/lazy"
)

// variables are those of an .http file, as they were written.
type variables map[string]string

var (
	reference   = lazy.Regexp(`\{\{([^{}]*)\}\}`)
	environment = lazy.Regexp(`^\$(?:processEnv\s+|env\.)(\w+)$`)
)

// expand replaces each {{NAME}}, also in the values that it puts in.
func (v variables) expand(text string) (string, error) { return v.expandWithin(text, len(v)) }

func (v variables) expandWithin(text string, depth int) (expanded string, failure error) {
	expanded = reference.ReplaceAllStringFunc(text, func(match string) string {
		value, err := v.value(strings.TrimSpace(match[2:len(match)-2]), depth)
		failure = cmp.Or(failure, err)
		return value
	})
	return expanded, failure
}

func (v variables) value(name string, depth int) (string, error) {
	if value, defined := v[name]; defined && depth == 0 {
		return "", fmt.Errorf("{{%s}} is defined by way of itself", name)
	} else if defined {
		return v.expandWithin(value, depth-1)
	}
	if match := environment.FindStringSubmatch(name); match != nil {
		value, set := os.LookupEnv(match[1])
		if !set {
			return "", fmt.Errorf("the environment variable %s is not set", match[1])
		}
		return value, nil
	}
	switch name {
	case "$uuid", "$guid", "$random.uuid":
		return string(uuid.NewUUID()), nil
	case "$timestamp":
		return strconv.FormatInt(time.Now().Unix(), 10), nil
	case "$isoTimestamp":
		return time.Now().UTC().Format(time.RFC3339), nil
	case "$randomInt":
		return strconv.Itoa(rand.IntN(1000)), nil
	}
	return "", fmt.Errorf("{{%s}} has no value here; define it above, as in @NAME = VALUE, or use {{$processEnv NAME}}", name)
}
