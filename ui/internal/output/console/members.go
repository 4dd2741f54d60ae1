package console

import (
	"bytes"
	"encoding/json"
	"errors"
)

// members is a JSON object that keeps its order.
type members[V any] []member[V]

type member[V any] struct {
	key   string
	value V
}

func (m members[V]) MarshalJSON() ([]byte, error) {
	text := bytes.NewBufferString("{")
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	for i, member := range m {
		if i > 0 {
			text.WriteByte(',')
		}
		_ = encoder.Encode(member.key) // a string always encodes
		text.WriteByte(':')
		if err := encoder.Encode(member.value); err != nil {
			return nil, err
		}
	}
	return append(text.Bytes(), '}'), nil
}

func (m *members[V]) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return errors.Join(err, errors.New("an object is expected"))
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		next := member[V]{key: key.(string)}
		if err := decoder.Decode(&next.value); err != nil {
			return err
		}
		*m = append(*m, next)
	}
	return nil
}
