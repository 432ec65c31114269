package option

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Resolver says where a path leads, if it may be used.
type Resolver = func(path string) (string, error)

// PEM takes an option that is text with a BEGIN line, or else the path of a file
// of such text. It returns the text, or nil.
func PEM(s *Set, name string, resolve Resolver) []byte {
	return Read(s, name, nil, func(o cql.Option) ([]byte, error) {
		if strings.Contains(o.Value, "---BEGIN ") {
			return []byte(o.Value), nil
		}
		path, err := resolve(o.Value)
		if err != nil {
			return nil, sqlerr.From(err).At(o.ValueLoc.Pos())
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "option %q: %v", name, err).At(o.ValueLoc.Pos()).
				WithHint("Give a file's path, or its text, as '${NAME}' does from the environment.")
		}
		return text, nil
	})
}

// TLS takes the options tls, tls_ca, tls_cert and tls_key. It returns nil if none asks for TLS.
func TLS(s *Set, resolve Resolver) *tls.Config {
	ca, cert, key := PEM(s, "tls_ca", resolve), PEM(s, "tls_cert", resolve), PEM(s, "tls_key", resolve)
	if !Read(s, "tls", ca != nil || cert != nil || key != nil, Bool) {
		return nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if ca != nil {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(ca) {
			s.Fail(sqlerr.New(sqlerr.InvalidParameterValue, `option "tls_ca" has no certificate in PEM form`))
		}
	}
	if (cert != nil || key != nil) && len(s.unset) == 0 {
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			s.Fail(sqlerr.New(sqlerr.InvalidParameterValue, `options "tls_cert" and "tls_key" are not a certificate and its key: %v`, err))
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config
}

// List returns the items of a value that commas separate, without the spaces around them.
func List(o cql.Option) ([]string, error) {
	items := strings.Split(o.Value, ",")
	for i, item := range items {
		if items[i] = strings.TrimSpace(item); items[i] == "" {
			return nil, Invalid(o, "one name, or several with commas between them")
		}
	}
	return items, nil
}
