package accuracy

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/policy"
)

// Calibration returns the model's calibration: the repository's if it fits, or else the user's, or else the one shipped
// with orangu. If the model has none, it returns the default model's, and calibrated is false.
func (s Store) Calibration(
	model inference.Scoring, rules policy.Policy,
) (_ repair.Calibration, calibrated bool, _ error) {
	const advice = "run `orangu eval --calibrate` again, or remove it"
	if rules.Calibration != "" {
		const name = policy.CalibrationName + " on the base branch"
		committed, err := repair.ParseCalibration([]byte(rules.Calibration))
		switch {
		case errors.Is(err, repair.ErrStale):
			s.warn.Say(fmt.Sprintf("%s is not used, as %v; %s", name, err, advice))
		case err != nil:
			return repair.Calibration{}, false, fmt.Errorf("%s: %w; %s", name, err, advice)
		case committed.Fits(model):
			return committed, true, nil
		default:
			s.warn.Say(fmt.Sprintf("%s is not used, as it is for another model or quantization", name))
		}
	}
	path := s.calibrationPath(model)
	stored, err := readCalibration(path)
	if err == nil && stored.Fits(model) {
		return stored, true, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.warn.Say(fmt.Sprintf("%s is not used (%v); %s", path, err, advice))
	}
	shipped, known := repair.Shipped(model)
	return shipped, known, nil
}

func readCalibration(path string) (repair.Calibration, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return repair.Calibration{}, err
	}
	return repair.ParseCalibration(data)
}

// calibrationPath hashes the model's name, because a server chooses that name and it may not be safe in a path.
func (s Store) calibrationPath(model inference.Scoring) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", strings.ToLower(model.Model), model.Form))
	return s.home.Data("calibrations", fmt.Sprintf("%x.json", sum[:8]))
}

// KeepCalibration stores a calibration, and returns the file's path. Later reviews by that model use the repair pass.
func (s Store) KeepCalibration(calibration repair.Calibration) (string, error) {
	data, err := json.MarshalIndent(calibration, "", "  ")
	if err != nil {
		return "", err
	}
	path := s.calibrationPath(inference.Scoring{Model: calibration.Model, Form: calibration.Form})
	return path, store.WritePrivate(path, append(data, '\n'))
}
