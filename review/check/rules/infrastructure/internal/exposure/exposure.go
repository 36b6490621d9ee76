// Package exposure contains the facts about networks and hosts that several formats share.
package exposure

import (
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

var (
	// databasePorts are the defaults of SQL Server, Oracle, etcd, MySQL, PostgreSQL, Redshift, CouchDB, Redis, Neo4j,
	// Cassandra, Elasticsearch, Memcached, CockroachDB and MongoDB.
	databasePorts = []int{1433, 1521, 2379, 3306, 5432, 5439, 5984, 6379, 7687, 9042, 9200, 11211, 26257, 27017}
	// adminPorts are the default ports of SSH, Telnet, SMB, Docker, RDP, VNC, WinRM and the kubelet.
	adminPorts = []int{22, 23, 445, 2375, 2376, 3389, 5900, 5985, 5986, 10250}

	runtimeSockets = []string{"docker.sock", "containerd.sock", "crio.sock", "podman.sock"}
	// hostTools are words in the names of images whose job needs the host, its network, its devices or its containers.
	hostTools = strings.Fields(`agent alloy autoheal beszel buildkit buildkitd cadvisor coturn csi dind diun docker dockge
		dozzle exporter falco filebeat frigate glances homeassistant homepage ingress jenkins kuma localstack logspout
		metricbeat netdata ofelia portainer promtail proxy runner tailscale telegraf traefik vector watchtower wireguard`)
)

// IsDatabasePort reports whether a database or a cache listens on the port by default.
func IsDatabasePort(port int) bool { return slices.Contains(databasePorts, port) }

// HasPrivatePort reports whether a range contains the port of a database or of remote administration.
func HasPrivatePort(first, last int) bool {
	isInRange := func(port int) bool { return first <= port && port <= last }
	return slices.ContainsFunc(databasePorts, isInRange) || slices.ContainsFunc(adminPorts, isInRange)
}

// IsEveryAddress reports whether a CIDR range is the entire internet.
func IsEveryAddress(cidr string) bool { return cidr == "0.0.0.0/0" || cidr == "::/0" }

// IsRuntimeSocket reports whether a path on the host is the socket of a container runtime.
func IsRuntimeSocket(hostPath string) bool {
	return slices.Contains(runtimeSockets, path.Base(hostPath))
}

// IsHostRoot reports whether a path is the host's root, or a folder from which the host can be taken over.
func IsHostRoot(hostPath string) bool {
	return slices.Contains([]string{"/", "/etc", "/root"}, path.Clean(hostPath))
}

// IsAdminCapability reports whether a Linux capability lets a container break out.
func IsAdminCapability(name string) bool {
	name = strings.TrimPrefix(strings.ToUpper(name), "CAP_")
	return name == "ALL" || name == "SYS_ADMIN" || name == "SYS_MODULE"
}

// IsHostTool reports whether an image is known to need access to the host. The registry and the tag are ignored.
func IsHostTool(image string) bool {
	registry, rest, hasRegistry := strings.Cut(image, "/")
	if hasRegistry && strings.ContainsAny(registry, ".:") {
		image = rest
	}
	repository, _, _ := strings.Cut(image, ":")
	return format.HasWord(repository, hostTools...) || strings.HasSuffix(repository, "/home-assistant")
}
