package review

// Dismissal is a finding that a person has dismissed in their own clone, rather than in the shared baseline.
type Dismissal struct {
	BaselineEntry
	By string `json:"by"`
}
