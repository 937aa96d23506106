//go:build !unix

package engine

import "os/exec"

func detach(*exec.Cmd) {}

func ownLimits() []string { return nil }
