package differential

import (
	"slices"
	"strings"
	"unicode"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/funcs/catalogfn"
	"github.com/freshet-sql/freshet/internal/types"
)

// form is a way to build an expression. Its text has a hole such as ‹int4› for
// each operand, which names a type or a flavour. ‹E› is one type throughout the
// form, ‹_E› its array, and each ‹any› a type of its own.
type form struct {
	name, text, result string
	place              place
}

// place is where a form may stand, and how its value is compared.
type place uint8

const (
	anywhere    place = iota
	approximate       // outermost, within the tolerance
	rowSource         // outermost, or in FROM
	aggregate         // outermost, over several rows
	typeOnly          // outermost, over no rows
)

// builtinNames returns the names of the functions and operators, but for those that describe the catalog.
func builtinNames() []string {
	catalog := funcs.NewRegistry()
	catalogfn.Register(catalog)
	return slices.DeleteFunc(builtin.Registry().Names(), func(name string) bool {
		return len(catalog.Funcs(name))+len(catalog.Sets(name)) > 0
	})
}

// shared returns a form for every overload that both systems have, with each number of arguments that it takes.
func (s *servers) shared() (forms []form) {
	theirs := map[string]bool{}
	for _, row := range s.ask(s.postgres, `SELECT proname FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
		UNION SELECT oprname FROM pg_operator`).rows {
		theirs[row[0]] = true
	}
	add := func(signature funcs.Signature, p place) {
		if theirs[signature.Name] && !slices.Contains(ownOverloads, shape(signature)) {
			forms = append(forms, callForms(signature, p)...)
		}
	}
	for _, name := range builtinNames() {
		for _, f := range builtin.Registry().Funcs(name) {
			switch {
			case slices.Contains(unrepeatable, shape(f.Signature)):
				add(f.Signature, typeOnly)
			case slices.Contains(transcendental, name) && f.Result == types.Float8:
				add(f.Signature, approximate)
			default:
				add(f.Signature, anywhere)
			}
		}
		for _, f := range builtin.Registry().Sets(name) {
			add(f.Signature, rowSource)
		}
	}
	for _, name := range aggs.Names() {
		for _, f := range aggs.Overloads(name) {
			add(funcs.Signature{Name: name, Args: f.Args, Result: f.Result}, aggregate)
		}
	}
	return forms
}

func shape(s funcs.Signature) string {
	return s.Name + "(" + strings.Join(each(s.Args, holeOf), ",") + ")"
}

func holeOf(t types.Type) string {
	switch {
	case t == funcs.Any:
		return "any"
	case funcs.IsPseudo(t) && t.Array:
		return "_E"
	case funcs.IsPseudo(t):
		return "E"
	}
	return t.Name()
}

func callForms(s funcs.Signature, p place) (forms []form) {
	holes := each(s.Args, holeOf)
	if s.Variadic {
		holes = append(holes, holes[len(holes)-1], holes[len(holes)-1])
	}
	taste := strings.Fields(tastes[s.Name])
	for i, hole := range holes {
		switch {
		case s.Name == "to_char" && i == 1 && (strings.HasPrefix(holes[0], "time") || holes[0] == "interval"):
			hole = "timeformat"
		case s.Name == "to_char" && i == 1:
			hole = "numberformat"
		case p == aggregate && s.Result.IsFloat() && slices.Contains(floatAggregates, s.Name):
			hole = map[string]string{"float4": "measure4", "float8": "measure"}[hole]
		case i < len(taste):
			for name := range strings.SplitSeq(taste[i], "|") {
				if flavours[name].of == hole {
					hole = name
				}
			}
		}
		holes[i] = hole
	}
	for n := len(s.Args) - len(s.Defaults); n <= len(holes); n++ {
		text := spell(s.Name, each(holes[:n], func(hole string) string { return "‹" + hole + "›" }), p)
		forms = append(forms, form{name: s.Name, text: text, result: holeOf(s.Result), place: p})
	}
	return forms
}

func spell(name string, args []string, p place) string {
	switch last := len(args) - 1; {
	case isOperator(name):
		return "(" + strings.Join(slices.Insert(args, last, name), " ") + ")"
	case name == "mode":
		return "mode() WITHIN GROUP (ORDER BY " + args[0] + ")"
	case aggs.IsOrderedSet(name) && args[0] == "‹float8›":
		return name + "(«0|1|0.5|0.25|0.9|1.5|NULL») WITHIN GROUP (ORDER BY " + args[1] + "«| DESC»)"
	case aggs.IsOrderedSet(name):
		return name + "(ARRAY[«0.5|0.75, 0.1|0, NULL, 1»]) WITHIN GROUP (ORDER BY " + args[1] + "«| DESC»)"
	case p == aggregate && last < 0:
		return name + "(*)"
	}
	// In quotes, a name such as "position" is that of a plain function.
	return `"` + name + `"(` + commas(args) + ")"
}

func isOperator(name string) bool { return !strings.ContainsFunc(name, unicode.IsLetter) }
