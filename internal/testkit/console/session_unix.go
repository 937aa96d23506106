//go:build unix

package console

import "syscall"

// ownSession makes the terminal the program's controlling one, so that it hears of resizes.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true, Setctty: true} }
