package access

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/xdg-go/scram"
	"github.com/xdg-go/stringprep"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Mechanism is how every password is checked.
const Mechanism = "SCRAM-SHA-256"

const (
	// These are PostgreSQL's, so a verifier that a client has made looks like any other.
	iterations = 4096
	saltSize   = 16
	// maxIterations bounds the work that a client's own verifier makes of a sign-in.
	maxIterations = 1 << 20
)

var (
	// A verifier is PostgreSQL's: SCRAM-SHA-256$iterations:salt$stored key:server key.
	verifierForm = regexp.MustCompile(`^` + Mechanism + `\$(\d+):([^$]+)\$([^:]+):(.+)$`)
	md5Form      = regexp.MustCompile(`^md5[0-9a-f]{32}$`)
)

// Verifier returns what to store for a password, which may be a verifier already, as
// psql's \password sends. No password has an empty one.
func Verifier(password string) (string, error) {
	switch _, made := parseVerifier(password); {
	case made || password == "":
		return password, nil
	case md5Form.MatchString(password) || strings.HasPrefix(password, Mechanism+"$"):
		return "", sqlerr.Unsupported("a password that is encrypted in this way",
			fmt.Sprintf("Give the password itself, or a %s verifier of at most %d iterations.", Mechanism, maxIterations))
	}
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // It never fails.
	c, err := derive(password, scram.KeyFactors{Salt: string(salt), Iters: iterations})
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s$%d:%s$%s:%s", Mechanism, c.Iters, encode(salt), encode(c.StoredKey), encode(c.ServerKey)), err
}

func parseVerifier(text string) (c scram.StoredCredentials, ok bool) {
	m := verifierForm.FindStringSubmatch(text)
	if m == nil {
		return c, false
	}
	var parts [3][]byte
	var err error
	for i := 0; i < len(parts) && err == nil; i++ {
		parts[i], err = base64.StdEncoding.DecodeString(m[i+2])
	}
	c.Iters, _ = strconv.Atoi(m[1]) // Too many digits give the greatest int.
	c.Salt, c.StoredKey, c.ServerKey = string(parts[0]), parts[1], parts[2]
	return c, err == nil && c.Iters > 0 && c.Iters <= maxIterations && len(c.StoredKey) == sha256.Size && len(c.ServerKey) == sha256.Size
}

// derive takes a password that SASLprep refuses as it is, which clients do too.
func derive(password string, factors scram.KeyFactors) (scram.StoredCredentials, error) {
	prepared, _ := stringprep.SASLprep.Prepare(password)
	client, err := scram.SHA256.NewClientUnprepped("", cmp.Or(prepared, password), "")
	if err != nil {
		return scram.StoredCredentials{}, err
	}
	return client.GetStoredCredentialsWithError(factors)
}

// Matches reports whether some credentials are those of a password.
func Matches(c scram.StoredCredentials, password string) bool {
	derived, err := derive(password, c.KeyFactors)
	return err == nil && hmac.Equal(derived.StoredKey, c.StoredKey)
}

var decoyKey = []byte(rand.Text())

// decoy returns credentials that no password matches. They are the same for a name
// each time, so a stranger cannot tell by them that no such role exists.
func decoy(user string) scram.StoredCredentials {
	sum := func(purpose string) []byte {
		h := hmac.New(sha256.New, decoyKey)
		h.Write([]byte(purpose + user))
		return h.Sum(nil)
	}
	return scram.StoredCredentials{
		KeyFactors: scram.KeyFactors{Salt: string(sum("salt")[:saltSize]), Iters: iterations}, StoredKey: sum("stored"), ServerKey: sum("server"),
	}
}
