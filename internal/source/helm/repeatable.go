package helm

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"
)

type certificate struct{ Cert, Key string }

// RepeatableFunctions replace the template functions that give another result each
// time. A report must not change between runs, and a fix is proven by comparing
// two renderings. Not making keys also saves seconds.
func RepeatableFunctions() template.FuncMap {
	functions := template.FuncMap{
		"randNumeric": func(count int) string { return strings.Repeat("1", count) },
		"randBytes":   func(count int) string { return base64.StdEncoding.EncodeToString(make([]byte, count)) },
		"randInt":     func(least, _ int) int { return least },
		"shuffle":     func(text string) string { return text },
		"uuidv4":      func() string { return "00000000-0000-4000-8000-000000000000" },
		"now":         func() time.Time { return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) },
		"keys":        sortedKeys,
		"values": func(mapping map[string]any) (values []any) {
			for _, key := range sortedKeys(mapping) {
				values = append(values, mapping[key])
			}
			return values
		},
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii"} {
		functions[name] = func(count int) string { return strings.Repeat("x", count) }
	}
	for _, name := range []string{"genPrivateKey", "bcrypt", "htpasswd", "encryptAES"} {
		functions[name] = func(...any) string { return "generated" }
	}
	for _, name := range []string{
		"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey", "buildCustomCert",
	} {
		functions[name] = func(...any) certificate { return certificate{"generated", "generated"} }
	}
	return functions
}

func sortedKeys(mappings ...map[string]any) []string {
	keys := []string{}
	for _, mapping := range mappings {
		keys = append(keys, slices.Sorted(maps.Keys(mapping))...)
	}
	return keys
}
