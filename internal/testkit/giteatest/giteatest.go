// Package giteatest runs a real Gitea on loopback.
//
// [Start] returns a [Server] with a few accounts, and [Server.NewProject] creates a repository on it, with a clone to
// push from. Gitea's real runner cannot be installed for the tests, so a [Runner] fetches jobs through Gitea's runner
// protocol, and the test runs them.
package giteatest

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/internal/testkit/peertest"
)

// The accounts. Owner administers the server and owns each project, Writer may push to them, and Reader may only read.
// Bot is in no project until a test adds it.
const (
	Owner  = "owner"
	Writer = "writer"
	Reader = "reader"
	Bot    = "bot"
)

const password = "a-password-for-tests"

// settings keep the server off the network, and make it quick.
const settings = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

// Server is one Gitea, which ends with the test.
type Server struct {
	URL    string
	tokens map[string]string
}

// Start sets up and starts a server.
func Start(tb testing.TB) *Server {
	tb.Helper()
	port := freePort(tb)
	gitea := install(tb, port)
	s := &Server{URL: fmt.Sprint("http://127.0.0.1:", port), tokens: map[string]string{}}
	for _, args := range [][]string{
		{"migrate"},
		{"admin", "user", "create", "--admin", "--username", Owner, "--password", password, "--email", Owner + "@example.com"},
	} {
		if out, err := gitea(args...).CombinedOutput(); err != nil {
			tb.Fatalf("gitea %s: %v\n%s", args[0], err, out)
		}
	}
	var log bytes.Buffer
	web := gitea("web")
	web.Stdout, web.Stderr = &log, &log
	if err := web.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = web.Wait() // the end of the test's context has killed it
		if tb.Failed() {
			tb.Logf("Gitea's log:\n%s", &log)
		}
	})
	Await(tb, "Gitea to start", func() bool {
		_, _, err := s.client(tb).ServerVersion()
		return err == nil
	})
	for _, name := range []string{Owner, Writer, Reader, Bot} {
		s.addAccount(tb, name)
	}
	return s
}

func freePort(tb testing.TB) int {
	tb.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	Check(tb, err)
	defer listener.Close()
	address, _ := listener.Addr().(*net.TCPAddr) // it is a TCP listener
	return address.Port
}

// install makes the server's folder, and returns a function that prepares its commands. Gitea refuses to run as root,
// so under root it runs as the user "nobody", from a copy of the program that this user can read.
func install(tb testing.TB, port int) func(args ...string) *exec.Cmd {
	tb.Helper()
	program := peertest.Find(tb, "gitea")
	dir, err := os.MkdirTemp("/tmp", "gitea")
	Check(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) }) // a git that the server started may still be writing
	configuration := filepath.Join(dir, "app.ini")
	Check(tb, os.WriteFile(configuration, fmt.Appendf(nil, settings, dir, port), 0o600))
	attributes := &syscall.SysProcAttr{}
	if os.Getuid() == 0 {
		const nobody = 65534
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		Check(tb, exec.CommandContext(tb.Context(), "install", "-m", "0755", program, dir).Run())
		program = filepath.Join(dir, "gitea")
		Check(tb, os.Chown(dir, nobody, nobody))
		Check(tb, os.Chown(configuration, nobody, nobody))
	}
	return func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(tb.Context(), program, append([]string{"--config", configuration}, args...)...)
		cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = dir, attributes, time.Second
		cmd.Env = []string{"HOME=" + dir, "USER=git", "PATH=" + os.Getenv("PATH")}
		return cmd
	}
}

func (s *Server) addAccount(tb testing.TB, name string) {
	tb.Helper()
	if name != Owner {
		_, _, err := s.As(tb, Owner).AdminCreateUser(sdk.CreateUserOption{
			Username: name, Password: password, Email: name + "@example.com", MustChangePassword: new(false),
		})
		Check(tb, err)
	}
	option := sdk.CreateAccessTokenOption{Name: "tests", Scopes: []sdk.AccessTokenScope{sdk.AccessTokenScopeAll}}
	token, _, err := s.client(tb, sdk.SetBasicAuth(name, password)).CreateAccessToken(option)
	Check(tb, err)
	s.tokens[name] = token.Token
}

func (s *Server) client(tb testing.TB, options ...sdk.ClientOption) *sdk.Client {
	tb.Helper()
	options = append(options, sdk.SetGiteaVersion(""), sdk.SetContext(tb.Context()), sdk.SetHTTPClient(&http.Client{Timeout: time.Minute}))
	client, err := sdk.NewClient(s.URL, options...)
	Check(tb, err)
	return client
}

// Token returns an account's token, which has every scope.
func (s *Server) Token(account string) string { return s.tokens[account] }

// As returns a client that acts as an account.
func (s *Server) As(tb testing.TB, account string) *sdk.Client {
	tb.Helper()
	return s.client(tb, sdk.SetToken(s.Token(account)))
}

// remote is a repository's address, with an account's token in it.
func (s *Server) remote(account, repository string) string {
	return strings.Replace(s.URL, "://", "://"+account+":"+s.Token(account)+"@", 1) + "/" + repository + ".git"
}

// Check ends the test on an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Await waits for something that Gitea does in the background.
func Await(tb testing.TB, what string, isDone func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !isDone(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatal("gave up waiting for " + what)
		}
	}
}
