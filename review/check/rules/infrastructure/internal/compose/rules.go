package compose

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var rules = []*check.Rule{
	privileged, dockerSocket, hostRoot, weakIsolation, databasePort, noPassword, undefinedName, portConflict,
}

var (
	privileged = &check.Rule{
		ID: "compose/privileged", Category: change.Security, Severity: review.Major, CWE: 250,
		Message: "The container gets administrator rights on the host. Remove this, and add only the capabilities or " +
			"devices that it needs.",
	}
	dockerSocket = &check.Rule{
		ID: "compose/docker-socket", Category: change.Security, Severity: review.Major, CWE: 250,
		Message: "The container runtime's socket is mounted, which gives root on the host even when read-only. Remove the " +
			"mount, or use a proxy that allows only the calls needed.",
	}
	hostRoot = &check.Rule{
		ID: "compose/host-root", Category: change.Security, Severity: review.Major, CWE: 668,
		Message: "A system folder of the host is mounted, with its keys and passwords. Mount only the files that the " +
			"service needs.",
	}
	weakIsolation = &check.Rule{
		ID: "compose/weak-isolation", Category: change.Security, Severity: review.Minor, CWE: 653,
		Message: "The container shares a namespace with the host, or runs without its security profile. Remove the setting " +
			"unless the service cannot work without it.",
	}
	databasePort = &check.Rule{
		ID: "compose/database-port", Category: change.Security, Severity: review.Major, CWE: 668,
		Message: "A database port is published on all of the host's interfaces, past firewalls such as ufw. Remove it, " +
			"since other services reach it anyway, or put `127.0.0.1:` before it.",
	}
	noPassword = &check.Rule{
		ID: "compose/no-password", Category: change.Security, Severity: review.Major, CWE: 306,
		Message: "The database lets anyone in without a password. Remove the setting, and give it a password from a " +
			"secret.",
	}
	undefinedName = &check.Rule{
		ID: "compose/undefined-name", Category: change.Code, Severity: review.Major,
		Message: "The file does not define it, so Compose refuses to start. Correct the name, or define it at the top " +
			"level.",
	}
	portConflict = &check.Rule{
		ID: "compose/port-conflict", Category: change.Code, Severity: review.Major,
		Message: "Another service publishes the same port of the host, so one of them cannot start. Give each its own.",
	}
)
