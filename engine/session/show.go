package session

import (
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

func (s *Session) showColumns(stmt cql.Statement) ([]types.Field, error) {
	switch stmt := stmt.(type) {
	case *cql.ShowCreate:
		return textColumns("definition"), nil
	case *cql.Show:
		if stmt.Name == "all" {
			return textColumns("name", "setting", "description"), nil
		}
		setting, err := s.settings.Get(stmt.Name)
		return textColumns(setting.Name), err
	}
	return textColumns("name"), nil
}

func (p *Portal) show(stmt cql.Statement) error {
	s := p.session
	columns, err := s.showColumns(stmt)
	if err != nil {
		return err
	}
	var cells []string
	switch stmt := stmt.(type) {
	case *cql.Show:
		cells, err = s.showSetting(stmt.Name)
	case *cql.ShowCreate:
		cells, err = showCreate(s.core.Catalog(), stmt)
	case *cql.ShowObjects:
		for _, o := range s.core.Catalog().OfKind(stmt.Kind) {
			if o.Routine != nil {
				cells = append(cells, o.Label())
			} else {
				cells = append(cells, o.Name)
			}
		}
	}
	p.yieldText("SHOW", columns, cells)
	return err
}

func (s *Session) showSetting(name string) (cells []string, err error) {
	if name != "all" {
		setting, err := s.settings.Get(name)
		return []string{setting.Value}, err
	}
	for _, setting := range s.settings.All() {
		cells = append(cells, setting.Name, setting.Value, setting.Description)
	}
	return cells, nil
}

func showCreate(cat *catalog.Catalog, stmt *cql.ShowCreate) ([]string, error) {
	o, err := cat.Resolve(stmt.Name)
	if routine := stmt.Kind == cql.FunctionObject || stmt.Kind == cql.AggregateObject; routine || err != nil && stmt.Kind == "" {
		var overloads []string
		for _, r := range cat.Routines(stmt.Name.Name) {
			overloads = append(overloads, cat.Definition(r))
		}
		if overloads != nil {
			return overloads, nil
		}
		if routine {
			_, err = define.FindRoutine(cat, catalog.KindOf(stmt.Kind), cql.ObjectRef{Name: stmt.Name})
		}
	}
	if err != nil {
		return nil, err
	}
	if stmt.Kind != "" && stmt.Kind != o.Kind.Keyword() {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is not a %s", define.Describe(o), strings.ToLower(string(stmt.Kind))).
			At(stmt.Name.Pos()).WithHint("Write SHOW CREATE %s.", cql.QuoteIdent(o.Name))
	}
	return []string{cat.Definition(o)}, nil
}
