// Package memo remembers what pure functions return.
package memo

import "sync"

// most bounds a Map. One that is full starts afresh.
const most = 1 << 14

// Map holds a value for each key that has been asked for. Its zero value is ready, and it is safe for concurrent use.
type Map[K comparable, V any] struct {
	mutex  sync.RWMutex
	values map[K]func() V
}

// Get returns the value for a key, which must settle what compute returns. Callers that come together wait for one call.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	m.mutex.RLock()
	value := m.values[key]
	m.mutex.RUnlock()
	if value == nil {
		value = m.add(key, sync.OnceValue(compute))
	}
	return value()
}

func (m *Map[K, V]) add(key K, value func() V) func() V {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if earlier := m.values[key]; earlier != nil {
		return earlier
	}
	if m.values == nil || len(m.values) == most {
		m.values = map[K]func() V{}
	}
	m.values[key] = value
	return value
}
