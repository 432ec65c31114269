package option

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/secret"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Set is the options of one connector, with ${NAME} read from the environment.
// Each layer takes those that are its own, and Finish reports the first mistake,
// so that reading one needs no check.
type Set struct {
	owner string
	left  []cql.Option
	known []string
	err   error
	// unset are the options that name a variable which is not set.
	unset []string
	// hidden has pairs: a text that no message may hold, and what stands for it.
	hidden [][2]string
}

var variable = regexp.MustCompile(`\$?\$\{(\w+)\}`)

// minHidden keeps a variable such as a port or a flag from garbling messages.
const minHidden = 6

// NewSet reads the options of owner, such as "a cache". $${NAME} stands for the
// text ${NAME}. With offline, a variable need not be set, as nothing will connect.
func NewSet(owner string, options []cql.Option, offline bool) *Set {
	s := &Set{owner: owner}
	for _, o := range options {
		if slices.ContainsFunc(s.left, func(p cql.Option) bool { return p.Name == o.Name }) {
			s.Fail(sqlerr.New(sqlerr.InvalidParameterValue, "option %q is given more than once", o.Name).At(o.Pos()))
		}
		o.Value = variable.ReplaceAllStringFunc(o.Value, func(ref string) string { return s.expand(o, ref, offline) })
		for _, text := range secret.Within(o.Name, o.Value) {
			s.hidden = append(s.hidden, [2]string{text, secret.Mask})
		}
		s.left = append(s.left, o)
	}
	slices.SortStableFunc(s.hidden, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	return s
}

func (s *Set) expand(o cql.Option, ref string, offline bool) string {
	if strings.HasPrefix(ref, "$$") {
		return ref[1:]
	}
	name := ref[2 : len(ref)-1]
	value, ok := os.LookupEnv(name)
	switch {
	case ok && len(value) >= minHidden:
		s.hidden = append(s.hidden, [2]string{value, ref})
	case !ok && offline:
		s.unset = append(s.unset, o.Name)
	case !ok:
		s.Fail(sqlerr.New(sqlerr.InvalidParameterValue, "option %q needs the environment variable %s, which is not set", o.Name, name).
			WithHint("Set it where the server starts.").At(o.ValueLoc.Pos()))
	}
	return value
}

// Fail notes a mistake, if err is one.
func (s *Set) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Take takes an option out, and reports whether it has a value.
func (s *Set) Take(name string) (cql.Option, bool) {
	s.known = append(s.known, name)
	i := slices.IndexFunc(s.left, func(o cql.Option) bool { return o.Name == name })
	if i < 0 {
		return cql.Option{}, false
	}
	o := s.left[i]
	s.left = slices.Delete(s.left, i, i+1)
	return o, !slices.Contains(s.unset, name)
}

// Need is Take for an option that must be given. example is a value for the hint.
func (s *Set) Need(name, example string) (cql.Option, bool) {
	o, ok := s.Take(name)
	if o.Name == "" {
		s.Fail(&missing{sqlerr.New(sqlerr.InvalidParameterValue, "%s needs the option %q", s.owner, name).
			WithHint("Add %s = %s.", name, cql.QuoteString(example))})
	}
	return o, ok
}

// missing is the error for an option that may only be misspelt.
type missing struct{ err *sqlerr.Error }

func (m *missing) Error() string { return m.err.Error() }
func (m *missing) Unwrap() error { return m.err }

// Read takes an option and reads it with parse, or else returns otherwise.
func Read[T any](s *Set, name string, otherwise T, parse func(cql.Option) (T, error)) T {
	o, ok := s.Take(name)
	if !ok {
		return otherwise
	}
	v, err := parse(o)
	s.Fail(err)
	return v
}

// Finish returns the first mistake. An option that nothing has taken is one.
func (s *Set) Finish() error {
	var m *missing
	if len(s.left) > 0 && (s.err == nil || errors.As(s.err, &m)) {
		return Unknown(s.left[0], s.owner, s.known)
	}
	return s.Redact(s.err)
}

// Redact returns err without the options' secrets and variables' values.
func (s *Set) Redact(err error) error {
	if err == nil {
		return nil
	}
	var pairs []string
	for _, h := range s.hidden {
		pairs = append(pairs, h[:]...)
	}
	e, r := *sqlerr.From(err), strings.NewReplacer(pairs...)
	e.Message, e.Detail, e.Hint, e.Where = r.Replace(e.Message), r.Replace(e.Detail), r.Replace(e.Hint), r.Replace(e.Where)
	return &e
}
