package cluster

import (
	"bytes"
	"cmp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// This file is the only one that goes by the wording of others' errors. They carry no code that says as much.

// refuser is the part of an API server that forbade a pod.
type refuser int

const (
	notRefused refuser = iota
	sccAdmission
	podSecurity
	otherRefuser // RBAC, a quota or a webhook
)

func refuserOf(err error) refuser {
	if !apierrors.IsForbidden(err) {
		return notRefused
	}
	return refuserIn(err.Error())
}

func refuserIn(message string) refuser {
	switch text := strings.ToLower(message); {
	case strings.Contains(text, "admission webhook"):
		return otherRefuser
	case strings.Contains(text, "violates podsecurity"):
		return podSecurity
	case strings.Contains(text, "security context constraint"), strings.Contains(text, "required scc"):
		return sccAdmission
	}
	return otherRefuser
}

// refusalReason leaves out the start of a refusal, which names a generated pod.
func refusalReason(err error) string {
	whole, reason, _ := strings.Cut(err.Error(), "is forbidden: ")
	return cmp.Or(reason, whole)
}

// fromCredentialPlugin reports whether client-go got no login from the kubeconfig's plugin.
func fromCredentialPlugin(err error) bool {
	return strings.Contains(err.Error(), "getting credentials")
}

// isLogGone reports whether the kubelet answered, as if it were the log, that the container has been removed.
func isLogGone(log []byte) bool {
	return bytes.HasPrefix(log, []byte("unable to retrieve container logs for "))
}
