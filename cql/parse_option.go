package cql

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// optWithOptions reads an optional WITH (name = value, …).
func (p *parser) optWithOptions() []Option {
	if !p.accept("with") {
		return nil
	}
	return p.namedOptions()
}

// namedOptions reads (name = value, …).
func (p *parser) namedOptions() []Option { return p.distinctOptions(parenList(p, p.namedOption)) }

func (p *parser) distinctOptions(options []Option) []Option {
	if o, ok := repeatedOption(options); ok {
		p.errorAt(o, sqlerr.InvalidParameterValue, "parameter %q specified more than once", o.Name)
	}
	return options
}

func (p *parser) namedOption() Option {
	o := flagOption(p.loc(), strings.Join(p.dotted(p.label().Name), "."))
	if !p.isAny(",", ")") {
		p.expect("=")
		p.optionValue(&o)
	}
	return o
}

// utilityOptions reads (name value, …), as COPY and EXPLAIN spell their options.
func (p *parser) utilityOptions() []Option {
	return p.distinctUtilityOptions(parenList(p, func() Option {
		o := flagOption(p.loc(), p.label().Name)
		if !p.isAny(",", ")") {
			p.optionValue(&o)
		}
		return o
	}))
}

func (p *parser) distinctUtilityOptions(options []Option) []Option {
	if o, ok := repeatedOption(options); ok {
		p.errorAt(o, sqlerr.SyntaxError, "conflicting or redundant options")
	}
	return options
}

func repeatedOption(options []Option) (Option, bool) {
	seen := map[string]bool{}
	for _, o := range options {
		if seen[o.Name] {
			return o, true
		}
		seen[o.Name] = true
	}
	return Option{}, false
}

func flagOption(loc Loc, name string) Option {
	return Option{Loc: loc, Name: name, Value: "true", ValueLoc: loc}
}

func (p *parser) optionValue(o *Option) {
	o.ValueLoc = p.loc()
	switch {
	case p.is("("):
		o.Value, o.List = "", parenList(p, p.label)
	case p.accept("*"):
		o.Value = "*"
	case p.tok.isLabel():
		o.Value = strings.Join(p.dotted(p.label().Name), ".")
	default:
		o.Value = p.plainValue()
	}
}

// plainValue reads a string, a number or a word, as text.
func (p *parser) plainValue() string {
	switch {
	case p.atSignedNumber():
		return p.signedNumber()
	case p.tok.kind == paramToken:
		p.failHint("A parameter cannot stand here. Write the value itself.")
	case p.tok.kind != stringToken && !p.tok.isLabel():
		p.fail("a string, a number or a word")
	}
	return p.takeText()
}

func (p *parser) boolOption(o Option) bool {
	switch strings.ToLower(o.Value) {
	case "true", "on", "1":
		return true
	case "false", "off", "0":
	default:
		p.errorAt(o.ValueLoc, sqlerr.SyntaxError, "%s requires a Boolean value", o.Name)
	}
	return false
}
