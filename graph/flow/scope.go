package flow

// scope holds the variables of a function, a lambda, a class or the file.
type scope struct {
	parent *scope
	// function is the function being run. A lambda's scope shares the function of the code around it.
	function  *function
	class     *class
	variables map[string]value
	// checked holds, by key, the data that conditions have checked on the way here.
	checked map[string]weaknessSet
	// While any branch is open, log lists what was overwritten, so that each arm can start from the same state.
	openBranches int
	log          []overwritten
	// checkLog does the same for checked.
	checkLog []check

	// isBehindValidator is set if a validator that the analysis cannot follow, such as middleware, has seen the request.
	isBehindValidator bool
	// sendsPlainText is set once the response has a content type that browsers do not execute.
	sendsPlainText bool
	// hasEnded is set once the path has left by a return, a throw or the like.
	hasEnded bool
	// returned merges all the values returned so far.
	returned value
}

type overwritten struct {
	name    string
	old     value
	existed bool
	// isDeclaration is set if the name was declared anew, so that the variable ends with the arm.
	isDeclaration bool
}

func newScope(parent *scope, owner *function) *scope {
	s := &scope{parent: parent, function: owner, variables: map[string]value{}, checked: map[string]weaknessSet{}}
	if parent != nil {
		s.class, s.isBehindValidator = parent.class, parent.isBehindValidator
	}
	return s
}

func (s *scope) set(name string, v value, isDeclaration bool) {
	if s.openBranches > 0 {
		old, existed := s.variables[name]
		s.log = append(s.log, overwritten{name: name, old: old, existed: existed, isDeclaration: isDeclaration})
	}
	s.variables[name] = v
}

// undo reverts the assignments made since the log had the given length. It returns the last value of each variable that
// outlives the arm, and their names in a deterministic order.
func (s *scope) undo(length int) (names []string, values map[string]value) {
	values = map[string]value{}
	for i := len(s.log) - 1; i >= length; i-- {
		change := s.log[i]
		if _, isKept := values[change.name]; change.isDeclaration {
			delete(values, change.name)
		} else if !isKept {
			names = append(names, change.name)
			values[change.name] = s.variables[change.name]
		}
		if change.existed {
			s.variables[change.name] = change.old
		} else {
			delete(s.variables, change.name)
		}
	}
	s.log = s.log[:length]
	return names, values
}

// find returns the nearest scope that has a variable, or nil.
func (a *analysis) find(name string) *scope {
	for s := a.scope; s != nil && a.spend(1); s = s.parent {
		if _, has := s.variables[name]; has {
			return s
		}
	}
	return nil
}

// store assigns to a variable.
func (a *analysis) store(name string, v value, isDeclaration bool) {
	holder := a.find(name)
	if isDeclaration || holder == nil || holder == a.scope || holder.function != a.scope.function {
		a.scope.set(name, v, isDeclaration)
		return
	}
	// A lambda sets a variable of the code around it, but may never be called.
	holder.set(name, either(holder.variables[name], v), false)
}
