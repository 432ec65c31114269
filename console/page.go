package console

import (
	"bytes"
	"crypto/rand"
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed web
var web embed.FS

// policy lets the page load nothing but its own files, and make no markup from a
// string. The editor writes its style sheet at run time, under the nonce.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-NONCE'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// assetTypes stands in for package mime, which on Windows trusts the registry.
var assetTypes = map[string]string{
	".js":  "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml",
	".txt": "text/plain; charset=utf-8",
}

func servePage(w http.ResponseWriter, _ *http.Request) error {
	page, err := web.ReadFile("web/index.html")
	if err != nil {
		return err
	}
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", strings.Replace(policy, "NONCE", nonce, 1))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(bytes.Replace(page, []byte("NONCE"), []byte(nonce), 1)) // It fails only if the client has gone.
	return nil
}

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	name := path.Join("web", strings.TrimPrefix(r.URL.Path, "/assets/"))
	kind := assetTypes[path.Ext(name)]
	if _, err := fs.Stat(web, name); err != nil || kind == "" {
		http.NotFound(w, r)
		return nil
	}
	w.Header().Set("Content-Type", kind)
	http.ServeFileFS(w, r, web, name)
	return nil
}
