package ui

import (
	"os"
	"testing"
)

func TestAnUnreachableSourceOffersATestOfItsConnection(t *testing.T) {
	p := shopProject(t)
	s := p.open().filter("clicks").see("unreachable", "C test the connection")
	s.press("C").finish().see("Connection", "web.sqlite#clicks").see("failed open", "skipped read a row")

	p.must(os.Rename("web.offline", "web.sqlite"))
	s.press("r").until("clicks has 2 columns").see("One source was tried").miss("failed")
	s.press("C").miss("clicks has 2 columns")
}

func TestAComparisonsTwoConnectionsAreTested(t *testing.T) {
	p := newProject(t)
	p.write("a.csv", "id\n1\n")
	p.write("driftline.yaml", "{version: 1, source: {path: a.csv}, target: {path: absent.csv}}")
	p.open().press("C").until("failed").inOrder("a.csv", "1 column", "absent.csv")
}

func TestTheFooterSaysWhomAProbeWaitsFor(t *testing.T) {
	p := shopProject(t)
	s := p.open()
	over := s.e.waits.add("Waiting for you to sign in")
	s.see("Waiting for you to sign in")
	over()
	s.miss("Waiting for you")
}
