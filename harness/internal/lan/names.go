package lan

import (
	"container/list"
	"net/netip"
	"slices"
	"sync"
)

// nameTable remembers what the latest names resolved to. A connection carries
// only an address; its names matter to the allow setting, the proxy and messages.
type nameTable struct {
	mu        sync.Mutex
	recent    list.List // of *resolvedName, newest first
	byName    map[string]*list.Element
	lastAlias netip.Addr
}

type resolvedName struct {
	name      string
	addresses []netip.Addr
	alias     netip.Addr
}

func newNameTable() *nameTable {
	// Aliases count up through 240.0.0.0/4, which no real host has and Chromium
	// takes for public. None is used twice, so a stale one leads nowhere.
	return &nameTable{byName: map[string]*list.Element{}, lastAlias: netip.AddrFrom4([4]byte{240, 0, 0, 0})}
}

// touch returns the name's entry, as the newest.
func (t *nameTable) touch(name string) *resolvedName {
	element, ok := t.byName[name]
	if !ok {
		element = t.recent.PushFront(&resolvedName{name: name})
		t.byName[name] = element
	}
	t.recent.MoveToFront(element)
	if t.recent.Len() > maxNames {
		delete(t.byName, entry(t.recent.Back()).name)
		t.recent.Remove(t.recent.Back())
	}
	return entry(element)
}

func entry(element *list.Element) *resolvedName {
	resolved, _ := element.Value.(*resolvedName)
	return resolved
}

func (t *nameTable) remember(name string, addresses []netip.Addr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.touch(name).addresses = addresses
}

// alias returns an IPv4 address that stands for the name.
func (t *nameTable) alias(name string) netip.Addr {
	t.mu.Lock()
	defer t.mu.Unlock()
	resolved := t.touch(name)
	if !resolved.alias.IsValid() {
		t.lastAlias = t.lastAlias.Next()
		resolved.alias = t.lastAlias
	}
	return resolved.alias
}

func (t *nameTable) addressesOf(name string) []netip.Addr {
	t.mu.Lock()
	defer t.mu.Unlock()
	if element, ok := t.byName[name]; ok {
		return entry(element).addresses
	}
	return nil
}

// destinationOf says what a machine means by an address that it dials.
func (t *nameTable) destinationOf(dialled netip.AddrPort) destination {
	address, port := dialled.Addr(), int(dialled.Port())
	found := destination{host: address.String(), port: port, addresses: []netip.Addr{address}}
	t.mu.Lock()
	defer t.mu.Unlock()
	for element := t.recent.Front(); element != nil; element = element.Next() {
		resolved := entry(element)
		if resolved.alias == address {
			return destination{host: resolved.name, port: port, addresses: resolved.addresses, names: []string{resolved.name}}
		}
		if slices.Contains(resolved.addresses, address) {
			found.names = append(found.names, resolved.name)
		}
	}
	return found
}
