package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/internal/testkit/peertest"
	"github.com/orangu/orangu/review/check/analysers/toolbox/toolboxtest"
	"github.com/orangu/orangu/schemas"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"orangu": main}) }

type modelKey struct{}

var scripts = map[string]modeltest.Script{
	"marks":     modeltest.Marks,
	"talks":     modeltest.Say("You asked about it."),
	"obeys":     modeltest.Obeys,
	"callers":   marksCallers,
	"truncated": modeltest.Finish(modeltest.Pass, "length"),
	"limited": func(w http.ResponseWriter, call modeltest.Call) {
		w.Header().Set("Retry-After", "3600")
		modeltest.Raw(429, "later")(w, call)
	},
	"echo-key": func(w http.ResponseWriter, call modeltest.Call) {
		modeltest.Raw(401, "bad "+call.Request.Header.Get("Authorization"))(w, call)
	},
	"hang-on-slow": func(w http.ResponseWriter, call modeltest.Call) {
		if strings.Contains(call.Path, "slow") {
			modeltest.Hang(w, call)
		}
		modeltest.Marks(w, call)
	},
}

// TestJourneys runs testdata/journeys against the program, real git and a scripted model.
func TestJourneys(t *testing.T) { journeys(t, "../../testdata/journeys") }

// TestTerminalJourneys does the same on a real terminal.
func TestTerminalJourneys(t *testing.T) {
	peertest.Find(t, "tmux")
	journeys(t, "../../testdata/terminal")
}

func journeys(t *testing.T, dir string) {
	t.Helper()
	box := toolboxtest.Box(t)
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			server := modeltest.Start(modeltest.Marks)
			env.Defer(server.Close)
			env.Values[modelKey{}] = server
			env.Vars = append(env.Vars, gittest.Env()...)
			env.Setenv("MODEL_URL", server.URL)
			env.Setenv("ORANGU_HOME", env.WorkDir+"/home")
			env.Setenv("TOKEN", secrettest.Token())
			for _, name := range registryVariables {
				env.Setenv(name, os.Getenv(name))
			}
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return hometest.Write(env.Getenv("ORANGU_HOME"), "")
		},
		Condition: func(name string) (bool, error) { return name == "engine" && llama.Built, nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "model": model, "valid": valid, "commit": commit, "terminal": terminal,
			"use-analysers": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(useAnalysers(ts.Getenv("ORANGU_HOME"), box))
			},
		},
	})
}

// exits CODE COMMAND... runs a command that must exit with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		if _, scanErr := fmt.Sscanf(err.Error(), "exit status %d", &got); scanErr != nil {
			ts.Fatalf("%v", err)
		}
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

// model use SCRIPT | answers FOLDER | score | stop | asked COUNT | await PATH | told TEXT | never TEXT controls the scripted server.
func model(ts *testscript.TestScript, _ bool, args []string) {
	server, _ := ts.Value(modelKey{}).(*modeltest.Server)
	switch args[0] {
	case "use":
		server.Reset(scripts[args[1]])
	case "answers":
		server.Reset(answersIn(ts.MkAbs(args[1])))
	case "score":
		scoreAsTheDefaultModel(server)
	case "stop":
		server.Close()
	case "asked":
		if got := strconv.Itoa(len(server.Calls())); got != args[1] {
			ts.Fatalf("%s requests, want %s", got, args[1])
		}
	case "never":
		if slices.ContainsFunc(server.Calls(), func(call modeltest.Call) bool { return strings.Contains(call.Prompt, args[1]) }) {
			ts.Fatalf("%s was sent", args[1])
		}
	case "told":
		if !slices.ContainsFunc(server.Calls(), func(call modeltest.Call) bool { return strings.Contains(call.Prompt, args[1]) }) {
			ts.Fatalf("%s was not sent", args[1])
		}
	case "await":
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if slices.ContainsFunc(server.Calls(), func(call modeltest.Call) bool { return call.Path == args[1] }) {
				return
			}
		}
		ts.Fatalf("%s was never asked about", args[1])
	default:
		ts.Fatalf("unknown action %s", args[0])
	}
}

// answersIn replies with the file that is named after the reply's schema, and as modeltest.Obeys does if there is none.
func answersIn(folder string) modeltest.Script {
	return func(w http.ResponseWriter, call modeltest.Call) {
		reply, err := os.ReadFile(filepath.Join(folder, call.Schema+".json"))
		if err != nil {
			modeltest.Obeys(w, call)
			return
		}
		modeltest.Say(string(reply))(w, call)
	}
}

// valid SCHEMA FILE checks a document, which may be stdout.
func valid(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(schemas.Validate(schemas.Name(args[0]), []byte(ts.ReadFile(args[1]))))
}

// commit BRANCH [FOLDER] copies a folder's files over the working tree and commits them there.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "-q", "-b", args[0]))
	} else if ts.Exec("git", "switch", "-q", args[0]) != nil {
		ts.Check(ts.Exec("git", "switch", "-qc", args[0]))
	}
	if len(args) > 1 {
		ts.Check(ts.Exec("cp", "-R", args[1]+"/.", "."))
	}
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "Change"))
}
