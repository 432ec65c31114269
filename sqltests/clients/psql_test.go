//go:build unix

package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// eachPsql runs a test with each psql, as a command that connects to a new server.
func eachPsql(t *testing.T, test func(t *testing.T, psql []string)) {
	for _, program := range append([]string{"psql"}, filepath.SplitList(os.Getenv("PSQL"))...) {
		need(t, "psql", program, "--version")
		t.Run(strings.Fields(run(t, "", program, "--version"))[2], func(t *testing.T) {
			t.Parallel()
			s := start(t)
			test(t, []string{program, "-X", "-P", "pager=off", s.url})
			s.wantNoErrors(t)
		})
	}
}

// Every command that describes something is answered, in each of its forms.
func TestEveryDescribeCommand(t *testing.T) {
	const commands = `d da dA dAc dAf dAo dAp db dc dC dconfig dd dD ddp dE des det deu dew df dfa dfn dfp dft dfw dF dFd dFp
		dFt dg di dl dL dm dn do dO dp dP dPi dPt dPn drds dRp dRs ds dt dT du dv dx dX dy l`
	var script strings.Builder
	for command := range strings.FieldsSeq(commands) {
		fmt.Fprintf(&script, "\\%[1]s\n\\%[1]s+\n\\%[1]s+ t*\n", command)
	}
	script.WriteString("\\z\n\\dS+\n\\daS\n\\dfS+\n\\doS+\n\\dTS+\n\\dOS+\n\\dnS+\n\\dLS+\n\\ddS\n\\d+ pg_catalog.pg_c*\n\\d+ public.*\n")
	eachPsql(t, func(t *testing.T, psql []string) {
		if out := run(t, script.String(), psql...); strings.Contains(out, "invalid command") {
			t.Error(out)
		}
	})
}

func TestDescriptions(t *testing.T) {
	eachPsql(t, func(t *testing.T, psql []string) {
		for command, wanted := range map[string][]string{
			`\dt+`: {"public | trades | table | freshet | permanent | heap | 0 bytes | Every trade"},
			`\di`:  {"public | listings_pkey | index | freshet | listings"},
			`\d+ listings`: {
				"lot | numeric(8,2) | | not null | 100 | main | | | Shares in a lot", "tags | text[] |",
				`"listings_pkey" PRIMARY KEY, btree (venue, sym)`, `"listings_isin_key" UNIQUE CONSTRAINT, btree (isin)`,
				`"listings_lot_check" CHECK (lot > 0)`,
			},
			`\d listings_pkey`:  {"venue | character varying(4) | yes | venue", `primary key, btree, for table "public.listings"`},
			`\sv totals`:        {"FROM trades [RANGE 1 HOUR]"},
			`\df`:               {"public | notional | double precision | price double precision, vol bigint | func"},
			`\sf notional`:      {"RETURN price * vol"},
			`\df lower text`:    {"pg_catalog | lower | text | text | func"},
			`\da corr`:          {"pg_catalog | corr | double precision | double precision, double precision"},
			`\dfw ntile`:        {"pg_catalog | ntile | integer | integer | window"},
			`\do + int4 int4`:   {"pg_catalog | + | integer | integer | integer"},
			`\dT int8`:          {"pg_catalog | bigint"},
			`\dconfig timezone`: {"TimeZone | UTC"},
		} {
			out := strings.Join(strings.Fields(run(t, command, psql...)), " ")
			for _, want := range wanted {
				if !strings.Contains(out, want) {
					t.Errorf("%s lacks %q:\n%s", command, want, out)
				}
			}
		}
	})
}

func TestTabCompletion(t *testing.T) {
	// What is typed before a tab, and how the line then ends. Where there is nothing to offer it stays as it is.
	completions := [][2]string{
		{"SELECT * FROM tra", "trades"},
		{"SELECT * FROM public.tot", "public.totals"},
		{"SELECT * FROM information_schema.key_col", "information_schema.key_column_usage"},
		{"SELECT * FROM pg_stat_act", "pg_stat_activity"},
		{"SELECT * FROM trades WHERE pri", "price"},
		{"INSERT INTO lis", "listings"},
		{"UPDATE listings SET is", "isin"},
		{"DROP VIEW ven", "venues"},
		{"DROP INDEX listings_p", "listings_pkey"},
		{"DROP FUNCTION noti", "notional"},
		{"ALTER TABLE listings DROP CONSTRAINT listings_l", "listings_lot_check"},
		{"ALTER TABLE listings OWNER TO fre", "freshet"},
		{"SET statement_t", "statement_timeout"},
		{"SHOW server_version_n", "server_version_num"},
		{"SET jit TO of", "off"},
		{`\d tra`, "trades"},
		{`\dn pub`, "public"},
		{`\dT jsonb`, "jsonb"},
		{`\df noti`, "notional"},
		{`\c fre`, "freshet"},
		{"EXECUTE x", "x"}, {"FETCH x", "x"}, {"CREATE EXTENSION x", "x"}, {"DROP SEQUENCE x", "x"}, {"DROP TRIGGER x", "x"},
		{"DROP RULE x", "x"}, {"DROP POLICY x", "x"}, {"DROP SERVER x", "x"}, {"DROP PUBLICATION x", "x"}, {"DROP DOMAIN x", "x"},
		{"DROP STATISTICS x", "x"}, {"DROP TABLESPACE x", "x"}, {"DROP LANGUAGE x", "x"}, {"DROP COLLATION x", "x"},
		{"DROP SUBSCRIPTION x", "x"}, {"DROP PROCEDURE x", "x"}, {"DROP MATERIALIZED VIEW x", "x"}, {"SET timezone TO x", "x"},
		{`\encoding x`, "x"}, {"UNLISTEN x", "x"}, {"ALTER TYPE x RENAME VALUE x", "x"}, {"DROP FUNCTION notional (x", "(x"},
	}
	eachPsql(t, func(t *testing.T, psql []string) {
		cmd := exec.CommandContext(t.Context(), psql[0], psql[1:]...)
		cmd.Env = append(os.Environ(), "TERM=dumb", "INPUTRC=/dev/null", "PSQL_HISTORY=/dev/null")
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
		must(t, err)
		defer func() { _, _ = terminal.Close(), cmd.Wait() }()
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()

		readUntil(t, terminal, "=# ")
		for _, c := range completions {
			// The mark is echoed once completion is over, and Ctrl-U then clears the line.
			_, err := terminal.WriteString(c[0] + "\t~")
			must(t, err)
			line := noise.ReplaceAllString(readUntil(t, terminal, "~"), "")
			if !strings.HasSuffix(strings.TrimRight(line, " ~"), c[1]) {
				t.Errorf("%s completes to %q, want %s", c[0], line, c[1])
			}
			_, err = terminal.WriteString("\x15")
			must(t, err)
		}
	})
}

// noise is the bell and the terminal's escape sequences.
var noise = regexp.MustCompile("\a|\x1b\\[[0-9;?]*[a-zA-Z]")

func readUntil(t *testing.T, terminal *os.File, end string) string {
	t.Helper()
	var text string
	for buf := make([]byte, 4096); !strings.Contains(text, end); {
		n, err := terminal.Read(buf)
		if text += string(buf[:n]); err != nil {
			t.Fatalf("waiting for %q: %v, after %q", end, err, text)
		}
	}
	return text
}
