package repair

import "math"

// An example is the features of a suspect, and whether it was a real defect.
type example struct {
	values []float64
	real   bool
}

func logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

// regress fits a logistic model by gradient descent. The problem is small and
// convex, so a fixed number of steps is enough, and gives the same weights each time.
func regress(examples []example) (bias float64, weights []float64) {
	const (
		steps    = 3000
		stepSize = 0.5
		// penalty keeps a few examples from producing a large weight. It is the precision of a normal prior on the
		// weight of each standardised feature.
		penalty = 1.0
	)
	count := float64(len(examples))
	means, spreads := moments(examples)
	standard := make([][]float64, len(examples))
	for i, e := range examples {
		for f, value := range e.values {
			standard[i] = append(standard[i], (value-means[f])/spreads[f])
		}
	}
	weights = make([]float64, len(means))
	slopes := make([]float64, len(means))
	for range steps {
		biasSlope := 0.0
		for f, weight := range weights {
			slopes[f] = penalty * weight
		}
		for i, e := range examples {
			logOdds := bias
			for f, value := range standard[i] {
				logOdds += weights[f] * value
			}
			miss := logistic(logOdds)
			if e.real {
				miss--
			}
			biasSlope += miss
			for f, value := range standard[i] {
				slopes[f] += miss * value
			}
		}
		bias -= stepSize * biasSlope / count
		for f := range weights {
			weights[f] -= stepSize * slopes[f] / count
		}
	}
	// Convert the weights from standardised features back to raw ones.
	for f := range weights {
		weights[f] /= spreads[f]
		bias -= weights[f] * means[f]
	}
	return bias, weights
}

// moments returns each feature's mean and standard deviation, which is taken as 1 for one that never varies.
func moments(examples []example) (means, spreads []float64) {
	count := float64(len(examples))
	for f := range examples[0].values {
		var mean, variance float64
		for _, e := range examples {
			mean += e.values[f] / count
		}
		for _, e := range examples {
			variance += (e.values[f] - mean) * (e.values[f] - mean) / count
		}
		if variance < 1e-12 {
			variance = 1
		}
		means, spreads = append(means, mean), append(spreads, math.Sqrt(variance))
	}
	return means, spreads
}
