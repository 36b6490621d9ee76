package llama

import (
	"fmt"
	"regexp"
	"strconv"
)

// partName is how llama.cpp names the files of a model that is in several.
var partName = regexp.MustCompile(`^(.*)-[0-9]{5}-of-([0-9]{5})\.gguf$`)

// Parts returns all the files of the model that a file belongs to, in order. A model is loaded by its first.
func Parts(path string) []string {
	name := partName.FindStringSubmatch(path)
	if name == nil || name[2] <= "00001" {
		return []string{path}
	}
	count, _ := strconv.Atoi(name[2]) // five digits
	return PartsNamed(name[1], count)
}

// PartsNamed returns the files of a model in count parts, whose names start with stem.
func PartsNamed(stem string, count int) []string {
	if count <= 1 {
		return []string{stem + ".gguf"}
	}
	paths := make([]string, count)
	for i := range paths {
		paths[i] = fmt.Sprintf("%s-%05d-of-%05d.gguf", stem, i+1, count)
	}
	return paths
}

// Stem returns the name of a model's file without its extension, and without its number if it is a part.
func Stem(path string) string {
	if name := partName.FindStringSubmatch(path); name != nil {
		return name[1]
	}
	return path[:max(len(path)-len(".gguf"), 0)]
}
