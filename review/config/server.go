package config

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/inference"
)

// DefaultTimeout allows for a long prompt on a small processor.
const DefaultTimeout = 10 * time.Minute

// Role is the work that a server is for.
type Role string

// The roles of a server.
const (
	RoleAll        Role = "all"
	RoleReview     Role = "review"
	RoleEmbeddings Role = "embeddings"
)

// Server is where a model runs. With no Endpoint, that is the bundled engine.
type Server struct {
	Name, Endpoint, Model, APIKey string
	Role                          Role
	ContextSize, Slots            int
	// Headers go with each request, as a gateway may need. Their values are secrets.
	Headers http.Header
	// Effort is how hard a reasoning model thinks.
	Effort inference.Effort
	// InputPrice and OutputPrice are dollars for a million tokens.
	InputPrice, OutputPrice float64
}

func (f *File) serverSetters(name string) setters {
	index := slices.IndexFunc(f.Servers, func(server Server) bool { return strings.EqualFold(server.Name, name) })
	if index < 0 {
		index = len(f.Servers)
		f.Servers = append(f.Servers, Server{Name: name, Role: RoleAll})
	}
	server := &f.Servers[index]
	return setters{
		"model":            text(&server.Model),
		"role":             oneOf(&server.Role, RoleAll, RoleReview, RoleEmbeddings),
		"context_size":     required(&server.ContextSize, between(512, 1<<24)),
		"slots":            required(&server.Slots, between(1, 64)),
		"input_price":      required(&server.InputPrice, price),
		"output_price":     required(&server.OutputPrice, price),
		"reasoning_effort": oneOf(&server.Effort, inference.Efforts()...),
		"api_key":          func(value string) error { server.APIKey = value; return nil },
		"header":           server.addHeaders,
		"endpoint": func(value string) error {
			if err := text(&server.Endpoint)(value); err != nil {
				return err
			}
			_, err := inference.APIBase(value)
			return err
		},
	}
}

// checkServers drops sections that set no server keys. It then checks that each server has an endpoint, and that the
// server named in [orangu] exists.
func (f *File) checkServers() error {
	isBlank := func(server Server) bool { return reflect.DeepEqual(server, Server{Name: server.Name, Role: RoleAll}) }
	f.Servers = slices.DeleteFunc(f.Servers, isBlank)
	for _, server := range f.Servers {
		if server.Endpoint == "" {
			return fmt.Errorf("[%s] has no endpoint; add one, such as endpoint = http://127.0.0.1:8080", server.Name)
		}
	}
	if f.Server != "" && !slices.ContainsFunc(f.Servers, f.isNamed) {
		return fmt.Errorf("[orangu] names the server %q, but there is no [%[1]s] section with an endpoint", f.Server)
	}
	return nil
}

func (f *File) find(matches func(Server) bool) (Server, bool) {
	if i := slices.IndexFunc(f.Servers, matches); i >= 0 {
		return f.Servers[i], true
	}
	return Server{}, false
}

// configured picks the file's server for a role. It prefers roles in the order of rolesFor. Among servers with the same
// role, it prefers the one that [orangu] names, and otherwise takes the first.
func (f *File) configured(role Role) Server {
	for _, suitable := range rolesFor(role) {
		hasRole := func(server Server) bool { return server.Role == suitable }
		if named, ok := f.find(f.isNamed); ok && hasRole(named) {
			return named
		}
		if first, ok := f.find(hasRole); ok {
			return first
		}
	}
	return Server{}
}

func (f *File) isNamed(server Server) bool { return strings.EqualFold(server.Name, f.Server) }

// rolesFor lists the server roles that can do a kind of work, in order of preference.
func rolesFor(work Role) []Role {
	switch work {
	case RoleEmbeddings:
		return []Role{RoleEmbeddings} // a chat server seldom embeds
	case RoleReview:
		return []Role{RoleReview, RoleAll}
	default:
		return []Role{RoleAll, RoleReview}
	}
}

// Overrides are the flags. A nil field was not given.
type Overrides struct {
	Endpoint, Model *string
	Timeout         *time.Duration
	// Server is a complete choice, such as /server makes at the prompt. It overrides the environment and the file.
	Server *Server
}

// ServerFor resolves the server for a role from the flags, the environment and the file.
func (f *File) ServerFor(role Role, flags Overrides) (Server, error) {
	if flags.Server != nil && flags.Endpoint == nil && role != RoleEmbeddings {
		chosen := *flags.Server
		if flags.Model != nil {
			chosen.Model = *flags.Model
		}
		return chosen, nil
	}
	endpoint, err := override("--endpoint", flags.Endpoint, "ORANGU_ENDPOINT")
	if err != nil {
		return Server{}, err
	}
	model, err := override("--model", flags.Model, "ORANGU_MODEL")
	if err != nil {
		return Server{}, err
	}
	server := f.configured(role)
	if endpoint != "" {
		if server, err = f.at(endpoint, server); err != nil {
			return Server{}, err
		}
	}
	server.Model = cmp.Or(model, server.Model, f.Model)
	server.Effort = cmp.Or(server.Effort, f.Effort)
	server.APIKey = cmp.Or(strings.TrimSpace(os.Getenv("ORANGU_API_KEY")), server.APIKey)
	if err := server.addHeadersOfEnvironment(); err != nil {
		return Server{}, err
	}
	return server, nil
}

// at returns the server for an endpoint. It uses a section's settings only if that section has the same address, so a
// section's key and headers are never sent elsewhere. If several sections match, preferred wins.
func (f *File) at(endpoint string, preferred Server) (Server, error) {
	address, err := inference.APIBase(endpoint)
	if err != nil {
		return Server{}, err
	}
	hasAddress := func(server Server) bool {
		own, _ := inference.APIBase(server.Endpoint) // the bundled engine has none
		return own == address
	}
	server := preferred
	if !hasAddress(server) {
		server, _ = f.find(hasAddress)
	}
	server.Endpoint = endpoint
	return server, nil
}

// override returns the flag's value, or else the environment variable's. A value that is set but empty, such as a
// secret that a fork lacks, is an error, since falling back would let a different model review the change.
func override(flagName string, flag *string, variable string) (string, error) {
	source := flagName
	if flag == nil {
		value, set := os.LookupEnv(variable)
		if !set {
			return "", nil
		}
		source, flag = variable, &value
	}
	if strings.TrimSpace(*flag) == "" {
		return "", fmt.Errorf("%s is set but empty; give it a value or leave it out", source)
	}
	return strings.TrimSpace(*flag), nil
}
