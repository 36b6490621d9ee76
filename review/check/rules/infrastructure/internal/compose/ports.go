package compose

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/yamltree"
)

// port is one item under ports.
type port struct {
	// address and published are the host's address and port. Each may be empty or contain a variable.
	address, published, protocol string
	target, line                 int
}

func (p port) isOnAllInterfaces() bool {
	return p.address == "" || p.address == "0.0.0.0" || p.address == "::" || p.address == "[::]"
}

// shortPort matches [[ADDRESS:]PUBLISHED:]TARGET[/PROTOCOL]. PUBLISHED may be a variable with a numeric default, such
// as ${PORT:-80}. Any other variable might also contain an address.
var shortPort = regexp.MustCompile(`^(?:(?:(.+):)?(\d*|\$\{\w+:?-\d+\}):)?(\d+)(?:/(\w+))?$`)

// portsOf returns a service's ports, except for ranges and items that variables make ambiguous.
func portsOf(s service) []port {
	var ports []port
	for _, item := range s.Get("ports").Items() {
		if p, ok := portOf(item); ok {
			p.line = item.Line()
			p.protocol = cmp.Or(p.protocol, "tcp")
			ports = append(ports, p)
		}
	}
	return ports
}

func portOf(item yamltree.Node) (p port, ok bool) {
	if parts := shortPort.FindStringSubmatch(item.Text()); parts != nil {
		target, err := strconv.Atoi(parts[3])
		return port{address: parts[1], published: parts[2], target: target, protocol: parts[4]}, err == nil
	}
	p = port{address: item.Get("host_ip").Text(), published: item.Get("published").Text(), protocol: item.Get("protocol").Text()}
	p.target, ok = item.Get("target").Int()
	return p, ok
}

// mayRunApart reports whether a service need not run at the same time, or on the same host, as the others.
func mayRunApart(s service) bool {
	isStopped := s.Get("deploy", "replicas").Text() == "0" || s.Get("scale").Text() == "0"
	return isStopped || s.Get("profiles").Exists() || s.Get("deploy", "placement").Exists()
}

func checkPortConflicts(faults *format.Faults, services []service) {
	owners := map[port]string{}
	for _, s := range services {
		if mayRunApart(s) {
			continue
		}
		for _, p := range portsOf(s) {
			number, err := strconv.Atoi(p.published)
			if err != nil || number == 0 {
				continue
			}
			onHost := port{address: p.address, published: p.published, protocol: p.protocol}
			owner, isTaken := owners[onHost]
			if isTaken && owner != s.subject {
				faults.Add(portConflict, p.line, s.subject+", "+format.Named("port", p.published))
			}
			owners[onHost] = s.subject
		}
	}
}
