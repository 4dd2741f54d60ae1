package console

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Members is a JSON object that keeps its order.
type Members[V any] []Member[V]

// A Member is one key of a JSON object, with its value.
type Member[V any] struct {
	Key   string
	Value V
}

func (m Members[V]) MarshalJSON() ([]byte, error) {
	text := bytes.NewBufferString("{")
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	for i, member := range m {
		if i > 0 {
			text.WriteByte(',')
		}
		_ = encoder.Encode(member.Key) // a string always encodes
		text.WriteByte(':')
		if err := encoder.Encode(member.Value); err != nil {
			return nil, err
		}
	}
	return append(text.Bytes(), '}'), nil
}

func (m *Members[V]) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return errors.Join(err, errors.New("an object is expected"))
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		next := Member[V]{Key: key.(string)}
		if err := decoder.Decode(&next.Value); err != nil {
			return err
		}
		*m = append(*m, next)
	}
	return nil
}
