// Package kubernetes finds mistakes in Kubernetes manifests. It compares objects only within one file.
package kubernetes

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/yamltree"
)

// Format reads YAML that has an apiVersion and one of the kinds that the rules know.
var Format = &format.Format{Name: "Kubernetes mistakes", Rules: rules, Matches: matches, Find: find}

// templatePaths lead from each kind of workload to its pod's metadata and spec.
var templatePaths = map[string][]string{
	"Pod":         {},
	"Deployment":  {"spec", "template"},
	"StatefulSet": {"spec", "template"},
	"DaemonSet":   {"spec", "template"},
	"ReplicaSet":  {"spec", "template"},
	"Job":         {"spec", "template"},
	"CronJob":     {"spec", "jobTemplate", "spec", "template"},
}

var (
	otherKinds = []string{"Service", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "List"}
	// groups are Kubernetes' built-in API groups. Other groups, such as Knative's, reuse the same kinds with other
	// meanings.
	groups = []string{"v1", "apps", "batch", "extensions", "networking.k8s.io", "rbac.authorization.k8s.io"}
)

func matches(file string, lines []string) bool {
	return yamltree.IsYAML(file) && slices.ContainsFunc(lines, namesKnownKind)
}

func namesKnownKind(line string) bool {
	value, isKind := strings.CutPrefix(line, "kind:")
	if !isKind {
		return false
	}
	value, _, _ = strings.Cut(value, "#")
	kind := strings.Trim(value, " \t\"'")
	_, isWorkload := templatePaths[kind]
	return isWorkload || slices.Contains(otherKinds, kind)
}

// object is one document, or one item of a List.
type object struct {
	yamltree.Node
	kind    string
	id      id
	subject string
}

// id identifies an object among those of the same kind.
type id struct{ namespace, name string }

func objectsOf(documents []yamltree.Node) []object {
	var objects []object
	for _, document := range documents {
		for _, node := range append(document.Get("items").Items(), document) {
			group, _, _ := strings.Cut(node.Get("apiVersion").Text(), "/")
			if !slices.Contains(groups, group) {
				continue
			}
			o := object{Node: node, kind: node.Get("kind").Text()}
			o.id = id{namespace: node.Get("metadata", "namespace").Text(), name: node.Get("metadata", "name").Text()}
			o.subject = format.Named(o.kind, o.id.name)
			objects = append(objects, o)
		}
	}
	return objects
}

func find(file, text string) ([]format.Fault, error) {
	documents, err := yamltree.Parse(text)
	if err != nil {
		return nil, err
	}
	var faults format.Faults
	var workloads []*workload
	var services, ingresses []object
	for _, o := range objectsOf(documents) {
		switch o.kind {
		case "Service":
			services = append(services, o)
			checkExposure(&faults, o)
		case "Ingress":
			ingresses = append(ingresses, o)
		case "Role", "ClusterRole":
			checkRole(&faults, o)
		case "RoleBinding", "ClusterRoleBinding":
			checkBinding(&faults, o)
		}
		if _, isWorkload := templatePaths[o.kind]; isWorkload {
			w := workloadOf(o, file)
			workloads = append(workloads, w)
			checkHostAccess(&faults, w)
			checkWorkload(&faults, w)
		}
	}
	checkServices(&faults, services, workloads)
	checkIngresses(&faults, ingresses, services)
	return faults, nil
}
