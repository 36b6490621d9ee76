package models

// This file finds a model's files on the hub, and downloads them.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/download"
)

var (
	// hubName is OWNER/NAME, then @REVISION and :FORM, of which either may be left out.
	hubName = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w./-]*))?(?::([\w.-]+))?$`)
	// What conversion reads besides the weights. Nothing in a repository is ever run.
	sideFiles = regexp.MustCompile(`^((config|generation_config|tokenizer|tokenizer_config|special_tokens_map|added_tokens|modules)\.json|` +
		`tokenizer\.model|chat_template\.jinja|[0-9]+_Pooling/config\.json)$`)
	// Forms by their balance of speed and quality on a CPU. Some models are published only in MXFP4.
	preferredForms = []string{"Q4_K_M", "Q4_0", "MXFP4", "Q5_K_M", "Q8_0", "F16"}
)

// publishedSuffix ends the name of the repository in which a publisher keeps a model's GGUF files.
const publishedSuffix = "-GGUF"

// pins hold the default models at the commits that they were measured with. A publisher's later upload
// must not change who judges a merge.
var pins = map[string]string{
	strings.ToLower(DefaultChat):                   "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
	strings.ToLower(DefaultChat + publishedSuffix): "7cdf86ccd1f1bb3491c9b7017b033f2e51367397",
	strings.ToLower(DefaultEmbedding):              "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}

func repositoryAt(name, revision string) repository {
	return repository{name: name, revision: cmp.Or(revision, pins[strings.ToLower(name)], "main")}
}

// selection is the files of one repository that make a model.
type selection struct {
	from  repository
	files []hubFile
	// form is what the files are converted to, if they need that.
	needsConversion bool
	form            llama.Quantization
}

func (s selection) bytes() (total int64) {
	for _, file := range s.files {
		total += file.Size
	}
	return total
}

// find takes a GGUF where the publisher has one in the wanted form, since that is a third of the download.
func (s *Store) find(ctx context.Context, source string) (selection, error) {
	parts := hubName.FindStringSubmatch(source)
	switch {
	case parts == nil:
		return selection{}, errors.New("that is neither a stored model nor a name on Hugging Face; " +
			"write OWNER/NAME, with an optional @REVISION and then :QUANTIZATION, or the path of a .gguf file")
	case s.Offline:
		return selection{}, fmt.Errorf("it is not stored yet, and nothing is fetched with --offline or by `orangu information`; "+
			"run `orangu models pull %s`", source)
	}
	name, revision, form := parts[1], parts[2], strings.ToUpper(parts[3])
	if form == "" && strings.EqualFold(name, DefaultChat) {
		form = string(DefaultChatForm)
	}
	from := repositoryAt(name, revision)
	listing, err := s.Hub.list(ctx, from)
	if err != nil {
		return selection{}, err
	}
	if files := ggufIn(listing, form); len(files) > 0 {
		return selection{from: from, files: files}, nil
	}
	// A revision that the user names is one of this repository only.
	if revision == "" && !strings.EqualFold(name, DefaultEmbedding) {
		published := repositoryAt(name+publishedSuffix, "")
		listing, err := s.Hub.list(ctx, published)
		// Most models have no such repository. But a passing fault must not decide which weights are stored.
		if err != nil && !download.IsRefusal(err) {
			return selection{}, err
		}
		if files := ggufIn(listing, form); len(files) > 0 {
			return selection{from: published, files: files}, nil
		}
	}
	return otherFiles(from, listing, form)
}

func keep(files []hubFile, wanted func(hubFile) bool) []hubFile {
	return slices.DeleteFunc(slices.Clone(files), func(file hubFile) bool { return !wanted(file) })
}

// helperFile matches the GGUF files that publishers put beside a model, often in the same quantization: a projector for
// images, statistics for quantizing, and the drafters of speculative decoding. A model's own name may hold "MTP" in capitals.
var helperFile = regexp.MustCompile(`(?i:mmproj)|(?:^|/)imatrix[^/]*$|(?:^|[-._/])(?:imatrix\.gguf$|(?:mtp|eagle3|dflash|dspark)-)`)

// ggufModels gives each GGUF model whose parts are all in the listing, as those parts.
func ggufModels(listing []hubFile) (models [][]hubFile) {
	for _, first := range listing {
		names := llama.Parts(first.Path)
		if path.Ext(first.Path) != ".gguf" || names[0] != first.Path || helperFile.MatchString(first.Path) {
			continue
		}
		parts := keep(listing, func(file hubFile) bool { return slices.Contains(names, file.Path) })
		slices.SortFunc(parts, func(a, b hubFile) int { return cmp.Compare(a.Path, b.Path) })
		if len(parts) == len(names) {
			models = append(models, parts)
		}
	}
	return models
}

// ggufIn gives the files of the model in this form or, with none named, in the best that there is.
func ggufIn(listing []hubFile, form string) []hubFile {
	forms := preferredForms
	if form != "" {
		forms = []string{form}
	}
	models := ggufModels(listing)
	for _, form := range forms {
		named := regexp.MustCompile(`(?i)(^|[-._/])` + regexp.QuoteMeta(form) + `$`)
		for _, parts := range models {
			if named.MatchString(llama.Stem(parts[0].Path)) {
				return parts
			}
		}
	}
	return nil
}

func isWeights(name string) bool {
	return strings.HasPrefix(name, "model") && path.Ext(name) == ".safetensors" && path.Dir(name) == "."
}

// otherFiles picks a repository's only GGUF, or else what conversion needs, with the small files first.
func otherFiles(from repository, listing []hubFile, form string) (selection, error) {
	models := ggufModels(listing)
	weights := keep(listing, func(file hubFile) bool { return isWeights(file.Path) })
	switch {
	case len(models) == 1 && form == "":
		return selection{from: from, files: models[0]}, nil
	case len(weights) > 0 && form != "" && !slices.Contains(convertibleForms, llama.Quantization(form)):
		return selection{}, fmt.Errorf("safetensors can become one of %v, not %s", convertibleForms, form)
	case len(weights) > 0:
		small := keep(listing, func(file hubFile) bool { return sideFiles.MatchString(file.Path) })
		return selection{from: from, files: append(small, weights...), needsConversion: true, form: llama.Quantization(form)}, nil
	case len(models) > 0:
		return selection{}, fmt.Errorf("add the quantization of one of its %d models after a colon, as its name ends in %s",
			len(models), models[0][0].Path)
	}
	return selection{}, errors.New("the repository has neither safetensors nor a complete GGUF")
}

// fetch leaves the model's files in result. What it downloads waits in work, so that an interrupted pull resumes.
func (s *Store) fetch(ctx context.Context, source, work, result string) error {
	chosen, err := s.find(ctx, source)
	if err != nil {
		return err
	}
	downloads := filepath.Join(work, "downloads")
	if err := s.checkSpace(chosen.bytes() + chosen.convertedBytes() - folderSize(downloads)); err != nil {
		return err
	}
	progress := &meter{ctx: ctx, report: s.Progress, Progress: Progress{Step: "Downloading " + source, Total: chosen.bytes()}}
	firstWeights := slices.IndexFunc(chosen.files, func(file hubFile) bool { return isWeights(file.Path) })
	for i, file := range chosen.files {
		// A model that cannot be converted costs no more than its small files.
		if i == firstWeights {
			if _, err := prepare(downloads); err != nil {
				return err
			}
		}
		if err := s.Hub.download(ctx, chosen.from, file, filepath.Join(downloads, file.Path), progress); err != nil {
			return err
		}
	}
	if chosen.needsConversion {
		return s.convert(ctx, downloads, weightsIn(result, 1)[0], chosen.form)
	}
	for i, target := range weightsIn(result, len(chosen.files)) {
		if err := os.Rename(filepath.Join(downloads, chosen.files[i].Path), target); err != nil {
			return err
		}
	}
	return nil
}

// convertedBytes is the most that a conversion adds on the disk, for weights of 16 bits.
func (s selection) convertedBytes() int64 {
	switch {
	case !s.needsConversion:
		return 0
	case s.form == llama.F16:
		return s.bytes()
	case s.form == llama.Q8 || s.form == "" && s.bytes() < 2*smallModel:
		return s.bytes() * 9 / 16
	}
	return s.bytes() * 6 / 16
}
