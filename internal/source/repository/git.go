package repository

// Git finds a revision of a git repository that is not the one being scanned. An empty revision is the default branch.
func (f *Finder) Git(url, _ string) (Found, *Missing) {
	if dir, ok := f.StandIn(url); ok {
		return Found{Path: dir}, nil
	}
	return Found{}, f.notFetched("the repository "+Shown(url)+" was not fetched", "--remote-bases", f.options.FetchGit, url)
}
