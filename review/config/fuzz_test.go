package config_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/policy"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/config"
)

func addConfigSeeds(f *testing.F) {
	f.Helper()
	for _, text := range []string{
		"",
		"[orangu]\nserver = office\nmodel = m\ntimeout = 90\nreview_max_tokens = 0\nslots = 2\nplatform = GitLab\n" +
			"[office]\nendpoint = http://127.0.0.1:8080 # near\napi_key = 'key'\nrole = review\ninput_price = $0.25\n",
		"[policy]\nignore = vendor/, *.{pb,gen}.go\ncategories = code, security\nblock_severity = Minor\n" +
			"confidence = 70%\nmin_recall = 0.6\nmax_false_alarm_rate = 10\nduplicates = block\n",
		"[path \"pay/\"]\nignore = no\ncategories = all\ninstructions = \"\"\"In cents.\n[orangu]\nmodel = m\"\"\"\n",
		"\ufeff; saved on Windows\r\n[ORANGU]\r\nReview-Confidence-Threshold: 0\r\ntheme = classic\r\n",
		"model = m\n[policy]\nconfidence = 101\n",
		"[policy\n",
	} {
		f.Add(text)
	}
}

// The repository's file is written by whoever wrote the code under review.
func FuzzARepositorySetsOnlyPolicy(f *testing.F) {
	addConfigSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := config.Parse(config.FileName, text, config.FromRepository)
		if err != nil {
			return
		}
		file.Policy, file.Warnings = policy.Policy{}, nil
		if !reflect.DeepEqual(file, config.File{}) {
			t.Errorf("it also sets %+v", file)
		}
	})
}

func FuzzAFileIsRefusedByNameOrIsWithinBounds(f *testing.F) {
	addConfigSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := config.Parse(config.FileName, text, config.FromUser)
		if err != nil {
			if !strings.HasPrefix(err.Error(), config.FileName) {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		// A threshold that nothing can reach would open the gate.
		threshold := file.Policy.Threshold()
		severities := []review.Severity{review.Critical, review.Major, review.Minor, review.Info}
		if !slices.Contains(severities, threshold.Severity) || threshold.Confidence < 0 || threshold.Confidence > 100 {
			t.Errorf("the threshold is %+v", threshold)
		}
		for _, share := range []*int{file.Policy.Minimum.Recall, file.Policy.Minimum.FalseAlarmRate} {
			if share != nil && (*share < 0 || *share > 100) {
				t.Errorf("a share is %d%%", *share)
			}
		}
		if file.Policy.Categories != nil && len(file.Policy.Categories) == 0 {
			t.Error("no category is left")
		}
		if file.Timeout != nil && *file.Timeout < 0 {
			t.Errorf("the timeout is %v", *file.Timeout)
		}
		for _, server := range file.Servers {
			if server.Endpoint == "" {
				t.Errorf("the server %q has no endpoint", server.Name)
			}
		}
	})
}

func FuzzLineEndingsMakeNoDifference(f *testing.F) {
	addConfigSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		unix := strings.ReplaceAll(text, "\r", "")
		windows := strings.ReplaceAll(unix, "\n", "\r\n")
		if len(windows) > config.MaxBytes {
			return
		}
		want, wantErr := config.Parse(config.FileName, unix, config.FromUser)
		got, err := config.Parse(config.FileName, windows, config.FromUser)
		if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("with CRLF: %+v, %v\nwith LF:   %+v, %v", got, err, want, wantErr)
		}
	})
}

// Errors and warnings go to a pipeline's log, so they never quote a key, whatever surrounds its line.
func FuzzAKeyIsNeverQuoted(f *testing.F) {
	f.Add("[office]\nendpoint = http://127.0.0.1:8080", " = ", "")
	f.Add("[office]", " ", "")
	f.Add("[office]", "\t", "")
	f.Add("[policy]", " = ", "[")
	f.Add("", " = \"\"\"", "")
	f.Add("[office]", ": `", "model = m")
	f.Fuzz(func(t *testing.T, before, separator, after string) {
		// The padding of base64 looks like the sign between a name and a value.
		const key, padding = "sk0123456789", "=="
		// Other text between the name and the key, or a quote left open above, makes it part of another setting.
		onlySeparates := separator != "" && strings.Trim(separator, " \t=:\"'`") == ""
		if !onlySeparates || strings.ContainsAny(before, "\"`") || strings.Contains(before+after, key) {
			return
		}
		text := before + "\napi_key" + separator + key + padding + "\n" + after
		for _, origin := range []config.Origin{config.FromUser, config.FromRepository} {
			file, err := config.Parse(config.FileName, text, origin)
			messages := file.Warnings
			if err != nil {
				messages = append(messages, err.Error())
			}
			if said := strings.Join(messages, "\n"); strings.Contains(said, key) {
				t.Errorf("the key is in: %s", said)
			}
		}
	})
}
