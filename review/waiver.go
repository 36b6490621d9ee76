package review

import (
	"cmp"
	"slices"
)

// A fingerprint is the finding's id, and then its lasting part.
//
// The id is a hash of the finding's lines and the code around them (site.go), and is all that a waiver stores.
// The lasting part is a hash of its own lines only (place.go). It was the whole fingerprint in the first release,
// whose waivers therefore store its start. A person's comment has only that part.
const (
	idLength      = 16
	lastingLength = 32
)

// longestOverlap bounds the lines of a waiver that covers other findings than its own, and of those findings.
const longestOverlap = 20

// Waiver records who let a finding through, and why.
type Waiver struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
	// Local is set for a dismissal that holds in one clone only. Its reason was not written for the team.
	Local bool `json:"local,omitempty"`
	// Message is that of the finding that it was given for, where that was stored.
	Message string `json:"-"`
}

// mayMean reports whether a waiver whose id fits several findings can have been given for this one.
func (w Waiver) mayMean(finding Finding) bool { return w.Message == "" || w.Message == finding.Message }

// Waivers are keyed by [Finding.ID]. A waiver covers the findings that overlap its lines and have its category, its
// rule and no greater severity. It holds while the definition around them, or outside one the lines nearby,
// is unchanged, wherever that moves.
type Waivers map[string]Waiver

// ID is the short form of a fingerprint.
func ID(fingerprint string) string { return fingerprint[:min(len(fingerprint), idLength)] }

// ID is the start of the finding's fingerprint. It changes with any edit to the code around the finding.
func (f Finding) ID() string { return ID(f.Fingerprint) }

// Lasting is the end of the fingerprint, by which a finding is followed from one commit to the next.
// It changes only with the finding's own lines.
func (f Finding) Lasting() string { return f.Fingerprint[max(len(f.Fingerprint)-lastingLength, 0):] }

// Waivable reports whether a waiver of the finding's id would be bound to the code that it is about.
// Neither a person's own remark has such an id, nor a finding on a line in a report of the first release.
func (f Finding) Waivable() bool {
	return f.Checker != Person && f.By == "" && (f.Line == 0 || len(f.Fingerprint) > lastingLength)
}

// Waiver gives the one that covers a finding on some lines of the file, or nil. [File.Waive] finds
// only those that name it. FormerPath gives the file from which the change has moved a definition's lines, or "".
func (p *Placer) Waiver(finding Finding, origin Origin, waivers Waivers, formerPath func([]string) string) *Waiver {
	if len(waivers) == 0 || finding.Line == 0 {
		return nil
	}
	if waiver := p.overlapping(finding, origin, waivers, formerPath); waiver != nil {
		return waiver
	}
	// An earlier release made its ids without keys, so its waivers fit every fault on their lines.
	if origin.Key != "" {
		origin.Key = ""
		waiver := p.overlapping(finding, origin, waivers, formerPath)
		if waiver != nil && waiver.mayMean(finding) {
			return waiver
		}
	}
	return p.firstRelease(finding, waivers)
}

// overlapping finds a waiver for other lines or a graver severity. A waiver is only
// an id, so this tries the id of each finding that would cover this one.
func (p *Placer) overlapping(finding Finding, origin Origin, waivers Waivers, formerPath func([]string) string) *Waiver {
	sites, lines := p.sites(), p.file.Lines
	definition := sites.definitionAt(finding.Line)
	// A finding that runs on into other code may be about that code.
	if definition != sites.definitionAt(finding.EndLine) || finding.EndLine-finding.Line >= longestOverlap {
		return nil
	}
	paths := []string{p.file.Entry.Path(), p.file.Entry.Old.Path}
	first, last := 1, len(lines)
	if definition.Start > 0 {
		first, last = definition.Start, definition.End
	}
	if definition.Start > 0 && !p.isUnchanged(finding.Line) {
		paths = append(paths, formerPath(lines[first-1:last]))
	}
	paths = slices.Compact(slices.DeleteFunc(paths, func(path string) bool { return path == "" }))
	asGrave := severities[:slices.Index(severities, finding.Severity)+1]
	for line := max(finding.Line-longestOverlap+1, first); line <= finding.EndLine; line++ {
		for endLine := max(line, finding.Line); endLine <= min(line+longestOverlap-1, last); endLine++ {
			for _, path := range paths {
				for _, severity := range asGrave {
					if waiver, found := waivers[sites.id(path, origin, severity, line, endLine)]; found {
						return &waiver
					}
				}
			}
		}
	}
	return nil
}

// firstRelease finds an entry of a baseline that the first release wrote. That names only the finding's
// own lines, so it holds unless this change has altered the code around them.
func (p *Placer) firstRelease(finding Finding, waivers Waivers) *Waiver {
	waiver, found := waivers[ID(finding.Lasting())]
	if !found {
		return nil
	}
	// A baseline may have been made on the branch that brings the lines.
	isNew := !p.formerLines()[squeeze(p.file.Lines[finding.Line-1])]
	for line := finding.Line; line <= finding.EndLine && !isNew; line++ {
		if !p.isUnchanged(line) {
			return nil
		}
	}
	return &waiver
}

// isUnchanged reports whether the file held a line's surroundings before the change. A file that is read whole has none.
func (p *Placer) isUnchanged(line int) bool {
	return p.file.Entry.Whole || p.formerSites().known[p.sites().lines[line-1].surroundings]
}

// Naming gives the waiver that names a finding, or nil.
func (w Waivers) Naming(finding Finding) *Waiver {
	if waiver, found := w[finding.ID()]; found {
		return &waiver
	}
	// Earlier releases stored the lasting part as the id: the first for any finding, and the next for one on a whole file.
	waiver, found := w[ID(finding.Lasting())]
	switch {
	case !found:
		return nil
	case finding.Line == 0 && waiver.mayMean(finding):
		return &waiver
	// A dismissal ends with its request. A baseline does not, so [Placer.Waiver] has to look at the code.
	case finding.Line > 0 && waiver.By != BaselineName:
		return &waiver
	default:
		return nil
	}
}

// Waive dismisses the findings that the waivers name, which needs no code. They stay on record, and a gap stays a gap.
func (f *File) Waive(waivers Waivers) {
	for _, finding := range f.AllFindings() {
		finding.Dismissed = cmp.Or(waivers.Naming(*finding), finding.Dismissed)
	}
	shareWaivers(f)
	// This comes after, because a finding that is dismissed can no longer stand for its echoes.
	markEchoes(f)
	f.staySkipped()
}

// Waived gives a new report, in which the findings that the waivers name are dismissed.
func (r *Report) Waived(waivers Waivers) *Report {
	waived := r.Clone()
	for file := range waived.FilesWithFindings() {
		file.Waive(waivers)
	}
	for found := range waived.Findings() {
		if found.File == nil {
			found.Dismissed = cmp.Or(waivers.Naming(*found.Finding), found.Dismissed)
		}
	}
	waived.MarkEchoes()
	return waived
}
