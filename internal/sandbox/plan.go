package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// plan is a job as the supervisor and the launcher get it: checked, with its defaults, and with real paths.
type plan struct {
	Method Method
	Tool   string
	// LandlockVersion is the kernel's Landlock version, or 0.
	LandlockVersion int
	Args            []string
	Dir             string
	Environment     []string
	Limits          Limits
	// Read and Write contain no symbolic links. No path lies inside another, except a Write path inside a Read path.
	Read, Write []string
	// Links are the symbolic links that lead to those paths, with their targets.
	Links map[string]string
	// Temp is the folder in which the supervisor makes Scratch, which it removes after the job.
	Temp, Scratch string
}

func (s *Sandbox) plan(job Job) (*plan, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	p := &plan{
		Method:          s.method,
		Tool:            s.tool,
		LandlockVersion: s.landlockVersion,
		Args:            job.Args,
		Environment:     slices.DeleteFunc(slices.Clone(job.Environment), isScratchVariable),
		Limits:          job.Limits.withDefaults(),
		Links:           map[string]string{},
	}
	if err := p.addPaths(job); err != nil {
		return nil, err
	}
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	if p.Temp, err = filepath.EvalSymlinks(temp); err != nil {
		return nil, err
	}
	// The supervisor trusts the paths in Scratch, and a job that could write Temp could replace them with links.
	if p.writes(p.Temp) {
		return nil, fmt.Errorf("a job cannot be given the temporary folder %s to write", p.Temp)
	}
	if job.Dir == "" {
		return p, nil
	}
	if p.Dir, err = filepath.EvalSymlinks(job.Dir); err != nil {
		return nil, err
	}
	if !p.sees(p.Dir) {
		return nil, fmt.Errorf("the working folder %s is not among the job's paths", job.Dir)
	}
	return p, nil
}

func (job Job) check() error {
	if len(job.Args) == 0 || job.Args[0] == "" {
		return errors.New("the job names no program")
	}
	limits := job.Limits
	if min(int64(limits.Time), limits.Memory, int64(limits.Processes), limits.Disk, limits.Output) < 0 {
		return errors.New("a limit of the job is negative")
	}
	paths := slices.Concat(job.Read, job.Write)
	if job.Dir != "" {
		paths = append(paths, job.Dir)
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("the path %q is not absolute", path)
		}
	}
	return nil
}

func isScratchVariable(variable string) bool {
	return strings.HasPrefix(variable, "HOME=") || strings.HasPrefix(variable, "TMPDIR=")
}

func (p *plan) addPaths(job Job) error {
	// Sorting puts a folder before the paths inside it, which resolve then does not follow.
	for _, path := range slices.Sorted(slices.Values(job.Write)) {
		resolved, err := p.resolve(path)
		if err != nil {
			return err
		}
		p.Write = append(p.Write, resolved)
	}
	for _, path := range systemPaths() {
		// Skip failures: systems differ in which of these paths exist, and in which a user may see.
		if resolved, err := p.resolve(path); err == nil {
			p.Read = append(p.Read, resolved)
		}
	}
	systemCount := len(p.Read)
	for _, path := range job.Read {
		resolved, err := p.resolve(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		p.Read = append(p.Read, resolved)
	}
	if err := checkBreadth(slices.Concat(p.Read[systemCount:], p.Write)); err != nil {
		return err
	}
	p.Write = outermost(p.Write)
	p.Read = slices.DeleteFunc(outermost(p.Read), p.writes)
	// Sorting does not stop resolve from following a link in a Write folder if the two paths name that folder
	// differently, for example through another link. Refuse that case here.
	for link := range p.Links {
		if p.writes(link) {
			return fmt.Errorf("a path of the job leads through the link %s, which a job can change", link)
		}
	}
	return nil
}

// checkBreadth refuses paths that are too broad for any job: the root, and the home folder or a folder above it. A caller
// can reach one by accident, through a link in a project, or by taking the parent of ~/bin for a toolchain's root.
func checkBreadth(paths []string) error {
	if slices.Contains(paths, "/") {
		return errors.New("a job cannot be given the root folder")
	}
	if home, err := filepath.EvalSymlinks(os.Getenv("HOME")); err == nil && insideAny(paths, home) {
		return fmt.Errorf("a job cannot be given the whole home folder %s", home)
	}
	return nil
}

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// resolve returns the real path of a file, and records the links that it followed. It stops at a Write folder, since an
// earlier job may have created the links inside.
func (p *plan) resolve(path string) (string, error) {
	resolved := "/"
	names := strings.Split(path, "/")
	for followed := 0; len(names) > 0 && !p.writes(resolved); {
		next := filepath.Join(resolved, names[0])
		names = names[1:]
		info, err := os.Lstat(next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		followed++
		if followed > maxLinks {
			return "", fmt.Errorf("%s: too many symbolic links", path)
		}
		target, err := os.Readlink(next)
		if err != nil {
			return "", err
		}
		p.Links[next] = target
		names = append(strings.Split(target, "/"), names...)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved, nil
}

// makeScratch makes the folders that are thrown away after the job.
func (p *plan) makeScratch() error {
	scratch, err := os.MkdirTemp(p.Temp, "orangu-")
	if err != nil {
		return err
	}
	p.Scratch = scratch
	home := filepath.Join(scratch, "home")
	temp := filepath.Join(scratch, "tmp")
	for _, folder := range []string{home, temp, p.sharedMemory()} {
		if err := os.Mkdir(folder, 0o700); err != nil {
			return err
		}
	}
	p.Write = outermost(append(p.Write, home, temp))
	p.Environment = append(p.Environment, "HOME="+home, "TMPDIR="+temp)
	if p.Dir == "" {
		p.Dir = home
	}
	return nil
}

// sharedMemory returns the job's private replacement for /dev/shm.
func (p *plan) sharedMemory() string {
	return filepath.Join(p.Scratch, "shm")
}

// sees reports whether the job can read a real path.
func (p *plan) sees(path string) bool {
	return insideAny(p.Read, path) || p.writes(path)
}

// writes reports whether the job can change a real path.
func (p *plan) writes(path string) bool {
	return insideAny(p.Write, path)
}

// insideAny reports whether path is one of the folders, or lies in one.
func insideAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		rest, found := strings.CutPrefix(path, folder)
		return found && (rest == "" || rest[0] == '/')
	})
}

// outermost sorts paths, and drops those that lie inside another.
func outermost(paths []string) []string {
	var kept []string
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !insideAny(kept, path) {
			kept = append(kept, path)
		}
	}
	return kept
}
