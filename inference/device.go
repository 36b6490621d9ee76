package inference

// Device is where the user wants the bundled engine to run a model. The zero value is AutoDevice.
type Device string

// The choices of device.
const (
	// AutoDevice uses a GPU that has enough dedicated memory for the model, and otherwise the CPU.
	AutoDevice Device = "auto"
	CPU        Device = "cpu"
	// GPU requires a GPU. It is an error if the model fits on none.
	GPU Device = "gpu"
)

// Devices lists the choices.
func Devices() []Device { return []Device{AutoDevice, CPU, GPU} }
