//go:build linux && (amd64 || arm64)

package tracer

import (
	"fmt"
	"io"
	"os"
	"syscall"
)

// connect carries one connection from outside the container, until either side ends it.
func connect(port int) error {
	socket, err := dial(syscall.AF_INET, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}})
	if err != nil {
		if socket, _ = dial(syscall.AF_INET6, &syscall.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}}); socket == nil {
			return fmt.Errorf("port %d: %w", port, err)
		}
	}
	go func() {
		// A server may answer before it has read all, so only the end of the input ends the connection.
		if _, err := io.Copy(socket, os.Stdin); err == nil {
			_ = syscall.Shutdown(int(socket.Fd()), syscall.SHUT_RDWR) // it may be closed already
		}
	}()
	_, err = io.Copy(os.Stdout, socket)
	return err
}

// dial does without package net, which would double the size of the tracer.
func dial(family int, address syscall.Sockaddr) (*os.File, error) {
	descriptor, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Connect(descriptor, address); err != nil {
		syscall.Close(descriptor)
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), "socket"), nil
}
