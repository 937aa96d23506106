// Package model is the vocabulary of imagescan: what an image holds, how a
// process is started in it, what that process is denied, and how an image can
// be changed. It is plain data.
package model

import (
	"fmt"
	"strconv"
	"strings"
)

// Config is the part of an image's configuration that decides how it starts.
type Config struct {
	User       string
	Entrypoint []string
	Cmd        []string
	Env        []string // NAME=value
	WorkingDir string
	Volumes    []string
	Ports      []string // as EXPOSE spells them: "80/tcp"

	// For a Dockerfile that builds on the image: its SHELL, and its ONBUILD triggers.
	Shell, OnBuild []string

	// Where USER, WORKDIR and the command were set, if that is known.
	UserOrigin, WorkingDirOrigin, CommandOrigin Origin
}

// PortNumbers lists the ports that the image exposes, without their protocols.
func (c Config) PortNumbers() (ports []int) {
	for _, spec := range c.Ports {
		number, _, _ := strings.Cut(spec, "/")
		if port, err := strconv.Atoi(number); err == nil {
			ports = append(ports, port)
		}
	}
	return ports
}

// Origin is what set a file or a setting: a layer of a built image, or a line
// of a Dockerfile. The zero Origin means that it is not known.
type Origin struct {
	Layer       int    `json:"layer,omitempty"` // counted from 1, base first
	Digest      string `json:"digest,omitempty"`
	File        string `json:"file,omitempty"`
	Line        int    `json:"line,omitempty"`
	Instruction string `json:"instruction,omitempty"` // shortened, and never with a variable's value
}

// String gives "Dockerfile:7" or "layer 3 (RUN ...)".
func (o Origin) String() string {
	switch {
	case o.File != "":
		return fmt.Sprintf("%s:%d", o.File, o.Line)
	case o.Layer > 0 && o.Instruction != "":
		return fmt.Sprintf("layer %d (%s)", o.Layer, o.Instruction)
	case o.Layer > 0:
		return fmt.Sprintf("layer %d", o.Layer)
	}
	return o.Instruction
}

// FileType is the kind of an entry in a file tree.
type FileType string

// The kinds of entry.
const (
	Regular   FileType = "file"
	Directory FileType = "directory"
	Symlink   FileType = "symlink"
	Special   FileType = "special" // a device, a socket or a pipe
)

// File describes one entry of a file tree.
type File struct {
	Path         string   `json:"path"`
	Type         FileType `json:"type"`
	Mode         Mode     `json:"mode"`
	UID          int64    `json:"uid"`
	GID          int64    `json:"gid"`
	Owner        string   `json:"owner,omitempty"` // "root:root", by the image's own passwd and group
	Link         string   `json:"link,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"` // permitted file capabilities, without "CAP_"
	Origin       Origin   `json:"origin,omitzero"`
	// Without the built image, the owner or the mode may be known only in part. It is then a guess.
	UnknownOwner bool `json:"unknownOwner,omitempty"`
	UnknownMode  bool `json:"unknownMode,omitempty"`
}

// Mode holds the twelve permission bits, as chmod numbers them.
type Mode uint16

// The special bits of a Mode.
const (
	Setuid Mode = 0o4000
	Setgid Mode = 0o2000
	Sticky Mode = 0o1000
)

// String gives the mode in octal: "0755".
func (m Mode) String() string { return fmt.Sprintf("%04o", uint16(m)) }

// MarshalText writes the mode in octal.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a mode in octal.
func (m *Mode) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%o", (*uint16)(m))
	return err
}

// Access is a set of the three permissions.
type Access uint8

// The permissions, numbered as in a mode.
const (
	Execute Access = 1 << iota // on a directory, search
	Write
	Read
)

// String spells the set as chmod does: "rw".
func (a Access) String() string {
	var letters strings.Builder
	for i, letter := range "rwx" {
		if a&(Read>>i) != 0 {
			letters.WriteRune(letter)
		}
	}
	return letters.String()
}

// MarshalText writes the set as letters.
func (a Access) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads a set of letters.
func (a *Access) UnmarshalText(text []byte) error {
	*a = 0
	for _, letter := range text {
		i := strings.IndexByte("rwx", letter)
		if i < 0 {
			return fmt.Errorf("access %q: only r, w and x are permissions", text)
		}
		*a |= Read >> i
	}
	return nil
}
