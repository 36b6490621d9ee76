package accuracy

import (
	"encoding/json"
	"os"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
)

const measurementVersion = 1

// storedMeasurement is a measurement's file format.
// It includes the model's name for human readers, since the file name is a hash.
type storedMeasurement struct {
	Version int    `json:"version"`
	Model   string `json:"model"`
	review.Measurement
}

func (s Store) measurementPath(reviewer review.Reviewer) string {
	return s.home.Data("measurements", reviewer.Key()+".json")
}

// KeepMeasurement stores a reviewer's measured accuracy.
// Later reports show it, and policy's minimum is compared with it.
func (s Store) KeepMeasurement(reviewer review.Reviewer, measured review.Measurement) error {
	data, err := json.Marshal(storedMeasurement{measurementVersion, reviewer.Model, measured})
	if err != nil {
		return err
	}
	return store.WritePrivate(s.measurementPath(reviewer), data)
}

// Measurement returns the reviewer's stored measurement, or else one made with earlier prompts, marked Outdated.
// It returns nil if there is none that this version can read.
func (s Store) Measurement(reviewer review.Reviewer) *review.Measurement {
	if measured := s.readMeasurement(reviewer); measured != nil {
		return measured
	}
	for reviewer.PromptVersion > 1 {
		reviewer.PromptVersion--
		// The first release's default token cap was 512, and the cap is part of the key. The repair pass has no cap.
		if reviewer.PromptVersion == 1 && !s.capIsSet && reviewer.Techniques != review.Repair {
			reviewer.MaxTokens = 512
		}
		if measured := s.readMeasurement(reviewer); measured != nil {
			measured.Outdated = true
			return measured
		}
	}
	return nil
}

func (s Store) readMeasurement(reviewer review.Reviewer) *review.Measurement {
	data, err := os.ReadFile(s.measurementPath(reviewer))
	if err != nil {
		return nil
	}
	var stored storedMeasurement
	if err := json.Unmarshal(data, &stored); err != nil || stored.Version != measurementVersion {
		return nil
	}
	return &stored.Measurement
}
