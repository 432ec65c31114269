package catalog

import "github.com/freshet-sql/freshet/internal/sqlerr"

// NullViolation returns the error for a null in a column that is NOT NULL.
func (o *Object) NullViolation(column int) *sqlerr.Error {
	return sqlerr.New(sqlerr.NotNullViolation, "null value in column %q of relation %q violates not-null constraint", o.Columns[column].Name, o.Name)
}

// CheckViolation returns the error for a row that breaks one of o's Checks.
func (o *Object) CheckViolation(check int) *sqlerr.Error {
	return sqlerr.New(sqlerr.CheckViolation, "new row for relation %q violates check constraint %q", o.Name, o.Checks[check].Name)
}
