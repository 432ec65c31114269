package differential

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	cases = flag.Int("cases", 4000, "how many expressions and queries to compare")
	seed  = flag.Uint64("seed", 1, "the generator's seed; 0 draws a new one")
	shown = flag.Int("shown", 3, "how many differences of each kind to print")
)

var zones = []string{
	"UTC", "UTC", "America/New_York", "Europe/London", "Asia/Kolkata", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia",
}

func TestAgainstPostgres(t *testing.T) {
	s := start(t)
	if *seed == 0 {
		*seed = rand.Uint64()
	}
	t.Logf("seed %d", *seed)
	g := newGrammar(slices.Concat(s.shared(), s.casts(), syntaxForms()))

	checkCoverage(t, g)

	t.Run("expressions", func(t *testing.T) {
		answered := map[string]bool{}
		s.run(t, *cases*3/4, func(d dice, i int) trial { return g.expression(d, g.forms[i%len(g.forms)]) },
			func(c trial) { answered[c.about] = true })
		for _, f := range g.forms {
			if answered[f.name] || f.result == "any" {
				continue
			}
			// Chance has given it nothing but errors.
			s.run(t, 50, func(d dice, _ int) trial { return g.expression(d, f) }, func(c trial) { answered[c.about] = true })
			if !answered[f.name] {
				t.Errorf("%s never gave a value to compare", f.name)
			}
		}
	})
	t.Run("queries", func(t *testing.T) {
		answered := 0
		s.run(t, *cases/4, func(d dice, i int) trial {
			if i%queriesPerData == 0 {
				s.exec(tables(d))
			}
			return query(d)
		}, func(trial) { answered++ })
		if answered < *cases/4*9/10 {
			t.Errorf("only %d queries ran without an error", answered)
		}
	})
}

// run compares n trials that no exclusion covers, and reports the differences by kind.
func (s *servers) run(t *testing.T, n int, draw func(d dice, i int) trial, answered func(trial)) {
	differences, excused := map[string][]string{}, map[string]int{}
	failed, differed := 0, 0
	for i, compared := 0, 0; compared < n; i++ {
		d := dice{rand.New(rand.NewPCG(*seed, uint64(i)))}
		c, zone := draw(d, i), pick(d, zones...)
		o := s.try(c, zone)
		if !o.same && o.excuse == "" {
			o = s.shrink(o, zone)
		}
		if o.excuse != "" {
			excused[o.excuse]++
			continue
		}
		switch compared++; {
		case !o.same:
			differed++
			differences[o.about] = append(differences[o.about],
				fmt.Sprintf("%s -- #%d, %s\n  Freshet:    %v\n  PostgreSQL: %v", o.sql, i, zone, o.got, o.want))
		case o.want.failure != nil:
			failed++
		default:
			answered(c)
		}
	}
	t.Logf("%d compared: %d equal results, %d equal errors, %d differences", n, n-failed-differed, failed, differed)
	for _, excuse := range slices.Sorted(maps.Keys(excused)) {
		t.Logf("%d more were left out: %s", excused[excuse], excuse)
	}
	for _, about := range slices.Sorted(maps.Keys(differences)) {
		list := differences[about]
		slices.SortStableFunc(list, func(a, b string) int { return len(a) - len(b) })
		t.Errorf("%s differs %d times\n%s", about, len(list), strings.Join(list[:min(len(list), *shown)], "\n"))
	}
}

// outcome is a trial with its two answers.
type outcome struct {
	trial
	got, want answer
	same      bool
	// excuse is the reason of the exclusion that covers a difference.
	excuse string
}

func (s *servers) try(c trial, zone string) outcome {
	sql := "SET TIME ZONE '" + zone + "'; " + c.sql
	o := outcome{trial: c, want: s.ask(s.postgres, sql)}
	if o.excuse = unanswered(o.want); o.excuse != "" {
		return o
	}
	o.got = s.ask(s.freshet, sql)
	if o.same = c.agree(o.got, o.want); !o.same {
		o.excuse = excuse(o)
	}
	return o
}

// shrink returns the smallest part of a trial that differs by itself.
func (s *servers) shrink(o outcome, zone string) outcome {
	if o.parts != nil {
		for _, part := range o.parts() {
			switch smaller := s.try(part, zone); {
			case smaller.excuse != "":
				return smaller
			case !smaller.same:
				return s.shrink(smaller, zone)
			case o.excuse == "" && dependsOnOrder(o, smaller):
				o.excuse = evaluationOrder
			}
		}
	}
	return o
}

// dice makes the random choices of one trial.
type dice struct{ *rand.Rand }

// chance is true so many times in a hundred.
func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// between returns a number from low to high, both included.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

// maybe returns text so many times in a hundred, and otherwise nothing.
func (d dice) maybe(percent int, text string) string {
	if d.chance(percent) {
		return text
	}
	return ""
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// several calls f from low to high times.
func several[T any](d dice, low, high int, f func() T) []T {
	list := make([]T, d.between(low, high))
	for i := range list {
		list[i] = f()
	}
	return list
}

func commas(list []string) string { return strings.Join(list, ", ") }
