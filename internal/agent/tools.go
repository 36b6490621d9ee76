package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/orangu/orangu/inference"
)

// Tool is something that the model may call.
type Tool struct {
	inference.Tool
	prepare func(a *Agent, arguments []byte) (Action, error)
}

// Action is a call that has been checked and has done nothing yet.
type Action struct {
	Subject, Diff string
	Needs         Need
	Run           func(context.Context) (string, error)
}

// The schemas of simple parameters.
const (
	Text    = `{"type":"string"}`
	integer = `{"type":"integer"}`
	boolean = `{"type":"boolean"}`
)

// Object gives a schema from pairs of a name and its schema. A name that ends in ? is optional.
// The order is kept, since a constrained model writes in it: the path before the content.
func Object(pairs ...string) string {
	var properties, required []string
	for pair := range slices.Chunk(pairs, 2) {
		name, optional := strings.CutSuffix(pair[0], "?")
		if properties = append(properties, fmt.Sprintf("%q:%s", name, pair[1])); !optional {
			required = append(required, fmt.Sprintf("%q", name))
		}
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s]}`, strings.Join(properties, ","), strings.Join(required, ","))
}

func listOf(item string) string { return `{"type":"array","items":` + item + `}` }

// NewTool makes a tool whose arguments are held to a schema and read into a T.
func NewTool[T any](name, description, schema string, prepare func(*Agent, T) (Action, error)) Tool {
	return Tool{inference.Tool{Name: name, Description: description, Parameters: json.RawMessage(schema)}, func(a *Agent, text []byte) (Action, error) {
		var arguments T
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		decoder.DisallowUnknownFields()
		err := validate(schema, string(text))
		if err == nil {
			err = decoder.Decode(&arguments)
		}
		if err != nil {
			return Action{}, fmt.Errorf("the arguments are wrong (%s); they must follow %s", strings.Join(strings.Fields(err.Error()), " "), schema)
		}
		return prepare(a, arguments)
	}}
}

func validate(schema, arguments string) error {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(arguments))
	if err != nil {
		return fmt.Errorf("they are not JSON: %w", err)
	}
	definition, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	compiler := jsonschema.NewCompiler()
	if err = errors.Join(err, compiler.AddResource("tool:arguments", definition)); err != nil {
		return err
	}
	compiled, err := compiler.Compile("tool:arguments")
	if err != nil {
		return err
	}
	return compiled.Validate(value)
}

func (a *Agent) prepare(call inference.ToolCall) (Action, error) {
	at := slices.IndexFunc(a.Tools, func(tool Tool) bool { return tool.Name == call.Name })
	if at < 0 {
		return Action{}, fmt.Errorf("there is no tool %q", call.Name)
	}
	return a.Tools[at].prepare(a, []byte(call.Arguments))
}

// Tools gives the tools that need nothing but an Agent. Their words are few, since a small processor reads slowly.
func Tools() []Tool {
	path, move := Object("path", Text), Object("from", Text, "to", Text)
	edit := Object("old_string", Text, "new_string", Text, "replace_all?", boolean)
	task := Object("text", Text, "status", `{"enum":["pending","in_progress","done"]}`)
	return []Tool{
		NewTool("show_file", "Read a file.", Object("path", Text, "start_line?", integer, "end_line?", integer), (*Agent).showFile),
		NewTool("list_directory", "List a folder; . is the workspace.", Object("path", Text, "recursive?", boolean), (*Agent).listDirectory),
		NewTool("search_files", "Find lines by regular expression.", Object("pattern", Text, "glob?", Text), (*Agent).searchFiles),
		NewTool("create_file", "Write a whole file.", Object("path", Text, "content", Text), (*Agent).createFile),
		NewTool("modify_file", "Replace old_string, which must occur once in the file unless replace_all, with new_string. edits makes several replacements.",
			Object("path", Text, "old_string?", Text, "new_string?", Text, "replace_all?", boolean, "edits?", listOf(edit)), (*Agent).modifyFile),
		NewTool("move_file", "Move or rename a file.", move, mover(false)),
		NewTool("delete_file", "Delete a file.", path, remover(false)),
		NewTool("create_directory", "Make a folder.", path, (*Agent).createDirectory),
		NewTool("move_directory", "Move or rename a folder.", move, mover(true)),
		NewTool("delete_directory", "Delete a folder and all in it.", path, remover(true)),
		NewTool("run_shell_command", "Run a command line in the workspace.", Object("command", Text, "timeout_seconds?", integer), (*Agent).runCommand),
		NewTool("fetch_url", "Read a web page as text.", Object("url", Text), (*Agent).fetchURL),
		NewTool("update_tasks", "Set your whole checklist for a long job.", Object("tasks", listOf(task)), (*Agent).updateTasks),
		NewTool("ask_followup_question", "Ask the user what only they can tell.", Object("question", Text, "options?", listOf(Text)), (*Agent).askQuestion),
		NewTool("use_skill", "Read a skill's instructions, or one of its files.", Object("name", Text, "file?", Text), (*Agent).useSkill),
	}
}

func (a *Agent) updateTasks(args struct{ Tasks []Task }) (Action, error) {
	return Action{Run: func(context.Context) (string, error) {
		a.Tasks = args.Tasks
		return "The checklist is set.", nil
	}}, nil
}

func (a *Agent) askQuestion(question Question) (Action, error) {
	return Action{Subject: question.Text, Run: func(ctx context.Context) (string, error) {
		if answer := a.Front.Ask(ctx, question); answer != "" {
			return answer, nil
		}
		return "There is no answer. Go on by your own judgment.", nil
	}}, nil
}
