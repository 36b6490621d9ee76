package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
)

// Tool is something that the model may call.
type Tool struct {
	inference.Tool
	prepare func(a *Agent, arguments []byte) (Action, error)
}

// ShellTool names the one tool that executes anything.
const ShellTool = "run_shell_command"

// Action is a tool call that has been validated but not yet run.
type Action struct {
	Subject, Diff string
	Needs         Need
	// Reveals names the files and folders whose content the action could reveal to the model.
	Reveals []string
	Run     func(context.Context) (string, error)
}

// NewTool makes a tool whose parameters are the fields of Arguments, as inference.SchemaOf describes them.
// A constrained model writes them in the order of the fields, so a path belongs before its content.
func NewTool[Arguments any](name, description string, prepare func(*Agent, Arguments) (Action, error)) Tool {
	schema := inference.SchemaOf[Arguments](name).JSON
	return Tool{
		Tool: inference.Tool{Name: name, Description: description, Parameters: schema},
		prepare: func(a *Agent, text []byte) (Action, error) {
			var arguments Arguments
			err := inference.Validate(schema, text)
			if err == nil {
				err = json.Unmarshal(text, &arguments)
			}
			if err != nil {
				problem := strings.Join(strings.Fields(err.Error()), " ")
				return Action{}, fmt.Errorf("the arguments are wrong (%s); they must follow %s", problem, schema)
			}
			return prepare(a, arguments)
		},
	}
}

func (a *Agent) prepare(call inference.ToolCall) (Action, error) {
	at := slices.IndexFunc(a.Tools, func(tool Tool) bool { return tool.Name == call.Name })
	if at < 0 {
		return Action{}, fmt.Errorf("there is no tool %q", call.Name)
	}
	return a.Tools[at].prepare(a, []byte(call.Arguments))
}

// Tools returns the tools that depend only on an Agent. Their descriptions are short, since a slow CPU takes long to
// process a prompt.
func Tools() []Tool {
	const modifyDescription = "Replace old_string, which must occur once in the file unless replace_all, " +
		"with new_string. edits makes several replacements."
	return []Tool{
		NewTool("show_file", "Read a file.", (*Agent).showFile),
		NewTool("list_directory", "List a folder; . is the workspace.", (*Agent).listDirectory),
		NewTool("search_files", "Find lines by regular expression.", (*Agent).searchFiles),
		NewTool("create_file", "Write a whole file.", (*Agent).createFile),
		NewTool("modify_file", modifyDescription, (*Agent).modifyFile),
		NewTool("modify_files", "As modify_file, in several files at once: all edits are made, or none.", (*Agent).modifyFiles),
		NewTool("move_file", "Move or rename a file.", mover(false)),
		NewTool("delete_file", "Delete a file.", remover(false)),
		NewTool("create_directory", "Make a folder.", (*Agent).createDirectory),
		NewTool("move_directory", "Move or rename a folder.", mover(true)),
		NewTool("delete_directory", "Delete a folder and all in it.", remover(true)),
		NewTool(ShellTool, "Run a command line in the workspace.", (*Agent).runCommand),
		NewTool("fetch_url", "Read a web page as text.", (*Agent).fetchURL),
		NewTool("update_tasks", "Set your whole checklist for a long job.", (*Agent).updateTasks),
		NewTool("ask_followup_question", "Ask the user what only they can tell.", (*Agent).askQuestion),
		NewTool("use_skill", "Read a skill's instructions, or one of its files.", (*Agent).useSkill),
	}
}

type tasksArguments struct {
	Tasks []Task `json:"tasks"`
}

func (a *Agent) updateTasks(args tasksArguments) (Action, error) {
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
