package server

// This file decides where a model runs, and the sizes of its context window and batch.

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"go.uber.org/automaxprocs/maxprocs"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/llama/kernels"
	"github.com/orangu/orangu/inference/models"
)

// The defaults of a chat model on a CPU.
const (
	DefaultContext = 8192
	// DefaultSlots is enough for the six checks of one file, and for starting on the next file.
	DefaultSlots = 8
	MaxSlots     = 64
)

const (
	// A larger batch is no faster on a CPU, and keeps replies waiting.
	cpuBatch = 128
	// A mixture-of-experts model needs a larger batch: each expert gets only a few of its tokens, but all of the expert's
	// weights are read.
	cpuBatchOfExperts = 512
	cpuWorkingMemory  = 300 << 20

	// On a GPU, the context window starts at gpuContext, and is halved until the model fits in memory.
	gpuContext       = 32768
	gpuSlots         = 24
	gpuBatch         = 512
	gpuWorkingMemory = 1 << 30

	embeddingContext = 2048
	embeddingSlots   = 16
)

// Device is where the user wants a model to run.
type Device = inference.Device

// The choices of device.
const (
	Auto = inference.AutoDevice
	CPU  = inference.CPU
	GPU  = inference.GPU
)

// Hardware is the GPUs of this machine or, if a back end is installed and finds none, why not.
type Hardware struct {
	GPUs    []llama.GPU
	Problem string
}

// FindHardware starts the GPU's driver in this process.
func FindHardware() Hardware {
	gpus, err := llama.GPUs()
	if err != nil {
		return Hardware{Problem: strings.ReplaceAll(err.Error(), "\n", "; ")}
	}
	return Hardware{GPUs: gpus}
}

// Usable returns the GPUs that a model would be spread over. An integrated one is often slower than the processor whose
// memory it shares, so it is used only if a GPU is asked for and there is no other.
func (h Hardware) Usable(wanted Device) []llama.GPU {
	dedicated := slices.DeleteFunc(slices.Clone(h.GPUs), func(gpu llama.GPU) bool { return gpu.Integrated })
	switch {
	case wanted == CPU:
		return nil
	case wanted == GPU && len(dedicated) == 0:
		return h.GPUs
	}
	return dedicated
}

// WhyNone explains why Usable returns no GPU.
func (h Hardware) WhyNone() error {
	switch {
	case h.Problem != "":
		return errors.New(h.Problem)
	case len(h.GPUs) > 0:
		return fmt.Errorf("%s is an integrated GPU; --device gpu takes it", Names(h.GPUs))
	}
	return errNoGPU
}

// Room is how many bytes of weights and cache some GPUs can take between them.
func Room(gpus []llama.GPU) (bytes int64) {
	for _, gpu := range gpus {
		bytes += max(gpu.FreeBytes-gpuWorkingMemory, 0)
	}
	return bytes
}

// after returns the hardware as it is once a model has been loaded.
func (h Hardware) after(loaded Sizing) Hardware {
	h.GPUs = slices.Clone(h.GPUs)
	for i, gpu := range h.GPUs {
		if slices.Contains(loaded.GPUs, gpu) {
			h.GPUs[i].FreeBytes -= loaded.bytes() / int64(len(loaded.GPUs))
		}
	}
	return h
}

// Names joins the names of some GPUs.
func Names(gpus []llama.GPU) string {
	names := make([]string, len(gpus))
	for i, gpu := range gpus {
		names[i] = fmt.Sprintf("%s (%s)", gpu.Name, gpu.ID)
	}
	return strings.Join(names, ", ")
}

// Sizing is how a model will be loaded.
type Sizing struct {
	llama.Description
	llama.Options
	// Device describes where the model runs and, if an installed GPU back end is not used, why not.
	Device string
}

// Size checks what can be checked of a model without loading it.
func (s Settings) Size(model models.Model, embedding bool) (Sizing, error) {
	description, err := llama.Describe(model.Path)
	_, isNewer := errors.AsType[*llama.UnsupportedError](err)
	switch {
	case err != nil && !isNewer:
		return Sizing{}, err
	case embedding && !description.Embedding:
		return Sizing{}, fmt.Errorf("%s is not an embedding model; leave out --embedding-model for the default one", model.Name)
	case !embedding && (description.Embedding || description.ChatTemplate == ""):
		return Sizing{}, fmt.Errorf("%s has no chat template; name an instruction-tuned model with --model", model.Name)
	case isNewer:
		return Sizing{Description: description}, err
	}
	return s.place(description)
}

func (s Settings) place(description llama.Description) (Sizing, error) {
	batch := cpuBatch
	if description.Experts {
		batch = cpuBatchOfExperts
	}
	onCPU := s.sized(description, DefaultContext, DefaultSlots, batch)
	onCPU.Device = "CPU"
	if set := llama.Kernels(); set != kernels.None {
		onCPU.Device += " (" + string(set) + ")"
	}
	if s.Device == CPU {
		return onCPU, nil
	}
	onGPU, err := s.onGPU(description)
	switch {
	case err == nil || s.Device == GPU:
		return onGPU, err
	case !errors.Is(err, errNoGPU):
		onCPU.Device += ", as " + err.Error()
	}
	return onCPU, nil
}

var errNoGPU = errors.New("this orangu has no back end for a GPU; build one with `make install GPU=cuda` or " +
	"`GPU=vulkan`, or pass --device cpu")

func (s Settings) onGPU(description llama.Description) (Sizing, error) {
	gpus := s.Hardware.Usable(s.Device)
	if len(gpus) == 0 {
		return Sizing{}, s.Hardware.WhyNone()
	}
	var sizing Sizing
	for context := gpuContext; context >= DefaultContext; context /= 2 {
		sizing = s.sized(description, context, gpuSlots, gpuBatch)
		sizing.GPUs, sizing.Device = gpus, Names(gpus)
		if sizing.bytes() <= Room(gpus) {
			return sizing, nil
		}
	}
	return Sizing{}, fmt.Errorf("the model needs %s with a context of %d tokens, and %s has room for %s; "+
		"choose a smaller model or context_size, or pass --device cpu",
		humanize.Bytes(uint64(sizing.bytes())), sizing.Context, Names(gpus), humanize.Bytes(uint64(Room(gpus))))
}

// sized returns a Sizing from the user's settings, with the given device defaults for anything unset.
func (s Settings) sized(description llama.Description, context, slots, batch int) Sizing {
	options := llama.Options{
		Context: min(cmp.Or(s.Context, context), description.TrainedContext), Sequences: cmp.Or(s.Slots, slots),
		Batch: batch, Threads: cmp.Or(s.Threads, Threads()), Repack: description.Repack,
	}
	if description.Embedding {
		options.Context = min(embeddingContext, description.TrainedContext)
		options.Batch, options.Sequences, options.Embedding = options.Context, embeddingSlots, true
	}
	options.Batch = min(options.Batch, options.Context)
	return Sizing{Description: description, Options: options}
}

// bytes returns the size of the weights and the KV cache.
func (s Sizing) bytes() int64 { return s.FileBytes + s.CacheBytes*int64(s.Context) }

// CheckMemory refuses a model that would run out of system memory. A model on a GPU is skipped, since it was checked
// against the GPU's memory when it was placed.
func (s Sizing) CheckMemory() error {
	need := s.bytes() + cpuWorkingMemory
	have, known := FreeMemory()
	if len(s.GPUs) > 0 || !known || need <= have {
		return nil
	}
	return fmt.Errorf("the model needs %s of memory with a context of %d tokens, and %s is available; "+
		"choose a smaller model, or a smaller context_size", humanize.Bytes(uint64(need)), s.Context, humanize.Bytes(uint64(have)))
}

// FreeMemory is what the system has available, within any container's limit.
func FreeMemory() (bytes int64, known bool) {
	system, err := mem.VirtualMemory()
	if err != nil {
		return 0, false
	}
	have := system.Available
	if limit, err := memlimit.FromCgroup(); err == nil {
		have = min(have, limit)
	}
	return int64(have), true
}

// Threads is the default number of threads: the container's CPU quota rounded
// down, as a spinning thread without a core stalls the rest, and on a larger
// machine one for each physical core.
var Threads = sync.OnceValue(func() int {
	undo, _ := maxprocs.Set() // without a quota it changes nothing
	threads := runtime.GOMAXPROCS(0)
	undo()
	runtime.SetDefaultGOMAXPROCS()
	if cores, err := cpu.Counts(false); err == nil {
		threads = min(threads, max(cores, 4))
	}
	return threads
})
