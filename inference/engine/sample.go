package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/orangu/orangu/inference/llama"
)

const (
	// maxCandidates is the upper limit of TopK, and its value when TopK is off.
	maxCandidates = 1000
	// maskedCandidates limits the candidates when sampling under a grammar. Each costs a walk of the grammar, during
	// which all other requests wait.
	maskedCandidates = 5
)

// Sampling says how a token is chosen. The zero value takes the likeliest.
type Sampling struct {
	Temperature float64
	TopK        int
	// TopP and MinP are off at 0.
	TopP, MinP                        float64
	PresencePenalty, FrequencyPenalty float64
	Seed                              uint64
}

type candidate struct {
	token llama.Token
	logit float32
}

type sampler struct {
	Sampling
	random *rand.Rand
	counts map[llama.Token]int
}

func newSampler(settings Sampling) *sampler {
	if settings.TopK <= 0 || settings.TopK > maxCandidates {
		settings.TopK = maxCandidates
	}
	if settings.Temperature <= 0 {
		settings.TopK = 1
	}
	return &sampler{Sampling: settings, random: rand.New(rand.NewPCG(settings.Seed, 0)), counts: map[llama.Token]int{}}
}

func (s *sampler) saw(token llama.Token) { s.counts[token]++ }

// pick first samples without the grammar, which nearly always admits the result. Only if it does not are the other
// tokens tested against the grammar.
func (s *sampler) pick(logits []float32, admits func(llama.Token) bool, prefilter func() func(llama.Token) bool) (llama.Token, bool) {
	if s.PresencePenalty != 0 || s.FrequencyPenalty != 0 {
		logits = slices.Clone(logits)
		for token, count := range s.counts {
			logits[token] -= float32(s.PresencePenalty + s.FrequencyPenalty*float64(count))
		}
	}
	if token, ok := s.draw(likeliest(logits, s.TopK, nil)); !ok || admits(token) {
		return token, ok
	}
	could := prefilter()
	return s.draw(likeliest(logits, min(s.TopK, maskedCandidates), func(token llama.Token) bool { return could(token) && admits(token) }))
}

// likeliest returns the best count tokens in order. It asks admits only about a token that would be among them.
func likeliest(logits []float32, count int, admits func(llama.Token) bool) []candidate {
	best, floor := make([]candidate, 0, count+1), float32(math.Inf(-1))
	for i, logit := range logits {
		// Written so that NaN fails the test.
		if !(logit > floor) || admits != nil && !admits(llama.Token(i)) {
			continue
		}
		at := len(best)
		for at > 0 && best[at-1].logit < logit {
			at--
		}
		if best = slices.Insert(best, at, candidate{llama.Token(i), logit}); len(best) >= count {
			best = best[:count]
			floor = best[count-1].logit
		}
	}
	return best
}

func (s *sampler) draw(candidates []candidate) (llama.Token, bool) {
	if len(candidates) <= 1 {
		return append(candidates, candidate{})[0].token, len(candidates) == 1
	}
	relative := func(c candidate, temperature float64) float64 {
		return math.Exp(float64(c.logit-candidates[0].logit) / temperature)
	}
	var mass, kept, total float64
	for _, c := range candidates {
		mass += relative(c, 1)
	}
	var weights []float64
	for i, c := range candidates {
		if i > 0 && (relative(c, 1) < s.MinP || s.TopP > 0 && kept >= s.TopP*mass) {
			break
		}
		kept, weights = kept+relative(c, 1), append(weights, relative(c, s.Temperature))
		total += weights[i]
	}
	left := s.random.Float64() * total
	for i, weight := range weights {
		left -= weight
		if left < 0 {
			return candidates[i].token, true
		}
	}
	return candidates[0].token, true
}

func oddsOf(logits []float32, token llama.Token, top int, pieces []string) Odds {
	logProb, _ := logSoftmax(logits) // usable, since a token was picked from these logits
	odds := Odds{LogProb: logProb(logits[token])}
	best := likeliest(logits, max(top, 1), nil)
	for _, c := range best[:min(top, len(best))] {
		odds.Top = append(odds.Top, Odds{Piece: pieces[c.token], LogProb: logProb(c.logit)})
	}
	return odds
}

// logSoftmax returns a function that converts one of these logits to its log-probability. usable is false if the logits
// have no finite maximum, as can happen with damaged weights.
func logSoftmax(logits []float32) (logProb func(logit float32) float64, usable bool) {
	const (
		// A token this far below the best adds nothing to the sum.
		negligible = 20
		// impossible stands for minus infinity, which JSON lacks.
		impossible = -1e4
	)
	best := likeliest(logits, 1, nil)
	if len(best) == 0 || math.IsInf(float64(best[0].logit), 1) {
		return func(float32) float64 { return impossible }, false
	}
	highest := best[0].logit
	var mass float64
	for _, logit := range logits {
		if logit >= highest-negligible {
			mass += math.Exp(float64(logit - highest))
		}
	}
	logMass := math.Log(mass)
	return func(logit float32) float64 { return max(float64(logit-highest)-logMass, impossible) }, true
}
