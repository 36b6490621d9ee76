package review

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/orangu/orangu/review/change"
)

// Report is the record of one review.
type Report struct {
	Scope    Scope    `json:"scope"`
	Reviewer Reviewer `json:"reviewer"`
	// Checkers lists those that ran, the reviewer first.
	Checkers []Checker `json:"checkers,omitempty"`
	Overall  Overall   `json:"overall"`
	Files    []File    `json:"files"`
	// WholeChange is nil in a review that has no whole-change check.
	WholeChange *WholeChange `json:"-"`

	Version   string    `json:"orangu_version"`
	StartedAt time.Time `json:"started_at"`
	Seconds   float64   `json:"seconds"`
	Usage     Usage     `json:"usage"`
}

// State derives the verdict. A review with no files has nothing to object to.
func (r *Report) State() State {
	state := join(Passed, r.WholeState())
	for _, file := range r.Files {
		state = join(state, file.State())
	}
	return state
}

// IsOutage reports whether the review is incomplete through the model's service alone.
func (r *Report) IsOutage() bool {
	hasOtherGap := func(c Check) bool { return !c.Whole() && !c.Reason.IsOutage() }
	for _, file := range r.FilesIn(Incomplete) {
		if len(file.Checks) == 0 || slices.ContainsFunc(file.Checks, hasOtherGap) {
			return false
		}
	}
	if r.WholeState() == Incomplete && !r.WholeChange.Reason.IsOutage() {
		return false
	}
	return r.State() == Incomplete
}

// Dollars is what the review has cost at the reviewer's prices. Cached tokens count in full.
func (r *Report) Dollars() float64 { return r.Reviewer.Prices.Of(r.Usage) }

// Checks yields every check with its file, in report order.
func (r *Report) Checks() iter.Seq2[*File, *Check] {
	return func(yield func(*File, *Check) bool) {
		for i := range r.Files {
			for j := range r.Files[i].Checks {
				if !yield(&r.Files[i], &r.Files[i].Checks[j]) {
					return
				}
			}
		}
	}
}

// FilesIn lists the files that are in the given state.
func (r *Report) FilesIn(state State) []File {
	var files []File
	for _, file := range r.Files {
		if file.State() == state {
			files = append(files, file)
		}
	}
	return files
}

// Clone gives a report whose files, checks and findings can be changed without changing r's.
func (r *Report) Clone() *Report {
	clone := *r
	if r.WholeChange != nil {
		clone.WholeChange = new(*r.WholeChange)
	}
	clone.Files = slices.Clone(r.Files)
	for i := range clone.Files {
		clone.Files[i].Checks = slices.Clone(clone.Files[i].Checks)
		clone.Files[i].Findings = slices.Clone(clone.Files[i].Findings)
	}
	for _, check := range clone.Checks() {
		check.Findings = slices.Clone(check.Findings)
	}
	return &clone
}

// Checker names a checker that took part in a review.
type Checker struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
}

// File is the review of one file.
type File struct {
	Path    string        `json:"path"`
	OldPath string        `json:"old_path,omitempty"`
	Status  change.Status `json:"status"`
	Skip    change.Skip   `json:"reason,omitempty"`
	// Digest identifies the text that was reviewed.
	Digest string `json:"digest,omitempty"`
	// Deep is set if it had a deep review.
	Deep   bool    `json:"deep,omitempty"`
	Checks []Check `json:"checks"`
	// Findings are those of rules in a skipped file, none of which blocks. Each has its Category.
	Findings []Finding `json:"findings,omitempty"`
}

// NewFile begins the review of a planned item, with every check pending.
func NewFile(item change.Item) File {
	file := File{Path: item.Path(), Status: item.Status(), Skip: item.Skip}
	if file.Status == change.Renamed {
		file.OldPath = item.Old.Path
	}
	for _, category := range item.Categories {
		file.Checks = append(file.Checks, Check{Category: category})
	}
	return file
}

// State derives the file's state. A skip reason excuses only a file that has no checks.
func (f File) State() State {
	if slices.ContainsFunc(f.Findings, Finding.Blocks) {
		return Failed
	}
	if len(f.Checks) == 0 {
		if f.Skip != "" {
			return Skipped
		}
		return Incomplete
	}
	state := Passed
	for _, check := range f.Checks {
		state = join(state, check.State())
	}
	return state
}

// Open lists the categories whose checks lack a whole answer.
func (f File) Open() []change.Category {
	var open []change.Category
	for _, check := range f.Checks {
		if !check.Whole() {
			open = append(open, check.Category)
		}
	}
	return open
}

// Usage is the cost of the file's checks.
func (f File) Usage() Usage {
	var usage Usage
	for _, check := range f.Checks {
		usage = usage.Plus(check.Usage)
	}
	return usage
}

// Mode is the form of review that ran.
type Mode string

// The forms of review.
const (
	// ModeBranch compares the working tree with the merge base.
	ModeBranch Mode = "branch"
	// ModeStaged compares the index with HEAD.
	ModeStaged Mode = "staged"
	// ModeFiles reads named files in full.
	ModeFiles Mode = "files"
	// ModeAll reads every tracked file in full.
	ModeAll Mode = "all"
)

// Scope says what was reviewed.
type Scope struct {
	Mode       Mode   `json:"mode"`
	Repository string `json:"repository"`
	Branch     string `json:"branch,omitempty"`
	// Base is the commit that the change was compared with, if any.
	Base string `json:"base"`
	Head string `json:"head"`
	// BaseRef names the base branch, and Policy the commit whose rules applied.
	BaseRef string `json:"base_ref,omitempty"`
	Policy  string `json:"policy,omitempty"`
	Behind  int    `json:"behind,omitempty"`
	// Uncommitted is set when the reviewed content differs from Head.
	Uncommitted bool     `json:"uncommitted,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	// Categories is set if only these were checked.
	Categories []change.Category `json:"categories,omitempty"`
	// Untracked names the files that git does not know and that were not reviewed.
	Untracked []string `json:"untracked"`
	// Request is the number of the pull or merge request.
	Request int    `json:"request,omitempty"`
	Shard   *Shard `json:"shard,omitempty"`
}

// Narrowed reports whether the review left out a part of the change, by its paths or by category.
func (s Scope) Narrowed() bool { return len(s.Paths) > 0 || len(s.Categories) > 0 }

// Reviewer says who reviewed, and under which settings.
type Reviewer struct {
	// Person is set in place of Model in a review by a person.
	Person string `json:"person,omitempty"`
	// Model is the one that answered. RequestedModel is set if it was asked for under another name.
	Model          string `json:"model"`
	RequestedModel string `json:"requested_model,omitempty"`
	// Weights is a digest of what the server says of the model behind the name.
	Weights    string `json:"weights,omitempty"`
	Techniques string `json:"techniques,omitempty"`
	// Measured is nil for a reviewer that is not measured.
	Measured *Measurement `json:"measured,omitempty"`
	Endpoint string       `json:"endpoint,omitempty"`
	// Device is what the bundled engine, or orangu serve, ran the model on.
	Device        string    `json:"device,omitempty"`
	PromptVersion int       `json:"prompt_version"`
	MaxTokens     int       `json:"max_tokens"`
	Temperature   float64   `json:"temperature"`
	ContextSize   int       `json:"context_size,omitempty"`
	Blocks        Threshold `json:"blocks"`
	Prices        Prices    `json:"prices,omitzero"`
}

// Prices are dollars for a million tokens.
type Prices struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// Of gives the dollars that some requests cost.
func (p Prices) Of(usage Usage) float64 {
	return (float64(usage.PromptTokens)*p.Input + float64(usage.CompletionTokens)*p.Output) / 1e6
}

// Overall is commentary. Nothing in it bears on any state.
type Overall struct {
	// Summary is in the model's words. After a whole-change check, it is the walkthrough.
	Summary []string `json:"summary,omitempty"`
	// Notes are in ours.
	Notes []string `json:"notes,omitempty"`
}

// Usage is the cost of some requests.
type Usage struct {
	Requests         int     `json:"requests"`
	PromptTokens     int     `json:"prompt_tokens"`
	CachedTokens     int     `json:"cached_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	Seconds          float64 `json:"seconds"`
}

// Minus gives what has been spent since an earlier count.
func (u Usage) Minus(earlier Usage) Usage {
	return u.Plus(Usage{
		-earlier.Requests, -earlier.PromptTokens, -earlier.CachedTokens, -earlier.CompletionTokens, -earlier.Seconds,
	})
}

// Plus adds two costs.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		Requests:         u.Requests + other.Requests,
		PromptTokens:     u.PromptTokens + other.PromptTokens,
		CachedTokens:     u.CachedTokens + other.CachedTokens,
		CompletionTokens: u.CompletionTokens + other.CompletionTokens,
		Seconds:          math.Round((u.Seconds+other.Seconds)*1000) / 1000,
	}
}
