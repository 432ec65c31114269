//go:build unix

package clients

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
)

var (
	supersetProgram = flag.String("superset", "", "the `program` of Apache Superset, without which its test is skipped")
	screenshot      = flag.String("screenshot", "", "the `file` for a picture of Superset's last page")
)

const liveQuery = `SELECT * FROM freshet.live('volume', $$
  SELECT sym, sum(vol) AS shares FROM trades [RANGE 30 MINUTES] GROUP BY sym
$$)`

// TestSuperset goes from an empty Superset to a chart that follows a stream. It
// takes minutes and a large installation, so it runs only under make superset.
func TestSuperset(t *testing.T) {
	if *supersetProgram == "" {
		t.Skip("make superset runs this")
	}
	s := start(t)
	feed := s.connect(t)
	insert := func(rows string) {
		t.Helper()
		_, err := feed.Exec(t.Context(), "INSERT INTO trades (sym, vol) VALUES "+rows)
		must(t, err)
	}
	insert("('AAPL', 300), ('MSFT', 250), ('ORCL', 120), ('XOM', 80), ('AAPL', 110)")

	app := superset{T: t, address: startSuperset(t), page: openBrowser(t)}
	if *screenshot != "" {
		defer func() { must(t, os.WriteFile(*screenshot, app.page.CancelTimeout().MustScreenshot(), 0o644)) }()
	}
	app.signIn()

	connection := map[string]string{"database_name": "Freshet", "sqlalchemy_uri": "postgresql://freshet@127.0.0.1:" + s.port + "/freshet"}
	app.call("database/test_connection/", connection, "OK")
	database := app.call("database/", connection)
	app.call(fmt.Sprintf("database/%d/schemas/", database), nil, `"public"`)
	app.call(fmt.Sprintf("database/%d/tables/?q=(schema_name:public)", database), nil, `"type":"table","value":"trades"`, `"type":"view","value":"totals"`)
	app.call(fmt.Sprintf("database/%d/table_metadata/?schema=public&name=listings", database), nil, "NUMERIC(8, 2)", "listings_isin_key", "Shares in a lot")

	// SQL Lab refuses all but SELECT here, as it does by default.
	app.visit(fmt.Sprintf("/sqllab/?dbid=%d&schema=public&sql=%s", database, url.PathEscape(liveQuery)))
	app.page.MustElementR(".ace_content", "freshet.live")
	app.page.MustElementR("button", "/^run$/i").MustWaitEnabled().MustClick()
	app.page.MustElementR(".filterable-table-container", "410")
	app.call(fmt.Sprintf("database/%d/tables/?q=(schema_name:public,force:!t)", database), nil, `"type":"view","value":"volume"`)

	dataset := app.call("dataset/", newDataset{Database: database, Schema: "public", Name: "Volume", SQL: liveQuery})
	chart := app.call("chart/", newChart{
		Name: "Shares in the last 30 minutes", Kind: "echarts_timeseries_bar", Dataset: dataset, Source: "table",
		Params: `{"x_axis": "sym", "show_value": true, "show_legend": false,
			"metrics": [{"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "shares"}, "label": "shares"}]}`,
	})
	before := app.draw(chart, "AAPL 410 MSFT 250 ORCL 120 XOM 80")
	insert("('ORCL', 400), ('NVDA', 190)")
	if after := app.draw(chart, "AAPL 410 MSFT 250 NVDA 190 ORCL 520 XOM 80"); after == before {
		t.Error("the chart looks as it did before the insert")
	}
	s.wantNoErrors(t)
}

type newDataset struct {
	Database int    `json:"database"`
	Schema   string `json:"schema"`
	Name     string `json:"table_name"`
	SQL      string `json:"sql"`
}

type newChart struct {
	Name    string `json:"slice_name"`
	Kind    string `json:"viz_type"`
	Dataset int    `json:"datasource_id"`
	Source  string `json:"datasource_type"`
	Params  string `json:"params"`
}

// SQL Lab can lose a result while it saves a new tab, and its syntax check needs ecpg.
const supersetConfig = `SECRET_KEY = %q
WTF_CSRF_ENABLED = False
FEATURE_FLAGS = {"SQLLAB_BACKEND_PERSISTENCE": False}
SQL_VALIDATORS_BY_ENGINE = {}
`

// startSuperset returns the address of a new Superset, whose user admin has the password admin.
func startSuperset(t *testing.T) string {
	home := t.TempDir()
	config := filepath.Join(home, "superset_config.py")
	must(t, os.WriteFile(config, fmt.Appendf(nil, supersetConfig, rand.Text()), 0o600))
	for name, value := range map[string]string{"FLASK_APP": "superset", "SUPERSET_HOME": home, "SUPERSET_CONFIG_PATH": config} {
		t.Setenv(name, value)
	}
	for _, step := range []string{
		"db upgrade", "fab create-admin --username admin --password admin --firstname Admin --lastname Admin --email admin@example.com", "init",
	} {
		if out, err := exec.CommandContext(t.Context(), *supersetProgram, strings.Fields(step)...).CombinedOutput(); err != nil {
			t.Fatalf("superset %s: %v\n%s", step, err, out)
		}
	}

	// Superset is handed a socket that already listens, so requests wait until it is up.
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer listener.Close()
	socket, err := listener.File()
	must(t, err)
	defer socket.Close()
	var log bytes.Buffer
	server := exec.Command(filepath.Join(filepath.Dir(*supersetProgram), "gunicorn"),
		"--bind=fd://3", "--threads=4", "--timeout=0", "superset.app:create_app()")
	server.ExtraFiles, server.Stderr = []*os.File{socket}, &log
	must(t, server.Start())
	t.Cleanup(func() {
		_, _ = server.Process.Signal(os.Interrupt), server.Wait()
		if t.Failed() {
			t.Log(&log)
		}
	})
	address := "http://" + listener.Addr().String()
	health, err := (&http.Client{Timeout: patience}).Get(address + "/health")
	must(t, err)
	must(t, health.Body.Close())
	return address
}

// openBrowser returns a page that can reach only loopback, and whose failures end the test.
func openBrowser(t *testing.T) *rod.Page {
	program, found := launcher.LookPath()
	if !found {
		t.Fatal("Chromium is not installed")
	}
	chromium := launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-component-update").Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	control, err := chromium.Launch()
	must(t, err)
	t.Cleanup(func() {
		chromium.Kill()
		chromium.Cleanup()
	})
	browser := rod.New().ControlURL(control).WithPanic(func(err any) { t.Fatal(err) }).MustConnect()
	return browser.MustPage().MustSetViewport(1200, 700, 1, false).Timeout(3 * patience)
}

// superset is Superset in a browser.
type superset struct {
	*testing.T
	address string
	page    *rod.Page
}

func (s superset) visit(path string) { s.page.MustNavigate(s.address + path).MustWaitLoad() }

func (s superset) signIn() {
	s.visit("/login/")
	s.page.MustElement("#username").MustInput("admin")
	s.page.MustElement("#password").MustInput("admin")
	signedIn := s.page.WaitNavigation(proto.PageLifecycleEventNameLoad)
	s.page.MustElement("[type=submit]").MustClick()
	signedIn()
}

// call uses the API that Superset's own pages use. It posts a body as JSON, if there is
// one, and returns the id in the answer, which must have the wanted texts.
func (s superset) call(path string, body any, wanted ...string) int {
	s.Helper()
	answer := s.page.MustEval(`async (url, body) => {
		const post = {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(body)};
		const response = await fetch(url, body ? post : {});
		if (!response.ok) throw new Error(url + ': ' + await response.text());
		return response.json();
	}`, "/api/v1/"+path, body)
	text, err := json.Marshal(answer)
	must(s.T, err)
	for _, want := range wanted {
		if !strings.Contains(string(text), want) {
			s.Fatalf("%s lacks %s: %s", path, want, text)
		}
	}
	return answer.Get("id").Int()
}

// draw opens a chart, checks the rows that the page gets for it, and returns its pixels.
func (s superset) draw(chart int, want string) string {
	s.Helper()
	// The browser forgets the answers when nothing watches the network.
	defer s.page.EnableDomain(&proto.NetworkEnable{})()
	var request proto.NetworkRequestID
	loaded := s.page.EachEvent(func(e *proto.NetworkResponseReceived) {
		if strings.Contains(e.Response.URL, "/api/v1/chart/data") {
			request = e.RequestID
		}
	}, func(e *proto.NetworkLoadingFinished) bool { return e.RequestID == request })
	s.visit(fmt.Sprintf("/explore/?slice_id=%d", chart))
	loaded()
	response, err := proto.NetworkGetResponseBody{RequestID: request}.Call(s.page)
	must(s.T, err)
	var answer struct {
		Result []struct {
			Data []struct {
				Sym    string
				Shares float64
			}
		}
	}
	must(s.T, json.Unmarshal([]byte(response.Body), &answer))
	var rows []string
	for _, result := range answer.Result {
		for _, row := range result.Data {
			rows = append(rows, fmt.Sprint(row.Sym, " ", row.Shares))
		}
	}
	slices.Sort(rows)
	if got := strings.Join(rows, " "); got != want {
		s.Fatalf("the chart has %q, want %q: %s", got, want, response.Body)
	}

	// The bars grow into place.
	canvas := s.page.MustElement(".chart-container canvas")
	var pixels, earlier string
	for tick := time.Tick(time.Second); pixels == "" || pixels != earlier; <-tick {
		earlier, pixels = pixels, canvas.MustEval("() => this.toDataURL()").Str()
	}
	return pixels
}
