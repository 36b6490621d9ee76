package fix

// EditAll lets a test apply a tested fix, for which Run would need the sandbox.
var EditAll = editAll
