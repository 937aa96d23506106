package model

// Launch is a program that start-up runs, other than a standard command.
type Launch struct {
	Called string // its path as it was found, which may be a link
	Path   string // with links resolved; empty if it is not known to be there
	Args   []string
	Dir    string
}

// ImageName is what an image is called, whichever build of it this is.
type ImageName struct {
	Name string // a repository, with no tag
	// Local is true for an image in a file or a directory, whose Name is that one's, and says little.
	Local bool
}
