package helm

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/worker"
)

// renderer keeps a chart within the limits that docs/limits.md states.
var renderer = &worker.Job[rendering, Output]{Name: "helm", Do: rendering.run, Memory: 512 << 20, Time: 30 * time.Second}

func init() { renderer.Serve() }

type rendering struct {
	Release Release
	Drafts  document.Drafts
}

// Render is helm template, hooks included, with drafts in place of the values
// files and templates on disk. Its error repeats no value.
func (r *Release) Render(drafts document.Drafts) (Output, error) {
	job := rendering{*r, drafts}
	output, err := renderer.Run(job)
	if err != nil {
		return output, err
	}
	output.prepared = sync.OnceValue(func() prepared {
		again, _ := job.Release.prepare(drafts) // the worker has done the same, within the limits
		return again
	})
	texts := map[string]string{r.File(): ""}
	for i, made := range output.Objects {
		if _, known := texts[made.File]; !known {
			texts[made.File], _ = input.ReadText(made.File) // it only places findings
		}
		output.Objects[i].Template = texts[made.File]
	}
	return output, nil
}

func (j rendering) run() (output Output, err error) {
	ready, err := j.Release.prepare(j.Drafts)
	if err == nil {
		output, err = j.Release.render(ready)
	}
	values := sync.OnceValue(func() []string { return j.values(ready.chart) })
	if err != nil {
		err = errors.New(document.WithoutValues(err.Error(), values()...))
	}
	for i, gap := range output.Gaps {
		output.Gaps[i] = document.WithoutValues(gap, values()...)
	}
	return output, err
}

// objectName is what a key such as existingSecret holds, which is no secret itself.
var objectName = lazy.Regexp(`^[a-z\d./-]*$`)

// Secrets returns the release's values whose keys say that they are secret. A template may put one anywhere.
func (r *Release) Secrets() (known secret.Known) {
	for _, text := range (rendering{Release: *r}).values(nil) {
		root, _ := document.Parse(text) // rendering reports a broken one
		root.Walk(func(n *document.Node) {
			if strings.HasSuffix(strings.ToLower(n.Key), "password") || !objectName.MatchString(n.Value) {
				known.Add(n.Key, n.Value)
			}
		})
		if key, value, ok := strings.Cut(text, "="); ok && !strings.Contains(text, "\n") {
			known.Add(key, value)
		}
	}
	return known
}

// values returns each text that gives the chart a value. loaded may be nil.
func (j rendering) values(loaded *chart.Chart) []string {
	r := j.Release
	texts := append(strings.Split(strings.Join(slices.Concat(r.Set, r.SetString), ","), ","), r.Values)
	for _, name := range slices.Concat([]string{path.Join(r.Chart, ChartFile), path.Join(r.Chart, "values.yaml")}, r.DefaultValues, r.ValueFiles) {
		content, _ := ReadFile(name, j.Drafts) // what cannot be read is in no message
		texts = append(texts, input.Text(content))
	}
	for charts := []*chart.Chart{loaded}; len(charts) > 0 && loaded != nil; charts = append(charts[1:], charts[0].Dependencies()...) {
		defaults, _ := json.Marshal(charts[0].Values) // they came from JSON
		texts = append(texts, string(defaults))
	}
	return texts
}
