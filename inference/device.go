package inference

// Device is where the user wants the bundled engine to run a model. The zero value is AutoDevice.
type Device string

// The choices of device.
const (
	// AutoDevice takes a GPU that has memory of its own for the model, and else the CPU.
	AutoDevice Device = "auto"
	CPU        Device = "cpu"
	// GPU is an error where there is none that fits.
	GPU Device = "gpu"
)

// Devices lists the choices.
func Devices() []Device { return []Device{AutoDevice, CPU, GPU} }
