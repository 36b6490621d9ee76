package ask

import "github.com/orangu/orangu/inference"

// These types are the replies that a model is asked for. It writes their fields in this order.
// What a server sends back is read more warily, in reply.go.

// maxFindings is how many findings one list has room for.
const maxFindings = 5

type findingList struct {
	Findings []finding `json:"findings" jsonschema:"maxItems=5"`
	Verdict  string    `json:"verdict" jsonschema:"enum=pass,enum=fail"`
}

type analysis struct {
	ShortAnalysis string `json:"short_analysis" jsonschema:"maxLength=300"`
	HasMistake    bool   `json:"has_mistake"`
}

type analysedList struct {
	analysis
	findingList
}

type finding struct {
	Line        int    `json:"line"`
	Message     string `json:"message" jsonschema:"minLength=1,maxLength=240"`
	Severity    string `json:"severity" jsonschema:"enum=critical,enum=major,enum=minor,enum=info"`
	Confidence  int    `json:"confidence" jsonschema:"minimum=0,maximum=100"`
	EndLine     int    `json:"end_line,omitempty"`
	Replacement string `json:"replacement,omitempty" jsonschema:"maxLength=400"`
}

func findingsSchema(techniques Techniques) inference.Schema {
	const name = "review"
	if techniques.has(Analysis) {
		return inference.SchemaOf[analysedList](name)
	}
	return inference.SchemaOf[findingList](name)
}

type verifyReply struct {
	Reason string `json:"reason" jsonschema:"maxLength=240"`
	// Confirmed is a pointer so that a reply which lacks it is not read as false.
	Confirmed *bool `json:"confirmed"`
}

type summaryReply struct {
	Summary []string `json:"summary" jsonschema:"minItems=1,maxItems=3,maxLength=200"`
}
