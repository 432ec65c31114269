// Package access decides who may sign in, and what the statements about roles and
// privileges make of a catalog's roles. What a role may then do is left to package
// catalog. It is not API.
package access

import (
	"fmt"
	"net"
	"net/netip"

	"github.com/xdg-go/scram"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Guarded reports whether the first superuser has a password. Until it has, anyone on
// the server's machine can sign in as that, so no other role there need have one.
func Guarded(roles *catalog.Roles) bool { return roles.ByID(catalog.Admin).Verifier != "" }

// Challenge returns what a client must prove to know in order to sign in as a user, or
// nil if it needs no password. Its address is invalid if it has none, as over a pipe.
func Challenge(roles *catalog.Roles, user string, from netip.Addr) *scram.StoredCredentials {
	if role := roles.Named(user); role != nil && role.Verifier != "" {
		if c, ok := parseVerifier(role.Verifier); ok {
			return &c
		}
	} else if from.Unmap().IsLoopback() && !Guarded(roles) {
		return nil
	}
	return new(decoy(user))
}

// Refused is the one error for a wrong password, a role that has none, and no such role.
func Refused(user string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidPassword, "password authentication failed for user %q", user)
}

// Login returns the role that a user signs in as, once it has met its Challenge.
func Login(roles *catalog.Roles, user string) (*catalog.Role, error) {
	switch role := roles.Named(user); {
	case role == nil:
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, "role %q does not exist", user).
			WithHint("Connect as user %s to database %[1]s.", catalog.Database)
	case !role.Login:
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, "role %q is not permitted to log in", user)
	default:
		return role, nil
	}
}

// SignIn is Challenge and Login for a client that sends the password itself. It takes
// about a millisecond if there is one to check.
func SignIn(roles *catalog.Roles, user, password string, from netip.Addr) error {
	if c := Challenge(roles, user, from); c != nil && !Matches(*c, password) {
		return Refused(user)
	}
	_, err := Login(roles, user)
	return err
}

// Exposed reports whether other machines could reach a host and port.
func Exposed(address string) bool {
	host, _, _ := net.SplitHostPort(address) // A bad address has no host, which is no loopback.
	ip, err := netip.ParseAddr(host)
	return host != "localhost" && (err != nil || !ip.Unmap().IsLoopback())
}

// MayListen refuses an address that other machines could reach, unless roles are Guarded.
func MayListen(roles *catalog.Roles, address string) error {
	if !Exposed(address) || Guarded(roles) {
		return nil
	}
	_, port, _ := net.SplitHostPort(address)
	return fmt.Errorf("will not listen on %q while user %s has no password; set one with FRESHET_PASSWORD, --password or --password-file, "+
		"or listen on a loopback address such as 127.0.0.1:%s", address, catalog.Database, port)
}
