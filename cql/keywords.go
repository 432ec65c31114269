package cql

// aliasOnlyAfterAs holds the words that continue an item of FROM.
var aliasOnlyAfterAs = []string{"lookup", "asof", "positional", "gated", "latest", "match_recognize"}

// valueFunctions are the calls that take no parentheses, and whether each may
// take a precision.
var valueFunctions = map[string]bool{
	"current_date": false, "current_time": true, "current_timestamp": true, "localtime": true, "localtimestamp": true,
	"current_user": false, "current_role": false, "session_user": false, "user": false,
	"current_catalog": false, "current_schema": false,
}
