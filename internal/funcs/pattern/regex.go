package pattern

import (
	"errors"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// regex is a compiled pattern. As in PostgreSQL, it takes the longest match
// unless its first quantifier is reluctant, and then the shortest.
type regex struct {
	global bool
	re     *regexp.Regexp
	// shifted is re after one character. Only a pattern that looks back has it,
	// to search from the middle of a text.
	shifted *regexp.Regexp
	// exact divides a shortest match among the groups. Only a pattern that has
	// quantifiers of both kinds has it.
	exact *regexp.Regexp
}

func compile(pattern, flags string) (*regex, error) {
	var o options
	if err := o.apply(flags); err != nil {
		return nil, err
	}
	t := translator{options: o, rest: pattern}
	p, err := t.translate()
	if err != nil {
		return nil, err
	}
	r, source := &regex{global: o.global}, string(t.out)
	if p == shortest && t.greedy {
		if r.exact, err = build(`\A(?:`+source+`)\z`, shortest); err != nil {
			return nil, err
		}
		lazy := translator{options: o, rest: pattern, lazy: true}
		if _, err = lazy.translate(); err != nil {
			return nil, err
		}
		source = string(lazy.out)
	}
	if r.re, err = build(source, p); err == nil && t.looksBack {
		r.shifted, err = build(`(?s:.)(`+source+`)`, p)
	}
	return r, err
}

func build(source string, p preference) (*regexp.Regexp, error) {
	re, err := regexp.Compile(source)
	if e, ok := errors.AsType[*syntax.Error](err); ok && e.Code == syntax.ErrInvalidCharRange {
		return nil, invalid("invalid character range")
	} else if err != nil {
		return nil, invalid("regular expression is too complex")
	}
	if p == longest {
		re.Longest()
	}
	return re, nil
}

// match holds the start and the end of a match, and then of each group, in
// bytes. Those of a group that took no part are negative.
type match []int

func (m match) group(s string, k int) (string, bool) {
	if 2*k >= len(m) || m[2*k] < 0 {
		return "", false
	}
	return s[m[2*k]:m[2*k+1]], true
}

func (m match) moved(by int) match {
	for i, at := range m {
		if at >= 0 {
			m[i] += by
		}
	}
	return m
}

// find returns the first match that starts at or after a byte, or nil.
func (r *regex) find(s string, from int) match {
	var m match
	if r.shifted == nil || from == 0 {
		m = match(r.re.FindStringSubmatchIndex(s[from:])).moved(from)
	} else {
		_, size := utf8.DecodeLastRuneInString(s[:from])
		if m = r.shifted.FindStringSubmatchIndex(s[from-size:]); m != nil {
			m = m[2:].moved(from - size)
		}
	}
	if m != nil && r.exact != nil {
		if divided := r.exact.FindStringSubmatchIndex(s[m[0]:m[1]]); divided != nil {
			return match(divided).moved(m[0])
		}
	}
	return m
}

// all yields the matches from a byte on. An empty one may follow another directly.
func (r *regex) all(s string, from int) iter.Seq[match] {
	return func(yield func(match) bool) {
		for from <= len(s) {
			m := r.find(s, from)
			if m == nil || !yield(m) {
				return
			}
			if from = m[1]; m[0] == m[1] {
				_, size := utf8.DecodeRuneInString(s[from:])
				from += max(size, 1)
			}
		}
	}
}

// maxCached is how many patterns a call site keeps compiled.
const maxCached = 32

// cache holds the patterns of one call site.
type cache struct {
	last     *compiled
	patterns map[[2]string]*compiled
}

type compiled struct {
	pattern, flags string
	regex          *regex
	err            error
}

func (c *cache) get(pattern, flags string) (*regex, error) {
	if c.last == nil || c.last.pattern != pattern || c.last.flags != flags {
		c.last = c.patterns[[2]string{pattern, flags}]
	}
	if c.last == nil {
		if c.patterns == nil || len(c.patterns) == maxCached {
			c.patterns = map[[2]string]*compiled{}
		}
		c.last = &compiled{pattern: strings.Clone(pattern), flags: strings.Clone(flags)}
		c.last.regex, c.last.err = compile(c.last.pattern, c.last.flags)
		c.patterns[[2]string{c.last.pattern, c.last.flags}] = c.last
	}
	return c.last.regex, c.last.err
}
