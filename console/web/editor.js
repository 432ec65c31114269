// The SQL editor.
import * as cm from "./lib/codemirror.js";

const added = `stream streams istream dstream rstream changes subscribe source sink router cache slide session skip every keep
  currenthour currentday currentmonth currentyear fill closed asof lookup positional gated lockout latest advance clock replay
  pause resume match_recognize measures pattern define nanosecond nanoseconds microsecond microseconds millisecond
  milliseconds seconds minutes hours days now`.split(/\s+/);

// PostgreSQL's list in CodeMirror has hundreds of words, such as name and value, that are more often columns.
const common = `add after aggregate all alter analyze and any array as asc begin between by cascade case cast check close column
  commit conflict copy create cross current default delete desc distinct do drop else end except exists explain fetch filter
  first following for from full function grant group having hour if ilike in inner insert intersect interval into is join key last
  lateral left like limit match materialized minute natural not nothing offset on or order outer over partition per preceding
  primary range refresh rename replace return returning returns revoke right role rollback row rows second select set show table then to
  truncate unbounded union unique update using values view when where window with within zone`.split(/\s+/);

const dialect = cm.SQLDialect.define({
  ...cm.PostgreSQL.spec,
  keywords: [...common, ...added].join(" "),
  types: `bigint bool boolean bytea char date double float4 float8 int int2 int4 int8 integer json jsonb numeric precision real
    smallint text time timestamp timestamptz uuid varchar`.replace(/\s+/g, " "),
});

const draft = "freshet.draft";

export class Editor {
  /** The names that completion offers. @type {string[]} */
  names = [];

  /**
   * @param {HTMLElement} parent
   * @param {string} nonce lets the editor add its style sheet
   * @param {(watch: boolean) => void} run
   */
  constructor(parent, nonce, run) {
    /** @param {string} key @param {boolean} watch */
    const binding = (key, watch) => ({ key, run: () => (run(watch), true) });
    this.view = new cm.EditorView({
      parent,
      doc: sessionStorage.getItem(draft) ?? "",
      extensions: [
        cm.EditorView.cspNonce.of(nonce),
        cm.EditorView.contentAttributes.of({ "aria-label": "SQL" }),
        cm.EditorView.lineWrapping,
        cm.keymap.of([binding("Mod-Enter", false), binding("Mod-Shift-Enter", true), ...cm.defaultKeymap, ...cm.historyKeymap]),
        cm.history(),
        cm.lineNumbers(),
        cm.bracketMatching(),
        cm.placeholder("Ctrl+Enter runs. Ctrl+Shift+Enter watches."),
        dialect.extension,
        cm.syntaxHighlighting(cm.classHighlighter),
        cm.autocompletion({
          icons: false,
          activateOnTyping: false,
          override: [(context) => cm.completeFromList(this.names)(context), cm.keywordCompletionSource(dialect, true)],
        }),
        cm.EditorView.updateListener.of((update) => {
          if (!update.docChanged) return;
          sessionStorage.setItem(draft, update.state.doc.toString());
          queueMicrotask(() => this.clearMark());
        }),
      ],
    });
  }

  /** Returns the selection or else the whole text, and where that starts. */
  chosen() {
    const { state } = this.view;
    const { from, to } = state.selection.main.empty ? { from: 0, to: state.doc.length } : state.selection.main;
    return { sql: state.sliceDoc(from, to), from };
  }

  /** Replaces the text, which undo brings back. @param {string} text */
  set(text) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
    this.view.focus();
  }

  /** Underlines the word at a place, or at the end the last character. @param {number} at @param {string} message */
  mark(at, message) {
    const { state } = this.view;
    const from = Math.max(Math.min(at, state.doc.toString().trimEnd().length - 1), 0);
    const to = from + (/^("[^"]*"|'[^']*'|[\p{L}\p{N}_.]+|.)/su.exec(state.sliceDoc(from))?.[0].length ?? 0);
    this.view.dispatch(cm.setDiagnostics(state, [{ from, to, severity: "error", message }]), { effects: cm.EditorView.scrollIntoView(from) });
  }

  clearMark() {
    this.view.dispatch(cm.setDiagnostics(this.view.state, []));
  }

  forget() {
    sessionStorage.removeItem(draft);
  }
}
