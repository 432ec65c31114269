package core

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner"
)

// fileStore reads the files that queries name.
type fileStore struct{ policy Files }

var errFiles = sqlerr.Unsupported("reading a file in a query", "Load it with COPY.")

func (f *fileStore) object(planner.TableCall) (*catalog.Object, error) { return nil, errFiles }

func (f *fileStore) Open(*catalog.Object, []int, int64) (exec.Reader, error) { return nil, errFiles }

func (f *fileStore) Progress(*catalog.Object) (exec.Progress, error) {
	return exec.Progress{}, errFiles
}
