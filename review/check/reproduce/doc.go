// Package reproduce puts a model's findings to the test.
//
// The model writes one test and a fix, and may try three times (trial.go, prompts.go). It has no say in what has
// happened. The harness runs both in the sandbox (lab.go), and accepts them only if they get through its controls
// (controls.go):
//
//  1. The test fails on the head. An error in building or loading it shows nothing.
//  2. It passes with the fix, and the fix makes none of the nearby tests fail.
//  3. It fails again when the fix is there only as comments, and passes again when the faulty lines are.
//     So it does not read the source as text.
//
// No run can show that a test's input is reachable or its expectation right, so a fresh request judges that.
// A last run on the base tells whether the change has brought the fault.
package reproduce
