package golang

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/golang/diagnose"
	"github.com/orangu/orangu/review/check/analysers/internal/golang/load"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// kinds lists the codes that are reported. An analyzer that is not listed is not run: it is about style or speed, or it
// duplicates another.
var kinds = []tool.Kind{
	blocks("The file is not valid Go.", diagnose.SyntaxError),
	blocks("The code does not compile: a name is undefined, or types or arguments do not fit.", diagnose.TypeError),
	blocks("The code does not compile: a variable or an import is unused.", diagnose.Unused),
	blocks("The code does not compile: an import names no package, is private to another, or makes a cycle.", diagnose.BadImport),
	blocks("The code does not compile: a go:embed pattern matches no file.", diagnose.BadEmbed),

	blocks("A format and its arguments do not fit each other.", "vet/printf", "vet/slog", "vet/timeformat"),
	blocks("A standard function gets an argument with which it fails or does nothing.",
		"vet/errorsas", "vet/unmarshal", "vet/sigchanyzer", "staticcheck/SA1003", "staticcheck/SA1010", "staticcheck/SA1018",
		"staticcheck/SA1020", "staticcheck/SA1028", "staticcheck/SA1030", "staticcheck/SA1031", "staticcheck/SA1013"),
	blocks("A constant pattern, layout or address cannot be parsed.", "staticcheck/SA1000", "staticcheck/SA1002", "staticcheck/SA1007"),
	blocks("The code has no effect, so what it was meant to do is not done.",
		"vet/appends", "vet/unusedresult", "staticcheck/SA4017", "staticcheck/SA4027", "staticcheck/SA4029"),
	blocks("A condition or a case has the same result for every value.",
		"vet/nilfunc", "vet/ifaceassert", "staticcheck/SA4012", "staticcheck/SA4014", "staticcheck/SA4020", "staticcheck/SA4024"),
	blocks("Goroutines race or deadlock.", "vet/atomic", "vet/waitgroup", "staticcheck/SA2003"),
	blocks("The code panics, or never ends.", "vet/httpresponse", "staticcheck/SA5000", "staticcheck/SA5007"),
	blocks("A deferred call works out its argument at once, and not when the function ends.", "vet/defers"),

	advises("A value or a branch is never used, which often means that something else was meant.",
		"vet/assign", "staticcheck/SA4004", "staticcheck/SA4005", "staticcheck/SA4006", "staticcheck/SA4008",
		"staticcheck/SA4009", "staticcheck/SA4010", "staticcheck/SA4011"),
	advises("An expression has a fixed result, which is probably not what was meant.",
		"vet/bools", "vet/shift", "staticcheck/SA4000", "staticcheck/SA4003", "staticcheck/SA4015", "staticcheck/SA4022",
		"staticcheck/SA4025", "staticcheck/SA4028", "staticcheck/SA4030", "staticcheck/SA4031", "staticcheck/SA4032"),
	advises("A lock or a variable is shared in a way that is probably unsafe.",
		"vet/copylocks", "vet/loopclosure", "vet/testinggoroutine", "staticcheck/SA2001", "staticcheck/SA1023", "staticcheck/SA1025"),
	advises("A resource or an error is not dealt with on every path.",
		"vet/lostcancel", "vet/scannererr", "vet/sqlrowserr", "staticcheck/SA5001", "staticcheck/SA5003", "staticcheck/SA9010"),
	advises("A standard function is probably not used as was meant.",
		"vet/hostport", "vet/stringintconv", "staticcheck/SA1001", "staticcheck/SA1004", "staticcheck/SA1005", "staticcheck/SA1008",
		"staticcheck/SA1016", "staticcheck/SA1021", "staticcheck/SA1024", "staticcheck/SA1026", "staticcheck/SA1032",
		"staticcheck/SA9002", "staticcheck/SA9005", "staticcheck/SA9007", "staticcheck/SA9008"),
	advises("A loop spins, and keeps a core busy.", "staticcheck/SA5002", "staticcheck/SA5004"),
	advises("A tag, a directive or a test's name is malformed, so it has no effect.", "vet/structtag", "vet/tests", "staticcheck/SA9009"),
	advises("The code uses a part of the standard library that is newer than the go line of its go.mod.", "vet/stdversion"),
}

func blocks(about string, codes ...string) tool.Kind {
	return tool.Kind{Effect: tool.Blocks, About: about, Codes: codes}
}

func advises(about string, codes ...string) tool.Kind {
	return tool.Kind{Effect: tool.Advises, About: about, Codes: codes}
}

func isAnalyzers(code string) bool {
	return strings.HasPrefix(code, diagnose.Vet) || strings.HasPrefix(code, diagnose.Staticcheck)
}

func analyzerCodes() (codes []string) {
	for _, kind := range kinds {
		codes = append(codes, kind.Codes...)
	}
	return slices.DeleteFunc(codes, func(code string) bool { return !isAnalyzers(code) })
}

// isStyle reports whether a diagnostic is a remark on style from an analyzer that otherwise finds faults.
func isStyle(diagnostic tool.Diagnostic) bool {
	return diagnostic.Code == "vet/printf" && strings.Contains(diagnostic.Message, "redundant newline")
}

// isOftenIntended reports whether a diagnostic from a blocking analyzer is of a kind that correct code often triggers.
func isOftenIntended(diagnostic tool.Diagnostic) bool {
	switch diagnostic.Code {
	case "vet/printf":
		return strings.Contains(diagnostic.Message, "non-constant format") || strings.Contains(diagnostic.Message, "possible Printf")
	case "vet/unusedresult", "staticcheck/SA4017":
		// A benchmark calls a function only to time it.
		return load.IsTest(diagnostic.Path)
	}
	// A test may pass an invalid argument on purpose.
	return strings.HasPrefix(diagnostic.Code, diagnose.Staticcheck) && load.IsTest(diagnostic.Path)
}
