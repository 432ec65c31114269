//go:build unix

package console_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/launcher/flags"

	"github.com/freshet-sql/freshet/internal/testserver"
)

const patience = time.Minute

// tab is the console in a browser. A step that fails ends the test.
type tab struct {
	*rod.Page
	t *testing.T
}

func launch(t *testing.T) *rod.Browser {
	l := launcher.New().Bin(testserver.Chromium(t)).Leakless(false).NoSandbox(os.Geteuid() == 0)
	for _, flag := range []flags.Flag{"disable-gpu", "disable-quic", "disable-component-update", "disable-background-networking", "disable-sync"} {
		l.Set(flag)
	}
	address, err := l.Launch()
	must(t, err)
	t.Cleanup(func() {
		l.Kill()
		l.Cleanup()
	})
	browser := rod.New().ControlURL(address).NoDefaultDevice()
	must(t, browser.Connect())
	return browser
}

func visit(t *testing.T, browser *rod.Browser, s *site) tab {
	page := browser.WithPanic(func(failure any) { t.Fatal(failure) }).MustPage().MustSetViewport(1400, 900, 1, false)
	page.MustEvalOnNewDocument(`window.faults = [];
		addEventListener("error", (e) => faults.push(e.message));
		addEventListener("unhandledrejection", (e) => faults.push(String(e.reason)))`)
	t.Cleanup(func() {
		if faults := page.MustEval(`() => faults.join("\n")`).Str(); faults != "" {
			t.Errorf("the page threw:\n%s", faults)
		}
		page.MustClose()
	})
	page.MustNavigate(s.URL())
	return tab{page.Timeout(patience), t}
}

// await waits until a script's value has a part.
func (p tab) await(script, part string) {
	p.t.Helper()
	if err := p.Wait(rod.Eval(`(part) => String(`+script+`).includes(part)`, part)); err != nil {
		p.t.Fatalf("waited for %q in %s, which is %q: %v", part, script, p.CancelTimeout().MustEval(`() => String(`+script+`)`).Str(), err)
	}
}

// see waits until an element shows a text, in which any white space is one blank.
func (p tab) see(selector, text string) {
	p.t.Helper()
	p.await("[...document.querySelectorAll(`"+selector+"`)].filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\\s+/g, ' '))", text)
}

func (p tab) click(selector string) { p.MustElement(selector).MustWaitVisible().MustClick() }

// enter types over what the editor has, and presses a button.
func (p tab) enter(sql, button string) {
	p.click(".cm-content")
	p.KeyActions().Press(input.ControlLeft).Type(input.KeyA).MustDo()
	p.MustInsertText(sql)
	p.see(".cm-content", strings.Join(strings.Fields(sql), " "))
	p.click(button)
}

func TestInChromium(t *testing.T) {
	browser := launch(t)
	for name, test := range map[string]func(*site, tab){
		"live table and chart": watchQuery, "stalled join": findStall, "errors and markup": showMistakes, "sign-in": signIn,
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, `CREATE STREAM trades (ts timestamp, sym text, price int) WITH (time = 'ts')`)
			test(s, visit(t, browser, s))
		})
	}
}

// inked counts the pixels of the chart that have the colour of its first line.
const inked = `(() => {
	const canvas = document.querySelector("#chart canvas");
	const pixels = canvas?.width ? canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data : [];
	let n = 0;
	for (let i = 0; i < pixels.length; i += 4) n += pixels[i] < 100 && pixels[i + 2] > 150 && pixels[i + 3] > 200;
	return n;
})()`

func watchQuery(s *site, p tab) {
	const label = `document.getElementById("chart").ariaLabel`
	p.enter("SELECT sym, max(price) FROM trades [RANGE 5 MINUTES] GROUP BY sym", "#watch")
	p.see("#live", "Live")
	p.see(".tok-keyword", "MINUTES")
	p.await(label, "with 0 points")
	p.await(inked+" === 0", "true")

	s.sql(`INSERT INTO trades VALUES ('2026-01-05 10:00', 'A', 10), ('2026-01-05 10:01', 'B', 20)`)
	p.see("#rows", "sym max A 10 B 20")
	p.await(label, "with 2 points")
	// A statement from the same editor leaves the result running, and B leaves the window.
	p.enter(`INSERT INTO trades VALUES ('2026-01-05 10:07', 'A', 12)`, "#run")
	p.see("#count", "1 row")
	p.see("#rows", "sym max A 12")
	p.await(label, "with 3 points")
	p.await(inked+" > 200", "true")

	p.click(`.box[data-name="trades"]`)
	p.MustElementR("#details button", "Watch").MustClick()
	p.see("#count", "no event yet")
	p.see("#details dl", "Subscribers 1")
	p.click("#stop")
	p.see("#details dl", "Subscribers 0")
}

func findStall(s *site, p tab) {
	s.sql(`CREATE STREAM quotes (ms bigint, sym text, bid int) WITH (time = 'ms');
		CREATE STREAM priced AS SELECT sym, price - bid AS over FROM trades ASOF JOIN quotes USING (sym);
		CREATE MATERIALIZED VIEW worst AS SELECT max(over) FROM priced [RANGE 1 HOUR];
		INSERT INTO quotes VALUES (1767607200000, 'A', 9);
		INSERT INTO trades VALUES ('2026-01-05 10:01', 'A', 10), ('2026-01-05 10:02', 'A', 16)`)
	p.see(`.box[data-name="worst"]`, "waits for priced")
	p.click(`.box[data-name="worst"]`)
	p.see("#details", "priced holds 2 rows and waits for quotes, which has only reached 2026-01-05 10:00:00.")
	p.see("#details .definition", "CREATE MATERIALIZED VIEW worst")
	p.see("#details .plan", "Scan stream priced")
	p.click("#troubles button")
	p.see("#details h3", "quotes")

	p.enter(p.MustElement("#details .advice pre").MustText()+"\nSELECT * FROM worst", "#run")
	p.see("#rows", "max 7")
	p.await(`document.querySelector("#troubles li") === null`, "true")

	s.sql(`CREATE STREAM ticks (n int); CREATE SOURCE feed INTO ticks WITH (connector = 'generator'); ALTER SOURCE feed PAUSE`)
	p.see("#troubles", "feed is paused.")
}

func showMistakes(s *site, p tab) {
	p.enter("SELECT '😀';\nSELECT prise FROM trades", "#run")
	p.see("#messages .error", `ERROR 42703 column "prise" does not exist Did you mean "price"?`)
	p.await(`"<" + document.querySelector(".cm-lintRange-error")?.textContent + ">"`, "<prise>")

	const markup = "<img src=x><i>"
	s.sql(`CREATE VIEW "` + markup + `" AS SELECT '` + markup + `' AS "` + markup + `", 1 AS n, now()`)
	p.see(".box .name", markup)
	p.click(`.box[data-name^="<"]`)
	p.see("#details .definition", markup)
	p.enter(`SELECT * FROM "`+markup+`"; SELECT "<i>"`, "#run")
	for _, selector := range []string{"#rows th", "#rows td", ".u-legend"} {
		p.see(selector, markup)
	}
	p.see("#messages .error", `"<i>"`)
	p.await(`document.querySelector("main img[src], main i") === null`, "true")
	p.await(`(() => { try { document.body.innerHTML = "x"; } catch (e) { return e; } })()`, "TrustedHTML")
}

func signIn(s *site, p tab) {
	p.see("#user", "freshet")
	s.sql(`CREATE ROLE reader LOGIN PASSWORD 'sésame'; ALTER ROLE freshet PASSWORD 'other'`)
	p.see("#sign-in", "Sign in")
	submit := func(password string) {
		p.MustElement("#role").MustSelectAllText().MustInput("reader")
		p.MustElement("#password").MustInput(password)
		p.click("#sign-in button")
	}
	submit("wrong")
	p.see("#refused", "password authentication failed")
	submit("sésame")
	p.see("#user", "reader")
	p.enter("SELECT * FROM trades", "#run")
	p.see("#messages .error", "42501")
}
