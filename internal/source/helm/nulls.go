package helm

import (
	"maps"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// nullsIn returns the keys of each null among some values.
func nullsIn(values map[string]any, above []string) (nulls [][]string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		keys := append(slices.Clip(above), key)
		if table, ok := values[key].(map[string]any); ok {
			nulls = append(nulls, nullsIn(table, keys)...)
		} else if values[key] == nil {
			nulls = append(nulls, keys)
		}
	}
	return nulls
}

// tableOf returns the table that holds the last of some keys, or nil.
func tableOf(values map[string]any, keys []string) map[string]any {
	for _, key := range keys[:len(keys)-1] {
		values, _ = values[key].(map[string]any)
	}
	return values
}

func valueAt(values map[string]any, keys []string) any {
	return tableOf(values, keys)[keys[len(keys)-1]]
}

// disputedNulls returns where a chart's own values remove a default of one of its subcharts. Helm 3 obeys such a null, and
// Helm 4 keeps the default. The chart has been through ProcessDependencies, so its values have its subcharts' merged in.
func disputedNulls(loaded *chart.Chart, given, final map[string]any) [][]string {
	return slices.DeleteFunc(nullsIn(loaded.Values, nil), func(keys []string) bool {
		return len(keys) < 2 || subchart(loaded, keys[0]) == nil || valueAt(final, keys) == nil || valueAt(given, keys) != nil
	})
}

// lateNulls returns where the given values remove a default of a subchart, which Helm before 3.17 may leave in place.
func lateNulls(loaded *chart.Chart, given map[string]any) [][]string {
	return slices.DeleteFunc(nullsIn(given, nil), func(keys []string) bool {
		sub := subchart(loaded, keys[0])
		return len(keys) < 2 || sub == nil || valueAt(sub.Values, keys[1:]) == nil
	})
}

func spell(nulls [][]string) string {
	const shown = 3
	var names []string
	for _, keys := range nulls[:min(len(nulls), shown)] {
		names = append(names, strings.Join(keys, "."))
	}
	if len(nulls) > shown {
		names = append(names, "others")
	}
	return strings.Join(names, ", ")
}
