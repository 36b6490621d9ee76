package giteatest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
)

// Runner is registered with a project, for the label ubuntu-latest.
type Runner struct {
	project     *Project
	UUID, Token string
}

// Job is what Gitea hands to a runner. Its token is valid until [Runner.Finish].
type Job struct {
	ID       string
	Workflow []byte `json:"workflowPayload"`
	Secrets  map[string]string
	Context  struct {
		Actor, Ref, Repository, SHA, Token string
		Event                              json.RawMessage
		EventName                          string `json:"event_name"`
		RunNumber                          string `json:"run_number"`
		ServerURL                          string `json:"server_url"`
		APIURL                             string `json:"api_url"`
	}
}

// NewRunner registers a runner with the project.
func (p *Project) NewRunner() *Runner {
	p.tb.Helper()
	type registration struct {
		Name   string   `json:"name"`
		Token  string   `json:"token"`
		Labels []string `json:"labels"`
	}
	r := &Runner{project: p}
	route := "/api/v1/repos/" + p.Organisation + "/" + Name + "/actions/runners/registration-token"
	granted := post[registration](r, route, struct{}{})
	request := registration{Name: "test", Token: granted.Token, Labels: []string{"ubuntu-latest"}}
	registered := post[struct{ Runner Runner }](r, runnerService+"Register", request).Runner
	r.UUID, r.Token = registered.UUID, registered.Token
	return r
}

const runnerService = "/api/actions/runner.v1.RunnerService/"

// Next waits for a job.
func (r *Runner) Next() *Job {
	r.project.tb.Helper()
	var job *Job
	Await(r.project.tb, "a job", func() bool {
		job = post[struct{ Task *Job }](r, runnerService+"FetchTask", struct{}{}).Task
		return job != nil
	})
	return job
}

// Finish reports how a job has ended.
func (r *Runner) Finish(job *Job, succeeded bool) {
	r.project.tb.Helper()
	state := map[string]string{"id": job.ID, "result": "RESULT_FAILURE"}
	if succeeded {
		state["result"] = "RESULT_SUCCESS"
	}
	post[struct{}](r, runnerService+"UpdateTask", map[string]map[string]string{"state": state})
}

// post calls the server as the runner or, until the runner is registered, as Owner. The runner protocol accepts JSON as
// well as protobuf.
func post[Answer, Body any](r *Runner, route string, body Body) (answer Answer) {
	tb := r.project.tb
	tb.Helper()
	data, err := json.Marshal(body)
	Check(tb, err)
	request, err := http.NewRequestWithContext(tb.Context(), http.MethodPost, r.project.URL+route, bytes.NewReader(data))
	Check(tb, err)
	request.Header.Set("Content-Type", "application/json")
	if r.UUID == "" {
		request.Header.Set("Authorization", "token "+r.project.Token(Owner))
	}
	request.Header.Set("X-Runner-Uuid", r.UUID)
	request.Header.Set("X-Runner-Token", r.Token)
	response, err := http.DefaultClient.Do(request)
	Check(tb, err)
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		tb.Fatalf("%s: status %d, %v: %s", route, response.StatusCode, err, data)
	}
	Check(tb, json.Unmarshal(data, &answer))
	return answer
}
