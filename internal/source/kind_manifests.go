package source

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/workload"
)

// manifests is a file of YAML or JSON, or any file that the user named.
type manifests struct{}

func (manifests) detect(at entry) bool { return !at.isDir && (at.named || IsManifest(at.path)) }

func (manifests) read(l *loader, at entry) []piece {
	objects, in := &Inventory{}, l.settingAt(at.real)
	if in.named = at.named; l.addPath(objects, at.path, in) {
		objects.Manifests = []string{at.path}
	}
	return []piece{{objects: objects}}
}

// IsManifest reports whether a file is named as YAML or JSON is.
func IsManifest(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

// addPath reports whether the file held an object.
func (l *loader) addPath(inv *Inventory, name string, in setting) bool {
	var content []byte
	err := errors.New("there is no standard input")
	if name != Stdin {
		content, err = document.Drafts(nil).Read(name)
	} else if l.opts.Stdin != nil {
		content, err = input.ReadAll(l.opts.Stdin)
	}
	if err != nil {
		inv.unreadable(name, err)
		return false
	}
	return inv.addFile(&File{Path: name, Content: content}, in)
}

func (inv *Inventory) unreadable(path string, err error) {
	problem := result.Problem{Source: result.Source{File: path}}
	if syntax, ok := errors.AsType[*document.Error](err); ok {
		problem.Source.Line, problem.Message = syntax.Line, syntax.Message
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == path {
		problem.Message = "cannot be read: " + failed.Err.Error()
	} else {
		problem.Message = "cannot be read: " + err.Error()
	}
	inv.Problems = append(inv.Problems, problem)
}

// inFile is the place of the objects that stand in a file.
type inFile struct {
	file       *File
	via        string
	parameters Parameters
}

func (f inFile) origin(o object) workload.Origin {
	return &Written{File: f.file, Address: o.address, Parameters: f.parameters, via: f.via, object: o.node, template: workload.KindNamed(o.kind).Template}
}

func (f inFile) source(_ object, at *document.Node) result.Source {
	return result.Source{File: f.file.Path, Line: int(at.Line), Via: f.via}
}

// meantAsManifest tells a broken manifest from the other YAML and JSON in a repository. Azure's templates have a date as their apiVersion.
var meantAsManifest = lazy.Regexp(`(?m)^(apiVersion|kind)\s*:|"apiVersion"\s*:\s*"[a-z]`)

// addFile adds the objects in a file, and reports whether there were any. A file that the user named must have some.
func (inv *Inventory) addFile(file *File, from setting) bool {
	text := input.WithLF(input.Text(file.Content))
	if why := whyNotText(text); why != "" {
		inv.unreadable(file.Path, errors.New(why))
		return false
	}
	strict := from.named || meantAsManifest.MatchString(text)
	var documents []document.Document
	if strict || strings.Contains(text, "kind") || strings.Contains(text, "apiVersion") {
		documents = document.Split(text)
	}
	understood := make([]bool, len(documents))
	inv.addEach(len(documents), func(part *Inventory, i int) {
		root, err := documents[i].Parse()
		if err != nil && (from.named || strict && !isTemplate(documents[i], err) || templatesPods(documents[i].Text)) {
			part.unreadable(file.Path, err)
			understood[i] = true
			return
		}
		o := newObject(root, from, inFile{file: file, via: from.via})
		o.address.Document = i
		if understood[i] = part.addDocument(o); !understood[i] && !from.named && !isSavedReport(root) && embedsPods(root) {
			part.notRendered(file.Path, "it holds a workload or a grant inside other data", "scan that by itself")
			understood[i] = true
		}
	})
	if strings.Contains(text, "#@") && yttCode.MatchString(text) && templatesPods(text) {
		inv.notRendered(file.Path, "it is a ytt template, which was judged only as it stands", "scan what `ytt` prints")
	}
	if !slices.Contains(understood, true) {
		inv.accountFor(file.Path, text, from)
	}
	return slices.Contains(understood, true)
}

// isTemplate reports whether an object's document fails to parse at a tag of Jinja, Go or Mustache.
func isTemplate(doc document.Document, err error) bool {
	lines := strings.Split(doc.Text, "\n")
	syntax, ok := errors.AsType[*document.Error](err)
	if !ok || syntax.Line < doc.Line || syntax.Line >= doc.Line+len(lines) || !kindLine.MatchString(doc.Text) || !groupLine.MatchString(doc.Text) {
		return false
	}
	return templateTag.MatchString(lines[syntax.Line-doc.Line])
}

// templateTag matches a line that starts with a tag, or whose value does.
var templateTag = lazy.Regexp(`^[\s-]*([\w./-]+:\s+)?\{[{%]`)

// isSavedReport recognises what -o json wrote. It names workloads and proposes grants, and deploys none.
func isSavedReport(root *document.Node) bool {
	return root.Get("schemaVersion") != nil && root.Get("policy") != nil && root.Get("results") != nil
}

var lfsPointer = lazy.Regexp(`\Aversion https://git-lfs\.\S+\s+oid \S+\s+size \d{1,7}\s*\z`) // a larger file is data

// whyNotText names the cause where a file does not hold the text that its name promises.
func whyNotText(text string) string {
	switch {
	case strings.Contains(text, "\x00"):
		return "it holds NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8"
	case len(text) < 200 && lfsPointer.MatchString(text):
		return "it is a Git LFS pointer; run `git lfs pull`"
	}
	return ""
}

var (
	composeServices = lazy.Regexp(`(?m)^services:(?s:.*)^\s+(image|build):`)
	deploysChart    = lazy.Regexp(`(?m)^[\s-]*([\w.]+\.)?helm:(\s*$(?s:.*)^\s+chart_ref:|(?s:.*)\brepo:(?s:.*)\bchart:|(?s:.*)\bchart:(?s:.*)\brepo:)`)
	setsSecurity    = lazy.Regexp(`\b(privileged|host(Network|PID|IPC|Path)|runAsUser|fsGroup|capabilities|\w*[sS]ecurityContext)"?:`)
	yttCode         = lazy.Regexp(`(?m)(^|\s)#@ ?\w`)
)

// accountFor says why a file with no object in it was not judged.
func (inv *Inventory) accountFor(name, text string, from setting) {
	switch at := (result.Source{File: name}); {
	case from.named:
		inv.Problems = append(inv.Problems, result.Problem{Source: at, Message: "holds no Kubernetes object: nothing in it has an apiVersion and a kind"})
	case strings.Contains(text, "helm:") && (strings.Contains(text, "chart_ref:") || path.Base(name) == "fleet.yaml") && deploysChart.MatchString(text):
		inv.notRendered(name, "it has Ansible or Fleet deploy a chart", "scan the chart with these values")
	case strings.Contains(text, "services:") && composeServices.MatchString(text):
		inv.Coverage.PassOver(result.ComposeFile, name)
	case chartAbove(name) != "" && slices.Contains(helm.Environments(chartAbove(name)), name):
		inv.Coverage.PassOver(result.UnusedValues, name)
	case !from.valuesGiven && isStrayValues(name) && setsSecurity.MatchString(text):
		inv.notRendered(name, "it looks like a chart's values, sets pods' security, and was not rendered", "scan its chart with --values "+name)
	default:
		inv.Coverage.PassOver(result.NotKubernetes, name)
	}
}

// chartAbove returns the directory of the chart that a file lies in, or "".
func chartAbove(name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if exists(path.Join(dir, helm.ChartFile)) {
			return dir
		} else if dir == path.Dir(dir) || path.Base(dir) == ".." {
			return ""
		}
	}
}

// isStrayValues reports whether a file is named as values are, and lies outside any chart, whose tests have values too.
func isStrayValues(name string) bool {
	dir := path.Dir(name)
	return strings.Contains(path.Base(dir)+"/"+path.Base(name), "values") && path.Ext(name) != ".json" && chartAbove(name) == ""
}

func (inv *Inventory) notRendered(file, reason, settle string) {
	inv.Coverage.NotJudged = append(inv.Coverage.NotJudged, result.NotJudged{
		Check: result.CheckUnrendered, Source: result.Source{File: file}, Reason: reason, Settle: settle,
	})
}

// addDocument reports whether a document is a Kubernetes object, or was meant as one.
func (inv *Inventory) addDocument(o object) bool {
	makesPods := workload.KindNamed(o.kind).Name != ""
	switch {
	case o.kind != "" && o.apiVersion != "", o.kind == "List":
		inv.checkSeparator(o)
		inv.add(o)
	case makesPods && o.node.Get("metadata") != nil:
		inv.problem(o, o.node, "apiVersion is missing")
	case o.apiVersion != "" && o.node.Get("metadata") != nil && o.node.Get("spec") != nil:
		o.kind = "object"
		inv.problem(o, o.node, "kind is missing")
	default:
		return false
	}
	return true
}

// checkSeparator catches two objects that run together, of which kubectl keeps only the last.
func (inv *Inventory) checkSeparator(o object) {
	for _, key := range []string{"kind", "metadata"} {
		if node := o.node.Get(key); node != nil && node.Repeated == document.OtherValue && !o.isWorkload() {
			inv.mistake(o, node, "%s is a duplicate key, so the object before this one is lost: put a line of --- between the two", key)
			return
		}
	}
}
