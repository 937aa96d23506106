package memo

import "testing"

type sample struct {
	text, more string
	on         bool
	number     *int64
	mode       uint32
	words      []string
	content    []byte
	earlier    Digest
	labels     map[string]string
	parts      []sample
}

func TestValuesThatDifferHaveDifferentDigests(t *testing.T) {
	samples := func() []sample {
		return []sample{
			{}, {text: "ab"}, {more: "ab"}, {text: "a", more: "b"}, {on: true}, {mode: 1}, {mode: 257},
			{number: new(int64(0))}, {number: new(int64(1))}, {number: new(int64(-1))},
			{words: []string{}}, {words: []string{""}}, {words: []string{"ab"}}, {words: []string{"a", "b"}}, {words: []string{"b", "a"}},
			{content: []byte{0}}, {content: []byte{0, 0}}, {earlier: Digest{31: 1}},
			{labels: map[string]string{"a": "b"}}, {labels: map[string]string{"ab": ""}}, {labels: map[string]string{"a": "b", "c": "d", "e": "f", "g": "h"}},
			{parts: []sample{{}}}, {parts: []sample{{}, {}}}, {parts: []sample{{parts: []sample{{}}}}},
		}
	}
	for i, one := range samples() {
		for j, other := range samples() {
			if same := DigestOf(&one) == DigestOf(&other); same != (i == j) {
				t.Errorf("the digests of %+v and %+v are equal: %t", one, other, same)
			}
		}
	}
}
