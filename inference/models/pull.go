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
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/disk"

	"github.com/orangu/orangu/inference/llama"
)

var (
	hubName   = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?$`)
	splitPart = regexp.MustCompile(`-[0-9]{5}-of-[0-9]{5}\.gguf$`)
	// What conversion reads besides the weights. Nothing in a repository is ever run.
	sideFiles = regexp.MustCompile(`^((config|generation_config|tokenizer|tokenizer_config|special_tokens_map|added_tokens|modules)\.json|` +
		`tokenizer\.model|chat_template\.jinja|[0-9]+_Pooling/config\.json)$`)
	// Forms by their balance of speed and quality on a CPU.
	preferredForms = []string{"Q4_K_M", "Q4_0", "Q5_K_M", "Q8_0", "F16"}
)

// Pull stores a model from the hub, as OWNER/NAME or OWNER/NAME:FORM, or from
// a GGUF file or a folder of safetensors. An interrupted pull resumes.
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

// intact gives a stored model unless it is damaged.
func (s *Store) intact(folder string) (Model, error) {
	model, err := readManifest(folder)
	if err == nil {
		_, err = s.describe(model.Path)
	}
	return model, err
}

func (s *Store) takeLocal(ctx context.Context, source, result string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return s.convert(ctx, source, result, "", func() {})
	}
	if _, err := s.describe(source); err != nil {
		return err
	}
	if err := s.checkSpace(info.Size()); err != nil {
		return err
	}
	target, err := os.OpenFile(filepath.Join(result, weightsName), os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.MultiWriter(&meter{ctx: ctx, report: s.Progress, Progress: Progress{Step: "Copying " + source, Total: info.Size()}}, target), file)
	return errors.Join(err, target.Close())
}

func (s *Store) fetch(ctx context.Context, source, work, result string) error {
	parts := hubName.FindStringSubmatch(source)
	switch {
	case parts == nil:
		return errors.New("no such model is stored; name one as OWNER/NAME on Hugging Face, or as a path to a .gguf file")
	case s.Offline:
		return fmt.Errorf("it is not stored yet, and nothing is fetched with --offline or by `orangu information`; run `orangu models pull %s`", source)
	}
	repository, form := parts[1], strings.ToUpper(parts[2])
	if form == "" && strings.EqualFold(repository, DefaultChat) {
		form = string(DefaultChatForm)
	}
	listing, err := s.Hub.list(ctx, repository)
	if err != nil {
		return err
	}
	files, needsConversion, err := choose(listing, form)
	if err != nil {
		return err
	}
	downloads := filepath.Join(work, "downloads")
	progress := &meter{ctx: ctx, report: s.Progress, Progress: Progress{Step: "Downloading " + source}}
	for _, file := range files {
		progress.Total += file.Size
	}
	need := progress.Total - folderSize(downloads)
	if needsConversion {
		need += progress.Total
	}
	if err := s.checkSpace(need); err != nil {
		return err
	}
	// The small files come first, so that a model that cannot be converted costs no more.
	for i, file := range files {
		if needsConversion && isWeights(file) && (i == 0 || !isWeights(files[i-1])) {
			if _, err := readSource(downloads); err != nil {
				return err
			}
		}
		if err := s.Hub.download(ctx, repository, file, filepath.Join(downloads, file.Path), progress); err != nil {
			return err
		}
	}
	if !needsConversion {
		return os.Rename(filepath.Join(downloads, files[0].Path), filepath.Join(result, weightsName))
	}
	return s.convert(ctx, downloads, result, llama.Quantization(form), func() { _ = os.RemoveAll(downloads) })
}

func isWeights(file hubFile) bool {
	return strings.HasPrefix(file.Path, "model") && path.Ext(file.Path) == ".safetensors" && path.Dir(file.Path) == "."
}

func keep(files []hubFile, wanted func(hubFile) bool) []hubFile {
	return slices.DeleteFunc(slices.Clone(files), func(file hubFile) bool { return !wanted(file) })
}

// choose picks one GGUF file if there is any, or else what conversion needs.
func choose(listing []hubFile, form string) (files []hubFile, needsConversion bool, err error) {
	ready := keep(listing, func(file hubFile) bool {
		return path.Ext(file.Path) == ".gguf" && !splitPart.MatchString(file.Path) && !strings.Contains(file.Path, "mmproj")
	})
	forms := preferredForms
	if form != "" {
		forms = []string{form}
	}
	for _, form := range forms {
		named := regexp.MustCompile(`(?i)(^|[-._/])` + regexp.QuoteMeta(form) + `\.gguf$`)
		if matches := keep(ready, func(file hubFile) bool { return named.MatchString(file.Path) }); len(matches) > 0 {
			return matches[:1], false, nil
		}
	}
	weights := keep(listing, isWeights)
	switch {
	case len(ready) == 1 && form == "":
		return ready, false, nil
	case len(weights) > 0 && form != "" && !slices.Contains(convertibleForms, llama.Quantization(form)):
		return nil, false, fmt.Errorf("safetensors can become one of %v, not %s", convertibleForms, form)
	case len(weights) > 0:
		return append(keep(listing, func(file hubFile) bool { return sideFiles.MatchString(file.Path) }), weights...), true, nil
	case len(ready) > 0:
		return nil, false, fmt.Errorf("add the form of one of its %d files after a colon, as its name ends in %s", len(ready), ready[0].Path)
	}
	return nil, false, errors.New("the repository has neither safetensors nor a GGUF in one file")
}

// finish checks the weights, and makes the model appear whole or not at all.
func (s *Store) finish(name, result, ready string) error {
	weights := filepath.Join(result, weightsName)
	kind, err := s.kindOf(weights)
	if err != nil {
		return err
	}
	file, err := os.Open(weights)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	model := Model{Name: name, Kind: kind, Digest: fmt.Sprintf("sha256:%x", sum.Sum(nil)), Bytes: size, Added: time.Now().UTC().Truncate(time.Second)}
	data, _ := json.Marshal(manifest{manifestVersion, model}) // plain values
	if err := errors.Join(err, file.Sync(), os.WriteFile(filepath.Join(result, manifestName), data, fileMode)); err != nil {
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
