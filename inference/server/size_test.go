package server

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/inference/llama"
)

func TestWhereAModelRuns(t *testing.T) {
	const gigabyte = 1 << 30
	// With its cache it takes 5, 6 and 8 gigabytes at the three contexts.
	model := llama.Description{FileBytes: 4 * gigabyte, CacheBytes: gigabyte / DefaultContext, TrainedContext: 1 << 17}
	cards := func(free ...int64) (hardware Hardware) {
		for _, gigabytes := range free {
			hardware.GPUs = append(hardware.GPUs, llama.GPU{ID: "CUDA0", Name: "A card", FreeBytes: gigabytes * gigabyte})
		}
		return hardware
	}
	integrated := cards(24)
	integrated.GPUs[0].Integrated = true
	noDriver := Hardware{Problem: "install the driver"}

	for name, test := range map[string]struct {
		settings      Settings
		gpus, context int
		// says is a part of the device's description or, with no context, of the error.
		says string
	}{
		"no back end":            {Settings{}, 0, DefaultContext, "CPU"},
		"a large card":           {Settings{Hardware: cards(24)}, 1, gpuContext, "A card (CUDA0)"},
		"a smaller card":         {Settings{Hardware: cards(7)}, 1, gpuContext / 2, "A card"},
		"two small cards":        {Settings{Hardware: cards(4, 3)}, 2, DefaultContext, "A card"},
		"the user's context":     {Settings{Hardware: cards(24), Context: 4096}, 1, 4096, "A card"},
		"the CPU is asked for":   {Settings{Hardware: cards(24), Device: CPU}, 0, DefaultContext, "CPU"},
		"too little memory":      {Settings{Hardware: cards(4)}, 0, DefaultContext, "has room for"},
		"no driver":              {Settings{Hardware: noDriver}, 0, DefaultContext, "as install the driver"},
		"an integrated one":      {Settings{Hardware: integrated}, 0, DefaultContext, "--device gpu takes it"},
		"gpu, an integrated one": {Settings{Hardware: integrated, Device: GPU}, 1, gpuContext, "A card"},
		"gpu, no back end":       {Settings{Device: GPU}, 0, 0, "make install GPU=cuda"},
		"gpu, no driver":         {Settings{Hardware: noDriver, Device: GPU}, 0, 0, "install the driver"},
		"gpu, too little memory": {Settings{Hardware: cards(4), Device: GPU}, 0, 0, "choose a smaller model"},
	} {
		got, err := test.settings.place(model)
		said := got.Device
		if err != nil {
			said = err.Error()
		}
		if len(got.GPUs) != test.gpus || got.Context != test.context || !strings.Contains(said, test.says) || (err != nil) != (test.context == 0) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}
