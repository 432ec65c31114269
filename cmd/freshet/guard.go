package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/freshet-sql/freshet/engine/core"
)

// guardFlags are the flags of serve that keep strangers out.
type guardFlags struct {
	password, passwordFile, tlsCert, tlsKey string
}

func (f *guardFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&f.password, "password", "", "give user freshet this `PASSWORD`; ps shows flags, so prefer FRESHET_PASSWORD")
	flags.StringVar(&f.passwordFile, "password-file", "", "give user freshet the password that this `FILE` holds")
	flags.StringVar(&f.tlsCert, "tls-cert", "", "offer TLS with the certificate chain in this PEM `FILE`, and require it of other machines")
	flags.StringVar(&f.tlsKey, "tls-key", "", "the PEM `FILE` of the certificate's private key")
}

// guard is what those flags name.
type guard struct {
	password string
	tls      *tls.Config
}

func (f guardFlags) load() (g guard, err error) {
	if g.password, err = f.readPassword(); err != nil || f.tlsCert == "" && f.tlsKey == "" {
		return g, err
	}
	if f.tlsCert == "" || f.tlsKey == "" {
		return g, errors.New("give both --tls-cert and --tls-key, or neither")
	}
	certificate, err := tls.LoadX509KeyPair(f.tlsCert, f.tlsKey)
	if err != nil {
		return g, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	g.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	return g, nil
}

func (f guardFlags) readPassword() (string, error) {
	if f.passwordFile == "" {
		return f.password, nil
	}
	if f.password != "" {
		return "", errors.New("give --password or --password-file, not both; FRESHET_PASSWORD and FRESHET_PASSWORD_FILE count too")
	}
	text, err := os.ReadFile(f.passwordFile)
	if err != nil {
		return "", fmt.Errorf("--password-file: %w", err)
	}
	password := strings.TrimRight(string(text), "\r\n")
	if password == "" || strings.Contains(password, "\n") {
		return "", fmt.Errorf("--password-file: %s must hold a password on one line", f.passwordFile)
	}
	return password, nil
}

// setPassword stores the password, if there is one, in the place of any other.
func (g guard) setPassword(ctx context.Context, engine *core.Core, log *slog.Logger) error {
	if g.password == "" {
		return nil
	}
	replaced, err := engine.SetPassword(ctx, g.password)
	if replaced && err == nil {
		log.Warn("the password given at start has replaced the one stored for user freshet")
	}
	return err
}
