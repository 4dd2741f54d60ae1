package probe

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

type closeCounter int

func (n *closeCounter) Close() error {
	*n++
	return nil
}

func TestAConnectionThatComesTooLateIsClosed(t *testing.T) {
	for takes, wantCloses := range map[time.Duration]closeCounter{
		time.Millisecond: 0, time.Second + cancelGrace/2: 1, time.Minute: 1,
	} {
		synctest.Test(t, func(t *testing.T) {
			var closes closeCounter
			_, err := withDeadline(t.Context(), time.Second, func(context.Context) (io.Closer, error) {
				time.Sleep(takes)
				return &closes, nil
			})
			time.Sleep(time.Hour)
			synctest.Wait()
			if closes != wantCloses || (err != nil) != (wantCloses > 0) {
				t.Errorf("connecting in %s gives %v, and %d closes", takes, err, closes)
			}
		})
	}
}
