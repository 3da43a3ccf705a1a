from fitproof.solvers import line

fit_line = line.fit
