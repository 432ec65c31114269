package session

import (
	"errors"
	"io"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/cql/mysql"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

// Script reads the statements of a text, each in the dialect that is then in force.
type Script struct {
	session *Session
	own     *cql.Script
	mysql   *mysql.Script
}

// Script starts to read a text whose statements run as they are read.
func (s *Session) Script(text string) *Script {
	return &Script{session: s, own: cql.NewScript(text), mysql: mysql.NewScript(text)}
}

// Next returns the next statement, or [io.EOF] after the last.
func (s *Script) Next() (cql.Parsed, error) { return s.next(s.session.settings.Values().MySQL) }

func (s *Script) next(inMySQL bool) (cql.Parsed, error) {
	if !inMySQL {
		return s.own.Next()
	}
	s.mysql.MoveTo(s.own.Offset())
	parsed, err := s.mysql.Next()
	s.own.MoveTo(s.mysql.Offset())
	return parsed, err
}

// parse reads a whole text before any of it runs, and so follows SET dialect itself.
func (s *Session) parse(text string) (all []cql.Parsed, err error) {
	inMySQL := s.settings.Values().MySQL
	if !inMySQL { // MySQL's strings may hold any bytes, and are checked one by one
		if err := types.CheckText(funcs.Bytes(text)); err != nil {
			return nil, err
		}
	}
	for script := s.Script(text); ; {
		parsed, err := script.next(inMySQL)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		if set, ok := parsed.Statement.(*cql.Set); ok && set.Name == "dialect" && len(set.Values) == 1 {
			inMySQL = strings.EqualFold(set.Values[0], "mysql")
		}
		all = append(all, parsed)
	}
}
