// This is sound, so a test of a broken version fails only if the copy's code runs.
exports.net = (gross) => gross - 1
