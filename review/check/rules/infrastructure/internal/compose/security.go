package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/exposure"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

func checkHostAccess(faults *format.Faults, s service, isForDevelopment bool) {
	mayBeMeant := isForDevelopment || exposure.IsHostTool(s.image())
	if setting := s.Get("privileged"); setting.IsTrue() {
		faults.AddMeant(privileged, setting.Line(), s.subject, mayBeMeant)
	}
	for _, capability := range s.Get("cap_add").Items() {
		if exposure.IsAdminCapability(capability.Text()) {
			faults.AddMeant(privileged, capability.Line(), s.subject, mayBeMeant)
		}
	}
	for _, mount := range s.Get("volumes").Items() {
		switch source := mountSource(mount); {
		case exposure.IsRuntimeSocket(source):
			faults.AddMeant(dockerSocket, mount.Line(), s.subject, mayBeMeant)
		case exposure.IsHostRoot(source):
			faults.AddMeant(hostRoot, mount.Line(), s.subject, mayBeMeant)
		}
	}
	for _, key := range []string{"pid", "network_mode", "userns_mode"} {
		if setting := s.Get(key); setting.Text() == "host" {
			faults.Add(weakIsolation, setting.Line(), s.subject+", "+key)
		}
	}
	for _, option := range s.Get("security_opt").Items() {
		if strings.HasSuffix(option.Text(), "unconfined") {
			faults.Add(weakIsolation, option.Line(), s.subject+", security_opt")
		}
	}
}

// databaseName matches the image or service name of a database. The port alone is not enough, since other programs use
// the same ports.
var databaseName = regexp.MustCompile(`(?i)sql|postg|pg|db|data|maria|oracle|timescale|cockroach|mongo|neo4j|cassandra|` +
	`redis|valkey|dragonfly|cache|etcd|elastic|search`)

func checkDatabase(faults *format.Faults, s service, isForProduction bool) {
	ports := portsOf(s)
	isDatabase := databaseName.MatchString(s.name + " " + s.image())
	for _, p := range ports {
		if p.isOnAllInterfaces() && exposure.IsDatabasePort(p.target) {
			faults.AddMeant(databasePort, p.line, s.subject, !isForProduction || !isDatabase)
		}
	}
	isExposed := isForProduction && slices.ContainsFunc(ports, port.isOnAllInterfaces)
	checkVariable := func(name, value string, line int) {
		if allowsNoPassword(name, value) {
			faults.AddMeant(noPassword, line, s.subject, !isExposed)
		}
	}
	environment := s.Get("environment")
	for _, entry := range environment.Entries() {
		checkVariable(entry.Key.Text(), entry.Value.Text(), entry.Key.Line())
	}
	for _, item := range environment.Items() {
		name, value, _ := strings.Cut(item.Text(), "=")
		checkVariable(name, value, item.Line())
	}
}

// allowsNoPassword reports whether an environment variable turns authentication off in a common database image.
func allowsNoPassword(name, value string) bool {
	value = strings.ToLower(value)
	switch name {
	case "POSTGRES_HOST_AUTH_METHOD":
		return value == "trust"
	case "MYSQL_ALLOW_EMPTY_PASSWORD", "MARIADB_ALLOW_EMPTY_ROOT_PASSWORD", "ALLOW_EMPTY_PASSWORD":
		return value == "yes" || value == "true" || value == "1"
	}
	return false
}
