package expr

import (
	"errors"
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

var (
	errNoOverload = errors.New("expr: no overload fits")
	errAmbiguous  = errors.New("expr: several overloads fit")
)

// candidate is a signature laid over the arguments of a call.
type candidate struct {
	index     int
	signature *funcs.Signature
	// params and places hold, for each argument as written, the type that is
	// wanted and its place among those that the routine gets.
	params []types.Type
	places []int
}

// layOver matches arguments to parameters by position and by name.
func layOver(index int, s *funcs.Signature, n int, names []string) (candidate, bool) {
	required := len(s.Args) - len(s.Defaults)
	if n < required || n > len(s.Args) && !s.Variadic {
		return candidate{}, false
	}
	c := candidate{index: index, signature: s, params: make([]types.Type, n), places: make([]int, n)}
	for i := range n {
		place := i
		if i < len(names) && names[i] != "" {
			place = slices.Index(s.ArgNames, names[i])
			if place < 0 || slices.Contains(c.places[:i], place) {
				return candidate{}, false
			}
		}
		c.params[i], c.places[i] = s.Args[min(place, len(s.Args)-1)], place
	}
	for place := range required {
		if !slices.Contains(c.places, place) {
			return candidate{}, false
		}
	}
	return c, true
}

// choose follows PostgreSQL's manual, in the chapter on type conversion. Of
// signatures that want the same types, the first that is not variadic wins.
func choose(signatures []*funcs.Signature, args []types.Type, names []string, operator bool) (candidate, error) {
	var cs []candidate
	for i, s := range signatures {
		c, ok := layOver(i, s, len(args), names)
		if !ok || !c.accepts(args) {
			continue
		}
		twin := slices.IndexFunc(cs, func(d candidate) bool { return slices.EqualFunc(c.params, d.params, samePlain) })
		if twin < 0 {
			cs = append(cs, c)
		} else if cs[twin].signature.Variadic && !s.Variadic {
			cs[twin] = c
		}
	}
	if len(cs) == 0 {
		return candidate{}, errNoOverload
	}
	exact := args
	if operator && len(args) == 2 {
		exact, _ = assumeKnown(args)
	}
	for _, c := range cs {
		if slices.EqualFunc(c.params, exact, samePlain) {
			return c, nil
		}
	}
	cs = keepBest(cs, args, samePlain)
	cs = keepBest(cs, args, func(param, arg types.Type) bool {
		return samePlain(param, arg) || param.Preferred() && categoryOf(param) == categoryOf(arg)
	})
	cs = narrowByCategory(cs, args)
	if assumed, ok := assumeKnown(args); ok && len(cs) > 1 {
		cs = slices.DeleteFunc(cs, func(c candidate) bool { return !c.accepts(assumed) })
	}
	if len(cs) != 1 {
		return candidate{}, errAmbiguous
	}
	return cs[0], nil
}

func samePlain(a, b types.Type) bool { return plain(a) == plain(b) }

func (c candidate) accepts(args []types.Type) bool {
	for i, param := range c.params {
		if !funcs.IsPseudo(param) && !CanCoerce(args[i], param, funcs.Implicit) {
			return false
		}
	}
	_, ok := unify(c.params, args)
	return ok
}

// keepBest keeps the candidates that are good for the most arguments.
func keepBest(cs []candidate, args []types.Type, good func(param, arg types.Type) bool) []candidate {
	var best []candidate
	most := 0
	for _, c := range cs {
		score := 0
		for i, param := range c.params {
			score += int(funcs.Bit(good(param, args[i])))
		}
		if score > most {
			best, most = best[:0], score
		}
		if score == most {
			best = append(best, c)
		}
	}
	return best
}

// narrowByCategory settles a category for each unknown argument: strings if any
// candidate takes one, or else the one on which all agree.
func narrowByCategory(cs []candidate, args []types.Type) []candidate {
	kept := slices.Clone(cs)
	for i, arg := range args {
		if arg != types.Unknown {
			continue
		}
		takes := func(match func(types.Type) bool) bool {
			return slices.ContainsFunc(cs, func(c candidate) bool { return match(c.params[i]) })
		}
		chosen := categoryOf(cs[0].params[i])
		if takes(func(t types.Type) bool { return categoryOf(t) == categoryString }) {
			chosen = categoryString
		} else if takes(func(t types.Type) bool { return categoryOf(t) != chosen }) {
			return cs
		}
		preferred := takes(func(t types.Type) bool { return categoryOf(t) == chosen && t.Preferred() })
		kept = slices.DeleteFunc(kept, func(c candidate) bool {
			return categoryOf(c.params[i]) != chosen || preferred && !c.params[i].Preferred()
		})
	}
	if len(kept) == 0 {
		return cs
	}
	return kept
}

// assumeKnown gives unknown arguments the type of the others, if they have one.
func assumeKnown(args []types.Type) ([]types.Type, bool) {
	known := types.Unknown
	for _, t := range args {
		if t == types.Unknown {
			continue
		}
		if known != types.Unknown && !samePlain(t, known) {
			return args, false
		}
		known = t
	}
	return slices.Repeat([]types.Type{known}, len(args)), known != types.Unknown
}

// binding is what the polymorphic types stand for in one call.
type binding struct {
	element, compatible types.Type
}

// unify finds the binding that lets params take args.
func unify(params, args []types.Type) (binding, bool) {
	var b binding
	var compatible []types.Type
	for i, param := range params {
		t := args[i].Base()
		if !funcs.IsPseudo(param) || param == funcs.Any || t == types.Unknown {
			continue
		}
		if param.Array {
			if !t.HasElements() {
				return b, false
			}
			t = t.Elem()
		}
		switch {
		case param.Elem() == funcs.AnyCompatible:
			compatible = append(compatible, t)
		case b.element != types.Unknown && !samePlain(b.element, t):
			return b, false
		default:
			b.element = t
		}
	}
	b.compatible, _ = commonType(compatible)
	switch {
	case b.element.Array && (slices.Contains(params, funcs.AnyArray) || slices.Contains(params, funcs.AnyNonArray)),
		b.compatible.Array && slices.Contains(params, funcs.AnyCompatibleArray):
		return b, false
	}
	return b, !slices.ContainsFunc(compatible, func(t types.Type) bool { return !CanCoerce(t, b.compatible, funcs.Implicit) })
}

// apply replaces a polymorphic type. Its kind is unknown if no argument gave it.
func (b binding) apply(t types.Type) types.Type {
	var actual types.Type
	switch t.Elem() {
	case funcs.AnyElement, funcs.AnyNonArray:
		actual = b.element
	case funcs.AnyCompatible:
		actual = b.compatible
	default:
		return t
	}
	actual.Array = actual.Array || t.Array
	return actual
}
