let helper n = n + 1
