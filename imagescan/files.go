package imagescan

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Stat describes the entry that an absolute path leads to, following links. The
// error is fs.ErrNotExist only where the entry is known to be missing.
func (img *Image) Stat(name string) (model.File, error) {
	found, err := img.lookUp("stat", name)
	if err != nil {
		return model.File{}, err
	}
	return describeFile(found.Path, found.Node, account.Load(img.files)), nil
}

// ReadDir lists a directory in name order. Links in it are not followed.
func (img *Image) ReadDir(name string) ([]model.File, error) {
	found, err := img.lookUp("readdir", name)
	if err != nil {
		return nil, err
	}
	if !found.Node.IsDir() {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: tree.ErrNotDir}
	}
	files, accounts := make([]model.File, 0, found.Node.Len()), account.Load(img.files)
	for _, child := range found.Node.Names() {
		files = append(files, describeFile(path.Join(found.Path, child), found.Node.Child(child), accounts))
	}
	return files, nil
}

// ReadFile returns a text file's content, or ErrNoContent if that was not kept.
func (img *Image) ReadFile(name string) ([]byte, error) {
	found, err := img.lookUp("read", name)
	if err != nil {
		return nil, err
	}
	content, err := found.Node.Read()
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return slices.Clone(content), nil
}

func (img *Image) lookUp(op, name string) (tree.Found, error) {
	found, err := img.files.Resolve(name, tree.Lookup{})
	if errors.Is(err, tree.ErrNotExist) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return found, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return found, nil
}

func describeFile(name string, node *tree.Node, accounts account.Table) model.File {
	file := node.File(name)
	file.Owner = accounts.Owner(node.UID, node.GID)
	return file
}
