package kubernetes

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/exposure"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/yamltree"
)

// isSystem reports whether an object is in a namespace such as kube-system.
func (o object) isSystem() bool { return strings.HasSuffix(o.id.namespace, "-system") }

// servesNode reports whether a workload is of a kind that needs access to its node, as network plugins do.
func (w *workload) servesNode() bool {
	isHostTool := func(c container) bool { return exposure.IsHostTool(c.Get("image").Text()) }
	return w.kind == "DaemonSet" || w.isSystem() || len(w.containers) > 0 && isHostTool(w.containers[0])
}

func checkHostAccess(faults *format.Faults, w *workload) {
	servesNode := w.servesNode()
	for _, key := range []string{"hostPID", "hostIPC", "hostNetwork"} {
		if setting := w.pod.Get(key); setting.IsTrue() {
			faults.AddMeant(hostNamespace, setting.Line(), w.subject+", "+key, servesNode)
		}
	}
	for _, volume := range w.pod.Get("volumes").Items() {
		if path := volume.Get("hostPath", "path"); exposure.IsHostRoot(path.Text()) || exposure.IsRuntimeSocket(path.Text()) {
			faults.AddMeant(hostMount, path.Line(), w.subject+", "+format.Named("volume", volume.Get("name").Text()), servesNode)
		}
	}
	checkUser(faults, w.pod.Get("securityContext"), w.subject)
	for _, c := range w.containers {
		context := c.Get("securityContext")
		// A privileged init container is the usual way to set a kernel parameter, as Elasticsearch requires.
		mayBeMeant := servesNode || strings.Contains(c.settings(), "sysctl") || exposure.IsHostTool(c.Get("image").Text())
		if setting := context.Get("privileged"); setting.IsTrue() {
			faults.AddMeant(privileged, setting.Line(), c.subject, mayBeMeant)
		}
		for _, capability := range context.Get("capabilities", "add").Items() {
			if exposure.IsAdminCapability(capability.Text()) {
				faults.AddMeant(privileged, capability.Line(), c.subject, mayBeMeant)
			}
		}
		checkUser(faults, context, c.subject)
	}
}

func checkUser(faults *format.Faults, context yamltree.Node, subject string) {
	user, escalation := context.Get("runAsUser"), context.Get("allowPrivilegeEscalation")
	switch {
	case user.Text() == "0":
		faults.Add(rootUser, user.Line(), subject)
	case escalation.IsTrue():
		faults.Add(rootUser, escalation.Line(), subject)
	}
}

// isClusterTool reports whether a name is that of a tool which deploys or restores any resource, and so needs every
// permission.
func isClusterTool(name string) bool {
	return format.HasWord(name, "argocd", "flux", "velero", "tiller", "rancher", "crossplane", "spinnaker")
}

func checkRole(faults *format.Faults, role object) {
	mayBeMeant := role.kind == "Role" || role.isSystem() || isClusterTool(role.id.name)
	for _, rule := range role.Get("rules").Items() {
		// With a named API group, the wildcards cover only that group's resources, such as an operator's own.
		if containsAny(rule.Get("verbs"), "*") && containsAny(rule.Get("resources"), "*") && containsAny(rule.Get("apiGroups"), "*", "") {
			faults.AddMeant(clusterAdmin, rule.Get("verbs").Line(), role.subject, mayBeMeant)
		}
	}
}

func containsAny(list yamltree.Node, wanted ...string) bool {
	return slices.ContainsFunc(list.Items(), func(item yamltree.Node) bool { return slices.Contains(wanted, item.Text()) })
}

// everyone lists the RBAC subjects that mean all users, or every pod that names no service account.
var everyone = []string{"default", "system:anonymous", "system:authenticated", "system:unauthenticated", "system:serviceaccounts"}

func checkBinding(faults *format.Faults, binding object) {
	role := binding.Get("roleRef", "name")
	if role.Text() != "cluster-admin" {
		return
	}
	for _, subject := range binding.Get("subjects").Items() {
		name := subject.Get("name").Text()
		isApplication := subject.Get("kind").Text() == "ServiceAccount" && binding.kind == "ClusterRoleBinding" &&
			!strings.HasSuffix(subject.Get("namespace").Text(), "-system") && !format.HasWord(name, "admin") && !isClusterTool(name)
		mayBeMeant := !isApplication && !slices.Contains(everyone, name)
		faults.AddMeant(clusterAdmin, role.Line(), binding.subject+", "+format.Named("subject", name), mayBeMeant)
	}
}

func checkExposure(faults *format.Faults, service object) {
	kind := service.Get("spec", "type")
	if kind.Text() != "LoadBalancer" && kind.Text() != "NodePort" || isRestricted(service) {
		return
	}
	for _, port := range service.Get("spec", "ports").Items() {
		if number, _ := port.Get("port").Int(); exposure.IsDatabasePort(number) {
			// Nodes are often on a private network.
			faults.AddMeant(publicDatabase, kind.Line(), service.subject, kind.Text() == "NodePort")
			return
		}
	}
}

// isRestricted reports whether a load balancer is internal, or admits only some addresses.
func isRestricted(service object) bool {
	address, err := netip.ParseAddr(service.Get("spec", "loadBalancerIP").Text())
	if err == nil && address.IsPrivate() || service.Get("spec", "loadBalancerClass").Text() == "tailscale" {
		return true
	}
	for _, annotation := range service.Get("metadata", "annotations").Entries() {
		if format.HasWord(annotation.Key.Text()+" "+annotation.Value.Text(), "internal", "private", "ranges") {
			return true
		}
	}
	ranges := service.Get("spec", "loadBalancerSourceRanges").Items()
	isOpen := func(cidr yamltree.Node) bool { return exposure.IsEveryAddress(cidr.Text()) }
	return len(ranges) > 0 && !slices.ContainsFunc(ranges, isOpen)
}
