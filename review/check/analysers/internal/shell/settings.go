package shell

import (
	"path"
	"regexp"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

var settingsNames = []string{".shellcheckrc", "shellcheckrc"}

// safeSetting matches the settings that are passed on. Others can make shellcheck read any file that a script names.
var safeSetting = regexp.MustCompile(`(?m)^[ \t]*(disable=(?:all|(?:(?:SC)?\d+[,-])*(?:SC)?\d+)|shell=(?:ba|da|k)?sh)\b`)

// settingsFor returns the safe part of the settings that lie nearest above a script.
func settingsFor(in *tool.Workspace, script string) string {
	for folder := path.Dir(script); ; folder = path.Dir(folder) {
		for _, name := range settingsNames {
			content, err := in.ReadPlain(path.Join(folder, name))
			if err != nil {
				continue
			}
			var settings strings.Builder
			for _, match := range safeSetting.FindAllSubmatch(content, -1) {
				settings.Write(match[1])
				settings.WriteByte('\n')
			}
			return settings.String()
		}
		if folder == "." {
			return ""
		}
	}
}
