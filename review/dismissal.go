package review

// Dismissal is a finding that a person has let through in one clone.
type Dismissal struct {
	BaselineEntry
	By string `json:"by"`
}
