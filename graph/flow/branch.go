package flow

import "github.com/orangu/orangu/graph/flow/ir"

// arm is one path through a branch, with the checks that are known to have passed on entering it.
type arm struct {
	given []check
	body  []*ir.Node
	// hasNoData marks the path that skips a loop over an empty collection. There is no data to check on that path, so it
	// inherits the checks made by the loop's body.
	hasNoData bool
}

// outcome is the state at the end of an arm.
type outcome struct {
	values  map[string]value
	checked map[string]weaknessSet
}

func (a *analysis) evalIf(n *ir.Node) value {
	test := a.evalCondition(n.Of)
	return a.branch([]arm{{given: test.ifTrue, body: n.Items[:1]}, {given: test.ifFalse, body: n.Items[1:]}})
}

func (a *analysis) evalCondition(n *ir.Node) value {
	outer := a.inCondition
	a.inCondition = true
	test := a.eval(n)
	a.inCondition = outer
	return test
}

func (a *analysis) evalSwitch(n *ir.Node) value {
	var subject value
	if n.Of != nil {
		subject = a.eval(n.Of)
	}
	var arms []arm
	var failed []check
	hasDefault := false
	for _, each := range n.Items {
		next := arm{given: failed, body: each.Items}
		hasDefault = hasDefault || len(each.Of.Items) == 0
		for _, label := range each.Of.Items {
			test := a.evalCondition(label)
			if n.Of != nil {
				test = value{ifTrue: checksOf(subject, everyWeakness)}
			}
			next.given, failed = together(test.ifTrue, next.given), together(failed, test.ifFalse)
		}
		// A case with no statements falls through to the next.
		if len(each.Items) > 0 || len(each.Of.Items) > 0 {
			arms = append(arms, next)
		} else {
			hasDefault = false
		}
	}
	if !hasDefault {
		arms = append(arms, arm{given: failed})
	}
	return a.branch(arms)
}

// evalLogic evaluates "and" or "or". The second operand runs under the checks that the first has established.
func (a *analysis) evalLogic(n *ir.Node) value {
	first := a.eval(n.Items[0])
	toSecond, past := first.ifTrue, first.ifFalse
	if n.Op == ir.Or {
		toSecond, past = past, toSecond
	}
	result := a.branch([]arm{{given: toSecond, body: n.Items[1:]}, {given: past}})
	if n.Op == ir.Or {
		return either(first, result)
	}
	result.ifTrue, result.ifFalse = together(first.ifTrue, result.ifTrue), together(first.ifFalse, result.ifFalse)
	return result
}

// branch runs each arm from the same state, and then merges the states of the arms that did not return or throw.
func (a *analysis) branch(arms []arm) value {
	s := a.scope
	hadEnded := s.hasEnded
	var result value
	var names []string
	var outcomes []outcome
	var tested []check
	s.openBranches++
	for _, each := range arms {
		variables, checks := len(s.log), len(s.checkLog)
		s.hasEnded = false
		s.assume(each.given)
		tested = together(tested, each.given)
		last := a.evalAll(each.body)
		a.spend(len(s.log) - variables + len(s.checkLog) - checks)
		changed, values := s.undo(variables)
		checked := s.forget(checks)
		if each.hasNoData && len(outcomes) > 0 {
			checked = outcomes[0].checked
		}
		if !s.hasEnded {
			result = either(result, last.vettedBy(checked))
			names = append(names, changed...)
			outcomes = append(outcomes, outcome{values, checked})
		}
	}
	s.openBranches--
	s.hasEnded = hadEnded || len(outcomes) == 0
	a.mergeVariables(names, outcomes, tested)
	if len(outcomes) == len(arms) && len(arms) > 0 {
		// If every arm continues past the branch, the condition rejected no data, so it does not count as a check.
		for _, given := range arms[0].given {
			delete(outcomes[0].checked, given.key)
		}
	}
	a.mergeChecks(outcomes)
	return result
}

// mergeVariables merges each variable that some arm has changed. A variable without outside data may be a flag or a
// list of errors, so testing it later counts as making this branch's checks.
func (a *analysis) mergeVariables(names []string, outcomes []outcome, tested []check) {
	merged := map[string]value{}
	for _, o := range outcomes {
		for name, v := range o.values {
			merged[name] = either(merged[name], v.vettedBy(o.checked))
		}
	}
	for _, name := range names {
		v, isWaiting := merged[name]
		if !isWaiting {
			continue
		}
		delete(merged, name)
		if holder := a.find(name); holder != nil {
			v = a.orUnchanged(v, name, holder.variables[name], outcomes)
		}
		if !v.has(Parameter) {
			v.ifTrue, v.ifFalse = together(v.ifTrue, tested), together(v.ifFalse, tested)
		}
		a.scope.set(name, v, false)
	}
}

// orUnchanged merges in a variable's old value for each arm that did not assign it, with that arm's checks applied.
func (a *analysis) orUnchanged(merged value, name string, old value, outcomes []outcome) value {
	for _, o := range outcomes {
		if _, isSet := o.values[name]; isSet || !a.spend(1) {
			continue
		}
		merged = either(merged, old.vettedBy(o.checked))
		if !isAnyChecked(old, o.checked) {
			break // the fully unchecked value is already merged in
		}
	}
	return merged
}

func isAnyChecked(v value, checked map[string]weaknessSet) bool {
	for _, t := range v.taints {
		if clearedBy(checked, t.key) != 0 {
			return true
		}
	}
	return false
}

// mergeChecks keeps what every arm has checked.
func (a *analysis) mergeChecks(outcomes []outcome) {
	if len(outcomes) == 0 {
		return
	}
	for key, safe := range outcomes[0].checked {
		for _, o := range outcomes[1:] {
			if safe &= clearedBy(o.checked, key); safe == 0 || !a.spend(1) {
				break
			}
		}
		if safe != 0 {
			a.scope.assume([]check{{key, safe}})
		}
	}
}
