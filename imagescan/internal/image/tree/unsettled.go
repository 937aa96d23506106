package tree

import "github.com/sccfit/sccfit/imagescan/model"

const permissions model.Mode = 0o777

// Known gives the permission bits of Mode that are no guess.
func (m *Meta) Known() model.Mode {
	if !m.Unsettled || m.ModeSet {
		return permissions
	}
	return m.KnownBits
}

// Unsettle readies an entry for losing a part of what is known of it. It loses nothing yet.
func (m *Meta) Unsettle() {
	if !m.Unsettled {
		m.Unsettled, m.OwnerSet, m.GroupSet, m.ModeSet = true, true, true, true
	}
}

// ForgetMode makes an entry's mode unknown.
func (m *Meta) ForgetMode() {
	m.Unsettle()
	m.ModeSet, m.KnownBits, m.Packaged = false, 0, false
}

// Forget makes an entry's owner and mode unknown.
func (m *Meta) Forget() {
	m.ForgetMode()
	m.OwnerSet, m.GroupSet = false, false
}

// Settle ends the doubt about an entry once its owner, group and mode have all been set.
func (m *Meta) Settle() {
	if m.Unsettled && (!m.OwnerSet || !m.GroupSet || !m.ModeSet) {
		return
	}
	if m.Unsettled && m.Type == model.Regular && m.Content == nil {
		m.Size = max(m.Size, 1) // it is still not known to be empty
	}
	m.Unsettled, m.OwnerSet, m.GroupSet, m.ModeSet, m.KnownBits, m.Packaged, m.Doubt = false, false, false, false, 0, false, 0
}

// Chmod changes the mode. A bit is known afterwards if it comes out the same whatever the unknown ones were.
func (m *Meta) Chmod(change func(old model.Mode, dir bool) model.Mode) {
	dir, unknown := m.Type == model.Directory, permissions&^m.Known()
	differing := change(m.Mode&^unknown, dir) ^ change(m.Mode|unknown, dir)
	m.Mode = change(m.Mode, dir)
	m.setKnown(permissions &^ differing)
}

func (m *Meta) setKnown(bits model.Mode) {
	if !m.Unsettled {
		return
	}
	if m.KnownBits, m.ModeSet = bits, bits == permissions; m.ModeSet {
		m.KnownBits = 0
	}
	m.Packaged = m.Packaged && bits&0o020 == 0
}

// Or keeps only what would also be true if the entry were the other one.
func (m *Meta) Or(other Meta) {
	m.Unsettle()
	other.Unsettle()
	m.Packaged = m.closedToGroupZero() && other.closedToGroupZero()
	m.OwnerSet = m.OwnerSet && other.OwnerSet && m.UID == other.UID
	m.GroupSet = m.GroupSet && other.GroupSet && m.GID == other.GID
	m.setKnown(m.Known() & other.Known() &^ (m.Mode ^ other.Mode))
}

// closedToGroupZero reports whether all that Packaged promises holds for an Unsettled entry.
func (m *Meta) closedToGroupZero() bool {
	return m.Known()&^m.Mode&0o020 != 0 || m.Packaged && !m.GroupSet
}

// HighestPackagedID is the highest ID that a package gives an account.
const HighestPackagedID = 65535
