// Package warn reports non-fatal problems to the user.
package warn

import "fmt"

// Func receives warnings. A nil one drops them.
type Func func(message string)

// Say passes a message on.
func (f Func) Say(message string) {
	if f != nil {
		f(message)
	}
}

// On warns about a non-fatal error and its consequence. It does nothing if err is nil.
func (f Func) On(err error, consequence string) {
	if err != nil {
		f.Say(fmt.Sprintf("%s: %v", consequence, err))
	}
}
