// Package reproduce checks a model's findings by having the model write a test that demonstrates each one.
//
// The model proposes one test and a fix, and may try three times (trial.go, prompts.go). The outcome comes from running
// them, never from what the model says. Both run in the sandbox (lab.go), and are accepted only if they pass these
// controls (controls.go):
//
//  1. The test fails on the head. An error in building or loading it does not count.
//  2. The test passes with the fix, and the fix makes none of the nearby tests fail.
//  3. The test still fails when the fix is added only as comments, and still passes when the fixed code keeps the
//     faulty lines as comments. This rules out a test that reads the source as text.
//
// No run can show that a test's input is reachable or that its expectation is right, so a separate request to the
// model, the second reading, judges that. A last run on the base tells whether the change introduced the fault.
package reproduce
