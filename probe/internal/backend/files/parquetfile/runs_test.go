package parquetfile

import (
	"testing"

	"driftline/probe/internal/backend/arrowrows"
)

func TestARepeatedNumberMustFitItsWidth(t *testing.T) {
	read := func(level byte) (err error) {
		defer arrowrows.Recover(&err)
		levels := runs{data: []byte{4 << 1, level}, width: 1}
		levels.read(make([]uint32, 4))
		return nil
	}
	if fits, tooWide := read(1), read(3); fits != nil || tooWide == nil {
		t.Errorf("the level 1 gave %v, and the level 3 %v", fits, tooWide)
	}
}
