package pgwire

import (
	"testing"

	wire "github.com/jackc/pgproto3/v2"
)

type messages = []wire.FrontendMessage

var (
	bind    = &wire.Bind{}
	execute = &wire.Execute{}
	syncing = &wire.Sync{}
	count   = query("SELECT count(*) FROM t")
)

func parse(sql string) *wire.Parse { return &wire.Parse{Query: sql} }

func data(text string) *wire.CopyData { return &wire.CopyData{Data: []byte(text)} }

func counted(n string) string { return `Columns count:20:0; Row "` + n + `"; SELECT 1; Ready I` }

func TestExchanges(t *testing.T) {
	for _, c := range []struct {
		name string
		send messages
		want string
	}{
		{"simple", messages{query("SELECT 1 AS a, NULL::text AS b, '' AS c; INSERT INTO t VALUES (1)")},
			`Columns a:23:0 b:25:0 c:25:0; Row "1" NULL ""; SELECT 1; INSERT 0 1; Ready I`},
		{"no columns", messages{query("SELECT")}, "Columns; Row; SELECT 1; Ready I"},
		{"empty", messages{query(" ; -- nothing")}, "EmptyQueryResponse; Ready I"},
		{"position in characters", messages{query("SELECT 'ééé'; SELECT nope")},
			`Columns ?column?:25:0; Row "ééé"; SELECT 1; ERROR 42703 at 22; Ready I`},
		{"syntax error runs nothing", messages{query("INSERT INTO t VALUES (1); SELEC"), count}, "ERROR 42601 at 27; Ready I; " + counted("0")},
		{"broken UTF-8", messages{query("SELECT '\xff'")}, "ERROR 22021; Ready I"},
		{"transaction status", messages{query("BEGIN"), query("SELECT * FROM no"), query("SELECT 1"), query("COMMIT")},
			"BEGIN; Ready T; ERROR 42P01 at 15; Ready E; ERROR 25P02; Ready E; ROLLBACK; Ready I"},
		{"notice", messages{query("DROP TABLE IF EXISTS no")}, "NOTICE 00000; DROP TABLE; Ready I"},
		{"changed setting", messages{query("SET TIME ZONE 'Asia/Tokyo'")}, "SET; TimeZone=Asia/Tokyo; Ready I"},

		{"describe a statement", messages{
			&wire.Parse{Name: "s", Query: "SELECT $1 AS a, v FROM t WHERE v = $2", ParameterOIDs: []uint32{20}},
			&wire.Describe{ObjectType: 'S', Name: "s"}, parse("INSERT INTO t VALUES ($1)"), &wire.Describe{ObjectType: 'S'}, syncing,
		}, "ParseComplete; Parameters [20 23]; Columns a:20:0 v:23:0; ParseComplete; Parameters [23]; NoData; Ready I"},
		{"mixed formats", messages{
			parse("SELECT $1::int2 AS a, $2::int2 AS b, $3::text AS c"),
			&wire.Bind{ParameterFormatCodes: []int16{1, 0, 0}, Parameters: [][]byte{{0, 7}, []byte("8"), nil}, ResultFormatCodes: []int16{0, 1, 1}},
			&wire.Describe{ObjectType: 'P'}, execute, syncing,
		}, `ParseComplete; BindComplete; Columns a:21:0 b:21:1 c:25:1; Row "7" "\x00\b" NULL; SELECT 1; Ready I`},
		{"row limits", messages{
			parse("SELECT generate_series(1, 3)"), &wire.Bind{DestinationPortal: "p"}, bind,
			&wire.Execute{Portal: "p", MaxRows: 2}, &wire.Execute{MaxRows: 1}, &wire.Execute{Portal: "p", MaxRows: 2}, syncing,
			&wire.Execute{Portal: "p"}, syncing,
		}, `ParseComplete; BindComplete; BindComplete; Row "1"; Row "2"; PortalSuspended; Row "1"; PortalSuspended; Row "3"; SELECT 1; Ready I; ERROR 34000; Ready I`},
		{"portal in a transaction", messages{
			query("BEGIN"), parse("SELECT generate_series(1, 2)"), &wire.Bind{DestinationPortal: "p"}, &wire.Execute{Portal: "p", MaxRows: 1}, syncing,
			&wire.Execute{Portal: "p"}, syncing, query("END"),
		}, `BEGIN; Ready T; ParseComplete; BindComplete; Row "1"; PortalSuspended; Ready T; Row "2"; SELECT 1; Ready T; COMMIT; Ready I`},
		{"flush", messages{parse("SELECT 1"), &wire.Flush{}}, "ParseComplete"},
		{"empty portal", messages{parse(""), bind, &wire.Describe{ObjectType: 'P'}, execute, syncing},
			"ParseComplete; BindComplete; NoData; EmptyQueryResponse; Ready I"},
		{"error skips to Sync and rolls back", messages{
			parse("INSERT INTO t VALUES (1)"), bind, execute, parse("SELECT 'é', nope"), bind, execute, query("SELECT 1"), syncing, count,
		}, "ParseComplete; BindComplete; INSERT 0 1; ERROR 42703 at 13; Ready I; " + counted("0")},
		{"close", messages{
			&wire.Parse{Name: "s", Query: "SELECT 1"}, &wire.Close{ObjectType: 'S', Name: "s"}, &wire.Close{ObjectType: 'P', Name: "no"},
			&wire.Bind{PreparedStatement: "s"}, syncing,
		}, "ParseComplete; CloseComplete; CloseComplete; ERROR 26000; Ready I"},
		{"name taken", messages{&wire.Parse{Name: "s", Query: "SELECT 1"}, &wire.Parse{Name: "s", Query: "SELECT 2"}, syncing},
			"ParseComplete; ERROR 42P05; Ready I"},
		{"too few values", messages{parse("SELECT $1::int"), bind, syncing}, "ParseComplete; ERROR 08P01; Ready I"},
		{"unknown type", messages{&wire.Parse{Query: "SELECT $1", ParameterOIDs: []uint32{999999}}, syncing}, "ERROR 42704; Ready I"},

		{"copy in", messages{query("COPY t FROM STDIN"), data("1\n2"), data(""), &wire.Flush{}, data("2\n3\n"), &wire.CopyDone{}, query("COPY t TO STDOUT")},
			`CopyInResponse; COPY 3; Ready I; CopyOutResponse; Data "1\n"; Data "22\n"; Data "3\n"; CopyDone; COPY 3; Ready I`},
		{"copy in, extended", messages{parse("COPY t FROM STDIN"), bind, execute, syncing, data("1\n"), &wire.CopyDone{}, syncing, count},
			"ParseComplete; BindComplete; CopyInResponse; COPY 1; Ready I; " + counted("1")},
		{"copy fail", messages{query("COPY t FROM STDIN"), data("1\n"), &wire.CopyFail{Message: "no"}, count},
			"CopyInResponse; ERROR 57014; Ready I; " + counted("0")},
		{"copy fail after the end mark", messages{query("COPY t FROM STDIN"), data("1\n\\.\n"), &wire.CopyFail{Message: "no"}, count},
			"CopyInResponse; ERROR 57014; Ready I; " + counted("0")},
		{"copy of a bad row", messages{query("COPY t FROM STDIN"), data("1\nx\n"), data("3\n"), &wire.CopyDone{}, count},
			"CopyInResponse; ERROR 22P02; Ready I; " + counted("0")},
		{"query during a copy", messages{query("COPY t FROM STDIN"), count}, "CopyInResponse; FATAL 08P01; EOF"},

		{"function call", messages{&wire.FunctionCall{Function: 1}}, "ERROR 0A000; Ready I"},
		{"unknown subtype", messages{&wire.Describe{ObjectType: 'X'}, syncing, &wire.Close{ObjectType: 'X'}, syncing},
			"ERROR 08P01; Ready I; ERROR 08P01; Ready I"},
		{"unknown message", messages{framed("?", "")}, "FATAL 08P01; EOF"},
		{"short length", messages{raw("Q\x00\x00\x00\x03")}, "FATAL 08P01; EOF"},
		{"negative length", messages{raw("Q\xff\xff\xff\xff")}, "FATAL 08P01; EOF"},
		{"too large", messages{raw("Q\x04\x00\x00\x05SELECT")}, "FATAL 54000; EOF"},
		{"terminate", messages{&wire.Terminate{}}, "EOF"},
		{"idle too long", messages{query("SET idle_session_timeout = 1")}, "SET; Ready I; FATAL 57P05; EOF"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := login(t, startServer(t, Options{}), "CREATE TABLE t (v integer)")
			p.send(c.send...)
			p.expect(c.want)
		})
	}
}

func TestTruncatedMessagesFailAlone(t *testing.T) {
	p := login(t, startServer(t, Options{}))
	for _, msg := range (messages{
		&wire.Parse{Name: "s", Query: "SELECT $1", ParameterOIDs: []uint32{23}},
		&wire.Bind{ParameterFormatCodes: []int16{0}, Parameters: [][]byte{[]byte("12")}, ResultFormatCodes: []int16{1}},
		&wire.Describe{ObjectType: 'S', Name: "s"}, &wire.Execute{Portal: "p"}, &wire.Close{ObjectType: 'S', Name: "s"},
	}) {
		whole, err := msg.Encode(nil)
		must(t, err)
		for end := headerSize; end < len(whole); end++ {
			p.send(framed(string(whole[:1]), string(whole[headerSize:end])), syncing)
			p.expect("ERROR 08P01; Ready I")
		}
	}
	p.send(framed("Q", ""), framed("Q", "SELECT 1"))
	p.expect("ERROR 08P01; Ready I; ERROR 08P01; Ready I")
}
