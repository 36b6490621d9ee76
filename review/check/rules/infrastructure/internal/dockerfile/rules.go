package dockerfile

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var rules = []*check.Rule{
	unknownStage, brokenExecForm, unsplitCommand, unexpandedVariable, loopbackServer, argOutOfScope, rootUser,
	downloadAndRun, tlsVerifyOff, worldWritable,
}

var (
	unknownStage = &check.Rule{
		ID: "dockerfile/unknown-stage", Category: change.Code, Severity: review.Major,
		Message: "No earlier stage has this name, so the build fails unless it is an image or a build context. Name a " +
			"stage that is defined above, or give the image a tag.",
	}
	brokenExecForm = &check.Rule{
		ID: "dockerfile/broken-exec-form", Category: change.Code, Severity: review.Major,
		Message: "The list is not valid JSON, so Docker hands it to a shell, which fails on the bracket. Use double " +
			"quotes, with a comma between two items and none after the last.",
	}
	unsplitCommand = &check.Rule{
		ID: "dockerfile/unsplit-command", Category: change.Code, Severity: review.Major,
		Message: "The first item holds a space, and Docker takes all of it for the program's name. Make each argument an " +
			"item of its own.",
	}
	unexpandedVariable = &check.Rule{
		ID: "dockerfile/unexpanded-variable", Category: change.Code, Severity: review.Major,
		Message: "The list runs without a shell, so the program gets the variable's name and not its value. Run it through " +
			"`sh -c`.",
	}
	loopbackServer = &check.Rule{
		ID: "dockerfile/loopback-server", Category: change.Code, Severity: review.Major,
		Message: "The server listens only on the container's loopback address, which a published port does not reach. " +
			"Listen on 0.0.0.0.",
	}
	argOutOfScope = &check.Rule{
		ID: "dockerfile/arg-out-of-scope", Category: change.Code, Severity: review.Minor,
		Message: "It is declared before the first FROM, so it is empty in this stage. Declare it again here, with ARG and " +
			"its name.",
	}
	rootUser = &check.Rule{
		ID: "dockerfile/root-user", Category: change.Security, Severity: review.Minor, CWE: 250,
		Message: "The image ends as root, so a flaw in the application gives root in the container. Switch to an " +
			"unprivileged user at the end.",
	}
	downloadAndRun = &check.Rule{
		ID: "dockerfile/download-and-run", Category: change.Security, Severity: review.Minor, CWE: 494,
		Message: "A download is piped into a shell unchecked. Save it, verify its checksum, and then run it.",
	}
	tlsVerifyOff = &check.Rule{
		ID: "dockerfile/tls-verify-off", Category: change.Security, Severity: review.Major, CWE: 295,
		Message: "A download skips the check of the server's certificate, so anyone on the network can replace it. Remove " +
			"the option, and install the certificate authority if it is your own.",
	}
	worldWritable = &check.Rule{
		ID: "dockerfile/world-writable", Category: change.Security, Severity: review.Minor, CWE: 732,
		Message: "Every user may write to these files. Give them to the application's user with chown instead.",
	}
)
