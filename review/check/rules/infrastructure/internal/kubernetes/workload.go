package kubernetes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/yamltree"
)

// workload is an object that runs pods.
type workload struct {
	object
	pod        yamltree.Node
	containers []container
	labels     map[label]bool
	// ports are the declared ports of all the containers, which share one IP address.
	ports ports
	// numbers are all the numbers in the containers' settings. Any of them may be an undeclared port.
	numbers map[string]bool
	// hasPortlessContainer is set if a container declares no port, and so may listen on any.
	hasPortlessContainer bool
	// isComplete is false for a patch, whose labels, ports and volumes may be in the manifest that it modifies.
	isComplete bool
}

type container struct {
	yamltree.Node
	subject string
}

type label struct{ key, value string }

var digits = regexp.MustCompile(`\d+`)

func workloadOf(o object, file string) *workload {
	template := o.Get(templatePaths[o.kind]...)
	w := &workload{object: o, pod: template.Get("spec"), labels: map[label]bool{}, ports: ports{}, numbers: map[string]bool{}}
	for _, entry := range template.Get("metadata", "labels").Entries() {
		w.labels[label{entry.Key.Text(), entry.Value.Text()}] = true
	}
	for _, node := range slices.Concat(w.pod.Get("containers").Items(), w.pod.Get("initContainers").Items()) {
		subject := o.subject + ", " + format.Named("container", node.Get("name").Text())
		c := container{Node: node, subject: subject}
		w.containers = append(w.containers, c)
		w.ports.declare(node.Get("ports"), "containerPort")
		for _, number := range digits.FindAllString(c.settings(), -1) {
			w.numbers[number] = true
		}
	}
	isPortless := func(node yamltree.Node) bool { return !node.Get("ports").Exists() }
	w.hasPortlessContainer = slices.ContainsFunc(w.pod.Get("containers").Items(), isPortless)
	needsSelector := o.kind != "Pod" && o.kind != "Job" && o.kind != "CronJob"
	lacksImage := func(c container) bool { return !c.Get("image").Exists() }
	w.isComplete = len(w.containers) > 0 && !slices.ContainsFunc(w.containers, lacksImage) &&
		(!needsSelector || o.Get("spec", "selector").Exists()) && !format.HasWord(file, "patch", "patches", "overlay", "overlays")
	return w
}

// addedLabels are the labels that the cluster itself puts on pods.
var addedLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash", "pod-template-hash",
	"job-name", "batch.kubernetes.io/job-name", "batch.kubernetes.io/job-completion-index",
}

// unmatched returns the first value of a selector that is not among the labels, if there is one.
func unmatched(selector yamltree.Node, labels map[label]bool) yamltree.Node {
	for _, entry := range selector.Entries() {
		key := entry.Key.Text()
		if !entry.Value.IsVariable() && !labels[label{key, entry.Value.Text()}] && !slices.Contains(addedLabels, key) {
			return entry.Value
		}
	}
	return yamltree.Node{}
}

func checkWorkload(faults *format.Faults, w *workload) {
	for _, c := range w.containers {
		checkResources(faults, c)
		for _, variable := range c.Get("env").Items() {
			if value := variable.Get("value"); value.IsNumberOrBoolean() {
				faults.Add(unquotedValue, value.Line(), c.subject+", "+format.Named("variable", variable.Get("name").Text()))
			}
		}
	}
	if !w.isComplete {
		return
	}
	if value := unmatched(w.Get("spec", "selector", "matchLabels"), w.labels); value.Exists() {
		faults.Add(selectorMismatch, value.Line(), w.subject)
	}
	checkVolumes(faults, w)
	for _, c := range w.containers {
		checkProbes(faults, w, c)
	}
}

func checkVolumes(faults *format.Faults, w *workload) {
	defined := map[string]bool{}
	for _, volume := range w.pod.Get("volumes").Items() {
		defined[volume.Get("name").Text()] = true
	}
	for _, claim := range w.Get("spec", "volumeClaimTemplates").Items() {
		defined[claim.Get("metadata", "name").Text()] = true
	}
	for _, c := range w.containers {
		for _, mount := range c.Get("volumeMounts").Items() {
			if name := mount.Get("name"); name.Exists() && !name.IsVariable() && !defined[name.Text()] {
				faults.Add(undefinedVolume, name.Line(), c.subject+", "+format.Named("volume", name.Text()))
			}
		}
	}
}

func checkProbes(faults *format.Faults, w *workload, c container) {
	// A container may listen on a port that it does not declare, and health checks often use a separate port. So only
	// an unknown port name is certainly wrong. An unknown number is a minor finding, and only if the container declares
	// some ports.
	declaresPorts := c.Get("ports").Exists()
	for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		for _, kind := range []string{"httpGet", "tcpSocket", "grpc"} {
			port := c.Get(probe, kind, "port")
			_, isNumber := port.Int()
			if w.ports.lacks(port) && (declaresPorts || !isNumber) {
				faults.AddMeant(undeclaredPort, port.Line(), c.subject+", "+probe, isNumber)
			}
		}
	}
}

// settings returns a container's command, arguments and environment values, joined by spaces.
func (c container) settings() string {
	settings := slices.Concat(c.Get("command").Items(), c.Get("args").Items())
	for _, variable := range c.Get("env").Items() {
		settings = append(settings, variable.Get("value"))
	}
	texts := make([]string, len(settings))
	for i, setting := range settings {
		texts[i] = setting.Text()
	}
	return strings.Join(texts, " ")
}
