package compose

import (
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Origin is the Origin of a service's pod.
type Origin struct {
	files   []file
	service string
}

// attributes gives, for each field of a pod, the attributes of a service that may set it.
var attributes = map[string][]string{
	"image": {"image", "build"}, "command": {"entrypoint"}, "args": {"command"}, "env": {"environment", "env_file"}, "workingDir": {"working_dir"},
	"ports": {"ports", "expose"}, "volumes": {"volumes", "devices", "tmpfs"}, "volumeMounts": {"volumes", "tmpfs"},
	"runAsUser": {"user"}, "runAsGroup": {"user"}, "supplementalGroups": {"group_add"}, "sysctls": {"sysctls"},
	"privileged": {"privileged"}, "capabilities": {"cap_add", "cap_drop"}, "readOnlyRootFilesystem": {"read_only"},
	"seccompProfile": {"security_opt"}, "seLinuxOptions": {"security_opt"}, "allowPrivilegeEscalation": {"security_opt"},
	"hostNetwork": {"network_mode"}, "hostPID": {"pid"}, "hostIPC": {"ipc"},
}

// Locate implements workload.Origin.
func (o *Origin) Locate(field result.Path) result.Source {
	for _, segment := range slices.Backward(field) {
		if at, found := o.find(attributes[segment.Key]...); found {
			return at
		}
	}
	at := o.source(o.files[len(o.files)-1], &document.Node{})
	for _, f := range o.files {
		if node := f.root.Get("services", o.service); node != nil {
			at = o.source(f, node)
		}
	}
	return at
}

// find returns the place of the first of these attributes, in the last file that has one.
func (o *Origin) find(keys ...string) (result.Source, bool) {
	for _, f := range slices.Backward(o.files) {
		for _, key := range keys {
			if node := f.root.Get("services", o.service, key); node != nil && node.Kind != document.Null {
				return o.source(f, node), true
			}
		}
	}
	return result.Source{}, false
}

// source names the top layer, where a node is in a file beneath it.
func (o *Origin) source(f file, node *document.Node) result.Source {
	at := result.Source{File: f.path, Line: int(node.Line)}
	if top := o.files[len(o.files)-1].path; top != f.path {
		at.Via = "compose " + top
	}
	return at
}

// mounted is the Origin of a ConfigMap that stands for a mounted file or folder.
type mounted result.Source

func (m mounted) Locate(result.Path) result.Source { return result.Source(m) }
