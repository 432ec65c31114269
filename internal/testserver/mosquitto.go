//go:build unix

package testserver

import (
	"fmt"
	"os/exec"
	"os/user"
	"strings"
	"testing"
)

// User is the name that brokers demand, with Password.
const User = "freshet"

// Mosquitto starts an MQTT broker, with more lines for its configuration. It saves
// its sessions when it stops, and queues any number of messages for each.
//
//nolint:misspell // the broker's name
func Mosquitto(t testing.TB, config ...string) *Server {
	t.Helper()
	program, hash := find(t, "mosquitto", "/usr/sbin/mosquitto"), find(t, "mosquitto_passwd", "/usr/bin/mosquitto_passwd")
	self, err := user.Current()
	must(t, err)
	s := Program(t, func(s *Server) *exec.Cmd {
		passwords := s.WriteFile("passwords", "")
		must(t, exec.Command(hash, "-b", passwords, User, Password).Run())
		text := fmt.Sprintf("user %s\npassword_file %s\npersistence true\npersistence_location %s/\nmax_queued_messages 0\n"+
			"set_tcp_nodelay true\nlistener %d 127.0.0.1\n%s\n", self.Username, passwords, s.dir, s.Port, strings.Join(config, "\n"))
		return exec.Command(program, "-c", s.WriteFile("mosquitto.conf", text))
	})
	s.URL = fmt.Sprintf("mqtt://%s:%s@%s", User, Password, s.Addr())
	return s
}
