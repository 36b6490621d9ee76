package git

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Generated returns the paths that .gitattributes marks as generated. files maps the path of each .gitattributes file
// to its text. Git is run in a scratch repository that contains only those files, so that the attributes in the working
// tree and the user's settings have no effect.
func Generated(ctx context.Context, files map[string]string, paths []string) (map[string]bool, error) {
	mentionsGenerated := func(text string) bool { return strings.Contains(text, "-generated") }
	if len(paths) == 0 || !slices.ContainsFunc(slices.Collect(maps.Values(files)), mentionsGenerated) {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "orangu-attributes-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := writeFiles(dir, files); err != nil {
		return nil, err
	}
	// Override the variables that, inside a git hook, would point git at the user's repository.
	env := []string{
		"GIT_DIR=.git", "GIT_COMMON_DIR=.git", "GIT_WORK_TREE=.", "GIT_INDEX_FILE=.git/index", "GIT_ATTR_NOSYSTEM=1",
	}
	scratch := &Repo{Root: dir}
	_, err = scratch.invoke(ctx, invocation{args: []string{"init", "--quiet", "--template="}, env: env})
	if err != nil {
		return nil, err
	}
	args := []string{
		"-c", "core.attributesFile=" + os.DevNull,
		"check-attr", "-z", "--stdin", "linguist-generated", "gitlab-generated",
	}
	attributes, err := scratch.attributes(ctx, invocation{args: args, env: env}, paths)
	generated := map[string]bool{}
	for _, mark := range attributes {
		if mark.value == "set" || mark.value == "true" {
			generated[mark.path] = true
		}
	}
	return generated, err
}

// writeFiles writes texts below dir, by their paths.
func writeFiles(dir string, texts map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, text := range texts {
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(name, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
