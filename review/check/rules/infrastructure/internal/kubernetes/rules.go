package kubernetes

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var rules = []*check.Rule{
	privileged, hostMount, hostNamespace, rootUser, clusterAdmin, publicDatabase, selectorMismatch,
	undeclaredPort, undefinedVolume, badResources, unquotedValue,
}

var (
	privileged = &check.Rule{
		ID: "kubernetes/privileged", Category: change.Security, Severity: review.Major, CWE: 250,
		Message: "The container gets administrator rights on its node. Remove this, and add only the capabilities that it " +
			"needs.",
	}
	hostMount = &check.Rule{
		ID: "kubernetes/host-mount", Category: change.Security, Severity: review.Major, CWE: 668,
		Message: "A system folder of the node or its runtime's socket is mounted, from which the node can be taken over. " +
			"Use another kind of volume, or only the path that is needed.",
	}
	hostNamespace = &check.Rule{
		ID: "kubernetes/host-namespace", Category: change.Security, Severity: review.Major, CWE: 653,
		Message: "The pod shares the node's processes, network or memory, and can reach into other pods. Remove the " +
			"setting.",
	}
	rootUser = &check.Rule{
		ID: "kubernetes/root-user", Category: change.Security, Severity: review.Minor, CWE: 250,
		Message: "It runs as root, or may become root. Set runAsNonRoot to true and allowPrivilegeEscalation to false.",
	}
	clusterAdmin = &check.Rule{
		ID: "kubernetes/cluster-admin", Category: change.Security, Severity: review.Major, CWE: 269,
		Message: "This grants every action on every resource. Grant a role that lists only the verbs and resources that " +
			"are needed.",
	}
	publicDatabase = &check.Rule{
		ID: "kubernetes/public-database", Category: change.Security, Severity: review.Major, CWE: 668,
		Message: "A database port is opened to the outside of the cluster. Use the type ClusterIP, or an internal load " +
			"balancer with loadBalancerSourceRanges.",
	}
	selectorMismatch = &check.Rule{
		ID: "kubernetes/selector-mismatch", Category: change.Code, Severity: review.Major,
		Message: "The selector does not match the labels of the pods, so it selects none of them. Make it agree with the " +
			"labels of the pod template.",
	}
	undeclaredPort = &check.Rule{
		ID: "kubernetes/undeclared-port", Category: change.Code, Severity: review.Major,
		Message: "The target does not declare this port, so connections to it are likely to fail. Use a declared port, " +
			"or declare this one.",
	}
	undefinedVolume = &check.Rule{
		ID: "kubernetes/undefined-volume", Category: change.Code, Severity: review.Major,
		Message: "The pod has no volume of this name, so the cluster refuses it. Correct the name, or add it under " +
			"volumes.",
	}
	badResources = &check.Rule{
		ID: "kubernetes/bad-resources", Category: change.Code, Severity: review.Major,
		Message: "The request is above the limit, or memory is given in `m`, which means thousandths of a byte. Keep the " +
			"request within the limit, and write memory in `Mi` or `Gi`.",
	}
	unquotedValue = &check.Rule{
		ID: "kubernetes/unquoted-value", Category: change.Code, Severity: review.Major,
		Message: "The value of an environment variable must be a string, so the cluster refuses a number or a boolean. Put " +
			"it in quotes.",
	}
)
