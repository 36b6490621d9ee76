package shell

// This file uses a script's syntax tree to confirm some of shellcheck's guesses about variables, so that they can block.

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	sh "mvdan.cc/sh/v3/syntax"

	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

const (
	codeUnbound = "unbound-variable"
	codeLost    = "lost-in-pipeline"
)

var (
	// subject captures the variable's name in shellcheck's message.
	subject = regexp.MustCompile(`^(?:Possible misspelling: )?(\w+) `)
	// setsNounset matches only at the start of a line, since an indented command may never run.
	setsNounset   = regexp.MustCompile(`(?m)^(?:set|#!\S+)(?: +[-\w]+)*? +(?:-[a-zA-Z]*u|-[a-zA-Z]*o +nounset)`)
	clearsNounset = regexp.MustCompile(`\bset .*\+(?:[a-zA-Z]*u|o +nounset)`)
	// keepsLastCommand matches the signs that the last command of a pipeline runs in the shell itself.
	keepsLastCommand = regexp.MustCompile(`\blastpipe\b|^#!.*ksh|shell=ksh`)
	// startingValue matches how a counter, a flag or a list is set before a loop.
	startingValue = regexp.MustCompile(`^\w+(?:=["']?(?:-?\d*|true|false|yes|no|\(\))["']?)?$`)
)

// use is one place at which a variable is read or assigned.
type use struct {
	sh.Node
	// function is the innermost enclosing function. pipeline is the innermost pipeline that ends in an enclosing while loop.
	function, pipeline sh.Node
}

// variables lists the uses of each variable, in source order.
type variables struct {
	text          string
	reads, writes map[string][]use
}

// variables returns the script's variables, or none if it does not parse.
func (s script) variables() variables {
	v := variables{text: strings.ToValidUTF8(string(s.content), "_"), reads: map[string][]use{}, writes: map[string][]use{}}
	if file, err := sh.NewParser().Parse(strings.NewReader(v.text), ""); err == nil {
		v.collect(file, use{})
	}
	return v
}

func (v variables) collect(root sh.Node, within use) {
	sh.Walk(root, func(node sh.Node) bool {
		here := within
		here.Node = node
		switch node := node.(type) {
		case *sh.FuncDecl:
			v.collect(node.Body, use{function: node})
			return false
		case *sh.BinaryCmd:
			if _, isLoop := node.Y.Cmd.(*sh.WhileClause); isLoop && (node.Op == sh.Pipe || node.Op == sh.PipeAll) {
				v.collect(node.X, within)
				v.collect(node.Y, use{function: within.function, pipeline: node})
				return false
			}
		case *sh.ParamExp:
			if node.Param != nil {
				v.reads[node.Param.Value] = append(v.reads[node.Param.Value], here)
			}
		default:
			if name := assignedBy(node); name != "" {
				v.writes[name] = append(v.writes[name], here)
			}
		}
		return true
	})
}

// assignedBy returns the variable that a node assigns, or "".
func assignedBy(node sh.Node) string {
	var target sh.ArithmExpr
	switch node := node.(type) {
	case *sh.Assign:
		if node.Name != nil {
			return node.Name.Value
		}
	case *sh.WordIter:
		return node.Name.Value
	case *sh.UnaryArithm:
		if node.Op == sh.Inc || node.Op == sh.Dec {
			target = node.X
		}
	case *sh.BinaryArithm:
		if node.Op == sh.Assgn || node.Op == sh.AddAssgn || node.Op == sh.SubAssgn {
			target = node.X
		}
	}
	if word, isWord := target.(*sh.Word); isWord {
		return word.Lit()
	}
	return ""
}

func subjectOf(guess tool.Diagnostic) string {
	if match := subject.FindStringSubmatch(guess.Message); match != nil {
		return match[1]
	}
	return ""
}

// asUnbound upgrades a "never assigned" guess to codeUnbound if the name is a typo that stops the script under set -u.
func (v variables) asUnbound(guess tool.Diagnostic) tool.Diagnostic {
	name := subjectOf(guess)
	reads, meant := v.reads[name], spelling.Meant(name, slices.Collect(maps.Keys(v.writes)))
	nounset := setsNounset.FindStringIndex(v.text)
	if meant == "" || len(reads) == 0 || nounset == nil || clearsNounset.MatchString(v.text) {
		return guess
	}
	first := reads[0]
	// A name that the script gives a default, tests, or mentions in its help comes from the environment.
	mentions := regexp.MustCompile(`\b`+name+`\b`).FindAllStringIndex(v.text, -1)
	isExpected := len(mentions) > len(reads) || slices.ContainsFunc(reads, toleratesUnset)
	// So does a name that initialises the similar variable, as in TMP_DIR=$TMPDIR. And an upper-case name may be a
	// deliberate variant of another, such as its plural.
	isSource := first.function == nil && v.writes[meant][0].End().After(first.Pos()) ||
		slices.ContainsFunc(v.writes[meant], func(write use) bool { return encloses(write, first) })
	isSibling := guess.Code == codeMisspelt && spelling.AreForms(name, meant)
	if isExpected || isSource || isSibling || int(first.Pos().Offset()) < nounset[0] {
		return guess
	}
	guess.Code = codeUnbound
	guess.Message = fmt.Sprintf("%s is never assigned, so set -u stops the script here. Did you mean %s?", name, meant)
	return guess
}

func encloses(outer, inner sh.Node) bool {
	return !outer.Pos().After(inner.Pos()) && !inner.End().After(outer.End())
}

func toleratesUnset(read use) bool {
	expansion, isExpansion := read.Node.(*sh.ParamExp)
	if !isExpansion || expansion.Index != nil || expansion.Excl {
		return true
	}
	return expansion.Exp != nil && strings.ContainsAny(expansion.Exp.Op.String(), "-+=?")
}

// asLost upgrades a "modified in a subshell" guess to codeLost if the line can only ever read the variable's starting value.
func (v variables) asLost(guess tool.Diagnostic) tool.Diagnostic {
	name := subjectOf(guess)
	writes := v.writes[name]
	at := slices.IndexFunc(writes, func(write use) bool { return write.pipeline != nil })
	if at < 0 || keepsLastCommand.MatchString(v.text) {
		return guess
	}
	loop := writes[at]
	for _, write := range writes {
		isStart := loop.pipeline.Pos().After(write.Pos()) && startingValue.MatchString(v.text[write.Pos().Offset():write.End().Offset()])
		if write.pipeline != loop.pipeline && !isStart {
			return guess
		}
	}
	// A function that is defined after the loop may be called from inside it.
	isReadAfter := slices.ContainsFunc(v.reads[name], func(read use) bool {
		return int(read.Pos().Line()) == guess.Line && read.function == loop.function && read.Pos().After(loop.pipeline.End())
	})
	if isReadAfter {
		guess.Code = codeLost
		guess.Message = name + " is changed only in a loop that a pipe runs in a subshell, so the change is lost here. Feed the loop with a redirection."
	}
	return guess
}
