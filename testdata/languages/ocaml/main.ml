let limit = 3
let twice n = n * 2
let run n = Util.helper (twice n)
