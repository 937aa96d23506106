package result_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
)

var update = flag.Bool("update", false, "write the JSON Schema from the types")

func TestSchemaFollowsTheTypes(t *testing.T) {
	t.Chdir("../..")
	checkSchema[result.Report](t, "report")
	checkSchema[result.Plan](t, "plan")
}

func checkSchema[T any](t *testing.T, name string) {
	t.Helper()
	schemaFile := "docs/schema/" + name + ".schema.json"
	// Later releases add fields, so a reader must allow for more.
	reflector := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, AllowAdditionalProperties: true, Mapper: special}
	for _, dir := range []string{"internal/result", "imagescan/model"} {
		if err := reflector.AddGoComments("github.com/sccfit/sccfit", dir); err != nil {
			t.Fatal(err)
		}
	}
	schema := reflector.Reflect(new(T))
	schema.Title = "sccfit " + name
	schema.Properties.Value("schemaVersion").Const = result.SchemaVersion
	optionalWhenZero(schema, reflect.TypeFor[T](), schema)

	want, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	if want = append(want, '\n'); *update {
		if err := os.WriteFile(schemaFile, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(schemaFile); string(got) != string(want) {
		t.Errorf("%s is out of date; run make docs", schemaFile)
	}
}

// optionalWhenZero teaches the schema of the omitzero option, which the reflector does not know.
func optionalWhenZero(root *jsonschema.Schema, of reflect.Type, schema *jsonschema.Schema) {
	for field := range of.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if options == "omitzero" {
			schema.Required = slices.DeleteFunc(schema.Required, func(required string) bool { return required == name })
		}
		inner := field.Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if definition := root.Definitions[inner.Name()]; definition != nil && inner.Kind() == reflect.Struct {
			optionalWhenZero(root, inner, definition)
		}
	}
}

func special(of reflect.Type) *jsonschema.Schema {
	switch of {
	case reflect.TypeFor[result.Verdict]():
		return oneOf(result.Verdicts...)
	case reflect.TypeFor[result.Privilege]():
		return oneOf(result.Privileges...)
	case reflect.TypeFor[result.Basis]():
		return oneOf(result.OnAdmission, result.OnPermissions, result.Traced, result.Observed)
	case reflect.TypeFor[result.Severity]():
		return oneOf(result.Error, result.Warning, result.Info)
	case reflect.TypeFor[result.RemedyKind]():
		return oneOf(result.ManifestRemedy, result.ImageRemedy, result.GrantRemedy)
	case reflect.TypeFor[result.Actor]():
		return oneOf(result.Developer, result.ImageOwner, result.ProjectAdmin, result.ClusterAdmin)
	case reflect.TypeFor[result.Proof]():
		return oneOf(result.Unproven, result.Doubtful, result.Judged, result.Seen)
	case reflect.TypeFor[result.Outcome]():
		return oneOf(result.Started, result.Running, result.Exited, result.Crashed, result.Stalled, result.NotRun)
	case reflect.TypeFor[result.Status]():
		return oneOf(result.Passed, result.Failed, result.Incomplete)
	case reflect.TypeFor[result.WaiverState]():
		return oneOf(result.Applied, result.Expired, result.Unused)
	case reflect.TypeFor[model.Mode]():
		return &jsonschema.Schema{Type: "string", Pattern: "^[0-7]{4}$"}
	case reflect.TypeFor[model.Access]():
		return &jsonschema.Schema{Type: "string", Pattern: "^r?w?x?$"}
	case reflect.TypeFor[corev1.PodSecurityContext](), reflect.TypeFor[corev1.SecurityContext]():
		return &jsonschema.Schema{Type: "object", Description: "As Kubernetes serialises a core/v1 " + of.Name() + "."}
	}
	return nil
}

func oneOf[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, value)
	}
	return schema
}
