package review

import (
	"cmp"
	"slices"
)

// A fingerprint is the finding's id, and then its lasting part.
//
// The id is a hash of the finding's lines and the code around them (site.go). Waivers are matched by the id alone.
// The lasting part is a hash of the finding's own lines only (place.go). In the first release it was the entire
// fingerprint, so waivers from that release store its first characters. A person's comment has only the lasting part.
const (
	idLength      = 16
	lastingLength = 32
)

// longestOverlap limits matching by overlap: a waiver covers a finding other than the one it was made for only if both
// span at most this many lines.
const longestOverlap = 20

// Waiver is a dismissal or a baseline entry, which stops a finding from blocking. It records who made it, and why.
type Waiver struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
	// Local is set for a dismissal that applies in one clone only.
	// Its reason was not written to be shared with the team.
	Local bool `json:"local,omitempty"`
	// Message is the message of the waived finding, if it was stored with the waiver.
	Message string `json:"-"`
}

// mayMean reports whether the waiver could have been made for this finding, judging by its stored message.
// It is needed for old ids, which can match several findings.
func (w Waiver) mayMean(finding Finding) bool { return w.Message == "" || w.Message == finding.Message }

// Waivers are keyed by [Finding.ID]. A waiver covers the findings that overlap its lines and have the same category,
// the same rule and no greater severity. It lasts while the enclosing definition (or, outside any definition, the
// nearby lines) is unchanged, even if that code moves.
type Waivers map[string]Waiver

// ID is the short form of a fingerprint.
func ID(fingerprint string) string { return fingerprint[:min(len(fingerprint), idLength)] }

// ID is the start of the finding's fingerprint. It changes with any edit to the code around the finding.
func (f Finding) ID() string { return ID(f.Fingerprint) }

// Lasting is the end of the fingerprint, and is used to track a finding from one commit to the next.
// Unlike the ID, it survives edits to the surrounding code.
func (f Finding) Lasting() string { return f.Fingerprint[max(len(f.Fingerprint)-lastingLength, 0):] }

// Waivable reports whether the finding has an id tied to its code, as a waiver requires.
// A person's comment has no such id, and neither does a finding on a line in a report from the first release.
func (f Finding) Waivable() bool {
	return f.Checker != Person && f.By == "" && (f.Line == 0 || len(f.Fingerprint) > lastingLength)
}

// Waiver returns the waiver that covers a finding on some lines of the file, or nil. Unlike [File.Waive], which matches
// exact ids, it also finds waivers on overlapping lines and on moved code. Given a definition's lines, formerPath
// returns the file from which the change moved them, or "".
func (p *Placer) Waiver(finding Finding, origin Origin, waivers Waivers, formerPath func([]string) string) *Waiver {
	if len(waivers) == 0 || finding.Line == 0 {
		return nil
	}
	if waiver := p.overlapping(finding, origin, waivers, formerPath); waiver != nil {
		return waiver
	}
	// An earlier release did not hash keys into ids, so try again without the key.
	// Such a waiver matches every fault on its lines, so its message must match too.
	if origin.Key != "" {
		origin.Key = ""
		waiver := p.overlapping(finding, origin, waivers, formerPath)
		if waiver != nil && waiver.mayMean(finding) {
			return waiver
		}
	}
	return p.firstRelease(finding, waivers)
}

// overlapping finds a waiver that was made for overlapping lines or a higher severity. A waiver's id is a hash, which
// does not reveal its lines, so this tries the id of every finding whose waiver would cover this one.
func (p *Placer) overlapping(finding Finding, origin Origin, waivers Waivers, formerPath func([]string) string) *Waiver {
	sites, lines := p.sites(), p.file.Lines
	definition := sites.definitionAt(finding.Line)
	// A finding that crosses a definition's boundary may be about the code on the other side, which the
	// waiver does not cover.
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
	asSevere := severities[:slices.Index(severities, finding.Severity)+1]
	for line := max(finding.Line-longestOverlap+1, first); line <= finding.EndLine; line++ {
		for endLine := max(line, finding.Line); endLine <= min(line+longestOverlap-1, last); endLine++ {
			for _, path := range paths {
				for _, severity := range asSevere {
					if waiver, found := waivers[sites.id(path, origin, severity, line, endLine)]; found {
						return &waiver
					}
				}
			}
		}
	}
	return nil
}

// firstRelease finds a baseline entry written by the first release. Such an entry hashes only the finding's own lines,
// so this function checks separately that the change has not altered the code around them.
func (p *Placer) firstRelease(finding Finding, waivers Waivers) *Waiver {
	waiver, found := waivers[ID(finding.Lasting())]
	if !found {
		return nil
	}
	// Lines that the change adds keep their waiver: the baseline may have been made on the branch that adds them.
	isNew := !p.formerLines()[squeeze(p.file.Lines[finding.Line-1])]
	for line := finding.Line; line <= finding.EndLine && !isNew; line++ {
		if !p.isUnchanged(line) {
			return nil
		}
	}
	return &waiver
}

// isUnchanged reports whether a line's surroundings were already in the file before the change.
// A file that is reviewed in full has no diff, and always counts as unchanged.
func (p *Placer) isUnchanged(line int) bool {
	return p.file.Entry.Whole || p.formerSites().known[p.sites().lines[line-1].surroundings]
}

// Naming returns the waiver whose id matches the finding exactly, or nil.
func (w Waivers) Naming(finding Finding) *Waiver {
	if waiver, found := w[finding.ID()]; found {
		return &waiver
	}
	// Earlier releases stored the lasting part as the id: the first release for every finding, and the second for
	// file-level findings.
	waiver, found := w[ID(finding.Lasting())]
	switch {
	case !found:
		return nil
	case finding.Line == 0 && waiver.mayMean(finding):
		return &waiver
	// An old dismissal expires with its pull request, so it is safe to accept. An old baseline entry never expires, so
	// it is left to [Placer.Waiver], which checks that the surrounding code is unchanged.
	case finding.Line > 0 && waiver.By != BaselineName:
		return &waiver
	default:
		return nil
	}
}

// Waive dismisses the findings whose ids match the waivers exactly, so it does not need the file's text.
// Dismissed findings stay in the report, and gaps are not closed.
func (f *File) Waive(waivers Waivers) {
	for _, finding := range f.AllFindings() {
		finding.Dismissed = cmp.Or(waivers.Naming(*finding), finding.Dismissed)
	}
	shareWaivers(f)
	// Mark echoes again, because a finding that was just dismissed must no longer hide its echoes.
	markEchoes(f)
	f.staySkipped()
}

// Waived returns a copy of the report in which the findings that match the waivers are dismissed.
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
