package sieve

import (
	"cmp"
	"fmt"
	"testing"

	"driftline/probe/internal/embedded"
)

// A bench runs a sieve's passes over queries of two integers, id and v.
type bench struct {
	*testing.T
	engine *embedded.Engine
}

func newBench(t *testing.T) bench {
	engine, err := embedded.Open(t.Context(), embedded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	return bench{t, engine}
}

// pass stores the rows that a predicate passes, and gives their table and their list.
func (b bench) pass(fn embedded.Predicate, rows, arguments string) (table, listed string) {
	predicate, err := b.engine.Define("pass", fn)
	if err != nil {
		b.Fatal(err)
	}
	table = b.engine.NewName("kept")
	_, err = b.engine.DB.Exec(fmt.Sprintf("CREATE TABLE %s AS FROM (SELECT id::BIGINT AS id, v::BIGINT AS v FROM (%s) r(id, v)) "+
		"WHERE %s(v = 99, %s)", table, rows, predicate, arguments))
	if err != nil {
		return table, "stopped"
	}
	query := "SELECT coalesce(string_agg(id || ':' || v, ' ' ORDER BY id, v), '') FROM " + table
	if err := b.engine.DB.QueryRow(query).Scan(&listed); err != nil {
		b.Fatal(err)
	}
	return table, listed
}

func TestASieveKeepsWhatMayDiffer(t *testing.T) {
	b := newBench(t)
	for _, c := range []struct{ name, source, target, want string }{
		{"the example", "(1, 1), (2, 2), (3, 3)", "(1, 1), (2, 7), (4, 4)", "2:2 3:3 | 2:7 4:4"},
		{"values swap rows", "(1, 1), (2, 2)", "(1, 2), (2, 1)", "1:1 2:2 | 1:2 2:1"},
		{"a source key repeats", "(1, 1), (1, 1), (2, 2)", "(1, 1), (2, 2)", "1:1 1:1 | 1:1"},
		{"a row must be kept", "(1, 99), (2, 2)", "(1, 99), (2, 2)", "1:99 | 1:99"},
		{"a target key repeats", "(1, 1)", "(1, 1), (1, 1)", "unproven"},
	} {
		s, err := New(10, []int{8}, []int{8})
		if err != nil {
			t.Fatal(err)
		}
		b.pass(s.Remember, "VALUES "+c.source, "id, v")
		_, target := b.pass(s.SiftTarget, "VALUES "+c.target, "id, v")
		unpaired, _ := s.SourceSifter()
		kept, source := b.pass(unpaired, "VALUES "+c.source, "id")
		b.pass(s.Deduct, "FROM "+kept, "id, v")
		if got := verdict(&s.proof, source, target); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
		s.Close()
	}
}

func verdict(p *proof, source, target string) string {
	if !p.Proven() {
		return "unproven"
	}
	return source + " | " + target
}

func TestABagKeepsTheCopiesThatAreLeft(t *testing.T) {
	b := newBench(t)
	for _, c := range []struct{ name, source, target, reread, want string }{
		{"the example", "(1, 1), (1, 1), (2, 2)", "(1, 1), (2, 2), (3, 3)", "", "1:1 | 3:3"},
		{"copies in the target", "(1, 1)", "(1, 1), (1, 1), (1, 1)", "", " | 1:1 1:1"},
		{"values swap rows", "(1, 1), (2, 2)", "(1, 2), (2, 1)", "", "1:1 2:2 | 1:2 2:1"},
		{"a row must be kept", "(1, 99), (2, 2)", "(1, 99), (2, 2)", "", "1:99 | 1:99"},
		{"the source changes between two reads", "(1, 1), (2, 2)", "(1, 1)", "(1, 1), (2, 3)", "unproven"},
	} {
		bag, err := NewBag(10, []int{8, 8})
		if err != nil {
			t.Fatal(err)
		}
		b.pass(bag.Remember, "VALUES "+c.source, "id, v")
		_, target := b.pass(bag.SiftTarget, "VALUES "+c.target, "id, v")
		left, _ := bag.SourceSifter()
		_, source := b.pass(left, "VALUES "+cmp.Or(c.reread, c.source), "id, v")
		if got := verdict(&bag.proof, source, target); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
		bag.Close()
	}
}

// Two rows whose short hashes agree are guessed to be equal. The sums must catch that.
func TestAWrongGuessIsNotProven(t *testing.T) {
	b := newBench(t)
	s, err := New(10, []int{8}, []int{8})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	b.pass(s.Remember, "VALUES (1, 1)", "id, v")
	ofOne := s.source
	clear(s.slots)
	b.pass(s.Remember, "VALUES (1, 2)", "id, v") // as if 1 had the short hash of 2
	s.source = ofOne
	if _, kept := b.pass(s.SiftTarget, "VALUES (1, 2)", "id, v"); kept != "" {
		t.Fatalf("the guess was not wrong: it kept %s", kept)
	}
	if s.Proven() {
		t.Error("1 was proven equal to 2")
	}
}

func TestDenseKeysAreProvedUniqueOnlyIfTheyAre(t *testing.T) {
	b := newBench(t)
	for _, c := range []struct {
		name, rows string
		isProved   bool
	}{
		{"counted", "SELECT i, 0 FROM range(-3000, 3000) r(i)", true},
		{"with gaps", "SELECT 1e15::BIGINT + 7 * i, 0 FROM range(6000) r(i)", true},
		{"a repeat far from its twin", "SELECT i % 5999, 0 FROM range(6000) r(i)", false},
		{"a repeat beside its twin", "VALUES (5, 0), (5, 0)", false},
		{"a row must be kept", "VALUES (1, 0), (2, 99)", false},
		{"far apart", "VALUES (0, 0), (1::BIGINT << 40, 0)", false},
	} {
		dense := NewDense(6000, []int{8})
		if b.pass(dense.Remember, c.rows, "id"); dense.GaveUp() == c.isProved {
			t.Errorf("%s: proved is %t", c.name, !c.isProved)
		}
	}
}
