// Package cql turns the text of Freshet's SQL into a syntax tree, and a tree
// back into text. The language is PostgreSQL 15's, plus streams, windows,
// stream joins, routers and row patterns.
//
// The package decides what is well formed, and nothing else: names, types and
// the meaning of options are left to the planner, so it accepts more than
// Freshet can run. Unquoted names arrive folded to lower case. Syntax that is
// only another spelling of a call or an operator arrives as that; see [Call]
// and [Binary].
//
// [MaxDepth] bounds the depth of a tree, so its users may recurse freely.
// Every error is a *sqlerr.Error with a position.
//
// This package is not API: it may change in any release.
package cql
