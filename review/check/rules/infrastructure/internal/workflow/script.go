package workflow

import (
	"path"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// pipe is a command whose output goes to tee. Its line counts from 1 within the script.
type pipe struct {
	program string
	line    int
}

// longestScript is GitHub's own limit. It also bounds how deep the shell's parser recurses.
const longestScript = 21_000

// checkingCommand matches test and build commands, whose exit status should decide whether the step passes.
var checkingCommand = regexp.MustCompile(`^(?:(?:uv|poetry|pipenv|pdm) run |bundle exec |npx |python3? -m |php )?(?:\S*/)?(?:` +
	`pytest|unittest|tox|nox|mypy|jest|vitest|mocha|tsc|rspec|phpunit|pest|ctest|` +
	`(?:go|cargo|dotnet|swift|docker|playwright|rails|rake|artisan|make|gradlew?|mvnw?)(?: -\S+| clean)* (?:test|build|vet|check|verify|package)|` +
	`(?:npm|pnpm|yarn|bun)(?: run)? (?:test|build)\S*|python3? manage\.py test)(?: |$)`)

// pipesIntoTee lists the test and build commands whose exit status is lost in a pipe to tee. It looks only at top-level
// commands, since an if or a "||" shows that the author has thought about the status.
func pipesIntoTee(script string) []pipe {
	keepsStatus := strings.Contains(script, "pipefail") || strings.Contains(script, "PIPESTATUS") || strings.Contains(script, "set +e")
	if keepsStatus || !strings.Contains(script, "tee") || len(script) > longestScript {
		return nil
	}
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil // it is for another shell, or actionlint reports it
	}
	var pipes []pipe
	for _, statement := range parsed.Stmts {
		pipes = appendPipes(pipes, statement)
	}
	return pipes
}

func appendPipes(pipes []pipe, statement *syntax.Stmt) []pipe {
	joined, isJoined := statement.Cmd.(*syntax.BinaryCmd)
	if !isJoined || statement.Negated || statement.Background {
		return pipes
	}
	if joined.Op == syntax.AndStmt {
		return appendPipes(appendPipes(pipes, joined.X), joined.Y)
	}
	source, sink := wordsOf(joined.X), wordsOf(joined.Y)
	if !isPipe(joined) || len(sink) == 0 || sink[0] != "tee" || !checkingCommand.MatchString(strings.Join(source, " ")) {
		return pipes
	}
	return append(pipes, pipe{program: path.Base(source[0]), line: int(statement.Pos().Line())}) //nolint:gosec // the script is short
}

func isPipe(joined *syntax.BinaryCmd) bool {
	return joined.Op == syntax.Pipe || joined.Op == syntax.PipeAll
}

// wordsOf returns the words of a simple command, with "" for each word that is not a literal.
func wordsOf(statement *syntax.Stmt) []string {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall {
		return nil
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = word.Lit()
	}
	return words
}
