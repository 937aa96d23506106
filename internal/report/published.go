package report

import (
	"fmt"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// alsoKnownAs gives an image's platform and its other tags: "linux/arm64, also tagged 1.4, latest".
func alsoKnownAs(p *result.Published) string {
	const shown = 5
	platform := p.Platform + prefixed(" of the index ", p.Index)
	if len(p.Tags) < 2 {
		return platform
	}
	others := p.Tags[1:]
	text := "also tagged " + strings.Join(others[:min(len(others), shown)], ", ")
	if more := len(others) - shown; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return strings.TrimPrefix(platform+", "+text, ", ")
}

const layersHeading = "Layers that cause the most failures"

// blame gives "14 images in 3 repositories".
func blame(layer result.BlamedLayer) string {
	if layer.Repositories == 1 {
		return Count(layer.Images, "image")
	}
	return fmt.Sprintf("%d images in %d repositories", layer.Images, layer.Repositories)
}

func (p *page) layers(layers []result.BlamedLayer) {
	if len(layers) == 0 {
		return
	}
	p.line(p.paint(bold, layersHeading))
	for _, layer := range layers {
		p.line("  ", blame(layer), "   ", p.paint(faint, layer.Digest))
		if layer.Instruction != "" {
			p.paragraph("    ", cyan, layer.Instruction)
		}
		for _, cause := range layer.Causes {
			p.paragraph("    ", plain, cause)
		}
	}
	p.line()
}

// noun is what the report's results are.
func noun(report *result.Report) string {
	if len(report.Results) > 0 && report.Results[0].Published != nil || report.Shard != nil {
		return "image"
	}
	return "workload"
}
