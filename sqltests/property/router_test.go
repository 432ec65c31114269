package property

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// parcel is an event (t, k, v) that is replayed and routed. k and v may be null.
type parcel struct {
	t    int64
	k, v value
}

// sieve is a router's condition. Its meaning gives true, false, nil or a failure.
type sieve struct {
	sql   string
	holds func(parcel) value
}

func drawSieve(t *rapid.T, depth int) sieve {
	a, b := rapid.Int64Range(0, 3).Draw(t, "a"), rapid.Int64Range(0, 3).Draw(t, "b")
	of := func(column func(parcel) value, sql string, test func(int64) value) sieve {
		return sieve{sql, func(p parcel) value {
			if column(p) == nil {
				return nil
			}
			return test(column(p).(int64))
		}}
	}
	k, v := func(p parcel) value { return p.k }, func(p parcel) value { return p.v }
	switch rapid.IntRange(0, 3+2*depth).Draw(t, "condition") {
	case 0:
		return of(k, fmt.Sprintf("k = %d", a), func(x int64) value { return x == a })
	case 1:
		return of(k, fmt.Sprintf("k IN (%d, %d)", a, b), func(x int64) value { return x == a || x == b })
	case 2:
		return of(v, fmt.Sprintf("%d = v", a), func(x int64) value { return x == a })
	case 3:
		if depth == 0 {
			return of(v, fmt.Sprintf("v > %d", a), func(x int64) value { return x > a })
		}
		return of(v, fmt.Sprintf("6 / v > %d", a), func(x int64) value {
			if x == 0 {
				return failure{}
			}
			return 6/x > a
		})
	case 4:
		l, r := drawSieve(t, 0), drawSieve(t, 0)
		return sieve{l.sql + " AND " + r.sql, func(p parcel) value { return l.holds(p) == true && r.holds(p) == true }}
	}
	l, r := drawSieve(t, 0), drawSieve(t, 0)
	return sieve{l.sql + " OR " + r.sql, func(p parcel) value { return l.holds(p) == true || r.holds(p) == true }}
}

// outlet is one INTO. Targets 0 and 1 are streams, and 2 is a table keyed by k.
type outlet struct {
	target, tag int
	decode      bool
}

// fork is a branch. The ELSE has no condition.
type fork struct {
	when sieve
	into []outlet
}

type switchboard struct {
	first bool
	forks []fork
}

func drawSwitchboard(t *rapid.T, id int) switchboard {
	r := switchboard{first: rapid.Bool().Draw(t, "first")}
	branches := rapid.IntRange(1, 4).Draw(t, "branches")
	for i := range branches + count(rapid.Bool().Draw(t, "else")) {
		var f fork
		if i < branches {
			f.when = drawSieve(t, 1)
		}
		for j := range rapid.IntRange(1, 2).Draw(t, "targets") {
			f.into = append(f.into, outlet{rapid.IntRange(0, 2).Draw(t, "target"), 100*id + 10*i + j, rapid.Bool().Draw(t, "decode")})
		}
		r.forks = append(r.forks, f)
	}
	return r
}

func (r switchboard) sql(name string) string {
	text := "CREATE ROUTER " + name + " AS INSERT " + []string{"ALL", "FIRST"}[count(r.first)]
	for _, f := range r.forks {
		if f.when.holds == nil {
			text += " ELSE"
		} else {
			text += " WHEN " + f.when.sql + " THEN"
		}
		for _, o := range f.into {
			if text += fmt.Sprintf(" INTO out%d ", o.target); o.decode {
				text += fmt.Sprintf("DECODE jsonb_build_object('k', k, 'v', v, 't', t, 'tag', %d)", o.tag)
			} else {
				text += fmt.Sprintf("(tag, t, k, v) VALUES (%d, t, k, v)", o.tag)
			}
		}
	}
	return text + " SELECT * FROM src"
}

// route adds one event's rows to the targets, and returns how many are rejected.
func (r switchboard) route(p parcel, out *[3][][]value) (rejected int64) {
	taken := false
	for _, f := range r.forks {
		holds := value(!taken)
		if f.when.holds != nil && (!taken || !r.first) {
			holds = f.when.holds(p)
		}
		taken, rejected = taken || holds == true || holds == failure{}, rejected+int64(count(holds == failure{}))
		for _, o := range f.into {
			rows := &out[o.target]
			switch {
			case holds != true:
				continue
			case o.target == 2 && p.k == nil:
				rejected++
				continue
			case o.target == 2:
				*rows = slices.DeleteFunc(*rows, func(row []value) bool { return row[1] == p.k })
			}
			*rows = append(*rows, []value{p.t, p.k, p.v, int64(o.tag)})
		}
	}
	return rejected
}

// drawTapes fills two tables, and returns their rows in the order of a replay.
func drawTapes(t *rapid.T, s *server) (all []parcel) {
	small := func(name string) value {
		if n := rapid.Int64Range(0, 4).Draw(t, name); n < 4 {
			return n
		}
		return nil
	}
	for _, name := range []string{"a", "b"} {
		s.exec("CREATE TABLE " + name + " (t bigint, k bigint, v bigint)")
		var rows []string
		for range rapid.IntRange(1, 10).Draw(t, "rows") {
			p := parcel{rapid.Int64Range(0, 8).Draw(t, "t"), small("k"), small("v")}
			all, rows = append(all, p), append(rows, fmt.Sprintf("(%d, %s, %s)", p.t, literal(p.k), literal(p.v)))
		}
		s.exec("INSERT INTO " + name + " VALUES " + strings.Join(rows, ", "))
	}
	slices.SortStableFunc(all, func(p, q parcel) int { return cmp.Compare(p.t, q.t) })
	return all
}

// digits is the fold that the test defines as an aggregate, over the last n rows.
func digits(rows [][]value, n int) (number int64) {
	for _, row := range rows[max(0, len(rows)-n):] {
		if row[2] != nil {
			number = (number*10 + row[2].(int64) + 1) % 1000003
		}
	}
	return number
}

func TestRoutersAgreeWithModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := start(t, &scenario{})
		timing := rapid.SampledFrom([]string{"", " WITH (time = 't')"})
		s.exec("CREATE STREAM src (t bigint, k bigint, v bigint)" + timing.Draw(t, "input"))
		s.exec("CREATE STREAM out0 (t bigint, k bigint, v bigint, tag bigint)" + timing.Draw(t, "target"))
		s.exec("CREATE STREAM out1 (t bigint, k bigint, v bigint, tag bigint)")
		s.exec("CREATE TABLE out2 (t bigint, k bigint PRIMARY KEY, v bigint, tag bigint)")
		s.exec("CREATE FUNCTION push(n bigint, digit bigint) RETURNS bigint STRICT RETURN (n * 10 + digit + 1) % 1000003")
		s.exec("CREATE AGGREGATE digits(bigint) (sfunc = push, stype = bigint, initcond = '0')")
		size, watched := rapid.IntRange(1, 4).Draw(t, "size"), rapid.Bool().Draw(t, "watched")
		s.exec(fmt.Sprintf("CREATE MATERIALIZED VIEW folded AS SELECT digits(v) FROM out0 [ROWS %d]", size))
		s.exec(fmt.Sprintf("CREATE STREAM sliced AS SELECT digits(v) OVER (PARTITION BY k ROWS %d PRECEDING) AS by_key, digits(v) OVER (ROWS UNBOUNDED PRECEDING) FROM out1", size))
		if watched {
			s.exec("CREATE STREAM seen AS SELECT o.tag FROM src LEFT JOIN out2 o USING (k)")
		}
		var routers []switchboard
		for i := range rapid.IntRange(1, 2).Draw(t, "routers") {
			routers = append(routers, drawSwitchboard(t, i))
			s.exec(routers[i].sql(fmt.Sprint("r", i)))
		}
		events, cut := drawTapes(t, s), rapid.IntRange(0, 9).Draw(t, "cut")
		for _, part := range []string{"<", ">="} {
			s.exec(fmt.Sprintf("REPLAY (SELECT * FROM a WHERE t %[1]s %[2]d) a BY t, (SELECT * FROM b WHERE t %[1]s %[2]d) b BY t INTO src", part, cut))
			s.restart()
		}

		var out [3][][]value
		var seen, sliced [][]value
		var rejected int64
		for _, p := range events {
			tag := value(nil)
			if i := slices.IndexFunc(out[2], func(row []value) bool { return row[1] == p.k }); i >= 0 {
				tag = out[2][i][3]
			}
			seen = append(seen, []value{tag})
			for _, r := range routers {
				rejected += r.route(p, &out)
			}
		}
		for i, row := range out[1] {
			same := slices.DeleteFunc(slices.Clone(out[1][:i+1]), func(other []value) bool { return other[1] != row[1] })
			sliced = append(sliced, []value{digits(same, size+1), digits(out[1][:i+1], i+1)})
		}
		want := func(sql string, steps [][][]value) { s.expect("the model disagrees", sql, s.query(sql), steps) }
		want("SELECT * FROM src", inOrder(each(events, func(p parcel) []value { return []value{p.t, p.k, p.v} })))
		want("SELECT * FROM out0", inOrder(out[0]))
		want("SELECT * FROM out1", inOrder(out[1]))
		want("SELECT * FROM out2", [][][]value{out[2]})
		want("SELECT * FROM folded", inOrder([][]value{{digits(out[0], size)}}))
		want("SELECT * FROM sliced", inOrder(sliced))
		want("SELECT count(*) FROM freshet.rejects", inOrder([][]value{{rejected}}))
		if watched {
			want("SELECT * FROM seen", inOrder(seen))
		}
	})
}
