package forgetest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

// specification is GitHub's published description of its two APIs. A nil one checks nothing.
type specification struct {
	Paths map[string]map[string]struct {
		Parameters  json.RawMessage
		RequestBody struct {
			Content map[string]struct{ Schema json.RawMessage }
		}
	}
	graph *ast.Schema
}

var deprecation = regexp.MustCompile(`@deprecated\(\s*reason: "(\\.|[^"\\])*"\s*\)`)

var readSpecification = sync.OnceValues(func() (*specification, error) {
	dir, spec := os.Getenv("GITHUB_SPECIFICATIONS"), &specification{}
	rest, restErr := os.ReadFile(filepath.Join(dir, "generated", "api.github.com.json"))
	graph, graphErr := os.ReadFile(filepath.Join(dir, "schema.graphql"))
	err := errors.Join(restErr, graphErr)
	if err == nil {
		// The parser is stricter than GitHub about what may be deprecated.
		spec.graph, err = gqlparser.LoadSchema(&ast.Source{Input: deprecation.ReplaceAllString(string(graph), "")})
	}
	if err != nil {
		return nil, err
	}
	return spec, json.Unmarshal(rest, spec)
})

func loadSpecification(tb testing.TB) *specification {
	tb.Helper()
	spec, err := readSpecification()
	if err != nil && os.Getenv("CI") != "" {
		tb.Fatal(err)
	}
	if err != nil {
		tb.Logf("requests are not checked against GitHub's specification, which `make test` fetches with npm: %v", err)
	}
	return spec
}

func (s *specification) checkREST(method, path string, query url.Values, body []byte) error {
	if s == nil {
		return nil
	}
	operation, ok := s.Paths[path][strings.ToLower(method)]
	if !ok {
		return errors.New("GitHub has no such operation")
	}
	for name := range query {
		if !bytes.Contains(operation.Parameters, []byte(strings.ReplaceAll(name, "_", "-")+`"`)) {
			return fmt.Errorf("it has no parameter %s", name)
		}
	}
	text := operation.RequestBody.Content["application/json"].Schema
	if text == nil {
		return nil
	}
	// Reject unknown fields, which GitHub does not, so that a misspelt field fails the test.
	text = bytes.ReplaceAll(text, []byte(`"properties":`), []byte(`"additionalProperties":false,"properties":`))
	definition, definitionErr := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	value, valueErr := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	compiler := jsonschema.NewCompiler()
	if err := errors.Join(definitionErr, valueErr, compiler.AddResource("github:body", definition)); err != nil {
		return err
	}
	return compiler.MustCompile("github:body").Validate(value)
}

func (s *specification) checkGraphQL(request graphQLRequest) error {
	if s == nil {
		return nil
	}
	document, problems := gqlparser.LoadQueryWithRules(s.graph, request.Query, nil)
	if len(problems) > 0 {
		return problems
	}
	_, err := validator.VariableValues(s.graph, document.Operations[0], request.Variables)
	return err
}
