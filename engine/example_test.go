package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/freshet-sql/freshet/engine"
)

// A view is kept up to date as events arrive, and is read like a table.
func Example() {
	ctx := context.Background()
	e, err := engine.Open(engine.Options{})
	check(err)
	defer e.Close()
	conn, err := e.Connect(engine.ConnOptions{})
	check(err)
	defer conn.Close()

	_, err = conn.Exec(ctx, `
		CREATE STREAM trades (ts timestamp, sym text, price float8) WITH (time = 'ts');
		CREATE MATERIALIZED VIEW recent AS
		SELECT sym, avg(price) AS mean FROM trades [RANGE 1 MINUTE] GROUP BY sym`)
	check(err)

	open := time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	_, err = conn.Append(ctx, "trades",
		engine.Column{Name: "ts", Values: []time.Time{open, open.Add(40 * time.Second), open.Add(50 * time.Second)}},
		engine.Column{Name: "sym", Values: []string{"A", "A", "B"}},
		engine.Column{Name: "price", Values: []float64{10, 20, 7}})
	check(err)
	_, err = conn.Exec(ctx, "INSERT INTO trades VALUES ($1, $2, $3)", open.Add(70*time.Second), "A", 30)
	check(err)

	rows, err := conn.Query(ctx, "SELECT sym, mean FROM recent ORDER BY sym")
	check(err)
	defer rows.Close()
	for rows.Next() {
		var sym string
		var mean float64
		check(rows.Scan(&sym, &mean))
		fmt.Println(sym, mean)
	}
	check(rows.Err())
	// Output:
	// A 25
	// B 7
}

// A subscription gives each change of a result, until its streams close.
func ExampleConn_Subscribe() {
	ctx := context.Background()
	e, err := engine.Open(engine.Options{})
	check(err)
	defer e.Close()
	conn, err := e.Connect(engine.ConnOptions{})
	check(err)
	defer conn.Close()

	_, err = conn.Exec(ctx, "CREATE STREAM readings (celsius int)")
	check(err)
	changes, err := conn.Subscribe(ctx, "SUBSCRIBE SELECT max(celsius) FROM readings [ROWS 2] HAVING max(celsius) > $1", 20)
	check(err)
	defer changes.Close()
	_, err = conn.Exec(ctx, "INSERT INTO readings VALUES (18), (25), (21), (19); CLOSE STREAM readings")
	check(err)

	for changes.Next() {
		var op string
		var hottest int
		check(changes.Scan(nil, nil, &op, &hottest))
		fmt.Println(op, hottest)
	}
	check(changes.Err())
	// Output:
	// + 25
	// - 25
	// + 21
}

func ExampleError() {
	e, err := engine.Open(engine.Options{})
	check(err)
	defer e.Close()
	conn, err := e.Connect(engine.ConnOptions{})
	check(err)
	defer conn.Close()

	const sql = "CREATE TABLE prices (sym text); SELECT * FROM pricse"
	_, err = conn.Exec(context.Background(), sql)
	if failure, ok := errors.AsType[*engine.Error](err); ok {
		fmt.Println(failure.Code, sql[failure.Position-1:])
		fmt.Println(failure.Hint)
	}
	// Output:
	// 42P01 pricse
	// Did you mean "prices"?
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
