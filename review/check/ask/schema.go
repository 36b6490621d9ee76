package ask

import (
	"github.com/invopop/jsonschema"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/tuning"
)

// These types are the replies that a model is asked for. It writes their fields in this order.
// None is optional, or OpenAI would not enforce them. What a server sends back is read more warily, in reply.go.

const (
	// maxFindings is how many findings one list has room for.
	maxFindings = 5
	// maxReplacement is how many characters a replacement has room for.
	maxReplacement = 800
)

type findingList[F finding | placedFinding] struct {
	Findings []F    `json:"findings" jsonschema:"maxItems=5"`
	Verdict  string `json:"verdict" jsonschema:"enum=pass,enum=fail"`
}

type analysis struct {
	ShortAnalysis string `json:"short_analysis" jsonschema:"maxLength=600"`
	HasMistake    bool   `json:"has_mistake"`
}

type analysedList struct {
	analysis
	findingList[finding]
}

type overviewReply struct {
	Walkthrough []string `json:"walkthrough" jsonschema:"maxItems=5,maxLength=240"`
	Queries     []Query  `json:"look_up" jsonschema:"maxItems=3"`
	findingList[placedFinding]
}

// lastOverviewReply is for when no more look-ups can be made.
type lastOverviewReply struct {
	Walkthrough []string `json:"walkthrough" jsonschema:"maxItems=5,maxLength=240"`
	findingList[placedFinding]
}

type finding struct {
	Line        int      `json:"line"`
	EndLine     int      `json:"end_line"`
	OtherLines  []int    `json:"other_lines" jsonschema:"maxItems=8"`
	Category    category `json:"category"`
	Message     string   `json:"message" jsonschema:"minLength=1,maxLength=700"`
	Replacement string   `json:"replacement" jsonschema:"maxLength=800"`
	Preexisting bool     `json:"preexisting"`
	Severity    string   `json:"severity" jsonschema:"enum=critical,enum=major,enum=minor,enum=info"`
	Confidence  int      `json:"confidence" jsonschema:"minimum=0,maximum=100"`
}

type placedFinding struct {
	Path string `json:"path" jsonschema:"maxLength=400"`
	finding
}

// category is a string whose schema lists the categories.
type category string

// JSONSchemaExtend is called when a schema is made.
func (category) JSONSchemaExtend(schema *jsonschema.Schema) {
	for _, known := range change.Categories() {
		schema.Enum = append(schema.Enum, known)
	}
}

func findingsSchema(techniques tuning.Techniques) inference.Schema {
	const name = "review"
	if techniques.Has(tuning.Analysis) {
		return inference.SchemaOf[analysedList](name)
	}
	return inference.SchemaOf[findingList[finding]](name)
}

type verifyReply struct {
	Reason  string  `json:"reason" jsonschema:"maxLength=400"`
	Queries []Query `json:"look_up" jsonschema:"maxItems=3"`
	// Confirmed is a pointer so that a reply which lacks it is not read as false.
	Confirmed *bool `json:"confirmed"`
}

type summaryReply struct {
	Summary []string `json:"summary" jsonschema:"minItems=1,maxItems=3,maxLength=200"`
}
