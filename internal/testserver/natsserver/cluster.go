//go:build unix

package natsserver

import (
	"fmt"
	"net"
	"strings"
)

// ClusterConfigs returns the configuration files of some servers that form a cluster on
// loopback, and sync each write.
func ClusterConfigs(servers int) (configs []string, err error) {
	var addresses, routes []string
	for range servers {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }() // Only its port was wanted.
		addresses, routes = append(addresses, listener.Addr().String()), append(routes, fmt.Sprintf("%q", "nats://"+listener.Addr().String()))
	}
	for i, address := range addresses {
		configs = append(configs, fmt.Sprintf("server_name: n%d\njetstream { sync_interval: always }\ncluster { name: test, listen: %q, routes: [%s] }\n",
			i, address, strings.Join(routes, ", ")))
	}
	return configs, nil
}
