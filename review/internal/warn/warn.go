// Package warn tells the user of trouble that stops nothing.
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

// On reports an error, if there is one, with what follows from it.
func (f Func) On(err error, consequence string) {
	if err != nil {
		f.Say(fmt.Sprintf("%s: %v", consequence, err))
	}
}
