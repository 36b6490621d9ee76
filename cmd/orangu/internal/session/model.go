package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/project"
)

const bundledName = "bundled"

// Connected returns an error after /disconnect.
func (s *Session) Connected() error {
	if s.disconnected {
		return errors.New("there is no server; /server NAME or /reload connects again")
	}
	return nil
}

func (s *Session) closeModel() {
	if s.model != nil {
		_ = s.model.Close() // Close fails only when saving prompts, which is off here
	}
	s.model = nil
	s.profile = inference.Profile{}
}

// openModel connects to the model if needed. After a failure, the next turn tries again.
func (s *Session) openModel(ctx context.Context) (err error) {
	if s.model != nil || s.disconnected {
		return s.Connected()
	}
	s.model, err = connect.ForRole(s.Project.Settings(), config.RoleAll)
	if err == nil {
		s.profile, err = s.model.Discover(ctx)
	}
	if err != nil {
		s.closeModel()
	}
	return err
}

// newAgent returns an agent that has no model yet.
func (s *Session) newAgent(ctx context.Context) *agent.Agent {
	return &agent.Agent{
		Conversation: s.conversation,
		Tree:         files.Of(ctx, s.Project),
		Files:        s.Project.Shareable,
		Skills:       s.skills,
		Tools:        s.tools(),
		Keys:         connect.Keys(s.Project.Settings()),
		Front:        &s.front,
		Approvals:    s.approvals,
		Save:         s.save,
	}
}

// withAgent connects on first use, and logs what the work cost however it ends.
func (s *Session) withAgent(ctx context.Context, work func(*agent.Agent) error) error {
	if err := s.openModel(ctx); err != nil {
		return err
	}
	worker := s.newAgent(ctx)
	worker.Model, worker.Window = s.model, s.profile.ContextSize
	worker.InputPrice, worker.OutputPrice = s.model.Server.InputPrice, s.model.Server.OutputPrice
	worker.Orientation = s.orientation(ctx)
	started, before := time.Now(), s.conversation.Usage
	err := work(worker)
	record := activity.Record{
		Time:        started.UTC(),
		Workspace:   s.Project.Root(),
		Command:     "prompt",
		Model:       s.profile.Model,
		Session:     s.conversation.ID,
		Seconds:     time.Since(started).Seconds(),
		ToolSeconds: worker.ToolTime.Seconds(),
		Usage:       usedBetween(before, s.conversation.Usage),
	}
	s.Project.WarnOn(activity.LogIn(s.Project.Settings().Home).Append(record), "the turn was not logged for statistics")
	return err
}

func usedBetween(before, after review.Usage) review.Usage {
	return review.Usage{
		Requests:         after.Requests - before.Requests,
		PromptTokens:     after.PromptTokens - before.PromptTokens,
		CachedTokens:     after.CachedTokens - before.CachedTokens,
		CompletionTokens: after.CompletionTokens - before.CompletionTokens,
		Seconds:          after.Seconds - before.Seconds,
	}
}

// Turn sends a prompt to the agent, and returns its answer.
func (s *Session) Turn(ctx context.Context, prompt string) (answer string, err error) {
	err = s.withAgent(ctx, func(worker *agent.Agent) (err error) {
		answer, err = worker.Turn(ctx, prompt)
		return err
	})
	return answer, err
}

func (s *Session) compact(ctx context.Context, _ string) error {
	return s.withAgent(ctx, func(worker *agent.Agent) error {
		err := worker.Compact(ctx)
		if err == nil {
			s.Say(worker.Messages[0].Content)
		}
		return err
	})
}

// server returns the server in use. A configuration error is ignored here, and reported when the model is first used.
func (s *Session) server() config.Server {
	server, _ := s.Project.Settings().ServerFor(config.RoleAll)
	return server
}

func serverName(server config.Server) string {
	if server.Endpoint == "" {
		return bundledName
	}
	client, err := inference.NewClient(inference.Options{Endpoint: server.Endpoint})
	if err != nil {
		return "an invalid endpoint"
	}
	return cmp.Or(server.Name, client.Endpoint())
}

func (s *Session) modelName() string {
	if s.disconnected {
		return "disconnected"
	}
	return cmp.Or(s.profile.Model, s.server().Model, serverName(s.server()))
}

func (s *Session) cost() string {
	switch server := s.server(); {
	case s.conversation.Dollars > 0 || server.InputPrice+server.OutputPrice > 0:
		return fmt.Sprintf("$%.4f", s.conversation.Dollars)
	case server.Endpoint == "":
		return "$0"
	}
	return "no price set"
}

func (s *Session) switchTo(ctx context.Context, server config.Server) error {
	// Clear --endpoint and --model, which would override the chosen server.
	s.Settings.Endpoint, s.Settings.Model = nil, nil
	s.Settings.Server = &server
	if err := s.load(ctx, s.Project.Settings().Dir); err != nil {
		return err
	}
	s.sayf("Using %s on %s.", cmp.Or(s.server().Model, "the model"), serverName(server))
	return nil
}

func offered(ctx context.Context, p *project.Project) ([]string, error) {
	model, err := connect.ForRole(p.Settings(), config.RoleAll)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	return model.Offered(ctx)
}

func (s *Session) switchModel(ctx context.Context, name string) error {
	if err := s.Connected(); err != nil {
		return err
	}
	server, err := s.Project.Settings().ServerFor(config.RoleAll)
	if err != nil {
		return err
	}
	if name != "" {
		server.Model = name
		return s.switchTo(ctx, server)
	}
	names, err := offered(ctx, s.Project)
	active := cmp.Or(s.profile.Model, server.Model)
	if active == "" && len(names) == 1 {
		active = names[0]
	} else if active != "" && !slices.Contains(names, active) {
		names = append(names, active)
	}
	s.choices(names, active)
	return err
}

// servers lists the servers that can chat: the user's, and then the bundled engine.
func servers(p *project.Project) (all []config.Server, names []string) {
	for _, server := range p.Settings().File.Servers {
		if server.Role != config.RoleEmbeddings {
			all = append(all, server)
			names = append(names, server.Name)
		}
	}
	bundled := config.Server{Name: bundledName, Model: models.DefaultChat}
	return append(all, bundled), append(names, bundled.Name)
}

// switchServer uses the server's section exactly as configured. ORANGU_API_KEY is not applied, since that key was meant
// for another address.
func (s *Session) switchServer(ctx context.Context, name string) error {
	all, names := servers(s.Project)
	current := serverName(s.server())
	at := indexFold(names, name)
	switch {
	case name == "" && !slices.Contains(names, current):
		s.choices(append(names, current), current)
	case name == "":
		s.choices(names, current)
	case strings.EqualFold(name, current):
		return s.switchTo(ctx, s.server())
	case at < 0:
		return fmt.Errorf("orangu.conf has no server %q; choose from %s", name, strings.Join(names, ", "))
	default:
		return s.switchTo(ctx, all[at])
	}
	return nil
}

func (s *Session) disconnect(context.Context, string) error {
	s.closeModel()
	s.disconnected = true
	s.Say("Disconnected. Commands that need no model still work.")
	return nil
}

func (s *Session) reload(ctx context.Context, _ string) error {
	s.Settings = s.began
	if err := s.load(ctx, s.Project.Settings().Dir); err != nil {
		return err
	}
	return s.startAnew(ctx, "")
}

func (s *Session) address() (string, error) {
	if s.server().Endpoint == "" {
		return "", errors.New("the bundled engine takes no key; choose a server with /server or --endpoint")
	}
	return inference.APIBase(s.server().Endpoint)
}

func (s *Session) login(ctx context.Context, args string) error {
	address, err := s.address()
	if err != nil {
		return err
	}
	if args != "" {
		return errors.New("give /login by itself, and it asks for the key without showing it")
	}
	question := agent.Question{Text: "The API key for " + serverName(s.server()), Secret: true}
	key := strings.TrimSpace(s.front.Ask(ctx, question))
	if key == "" {
		return errors.New("no key was typed, so none was stored")
	}
	if err := s.home().StoreKey(address, key); err != nil {
		return err
	}
	s.closeModel()
	s.Say("The key is stored, and goes to this server only.")
	if s.server().APIKey != "" {
		s.Say("The one in ORANGU_API_KEY or orangu.conf comes first, for as long as it is set.")
	}
	return nil
}

func (s *Session) logout(context.Context, string) error {
	address, err := s.address()
	if err == nil {
		err = s.home().RemoveKey(address)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("no key is stored for this server")
	}
	s.closeModel()
	if err == nil {
		s.Say("The key is removed.")
	}
	return err
}

func (s *Session) showStatus(context.Context, string) error {
	used := withCommas(s.conversation.ContextUsed)
	if s.profile.ContextSize > 0 {
		used += " of " + withCommas(s.profile.ContextSize)
	}
	s.table([][]string{
		{"Version", s.Settings.Version},
		{"Workspace", s.Project.Root()},
		{"Conversation", s.conversation.ID},
		{"Server", serverName(s.server())},
		{"Model", s.modelName()},
		{"Context", used + " tokens"},
		{"Cost", s.cost()},
		{"Approvals", s.approvals.Mode().String()},
	})
	return nil
}

func (s *Session) showUsage(context.Context, string) error {
	usage := s.conversation.Usage
	s.table([][]string{
		{"Requests", strconv.Itoa(usage.Requests)},
		{"Tokens in", fmt.Sprintf("%s (%s cached)", withCommas(usage.PromptTokens), withCommas(usage.CachedTokens))},
		{"Tokens out", withCommas(usage.CompletionTokens)},
		{"Model time", export.Duration(time.Duration(usage.Seconds * float64(time.Second)))},
		{"Cost", s.cost()},
	})
	return nil
}

func withCommas(count int) string { return humanize.Comma(int64(count)) }
