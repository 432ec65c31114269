package core

import (
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

type source struct{}

func (d *definition) createSource(s *cql.CreateSource) error {
	return sqlerr.Unsupported("CREATE SOURCE", "Write to the stream with INSERT or COPY.").At(s.Pos())
}

func (c *Core) syncSources() {}
