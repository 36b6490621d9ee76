package kubernetes

import (
	"cmp"
	"maps"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/yamltree"
)

// ports is a set of the names and numbers of declared ports.
type ports map[string]bool

// anyPort is added to the set when a declared port is a variable, which could have any value.
const anyPort = "*"

func (p ports) declare(list yamltree.Node, numberKey string) {
	for _, port := range list.Items() {
		p[port.Get("name").Text()] = true
		p[port.Get(numberKey).Text()] = true
		if port.Get("name").IsVariable() || port.Get(numberKey).IsVariable() {
			p[anyPort] = true
		}
	}
}

// lacks reports whether a reference to a port certainly matches none of the declared ports.
func (p ports) lacks(reference yamltree.Node) bool {
	return reference.Text() != "" && !reference.IsVariable() && !p[anyPort] && !p[reference.Text()]
}

// checkServices compares each Service with the workload that it clearly targets: the workload with the same name, or
// the only workload in a file with one Service. Other Services are skipped, since they may select pods defined in
// another file.
func checkServices(faults *format.Faults, services []object, workloads []*workload) {
	byID := map[id]*workload{}
	allLabels := map[label]bool{}
	for _, w := range workloads {
		byID[w.id] = w
		maps.Copy(allLabels, w.labels)
	}
	for _, service := range services {
		w := byID[service.id]
		if len(services) == 1 && len(workloads) == 1 {
			w = workloads[0]
		}
		selector := service.Get("spec", "selector")
		if w == nil || !w.isComplete || len(selector.Entries()) == 0 {
			continue
		}
		if value := unmatched(selector, allLabels); value.Exists() {
			// A Service `db` that selects `app: db` beside a Deployment `web` is for pods of another file.
			isForOthers := shareWord(service.id.name, value.Text()) && !shareWord(service.id.name, w.id.name)
			faults.AddMeant(selectorMismatch, value.Line(), service.subject, isForOthers)
		}
		if !unmatched(selector, w.labels).Exists() {
			checkTargetPorts(faults, service, w)
		}
	}
}

func shareWord(a, b string) bool {
	return format.HasWord(format.Short(a), format.Words(format.Short(b))...)
}

func checkTargetPorts(faults *format.Faults, service object, w *workload) {
	// A headless Service forwards nothing: it only gives the pods' addresses.
	if service.Get("spec", "clusterIP").Text() == "None" {
		return
	}
	servicePorts := service.Get("spec", "ports").Items()
	var missing []yamltree.Node
	for _, port := range servicePorts {
		if target := cmp.Or(port.Get("targetPort"), port.Get("port")); w.ports.lacks(target) {
			missing = append(missing, target)
		}
	}
	for _, target := range missing {
		_, isNumber := target.Int()
		if isNumber && w.hasPortlessContainer {
			continue
		}
		// The port is probably just undeclared if another port of the Service is correct, or if its number appears in a
		// container's command, arguments or environment.
		mayBeMeant := isNumber && (len(missing) < len(servicePorts) || w.numbers[target.Text()])
		faults.AddMeant(undeclaredPort, target.Line(), service.subject+", "+format.Named("port", target.Text()), mayBeMeant)
	}
}

func checkIngresses(faults *format.Faults, ingresses, services []object) {
	portsOf := map[id]ports{}
	for _, service := range services {
		portsOf[service.id] = ports{}
		portsOf[service.id].declare(service.Get("spec", "ports"), "port")
	}
	for _, ingress := range ingresses {
		for _, backend := range backendsOf(ingress) {
			declared := portsOf[id{namespace: ingress.id.namespace, name: backend.Get("name").Text()}]
			port := cmp.Or(backend.Get("port", "number"), backend.Get("port", "name"))
			// The port name use-annotation tells AWS's load balancer controller to take the backend from an annotation.
			if len(declared) > 0 && declared.lacks(port) && port.Text() != "use-annotation" {
				faults.Add(undeclaredPort, port.Line(), ingress.subject+", "+format.Named("port", port.Text()))
			}
		}
	}
}

func backendsOf(ingress object) []yamltree.Node {
	backends := []yamltree.Node{ingress.Get("spec", "defaultBackend", "service")}
	for _, rule := range ingress.Get("spec", "rules").Items() {
		for _, path := range rule.Get("http", "paths").Items() {
			backends = append(backends, path.Get("backend", "service"))
		}
	}
	return backends
}
