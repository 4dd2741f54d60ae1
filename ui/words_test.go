package ui

import "testing"

func TestNoViewShowsAnotherToolsClassNames(t *testing.T) {
	s := demoProject(t).open().resize(200, 50)
	for _, view := range []string{"1", "2", "3", "4"} {
		s.press(view)
		for range 14 {
			s.miss("DatabaseTable", "Read ·", "BadZipFile", "FoundError", "memtables", "Veridelta").press("j")
		}
	}
}
