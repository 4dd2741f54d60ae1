package embedded

import (
	"errors"
	"testing"
)

func TestAClientWhoseVectorsHaveMovedIsRefused(t *testing.T) {
	engine, err := Open(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	defer func(field []int) { validityField = field }(validityField)
	validityField = vectorField("renamed")
	if err := engine.proveVectors(); !errors.Is(err, errVectorLayout) {
		t.Errorf("got %v", err)
	}
}
