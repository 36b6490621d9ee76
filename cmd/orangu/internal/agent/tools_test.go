package agent

import (
	"testing"

	"github.com/orangu/orangu/inference/grammar"
)

// The bundled engine constrains a call to its tool's schema, so a call that the grammar refuses could never be made.
func TestEachToolsSchemaAdmitsItsCallsAndRequiresWhatItNeeds(t *testing.T) {
	const move, path = `{"from":"a","to":"b"}`, `{"path":"a"}`
	calls := map[string]struct {
		admitted []string
		refused  string
	}{
		"show_file":         {[]string{path, `{"path":"a","start_line":1,"end_line":2}`}, `{"start_line":1}`},
		"list_directory":    {[]string{path, `{"path":".","recursive":true}`}, `{}`},
		"search_files":      {[]string{`{"pattern":"a"}`, `{"pattern":"a","glob":"*"}`}, `{"glob":"*"}`},
		"create_file":       {[]string{`{"path":"a","content":""}`}, `{"content":"","path":"a"}`},
		"move_file":         {[]string{move}, `{"from":"a"}`},
		"move_directory":    {[]string{move}, `{"to":"b"}`},
		"delete_file":       {[]string{path}, `{}`},
		"create_directory":  {[]string{path}, `{}`},
		"delete_directory":  {[]string{path}, `{}`},
		"run_shell_command": {[]string{`{"command":"a"}`, `{"command":"a","timeout_seconds":1}`}, `{}`},
		"fetch_url":         {[]string{`{"url":"a"}`}, `{}`},
		"use_skill":         {[]string{`{"name":"a"}`, `{"name":"a","file":"b"}`}, `{"file":"b"}`},
		"modify_file": {
			[]string{
				`{"path":"a","old_string":"b","new_string":"","replace_all":true}`,
				`{"path":"a","edits":[{"old_string":"b","new_string":"c"}]}`,
			},
			`{"path":"a","edits":[{"old_string":"b"}]}`,
		},
		"modify_files": {
			[]string{`{"edits":[{"path":"a","old_string":"b","new_string":""},` +
				`{"path":"c","old_string":"d","new_string":"e","replace_all":true}]}`},
			`{"edits":[]}`,
		},
		"update_tasks": {
			[]string{`{"tasks":[{"text":"a","status":"in_progress"}]}`},
			`{"tasks":[{"text":"a","status":"begun"}]}`,
		},
		"ask_followup_question": {
			[]string{`{"question":"a"}`, `{"question":"a","options":["b"]}`},
			`{"question":"a","Secret":true}`,
		},
	}
	for _, tool := range Tools() {
		call, known := calls[tool.Name]
		start, err := grammar.Compile(tool.Parameters)
		if !known || err != nil {
			t.Errorf("%s has no example here, or its schema is refused: %v", tool.Name, err)
			continue
		}
		for _, arguments := range call.admitted {
			if after, _ := start.After(arguments); !after.Whole() {
				t.Errorf("%s refuses %s", tool.Name, arguments)
			}
		}
		if after, _ := start.After(call.refused); after.Whole() {
			t.Errorf("%s admits %s", tool.Name, call.refused)
		}
	}
}
