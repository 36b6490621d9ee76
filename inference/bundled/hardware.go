package bundled

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/server"
)

// hardwareTimeout is for a driver that hangs.
const hardwareTimeout = time.Minute

// FindHardware looks for GPUs, unless the CPU is wanted. It uses a child process, because a driver loaded into this
// process would keep some GPU memory, and might crash the program.
func FindHardware(ctx context.Context, wanted server.Device) server.Hardware {
	if wanted == server.CPU || !llama.HasBackEnd() {
		return server.Hardware{}
	}
	hardware, err := askChild(ctx)
	if err != nil {
		hardware.Problem = fmt.Sprintf("the search for a GPU failed (%v); check its driver, or pass --device cpu", err)
	}
	return hardware
}

func askChild(ctx context.Context) (hardware server.Hardware, err error) {
	program, err := os.Executable()
	if err != nil {
		return hardware, err
	}
	ctx, cancel := context.WithTimeout(ctx, hardwareTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, hardwareArgument)
	cmd.Env = append(os.Environ(), childVariable+"=1")
	cmd.Dir = childFolder
	answer, err := cmd.Output()
	if err != nil {
		return hardware, err
	}
	err = json.Unmarshal(answer, &hardware)
	return hardware, err
}
