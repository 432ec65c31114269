// Package settings holds what SET changes and SHOW reads. It decides which
// settings exist, which of their values Freshet can honour, and how a
// transaction's end restores them. It is not API.
package settings

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Setting is a name, spelt as PostgreSQL reports it, with its value.
type Setting struct {
	Name, Value, Description string
}

// Values is every setting at one moment. It never changes once it is in use.
// The exported fields are read for each statement, and so are kept parsed.
type Values struct {
	Zone *time.Location
	// A timeout of zero is none.
	StatementTimeout, IdleTimeout, IdleInTransactionTimeout time.Duration
	// Notices and Warnings say which messages the client wants.
	Notices, Warnings bool
	// MySQL is set if statements are read with MySQL's grammar.
	MySQL bool
	// Asynchronous is set if a commit need not wait for the disk.
	Asynchronous bool
	// Role is the one that SET ROLE has named, or empty.
	Role string

	readOnlyByDefault bool
	// text has the settings that were given a value, by name in lower case.
	text map[string]string
}

func (v *Values) with(name, value string) (*Values, error) {
	next := *v
	d, err := find(name)
	if err != nil {
		return nil, err
	}
	if d.accept == nil {
		return nil, sqlerr.New(sqlerr.CantChangeRuntimeParam, "parameter %q cannot be changed", d.name)
	}
	if value, err = d.accept(&next, d.name, value); err != nil {
		return nil, err
	}
	next.text = maps.Clone(v.text)
	next.text[strings.Clone(name)] = strings.Clone(value)
	return &next, nil
}

func (v *Values) get(name string) string {
	if v.MySQL && name == "standard_conforming_strings" {
		return off // psql and drivers learn from this where a string ends
	}
	if value, ok := v.text[name]; ok {
		return value
	}
	return known[name].initial
}

// Mark is the settings at one point of a transaction.
type Mark struct {
	// current is in force, and lasting is what a commit leaves: it lacks SET LOCAL.
	current, lasting *Values
}

// Settings are those of one session.
type Settings struct {
	now Mark
	// initial is what RESET goes back to, and committed what a rollback does.
	initial, committed *Values
	reported           *Values
}

// New returns the settings of a user who connects with some start-up parameters.
func New(user string, superuser bool, startup map[string]string) (*Settings, error) {
	v := &Values{Zone: time.UTC, Notices: true, Warnings: true, text: map[string]string{sessionUser: user}}
	if !superuser {
		v.text[isSuperuser] = off
	}
	given, err := commandLine(startup["options"])
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(startup)) {
		if name != "options" {
			given = append(given, Setting{Name: name, Value: startup[name]})
		}
	}
	for _, s := range given {
		if v, err = v.with(strings.ToLower(s.Name), s.Value); err != nil {
			return nil, err
		}
	}
	return &Settings{now: Mark{v, v}, initial: v, committed: v}, nil
}

// Values returns the settings that are in force.
func (s *Settings) Values() *Values { return s.now.current }

// ReadOnly reports whether the transaction may not write.
func (s *Settings) ReadOnly() bool {
	if value, ok := s.now.current.text[ReadOnly]; ok {
		return value == on
	}
	return s.committed.readOnlyByDefault
}

// Get returns a setting.
func (s *Settings) Get(name string) (Setting, error) {
	name = strings.ToLower(name)
	d, err := find(name)
	if err != nil {
		return Setting{}, err
	}
	value, set := s.now.current.text[name]
	switch {
	case set:
	case ofTransaction(name):
		value = s.committed.get(Default + name)
	case known[name].name == "":
		return Setting{}, unrecognized(name)
	default:
		value = d.initial
	}
	return Setting{d.name, value, d.description}, nil
}

// All returns the settings that Freshet knows, in order of name.
func (s *Settings) All() []Setting {
	all := make([]Setting, len(names))
	for i, name := range names {
		all[i], _ = s.Get(name) // it fails for unknown names alone
	}
	return all
}

// Set changes a setting; with local, until the transaction ends.
func (s *Settings) Set(name, value string, local bool) (err error) {
	name = strings.ToLower(name)
	next := s.now
	if next.current, err = next.current.with(name, value); err != nil {
		return err
	}
	if !local && !ofTransaction(name) {
		if next.lasting, err = next.lasting.with(name, value); err != nil {
			return err
		}
	}
	s.now = next
	return nil
}

// Reset gives a setting the value that the session started with.
func (s *Settings) Reset(name string, local bool) error {
	name = strings.ToLower(name)
	if ofTransaction(name) {
		return s.Set(name, s.committed.get(Default+name), true)
	}
	return s.Set(name, s.initial.get(name), local)
}

// ResetAll resets every setting but the modes of the transaction.
func (s *Settings) ResetAll() {
	modes := s.Modes()
	s.now = Mark{s.initial, s.initial}
	s.SetModes(modes)
}

// Modes returns the modes that the transaction has been given.
func (s *Settings) Modes() []Setting {
	var modes []Setting
	for _, name := range []string{Isolation, ReadOnly} {
		if value, ok := s.now.current.text[name]; ok {
			modes = append(modes, Setting{Name: name, Value: value})
		}
	}
	return modes
}

// SetModes gives the transaction what Modes returned.
func (s *Settings) SetModes(modes []Setting) {
	for _, m := range modes {
		_ = s.Set(m.Name, m.Value, true) // it was accepted before
	}
}

// Mark returns the point that RollbackTo goes back to.
func (s *Settings) Mark() Mark { return s.now }

// RollbackTo undoes the changes since a mark of this transaction.
func (s *Settings) RollbackTo(m Mark) { s.now = m }

// End ends a transaction, and keeps its changes if it commits.
func (s *Settings) End(commit bool) {
	if commit {
		s.committed = s.now.lasting
	}
	s.now = Mark{s.committed, s.committed}
}

// Changes returns the settings that clients follow, and that differ from what
// the last call gave.
func (s *Settings) Changes() []Setting {
	before, now := s.reported, s.now.current
	if before == now {
		return nil
	}
	s.reported = now
	var changes []Setting
	for _, name := range names {
		if d := known[name]; d.reported && (before == nil || before.get(name) != now.get(name)) {
			changes = append(changes, Setting{Name: d.name, Value: now.get(name)})
		}
	}
	return changes
}

func ofTransaction(name string) bool {
	return name == Isolation || name == ReadOnly || name == deferrable
}

// find returns the definition of a setting. A name with a dot is the user's own.
func find(name string) (definition, error) {
	if d, ok := known[name]; ok {
		return d, nil
	}
	if strings.Contains(strings.Trim(name, "."), ".") {
		return definition{name: name, accept: anything}, nil
	}
	return definition{}, unrecognized(name)
}

func unrecognized(name string) error {
	return sqlerr.New(sqlerr.UndefinedObject, "unrecognized configuration parameter %q", name).Suggest(name, names)
}

// commandLine reads the start-up parameter "options": -c name=value and
// --name=value, apart by spaces that a backslash does not protect.
func commandLine(line string) ([]Setting, error) {
	const space = "\x00" // which no start-up parameter can hold
	words := strings.Fields(strings.NewReplacer(`\\`, `\`, `\ `, space).Replace(line))
	var given []Setting
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		name, value, ok := strings.Cut(word, "=")
		if !ok || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid command-line argument for server process: %s", cmp.Or(name, word)).
				WithHint("Write -c name=value.")
		}
		given = append(given, Setting{Name: strings.ReplaceAll(name[2:], "-", "_"), Value: strings.ReplaceAll(value, space, " ")})
	}
	return given, nil
}
