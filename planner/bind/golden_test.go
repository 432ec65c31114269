package bind_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/planner/plan"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata")

var modes = map[string]bind.Mode{"view": bind.MaterializedView, "stream": bind.DerivedStream, "subscribe": bind.Subscription}

// TestGolden describes each statement of testdata/*.txt, and compares with the
// indented lines beneath it: an error, or the columns and the parameters. In
// streams.txt they also outline the plan. "view:" and its like set the mode.
func TestGolden(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no test data")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			s := newSchema(t)
			var got strings.Builder
			for line := range strings.Lines(string(data)) {
				if strings.HasPrefix(line, "\t") {
					continue
				}
				got.WriteString(line)
				if line != "\n" && line[0] != '#' {
					entry := "\t" + strings.Join(s.answer(strings.TrimSpace(line), strings.HasSuffix(file, "streams.txt")), "\n\t") + "\n"
					got.WriteString(entry)
					if !*update && !strings.Contains(string(data), line+entry) {
						t.Errorf("%sgives\n%s", line, entry)
					}
				}
			}
			if *update {
				s.check(os.WriteFile(file, []byte(got.String()), 0o600))
			} else if got.String() != string(data) {
				t.Error("the answers differ; see them with -update")
			}
		})
	}
}

func (s *schema) answer(text string, outlined bool) []string {
	o := bind.Options{Schema: s, Describe: true}
	if prefix, rest, _ := strings.Cut(text, ": "); modes[prefix] != 0 {
		o.Mode, text = modes[prefix], rest
	}
	p, cols, err := s.bind(text, o)
	if err != nil {
		e := sqlerr.From(err)
		return []string{fmt.Sprintf("%s at %d: %s", e.Code, e.Position, e.Message)}
	}
	s.verify(text, p.Root, nil)
	var described []string
	for _, c := range cols {
		described = append(described, c.Name+" "+c.Type.String())
	}
	lines := []string{"(" + strings.Join(described, ", ") + ")"}
	for i, t := range p.Params {
		lines[0] += fmt.Sprintf(" $%d %s", i+1, t)
	}
	if outlined {
		lines = append(lines, outline(p.Root))
	}
	for _, n := range p.Notices {
		lines = append(lines, "NOTICE: "+n.Message)
	}
	return lines
}

func (s *schema) bind(text string, o bind.Options) (*plan.Plan, []plan.Column, error) {
	statement := s.parse(text)
	if q, ok := statement.(*cql.Query); ok {
		p, err := bind.Query(q, o)
		if err != nil {
			return nil, nil, err
		}
		return p, p.Root.Columns(), nil
	}
	w, err := bind.Modify(statement, o)
	if err != nil {
		return nil, nil, err
	}
	w.Plan.Params = w.Params
	return w.Plan, w.Returning, nil
}

// verify checks that each expression reads only columns that reach it, with their types.
func (s *schema) verify(text string, n plan.Node, outer []plan.Column) {
	known := slices.Clone(outer)
	for _, input := range plan.InputsOf(n) {
		if _, lateral := n.(*plan.Apply); lateral {
			outer = known
		}
		s.verify(text, input, outer)
		known = append(known, input.Columns()...)
	}
	ids := slices.Sorted(slices.Values(plan.IDs(n.Columns())))
	if len(slices.Compact(ids)) != len(n.Columns()) {
		s.t.Errorf("%s: %T has a column twice", text, n)
	}
	for _, place := range n.Exprs() {
		(*place).Walk(func(e *expr.Expr) bool {
			reaches := func(c plan.Column) bool { return c.ID == e.Column && c.Type == e.Type && c.Type != types.Unknown }
			if e.Op == expr.OpColumn && !slices.ContainsFunc(known, reaches) {
				s.t.Errorf("%s: %T reads %s, which its inputs lack", text, n, e)
			}
			return true
		})
	}
}

// outline shows the nodes that decide what a continuous query means.
func outline(n plan.Node) string {
	var inputs []string
	for _, input := range plan.InputsOf(n) {
		inputs = append(inputs, outline(input))
	}
	name := strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan.")
	switch n := n.(type) {
	case *plan.Project:
		return inputs[0]
	case *plan.Values:
		return name
	case *plan.Scan:
		return fmt.Sprintf("%s#%d", n.Object.Name, n.Position)
	case *plan.Window:
		name = n.Spec.String()
	case *plan.ToStream:
		name = [...]string{"Net", "Istream", "Dstream", "Rstream", "Changes"}[n.Emit] + sorted(n.Order)
	case *plan.TopN:
		name += sorted(n.Order)
	case *plan.Aggregate:
		if !n.Always {
			name += "{" + expr.Join(plan.Exprs(n.Keys)) + "}"
		}
	case *plan.Join:
		name = [...]string{"Inner", "Left", "Right", "Full"}[n.Kind] + probing(n.Probe)
	case *plan.Apply:
		name += probing(n.Probe)
	}
	return name + "(" + strings.Join(inputs, ", ") + ")"
}

func sorted(keys []plan.SortKey) string {
	if len(keys) == 0 {
		return ""
	}
	es, _ := plan.Sorting(keys)
	return "{" + expr.Join(es) + "}"
}

func probing(probe bool) string {
	if probe {
		return "Probe"
	}
	return ""
}
