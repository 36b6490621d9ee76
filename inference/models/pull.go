package models

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/disk"

	"github.com/orangu/orangu/inference/llama"
)

// Pull stores a model from the hub, as OWNER/NAME with an optional @REVISION and :QUANTIZATION, or from a GGUF file or
// a folder of safetensors. An interrupted pull resumes.
func (s *Store) Pull(ctx context.Context, source string) (Model, error) {
	name := storedName(source)
	lock, err := s.lock(ctx, name)
	if err != nil {
		return Model{}, err
	}
	defer lock.Close()
	ready, work := s.folder(readyArea, name), s.folder(partialArea, name)
	if model, err := s.intact(ready); err == nil && !IsPath(source) {
		return model, nil
	}
	result := filepath.Join(work, "result")
	if err := errors.Join(os.RemoveAll(result), os.MkdirAll(result, dirMode)); err != nil {
		return Model{}, err
	}
	if IsPath(source) {
		err = s.takeLocal(ctx, source, result)
	} else {
		err = s.fetch(ctx, source, work, result)
	}
	if err == nil {
		err = s.finish(name, result, ready)
	}
	if errors.Is(err, syscall.ENOSPC) {
		err = fmt.Errorf("the disk is full at %s; free some space or move ORANGU_HOME, and the pull resumes", s.Dir)
	}
	if err != nil {
		_ = os.RemoveAll(result) // downloads stay, for the next try
		return Model{}, fmt.Errorf("%s: %w", source, err)
	}
	_ = os.RemoveAll(work) // the next pull or removal clears what is left
	return readManifest(ready)
}

// intact returns a stored model unless it is damaged.
func (s *Store) intact(folder string) (Model, error) {
	model, err := readManifest(folder)
	if err == nil {
		_, err = s.kindOf(model.Path)
	}
	return model, err
}

func (s *Store) takeLocal(ctx context.Context, source, result string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return s.convert(ctx, source, weightsIn(result, 1)[0], "")
	}
	model, err := s.Find(source)
	if err != nil {
		return err
	}
	if err := s.checkSpace(model.Bytes); err != nil {
		return err
	}
	progress := &meter{ctx: ctx, report: s.Progress, Progress: Progress{Step: "Copying " + source, Total: model.Bytes}}
	parts := llama.Parts(source)
	for i, target := range weightsIn(result, len(parts)) {
		out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE, fileMode)
		if err != nil {
			return err
		}
		_, err = copyFrom(parts[i], io.MultiWriter(progress, out))
		if err := errors.Join(err, out.Close()); err != nil {
			return err
		}
	}
	return nil
}

func copyFrom(path string, to io.Writer) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(to, file)
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// finish checks the weights, and moves the model into place atomically.
func (s *Store) finish(name, result, ready string) error {
	parts, err := os.ReadDir(result)
	if err != nil {
		return err
	}
	weights := weightsIn(result, len(parts))
	model := Model{Name: name, Added: time.Now().UTC().Truncate(time.Second)}
	if model.Kind, err = s.kindOf(weights[0]); err != nil {
		return err
	}
	sum := sha256.New()
	for _, part := range weights {
		size, err := copyFrom(part, sum)
		if err := errors.Join(err, syncFile(part)); err != nil {
			return err
		}
		model.Bytes += size
	}
	model.Digest = fmt.Sprintf("sha256:%x", sum.Sum(nil))
	data, _ := json.Marshal(manifest{Version: manifestVersion, Model: model, MoreParts: len(parts) - 1}) // plain values
	if err := os.WriteFile(filepath.Join(result, manifestName), data, fileMode); err != nil {
		return err
	}
	if stored, err := s.intact(ready); err == nil && stored.Digest != model.Digest {
		return fmt.Errorf("another model is stored as %s; rename the file, or run `orangu models remove %[1]s`", name)
	}
	replaced := filepath.Join(filepath.Dir(result), "replaced")
	if err := errors.Join(os.RemoveAll(replaced), os.Rename(ready, replaced)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(result, ready)
}

func (s *Store) checkSpace(need int64) error {
	if usage, err := disk.Usage(s.Dir); err == nil && need > 0 && usage.Free < uint64(need) {
		return fmt.Errorf("it needs %s on the disk at %s, which has %s free; free some space or move ORANGU_HOME",
			humanize.Bytes(uint64(need)), s.Dir, humanize.Bytes(usage.Free))
	}
	return nil
}

func folderSize(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

// meter reports the bytes written to it, and stops a copy when its context ends.
type meter struct {
	Progress
	ctx    context.Context
	report func(Progress)
}

func (m *meter) Write(data []byte) (int, error) {
	m.Done += int64(len(data))
	m.report(m.Progress)
	return len(data), m.ctx.Err()
}

// sharedMeter is a meter for several goroutines.
type sharedMeter struct {
	mu sync.Mutex
	meter
}

func (m *sharedMeter) add(data []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, err := m.Write(data)
	return err
}
