//go:build !unix

package console

import "syscall"

func ownSession() *syscall.SysProcAttr { return nil }
