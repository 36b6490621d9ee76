package terraform

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var rules = []*check.Rule{
	openToWorld, publicBucket, publicDatabase, wildcardIAM, broadIAM, publicPrincipal, encryptionOff, noBackup,
}

var (
	openToWorld = &check.Rule{
		ID: "terraform/open-to-world", Category: change.Security, Severity: review.Major, CWE: 284,
		Message: "The whole internet may connect to a port of a database or of remote administration. Allow only your own " +
			"address ranges or security groups.",
	}
	publicBucket = &check.Rule{
		ID: "terraform/public-bucket", Category: change.Security, Severity: review.Major, CWE: 732,
		Message: "The storage is opened to the public. Keep it private, and share objects through signed URLs or a CDN.",
	}
	publicDatabase = &check.Rule{
		ID: "terraform/public-database", Category: change.Security, Severity: review.Major, CWE: 668,
		Message: "The database is opened to the internet, with at most a firewall rule before it. Keep it on a private " +
			"network, and connect through a VPN or a bastion host.",
	}
	wildcardIAM = &check.Rule{
		ID: "terraform/wildcard-iam", Category: change.Security, Severity: review.Major, CWE: 269,
		Message: "The policy allows every action on every resource. List the actions and the resources that are needed.",
	}
	broadIAM = &check.Rule{
		ID: "terraform/broad-iam", Category: change.Security, Severity: review.Minor, CWE: 269,
		Message: "This grants an administrator's role, or all actions of a service on all its resources. Grant only what " +
			"is needed.",
	}
	publicPrincipal = &check.Rule{
		ID: "terraform/public-principal", Category: change.Security, Severity: review.Major, CWE: 284,
		Message: "The policy lets in anyone, from any account, with no condition. Name the principals, or add a condition.",
	}
	encryptionOff = &check.Rule{
		ID: "terraform/encryption-off", Category: change.Security, Severity: review.Major, CWE: 311,
		Message: "Encryption is turned off, so the data is stored or sent in the clear. Turn it on.",
	}
	noBackup = &check.Rule{
		ID: "terraform/no-backup", Category: change.Code, Severity: review.Minor,
		Message: "The data is left without a backup or without protection from deletion, so one apply can destroy it. Keep " +
			"the protection wherever the data matters.",
	}
)
