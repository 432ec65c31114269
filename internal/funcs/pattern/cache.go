package pattern

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/regex"
)

// maxCached is how many patterns a call site keeps compiled.
const maxCached = 32

// cache holds the patterns of one call site.
type cache struct {
	last     *compiled
	patterns map[[2]string]*compiled
}

type compiled struct {
	pattern, flags string
	regex          *regex.Regex
	err            error
}

func (c *cache) get(pattern, flags string) (*regex.Regex, error) {
	if c.last == nil || c.last.pattern != pattern || c.last.flags != flags {
		c.last = c.patterns[[2]string{pattern, flags}]
	}
	if c.last == nil {
		if c.patterns == nil || len(c.patterns) == maxCached {
			c.patterns = map[[2]string]*compiled{}
		}
		c.last = &compiled{pattern: strings.Clone(pattern), flags: strings.Clone(flags)}
		c.last.regex, c.last.err = regex.Compile(c.last.pattern, c.last.flags)
		c.patterns[[2]string{c.last.pattern, c.last.flags}] = c.last
	}
	return c.last.regex, c.last.err
}
