//go:build llama

package llama

// A back end must use this program's ggml, and not the second copy that it is linked with, so ours has to be visible to it.

// #cgo linux LDFLAGS: -Wl,--export-dynamic
// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

const (
	// backEndFolder is next to the executable. `make build GPU=NAME` puts a back end in its subfolder NAME.
	backEndFolder = "orangu-gpu"
	// sourceVersion is the version of ollama's module. A back end must be built from the same version.
	sourceVersion = "v0.17.4"
)

// backEnds are in order of preference. Only one is used, since two would each offer the same card.
var backEnds = []string{"cuda", "vulkan"}

// hasMetal is true where the Metal back end is built into the program.
const hasMetal = runtime.GOOS == "darwin" && runtime.GOARCH == "arm64"

// installedBackEnds returns the folders of the back ends next to the executable. Nothing is ever loaded from anywhere
// else, because the current folder is the code under review.
func installedBackEnds() (folders []string) {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return nil
	}
	for _, name := range backEnds {
		folder := filepath.Join(filepath.Dir(program), backEndFolder, name)
		if _, err := os.Stat(folder); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}

// HasBackEnd reports whether there is any use in calling GPUs, which starts a driver and may take a second.
func HasBackEnd() bool { return hasMetal || len(installedBackEnds()) > 0 }

var loadBackEnd = sync.OnceValue(func() error {
	start()
	var problems error
	for _, folder := range installedBackEnds() {
		err := loadFrom(folder)
		if err == nil {
			return nil
		}
		problems = errors.Join(problems, err)
	}
	return problems
})

func loadFrom(folder string) error {
	name := filepath.Base(folder)
	version, _ := os.ReadFile(filepath.Join(folder, "version")) // a missing file counts as a different version
	if strings.TrimSpace(string(version)) != sourceVersion {
		return fmt.Errorf("the back end in %s is of another version of orangu; run `make install GPU=%s` again", folder, name)
	}
	library := C.CString(filepath.Join(folder, "libggml-"+name+".so"))
	defer C.free(unsafe.Pointer(library))
	loaded := C.ggml_backend_load(library)
	if loaded == nil || C.ggml_backend_reg_dev_count(loaded) == 0 {
		return fmt.Errorf("%w; install the driver of your GPU, or pass --device cpu", failure("the "+name+" back end finds no GPU"))
	}
	return nil
}

// GPUs lists the devices of the first back end that has any. If one is installed and none works, the error says why.
func GPUs() ([]GPU, error) {
	if err := loadBackEnd(); err != nil {
		return nil, err
	}
	var found []GPU
	for i := range C.ggml_backend_dev_count() {
		device := C.ggml_backend_dev_get(i)
		kind := C.ggml_backend_dev_type(device)
		if kind != C.GGML_BACKEND_DEVICE_TYPE_GPU && kind != C.GGML_BACKEND_DEVICE_TYPE_IGPU {
			continue
		}
		var free, total C.size_t
		C.ggml_backend_dev_memory(device, &free, &total)
		found = append(found, GPU{
			ID: C.GoString(C.ggml_backend_dev_name(device)), Name: C.GoString(C.ggml_backend_dev_description(device)),
			Integrated: kind == C.GGML_BACKEND_DEVICE_TYPE_IGPU, FreeBytes: int64(free),
		})
	}
	return found, nil
}

// devicesOf returns gpus as the nil-terminated array that llama.cpp takes. The caller frees it.
func devicesOf(gpus []GPU) (*C.ggml_backend_dev_t, error) {
	list := (*C.ggml_backend_dev_t)(C.calloc(C.size_t(len(gpus)+1), C.sizeof_ggml_backend_dev_t))
	for i, gpu := range gpus {
		if err := loadBackEnd(); err != nil {
			return list, err
		}
		id := C.CString(gpu.ID)
		device := C.ggml_backend_dev_by_name(id)
		C.free(unsafe.Pointer(id))
		if device == nil {
			return list, fmt.Errorf("%s is gone; run this again, or pass --device cpu", gpu.Name)
		}
		unsafe.Slice(list, len(gpus))[i] = device
	}
	return list, nil
}
